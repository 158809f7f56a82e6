"""Ops that pick elements: slices, gathers and masks."""

from __future__ import annotations

import builtins
import operator
from typing import Any

import numpy as np

from tfcompat._api.math.elementwise import on_values
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.rules import picked_by
from tfcompat._values import dtypes
from tfcompat._values.specs import RAGGED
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
