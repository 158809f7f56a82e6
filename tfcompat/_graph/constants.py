"""constant and convert_to_tensor: values become eager tensors, or Const nodes of a graph."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tfcompat._graph import inference, signatures
from tfcompat._graph.context import state
from tfcompat._graph.graph import Graph
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._values import arrays, conversion, dtypes, tensor_proto
from tfcompat._values.dtypes import DType
from tfcompat._values.nested_lists import HoldsTensors
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import CompositeTensor, TypeSpec, spec_of
from tfcompat._values.tensor import OPERATORS, DeviceTensor, EagerTensor, Tensor, TensorLike
from tfcompat._values.tensor_proto import Stored
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array


class InaccessibleTensorError(ValueError, TypeError):
    """TensorFlow raises the one for the tensor of a branch or a loop, and the other otherwise."""


def _users_line() -> str:
    frame = sys._getframe(2)
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith("tfcompat."):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def add_node(
    graph: Graph,
    name: str,
    signature: signatures.Signature,
    inputs: Sequence[SymbolicTensor],
    attrs: Mapping[str, Any],
) -> Operation:
    """Add an op, under its full name, with what the graph's `with` blocks apply to it."""
    op = Operation(graph, name, signature, inputs, attrs)
    if graph.building_function and inputs:
        op._where = _users_line()
        for tensor in inputs:
            if tensor._op.graph is not graph and not graph._sees(tensor._op.graph):
                raise InaccessibleTensorError(
                    f"{tensor!r} is out of scope here: it was made in {tensor.graph.name!r}, "
                    "another function, branch or loop. Return it from there, or assign it to a "
                    "variable of that function; a loop collects values in a tf.TensorArray."
                )
    op.device = graph._scopes.device
    op.control_inputs = [
        each for each in graph._scopes.control_inputs if all(t.op is not each for t in inputs)
    ]
    inference.infer(op)
    graph._add(op)
    return op


def _add_constant(graph: Graph, stored: Stored, name: str | None) -> Tensor:
    signature = signatures.find("Const")
    assert signature is not None
    attrs = {"value": stored, "dtype": stored.dtype}
    return add_node(graph, graph._claim(name or "Const"), signature, (), attrs).outputs[0]


def _own(array: Array, source: Any) -> Array:
    """`array`, copied if it may be the caller's memory."""
    if isinstance(source, np.ndarray):
        shared = np.may_share_memory(array, source) or array is source
    else:
        shared = conversion.is_array(source)
    return arrays.copy(array) if shared else array


@functools.lru_cache(maxsize=1024, typed=True)
def _small(value: Any, dtype: DType | None, sign: float = 1.0) -> tuple[Array, DType]:
    """The numbers, axes and shapes that programs pass again and again. `sign` tells -0.0 apart."""
    return conversion.eager_array(value, dtype)


def _eager(value: Any, dtype: DType | None) -> EagerTensor:
    kind = type(value)
    if kind in (list, tuple) and len(value) <= 8 and all(type(each) is int for each in value):
        array, dtype = _small(tuple(value), dtype)
        return EagerTensor(array.copy(), dtype)
    if kind is int or kind is float or kind is bool:
        array, dtype = _small(value, dtype, math.copysign(1, value) if kind is float else 1.0)
        return EagerTensor(array.copy(), dtype)
    resident = kind is not np.ndarray and kernels().plugin.backend.array_type
    if resident and isinstance(value, resident):
        on_device: Any = value
        if dtype in (None, own := dtypes.as_dtype(on_device.dtype)):
            return DeviceTensor(on_device, own)
    array, dtype = conversion.eager_array(value, dtype)
    return EagerTensor(_own(array, value), dtype)


def _reshaped(tensor: EagerTensor, shape: Any) -> EagerTensor:
    dims = TensorShape(shape)
    dims.assert_is_fully_defined()
    array = tensor._array
    if array.size == math.prod(dims):
        return EagerTensor(array.reshape(dims.as_list()), tensor.dtype)
    if array.size != 1:
        raise TypeError(f"Cannot give {array.size} values the shape {dims}: pass one, or enough.")
    return EagerTensor(np.broadcast_to(array.reshape(()), dims.as_list()).copy(), tensor.dtype)


