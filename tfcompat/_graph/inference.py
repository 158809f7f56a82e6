"""What is known of a graph's tensors before it runs: their shapes, and small integer values."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph import registry
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._values import arrays, dtypes
from tfcompat._values.shape import MAX_RANK, TensorShape, unknown_shape
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array


def _is_small(tensor: Tensor) -> bool:
    count = tensor.shape.num_elements()
    return count is not None and count <= 2 * MAX_RANK


def _is_index(tensor: Tensor) -> bool:
    return tensor.dtype is dtypes.int32 or tensor.dtype is dtypes.int64


def _constant(tensor: Tensor) -> Array | None:
    if isinstance(tensor, EagerTensor):
        return tensor._array
    if tensor.op.type == "Const":
        return _run(tensor.op)[0]
    return None


def partial_value(tensor: Tensor) -> Array | None:
    """A small integer tensor as an object array, with None for each unknown element."""
    if not (_is_index(tensor) and _is_small(tensor)):
        return None
    if (constant := _constant(tensor)) is not None:
        return constant.astype(object)
    assert isinstance(tensor, SymbolicTensor)
    return np.full(tensor.shape.as_list(), None) if tensor._folded is None else tensor._folded


def static_value(tensor: Tensor) -> Array | None:
    """A tensor's value, if it is a constant or a small integer tensor computed from constants."""
    if (constant := _constant(tensor)) is not None:
        return constant
    partial = partial_value(tensor)
    if partial is None or None in partial.ravel().tolist():
        return None
    return partial.astype(tensor.dtype._numpy)


def small_value(tensor: Tensor) -> Array | None:
    """Like `static_value`, for shape rules: a few bytes may declare a huge constant."""
    return static_value(tensor) if _is_small(tensor) else None


def value_as_shape(tensor: Tensor) -> TensorShape:
    """The shape that a vector of sizes stands for. A negative size counts as unknown."""
    sizes = partial_value(tensor)
    if sizes is None:
        return unknown_shape()
    return TensorShape([None if size is None or size < 0 else size for size in sizes.ravel()])


def _fold(op: Operation, definition: registry.Definition) -> Array | None:
    """The value of an op's one small integer output, as far as it can be known."""
    if op.type == "Shape":
        return np.array(op.inputs[0].shape.as_list(), object)
    if op.type in ("Size", "Rank"):
        shape = op.inputs[0].shape
        return np.array(shape.rank if op.type == "Rank" else shape.num_elements(), object)
    if op.type == "Cast":
        return partial_value(op.inputs[0])
    if definition.stateful or any(op._callees()):
        return None
    if not all(_is_index(t) and _is_small(t) for t in op.inputs):
        return None
    is_data = [
        definition.moves_only and argument.type_attr == op._signature.outputs[0].type_attr
        for argument in op._signature.inputs
        for _ in argument.dtypes(op._attrs)
    ]
    values = [
        partial_value(tensor) if data else static_value(tensor)
        for tensor, data in zip(op.inputs, is_data, strict=True)
    ]
    if any(value is None for value in values):
        return None
    try:
        with np.errstate(all="ignore"):
            return _run(op, *values)[0].astype(object)
    except errors.OpError:
        return None  # It is reported if the op ever runs.


def infer(op: Operation) -> None:
    """Work out what can be known of a new op's outputs. Raises ValueError if its inputs clash."""
    definition = registry.find(op.type)
    if definition is None or definition.shape is None:
        return
    inputs = registry.group(op._signature, op._attrs, op.inputs)
    options = {name: op._attrs[name] for name in registry.keywords(definition.shape)}
    lists = [argument.is_list for argument in op._signature.outputs]
    try:
        shapes = registry.ungroup(lists, definition.shape(*inputs, **options))
        for tensor, shape in zip(op.outputs, shapes, strict=True):
            tensor._shape = TensorShape(shape)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        given = ", ".join(str(tensor.shape) for tensor in op.inputs)
        raise ValueError(
            f"{error} (in {op.name!r}, a {op.type} with input shapes: {given})"
        ) from None
    if len(op.outputs) == 1 and op.inputs and _is_index(op.outputs[0]) and _is_small(op.outputs[0]):
        (output,), folded = op.outputs, _fold(op, definition)
        known = () if folded is None else filter(None, folded.flat)
        if all(output.dtype.min <= number <= output.dtype.max for number in known):
            output._folded = folded


def get_static_value(tensor: Any, partial: bool = False) -> Any:
    """Return a tensor's value if it is known without running a graph, and otherwise None.

    With `partial`, a small integer tensor that is partly known has None for the rest.
    """
    if not isinstance(tensor, Tensor):
        return None if is_tensor(tensor) else tensor
    value = static_value(tensor)
    if value is None and partial:
        value = partial_value(tensor)
    return None if value is None else arrays.export(value)


def _run(op: Operation, *inputs: Any) -> list[Array]:
    return registry.bind(op._signature, registry.settings(op._signature, op._attrs, op))(*inputs)
