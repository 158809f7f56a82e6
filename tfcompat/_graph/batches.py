"""The values of many elements at once, as batch rules see them.

A batch rule gets a `Call` and the op's flat inputs, each `Same` or a column, and returns a list of
the flat outputs likewise. It returns None where it does not apply, and the op then runs once for
each element. It must give exactly what that loop would, and fail only if some element fails.
Unless the op is stateful, at least one input is a column.
"""

from __future__ import annotations

import collections
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfcompat._graph.signatures import Signature
from tfcompat._values.uncut import Uncut
from tfcompat.plugin import Array

Column: TypeAlias = "Array | list[Array]"
"""One tensor of each element: stacked along a new first axis, or in a list."""
Outputs: TypeAlias = "list[Any] | None"

# Larger arrays gain nothing from being stacked before a batch needs it.
SMALL_BYTES = 16 << 10
_NBYTES = operator.attrgetter("nbytes")
_GROUP = 8  # A rule costs as much as running its op for about so many elements.


class Same(NamedTuple):
    """A value that is the same for all elements."""

    array: Array


class Counting(list[Array]):
    """The indices of sparse vectors that have no gaps."""


class Call(NamedTuple):
    """One node, about to run on a batch."""

    signature: Signature
    attrs: dict[str, Any]
    """All of its attrs, and whichever of `cell`, `memo` and `node` its kernel takes."""
    run: Callable[..., list[Array]]
    """Its kernel, from flat inputs to flat outputs."""
    length: int
    """The number of elements."""


def items(column: Column) -> list[Array]:
    """Each element's array."""
    if isinstance(column, list):
        return column
    return list(column) if column.ndim > 1 else [column[i, ...] for i in range(len(column))]


def stack(arrays: list[Array]) -> Array:
    """`np.stack` for arrays of one shape and dtype, without its cost per array."""
    first = arrays[0]
    if first.ndim:
        return np.concatenate(arrays).reshape(len(arrays), *first.shape)
    return np.fromiter([array[()] for array in arrays], first.dtype, len(arrays))


def tidy(column: Column) -> Column:
    """The column stacked, if its arrays are small and of one shape."""
    if isinstance(column, list) and column[0].nbytes <= SMALL_BYTES:
        shape = column[0].shape
        if all(array.shape == shape for array in column):
            return stack(column)
    return column


def join_columns(pieces: Sequence[Column]) -> Column:
    stacked = [piece for piece in pieces if not isinstance(piece, list)]
    if len(stacked) == len(pieces) and len({piece.shape[1:] for piece in stacked}) == 1:
        return np.concatenate(stacked) if len(stacked) > 1 else stacked[0]
    return [array for piece in pieces for array in items(piece)]


def size_of(array: Array) -> int:
    """An array's bytes; of a scalar string, such as a whole file, those of its content."""
    value = None if array.ndim else array[()]
    return len(value) if isinstance(value, bytes) else array.nbytes


def weight(column: Column) -> int:
    """About how many bytes a column takes."""
    if not isinstance(column, list):
        return column.nbytes
    return sum(map(_NBYTES if column and column[0].ndim else size_of, column))


def as_column(value: Any, length: int) -> Column:
    """A batch's value with an array for each element."""
    if type(value) is Same:
        return np.broadcast_to(value.array, (length, *value.array.shape))
    if type(value) is Uncut:
        return value.cut()
    column: Column = list(value) if type(value) is Counting else value
    return column


def pick(value: Any, rows: Array) -> Any:
    """A batch's value for some of its elements."""
    if type(value) is Same:
        return value
    column = as_column(value, 0)
    return [column[row] for row in rows.tolist()] if isinstance(column, list) else column[rows]


def scatter(length: int, parts: Sequence[tuple[Array, Any]]) -> Any:
    """The inverse of `pick`, from each part's rows and its value for them."""
    if len(parts) == 1:
        return parts[0][1]
    columns = [as_column(value, len(rows)) for rows, value in parts]
    kinds = {None if isinstance(c, list) else (c.shape[1:], c.dtype) for c in columns}
    if len(kinds) == 1 and (kind := kinds.pop()):
        stacked = np.empty((length, *kind[0]), kind[1])
        for (rows, _), column in zip(parts, columns, strict=True):
            stacked[rows] = column
        return stacked
    listed: list[Any] = [None] * length
    for (rows, _), column in zip(parts, columns, strict=True):
        for row, array in zip(rows.tolist(), items(column), strict=True):
            listed[row] = array
    return listed


def _is_option(value: Any) -> bool:
    """Whether a column could be of sizes, indices or paddings."""
    return type(value) is np.ndarray and value.dtype.kind == "i" and value[:1].size <= 8


def groups(values: Sequence[Any], length: int) -> list[Array] | None:
    """The elements whose lists have the same shapes, or else whose options are the same.

    None unless the groups are large enough to be worth running one by one.
    """
    lists = [value for value in values if isinstance(value, list)]
    if length < 2 * _GROUP or any(type(value) is Uncut for value in values):
        return None
    if any(array.nbytes > SMALL_BYTES for column in lists for array in (column[0], column[-1])):
        return None
    keys: list[Any] = [[array.shape for array in column] for column in lists]
    keys = keys or [
        map(np.ndarray.tobytes, v.reshape(length, -1)) for v in filter(_is_option, values)
    ]
    found = collections.defaultdict(list)
    for row, key in enumerate(zip(*keys, strict=True)):
        found[key].append(row)
    return list(map(np.array, found.values())) if 0 < len(found) * _GROUP <= length else None


def settled(value: Any) -> Any:
    """A group's value as batch rules take it best: stacked, or `Same` if it is one option."""
    if type(value) is list:
        return stack(value)
    return Same(value[0, ...]) if _is_option(value) and (value == value[0]).all() else value