def _constant(
    value: Any, dtype: Any, shape: Any, name: str | None, verify: bool, broadcast: bool
) -> Tensor:
    dtype = None if dtype is None else dtypes.as_dtype(dtype).base_dtype
    if isinstance(value, TensorShape):
        value = _sizes(value)
    if isinstance(value, EagerTensor) and dtype not in (None, value.dtype):
        raise TypeError(f"Expected a tensor with dtype {dtype!r}, but got {value.dtype!r}.")
    if state.graph is not None:
        if isinstance(value, SymbolicTensor):
            raise TypeError("tf.constant takes a value, not a symbolic tensor; use tf.identity.")
        stored = tensor_proto.store(value, dtype, shape, verify, broadcast)
        if not isinstance(value, EagerTensor):
            stored = stored._replace(values=_own(stored.values, value))
        return _add_constant(state.graph, stored, name)
    try:
        tensor = value if isinstance(value, EagerTensor) else _eager(value, dtype)
    except HoldsTensors:
        tensor = OPERATORS["pack"](value, dtype, None)
    if shape is None:
        return tensor
    if verify and tensor.shape != shape:
        raise TypeError(f"Expected Tensor's shape: {tuple(shape)}, but got {tensor.shape}.")
    return _reshaped(tensor, shape)


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str = "Const") -> Tensor:
    """Return a tensor that holds a copy of `value`. With `shape`, one value fills it.

    >>> constant(7, shape=[2])
    <tf.Tensor: shape=(2,), dtype=int32, numpy=array([7, 7], dtype=int32)>
    """
    return _constant(value, dtype, shape, name, verify=False, broadcast=True)


def constant_v1(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str = "Const",
    verify_shape: bool = False,
) -> Tensor:
    """Like `tf.constant`, but in a graph too few values are filled up with the last."""
    return _constant(value, dtype, shape, name, verify=verify_shape, broadcast=False)


def _sizes(shape: TensorShape) -> Any:
    if not shape.is_fully_defined():
        raise ValueError(f"Cannot convert a partially known TensorShape {shape} to a Tensor.")
    return shape.as_list() or np.zeros(0, np.int32)


def _checked(tensor: Tensor, dtype: DType | None, name: str | None) -> Tensor:
    if dtype is not None and not dtype.is_compatible_with(tensor.dtype):
        raise ValueError(
            f"Tensor conversion requested dtype {dtype.name} for Tensor with dtype "
            f"{tensor.dtype.name}; use tf.cast."
        )
    if state.graph is not None and isinstance(tensor, EagerTensor):
        array = tensor._array
        return _add_constant(state.graph, Stored(array, tensor.dtype, array.shape), name)
    return tensor


_CONVERTERS: list[tuple[int, Any, Any]] = []


def register_tensor_conversion_function(
    base_type: Any, conversion_func: Any, priority: int = 100
) -> None:
    """Have `convert_to_tensor` and ops take objects of a type. Lower priorities are tried first."""
    bases = base_type if isinstance(base_type, tuple) else (base_type,)
    if not all(isinstance(each, type) for each in bases) or not callable(conversion_func):
        raise TypeError("Pass a type or a tuple of types, and a function that converts them.")
    _CONVERTERS.append((priority, base_type, conversion_func))
    _CONVERTERS.sort(key=lambda each: each[0])


def convert_to_tensor(
    value: Any, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> Tensor:
    """Return a tensor as it is, and convert anything else. `dtype_hint` is used if it can be."""
    if type(value) is EagerTensor and (dtype is None or dtype is value._dtype) and not state.graph:
        return value
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    if isinstance(value, TensorLike):
        return _checked(value._read(), dtype, name)
    if isinstance(value, Tensor):
        return _checked(value, dtype, name)
    for _, base_type, convert in _CONVERTERS:
        if isinstance(value, base_type):
            converted = convert(value, dtype=dtype, name=name, as_ref=False)
            if converted is not NotImplemented:
                return convert_to_tensor(converted, dtype, name=name)
    if dtype is None and dtype_hint is not None:
        hint = dtypes.as_dtype(dtype_hint)
        try:
            return convert_to_tensor(value, hint, name=name)
        except (TypeError, ValueError):
            pass
    try:
        return _constant(value, dtype, None, name, verify=False, broadcast=True)
    except HoldsTensors:
        packed: Tensor = OPERATORS["pack"](value, dtype, name)
        return packed


def convert_to_tensor_v1(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    """Like `tf.convert_to_tensor`, with TensorFlow 1's order of arguments."""
    if preferred_dtype is not None and dtype_hint is not None:
        raise ValueError("Cannot specify both 'preferred_dtype' and 'dtype_hint'.")
    hint = preferred_dtype if dtype_hint is None else dtype_hint
    return convert_to_tensor(value, dtype, hint, name)


def type_spec_from_value(value: Any) -> TypeSpec:
    """Return the spec of a dense, sparse or ragged tensor, or of what converts to one."""
    try:
        return spec_of(value if isinstance(value, CompositeTensor) else convert_to_tensor(value))
    except ValueError as error:
        raise TypeError(
            f"Could not build a TypeSpec for a {type(value).__name__}: {error}"
        ) from None
