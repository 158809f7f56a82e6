"""How often each number occurs in each row of a sparse, ragged or dense tensor."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.composites import coordinates
from tfcompat._ops.math.segments import fold_into
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _weights(values: Array, weights: Array, binary: bool) -> Array:
    if weights.size and weights.shape != values.shape:
        raise ValueError(f"`weights` must be empty or of shape {values.shape}, not {weights.shape}")
    if (values < 0).any():
        raise ValueError("The values must not be negative")
    return weights.ravel() if weights.size and not binary else np.ones(values.size, weights.dtype)


def _sparse_rows(indices: Array, values: Array, shape: Array) -> tuple[Array, list[int]]:
    """Each value's row, and the number of rows: no number for a vector."""
    coordinates.check_parts(indices, values, shape)
    if not len(shape):
        raise ValueError("The input must not be a scalar")
    return indices[:, 0] * (len(shape) > 1), shape[:1].tolist() * (len(shape) > 1)


def _ragged_rows(splits: Array, values: Array) -> tuple[Array, list[int]]:
    rows.check_splits(splits, values.ravel())
    return rows.places(splits)[0], [len(splits) - 1]


def _dense(row: Array, outer: list[int], values: Array, size: Array, *rest: Any) -> Array:
    weights, width = _weights(values, *rest), rules.one(size, "size")
    rules.check_growth([*outer, width], weights, "Counting")
    counts, kept = np.zeros(math.prod(outer) * width, weights.dtype), values.ravel() < width
    bins = (row * width + values.ravel())[kept]
    if rest[1]:
        counts[bins] = 1
    else:
        fold_into(counts, np.add, bins, weights[kept])
    return counts.reshape(*outer, width)


def _bincount_shape(i: Tensor, v: Tensor, shape: Tensor, size: Tensor, weights: Tensor) -> Any:
    sizes = value_as_shape(shape)
    return [*sizes[: len(sizes) > 1], rules.static_int(size)] if sizes else None


@op("SparseBincount", shape=_bincount_shape)
def _sparse_bincount(
    indices: Array, values: Array, shape: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    return _dense(*_sparse_rows(indices, values, shape), values, size, weights, binary_output)


def _ragged_shape(splits: Tensor, values: Tensor, size: Tensor, weights: Tensor) -> Any:
    return [splits.shape[0] and splits.shape[0] - 1, rules.static_int(size)]


@op("RaggedBincount", shape=_ragged_shape)
def _ragged_bincount(
    splits: Array, values: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    return _dense(*_ragged_rows(splits, values), values, size, weights, binary_output)


def _dense_rows(values: Array) -> tuple[Array, list[int]]:
    if values.ndim not in (1, 2):
        raise ValueError(f"The input must be a vector or a matrix, not of shape {values.shape}")
    return np.arange(values.size) // max(values.shape[-1], 1), list(values.shape[:-1])


def _define_sparse_output(op_type: str, rows_of: Any, values_at: int, rank_of: Any) -> None:
    @op(op_type, shape=lambda *x: coordinates.shapes(rank_of(*x)), ignores=("output_type",))
    def count(*inputs: Array, minlength: int, maxlength: int, binary_output: bool) -> Any:
        (row, outer), values = rows_of(*inputs[:-1]), inputs[values_at]
        weights, values = _weights(values, inputs[-1], binary_output), values.ravel()
        kept = (values < maxlength) | (maxlength < 0)
        places, group = coordinates.grouped(np.stack([row, values], 1)[kept])
        counts = np.full(len(places), binary_output, weights.dtype)
        if not binary_output:
            fold_into(counts, np.add, group, weights[kept])
        width = maxlength if maxlength >= 0 else max(int(values.max(initial=0)) + 1, minlength)
        return places[:, 1 - len(outer) :], counts, np.array([*outer, width], np.int64)


_define_sparse_output("DenseCountSparseOutput", _dense_rows, 0, lambda x, _: x.shape.rank)
_define_sparse_output("SparseCountSparseOutput", _sparse_rows, 1, lambda x, *_: x.shape[1])
_define_sparse_output("RaggedCountSparseOutput", _ragged_rows, 1, lambda *_: 2)
