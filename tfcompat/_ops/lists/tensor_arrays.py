"""TensorFlow 1's TensorArray.

There the handle names the elements, and each op waits for the `flow` of the last write. Here the
flow itself carries them, as a list, and the handle only says whether the array may grow.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.lists.store import TensorList
from tfcompat._ops.lists.tensor_lists import concatenated, pieces_of, scattered
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat.plugin import Array


@op(
    "TensorArrayV3",
    shape=lambda size: ([2], SCALAR),
    ignores=("clear_after_read", "identical_element_shapes", "tensor_array_name"),
)
def _new(size: Array, *, dtype: DType, element_shape: TensorShape, dynamic_size: bool) -> Any:
    if (length := rules.one(size, "size")) < 0:
        raise ValueError(f"The size must not be negative, but is {length}")
    return np.array(dynamic_size), TensorList(dtype, element_shape, length)


@op("TensorArraySizeV3", shape=rules.scalar)
def _size(handle: Array, flow: Array) -> Array:
    return np.array(rules.held(flow, TensorList).size, np.int32)


@op("TensorArrayWriteV3", shape=rules.scalar)
def _write(handle: Array, index: Array, value: Array, flow: Array) -> TensorList:
    return rules.held(flow, TensorList).written(index.item(), value, grows=bool(handle))


@op("TensorArrayReadV3", ignores=("dtype",))
def _read(handle: Array, index: Array, flow: Array) -> Array:
    items = rules.held(flow, TensorList)
    item = items.get(index.item())
    return items.zeros(UNKNOWN) if item is None else item


@op("TensorArrayScatterV3", shape=rules.scalar)
def _scatter(handle: Array, indices: Array, value: Array, flow: Array) -> TensorList:
    return scattered(rules.held(flow, TensorList), value, indices, grows=bool(handle))


@op("TensorArrayGatherV3", ignores=("dtype",))
def _gather(handle: Array, indices: Array, flow: Array, *, element_shape: TensorShape) -> Array:
    items = rules.held(flow, TensorList)
    return items.stacked(list(map(items.get, indices.ravel().tolist())), element_shape)


@op("TensorArraySplitV3", shape=rules.scalar)
def _split(handle: Array, value: Array, lengths: Array, flow: Array) -> TensorList:
    return rules.held(flow, TensorList).holding(pieces_of(value, lengths))


@op("TensorArrayConcatV3", ignores=("dtype",))
def _concat(handle: Array, flow: Array, *, element_shape_except0: TensorShape) -> Any:
    return concatenated(rules.held(flow, TensorList), TensorShape([None]) + element_shape_except0)


@op("TensorArrayCloseV3")
def _close(handle: Array) -> None:
    return None
