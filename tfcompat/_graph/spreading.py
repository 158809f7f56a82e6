"""Runs a heavy batch in pieces that fit the cache, on several threads if that proves faster.

Nodes that keep state, such as random ops, get the whole batch, in order. The stages between them
do not, so neither the results nor their order depend on how the work was shared out.
"""

from __future__ import annotations

import collections
import contextvars
import functools
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph import batches, registry
from tfcompat._graph.batches import Column, Counting, Same
from tfcompat._graph.executor import Plan, TooLarge
from tfcompat._graph.program import Node, Program, Value
from tfcompat._values.uncut import Uncut
from tfcompat.backends import get_threads
from tfcompat.backends._selection import cores
from tfcompat.plugin import Array

PIECE_BYTES = 4 << 20
"""What the largest value of a piece should take."""
_HEAVY_SECONDS = 0.002  # Starting a thread takes a twentieth of it.
_LEAST_PIECE = 4  # Each piece costs some Python for each op.
_TRIAL_EVERY = 6  # batches, or more the more that a trial loses

Piece = tuple[int, list[Column]]
"""A number of consecutive elements, and their results."""

_inside: contextvars.ContextVar[bool] = contextvars.ContextVar("inside", default=False)


@functools.cache
def _keep_freed_memory() -> None:
    """Have glibc reuse the memory of past batches, whose page faults cost a fifth of the time.

    It hands freed memory back to the system once that is twice the largest block that it has
    freed, up to 32 MiB. So free one of about that size, which is never touched.
    """
    np.empty(31 << 20, np.uint8)


def _keeps_state(node: Node) -> bool:
    parts = [node, *(each for body in node.bodies for each in body.walk())]
    return any(n.definition and "cell" in registry.keywords(n.definition.compute) for n in parts)


def _stages(program: Program) -> list[Program]:
    """The odd ones have the nodes that keep state. All others come as late as they can."""
    ready: dict[Value, int] = {}
    places: dict[Node, int] = {}
    for node in program.nodes:
        place = max((ready.get(value, 0) for value in node.inputs), default=0)
        if _keeps_state(node):
            place = places[node] = place | 1
        else:
            place += place & 1
        ready.update(dict.fromkeys(node.outputs, place))
    last = max(places.values(), default=-1) + 1
    wanted = dict.fromkeys(program.outputs, last)
    for node in reversed(program.nodes):
        if node not in places:
            places[node] = min((wanted.get(v, last) for v in node.outputs), default=last) & ~1
        for value in node.inputs:
            wanted[value] = min(wanted.get(value, last), places[node])
    stages = [Program([], [], []) for _ in range(last + 1)]
    for node in program.nodes:
        stages[places[node]].nodes.append(node)
    stages[last].outputs, later = program.outputs, set[Value]()
    for stage in reversed(stages):
        made = [value for node in stage.nodes for value in node.outputs if value in later]
        stage.outputs = stage.outputs or made
        stage.parameters = list(dict.fromkeys(stage.free_values()))
        later.update(stage.parameters)
    return stages


def _cut(value: Any, start: int, stop: int) -> Any:
    if type(value) is Uncut:
        ((data, bounds),) = value.spans
        return Uncut([(data, bounds[start:stop])], stop - start)
    if type(value) is Counting:
        return Counting(value[start:stop])
    return value if type(value) is Same else value[start:stop]


def _joined(pieces: Sequence[tuple[int, Any]]) -> Any:
    columns = [batches.as_column(value, length) for length, value in pieces]
    large = any(batches.weight(each) > len(each) * batches.SMALL_BYTES for each in columns)
    return batches.join_columns(list(map(batches.items, columns)) if large else columns)


def _on_threads(jobs: Sequence[Callable[[], Any]], count: int) -> list[Any]:
    """The results of `jobs`. This thread works too, and no other outlives the call."""
    results: list[Any] = [None] * len(jobs)
    failures: list[BaseException] = []
    waiting = iter(range(len(jobs)))

    def work() -> None:
        _inside.set(True)
        try:
            with np.errstate(all="ignore"):
                while not failures and (index := next(waiting, None)) is not None:
                    results[index] = jobs[index]()
        except BaseException as error:
            failures.append(error)

    runs = [contextvars.copy_context().run for _ in range(min(count, len(jobs)))]
    others = [threading.Thread(target=run, args=[work], daemon=True) for run in runs[1:]]
    for thread in others:
        thread.start()
    runs[0](work)
    if not any(isinstance(each, KeyboardInterrupt) for each in failures):
        for thread in others:
            thread.join()
    try:
        if failures:  # Ctrl-C comes before any error.
            raise max(failures, key=lambda each: not isinstance(each, Exception))
    finally:
        failures.clear()  # It would be a cycle, through the traceback.
    return results


def _most_threads() -> int:
    return 1 if _inside.get() else get_threads() or cores()


