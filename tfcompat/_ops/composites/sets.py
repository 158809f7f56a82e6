"""Sets, which lie along the last axis of dense or sparse tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.composites import coordinates
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Sets = tuple[Array, Array, tuple[int, ...]]
"""For each member the index of its set, the members, and the shape that the sets lie in."""

_KEPT = {b"a-b": (1,), b"b-a": (2,), b"intersection": (3,), b"union": (1, 2, 3)}
"""By who has a member: 1 for the first set, 2 for the second, and 3 for both."""


def _outer(shape: Any) -> tuple[int, ...]:
    if len(shape) < 2:
        raise ValueError(f"Sets need a rank of 2 or more, not the shape {list(shape)}")
    return tuple(shape[:-1])


def _dense(values: Array) -> Sets:
    outer = _outer(values.shape)
    places = np.unravel_index(
        np.arange(values.size), values.shape if values.size else [1] * values.ndim
    )
    return np.stack(places[:-1], 1), values.ravel(), outer


def _sparse(parts: Sequence[Array], validate: bool) -> Sets:
    indices, values, shape = parts
    coordinates.check_parts(indices, values, shape)
    if validate:
        coordinates.check_order(indices)
    return indices[:, :-1], values, _outer(shape.tolist())


def _distinct(places: Array, members: Array) -> tuple[Array, Array, Array]:
    """The distinct members of each set in order, with their sets, and which each given one is."""
    kinds, codes = np.unique(members, return_inverse=True)
    pairs, group = coordinates.grouped(np.column_stack([places, codes]))
    return pairs[:, :-1], kinds[pairs[:, -1]], group


def _combine(first: Sets, second: Sets, operation: bytes) -> tuple[Array, Array, Array]:
    if first[2] != second[2]:
        raise ValueError(f"The sets are arranged in different shapes, {first[2]} and {second[2]}")
    if operation.lower() not in _KEPT:
        raise ValueError(f"Invalid set_operation {operation!r}")
    places, members, group = _distinct(
        *map(np.concatenate, zip(first[:2], second[:2], strict=True))
    )
    owners = np.zeros(len(members), np.int8)
    owners[group[: len(first[1])]] = 1
    owners[group[len(first[1]) :]] |= 2
    kept = np.isin(owners, _KEPT[operation.lower()])
    sizes = np.bincount(coordinates.grouped(places[kept])[1])
    indices = np.column_stack([places[kept], rows.places(rows.splits_of(sizes))[1]])
    return indices, members[kept], np.array([*first[2], sizes.max(initial=0)], np.int64)


def _dense_shapes(first: Tensor, *second: Tensor) -> Any:
    other = second[0].shape.rank if len(second) == 1 else second[2].shape[0]
    return coordinates.shapes(first.shape.with_rank_at_least(2).rank or other)


@op("DenseToDenseSetOperation", shape=_dense_shapes, ignores=("validate_indices",))
def _dense_to_dense(first: Array, second: Array, *, set_operation: bytes) -> Any:
    return _combine(_dense(first), _dense(second), set_operation)


@op("DenseToSparseSetOperation", shape=_dense_shapes)
def _dense_to_sparse(
    first: Array, *second: Any, set_operation: bytes, validate_indices: bool
) -> Any:
    return _combine(_dense(first), _sparse(second, validate_indices), set_operation)


@op("SparseToSparseSetOperation", shape=lambda *x: coordinates.shapes(coordinates.rank_of(x[2::3])))
def _sparse_to_sparse(*parts: Any, set_operation: bytes, validate_indices: bool) -> Any:
    first, second = (_sparse(each, validate_indices) for each in (parts[:3], parts[3:]))
    return _combine(first, second, set_operation)


@op("SetSize", shape=lambda indices, values, shape: value_as_shape(shape)[:-1])
def _size(indices: Array, values: Array, shape: Array, *, validate_indices: bool) -> Array:
    places, members, outer = _sparse((indices, values, shape), validate_indices)
    rules.check_growth(outer, indices)
    sizes = np.zeros(outer, np.int32)
    np.add.at(sizes, tuple(_distinct(places, members)[0].T), 1)
    return sizes
