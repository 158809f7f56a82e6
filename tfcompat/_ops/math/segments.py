"""Ops that reduce the rows which share a segment id."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def fold_into(result: Array, combine: np.ufunc, ids: Array, rows: Array) -> Array:
    """`combine.at(result, ids, rows)`, which is slow for all but a few elements."""
    if rows.size < 200 and rules.widened(rows) is rows:
        combine.at(result, ids, rows)
        return result
    if (ids[1:] < ids[:-1]).any():
        order = np.argsort(ids, kind="stable")
        ids, rows = ids[order], rows[order]
    starts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1]))
    if len(starts) < len(ids):
        ids, rows = ids[starts], combine.reduceat(rules.widened(rows), starts, 0, None)
    result[ids] = combine(result[ids], rows.astype(result.dtype, copy=False))
    return result


def _reduce(combine: np.ufunc, start: Any, data: Array, ids: Array, count: int) -> Array:
    if data.shape[: ids.ndim] != ids.shape:
        raise ValueError(f"The shape {data.shape} must start with that of segment_ids, {ids.shape}")
    inner = data.shape[ids.ndim :]
    rules.check_growth([count, *inner], data, "Filling empty segments")
    ids, rows = ids.ravel(), data.reshape(ids.size, *inner)
    if ids.size and ids[ids.argmin()] < 0:
        kept = ids >= 0
        ids, rows = ids[kept], rows[kept]
    if ids.size and int(ids[ids.argmax()]) >= count:
        raise ValueError(f"The segment id {ids.max()} is out of range [0, {count})")
    return fold_into(np.full((count, *inner), start, data.dtype), combine, ids, rows)


def _sorted_count(ids: Array) -> int:
    if ids.ndim != 1 or (ids[1:] < ids[:-1]).any() or (ids[:1] < 0).any():
        raise ValueError(f"segment_ids must be a sorted vector, and not negative; got {ids}")
    return int(ids[-1]) + 1 if ids.size else 0


def _segments_shape(data: Tensor, ids: Tensor, count: Tensor) -> Any:
    return value_as_shape(count) + (data.shape[len(ids.shape) :] if ids.shape else None)


def _sorted_shape(data: Tensor, ids: Tensor, count: Tensor | None = None) -> Any:
    rows = None if count is None else rules.static_int(count)
    return [rows, *data.shape.with_rank_at_least(1)[1:]] if data.shape else None


def _define(kind: str, combine: np.ufunc, start: Callable[[DType], Any]) -> None:
    @op(f"UnsortedSegment{kind}", shape=_segments_shape)
    def unsorted(data: Array, ids: Array, count: Array, *, T: DType) -> Array:
        return _reduce(combine, start(T), data, ids, rules.one(count, "num_segments"))

    @op(f"Segment{kind}V2", shape=_sorted_shape)
    def counted(data: Array, ids: Array, count: Array, *, T: DType) -> Array:
        _sorted_count(ids)
        return _reduce(combine, start(T), data, ids, rules.one(count, "num_segments"))

    @op(f"Segment{kind}", shape=_sorted_shape)
    def in_order(data: Array, ids: Array, *, T: DType) -> Array:
        result = _reduce(combine, kind == "Prod", data, ids, _sorted_count(ids))
        if kind in ("Max", "Min"):  # Empty segments stay 0, and the others start from a member.
            result[ids] = data
            fold_into(result, combine, ids, data)
        return result


_define("Sum", np.add, lambda dtype: 0)
_define("Prod", np.multiply, lambda dtype: 1)
_define("Max", np.maximum, lambda dtype: dtype.min)
_define("Min", np.minimum, lambda dtype: dtype.max)


@op("SegmentMean", shape=_sorted_shape)
def _mean(data: Array, ids: Array) -> Array:
    totals = _reduce(np.add, 0, rules.widened(data), ids, _sorted_count(ids))
    counts = np.bincount(ids).clip(1).reshape(-1, *[1] * (data.ndim - 1)).astype(totals.dtype)
    exact = data.dtype.kind in "iu"
    means = (totals - np.fmod(totals, counts)) // counts if exact else totals / counts
    return np.asarray(means, data.dtype)
