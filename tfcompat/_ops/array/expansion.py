"""Ops that spread values out: broadcasts, repeats, one-hot rows and masks."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


@op("BroadcastTo", shape=lambda input, shape: value_as_shape(shape))
def _broadcast_to(input: Array, shape: Array) -> Array:
    return np.broadcast_to(input, shape.tolist())


def _one_hot_shape(indices: Tensor, depth: Tensor, *values: Tensor, axis: int) -> Any:
    if not indices.shape:
        return UNKNOWN
    dims = indices.shape.as_list()
    known = rules.static_ints(depth)
    dims.insert(rules.axis_in(axis, len(dims) + 1), known[0] if known else None)
    return dims


def _one_hot_batch(call: Call, indices: Any, *others: Any) -> Outputs:
    shared = batched.shared_by(indices, others)
    return None if shared is None or call.attrs["axis"] != -1 else call.run(indices, *shared)


@op("OneHot", shape=_one_hot_shape, batch=_one_hot_batch)
def _one_hot(indices: Array, depth: Array, on: Array, off: Array, *, axis: int) -> Array:
    if rules.one(depth, "depth") < 0:
        raise ValueError(f"depth must be non-negative, got {depth}")
    if on.ndim or off.ndim:
        raise ValueError("on_value and off_value must be scalars")
    hot = indices[..., None] == np.arange(depth.item())
    return np.moveaxis(np.where(hot, on, off), -1, axis)
