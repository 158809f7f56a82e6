"""The steps that draw random numbers."""

from __future__ import annotations

import dataclasses
import os
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._data.blocks import Block, Cursor, Stream
from tfcompat._data.nodes import INFINITE, UNKNOWN, Deferred, Node, OneToOne, Run, captures_of
from tfcompat._graph.apply import invalid
from tfcompat._graph.batches import Column
from tfcompat._graph.context import state
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._ops.random import seeds
from tfcompat._values import arrays
from tfcompat.errors import OpError
from tfcompat.plugin import Array

_LENGTH = 1024


@dataclass(eq=False)
class Seed(Deferred):
    """Where a step's random numbers come from, pass after pass."""

    given: Any
    renewed: bool
    """Whether each pass has other numbers."""
    global_seed: int | None = dataclasses.field(default_factory=lambda: (state.graph or state).seed)
    number: int = dataclasses.field(default_factory=lambda: seeds.get_seed(None)[1] or 0)
    """Which of the random ops and steps since `tf.random.set_seed` it is."""
    entropy: int = dataclasses.field(default_factory=lambda: int.from_bytes(os.urandom(8), "big"))
    process: int = dataclasses.field(default_factory=os.getpid)
    runs: int = 0

    @property
    def captures(self) -> list[SymbolicTensor]:
        return captures_of([self.given])

    def bind(self, values: dict[int, Array]) -> Seed:
        return dataclasses.replace(self, given=self.given.bind(values)) if self.captures else self

    def generator(self, run: Run, node: Node) -> np.random.Generator:
        """Without a seed, the numbers of DataLoader workers follow from the one that they share."""
        if self not in run.memo:
            run.memo[self] = [run.common_seed[1] if run.common_seed else self.runs, 0]
            self.runs += 1
        run.memo[self][1] += 1
        if self.given is not None:
            key = [self.given, self.global_seed or 0]
        elif self.global_seed is not None:
            key = [self.number, self.global_seed]
        elif run.common_seed and self.process == os.getpid():  # Each worker made its own.
            key = [len(node.upstream()), run.common_seed[0]]
        else:
            key = [self.entropy, run.common_seed[0] if run.common_seed and self.renewed else 0]
        if self.renewed:
            key += run.memo[self]
        return np.random.default_rng([number % 2**64 for number in key])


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
    capacity: int
    seed: Seed

    def check(self) -> None:
        if isinstance(self.capacity, int) and self.capacity <= 0 and self.capacity != UNKNOWN:
            raise invalid(
                f"`buffer_size` must be positive or UNKNOWN_CARDINALITY, not {self.capacity}."
            )

    def stream(self, run: Run) -> Stream:
        generator = self.seed.generator(run, self)
        # Between elements the pools hold one fewer than the capacity: the next one joins the draw.
        room = sys.maxsize if self.capacity == UNKNOWN else self.capacity - 1
        cursor, held = Cursor(self.source.stream(run)), 0
        pools: list[list[Any]] = []
        while item := cursor.take(room - held or _LENGTH):
            if isinstance(item, OpError):
                yield item
                continue
            columns = list(map(_loose, item.columns))
            if held < room:
                for pool, values in zip(
                    pools := pools or [[] for _ in columns], columns, strict=True
                ):
                    pool += values
                held += item.count
                continue
            # One float for each element, so that the order does not depend on the blocks' lengths.
            draws = (generator.random(item.count) * self.capacity).astype(np.int64).tolist()
            for pool, values in zip(pools, columns, strict=False):
                for index, drawn in enumerate(draws):
                    if drawn < room:
                        values[index], pool[drawn] = pool[drawn], values[index]
            yield Block(item.count, list(map(_column, columns)))
        order = generator.permutation(held)
        for start in range(0, held, _LENGTH):
            part = order[start : start + _LENGTH].tolist()
            yield Block(len(part), [_column([pool[index] for index in part]) for pool in pools])


@dataclass(eq=False)
class Sample(Node):
    sources: list[Node]
    weights: list[float]
    stop_on_empty: bool
    seed: Seed

    def size(self) -> int:
        return INFINITE if all(each.size() == INFINITE for each in self.sources) else UNKNOWN

    def stream(self, run: Run) -> Stream:
        generator = self.seed.generator(run, self)
        cursors = [Cursor(source.stream(run)) for source in self.sources]
        weights = np.array(self.weights, np.float64)
        while weights.any():
            for index in generator.choice(len(weights), _LENGTH, p=weights / weights.sum()):
                if item := cursors[index].take(1):
                    yield item
                elif self.stop_on_empty:
                    return
                else:
                    weights[index] = 0
                    break
