"""The sources that read no file."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._api.control.python_calls import as_op_error
from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import INFINITE, Node
from tfcompat._data.runs import Run
from tfcompat._graph import batches
from tfcompat._graph.apply import invalid
from tfcompat._graph.tracing import eagerly
from tfcompat._values import arrays

_LENGTH = 1024

surroundings: ContextVar[Callable[[], contextlib.AbstractContextManager[Any]]] = ContextVar(
    "tfcompat_surroundings", default=contextlib.nullcontext
)
"""What is entered around each call of a user's generator."""


@dataclass(eq=False)
class Range(Node):
    first: int
    stop: int | None
    """None counts for ever."""
    step: int

    def check(self) -> None:
        if self.step == 0 and self.stop is not None:
            raise invalid("`step` must be a non-zero integer.")

    def stream(self, run: Run) -> Stream:
        size, at = self.cardinality, run.state(done=0)
        while at.done != size:
            count = _LENGTH if size == INFINITE else min(_LENGTH, size - at.done)
            numbers = np.arange(at.done, at.done + count, dtype=np.int64) * self.step + self.first
            at.done += count
            yield Block(count, [arrays.cast(numbers, self.spec.dtype)])

    def size(self) -> int:
        return INFINITE if self.stop is None else max(-((self.first - self.stop) // self.step), 0)


@dataclass(eq=False)
class Single(Node):
    row: list[Any]
    title = "Tensor"

    def copies(self, count: int, run: Run) -> Stream:
        """The element so many times, or for ever."""
        at = run.state(left=count)
        fitting = batches.SMALL_BYTES * 16 // (sum(map(batches.size_of, self.row)) + 1)
        while at.left:
            length = min(max(fitting, 1), _LENGTH if count < 0 else min(at.left, _LENGTH))
            at.left -= length
            yield Block(length, [[part] * length for part in self.row])

    def stream(self, run: Run) -> Stream:
        if not run.ended:
            run.end()
            yield blocks.of_row(self.row)

    def size(self) -> int:
        return 1


@dataclass(eq=False)
class Generated(Node):
    generator: Callable[..., Iterable[Any]]
    given: list[Any]
    title = "FlatMap"
    is_repeatable = False
    calls_python = True

    def why_not_resumable(self, run: Run) -> str | None:
        return None if run.saved is None else "it is inside a Python generator"

    def stream(self, run: Run) -> Stream:
        elements, around = None, surroundings.get()
        run.state()
        while True:
            try:
                with eagerly(), around():
                    if elements is None:
                        elements = iter(self.generator(*map(arrays.export, self.given)))
                    element = next(elements)
            except StopIteration:
                return
            except Exception as error:
                failure = as_op_error(error)
                break
            yield self._converted(element)
        yield blocks.detached(failure)

    def _converted(self, element: Any) -> Any:
        try:
            with eagerly():
                return blocks.of_row(structure.row_like(self.spec, element))
        except (TypeError, ValueError, OverflowError) as error:
            return invalid(f"The generator yielded an element that does not fit. {error}")
