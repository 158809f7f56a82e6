"""Ops that make tensors from a shape or a range."""

from __future__ import annotations

import math
import time
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.inference import small_value, value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values import arrays, tensor_proto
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


def _fill_batch(call: Call, dims: Any, value: Any) -> Outputs:
    if not isinstance(dims, Same) or not isinstance(value, np.ndarray):
        return None
    shape = call.run(dims.array, value[0, ...])[0].shape
    return [np.broadcast_to(value.reshape(-1, *[1] * len(shape)), (call.length, *shape))]


@op("Fill", shape=lambda dims, value: value_as_shape(dims), batch=_fill_batch)
def filled(dims: Array, value: Array, *, node: Any = None) -> Array:
    rules.one(value, "value")
    if dims.ndim > 1:
        raise ValueError(f"`dims` must be a vector, but has shape {list(dims.shape)}")
    if node and node._source is not None:  # The user's own code may ask for any size.
        rules.check_growth(dims.ravel().tolist(), value)
    result = np.empty(dims.ravel().tolist(), value.dtype)
    result[...] = value
    return result


@op("Empty", shape=value_as_shape, ignores=["init"])
def _empty(shape: Array, *, dtype: DType) -> Array:
    rules.check_growth(rules.vector(shape, "shape"), arrays.zeros((), dtype))
    return arrays.zeros(shape.tolist(), dtype)


@op("OnesLike", shape=rules.same, batch=batched.elementwise)
def _ones_like(x: Array) -> Array:
    return np.ones(x.shape, x.dtype)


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
    rules.check_growth([length := _range_length(start, limit, delta)], start, "Counting")
    steps = np.arange(length, dtype=start.dtype if start.dtype.kind == "i" else None)
    return np.asarray(start + steps.astype(start.dtype, copy=False) * delta)


@op("LinSpace", shape=lambda start, stop, num: [rules.static_int(num)])
def _linspace(start: Array, stop: Array, num: Array) -> Array:
    if rules.one(num, "num") < 1:
        raise ValueError(f"Requires num > 0, got {num}")
    rules.check_growth([num.item()], start, "Counting")
    bounds = rules.one(start, "start"), rules.one(stop, "stop")
    return np.linspace(*bounds, num.item()).astype(start.dtype)


@op("Timestamp", shape=rules.scalar, stateful=True)
def _timestamp() -> Array:
    return np.array(time.time())
