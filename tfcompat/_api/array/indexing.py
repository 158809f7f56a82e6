"""Ops that pick elements: slices, gathers and masks."""

from __future__ import annotations

import builtins
import math
import operator
from typing import Any

import numpy as np

from tfcompat._api.array import sizes
from tfcompat._api.dispatch import dispatching
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.rules import picked_by
from tfcompat._values import dtypes
from tfcompat._values.tensor import EagerTensor, Tensor

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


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
        return EagerTensor(picked_by(tensor._array, items), tensor.dtype)
    except (IndexError, ValueError) as error:
        raise invalid(f"StridedSlice: {error}") from None


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """Take `size[i]` elements from `begin[i]` along each axis i. A size of -1 takes the rest."""
    return apply("Slice", input_, begin, size, name=name)


def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: None = None,
    name: str | None = None,
) -> Tensor:
    """The op behind `tensor[...]`. Bit i of a mask says how to read entry i of the vectors."""
    if var is not None:
        raise NotImplementedError("tfcompat's strided_slice takes no `var`; index the variable.")
    strides = apply("OnesLike", begin) if strides is None else strides
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    options = dict(zip(_MASKS, masks, strict=True))
    return apply("StridedSlice", input_, begin, end, strides, name=name, **options)


@dispatching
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
    return apply("GatherV2", params, indices, axis, batch_dims=batch_dims, name=name)


def _places_along(indices: Tensor, axis: int) -> Tensor:
    """A column to put beside `indices`, with each row's own place along an axis."""
    steps = apply("OnesLike", apply("Sum", indices, -1, keep_dims=True))
    return apply("Cumsum", steps, axis, exclusive=True)


@dispatching
def gather_nd(
    params: Any,
    indices: Any,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Tensor:
    """Take the slices whose coordinates are the rows of `indices`."""
    if count := sizes.known(batch_dims):
        params, indices = convert_to_tensor(params), convert_to_tensor(indices)
        if count < 0 or any(count >= (each.shape.rank or count + 1) for each in (params, indices)):
            raise ValueError(f"`batch_dims`, {count}, must be less than the ranks of both inputs.")
        params.shape[:count].assert_is_compatible_with(indices.shape[:count])
        indices = apply(
            "ConcatV2", [*(_places_along(indices, at) for at in range(count)), indices], -1
        )
    policy = bad_indices_policy or None
    return apply("GatherNd", params, indices, bad_indices_policy=policy, name=name)


@dispatching
def batch_gather(params: Any, indices: Any, name: str | None = None) -> Tensor:
    """`gather`, with all but the last axis of `indices` as a batch."""
    indices = convert_to_tensor(indices, name="indices")
    return gather(params, indices, batch_dims=len(indices.shape) - 1, name=name)


@dispatching
def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Choose from `x` where `condition` holds, else from `y`. Without them, list where it holds."""
    if x is None and y is None:
        return apply("Where", condition, name=name)
    if x is None or y is None:
        raise ValueError("x and y must both be non-None or both be None.")
    return apply("SelectV2", condition, x, y, name=name)


def boolean_mask(
    tensor: Any, mask: Any, axis: int | None = None, name: str = "boolean_mask"
) -> Tensor:
    """Keep the slices where `mask` is true. The mask's dimensions, from `axis` on, become one."""
    with name_scope_v1(name, values=[tensor, mask]):
        tensor = convert_to_tensor(tensor, name="tensor")
        mask = convert_to_tensor(mask, name="mask")
        if not mask.shape.rank:
            raise ValueError("The mask must have a known rank, and cannot be a scalar.")
        start = sizes.known(0 if axis is None else axis)
        stop = start + len(mask.shape)
        if isinstance(start, int):
            tensor.shape[start : stop or None].assert_is_compatible_with(mask.shape)
        if len(mask.shape) > 1:
            count = math.prod(sizes.size_at(tensor, start + at) for at in range(len(mask.shape)))
            tensor, mask = (
                sizes.respliced(tensor, start, stop, [count]),
                apply("Reshape", mask, [-1]),
            )
        return gather(tensor, where(mask)[:, 0], axis=start)
