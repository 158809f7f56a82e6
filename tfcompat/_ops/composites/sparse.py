"""The ops that move the elements of sparse tensors."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Counting, Outputs, Same
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.array import shapes
from tfcompat._ops.array.creation import filled
from tfcompat._ops.composites import coordinates
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _to_dense_batch(call: Call, indices: Any, shape: Any, values: Any, default: Any) -> Outputs:
    whole = (
        isinstance(indices, Counting)
        and isinstance(default, Same)
        and not default.array.ndim
        and len({id(tensor.op) for tensor in call.attrs["node"].inputs[:3]}) == 1
        and not isinstance(values, Same)
        and shape.tolist() == [[len(each)] for each in values] == [[len(i)] for i in indices]
    )
    return [values] if whole else None


@op(
    "SparseToDense",
    shape=lambda indices, shape, values, default: value_as_shape(shape),
    batch=_to_dense_batch,
)
def _to_dense(
    indices: Array, shape: Array, values: Array, default: Array, *, validate_indices: bool
) -> Array:
    indices = indices.reshape(-1, 1) if indices.ndim < 2 else indices
    sizes = rules.vector(shape, "output_shape")
    if indices.shape[1:] != shape.shape or values.shape not in ((), indices.shape[:1]):
        raise ValueError(
            f"Indices of the shape {indices.shape} do not fit {values.shape} values in {sizes}"
        )
    rules.one(default, "default_value")
    coordinates.check_bounds(indices, shape)
    rules.check_growth(sizes, values, "Filling the sparse tensor")
    places = indices @ _strides(sizes)
    if validate_indices and np.count_nonzero(places[1:] <= places[:-1]):
        coordinates.check_order(indices)
    dense = filled(shape, default)
    dense.reshape(-1)[places] = values
    return dense


def _strides(sizes: list[int]) -> Array:
    return np.array([math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))], np.int64)


@op("SparseReorder", shape=lambda indices, values, shape: (indices.shape, values.shape))
def _reorder(indices: Array, values: Array, shape: Array) -> tuple[Array, Array]:
    coordinates.check_parts(indices, values, shape, bounds=False)
    order = coordinates.row_major(indices)
    return indices[order], values[order]


@op(
    "SparseReshape",
    shape=lambda indices, shape, new: ([indices.shape[0], new.shape[0]], new.shape.with_rank(1)),
)
def _reshape(indices: Array, shape: Array, new: Array) -> tuple[Array, Array]:
    old = rules.vector(shape, "input_shape")
    if (sizes := rules.vector(new, "new_shape")) != old or min(old, default=0) < 0:
        sizes = shapes.reshaped(old, sizes)
    if sizes == old:
        return indices, shape
    coordinates.check_bounds(indices, shape)
    places = (indices @ _strides(old))[:, None]
    return places // _strides(sizes) % np.array(sizes, np.int64), np.array(sizes, np.int64)


@op("SparseConcat", shape=lambda i, v, sizes: coordinates.shapes(coordinates.rank_of(sizes)))
def _concat(
    indices: list[Array], values: list[Array], sizes: list[Array], *, concat_dim: int
) -> tuple[Array, Array, Array]:
    for parts in zip(indices, values, sizes, strict=True):
        coordinates.check_parts(*parts, bounds=False)
    along = np.arange(len(sizes[0])) == rules.axis_in(concat_dim, len(sizes[0]))
    if any(len(each) != len(along) or (each != sizes[0])[~along].any() for each in sizes):
        given = [each.tolist() for each in sizes]
        raise ValueError(f"The shapes {given} must be equal but for the axis {concat_dim}")
    *starts, total = itertools.accumulate((each * along for each in sizes), initial=0)
    moved = np.concatenate([each + start for each, start in zip(indices, starts, strict=True)])
    order = coordinates.row_major(moved)
    return moved[order], np.concatenate(values)[order], np.where(along, total, sizes[0])


@op("SparseSlice", shape=lambda i, v, shape, start, size: coordinates.shapes(shape.shape[0]))
def _slice(
    indices: Array, values: Array, shape: Array, start: Array, size: Array
) -> tuple[Array, Array, Array]:
    coordinates.check_parts(indices, values, shape, bounds=False)
    if not shape.shape == start.shape == size.shape or (size < 0).any():
        raise ValueError(f"`start` and `size` need {len(shape)} numbers each; no size is negative")
    moved = indices - start
    kept = ((moved >= 0) & (moved < size)).all(axis=1)
    return moved[kept], values[kept], np.clip(shape - start, 0, size)


def _split_shapes(axis: Tensor, i: Tensor, v: Tensor, shape: Tensor, *, num_split: int) -> Any:
    return [[each] * num_split for each in coordinates.shapes(shape.shape[0])]


@op("SparseSplit", shape=_split_shapes)
def _split(axis: Array, indices: Array, values: Array, shape: Array, *, num_split: int) -> Any:
    coordinates.check_parts(indices, values, shape)
    index = rules.axis_in(rules.one(axis, "axis"), len(shape))
    if not 1 <= num_split <= shape[index]:
        raise ValueError(f"num_split must be from 1 to {shape[index]}, not {num_split}")
    least, longer = divmod(int(shape[index]), num_split)
    along = np.arange(len(shape)) == index
    pieces = [
        _slice(
            *(indices, values, shape),
            along * (piece * least + min(piece, longer)),
            np.where(along, least + (piece < longer), shape),
        )
        for piece in range(num_split)
    ]
    return list(zip(*pieces, strict=True))


def _filled_rows(row_ids: Array, values: Array, count: int, default: Array) -> list[Array]:
    """The order of old and new elements, the new ones' rows, and the last three outputs."""
    rules.one(default, "default_value")
    rules.check_growth([count], row_ids, "Filling empty rows")
    rules.check_indices(row_ids, count, "rows")
    empty = np.ones(count, bool)
    empty[row_ids] = False
    new = np.flatnonzero(empty)
    order = np.argsort(np.concatenate([row_ids, new]), kind="stable")
    every = np.concatenate([values, np.broadcast_to(default, new.shape)])
    return [order, new, every[order], empty, np.argsort(order)[: len(values)]]


