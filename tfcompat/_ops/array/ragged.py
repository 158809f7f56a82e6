"""The ops behind ragged tensors. Row i of one is `values[row_splits[i]:row_splits[i + 1]]`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._values.shape import UNKNOWN, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _coordinates(nested_splits: list[Array], count: int) -> list[Array]:
    """For each of `count` flat values, its index along the outer and each ragged dimension."""
    position, inner = np.arange(count), []
    for splits in reversed(nested_splits):
        if splits[0] or splits[-1] != count:
            raise ValueError(f"row_splits must run from 0 to the number of values, {count}")
        count = len(splits) - 1
        row = np.repeat(np.arange(count), np.diff(splits))[position]
        inner.append(position - splits[row])
        position = row
    return [position, *reversed(inner)]


def _bounds(nested_splits: list[Array], values: Array) -> list[int]:
    longest = (int(np.diff(splits).max(initial=0)) for splits in nested_splits)
    return [len(nested_splits[0]) - 1, *longest, *values.shape[1:]]


def _dense_shape(shape: Tensor, values: Tensor, default: Tensor, partitions: list[Tensor]) -> Any:
    if shape.shape.rank:
        return value_as_shape(shape)
    return unknown_shape(len(values.shape) + len(partitions)) if values.shape else UNKNOWN


@op("RaggedTensorToTensor", shape=_dense_shape)
def _to_tensor(
    shape: Array,
    values: Array,
    default: Array,
    splits: list[Array],
    *,
    row_partition_types: list[bytes],
) -> Array:
    if set(row_partition_types) != {b"ROW_SPLITS"}:
        raise errors.UnimplementedError(None, None, "tfcompat partitions rows by ROW_SPLITS only.")
    sizes = _bounds(splits, values)
    if shape.ndim:
        if len(shape) != len(sizes):
            raise ValueError(f"`shape` must have {len(sizes)} sizes, but is {shape.tolist()}")
        sizes = [own if size < 0 else size for size, own in zip(shape.tolist(), sizes, strict=True)]
    limits._check_fill("Padding the ragged tensor", sizes, values.nbytes, values.itemsize)
    dense = np.broadcast_to(default, sizes).copy()
    coordinates = _coordinates(splits, len(values))
    kept = np.all([each < size for each, size in zip(coordinates, sizes, strict=False)], axis=0)
    inner: list[Any] = [
        slice(min(pair)) for pair in zip(values.shape[1:], sizes[len(coordinates) :], strict=True)
    ]
    dense[(*(each[kept] for each in coordinates), *inner)] = values[(kept, *inner)]
    return dense


def _sparse_shapes(splits: list[Tensor], values: Tensor) -> Any:
    rank = len(splits) + len(values.shape) if values.shape else None
    count = values.shape.num_elements()
    return [count, rank], [count], [rank]


@op("RaggedTensorToSparse", shape=_sparse_shapes)
def _to_sparse(splits: list[Array], values: Array) -> tuple[Array, Array, Array]:
    first, *inner = np.indices(values.shape).reshape(values.ndim, -1)
    columns = [each[first] for each in _coordinates(splits, len(values))] + inner
    indices = np.stack(columns, axis=1).astype(np.int64)
    return indices, values.reshape(-1), np.array(_bounds(splits, values), np.int64)


@op("RaggedRange", shape=lambda starts, limits, deltas: ([None], [None]))
def _ragged_range(
    starts: Array, limits: Array, deltas: Array, *, Tsplits: Any
) -> tuple[Array, Array]:
    starts, limits, deltas = np.broadcast_arrays(*np.atleast_1d(starts, limits, deltas))
    if not deltas.all():
        raise ValueError("Requires delta != 0")
    lengths = np.maximum(-((starts - limits) // deltas), 0).astype(Tsplits._numpy)
    splits = np.append(0, lengths.cumsum()).astype(Tsplits._numpy)
    rows, steps = _coordinates([splits], int(splits[-1]))
    return splits, starts[rows] + deltas[rows] * steps.astype(starts.dtype)
