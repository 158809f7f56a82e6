"""Ops that pick elements: slices, gathers and masks."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.rules import picked_by
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
_OPEN: Any = object()  # a bound that is not known until the graph runs


def _key(begin: Array, end: Array, strides: Array, masks: Sequence[int]) -> list[Any]:
    """StridedSlice's arguments as Python's index."""
    given = rules.vector(begin, "begin"), rules.vector(end, "end"), rules.vector(strides, "strides")
    return _entries(zip(*given, strict=True), masks)


def _index(begin: Array, end: Array, strides: Array, masks: tuple[int, ...]) -> tuple[Any, ...]:
    """The same, in the form that gives an array even for one element."""
    if not begin.ndim == end.ndim == strides.ndim == 1:
        _key(begin, end, strides, masks)  # It says which is wrong.
    return _whole(masks, len(begin), len(end), *begin.tolist(), *end.tolist(), *strides.tolist())


@functools.lru_cache(1024)
def _whole(masks: tuple[int, ...], starts: int, stops: int, *bounds: int) -> tuple[Any, ...]:
    given = bounds[:starts], bounds[starts : starts + stops], bounds[starts + stops :]
    key = _entries(zip(*given, strict=True), masks)
    return tuple(key) if ... in key else (*key, ...)


def _entries(rows: Iterable[Any], masks: Sequence[int]) -> list[Any]:
    key: list[Any] = []
    for position, row in enumerate(rows):
        start, stop, step = (_OPEN if value is None else value for value in row)
        from_start, to_end, ellipsis, new_axis, shrink = (mask >> position & 1 for mask in masks)
        if ellipsis or new_axis:
            key.append(... if ellipsis else None)
        elif shrink:
            key.append(start)
        else:
            key.append(slice(None if from_start else start, None if to_end else stop, step))
    return key


def _sliced(shape: TensorShape, key: list[Any]) -> list[Any]:
    dims = shape.as_list()
    spare = len(dims) - sum(item is not None and item is not ... for item in key)
    if spare < 0:
        raise ValueError(f"Too many indices for a tensor of rank {len(dims)}")
    result: list[Any] = []
    for item in key:
        if item is ...:
            result, dims = result + dims[:spare], dims[spare:]
        elif item is None:
            result.append(1)
        elif isinstance(item, slice):
            size = dims.pop(0)
            known = size is not None and _OPEN not in (item.start, item.stop, item.step)
            result.append(len(range(size)[item]) if known else None)
        elif (size := dims.pop(0)) is not None and item is not _OPEN and not -size <= item < size:
            raise ValueError(f"The index {item} is out of bounds for a dimension of size {size}")
    return result + dims


def _strided_slice_shape(
    input: Tensor,
    *bounds: Tensor,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Any:
    begin, end, strides = map(partial_value, bounds)
    if not input.shape or begin is None or end is None or strides is None:
        return UNKNOWN
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    return _sliced(input.shape, _key(begin, end, strides, masks))


@batched.checking
def _strided_batch(call: Call, input: Any, *bounds: Any) -> Outputs:
    masks = tuple(call.attrs[name] for name in MASKS)

    def compute(input: Array, begin: Array, end: Array, strides: Array) -> Array:
        return picked_by(input, [slice(None), *_index(begin, end, strides, masks)])

    if isinstance(input, list) and all(isinstance(each, Same) for each in bounds):
        begin, end, strides = (each.array for each in bounds)
        whole = _index(begin, end, strides, masks)
        return [[each[whole] for each in input]]
    return batched.leading(compute)(call, input, *bounds)


@op("StridedSlice", shape=_strided_slice_shape, batch=_strided_batch, moves_only=True)
def _strided_slice(
    input: Array,
    begin: Array,
    end: Array,
    strides: Array,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Array:
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    picked: Array = input[_index(begin, end, strides, masks)]
    return picked


@op("TensorStridedSliceUpdate", shape=rules.same)
def _strided_update(
    input: Array,
    begin: Array,
    end: Array,
    strides: Array,
    value: Array,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Array:
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    updated = input.copy()
    picked_by(updated, _key(begin, end, strides, masks))[...] = value
    return updated


def _slice_shape(input: Tensor, begin: Tensor, size: Tensor) -> Any:
    starts, sizes = partial_value(begin), partial_value(size)
    if sizes is None:
        return unknown_shape(input.shape.rank)
    firsts = [None] * len(sizes) if starts is None else starts.tolist()
    pairs = zip(input.shape.with_rank(len(sizes)), firsts, strict=True)
    rests = [None if None in (total, start) else total - start for total, start in pairs]
    return [rest if size == -1 else size for size, rest in zip(sizes, rests, strict=True)]


def _slice_alike(input: Array, begin: Array, size: Array) -> Array:
    return _slice(input, np.append(0, begin), np.append(-1, size))


def _slice_batch(call: Call, input: Any, begin: Any, size: Any) -> Outputs:
    """Parts of one size may each start elsewhere, as random crops do."""
    if not (type(input) is type(begin) is np.ndarray and type(size) is Same):
        return batched.leading(_slice_alike)(call, input, begin, size)
    totals, counts = input.shape[1:], size.array
    if not (totals and begin.shape[1:] == counts.shape == (len(totals),)) or input.ndim > 15:
        return None
    if ((counts == -1) & (begin != begin[0])).any():
        return None
    counts = np.where(counts == -1, totals - begin[0], counts)
    if counts.min() < 1 or begin.min() < 0 or (begin > totals - counts).any():
        return None
    axes: Any = tuple(range(1, input.ndim))
    windows = np.lib.stride_tricks.sliding_window_view(input, counts.tolist(), axes)
    return [windows[(np.arange(call.length), *begin.T)]]


@op("Slice", shape=_slice_shape, batch=_slice_batch, moves_only=True)
def _slice(input: Array, begin: Array, size: Array) -> Array:
    key = []
    if not begin.shape == size.shape == (input.ndim,):
        raise ValueError(f"Expected {input.ndim} starts and sizes, got {begin} and {size}")
    for total, start, count in zip(input.shape, begin.tolist(), size.tolist(), strict=True):
        stop = total if count == -1 else start + count
        if not 0 <= start <= stop <= total:
            raise ValueError(
                f"Cannot take {count} from index {start} of a dimension of size {total}"
            )
        key.append(slice(start, stop))
    return picked_by(input, key)


def _gather_shape(params: Tensor, indices: Tensor, axis: Tensor, *, batch_dims: int) -> Any:
    if not params.shape or not indices.shape:
        return UNKNOWN
    if (known := rules.static_int(axis)) is None:
        return unknown_shape(len(params.shape) - 1 + len(indices.shape[batch_dims:]))
    index = rules.axis_in(known, len(params.shape))
    return params.shape[:index] + indices.shape[batch_dims:] + params.shape[index + 1 :]


def _gather_batch(call: Call, params: Any, indices: Any, axis: Any) -> Outputs:
    def compute(rows: Array, places: Array, axis: Array, *, batch_dims: int) -> Array:
        after = batched.shifted(axis, rows.ndim)
        if isinstance(params, Same) and not batch_dims:
            return np.moveaxis(_gather(params.array, places, axis), after.item() - 1, 0)
        if isinstance(indices, Same) and not batch_dims:
            return _gather(rows, indices.array, after)
        return _gather(rows, places, after, batch_dims=batch_dims + (batch_dims >= 0))

    return batched.leading(compute, 2)(call, params, indices, axis)


@op("GatherV2", shape=_gather_shape, batch=_gather_batch, moves_only=True)
def _gather(params: Array, indices: Array, axis: Array, *, batch_dims: int = 0) -> Array:
    index = rules.axis_in(rules.one(axis, "axis"), params.ndim)
    rules.check_indices(indices, params.shape[index])
    if not batch_dims:
        key: Any = (*[slice(None)] * index, indices.ravel())  # `take` would first copy a view.
        flat: Array = params.take(key[-1], index) if params.flags.c_contiguous else params[key]
        return flat.reshape(params.shape[:index] + indices.shape + params.shape[index + 1 :])
    batch = indices.shape[:batch_dims]
    if len(batch) > index or batch != params.shape[: len(batch)] or abs(batch_dims) > indices.ndim:
        raise ValueError(f"The first {batch_dims} dimensions must agree and come before the axis")
    count, inner = math.prod(batch), indices.shape[len(batch) :]
    rows = np.moveaxis(
        params.reshape(count, *params.shape[len(batch) :]), index - len(batch) + 1, 1
    )
    picked = rows[np.arange(count)[:, None], indices.reshape(count, math.prod(inner))]
    shape = params.shape[:index] + inner + params.shape[index + 1 :]
    return np.moveaxis(picked, 1, index - len(batch) + 1).reshape(shape)


@op(
    "Gather",
    shape=lambda params, indices: indices.shape + params.shape[1:],
    ignores=["validate_indices"],
)
def _gather_rows(params: Array, indices: Array) -> Array:
    return _gather(params, indices, np.array(0))


def _gather_nd_shape(params: Tensor, indices: Tensor) -> Any:
    depth = indices.shape[-1]
    return UNKNOWN if depth is None else indices.shape[:-1] + params.shape[depth:]


def _gather_nd_batch(
    params: Array, indices: Array, *, Tparams: DType, bad_indices_policy: bytes
) -> Array:
    rows = np.arange(len(params)).reshape(-1, *[1] * (indices.ndim - 1))
    places = np.concatenate([np.broadcast_to(rows, (*indices.shape[:-1], 1)), indices], -1)
    return _gather_nd(params, places, Tparams=Tparams, bad_indices_policy=bad_indices_policy)


@op(
    "GatherNd",
    shape=_gather_nd_shape,
    batch=batched.leading(_gather_nd_batch, 2),
    only={"bad_indices_policy": [b"", b"DEFAULT", b"ERROR", b"IGNORE"]},
)
def _gather_nd(
    params: Array, indices: Array, *, Tparams: DType, bad_indices_policy: bytes
) -> Array:
    if not params.ndim or not indices.ndim or indices.shape[-1] > params.ndim:
        raise ValueError(f"Indices of shape {indices.shape} do not fit the shape {params.shape}")
    sizes = params.shape[: indices.shape[-1]]
    shape = indices.shape[:-1] + params.shape[len(sizes) :]
    if bad_indices_policy == b"IGNORE":
        valid, result = ((indices >= 0) & (indices < sizes)).all(-1), arrays.zeros(shape, Tparams)
        result[valid] = picked_by(params, list(indices[valid].T))
        return result
    if indices.ndim == 2 and sizes == params.shape and params.flags.c_contiguous:
        with contextlib.suppress(ValueError):  # An index out of range is reported below.
            return np.asarray(params.take(np.ravel_multi_index(tuple(indices.T), sizes)))
    rules.check_indices(indices, list(sizes))
    return np.broadcast_to(picked_by(params, list(np.moveaxis(indices, -1, 0))), shape)


@op("Where", shape=lambda input: [None, input.shape.rank])
def _where(input: Array) -> Array:
    if not input.ndim:
        raise ValueError("The condition must have at least rank 1")
    found = input.ravel().nonzero()[0]
    places = np.empty((len(found), input.ndim), np.int64)
    for axis in range(input.ndim - 1, 0, -1):
        places[:, axis] = found - (found := found // max(input.shape[axis], 1)) * input.shape[axis]
    places[:, 0] = found
    return places


@op("SelectV2", shape=rules.broadcast, batch=batched.elementwise)
def _select(condition: Array, t: Array, e: Array) -> Array:
    return np.where(condition, t, e)


def _choose_rows(condition: Array, t: Array, e: Array) -> Array:
    return np.where(condition.reshape(condition.shape + (1,) * (t.ndim - condition.ndim)), t, e)


@op(
    "Select",
    shape=lambda condition, t, e: t.shape.merge_with(e.shape),
    batch=batched.leading(_choose_rows, 3),
)
def _select_rows(condition: Array, t: Array, e: Array) -> Array:
    if t.shape != e.shape or condition.shape not in (t.shape, t.shape[:1], ()):
        raise ValueError(f"The shapes {condition.shape}, {t.shape} and {e.shape} do not agree")
    return _choose_rows(condition, t, e)
