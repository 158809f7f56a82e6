"""Rows of varying length: their splits, and the batch rules for columns of them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph.batches import SMALL_BYTES, Call, Column, Outputs, Same
from tfcompat.plugin import Array


class Rows(list[Array]):
    """A column cut from one array. The next rule takes that, and need not join the rows again."""

    def __init__(self, values: Array, splits: Array) -> None:
        super().__init__([values[a:b] for a, b in itertools.pairwise(splits.tolist())])
        self.values, self.splits = values, splits

    def __reduce__(self) -> Any:
        return list, (list(self),)


def splits_of(lengths: Any, dtype: Any = np.int64) -> Array:
    """Where rows of these lengths start, and where the last ends."""
    splits = np.zeros(len(lengths) + 1, dtype)
    np.add.accumulate(lengths, 0, dtype, splits[1:])
    return splits


def check_splits(splits: Array, values: Array) -> None:
    """Raise ValueError unless `splits` part all the entries of `values` into rows."""
    if not (splits.ndim == 1 and len(splits) and values.ndim):
        raise ValueError("Row splits must be a vector that is not empty, and the values no scalar")
    if splits[0] or splits[-1] != len(values) or np.count_nonzero(splits[1:] < splits[:-1]):
        raise ValueError(f"Row splits must rise from 0 to the number of values, {len(values)}")


def check_nested_splits(nested: list[Array], values: Array) -> None:
    if not nested:
        raise ValueError("A ragged tensor needs row splits")
    for splits in reversed(nested):
        check_splits(splits, values)
        values = splits[1:]


def places(splits: Array) -> tuple[Array, Array]:
    """For each value, its row and its place in the row."""
    row = np.arange(len(splits) - 1).repeat(splits[1:] - splits[:-1])
    return row, np.arange(len(row)) - splits[row]


def joined(column: Column | Same, length: int) -> tuple[Array, Array] | None:
    """A column's arrays joined along their first axis, and the splits between them.

    None if they cannot be joined, or are too large to gain from it.
    """
    if isinstance(column, Rows):
        return column.values, column.splits
    if isinstance(column, Same):
        column = np.broadcast_to(column.array, (length, *column.array.shape))
    if not isinstance(column, list):
        if column.ndim < 2:
            return None
        width, *inner = column.shape[1:]
        return column.reshape(length * width, *inner), np.arange(length + 1) * width
    if max(column[0].nbytes, column[-1].nbytes) > SMALL_BYTES:
        return None
    try:
        return np.concatenate(column), splits_of(list(map(len, column)))
    except ValueError:  # They are scalars, or their other axes differ.
        return None


def over(column: Column | Same, function: Callable[[Array], Array]) -> Outputs:
    """Apply to a column a function that treats each entry of the first axis by itself."""
    if isinstance(column, Same):
        return None
    if not isinstance(column, list):
        return [function(column)]
    flat = joined(column, len(column))
    return None if flat is None else [Rows(function(flat[0]), flat[1])]


def first_elementwise(call: Call, first: Any, *others: Any) -> Outputs:
    """The op maps each element of its first input; the others are options."""
    if not all(isinstance(other, Same) for other in others):
        return None
    return over(first, lambda values: call.run(values, *[other.array for other in others])[0])


def elementwise(call: Call, *inputs: Any) -> Outputs:
    """For inputs of the same lengths, beside others that broadcast against their entries."""
    flats = [joined(each, call.length) for each in inputs if isinstance(each, list)]
    known = [flat for flat in flats if flat is not None]
    if len(known) < len(flats):
        return None
    rank, splits = known[0][0].ndim, known[0][1]
    if any(v.ndim != rank or not (s is splits or np.array_equal(s, splits)) for v, s in known):
        return None
    arguments = []
    for each in inputs:
        if isinstance(each, list):
            arguments.append(known.pop(0)[0])
        elif isinstance(each, Same) and each.array.ndim < rank:
            arguments.append(each.array)
        elif not isinstance(each, Same) and each.ndim <= rank:
            lifted = each.reshape(call.length, *[1] * (rank - each.ndim), *each.shape[1:])
            arguments.append(np.repeat(lifted, np.diff(splits), axis=0))
        else:
            return None
    outputs = call.run(*arguments)
    return [Rows(output, splits) for output in outputs] if outputs[0].ndim == rank else None


def concatenated(call: Call, parts: Sequence[Any]) -> Outputs:
    """Each element's parts, joined along their first axis."""
    flats = [flat for part in parts if (flat := joined(part, call.length))]
    if len(flats) < len(parts) or len({values.shape[1:] for values, _ in flats}) > 1:
        return None
    splits = np.sum([own for _, own in flats], axis=0)
    result, starts = np.empty((splits[-1], *flats[0][0].shape[1:]), flats[0][0].dtype), splits[:-1]
    for values, own in flats:
        lengths = own[1:] - own[:-1]
        result[np.repeat(starts - own[:-1], lengths) + np.arange(len(values))] = values
        starts = starts + lengths
    return [Rows(result, splits)]
