"""Ops that make tensors from a shape or a range."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.inference import small_value, value_as_shape
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import batched, rules, shapes
from tfcompat._values import arrays, dtypes, tensor_proto
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat._values.tensor_proto import Stored
from tfcompat.plugin import Array


def _const_shape(*, value: Any) -> TensorShape:
    return TensorShape(value.shape if isinstance(value, Stored) else value.tensor_shape)


@op("Const", shape=_const_shape)
def _const(*, value: Any, dtype: DType) -> Array:
    if isinstance(value, Stored):
        return value.to_array()
    if value.dtype != dtype.as_datatype_enum:
        raise ValueError(f"The value is not of the node's dtype, {dtype.name}")
    return tensor_proto.make_ndarray(value).view(dtype._numpy)


@op("Fill", shape=lambda dims, value: value_as_shape(dims))
def _fill(dims: Array, value: Array) -> Array:
    rules.one(value, "value")
    return np.broadcast_to(value, dims.ravel().tolist()).copy()


def fill(dims: Any, value: Any, name: str | None = None, layout: None = None) -> Tensor:
    """Return a tensor of shape `dims` with every element `value`."""
    if layout is not None:
        raise NotImplementedError("tfcompat has no DTensor layouts.")
    if isinstance(dims, int) or getattr(dims, "ndim", None) == 0:
        dims = [dims]
    return apply("Fill", dims, value, name=name)


def zero_of(dtype: DType) -> Tensor:
    """A scalar zero, False or empty string."""
    return constant(arrays.zeros((), dtype), dtype)


def zeros(
    shape: Any, dtype: Any = dtypes.float32, name: str | None = None, layout: None = None
) -> Tensor:
    """Return a tensor of zeros, or of empty strings."""
    with name_scope_v1(name, "zeros") as scope:
        return fill(shape, zero_of(dtypes.as_dtype(dtype)), scope, layout)


def ones(
    shape: Any, dtype: Any = dtypes.float32, name: str | None = None, layout: None = None
) -> Tensor:
    """Return a tensor of ones."""
    with name_scope_v1(name, "ones") as scope:
        return fill(shape, constant(True, dtype), scope, layout)


def _like(
    make: Any, default_name: str, input: Any, dtype: Any, name: str | None, layout: None
) -> Any:
    if hasattr(input, "flat_values"):
        return input.with_flat_values(
            _like(make, default_name, input.flat_values, dtype, name, layout)
        )
    with name_scope_v1(name, default_name, [input]) as scope:
        tensor = convert_to_tensor(input, name="tensor")
        result = make(shapes.shape(tensor), dtype or tensor.dtype, scope, layout)
        result.set_shape(tensor.shape)
        return result


def zeros_like(input: Any, dtype: Any = None, name: str | None = None, layout: None = None) -> Any:
    """Return zeros in the shape of `input`, and by default of its dtype."""
    return _like(zeros, "zeros_like", input, dtype, name, layout)


def ones_like(input: Any, dtype: Any = None, name: str | None = None, layout: None = None) -> Any:
    """Return ones in the shape of `input`, and by default of its dtype."""
    return _like(ones, "ones_like", input, dtype, name, layout)


@op("ZerosLike", shape=rules.same, batch=batched.elementwise)
def _zeros_like(x: Array, *, T: DType) -> Array:
    return arrays.zeros(x.shape, T)


def _range_length(start: Array, limit: Array, delta: Array) -> int:
    first, last, step = map(rules.one, (start, limit, delta), ("start", "limit", "delta"))
    if not step or (last - first) * step < 0:
        raise ValueError(f"A step of {step} does not lead from {first} to {last}")
    if isinstance(step, int):
        return -((first - last) // step)  # type: ignore[no-any-return]
    return math.ceil(float(abs((limit - start) / delta)))


def _range_shape(*inputs: Tensor) -> list[int | None]:
    start, limit, delta = map(small_value, inputs)
    known = start is not None and limit is not None and delta is not None
    return [_range_length(start, limit, delta) if known else None]  # type: ignore[arg-type]


@op("Range", shape=_range_shape)
def _range(start: Array, limit: Array, delta: Array) -> Array:
    steps: Array = np.arange(_range_length(start, limit, delta)).astype(start.dtype) * delta
    return np.asarray(start + steps)


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str = "range"
) -> Tensor:
    """Return the numbers from `start` up to `limit`, or from 0 up to `start`."""
    if limit is None:
        start, limit = 0, start
    with name_scope_v1(name, "Range", [start, limit, delta]) as scope:
        parts = [
            convert_to_tensor(value, None if isinstance(value, Tensor) else dtype, name=label)
            for label, value in [("start", start), ("limit", limit), ("delta", delta)]
        ]
        widths = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]
        dtype = dtypes.as_dtype(dtype or max((part.dtype for part in parts), key=widths.index))
        parts = [p if p.dtype is dtype else apply("Cast", p, DstT=dtype) for p in parts]
        return apply("Range", *parts, name=scope)
