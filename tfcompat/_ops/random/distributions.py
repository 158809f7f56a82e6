"""Random numbers, from NumPy's generator: seeds repeat, but not TensorFlow's own numbers."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _generator(cell: Cell, seed: int, seed2: int) -> np.random.Generator:
    """A node's generator. A forked worker does not repeat its parent's unseeded numbers."""
    owner = None if seed or seed2 else os.getpid()
    if cell.value is None or cell.value[0] != owner:
        entropy = None if owner else [seed % 2**64, seed2 % 2**64]
        cell.value = owner, np.random.default_rng(entropy)
    generator: np.random.Generator = cell.value[1]
    return generator


def _given_shape(shape: Tensor, *bounds: Tensor) -> Any:
    return value_as_shape(shape)


@op("RandomUniform", shape=_given_shape)
def _uniform(shape: Array, *, dtype: DType, cell: Cell, seed: int, seed2: int) -> Array:
    # Whole steps of the type's precision, since rounding a wider float could give 1.
    steps = 2 ** {"float64": 52, "float32": 23, "float16": 10, "bfloat16": 7}[dtype.name]
    drawn = _generator(cell, seed, seed2).integers(steps, size=shape.tolist())
    return np.asarray(drawn / steps, dtype._numpy)


@op("RandomUniformInt", shape=_given_shape)
def _uniform_int(
    shape: Array, low: Array, high: Array, *, cell: Cell, seed: int, seed2: int
) -> Array:
    bounds = rules.one(low, "minval"), rules.one(high, "maxval")
    return np.asarray(_generator(cell, seed, seed2).integers(*bounds, shape.tolist()), low.dtype)


@op("RandomStandardNormal", shape=_given_shape)
def _normal(shape: Array, *, dtype: DType, cell: Cell, seed: int, seed2: int) -> Array:
    return np.asarray(_generator(cell, seed, seed2).standard_normal(shape.tolist()), dtype._numpy)


@op("TruncatedNormal", shape=_given_shape)
def _truncated(shape: Array, *, dtype: DType, cell: Cell, seed: int, seed2: int) -> Array:
    generator = _generator(cell, seed, seed2)
    drawn = np.asarray(generator.standard_normal(shape.tolist()))
    while (far := abs(drawn) >= 2).any():
        drawn[far] = generator.standard_normal(np.count_nonzero(far))
    return drawn.astype(dtype._numpy)


@op("RandomShuffle", shape=rules.same)
def _shuffle(value: Array, *, cell: Cell, seed: int, seed2: int) -> Array:
    return _generator(cell, seed, seed2).permutation(value) if value.ndim else value
