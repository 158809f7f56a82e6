"""Reductions and running totals of ragged tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._api.array import creation, indexing, shapes
from tfcompat._api.math import elementwise, reductions
from tfcompat._api.math.elementwise import cast, maximum
from tfcompat._api.ragged import levels, partitions
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._api.strings import strings
from tfcompat._graph.apply import apply
from tfcompat._graph.inference import static_value
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _segments(kind: str, data: Any, ids: Any, count: Any, **attrs: Any) -> Any:
    """Reduce the rows with each id, entry by entry. A result is as long as its longest row."""
    if not isinstance(data, RaggedTensor):
        return apply(f"UnsortedSegment{kind}", data, ids, count, **attrs)
    lengths = data.row_lengths()
    longest = maximum(apply("UnsortedSegmentMax", lengths, ids, count), 0)
    splits = partitions.splits_from_lengths(longest)
    starts = indexing.gather(splits, ids)
    inner_ids = partitions.ranges(starts, starts + lengths)[1]
    return levels.split_by(_segments(kind, data.values, inner_ids, splits[-1], **attrs), splits)


def by_segment(kind: str, data: Any, segment_ids: Any, num_segments: Any) -> Any:
    (data, ids), _ = levels.matched([data, segment_ids])
    if ids.dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"`segment_ids` must be int32 or int64, not {ids.dtype.name}.")
    while isinstance(ids, RaggedTensor):
        if not isinstance(data, RaggedTensor):
            raise ValueError("`segment_ids` is ragged along an axis where `data` is not.")
        alike = partitions.same(data.row_splits, ids.row_splits)
        flat = partitions.asserting(
            alike, "The rows of the data and its ids differ", ids.flat_values
        )
        data, ids = data.values, ids.with_flat_values(flat).values
    if isinstance(data, RaggedTensor):  # Rows with a negative id are dropped.
        data.shape[:1].assert_is_compatible_with(ids.shape)
        kept = indexing.where(ids >= 0)[:, 0]
        data, ids = indexing.gather(data, kept), indexing.gather(ids, kept)
    return _segments(kind, data, ids, num_segments)


def _divided(total: Any, count: Any) -> Any:
    if isinstance(total, RaggedTensor):
        return total.with_flat_values(total.flat_values / count.flat_values)
    return total / count


def segment_mean(data: Any, *segments: Any) -> Any:
    counts = by_segment("Sum", creation.ones_like(data), *segments)
    return _divided(by_segment("Sum", data, *segments), counts)


def segment_sqrt_n(data: Any, *segments: Any) -> Any:
    counts = by_segment("Sum", creation.ones_like(data), *segments)
    return _divided(by_segment("Sum", data, *segments), elementwise.sqrt(counts))


def _dense(kind: str, value: Tensor, axis: Any, **attrs: Any) -> Tensor:
    function: Any = strings.reduce_join if attrs else getattr(reductions, f"reduce_{kind.lower()}")
    result: Tensor = function(value, axis, **attrs)
    return result


def _along(kind: str, value: Any, axis: int, keepdims: bool, **attrs: Any) -> Any:
    if isinstance(value, RaggedTensor) and axis > 1:
        return value.with_values(_along(kind, value.values, axis - 1, keepdims, **attrs))
    if isinstance(value, RaggedTensor):
        row, place = partitions.places(value.row_splits)
        ids, count = (row, value.nrows()) if axis else (place, value.bounding_shape(1))
        result = _segments(kind, value.values, ids, count, **attrs)
    else:
        result = _dense(kind, value, axis, **attrs)
    return shapes.expand_dims(result, axis) if keepdims else result


def reduce(kind: str, ragged: RaggedTensor, axis: Any, keepdims: bool, **attrs: Any) -> Any:
    """`kind` ends the name of the segment op."""
    if axis is None:
        total = _dense(kind, ragged.flat_values, None, **attrs)
        if not keepdims:
            return total
        # TensorFlow keeps each dense inner axis twice.
        return shapes.reshape(total, [1] * (2 * levels.rank_of(ragged) - ragged.ragged_rank - 1))
    if isinstance(axis, Tensor) and (axis := static_value(axis)) is None:
        raise ValueError("An axis of a ragged tensor must be known while the graph is built.")
    result = ragged
    axes = (partitions.axis_of(each, ragged.shape.rank) for each in np.ravel(axis).tolist())
    for each in sorted(axes, reverse=True):
        result = _along(kind, result, each, keepdims, **attrs)
    return result


def reduce_join(ragged: RaggedTensor, axis: Any, keepdims: bool, separator: str) -> Any:
    return reduce("Join", ragged, axis, keepdims, separator=separator)


def reduce_all(ragged: RaggedTensor, axis: Any, keepdims: bool) -> Any:
    return cast(reduce("Prod", cast(ragged, dtypes.int32), axis, keepdims), dtypes.bool)


def reduce_any(ragged: RaggedTensor, axis: Any, keepdims: bool) -> Any:
    return cast(reduce("Sum", cast(ragged, dtypes.int32), axis, keepdims), dtypes.bool)


def reduce_mean(ragged: RaggedTensor, axis: Any, keepdims: bool) -> Any:
    """Unlike a dense mean, it makes floats of integers."""
    counts = reduce("Sum", creation.ones_like(ragged), axis, keepdims)
    return _divided(reduce("Sum", ragged, axis, keepdims), counts)


def reduce_variance(ragged: RaggedTensor, axis: Any, keepdims: bool) -> Any:
    if ragged.dtype.is_complex:
        raise ValueError("A ragged tensor of complex numbers has no variance here.")
    of_squares = reduce_mean(elementwise.square(ragged), axis, keepdims)
    return maximum(of_squares - elementwise.square(reduce_mean(ragged, axis, keepdims)), 0)


def reduce_std(ragged: RaggedTensor, axis: Any, keepdims: bool) -> Any:
    return elementwise.sqrt(reduce_variance(ragged, axis, keepdims))


def softmax(logits: RaggedTensor, axis: Any) -> Any:
    axis = -1 if axis is None else axis
    powers = elementwise.exp(logits - reduce("Max", logits, axis, True))
    return powers / reduce("Sum", powers, axis, True)


def cumsum(x: RaggedTensor, axis: Any, exclusive: bool, reverse: bool) -> Any:
    axis, flat = partitions.axis_of(axis, x.shape.rank), x.flat_values
    if axis > x.ragged_rank:
        return x.with_flat_values(reductions.cumsum(flat, axis - x.ragged_rank, exclusive, reverse))
    if axis < x.ragged_rank:
        totals = reductions.cumsum(x.to_tensor(), axis, exclusive, reverse)
        places = partitions.to_sparse(
            list(x.nested_row_splits), creation.range(shapes.shape(flat)[0])
        )
        return x.with_flat_values(indexing.gather_nd(totals, places[0]))
    rows = x._levels[-1]
    firsts = rows.row_limits() - 1 if reverse else rows.row_starts()
    totals = reductions.cumsum(flat, 0, True, reverse)
    within = totals - indexing.gather(totals, indexing.gather(firsts, rows.value_rowids()))
    return x.with_flat_values(within if exclusive else within + flat)