def stacked(arrays: list[Array]) -> Array:
    """`batches.stack`, with a share for each thread if there is much to copy."""
    first, count = arrays[0], len(arrays)
    threads = min(count * first.nbytes // PIECE_BYTES, count)
    if threads < 2 or not first.ndim or first.dtype.hasobject or _most_threads() < 2:
        return batches.stack(arrays)
    result = np.empty((count, *first.shape), first.dtype)

    def copy(start: int, stop: int) -> None:
        np.concatenate(arrays[start:stop], out=result[start:stop].reshape(-1, *first.shape[1:]))

    spans = _spans(count, count // threads, 1)
    _on_threads([functools.partial(copy, *span) for span in spans], _most_threads())
    return result


class Pace:
    """What earlier batches of a program have shown, in this pass and in those before."""

    def __init__(self) -> None:
        self.widest = 0
        """The bytes for each element of the largest value in the last batch."""
        # For an element, without threads and with. The lesser of two is proof against a stall.
        self._seconds = [collections.deque([0.0], 2), collections.deque([0.0], 2)]
        self._length, self._since_trial, self._has_tried = 0, 0, False

    def threads(self, length: int) -> int:
        """Code that holds the GIL is slower on threads, so each way gets its trials."""
        alone, together = map(min, map(tuple, self._seconds))
        if alone * length < _HEAVY_SECONDS or (most := _most_threads()) == 1:
            return 1
        loss = abs(alone - together) / (min(alone, together) or math.inf)
        # The first times are of small, cold batches, and so say nothing of the loss.
        is_trial = self._since_trial >= _TRIAL_EVERY * (1 + 8 * loss * self._has_tried)
        self._since_trial = 0 if is_trial else self._since_trial + 1
        self._has_tried |= is_trial
        return most if (together < alone) != is_trial else 1

    def note(self, threads: int, length: int, seconds: float) -> None:
        if 2 * length >= self._length:  # What is left at the end of a file is no measure.
            self._seconds[threads > 1].append(seconds / length)
        self._length = length


def _spans(length: int, size: int, threads: int) -> Iterator[tuple[int, int]]:
    """Pieces get shorter towards the end, so that the threads finish together."""
    start = 0
    while (left := length - start) > 0:
        share = max(left // threads, size // 3, 1) if threads > 1 else size
        yield start, (start := start + min(size, share, left))


class Spreader:
    """Runs batches of a plan that is `batchable`."""

    def __init__(self, plan: Plan, pace: Pace | None = None) -> None:
        self.plan, self.pace = plan, pace or Pace()

    @functools.cached_property
    def _stages(self) -> list[Plan]:
        return [Plan(stage, self.plan.state) for stage in _stages(self.plan.program)]

    def _in_pieces(self, stage: Plan, length: int, inputs: list[Any], threads: int) -> list[Any]:
        size = max(PIECE_BYTES // ((stage.widest or self.pace.widest) + 1), _LEAST_PIECE)
        spans = _spans(length, min(size, length // threads + 1), threads)

        def job(start: int, stop: int) -> tuple[int, Sequence[Any]]:
            return stop - start, stage.batch(stop - start, [_cut(x, start, stop) for x in inputs])

        return _on_threads([functools.partial(job, *span) for span in spans], threads)

    def _spread(self, length: int, inputs: Sequence[Any], threads: int) -> list[Any]:
        _keep_freed_memory()
        values = dict(zip(self.plan.program.inputs, inputs, strict=True))
        *earlier, last = self._stages
        for place, stage in enumerate(earlier):
            given = [values[value] for value in stage.program.inputs]
            if place & 1 or all(type(each) is Same for each in given):
                results = stage.batch(length, given)
            else:
                lengths, rows = zip(*self._in_pieces(stage, length, given, threads), strict=True)
                results = [
                    _joined(list(zip(lengths, x, strict=True))) for x in zip(*rows, strict=True)
                ]
            values.update(zip(stage.program.outputs, results, strict=True))
        pieces = self._in_pieces(last, length, [values[v] for v in last.program.inputs], threads)
        self.pace.widest = max(stage.widest for stage in self._stages)
        return pieces

    def _run(self, length: int, inputs: Sequence[Any]) -> list[Any]:
        threads, start = self.pace.threads(length), time.perf_counter()
        if threads > 1 or self.pace.widest * length > PIECE_BYTES:
            pieces = self._spread(length, inputs, threads)
        else:
            pieces = [(length, self.plan.batch(length, inputs))]
            self.pace.widest = self.plan.widest
        self.pace.note(threads, length, time.perf_counter() - start)
        return pieces

    def attempt(self, length: int, inputs: Sequence[Any]) -> list[Piece] | None:
        """A batch's results; None, with all state as before, if it fails or is too large."""
        before = [cell.value for cell in self.plan.cells]
        try:
            with np.errstate(all="ignore"):
                pieces = self._run(length, inputs)
        except (errors.OpError, TooLarge):
            for cell, value in zip(self.plan.cells, before, strict=True):
                cell.value = value
            return None
        return [
            (count, [batches.as_column(x, count) for x in results]) for count, results in pieces
        ]
