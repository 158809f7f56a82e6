"""Elementwise functions of ragged and dense operands, which are broadcast to the same rows.

An axis stretches if it is uniform and of size 1. A ragged axis never does.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat._api.array import creation, indexing, shapes
from tfcompat._api.math.elementwise import cast, equal
from tfcompat._api.ragged import levels, partitions
from tfcompat._api.ragged.tensor import RaggedTensor, count_of, dense_or_ragged
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.ragged_value import RaggedTensorValue
from tfcompat._values.specs import CompositeTensor

_CLASH = "The shapes cannot be broadcast together"


def _rank(operand: Any) -> int:
    return levels.rank_of(operand) if hasattr(operand, "get_shape") else int(np.ndim(operand))


def _common(sizes: Sequence[Any], stretches: Sequence[Any]) -> Any:
    """The first size that does not stretch, once all such have been found equal to it."""
    size = sizes[-1]
    for own, stretch in zip(sizes[-2::-1], stretches[-2::-1], strict=True):
        size = own if stretch is None else indexing.where(stretch, size, own)
    for own, stretch in zip(sizes, stretches, strict=True):
        if own is not size:
            fits = equal(own, size)
            size = partitions.asserting(fits if stretch is None else fits | stretch, _CLASH, size)
    return size


def _spread(values: list[Any], depth: int, dtype: DType) -> tuple[list[Any], list[Any]]:
    """Each operand's flat values, under `depth` partitions; and those, as (splits, uniform)."""
    counts = [count_of(value, dtype) for value in values]
    stretches: list[Any] = [equal(count, 1) for count in counts]
    every = creation.range(_common(counts, stretches))
    picks, found = [every * cast(~stretch, dtype) for stretch in stretches], []
    for _ in range(depth):
        rows = [levels.as_rows(value, dtype) for value in values]
        widths = [each.uniform_row_length for each in rows]
        stretches = [None if width is None else equal(width, 1) for width in widths]
        lengths = [indexing.gather(r.row_lengths(), p) for r, p in zip(rows, picks, strict=True)]
        splits = partitions.splits_from_lengths(_common(lengths, stretches))
        uniform = all(width is not None for width in widths)
        found.append((splits, _common(widths, stretches) if uniform else None))
        row, place = partitions.places(splits)
        picks = [
            indexing.gather(indexing.gather(each.row_splits, pick), row)
            + (place if stretch is None else place * cast(~stretch, dtype))
            for each, pick, stretch in zip(rows, picks, stretches, strict=True)
        ]
        values = [each.values for each in rows]
    return list(map(indexing.gather, values, picks)), found


def _with_rank(value: Any, rank: int) -> Any:
    for _ in range(rank - len(value.shape)):
        value = shapes.expand_dims(value, 0)
    return value


def _in_step(first: RaggedTensor, other: RaggedTensor) -> bool:
    """Whether nothing can stretch, so that the two must have the same rows."""
    if (first.ragged_rank, first.shape.rank) != (other.ragged_rank, other.shape.rank):
        return False
    pairs = zip(first.nested_row_splits, other.nested_row_splits, strict=True)
    if all(mine is theirs for mine, theirs in pairs):
        return True
    uniform = any(x.uniform_row_length is not None for r in (first, other) for x in r._levels)
    return not uniform and first.shape[0] is not None and first.shape[0] == other.shape[0]


def checked_rows(first: Any, others: Sequence[Any]) -> Any:
    """`first`, once the others have been found to have the same rows at every level."""
    if not isinstance(first, RaggedTensor):
        return first
    values = checked_rows(first.values, [other.values for other in others])
    return levels.checked_alike(first, others).with_values(values)


def elementwise(function: Callable[..., Any], operands: Sequence[Any]) -> RaggedTensor:
    given = [dense_or_ragged(x) if isinstance(x, RaggedTensorValue) else x for x in operands]
    ragged, dtype = levels.matched(x for x in given if isinstance(x, CompositeTensor))
    first: RaggedTensor = ragged[0]
    inner = (first.flat_values.shape.rank or 1) - 1
    dense = (x for x in given if not isinstance(x, RaggedTensor))
    if all(_in_step(first, other) for other in ragged[1:]) and all(
        _rank(x) <= inner for x in dense
    ):
        flat = function(*[x.flat_values if isinstance(x, RaggedTensor) else x for x in given])
        result: RaggedTensor = checked_rows(first, ragged[1:]) if ragged[1:] else first
        return result.with_flat_values(flat)
    rank = max(map(_rank, given))
    depth = max(each.ragged_rank + rank - len(each.shape) for each in ragged)
    outer = [at for at, x in enumerate(given) if _rank(x) >= rank - depth]
    hinted = functools.partial(convert_to_tensor, dtype_hint=ragged[-1].dtype)
    tensors = [
        x if isinstance(x, RaggedTensor) else hinted(x) for x in map(given.__getitem__, outer)
    ]
    tensors = [_with_rank(each, rank) for each in tensors]
    flats, found = _spread(tensors, depth, dtype)
    for at, values in zip(outer, flats, strict=True):
        given[at] = values
    result = function(*given)
    for axis, (splits, uniform) in reversed(list(enumerate(found))):
        if uniform is not None and (size := _static_size(tensors, axis + 1)) is not None:
            uniform = convert_to_tensor(size, dtype)
        result = levels.split_by(result, splits, uniform)
    if (count := _static_size(tensors, 0)) is not None:
        result.row_splits.set_shape([count + 1])
    return result


def _static_size(tensors: Sequence[Any], axis: int) -> Any:
    return rules.broadcast_shapes(*(each.shape[axis : axis + 1] for each in tensors))[0]
