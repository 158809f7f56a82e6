"""The steps that map, select, repeat and keep elements."""

from __future__ import annotations

import itertools
import sys
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tfcompat._data import blocks, structure, threads
from tfcompat._data.blocks import Block, Cursor, Stream
from tfcompat._data.nodes import (
    AUTOTUNE,
    INFINITE,
    UNKNOWN,
    Node,
    OneToOne,
    Run,
    Separable,
    Share,
    Step,
)
from tfcompat._data.sources import Single
from tfcompat._data.tracing import Function
from tfcompat._graph import batches
from tfcompat._graph.apply import invalid
from tfcompat.errors import FailedPreconditionError, OpError
from tfcompat.plugin import Array


def check_parallelism(calls: Any) -> None:
    if isinstance(calls, int) and calls <= 0 and calls != AUTOTUNE:
        raise invalid(f"`num_parallel_calls` must be greater than zero or AUTOTUNE, not {calls}.")


@dataclass(eq=False)
class Map(OneToOne):
    function: Function
    parallel: int | None = None

    @property
    def title(self) -> str:
        return "ParallelMap" if self.parallel else "Map"

    def check(self) -> None:
        check_parallelism(self.parallel)

    def stream(self, run: Run) -> Stream:
        for outcome in self.function.outcomes(self.source.stream(run), run, self.parallel):
            yield outcome if isinstance(outcome, OpError) else outcome[1]


def _mask(results: Block) -> Array:
    (column,) = map(batches.tidy, results.columns)
    if isinstance(column, list) or column.size != results.count:
        raise invalid("The predicate must return a scalar bool.")
    return column.reshape(-1)


@dataclass(eq=False)
class Filter(Separable):
    predicate: Function

    def stream(self, run: Run) -> Stream:
        for outcome in self.predicate.outcomes(self.source.stream(run), run):
            if isinstance(outcome, OpError):
                yield outcome
            elif (mask := _mask(outcome[1])).all():
                yield outcome[0]
            elif mask.any():
                yield outcome[0].pick(np.flatnonzero(mask))


@dataclass(eq=False)
class TakeWhile(Step):
    predicate: Function

    def stream(self, run: Run) -> Stream:
        for outcome in self.predicate.outcomes(self.source.stream(run), run):
            if isinstance(outcome, OpError):
                yield outcome
            elif (mask := _mask(outcome[1])).all():
                yield outcome[0]
            else:
                if count := int(mask.argmin()):
                    yield outcome[0].cut(0, count)
                return


@dataclass(eq=False)
class Scan(Step):
    """`function` takes the state and an element, and returns the new state and an element."""

    function: Function
    initial: list[Any]
    state_spec: Any

    def stream(self, run: Run) -> Stream:
        call, state = self.function.caller(run), self.initial
        for row in blocks.rows_of(self.source.stream(run)):
            try:
                if isinstance(row, OpError):
                    raise row
                results = call(*state, *row)
            except OpError as error:
                yield error
            else:
                state = list(results[: len(state)])
                yield blocks.of_row(results[len(state) :])

    def size(self) -> int:
        return self.source.size()


@dataclass(eq=False)
class Unique(Step):
    def stream(self, run: Run) -> Stream:
        seen = set()
        for row in blocks.rows_of(self.source.stream(run)):
            if isinstance(row, OpError):
                yield row
            elif (key := (row[0].shape, *row[0].ravel().tolist())) not in seen:
                seen.add(key)
                yield blocks.of_row(row)


@dataclass(eq=False)
class Take(Step):
    count: int

    def stream(self, run: Run) -> Stream:
        cursor, left = Cursor(self.source.stream(run)), self.count
        while left and (item := cursor.take(left if left > 0 else sys.maxsize)):
            if isinstance(item, Block) and not (left := left - item.count):
                item = item.pick(np.arange(item.count))  # A view would keep the rest alive.
            yield item

    def size(self) -> int:
        size = self.source.size()
        if size == UNKNOWN or self.count < 0:
            return size
        return self.count if size == INFINITE else min(size, self.count)


@dataclass(eq=False)
class Skip(Step):
    count: int

    def stream(self, run: Run) -> Stream:
        left = self.count
        for item in self.source.stream(run) if left >= 0 else ():
            if isinstance(item, OpError) or not left:
                yield item
            elif item.count > left:
                yield item.cut(left)
                left = 0
            else:
                left -= item.count

    def size(self) -> int:
        size = self.source.size()
        return 0 if self.count < 0 else size if size < 0 else max(size - self.count, 0)


@dataclass(eq=False)
class Repeat(Step):
    count: int

    def stream(self, run: Run) -> Stream:
        if isinstance(self.source, Single):
            yield from self.source.copies(self.count)
            return
        for _ in range(self.count) if self.count >= 0 else itertools.count():
            empty = True
            for item in self.source.stream(run):
                empty = empty and isinstance(item, OpError)
                yield item
            if empty and self.count < 0:
                return

    def size(self) -> int:
        size = self.source.size()
        if not size or not self.count:
            return 0
        return INFINITE if self.count < 0 else size if size < 0 else size * self.count

    def split(self, share: Share) -> Node:
        if share.run and self.count >= 0:
            return super().split(share)
        return self.split_source(share._replace(run=None))


@dataclass(eq=False)
class IgnoreErrors(Separable):
    log_warning: bool

    def stream(self, run: Run) -> Stream:
        for item in self.source.stream(run):
            if isinstance(item, Block):
                yield item
            elif self.log_warning:
                warnings.warn(f"Ignored {type(item).__name__}: {item}", RuntimeWarning, 1)


@dataclass(eq=False)
class Cache(OneToOne):
    _kept: list[Block] | None = field(default=None, init=False, repr=False)

    def stream(self, run: Run) -> Stream:
        if self._kept is not None:
            yield from self._kept
            return
        kept = []
        for item in self.source.stream(run):
            if isinstance(item, Block):
                kept.append(item := Block(item.count, item.columns))
            yield item
        self._kept = kept

    def split(self, share: Share) -> Node:
        return super().split(share) if self._kept is None else Node.split(self, share)


@dataclass(eq=False)
class Prefetch(OneToOne):
    depth: int

    def check(self) -> None:
        if isinstance(self.depth, int) and self.depth < AUTOTUNE:
            raise invalid(f"`buffer_size` must be >= 0 or AUTOTUNE, not {self.depth}.")

    def stream(self, run: Run) -> Stream:
        stream, depth = self.source.stream(run), 2 if self.depth == AUTOTUNE else self.depth
        if not depth:
            return stream
        return threads.ahead(
            stream, depth, lambda item: item.count if isinstance(item, Block) else 1
        )


@dataclass(eq=False)
class Counted(Step):
    """A dataset whose cardinality the user has stated."""

    count: int
    title = "AssertCardinality"

    def stream(self, run: Run) -> Stream:
        seen = 0
        for item in self.source.stream(run):
            seen += item.count if isinstance(item, Block) else 0
            if isinstance(item, Block) and 0 <= self.count < seen:
                if fitting := item.count - (seen - self.count):
                    yield item.cut(0, fitting)
                break
            yield item
        if seen != self.count:
            found = "more" if seen > self.count >= 0 else seen
            message = f"The dataset was stated to have {self.count} elements, but has {found}."
            yield FailedPreconditionError(None, None, message)

    def size(self) -> int:
        return self.count


def checked_predicate(function: Function) -> Function:
    if not structure.is_scalar(function.spec, "bool"):
        raise ValueError(f"The predicate must return a scalar tf.bool, not {function.spec}.")
    return function
