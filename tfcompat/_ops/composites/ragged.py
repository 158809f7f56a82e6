"""The ops behind ragged tensors. Row i of one is `values[row_splits[i]:row_splits[i + 1]]`."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _coordinates(nested_splits: list[Array]) -> list[Array]:
    """For each flat value, its index along the outer and each ragged dimension."""
    position, *inner = rows.places(nested_splits[-1])
    for splits in reversed(nested_splits[:-1]):
        row, place = rows.places(splits)
        position, inner = row[position], [place[position], *inner]
    return [position, *inner]


def _bounds(nested_splits: list[Array], values: Array) -> list[int]:
    longest = (int((splits[1:] - splits[:-1]).max(initial=0)) for splits in nested_splits)
    return [len(nested_splits[0]) - 1, *longest, *values.shape[1:]]


def _as_splits(partitions: list[Array], kinds: list[bytes]) -> list[Array]:
    """Row ids come after the number of rows, or after the partition that makes those rows."""
    nested, count = [], None
    for partition, kind in zip(partitions, kinds, strict=True):
        if kind == b"FIRST_DIM_SIZE" and count is None:
            count = rules.one(partition, "first_dim_size")
        elif kind == b"ROW_SPLITS" and partition.ndim == 1 and partition.size:
            nested.append(partition)
            count = int(partition[-1])
        elif kind == b"VALUE_ROWIDS" and partition.ndim == 1 and count is not None:
            rules.check_growth([count], partition, "Making empty rows")
            rules.check_indices(partition, count, "value_rowids")
            if (partition[1:] < partition[:-1]).any():
                raise ValueError("value_rowids must be sorted")
            nested.append(np.searchsorted(partition, np.arange(count + 1)))
            count = len(partition)
        else:
            raise ValueError(f"Invalid row partitions of the types {kinds}")
    return nested


def _dense_shape(
    shape: Tensor, values: Tensor, default: Tensor, splits: Any, *, row_partition_types: Any
) -> Any:
    depth = len(splits) - (b"FIRST_DIM_SIZE" in row_partition_types)
    own = unknown_shape(depth + 1).concatenate(values.shape[1:]) if values.shape else UNKNOWN
    given = value_as_shape(shape) if shape.shape.rank else UNKNOWN
    if not given or not own:
        return given or (own if shape.shape.rank == 0 else unknown_shape(own.rank))
    asked = rules.static_ints(shape) or [0] * len(given)
    return [mine if n < 0 else size for n, size, mine in zip(asked, given, own, strict=True)]


@op("RaggedTensorToTensor", shape=_dense_shape)
def _to_tensor(
    shape: Array,
    values: Array,
    default: Array,
    partitions: list[Array],
    *,
    row_partition_types: list[bytes],
) -> Array:
    splits = _as_splits(partitions, row_partition_types)
    rows.check_nested_splits(splits, values)
    sizes = whole = _bounds(splits, values)
    if shape.ndim:
        if shape.shape != (len(sizes),):
            raise ValueError(f"`shape` must have {len(sizes)} sizes, but is {shape.tolist()}")
        sizes = [own if size < 0 else size for size, own in zip(shape.tolist(), sizes, strict=True)]
    if default.ndim >= values.ndim:
        raise ValueError(f"The default value, of shape {default.shape}, must fit one flat value")
    limits._check_fill("Padding the ragged tensor", sizes, values.nbytes, values.itemsize)
    dense = np.empty(sizes, values.dtype)
    dense[...] = default
    places = _coordinates(splits)
    if any(size < own for size, own in zip(sizes, whole, strict=True)):
        kept = np.all([each < size for each, size in zip(places, sizes, strict=False)], axis=0)
        places, values = [each[kept] for each in places], values[kept]
    inner = [slice(min(pair)) for pair in zip(values.shape[1:], sizes[len(places) :], strict=True)]
    key: Any = (*places, *inner)
    dense[key] = values[(slice(None), *inner)]
    return dense


def _sparse_shapes(splits: list[Tensor], values: Tensor) -> Any:
    rank = len(splits) + len(values.shape) if values.shape else None
    count = values.shape.num_elements()
    return [count, rank], [count], [rank]


@op("RaggedTensorToSparse", shape=_sparse_shapes)
def _to_sparse(splits: list[Array], values: Array) -> tuple[Array, Array, Array]:
    rows.check_nested_splits(splits, values)
    columns = _coordinates(splits)
    if values.ndim > 1:
        first, *inner = np.unravel_index(np.arange(values.size), np.maximum(values.shape, 1))
        columns = [each[first] for each in columns] + inner
    indices = np.stack(columns, axis=1).astype(np.int64, copy=False)
    return indices, values.reshape(-1), np.array(_bounds(splits, values), np.int64)


def _range_shapes(*bounds: Tensor) -> Any:
    length = TensorShape([None if any(each.shape.rank != 0 for each in bounds) else 1])
    for each in bounds:
        length = length.merge_with(each.shape) if each.shape.with_rank_at_most(1).rank else length
    return [None if length[0] is None else length[0] + 1], [None]


def _splits_within_limits(lengths: Array, dtype: Any, given: int, item_bytes: int) -> Array:
    total = float(lengths.sum(dtype=float))
    if not total <= np.iinfo(dtype).max:
        raise ValueError(f"{total:.0f} values are too many for row splits of {np.dtype(dtype)}")
    limits._check_gain("Making the rows", int(total) * item_bytes - given)
    return rows.splits_of(lengths.astype(dtype, copy=False), dtype)


@op("RaggedRange", shape=_range_shapes)
def _ragged_range(starts: Array, limits: Array, deltas: Array, *, Tsplits: DType) -> Any:
    if len({each.shape for each in (starts, limits, deltas)} - {()}) > 1 or starts.ndim > 1:
        raise ValueError("starts, limits and deltas must be scalars, or vectors of one length")
    starts, limits, deltas = np.broadcast_arrays(*np.atleast_1d(starts, limits, deltas))
    if not deltas.all():
        raise ValueError("Requires delta != 0")
    if starts.dtype.kind == "i":
        lengths = -((starts.astype(np.int64) - limits) // deltas)
    else:
        lengths = np.ceil((limits - starts) / deltas)
    splits = _splits_within_limits(np.maximum(lengths, 0), Tsplits._numpy, 0, starts.itemsize)
    row, steps = rows.places(splits)
    if starts.dtype.kind == "i":
        return splits, starts[row] + deltas[row] * steps.astype(starts.dtype)
    values = np.where(steps, deltas[row], starts[row])  # Each adds to the last, and is rounded.
    for start, stop in itertools.pairwise(splits.tolist()):
        np.cumsum(values[start:stop], out=values[start:stop])
    return splits, values


def _gather_shapes(splits: Any, values: Tensor, indices: Tensor, *, OUTPUT_RAGGED_RANK: int) -> Any:
    first = (
        [None if indices.shape[0] is None else indices.shape[0] + 1]
        if indices.shape.rank
        else [None]
    )
    flat = TensorShape([None]).concatenate(values.shape[1:])
    return [first, *[[None]] * OUTPUT_RAGGED_RANK][:OUTPUT_RAGGED_RANK], flat


@op("RaggedGather", shape=_gather_shapes)
def _gather(
    splits: list[Array], values: Array, indices: Array, *, OUTPUT_RAGGED_RANK: int
) -> tuple[list[Array], Array]:
    if indices.ndim + len(splits) - 1 != OUTPUT_RAGGED_RANK:
        raise ValueError(f"OUTPUT_RAGGED_RANK does not fit indices of the rank {indices.ndim}")
    rows.check_nested_splits(splits, values)
    rules.check_indices(indices, len(splits[0]) - 1)
    dtype, positions = splits[0].dtype, indices.ravel()
    nested = [
        np.arange(math.prod(indices.shape[:axis]) + 1, dtype=dtype) * indices.shape[axis]
        for axis in range(1, indices.ndim)
    ]
    item_bytes = max(values[:1].nbytes, 8)
    for level in splits:
        starts = level[positions]
        lengths = level[positions + 1] - starts
        nested.append(_splits_within_limits(lengths, dtype, len(values) * item_bytes, item_bytes))
        positions = np.repeat(starts - nested[-1][:-1], lengths) + np.arange(nested[-1][-1])
    return nested[not indices.ndim :], values[positions]
