"""Samplers, which use a stream's bits exactly as TensorFlow's CPU kernels do.

A sampler takes a source, the result's dtype and its op's other inputs. It checks these, asks the
source for streams with the number of blocks that TensorFlow reserves, and returns one result for
each stream, stacked.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from tfcompat import limits
from tfcompat._ops import rules
from tfcompat._ops.random import philox
from tfcompat._ops.random.philox import Streams
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

Source: TypeAlias = Callable[[int], Streams]
Type: TypeAlias = "np.dtype[Any]"

RESERVED = 256
"""The blocks that are set aside for each number."""
_PIECE = 1 << 14


def sizes(shape: Array, dtype: Type, *more: int) -> list[int]:
    """The result's shape, checked."""
    if shape.ndim != 1:
        raise ValueError(f"shape must be a vector of {{int32,int64}}, got shape {[*shape.shape]}")
    dims = [*shape.tolist(), *more]
    if dims and min(dims) < 0:
        raise ValueError(f"Dimension {min(dims)} must be >= 0")
    limits._check_fill("Drawing random numbers", dims, 0, dtype.itemsize)
    return dims


def _words(source: Source, dtype: Type, dims: list[int]) -> Array:
    count = math.prod(dims)
    return philox.words(source(count * RESERVED), count * philox.words_for(dtype))


def uniform(source: Source, dtype: Type, shape: Array) -> Array:
    dims = sizes(shape, dtype)
    drawn = philox.to_uniform(_words(source, dtype, dims), dtype)
    return drawn.reshape(len(drawn), *dims)


def full_integers(source: Source, dtype: Type, shape: Array) -> Array:
    dims = sizes(shape, dtype)
    drawn = np.ascontiguousarray(_words(source, dtype, dims)).view(dtype)
    return drawn.reshape(len(drawn), *dims)


def integers(source: Source, dtype: Type, shape: Array, minval: Array, maxval: Array) -> Array:
    rules.one(minval, "minval"), rules.one(maxval, "maxval")
    return integers_between(source, dtype, shape, minval[None], maxval[None])


def integers_between(source: Source, dtype: Type, shape: Array, low: Array, high: Array) -> Array:
    """Like `integers`, with vectors of bounds: one for all streams, or one for each."""
    if (low >= high).any() and math.prod(shape.ravel().tolist()):
        raise ValueError(f"Need minval < maxval, got {low.max()} >= {high.min()}")
    unsigned = np.dtype(f"u{dtype.itemsize}")
    drawn = full_integers(source, unsigned, shape)
    low, high = (bound.view(unsigned).reshape(-1, *[1] * len(shape)) for bound in (low, high))
    drawn %= high - low
    drawn += low
    return drawn.view(dtype)


def normal(source: Source, dtype: Type, shape: Array) -> Array:
    dims = sizes(shape, dtype)
    count = math.prod(dims)
    drawn = philox.words(source(count * RESERVED), -(-count * philox.words_for(dtype) // 4) * 4)
    normals = philox.to_normal(drawn, dtype)[:, :count]
    return normals.astype(dtype, copy=False).reshape(len(drawn), *dims)


def _first_within_two(streams: Streams, dtype: Type, count: int, blocks: int = 1) -> Array:
    """The first `count` normal numbers of each stream that lie within two deviations."""
    drawn = philox.to_normal(philox.words(streams, 4 * blocks), dtype)
    kept = abs(drawn) < 2
    if blocks > 1:
        drawn = np.take_along_axis(drawn, np.argsort(~kept, axis=1, kind="stable")[:, :count], 1)
    if len(short := np.flatnonzero(sum(kept.T) < count)):
        drawn[short] = _first_within_two(streams[short], dtype, count, 2 * blocks)
    return drawn


def truncated_normal(source: Source, dtype: Type, shape: Array) -> Array:
    dims = sizes(shape, dtype)
    count, group = math.prod(dims), 4 // philox.words_for(dtype)
    streams, groups = source(count * RESERVED), -(-count // group)
    drawn = np.empty((len(streams) * groups, group), dtype)
    for start in range(0, len(drawn), _PIECE):  # Each group has a range of counters of its own.
        rows, at = np.divmod(np.arange(start, min(start + _PIECE, len(drawn))), groups)
        own = philox.skipped(streams[rows], at * (group * RESERVED // 4))
        drawn[start : start + _PIECE] = _first_within_two(own, dtype, group)
    return drawn.reshape(len(streams), groups * group)[:, :count].reshape(len(streams), *dims)


def categorical(source: Source, dtype: Type, logits: Array, num_samples: Array) -> Array:
    if logits.ndim != 2:
        raise ValueError(f"logits should be a matrix, got shape {[*logits.shape]}")
    count = rules.one(num_samples, "num_samples")
    if count < 0:
        raise ValueError(f"num_samples should be non-negative, got {count}")
    if not logits.shape[1]:
        raise ValueError("num_classes should be positive, got 0")
    rows, _ = sizes(np.array([len(logits), count]), dtype)
    streams = source(rows * -(-count // 4) * 8 * RESERVED)
    drawn = philox.to_uniform(philox.words(streams, 2 * rows * count), np.dtype(np.float64))
    wide = logits.astype(np.float64)
    finite = np.isfinite(wide)
    most = wide.max(1, keepdims=True, where=finite, initial=-np.inf)
    totals = np.where(finite, np.exp(wide - most), 0).cumsum(1)
    targets = drawn.reshape(len(streams), rows, count) * totals[:, -1:]
    found = np.empty(targets.shape, dtype)
    for row, sums in enumerate(totals):
        found[:, row] = sums.searchsorted(targets[:, row], "right")
    return found


def shuffled(source: Source, dtype: Type, value: Array) -> Array:
    if value.size <= 1 or len(value) <= 1:
        return np.stack([value] * len(source(0)))
    words = philox.words(source(-(-(len(value) - 1) // 4)), len(value) - 1)
    return value.take(np.stack(list(map(kernels().permute, words))), 0)
