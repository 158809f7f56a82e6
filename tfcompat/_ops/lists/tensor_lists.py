"""Lists of tensors, as loops build them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


class _TensorList(NamedTuple):
    """A list that grows without copying: its last item, and the list before that."""

    last: Array | None = None
    before: _TensorList | None = None


@op("EmptyTensorList", shape=rules.scalar)
def _empty_list(element_shape: Array, max_num_elements: Array) -> _TensorList:
    return _TensorList()


@op("TensorListPushBack", shape=rules.scalar)
def _push_back(handle: Array, tensor: Array) -> _TensorList:
    return _TensorList(tensor, handle.item())


def _stacked_shape(handle: Tensor, element_shape: Tensor) -> TensorShape:
    return TensorShape([None]) + value_as_shape(element_shape) if element_shape.ndim else UNKNOWN


@op("TensorListStack", shape=_stacked_shape)
def _stack_list(handle: Array, element_shape: Array, *, element_dtype: DType) -> Array:
    items, rest = [], handle.item()
    while rest.before is not None:
        items.append(rest.last)
        rest = rest.before
    if items:
        return np.stack(items[::-1])
    sizes = element_shape.clip(0).tolist() if element_shape.ndim else []
    return np.empty([0, *sizes], element_dtype._numpy)
