"""Objects that give a variable its first value, from its shape and dtype."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfcompat._api.array import creation
from tfcompat._api.state.variables import refuse_options
from tfcompat._graph.constants import constant_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class constant_initializer:
    """Initializes a variable with one value, or with as many as it has elements."""

    def __init__(self, value: Any = 0, support_partition: bool = False) -> None:
        refuse_options(support_partition=support_partition)
        self.value = value

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        dtype = dtypes.as_dtype(dtype or dtypes.float32)
        if np.size(self.value) not in (1, math.prod(shape)):
            raise TypeError(f"Cannot give {np.size(self.value)} values the shape {shape}.")
        return constant_v1(self.value, dtype, shape)


class zeros_initializer:
    """Initializes a variable with zeros."""

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        return creation.zeros(shape, dtype)


class ones_initializer:
    """Initializes a variable with ones."""

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        return creation.ones(shape, dtype)


class constant_initializer_v1(constant_initializer):
    """`tf.constant_initializer` with a default dtype. In a graph, the last value fills up."""

    def __init__(
        self, value: Any = 0, dtype: Any = dtypes.float32, verify_shape: bool = False
    ) -> None:
        refuse_options(verify_shape=verify_shape)
        self.value, self.dtype = value, dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return constant_v1(self.value, dtype or self.dtype, shape)


class zeros_initializer_v1(zeros_initializer):
    """`tf.zeros_initializer` with a default dtype."""

    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return super().__call__(shape, dtype or self.dtype)


class ones_initializer_v1(ones_initializer):
    """`tf.ones_initializer` with a default dtype."""

    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return super().__call__(shape, dtype or self.dtype)
