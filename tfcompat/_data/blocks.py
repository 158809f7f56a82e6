"""Blocks of elements, and streams of blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from tfcompat._graph.batches import Column, items, join_columns
from tfcompat._values.uncut import Uncut
from tfcompat.errors import OpError
from tfcompat.plugin import Array

Row: TypeAlias = Sequence[Array]
"""The dense parts of one element."""

# What a step may copy at once.
MOST_ELEMENTS = 4096
BLOCK_BYTES = 4 << 20
_OURS = ("tfcompat", "numpy", "contextlib")


class Block:
    """One or more consecutive elements. `fresh` says that nothing else holds their memory."""

    __slots__ = ("columns", "count", "fresh")

    def __init__(self, count: int, columns: Sequence[Column], fresh: bool = False) -> None:
        self.count, self.columns, self.fresh = count, columns, fresh

    def cut(self, start: int, stop: int | None = None, step: int = 1) -> Block:
        part = slice(start, stop, step)
        count = len(range(self.count)[part])
        if count == self.count:
            return self
        return Block(count, [column[part] for column in self.columns], self.fresh)

    def pick(self, positions: Array) -> Block:
        columns = [
            [column[i] for i in positions.tolist()]
            if isinstance(column, list)
            else column[positions]
            for column in self.columns
        ]
        return Block(len(positions), columns)

    def first(self) -> list[Array]:
        return [each[0] if isinstance(each, list) else each[0, ...] for each in self.columns]

    def rows(self) -> Iterator[Row]:
        return zip(*map(items, self.columns), strict=True)


class UncutBlock(Block):
    """Strings, or one batch of them, that are cut out of their buffers when a step needs them."""

    __slots__ = ("_columns", "is_batch", "strings")

    def __init__(self, strings: Uncut, is_batch: bool = False) -> None:
        self.count, self.fresh = 1 if is_batch else strings.size, True
        self.strings, self.is_batch = strings, is_batch
        self._columns: Sequence[Column] = ()

    @property
    def columns(self) -> Sequence[Column]:  # type: ignore[override]
        if not self._columns:
            self._columns = [[self.strings.cut()] if self.is_batch else self.strings.cut()]
        return self._columns

    def cut(self, start: int, stop: int | None = None, step: int = 1) -> Block:
        if self.is_batch or self._columns:
            return super().cut(start, stop, step)
        ((data, bounds),) = self.strings.spans
        bounds = bounds[start:stop:step]
        part = Uncut([(data, bounds)], len(bounds))
        # A few strings from all over a buffer must not keep the rest of it alive.
        return UncutBlock(part) if step == 1 else Block(part.size, [part.cut()], fresh=True)


Stream: TypeAlias = Iterator[Block | OpError]


def of_row(row: Row, fresh: bool = False) -> Block:
    return Block(1, [[part] for part in row], fresh)


def of_rows(rows: Sequence[Row]) -> Block:
    return Block(len(rows), [list(column) for column in zip(*rows, strict=True)])


def of_strings(strings: Uncut | list[bytes]) -> Block:
    if isinstance(strings, Uncut):
        return UncutBlock(strings)
    return Block(len(strings), [np.fromiter(strings, object, len(strings))], fresh=True)


def join(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = zip(*[block.columns for block in blocks], strict=True)
    return Block(sum(block.count for block in blocks), list(map(join_columns, columns)))


def uncut_batch(pieces: Sequence[Block]) -> Block | None:
    """One batch of all their elements, if these are all uncut strings."""
    strings = Uncut([], 0)
    for piece in pieces:
        if not isinstance(piece, UncutBlock) or piece.is_batch:
            return None
        strings.spans += piece.strings.spans
        strings.size += piece.count
    return UncutBlock(strings, is_batch=True)


class Failed(Exception):
    """Carries an element's error out of a writer, which then keeps nothing."""


def detached(error: OpError) -> OpError:
    """An error that is fit to be an item of a stream: it keeps no frame alive.

    A frame that holds an error, which holds the frame, would keep a failed pass's files and threads
    until the cycle collector runs. The user's part of the traceback goes into the message.
    """
    if error.__cause__ is not None and error.__cause__.__traceback__ is not None:
        import traceback

        walk = traceback.walk_tb(error.__cause__.__traceback__)
        theirs = [at for at in walk if not at[0].f_globals.get("__name__", "").startswith(_OURS)]
        if lines := "".join(traceback.StackSummary.extract(iter(theirs)).format()):
            error.message += f"\nTraceback (most recent call last):\n{lines.rstrip()}"
        error.__cause__.__traceback__ = error.__cause__.__context__ = None
        error.__cause__.__cause__ = None
    error.__traceback__ = error.__context__ = None
    return error


def to_raise(error: OpError) -> OpError:
    """A copy of a stream's error, whose traceback the stream does not hold."""
    twin = type(error).__new__(type(error), *error.args)
    vars(twin).update(vars(error))
    twin.__cause__ = error.__cause__
    return twin


def rows_of(stream: Stream) -> Iterator[Row | OpError]:
    for item in stream:
        if isinstance(item, Block):
            yield from item.rows()
        else:
            yield item


def checked(stream: Stream) -> Iterator[Block]:
    """The blocks of a stream, up to its first error, which is raised."""
    for item in stream:
        if isinstance(item, OpError):
            raise to_raise(item)
        yield item


def raising(stream: Stream) -> Iterator[Row]:
    return (row for block in checked(stream) for row in block.rows())


class Cursor:
    """Takes from a stream as many elements as its reader wants."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._next: Any = None
        self._start = 0
        self._in_bulk = False

    def ready(self) -> int:
        """How many elements `take` can give at once. A stream of single ones is not read ahead."""
        if self._next is None and self._in_bulk:
            self._next = next(self._stream, None)
        return self._next.count - self._start if isinstance(self._next, Block) else 0

    def take(self, most: int) -> Block | OpError | None:
        """Up to `most` elements, or the next error; None at the end."""
        item: Block | OpError | None = self._next or next(self._stream, None)
        start, self._next, self._start = self._start, None, 0
        if not isinstance(item, Block):
            return item
        self._in_bulk = self._in_bulk or item.count > 1
        if start + most < item.count:
            self._next, self._start = item, start + most
        elif not start:
            return item
        return item.cut(start, start + most)
