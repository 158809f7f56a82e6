"""The steps that apply a function to each element."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Row, Stream
from tfcompat._data.nodes import AUTOTUNE, Node, OneToOne, Separable, Step
from tfcompat._data.runs import Run
from tfcompat._data.tracing import Function
from tfcompat._graph import batches
from tfcompat._graph.apply import invalid
from tfcompat.errors import OpError
from tfcompat.plugin import Array


def check_parallelism(calls: Any) -> None:
    if isinstance(calls, int) and calls <= 0 and calls != AUTOTUNE:
        raise invalid(f"`num_parallel_calls` must be greater than zero or AUTOTUNE, not {calls}.")


@dataclass(eq=False)
class Map(OneToOne):
    function: Function
    parallel: int | None = None
    drains = True

    @property
    def title(self) -> str:
        return "ParallelMap" if self.parallel else "Map"

    def check(self) -> None:
        check_parallelism(self.parallel)

    @functools.cached_property
    def _fused(self) -> tuple[Node, Function]:
        """Maps in a row run as one function, from the input of the first."""
        source, earlier = self.source, []
        while type(source) is Map and self.function.batchable and source.function.batchable:
            earlier.append(source.function)
            source = source.source
        return source, self.function.after(earlier[::-1]) if earlier else self.function

    def start(self, run: Run) -> Sequence[Node]:
        return [self._fused[0]]

    def stream(self, run: Run) -> Stream:
        source, function = self._fused
        for outcome in function.outcomes(source, run, self.parallel):
            yield outcome if isinstance(outcome, OpError) else outcome[1]


def _mask(results: Block) -> Array:
    (column,) = map(batches.tidy, results.columns)
    if isinstance(column, list) or column.size != results.count:
        raise invalid("The predicate must return a scalar bool.")
    return column.reshape(-1)


@dataclass(eq=False)
class Filter(Separable):
    predicate: Function
    drains = True

    def stream(self, run: Run) -> Stream:
        for outcome in self.predicate.outcomes(self.source, run):
            if isinstance(outcome, OpError):
                yield outcome
            elif (mask := _mask(outcome[1])).all():
                yield outcome[0]
            elif mask.any():
                yield outcome[0].pick(np.flatnonzero(mask))


@dataclass(eq=False)
class TakeWhile(Step):
    predicate: Function
    drains = stops_early = True

    def stream(self, run: Run) -> Stream:
        for outcome in self.predicate.outcomes(self.source, run):
            if isinstance(outcome, OpError):
                yield outcome
            elif (mask := _mask(outcome[1])).all():
                yield outcome[0]
            else:
                run.end()
                if count := int(mask.argmin()):
                    yield outcome[0].cut(0, count)
                return


@dataclass(eq=False)
class Scan(Step):
    """`function` takes the state and an element, and returns the new state and an element."""

    function: Function
    initial: list[Any]
    state_spec: Any
    drains = True

    def stream(self, run: Run) -> Stream:
        call, at = self.function.caller(run), run.state(state=self.initial)
        source, count, length = run.read(self.source), len(self.initial), 1
        while item := source.take(length):
            if isinstance(item, OpError):
                yield item
                continue
            rows: list[Row] = []
            for row in item.rows():
                try:
                    results = call(*at.state, *row)
                except OpError as error:
                    failure = blocks.detached(error)
                else:
                    at.state = list(results[:count])
                    rows.append(results[count:])
                    continue
                if rows:
                    yield blocks.of_rows(rows)
                    rows = []
                yield failure
            if rows:
                if self.function.batchable and not self.function.must_wait(run):
                    size = sum(map(batches.size_of, rows[-1])) + batches.SMALL_BYTES
                    length = min(2 * length, blocks.BLOCK_BYTES // size + 1)
                yield blocks.of_rows(rows)

    def size(self) -> int:
        return self.source.cardinality


def checked_predicate(function: Function) -> Function:
    if not structure.is_scalar(function.spec, "bool"):
        raise ValueError(f"The predicate must return a scalar tf.bool, not {function.spec}.")
    return function