def _fill_shapes(indices: Tensor, values: Tensor, shape: Tensor, default: Tensor) -> Any:
    return [None, shape.shape[0]], [None], [value_as_shape(shape)[0]], [indices.shape[0]]


@op("SparseFillEmptyRows", shape=_fill_shapes)
def _fill_rows(indices: Array, values: Array, shape: Array, default: Array) -> list[Array]:
    coordinates.check_parts(indices, values, shape, bounds=False)
    rows, count = indices[:, 0], int(shape[0])
    if len(rows) and (rows[0], rows[-1], default.ndim) == (0, count - 1, 0):
        steps = (rows[1:] - rows[:-1]).view(np.uint64)
        if not np.count_nonzero(steps > 1):  # The rows are in order, and none is empty.
            return [indices, values, np.zeros(count, bool), np.arange(len(rows))]
    order, new, *rest = _filled_rows(rows, values, count, default)
    added = new[:, None] * (np.arange(len(shape)) == 0)
    return [np.concatenate([indices, added])[order], *rest]


@op("RaggedFillEmptyRows", shape=lambda ids, *rest: ([None], [None], [None], ids.shape))
def _fill_ragged_rows(row_ids: Array, values: Array, nrows: Array, default: Array) -> list[Array]:
    if row_ids.ndim != 1 or row_ids.shape != values.shape:
        raise ValueError("value_rowids and the values must be vectors of one length")
    order, new, *rest = _filled_rows(row_ids, values, rules.one(nrows, "nrows"), default)
    return [np.concatenate([row_ids, new])[order], *rest]
