"""Applies an op: computes it now when eager, and otherwise adds it to the graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcompat import errors
from tfcompat._graph import attrs as attr_values
from tfcompat._graph import registry, resources, signatures
from tfcompat._graph.constants import add_node, convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.graph import Graph
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.signatures import REQUIRED, Argument, Attr, Signature
from tfcompat._values import arrays, nest
from tfcompat._values.dtypes import DType, float32, int32
from tfcompat._values.tensor import EagerTensor, Tensor, TensorLike
from tfcompat.plugin import Array


def _mismatch(op_type: str, message: str) -> Exception:
    """Wrong dtypes are found while building a graph, but only when running an eager op."""
    if state.graph is None:
        return invalid(f"Cannot compute {op_type}: {message}")
    return TypeError(f"Cannot build {op_type}: {message}")


def _items(signature: Signature, argument: Argument, value: Any) -> Sequence[Any]:
    if not argument.is_list:
        return (value,)
    if not isinstance(value, list | tuple):
        raise TypeError(
            f"Expected a list for {argument.name!r} of {signature.name}, not {value!r}."
        )
    return value


def _flat(signature: Signature, inputs: Sequence[Any]) -> Iterator[tuple[Argument, str, Any]]:
    """Each input tensor's argument, the name that it gets as a constant, and what was given."""
    for argument, value in zip(signature.inputs, inputs, strict=True):
        for index, item in enumerate(_items(signature, argument, value)):
            yield argument, f"{argument.name}_{index}" if argument.is_list else argument.name, item


def _convert(signature: Signature, inputs: Sequence[Any], attrs: dict[str, Any]) -> list[Any]:
    """Turn the inputs into tensors, and add to `attrs` the dtypes and counts that they imply."""
    flat = list(_flat(signature, inputs))
    for argument, value in zip(signature.inputs, inputs, strict=True):
        if argument.count_attr:
            attrs[argument.count_attr] = len(value)
        elif argument.mixed:
            attrs[argument.type_attr] = []
    for argument, _, item in flat:  # Python values follow the tensors beside them.
        if argument.type_attr and isinstance(item, Tensor | TensorLike):
            attrs.setdefault(argument.type_attr, item.dtype.base_dtype)
    tensors = []
    for argument, name, item in flat:
        dtype = None if argument.mixed else argument.dtype or attrs.get(argument.type_attr)
        if isinstance(item, Tensor | TensorLike):
            tensor = convert_to_tensor(item, name=name)
        else:
            hint = None if dtype else _hint(signature.attrs[argument.type_attr], item)
            tensor = convert_to_tensor(item, dtype, hint, name)
        found = tensor.dtype.base_dtype
        if dtype is not None and found is not dtype:
            raise _mismatch(
                signature.name,
                f"{name!r} was expected to be a {dtype.name} tensor, but is {found.name}. "
                "Nothing is converted implicitly; use tf.cast.",
            )
        if argument.mixed:
            attrs[argument.type_attr].append(found)
        elif argument.type_attr:
            attrs[argument.type_attr] = found
        tensors.append(tensor)
    return tensors


def _hint(attr: Attr, value: Any) -> DType | None:
    """The dtype that a Python value should have if it can, when no other input tells it."""
    if hasattr(value, "dtype"):
        return None
    if not isinstance(attr.default, DType):
        empty = isinstance(value, list | tuple) and not value
        return int32 if empty and not attr.allows(float32) else None  # It is a shape, or axes.
    if _holds_tensors(value) or (attr.default.is_integer and _exceeds(value, attr.default)):
        return None
    return attr.default


