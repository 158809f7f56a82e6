"""Joining and tiling ragged tensors."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, indexing, joining, shapes
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged import levels, partitions
from tfcompat._api.ragged.tensor import RaggedTensor, count_of
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values.dtypes import DType, int32


def _one_after_another(parts: list[Any]) -> Any:
    if not isinstance(parts[0], RaggedTensor):
        return joining.concat(parts, 0)
    lengths = joining.concat([part.row_lengths() for part in parts], 0)
    values = _one_after_another([part.values for part in parts])
    return levels.split_by(values, partitions.splits_from_lengths(lengths))


def _row_by_row(parts: list[RaggedTensor], stacks: bool) -> RaggedTensor:
    """Row i of every part, then row i + 1 of every part, and so on."""
    count = parts[0].nrows()
    for part in parts[1:]:
        count = partitions.asserting(partitions.same(count, part.nrows()), "The rows differ", count)
    order = creation.range(count)[:, None] + creation.range(cast(len(parts), count.dtype)) * count
    mixed: Any = indexing.gather(_one_after_another(parts), shapes.reshape(order, [-1]))
    splits = creation.range(count + 1) * len(parts) if stacks else mixed.row_splits[:: len(parts)]
    for part in parts:
        splits.set_shape(part.row_splits.shape)
    return levels.split_by(mixed if stacks else mixed.values, splits)


def _joined(parts: list[Any], axis: Any, stacks: bool, dtype: DType) -> Any:
    rank = next((part.shape.rank for part in parts if part.shape), None)
    for part in parts if rank is not None else ():
        part.shape.assert_has_rank(rank)
    axis = partitions.axis_of(axis, None if rank is None else rank + stacks)
    depth = max(getattr(part, "ragged_rank", 0) for part in parts)
    if stacks and rank == 1 and axis == 0:
        lengths = joining.stack([count_of(part, int32) for part in parts])
        return levels.split_by(joining.concat(parts, 0), partitions.splits_from_lengths(lengths))
    if not depth and rank is not None and axis >= rank - 1:
        return (joining.stack if stacks else joining.concat)(parts, axis)
    parts = [levels.as_rows(part, dtype, max(depth, 1)) for part in parts]
    if axis > 1:
        splits = levels.checked_alike(parts[0], parts[1:]).row_splits
        values = _joined([part.values for part in parts], axis - 1, stacks, dtype)
        if isinstance(values, RaggedTensor):
            values = values.with_row_splits_dtype(dtype)
        return levels.split_by(values, splits)
    if axis == 1:
        return _row_by_row(parts, stacks)
    rows = _one_after_another(parts)
    if not stacks:
        return rows
    counts = joining.stack([part.nrows() for part in parts])
    return levels.split_by(rows, partitions.splits_from_lengths(counts))


def concat(values: Any, axis: Any) -> Any:
    parts, dtype = levels.matched(values if isinstance(values, list | tuple) else [values])
    return parts[0] if len(parts) == 1 else _joined(parts, axis, False, dtype)


def stack(values: Any, axis: int = 0, name: str | None = None) -> Any:
    """Join dense or ragged tensors, whose sizes may differ, along a new axis."""
    with name_scope_v1(name, "RaggedConcat"):
        parts, dtype = levels.matched(values if isinstance(values, list | tuple) else [values])
        if not parts:
            raise ValueError("`values` may not be empty.")
        return _joined(parts, axis, True, dtype)


def _tiled_within_rows(value: Any, multiples: Any) -> Any:
    if not isinstance(value, RaggedTensor):
        return joining.tile(value, joining.concat([[1], multiples], 0))
    splits = value.row_splits * multiples[0]
    row, place = partitions.places(splits)
    starts, lengths = (indexing.gather(x, row) for x in (value.row_splits, value.row_lengths()))
    values = _tiled_within_rows(value.values, multiples[1:])
    return levels.split_by(indexing.gather(values, starts + place % lengths), splits)


def tile(input: RaggedTensor, multiples: Any) -> Any:
    multiples = partitions.as_integers(multiples, "multiples", input.row_splits.dtype)
    multiples.shape.assert_is_compatible_with([input.shape.rank])
    every = joining.tile(creation.range(input.nrows()), multiples[:1])
    return indexing.gather(_tiled_within_rows(input, multiples[1:]), every)
