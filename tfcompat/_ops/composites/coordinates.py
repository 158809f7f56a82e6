"""What the ops on sparse tensors share: checking, sorting and grouping their indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def check_bounds(indices: Array, shape: Array) -> None:
    outside = (indices < 0) | (indices >= shape)
    if np.count_nonzero(outside):
        row = int(outside.any(axis=1).argmax())
        raise ValueError(
            f"indices[{row}] = {indices[row].tolist()} is out of bounds of {shape.tolist()}"
        )


def check_parts(indices: Array, values: Array, shape: Array, bounds: bool = True) -> None:
    if values.ndim != 1 or shape.ndim != 1 or indices.shape != (len(values), len(shape)):
        raise ValueError(
            "A sparse tensor needs indices, values and a shape of the shapes (N, rank), (N,) and "
            f"(rank,), not {indices.shape}, {values.shape} and {shape.shape}"
        )
    if min(shape.tolist(), default=0) < 0:
        raise ValueError(f"The shape {shape.tolist()} has a negative size")
    if bounds:
        check_bounds(indices, shape)


def check_order(indices: Array) -> None:
    steps = indices[1:] - indices[:-1]
    first = steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)] if steps.size else steps
    if (first <= 0).any():
        row = int((first <= 0).argmax()) + 1
        raise ValueError(
            f"indices[{row}] = {indices[row].tolist()} is repeated or out of order; "
            "tf.sparse.reorder sorts them"
        )


def row_major(indices: Array) -> Array:
    """The order that sorts the indices. Equal ones keep theirs."""
    return np.lexsort(indices.T[::-1]) if indices.size else np.arange(len(indices))


def grouped(indices: Array) -> tuple[Array, Array]:
    """The distinct rows of `indices` in order, and for each row which of them it is."""
    order = row_major(indices)
    rising = indices[order]
    new = np.ones(len(order), bool)
    new[1:] = (rising[1:] != rising[:-1]).any(axis=1)
    group = np.empty(len(order), np.int64)
    group[order] = new.cumsum() - 1
    return rising[new], group


def shapes(rank: int | None = None) -> tuple[Any, Any, Any]:
    """The static shapes of a sparse result's parts."""
    return [None, rank], [None], [rank]


def rank_of(dense_shapes: Sequence[Tensor]) -> int | None:
    return next((each.shape[0] for each in dense_shapes if each.shape[0] is not None), None)
