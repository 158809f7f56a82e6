"""The ops on lists of tensors, which TensorArray and the loops of models are made of."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from tfcompat._graph import batches
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.lists.store import TensorList
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _shape(sizes: Array) -> TensorShape:
    """An `element_shape` input, in which -1 stands for what is unknown."""
    return TensorShape([None if n < 0 else n for n in sizes.tolist()]) if sizes.ndim else UNKNOWN


def _static(sizes: Tensor) -> TensorShape:
    return value_as_shape(sizes) if sizes.shape.rank else UNKNOWN


def _list(handle: Array, dtype: DType | None = None) -> TensorList:
    found = rules.held(handle, TensorList)
    if dtype is not None and dtype is not found.dtype:
        raise ValueError(f"The list holds {found.dtype.name}, not {dtype.name}")
    return found


def _length(count: Array) -> int:
    length: int = rules.one(count, "num_elements")
    if length < 0:
        raise ValueError(f"The number of elements must not be negative, but is {length}")
    return length


def rows_of(tensor: Array) -> list[Array]:
    if not tensor.ndim:
        raise ValueError("The tensor must be at least a vector, but is a scalar")
    return batches.items(tensor)


@op("EmptyTensorList", shape=rules.scalar)
def _empty(element_shape: Array, max_num_elements: Array, *, element_dtype: DType) -> TensorList:
    most = rules.one(max_num_elements, "max_num_elements")
    return TensorList(element_dtype, _shape(element_shape), most=most)


@op("TensorListReserve", shape=rules.scalar)
def _reserve(element_shape: Array, num_elements: Array, *, element_dtype: DType) -> TensorList:
    return TensorList(element_dtype, _shape(element_shape), _length(num_elements))


@op("TensorListFromTensor", shape=rules.scalar)
def _from_tensor(tensor: Array, element_shape: Array, *, element_dtype: DType) -> TensorList:
    rows, shape = rows_of(tensor), _shape(element_shape)
    shape.assert_is_compatible_with(tensor.shape[1:])
    return TensorList(element_dtype, shape).holding(rows)


@op("TensorListLength", shape=rules.scalar)
def _size(handle: Array) -> Array:
    return np.array(_list(handle).size, np.int32)


@op("TensorListElementShape")
def _element_shape(handle: Array, *, shape_type: DType) -> Array:
    shape = _list(handle).element_shape
    return np.array([-1 if n is None else n for n in shape] if shape else -1, shape_type._numpy)


@op("TensorListPushBack", shape=rules.scalar)
def _push_back(handle: Array, tensor: Array, *, element_dtype: DType) -> TensorList:
    items = _list(handle, element_dtype)
    return items.written(items.size, tensor, grows=True)


@op("TensorListSetItem", shape=rules.scalar)
def _set_item(
    handle: Array,
    index: Array,
    item: Array,
    *,
    element_dtype: DType,
    resize_if_index_out_of_bounds: bool,
) -> TensorList:
    return _list(handle, element_dtype).written(index.item(), item, resize_if_index_out_of_bounds)


@op("TensorListGetItem", shape=lambda handle, index, element_shape: _static(element_shape))
def _get_item(handle: Array, index: Array, element_shape: Array, *, element_dtype: DType) -> Array:
    items = _list(handle, element_dtype)
    item = items.get(index.item())
    return items.zeros(_shape(element_shape)) if item is None else item


@op("TensorListPopBack", shape=lambda handle, element_shape: (SCALAR, _static(element_shape)))
def _pop_back(handle: Array, element_shape: Array, *, element_dtype: DType) -> Any:
    items = _list(handle, element_dtype)
    if not items.size:
        raise ValueError("Trying to pop from an empty list")
    last = _get_item(handle, np.array(items.size - 1), element_shape, element_dtype=element_dtype)
    rest = items.with_item(items.size - 1, None, items.size)
    return dataclasses.replace(rest, size=items.size - 1), last


@op("TensorListResize", shape=rules.scalar)
def _resize(handle: Array, size: Array) -> TensorList:
    items, length = _list(handle), _length(size)
    if length < items.size:
        return items.holding(items.items()[:length])
    return dataclasses.replace(items, size=length)


def _stack_shape(handle: Tensor, element_shape: Tensor, *, num_elements: int) -> TensorShape:
    return TensorShape([None if num_elements < 0 else num_elements]) + _static(element_shape)


@op("TensorListStack", shape=_stack_shape)
def _stack(
    handle: Array, element_shape: Array, *, element_dtype: DType, num_elements: int
) -> Array:
    items = _list(handle, element_dtype)
    if num_elements not in (-1, items.size):
        raise ValueError(f"Expected a list with {num_elements} elements, not {items.size}")
    return items.stacked(items.items(), _shape(element_shape))


def _gather_shape(handle: Tensor, indices: Tensor, element_shape: Tensor) -> TensorShape:
    return indices.shape.with_rank(1) + _static(element_shape)


@op("TensorListGather", shape=_gather_shape)
def _gather(handle: Array, indices: Array, element_shape: Array, *, element_dtype: DType) -> Array:
    items = _list(handle, element_dtype)
    return items.stacked(list(map(items.get, indices.ravel().tolist())), _shape(element_shape))


def scattered(items: TensorList, tensor: Array, indices: Array, grows: bool = True) -> TensorList:
    rows = rows_of(tensor)
    if indices.shape != (len(rows),):
        raise ValueError(f"Expected {len(rows)} indices, one for each row, not {indices.shape}")
    for index, row in zip(indices.tolist(), rows, strict=True):
        items = items.written(index, row, grows)
    return items


@op("TensorListScatterIntoExistingList", shape=rules.scalar)
def _scatter_into(handle: Array, tensor: Array, indices: Array, *, element_dtype: DType) -> Any:
    return scattered(_list(handle, element_dtype), tensor, indices)


@op("TensorListScatter", "TensorListScatterV2", shape=rules.scalar)
def _scatter(
    tensor: Array, indices: Array, element_shape: Array, *count: Array, element_dtype: DType
) -> TensorList:
    size = count[0].item() if count else -1
    items = TensorList(element_dtype, _shape(element_shape), max(size, 0))
    return scattered(items, tensor, indices, grows=size < 0)


def pieces_of(tensor: Array, lengths: Array) -> list[Array]:
    if not tensor.ndim or lengths.ndim != 1 or (lengths < 0).any() or lengths.sum() != len(tensor):
        raise ValueError(f"The lengths {lengths} do not split a tensor of shape {tensor.shape}")
    return np.split(tensor, np.cumsum(lengths))[:-1]


@op("TensorListSplit", shape=rules.scalar)
def _split(tensor: Array, element_shape: Array, lengths: Array, *, element_dtype: DType) -> Any:
    return TensorList(element_dtype, _shape(element_shape)).holding(pieces_of(tensor, lengths))


def concatenated(items: TensorList, stated: TensorShape) -> tuple[Array, Array]:
    """All elements joined along their first axis, and the length of each."""
    parts = [items.zeros(stated, items.size) if each is None else each for each in items.items()]
    if not parts:
        inner = items.element_shape.merge_with(stated)[1:]
        empty = np.empty([0, *(size or 0 for size in inner or ())], items.dtype._numpy)
        return empty, np.zeros(0, np.int64)
    return np.concatenate(parts), np.array(list(map(len, parts)), np.int64)


def _concat_shapes(handle: Tensor, element_shape: Tensor, leading_dims: Tensor) -> Any:
    return TensorShape([None]) + _static(element_shape)[1:], [None]


@op("TensorListConcatV2", shape=_concat_shapes)
def _concat(
    handle: Array, element_shape: Array, leading_dims: Array, *, element_dtype: DType
) -> Any:
    items, shape = _list(handle, element_dtype), _shape(element_shape)
    for index, length in enumerate(leading_dims.tolist()[: items.size]):
        if items.get(index) is None:
            items = items.written(index, items.zeros(TensorShape([length]) + shape[1:]), False)
    return concatenated(items, shape)


@op("TensorListConcat")
def _concat_v1(handle: Array, *, element_dtype: DType, element_shape: TensorShape) -> Any:
    return concatenated(_list(handle, element_dtype), element_shape)
