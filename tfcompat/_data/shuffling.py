"""The steps that draw random numbers, which are TensorFlow's for the same seeds."""

from __future__ import annotations

import itertools
import operator
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import (
    INFINITE,
    UNKNOWN,
    Deferred,
    Node,
    OneToOne,
    Share,
    captures_of,
    integer,
)
from tfcompat._data.runs import Run
from tfcompat._graph import workers
from tfcompat._graph.apply import invalid
from tfcompat._graph.batches import Column
from tfcompat._graph.context import state
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._ops.random import philox, seeds
from tfcompat._values import arrays
from tfcompat.errors import OpError
from tfcompat.plugin import Array

_LENGTH = 1024
_MOST = 2**31 - 1
_made = itertools.count()


def _words(pair: Sequence[int], start: int, count: int) -> Array:
    """So many of the 32-bit numbers that two seeds give, from the one at `start`."""
    stream = philox.skipped(philox.seeded(*pair), np.array([start // 4]))
    return philox.words(stream, start % 4 + count)[0, start % 4 :].astype(np.int64)


def _entropy() -> list[Any]:
    return [int.from_bytes(os.urandom(8), "little") >> 1, 0]


@dataclass(eq=False)
class Seed(Deferred):
    """Where a step's random numbers come from, pass after pass."""

    pair: list[Any]
    given: bool
    renewed: bool
    """Whether each pass has other numbers."""
    in_graph: bool = False
    """Whether it starts anew at each run of a graph."""
    passes: dict[int, int] = field(default_factory=dict)
    """How many have drawn from it, by their salt."""
    stated: int | None = None
    """The seed that the user gave this step."""
    draws = True

    @staticmethod
    def of(seed: Any, renewed: bool) -> Seed:
        seed = None if seed is None else integer(seed, "seed")
        if isinstance(seed, Deferred):
            return Seed([seeds.get_seed(1)[0], seed], True, renewed, in_graph=True)
        pair = list(seeds.get_seed(seed))
        if not (given := pair[0] is not None):
            worker = None if renewed else workers.info()
            # Each worker builds its own pipeline, and they must agree on the order that it fixes.
            pair = [workers.mixed(worker.seed - worker.id), next(_made)] if worker else _entropy()
        return Seed(pair, given, renewed, state.graph is not None, stated=seed)

    @property
    def captures(self) -> list[SymbolicTensor]:
        return captures_of(self.pair)

    @property
    def is_template(self) -> bool:
        return self.in_graph

    @property
    def is_repeatable(self) -> bool:
        return self.given or self.renewed or not self.in_graph

    def bind(self, values: dict[int, Array]) -> Seed:
        if not self.in_graph:
            return self
        first, second = self.pair if self.given else self._next(0)
        if isinstance(second, Deferred):
            second = second.bind(values) % _MOST
        return Seed([first, second if first or second else _MOST], self.given, self.renewed)

    def draw(self, salt: workers.Salt | None) -> list[int]:
        """The two seeds of a new pass."""
        first, second = self.pair
        if salt and salt.whole and (self.given or not self.renewed):
            salt = salt._replace(worker=0)
        if not self.renewed:
            return [first, second ^ (salt.worker << 32 if salt else 0)]
        if salt and not self.given:
            return [salt.of_unseeded(), 0]
        return self._next(salt.of_seeded() if salt else 0)

    def _next(self, added: int) -> list[int]:
        first, second = self.pair
        before = self.passes.get(added, 0)
        self.passes[added] = before + 1
        drawn: list[int] = _words([first, second ^ added], 2 * before, 2).tolist()
        return drawn if any(drawn) else [0, _MOST]


@dataclass(eq=False)
class Random(Node):
    """Numbers below 2**32, in the shape of its spec."""

    seed: Seed

    @property
    def is_repeatable(self) -> bool:
        return self.seed.is_repeatable

    def start(self, run: Run) -> Sequence[Node]:
        run.state(pair=self.seed.draw(run.salt), done=0)
        return []

    def stream(self, run: Run) -> Stream:
        at, shape = run.state(), self.spec.shape.as_list()
        while True:
            count = min(max(at.done, 16), _LENGTH) // 2 * 2
            numbers = _words(at.pair, at.done, count).reshape(-1, *shape)
            at.done += count
            yield Block(len(numbers), [numbers])

    def size(self) -> int:
        return INFINITE


def _loose(column: Column) -> list[Any]:
    """A column's values, in a form that keeps no block alive: scalars, or arrays of their own."""
    if isinstance(column, list):
        return [array if array.base is None else array.copy() for array in column]
    return list(column) if column.ndim == 1 else [row.copy() for row in column]


def _column(values: list[Any]) -> Column:
    kinds = set(map(type, values))
    if np.ndarray not in kinds:
        dtype = values[0].dtype if isinstance(values[0], np.generic) else object
        return np.fromiter(values, dtype, len(values))
    if len(kinds) == 1:
        return values
    return [
        np.asarray(v) if isinstance(v, np.ndarray | np.generic) else arrays.box(v) for v in values
    ]


@dataclass(eq=False)
class Shuffle(OneToOne):
    """The buffer is a ring. The first takes a drawn element's place, and the next read its own."""

    capacity: int
    seed: Seed

    def check(self) -> None:
        if isinstance(self.capacity, int) and self.capacity <= 0 and self.capacity != UNKNOWN:
            raise invalid(
                f"`buffer_size` must be positive or UNKNOWN_CARDINALITY, not {self.capacity}."
            )

    @property
    def is_repeatable(self) -> bool:
        return self.seed.is_repeatable

    def pass_on(self, share: Share) -> Share | None:
        return None if share.exact else share

    def start(self, run: Run) -> Sequence[Node]:
        run.state(pair=self.seed.draw(run.salt), read=0, drawn=0, pools=[])
        return []

    def stream(self, run: Run) -> Stream:
        at, source = run.state(), run.read(self.source)
        ring = sys.maxsize if self.capacity == UNKNOWN else self.capacity
        words = _each_word(at.pair, at.drawn)
        # Between elements the ring holds one fewer than its capacity: the next joins the draw.
        while item := source.take(max(ring - 1 - at.read, 0) or _LENGTH):
            if isinstance(item, OpError):
                yield item
                continue
            columns = list(map(_loose, item.columns))
            at.pools = at.pools or [[] for _ in columns]
            at.read += item.count
            if at.read < ring:
                for pool, values in zip(at.pools, columns, strict=True):
                    pool += values
            else:  # Adding a word is adding its remainder.
                yield _drawn(at, ring, columns, list(itertools.islice(words, item.count)))
        while count := min(left := at.read - at.drawn, _LENGTH):
            offsets = list(map(operator.mod, itertools.islice(words, count), range(left, 0, -1)))
            yield _drawn(at, min(ring, at.read + 1), [[None] * count for _ in at.pools], offsets)


def _each_word(pair: Sequence[int], start: int) -> Iterator[int]:
    starts = itertools.count(start, _LENGTH)
    return itertools.chain.from_iterable(_words(pair, at, _LENGTH).tolist() for at in starts)


def _drawn(at: Any, ring: int, columns: list[list[Any]], offsets: list[int]) -> Block:
    """Put each of the columns' rows in the free place, and replace it with a drawn one."""
    for pool, values in zip(at.pools, columns, strict=True):
        if len(pool) < ring:
            pool.append(None)
        first = (at.drawn - 1) % ring
        for index, offset in enumerate(offsets):
            pool[first] = values[index]
            first = (first + 1) % ring
            values[index] = pool[place := (first + offset) % ring]
            pool[place] = pool[first]
        pool[first] = None
    at.drawn += len(offsets)
    return Block(len(offsets), list(map(_column, columns)))
