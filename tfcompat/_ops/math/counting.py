"""Ops that count values, or put them in buckets."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.math.segments import fold_into
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _count_rows(rows: Array, size: int, weights: Array, binary: bool) -> Array:
    rules.check_growth([len(rows), size], weights, "Counting")
    if rows.min(initial=0) < 0:
        raise ValueError(f"The values to count must be non-negative, but one is {rows.min()}")
    if len(rows) == 1 and not (binary or weights.size) and rows.max(initial=0) < size <= 1024:
        return np.bincount(rows[0], minlength=size).astype(weights.dtype)[None]
    kept = rows < size
    bins = (rows + size * np.arange(len(rows))[:, None])[kept]
    counts = np.zeros(len(rows) * size, weights.dtype)
    if binary:
        counts[bins] = 1
    elif weights.size:
        fold_into(counts, np.add, bins, weights.reshape(rows.shape)[kept])
    elif counts.size <= 8 * bins.size:
        counts[:] = np.bincount(bins, minlength=counts.size)
    else:
        fold_into(counts, np.add, bins, np.ones(len(bins), counts.dtype))
    return counts.reshape(len(rows), size)


def _check_weights(values: Array, weights: Array) -> None:
    if weights.size and weights.shape != values.shape:
        raise ValueError(f"`weights` must be empty or of shape {values.shape}, not {weights.shape}")


@op("Bincount", shape=lambda arr, size, weights: [rules.static_int(size)])
def _bincount(arr: Array, size: Array, weights: Array) -> Array:
    _check_weights(arr, weights)
    return _count_rows(arr.reshape(1, -1), rules.one(size, "size"), weights, False).ravel()


def _dense_shape(input: Tensor, size: Tensor, weights: Tensor) -> Any:
    return [*input.shape.with_rank_at_most(2)[:-1], rules.static_int(size)] if input.shape else None


def _dense_batch(input: Array, size: Array, weights: Array, *, binary_output: bool) -> Any:
    if input.ndim != 2 or weights.size:
        return None
    return _count_rows(input, size.item(), weights, binary_output)


@op("DenseBincount", shape=_dense_shape, batch=batched.leading(_dense_batch))
def _dense_bincount(input: Array, size: Array, weights: Array, *, binary_output: bool) -> Array:
    if input.ndim > 2:
        raise ValueError(f"The input must have at most rank 2, but has shape {list(input.shape)}")
    _check_weights(input, weights)
    counts = _count_rows(np.atleast_2d(input), rules.one(size, "size"), weights, binary_output)
    return counts if input.ndim == 2 else counts.ravel()


@op("HistogramFixedWidth", shape=lambda values, value_range, nbins: [rules.static_int(nbins)])
def _histogram(values: Array, value_range: Array, nbins: Array, *, dtype: DType) -> Array:
    count, bounds = rules.one(nbins, "nbins"), rules.vector(value_range, "value_range")
    if count < 1 or len(bounds) != 2 or not bounds[0] < bounds[1]:
        raise ValueError(f"Cannot cut the range {bounds} into {count} bins")
    if np.isnan(values).any():
        raise ValueError("Histogram values must not contain NaN")
    step = bounds[1] / count - bounds[0] / count
    places = np.clip((values.astype(np.float64) - bounds[0]) / step, 0, count - 1).astype(np.int64)
    return _count_rows(places.reshape(1, -1), count, np.empty(0, dtype._numpy), False).ravel()


@op("Bucketize", shape=rules.same, batch=batched.elementwise)
def _bucketize(input: Array, *, boundaries: list[float]) -> Array:
    if any(later < earlier for earlier, later in itertools.pairwise(boundaries)):
        raise ValueError("Expected sorted boundaries")
    values = input if input.dtype.kind == "f" else input.astype(np.float32)
    return np.asarray(np.searchsorted(np.array(boundaries, np.float32), values, "right"), np.int32)
