"""Ops that pick elements: slices, gathers and masks."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import batched, rules
from tfcompat._ops.elementwise import on_values
from tfcompat._values import dtypes
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.specs import RAGGED
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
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


def _index(array: Array, key: Sequence[Any]) -> Array:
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
    return _index(input, _key(begin, end, strides, masks))


def _bound(value: Any) -> Any:
    """An index as a Python int, or as a scalar integer tensor in a graph."""
    if isinstance(value, Tensor) and not isinstance(value, EagerTensor):
        if value.dtype.is_integer and not value.shape.rank:
            return value
    elif not isinstance(value, bool) and hasattr(value, "__index__") and not np.ndim(value):
        return operator.index(value)
    raise TypeError(
        "Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`) and scalar integer "
        f"tensors are valid indices, got {value!r}. For a list of indices, use tf.gather."
    )


def _checked_item(item: Any) -> Any:
    if isinstance(item, builtins.slice):
        parts = (item.start, item.stop, item.step)
        return builtins.slice(*(None if part is None else _bound(part) for part in parts))
    return item if item is None or item is ... else _bound(item)


def _build_slice(tensor: Tensor, key: list[Any]) -> Tensor:
    rows = []
    masks = dict.fromkeys(_MASKS, 0)
    for position, item in enumerate(key):
        if isinstance(item, builtins.slice):
            parts = zip((item.start, item.stop, item.step), (0, 0, 1), strict=True)
            rows.append([default if part is None else part for part, default in parts])
            masks["begin_mask"] |= (item.start is None) << position
            masks["end_mask"] |= (item.stop is None) << position
        elif item is None or item is ...:
            rows.append([0, 0, 1])
            masks["new_axis_mask" if item is None else "ellipsis_mask"] |= 1 << position
        else:
            rows.append([item, item + 1, 1])
            masks["shrink_axis_mask"] |= 1 << position
    values = [value for row in rows for value in row]
    wide = any(v.dtype is dtypes.int64 if isinstance(v, Tensor) else abs(v) >> 31 for v in values)
    dtype = dtypes.int64 if wide else dtypes.int32
    with name_scope_v1("strided_slice", values=[tensor]) as scope:
        values = [
            apply("Cast", v, DstT=dtype) if isinstance(v, Tensor) and v.dtype is not dtype else v
            for v in values
        ]
        bounds = [convert_to_tensor(values[part::3], dtype, name="stack") for part in range(3)]
        return apply("StridedSlice", tensor, *bounds, name=scope, **masks)


def getitem(tensor: Any, key: Any) -> Tensor:
    """`tensor[key]`: basic slicing, or a boolean mask."""
    tensor = convert_to_tensor(tensor)
    if isinstance(key, bool) or getattr(key, "dtype", None) == np.bool_:
        return boolean_mask(tensor, key)
    items = [_checked_item(item) for item in (key if isinstance(key, list | tuple) else [key])]
    if state.graph is not None or not isinstance(tensor, EagerTensor):
        return _build_slice(tensor, items)
    try:
        return EagerTensor(_index(tensor._array, items), tensor.dtype)
    except (IndexError, ValueError) as error:
        raise invalid(f"StridedSlice: {error}") from None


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
    return _index(input, key)


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """Take `size[i]` elements from `begin[i]` along each axis i. A size of -1 takes the rest."""
    return apply("Slice", input_, begin, size, name=name)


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


def gather(
    params: Any,
    indices: Any,
    validate_indices: None = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Take the slices at `indices` along an axis. Indices are always validated."""
    axis = batch_dims if axis is None else axis
    if isinstance(indices, list | tuple) and not indices:
        indices = np.zeros(0, np.int32)
    if hasattr(params, "row_splits") or hasattr(indices, "row_splits"):
        return RAGGED["gather"](params, indices, axis or batch_dims)
    return apply("GatherV2", params, indices, axis, batch_dims=batch_dims, name=name)


def _gather_nd_shape(params: Tensor, indices: Tensor) -> Any:
    depth = indices.shape[-1]
    return UNKNOWN if depth is None else indices.shape[:-1] + params.shape[depth:]


@op("GatherNd", shape=_gather_nd_shape)
def _gather_nd(params: Array, indices: Array) -> Array:
    _check_indices(indices, list(params.shape[: indices.shape[-1]]))
    picked = _index(params, list(np.moveaxis(indices, -1, 0)))
    return np.broadcast_to(picked, indices.shape[:-1] + params.shape[indices.shape[-1] :])


def gather_nd(
    params: Any,
    indices: Any,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Tensor:
    """Take the slices whose coordinates are the rows of `indices`."""
    if batch_dims or bad_indices_policy not in ("", "DEFAULT", "ERROR"):
        raise NotImplementedError("tfcompat's gather_nd has no batch_dims, and checks each index.")
    return apply("GatherNd", params, indices, name=name)


@op("Where", shape=lambda input: [None, input.shape.rank])
def _where(input: Array) -> Array:
    return np.argwhere(input).astype(np.int64, copy=False)


@op("SelectV2", shape=rules.broadcast, batch=batched.elementwise)
def _select(condition: Array, t: Array, e: Array) -> Array:
    return np.where(condition, t, e)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Choose from `x` where `condition` holds, else from `y`. Without them, list where it holds."""
    if x is None and y is None:
        return apply("Where", condition, name=name)
    if x is None or y is None:
        raise ValueError("x and y must both be non-None or both be None.")
    chosen: Tensor = on_values(lambda *parts: apply("SelectV2", *parts, name=name), condition, x, y)
    return chosen


def boolean_mask(
    tensor: Any, mask: Any, axis: int | None = None, name: str = "boolean_mask"
) -> Tensor:
    """Keep the slices where `mask` is true. The mask's dimensions, from `axis` on, become one."""
    with name_scope_v1(name, values=[tensor, mask]):
        tensor = convert_to_tensor(tensor, name="tensor")
        mask = convert_to_tensor(mask, name="mask")
        if not mask.shape.rank:
            raise ValueError("The mask must have a known rank, and cannot be a scalar.")
        start = axis or 0
        tensor.shape[start : start + len(mask.shape)].assert_is_compatible_with(mask.shape)
        positions = where(mask)
        if len(mask.shape) == 1:
            return gather(tensor, positions[:, 0], axis=start)
        if start:
            raise NotImplementedError("tfcompat takes `axis` only with a mask of rank 1.")
        return gather_nd(tensor, positions)
