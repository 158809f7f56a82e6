"""Ops that reduce the rows which share a segment id."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _segments_shape(data: Tensor, ids: Tensor, count: Tensor) -> Any:
    return value_as_shape(count) + (data.shape[len(ids.shape) :] if ids.shape else None)


def _define_segments(op_type: str, combine: np.ufunc, start: Callable[[DType], Any]) -> None:
    @op(op_type, shape=_segments_shape)
    def compute(data: Array, ids: Array, count: Array, *, T: DType) -> Array:
        result = np.full((count.item(), *data.shape[ids.ndim :]), start(T), data.dtype)
        combine.at(result, ids[ids >= 0], data[ids >= 0])
        return result


_define_segments("UnsortedSegmentSum", np.add, lambda dtype: 0)
_define_segments("UnsortedSegmentProd", np.multiply, lambda dtype: 1)
_define_segments("UnsortedSegmentMax", np.maximum, lambda dtype: dtype.min)
_define_segments("UnsortedSegmentMin", np.minimum, lambda dtype: dtype.max)


@op("UnsortedSegmentJoin", shape=_segments_shape)
def _join_segments(data: Array, ids: Array, count: Array, *, separator: bytes) -> Array:
    joined = np.empty((count.item(), *data.shape[ids.ndim :]), object)
    for inner in np.ndindex(joined.shape[1:]):
        rows: list[list[bytes]] = [[] for _ in joined]
        for row, item in zip(ids.flat, data[(..., *inner)].flat, strict=True):
            rows[row].append(item)
        joined[(..., *inner)] = np.fromiter(map(separator.join, rows), object, len(rows))
    return joined