def _holds_tensors(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return any(map(_holds_tensors, item))
    return isinstance(item, Tensor | TensorLike)


def _exceeds(item: Any, dtype: DType) -> bool:
    """Whether a Python int, or one in a flat list, would wrap around in `dtype`."""
    items = item if isinstance(item, list | tuple) else (item,)
    return any(type(each) is int and not dtype.min <= each <= dtype.max for each in items)


def _prepare(
    signature: Signature, inputs: Sequence[Any], given: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    specs = signature.attrs
    attrs = {
        key: attr_values.check(key, specs[key].type, value)
        for key, value in given.items()
        if value is not None or specs[key].default is REQUIRED
    }
    tensors = _convert(signature, inputs, attrs)
    for key, spec in specs.items():
        value = attrs.setdefault(key, spec.default)
        if value is REQUIRED:
            error = ValueError if state.graph else invalid
            raise error(f"{signature.name} needs at least one input, to tell its attr {key!r}.")
        for dtype in (value if isinstance(value, list) else [value]) if spec.allowed else ():
            if not spec.allows(dtype):
                message = f"its {key!r} is {dtype.name}, but must be one of {spec.allowed_names()}."
                raise _mismatch(signature.name, message)
    return tensors, attrs


def invalid(message: str) -> errors.InvalidArgumentError:
    """The error for bad input to an op that is not a node of a graph."""
    return errors.InvalidArgumentError(None, None, message)


def _graph_for(current: Graph, signature: Signature, inputs: Sequence[Any]) -> Graph:
    """An op joins the graph of its inputs, even if another is the default."""
    if current.building_function:
        return current  # It captures the tensors of other graphs.
    items = (item for _, _, item in _flat(signature, inputs))
    graphs = {
        getattr(item, "graph", None) for item in items if isinstance(item, Tensor | TensorLike)
    }
    found = [graph for graph in graphs if graph is not None]
    if len(found) > 1:
        raise ValueError(f"The inputs of {signature.name} must all be from the same graph.")
    return found[0] if found else current


def build(op_type: str, *inputs: Any, name: str | None = None, **attrs: Any) -> Operation:
    """Add an op to the graph. A Python value among the inputs becomes the constant OP/ARGUMENT."""
    signature = signatures.find(op_type)
    assert signature is not None and state.graph is not None
    graph = _graph_for(state.graph, signature, inputs)
    with graph.as_default(), graph.name_scope(name or op_type) as scope:
        return add_node(graph, scope[:-1], signature, *_prepare(signature, inputs, attrs))


class _Ready(NamedTuple):
    """An eager op, checked and bound for one kind of call."""

    run: Callable[..., list[Array]]
    inputs: list[DType]
    outputs: list[DType]
    takes_lists: bool


_ready: dict[Any, _Ready] = {}
_MOST_READY = 4096
_PLAIN = (type(None), bool, int, float, str, bytes, DType)


def _kind(value: Any) -> Any:
    """All that the dtypes of a call depend on, of one of its inputs; None if that is too much."""
    kind = type(value)
    if kind is EagerTensor:
        return value._dtype._enum
    if kind is int:
        return "int" if -(2**31) <= value < 2**31 else None
    if kind is list or kind is tuple:
        kinds = tuple(map(_kind, value)) if len(value) <= 8 else (None,)
        return None if None in kinds else kinds
    return "bool" if kind is bool else "float" if kind is float else None


def _is_plain(attr: Any) -> bool:
    """Whether its `repr` tells all about it."""
    return type(attr) in _PLAIN or (type(attr) is list and set(map(type, attr)) <= {int})


def _call_key(op_type: str, inputs: Sequence[Any], attrs: dict[str, Any]) -> Any:
    kinds = tuple(map(_kind, inputs))
    if None in kinds or not all(map(_is_plain, attrs.values())):
        return None
    return op_type, kinds, repr(attrs) if attrs else ""


def _bind_eagerly(
    signature: Signature, inputs: Sequence[Any], given: dict[str, Any], name: str, key: Any
) -> tuple[_Ready, list[Tensor]]:
    tensors, attrs = _prepare(signature, inputs, given)
    if resources.makes_handle(signature):
        cell = resources.EAGER.cell(signature.name, attrs, name, None)
    else:
        cell = registry.Cell(name)
    for attr, value in attrs.items():
        if signature.attrs[attr].type in ("func", "list(func)"):
            attrs[attr] = nest.map_structure(_compiled, value)
    run = registry.bind(signature, registry.settings(signature, attrs, cell=cell))
    outputs = [dtype for argument in signature.outputs for dtype in argument.dtypes(attrs)]
    takes_lists = any(argument.is_list for argument in signature.inputs)
    ready = _Ready(run, [tensor.dtype for tensor in tensors], outputs, takes_lists)
    own = registry.keywords(registry.definition_of(signature.name).compute)
    if key is not None and "cell" not in own and "memo" not in own:
        if len(_ready) >= _MOST_READY:
            _ready.clear()
        _ready[key] = ready
    return ready, tensors


def _compiled(function: Any) -> Any:
    from tfcompat._graph import executor

    if not isinstance(function, attr_values.Callee):
        raise errors.UnimplementedError(None, None, "An eager op takes a concrete function.")
    return executor.compile(function)  # type: ignore[arg-type]


def apply_all(op_type: str, *inputs: Any, name: str | None = None, **attrs: Any) -> list[Tensor]:
    """Apply an op, and return all its outputs, flat. An attr of None takes its default."""
    if state.graph is not None:
        return list(build(op_type, *inputs, name=name, **attrs).outputs)
    signature, key = signatures.find(op_type), _call_key(op_type, inputs, attrs)
    assert signature is not None
    if (ready := _ready.get(key)) is None:
        ready, tensors = _bind_eagerly(signature, inputs, attrs, name or op_type, key)
    elif all(type(each) is EagerTensor for each in inputs):
        tensors = list(inputs)
    else:
        items = (item for _, _, item in _flat(signature, inputs)) if ready.takes_lists else inputs
        tensors = list(map(convert_to_tensor, items, ready.inputs))
    with np.errstate(all="ignore"):
        return list(map(EagerTensor, ready.run(*map(eager_value, tensors)), ready.outputs))


def apply(op_type: str, *inputs: Any, name: str | None = None, **attrs: Any) -> Tensor:
    """Apply an op that has one output."""
    (output,) = apply_all(op_type, *inputs, name=name, **attrs)
    return output


def perform(op_type: str, *inputs: Any, name: str | None = None, **attrs: Any) -> Operation | None:
    """Apply an op that has no outputs. In a graph, return it."""
    if state.graph is not None:
        return build(op_type, *inputs, name=name, **attrs)
    apply_all(op_type, *inputs, **attrs)
    return None


def eager_value(tensor: Tensor) -> Any:
    """The aligned array of a tensor that is used eagerly."""
    if type(tensor) is not EagerTensor and isinstance(tensor, SymbolicTensor):
        raise TypeError(
            f"{tensor!r} is a symbolic tensor, and is used outside its graph. Return it "
            "from the function that made it, or get its value from Session.run."
        )
    assert isinstance(tensor, EagerTensor)
    return arrays.aligned(tensor._array)
