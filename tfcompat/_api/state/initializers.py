"""Objects that give a variable its first value, from its shape and dtype."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._api.array import creation
from tfcompat._api.random import distributions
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


class _Random:
    """Draws a variable's first value from a distribution of two parameters."""

    def __init__(
        self, draw: Callable[..., Tensor], parameters: tuple[Any, Any], seed: int | None, dtype: Any
    ) -> None:
        self._draw, self._parameters = draw, parameters
        self.seed, self.dtype = seed, dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return self._draw(shape, *self._parameters, dtype or self.dtype, self.seed)


class random_normal_initializer(_Random):
    """Initializes a variable from a normal distribution."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        super().__init__(distributions.normal, (mean, stddev), seed, dtypes.float32)


class random_uniform_initializer(_Random):
    """Initializes a variable from the range [minval, maxval)."""

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None) -> None:
        super().__init__(distributions.uniform, (minval, maxval), seed, dtypes.float32)


class random_normal_initializer_v1(_Random):
    """`tf.random_normal_initializer` with TensorFlow 1's defaults."""

    def __init__(
        self, mean: Any = 0.0, stddev: Any = 1.0, seed: Any = None, dtype: Any = dtypes.float32
    ) -> None:
        super().__init__(distributions.normal, (mean, stddev), seed, dtype)


class random_uniform_initializer_v1(_Random):
    """`tf.random_uniform_initializer` with TensorFlow 1's defaults."""

    def __init__(
        self, minval: Any = 0.0, maxval: Any = None, seed: Any = None, dtype: Any = dtypes.float32
    ) -> None:
        super().__init__(distributions.uniform, (minval, maxval), seed, dtype)


class truncated_normal_initializer(_Random):
    """Initializes a variable as `tf.random.truncated_normal` draws."""

    def __init__(
        self, mean: Any = 0.0, stddev: Any = 1.0, seed: Any = None, dtype: Any = dtypes.float32
    ) -> None:
        super().__init__(distributions.truncated_normal, (mean, stddev), seed, dtype)


def default_initializer(shape: list[int], dtype: Any) -> Tensor:
    """Glorot's uniform distribution for floats, and otherwise zeros."""
    if not dtype.is_floating:
        return creation.zeros(shape, dtype)
    if len(shape) > 1:
        fans = (shape[-2] + shape[-1]) * math.prod(shape[:-2])
    else:
        fans = 2 * math.prod(shape)
    limit = math.sqrt(6 / max(fans, 2))
    uniform: Tensor = distributions.uniform(shape, -limit, limit, dtype)
    return uniform
