"""Ops that pick elements: slices, gathers and masks."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_OPEN: Any = object()  # a bound that is not known until the graph runs


def _key(begin: Array, end: Array, strides: Array, masks: Sequence[int]) -> list[Any]:
    """StridedSlice's arguments as Python's index."""
    key: list[Any] = []
    rows = zip(begin.tolist(), end.tolist(), strides.tolist(), strict=True)
    for position, row in enumerate(rows):
        start, stop, step = (_OPEN if value is None else value for value in row)
        from_start, to_end, ellipsis, new_axis, shrink = (mask >> position & 1 for mask in masks)
        if ellipsis or new_axis:
            key.append(... if ellipsis else None)
        elif shrink:
            key.append(start)
        else:
            key.append(
                builtins.slice(None if from_start else start, None if to_end else stop, step)
            )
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
        elif isinstance(item, builtins.slice):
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


def picked_by(array: Array, key: Sequence[Any]) -> Array:
    """`array[key]`, as an array even if it is one element."""
    picked: Array = array[tuple(key) if any(item is ... for item in key) else (*key, ...)]
    return picked


@op("StridedSlice", shape=_strided_slice_shape, batch=batched.moved, moves_only=True)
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
    return picked_by(input, _key(begin, end, strides, masks))


def _slice_shape(input: Tensor, begin: Tensor, size: Tensor) -> Any:
    starts, sizes = partial_value(begin), partial_value(size)
    if starts is None or sizes is None:
        return unknown_shape(input.shape.rank)
    pairs = zip(input.shape.with_rank(len(sizes)), starts, strict=True)
    rests = [None if None in (total, start) else total - start for total, start in pairs]
    return [rest if size == -1 else size for size, rest in zip(sizes, rests, strict=True)]


@op("Slice", shape=_slice_shape, batch=batched.moved, moves_only=True)
def _slice(input: Array, begin: Array, size: Array) -> Array:
    key = []
    for total, start, count in zip(input.shape, begin.tolist(), size.tolist(), strict=True):
        stop = total if count == -1 else start + count
        if not 0 <= start <= stop <= total:
            raise ValueError(
                f"Cannot take {count} from index {start} of a dimension of size {total}"
            )
        key.append(builtins.slice(start, stop))
    return picked_by(input, key)


def _check_indices(indices: Array, size: Any) -> None:
    outside = (indices < 0) | (indices >= size)
    if outside.any():
        where = np.argwhere(outside)[0].tolist()
        raise ValueError(f"indices{where} = {indices[tuple(where)]} is not in [0, {size})")


def _gather_shape(params: Tensor, indices: Tensor, axis: Tensor, *, batch_dims: int) -> Any:
    known = rules.static_ints(axis)
    if not params.shape or not indices.shape or known is None:
        return UNKNOWN
    index = rules.axis_in(known[0], len(params.shape))
    return params.shape[:index] + indices.shape[batch_dims:] + params.shape[index + 1 :]


@op("GatherV2", shape=_gather_shape, batch=batched.moved, moves_only=True)
def _gather(params: Array, indices: Array, axis: Array, *, batch_dims: int) -> Array:
    index = rules.axis_in(axis, params.ndim)
    _check_indices(indices, params.shape[index])
    batch = indices.shape[:batch_dims]
    if len(batch) > index or batch != params.shape[: len(batch)]:
        raise ValueError(f"The first {batch_dims} dimensions must agree and come before the axis")
    inner = indices.shape[len(batch) :]
    out = np.empty(params.shape[:index] + inner + params.shape[index + 1 :], params.dtype)
    for at in np.ndindex(batch):
        out[(*at, ...)] = np.take(params[at], indices[at], index - len(batch))
    return out


def _gather_nd_shape(params: Tensor, indices: Tensor) -> Any:
    depth = indices.shape[-1]
    return UNKNOWN if depth is None else indices.shape[:-1] + params.shape[depth:]


@op("GatherNd", shape=_gather_nd_shape)
def _gather_nd(params: Array, indices: Array) -> Array:
    _check_indices(indices, list(params.shape[: indices.shape[-1]]))
    picked = picked_by(params, list(np.moveaxis(indices, -1, 0)))
    return np.broadcast_to(picked, indices.shape[:-1] + params.shape[indices.shape[-1] :])


@op("Where", shape=lambda input: [None, input.shape.rank])
def _where(input: Array) -> Array:
    return np.argwhere(input).astype(np.int64, copy=False)


@op("SelectV2", shape=rules.broadcast, batch=batched.elementwise)
def _select(condition: Array, t: Array, e: Array) -> Array:
    return np.where(condition, t, e)


@op("Select", shape=lambda condition, t, e: t.shape.merge_with(e.shape))
def _select_rows(condition: Array, t: Array, e: Array) -> Array:
    if t.shape != e.shape or condition.shape not in (t.shape, t.shape[:1], ()):
        raise ValueError(f"The shapes {condition.shape}, {t.shape} and {e.shape} do not agree")
    return np.where(condition.reshape(condition.shape + (1,) * (t.ndim - condition.ndim)), t, e)
