"""Reductions of ragged tensors, and the segment ops behind them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import creation, reductions, rules, shapes
from tfcompat._ops.elementwise import cast
from tfcompat._ops.ragged import RaggedTensor
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import RAGGED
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


def _of_rows(kind: str, ragged: RaggedTensor, **attrs: Any) -> Any:
    """Reduce each row of a ragged tensor whose values are dense."""
    values = ragged.values
    if kind in ("All", "Any"):
        numbers = ragged.with_values(cast(values, dtypes.int32))
        return cast(_of_rows("Prod" if kind == "All" else "Sum", numbers), dtypes.bool)
    return apply(f"UnsortedSegment{kind}", values, ragged.value_rowids(), ragged.nrows(), **attrs)


def _along(kind: str, dense: Callable[..., Any], value: Any, axis: int, **attrs: Any) -> Any:
    if not isinstance(value, RaggedTensor):
        return dense(value, axis)
    if axis > 1:
        return value.with_values(_along(kind, dense, value.values, axis - 1, **attrs))
    if axis == 0 or isinstance(value.values, RaggedTensor):
        raise NotImplementedError(
            "tfcompat reduces a ragged tensor along its last ragged axis or a later one, or along "
            "all; use to_tensor() first."
        )
    return _of_rows(kind, value, **attrs)


def _reduce(
    kind: str,
    dense: Callable[..., Any],
    ragged: RaggedTensor,
    axis: Any,
    keepdims: bool,
    name: str | None,
    **attrs: Any,
) -> Any:
    """`dense` is the same reduction for dense tensors, and `kind` names its segment op."""
    with name_scope_v1(name, "RaggedReduce", ragged._components):
        if kind == "Mean":  # Unlike a dense mean, it makes floats of integers.
            total = reductions.reduce_sum(ragged, axis, keepdims)
            return total / reductions.reduce_sum(creation.ones_like(ragged), axis, keepdims)
        if axis is None:
            result = dense(ragged.flat_values)
            return shapes.reshape(result, [1] * len(ragged.shape)) if keepdims else result
        axes = sorted(rules.axis_in(each, len(ragged.shape)) for each in np.ravel(axis))
        result = ragged
        for each in reversed(axes):
            result = _along(kind, dense, result, each, **attrs)
        for each in axes if keepdims else ():
            result = shapes.expand_dims(result, each)
        return result


RAGGED.update(reduce=_reduce)
