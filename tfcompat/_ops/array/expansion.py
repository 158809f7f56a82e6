"""Ops that spread values out: broadcasts, repeats, one-hot rows and masks."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.array.creation import filled
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _broadcast_shape(input: Tensor, shape: Tensor) -> Any:
    wanted = value_as_shape(shape)
    if not (input.shape and wanted):
        return wanted
    own = [None if size == 1 else size for size in input.shape.with_rank_at_most(len(wanted))]
    return wanted.merge_with([None] * (len(wanted) - len(own)) + own)


def _broadcast_batch(input: Array, shape: Array) -> Array:
    lifted = input.reshape(len(input), *[1] * (shape.size + 1 - input.ndim), *input.shape[1:])
    return np.broadcast_to(lifted, [len(input), *shape.tolist()])


@op("BroadcastTo", shape=_broadcast_shape, batch=batched.leading(_broadcast_batch))
def _broadcast_to(input: Array, shape: Array) -> Array:
    return np.broadcast_to(input, rules.vector(shape, "shape"))


def _one_hot_shape(indices: Tensor, depth: Tensor, *values: Tensor, axis: int) -> Any:
    if not indices.shape:
        return UNKNOWN
    dims = indices.shape.as_list()
    known = rules.static_ints(depth)
    dims.insert(rules.axis_in(axis, len(dims) + 1), known[0] if known else None)
    return dims


def _one_hot_batch(indices: Array, depth: Array, on: Array, off: Array, *, axis: int) -> Array:
    return _one_hot(indices, depth, on, off, axis=axis + (axis >= 0))


@op("OneHot", shape=_one_hot_shape, batch=batched.leading(_one_hot_batch))
def _one_hot(indices: Array, depth: Array, on: Array, off: Array, *, axis: int) -> Array:
    count = rules.one(depth, "depth")
    if on.ndim or off.ndim or not -1 <= axis <= indices.ndim:
        raise ValueError(f"Expected scalar values, and an axis from -1 to {indices.ndim}")
    rules.check_growth([*indices.shape, count], on, "Spreading the indices")
    flat = indices.ravel().astype(np.int64)
    rows = np.flatnonzero((flat >= 0) & (flat < count))
    hot = filled(np.array([len(flat), count]), off)
    hot[rows, flat[rows]] = on
    hot = hot.reshape(*indices.shape, count)
    return hot if axis == -1 else np.moveaxis(hot, -1, axis)


def _unravel_shape(indices: Tensor, dims: Tensor) -> Any:
    return dims.shape.with_rank(1) + indices.shape.with_rank_at_most(1)


@op("UnravelIndex", shape=_unravel_shape)
def _unravel_index(indices: Array, dims: Array) -> Array:
    if indices.ndim > 1:
        raise ValueError(f"The indices must be a scalar or a vector, not of shape {indices.shape}")
    return np.array(np.unravel_index(indices, rules.vector(dims, "dims")), indices.dtype)
