"""The sources that read no file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._api.control.python_calls import as_op_error
from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import INFINITE, Node, Run
from tfcompat._graph import batches
from tfcompat._graph.apply import invalid
from tfcompat._graph.tracing import eagerly
from tfcompat._values import arrays

_LENGTH = 1024


@dataclass(eq=False)
class Range(Node):
    start: int
    stop: int | None
    """None counts for ever."""
    step: int

    def check(self) -> None:
        if self.step == 0 and self.stop is not None:
            raise invalid("`step` must be a non-zero integer.")

    def stream(self, run: Run) -> Stream:
        size, done = self.size(), 0
        while done != size:
            count = _LENGTH if size == INFINITE else min(_LENGTH, size - done)
            numbers = np.arange(done, done + count, dtype=np.int64) * self.step + self.start
            yield Block(count, [arrays.cast(numbers, self.spec.dtype)])
            done += count

    def size(self) -> int:
        return INFINITE if self.stop is None else max(-((self.start - self.stop) // self.step), 0)


@dataclass(eq=False)
class Single(Node):
    row: list[Any]
    title = "Tensor"

    def copies(self, count: int) -> Stream:
        """The element so many times, or for ever."""
        fitting = batches.SMALL_BYTES * 16 // (sum(map(batches.size_of, self.row)) + 1)
        while count:
            length = min(max(fitting, 1), _LENGTH if count < 0 else min(count, _LENGTH))
            yield Block(length, [[part] * length for part in self.row])
            count -= length

    def stream(self, run: Run) -> Stream:
        yield blocks.of_row(self.row)

    def size(self) -> int:
        return 1


@dataclass(eq=False)
class Generated(Node):
    generator: Callable[..., Iterable[Any]]
    arguments: list[Any]
    title = "FlatMap"

    def stream(self, run: Run) -> Stream:
        elements = None
        while True:
            try:
                with eagerly():
                    if elements is None:
                        elements = iter(self.generator(*map(arrays.export, self.arguments)))
                    element = next(elements)
            except StopIteration:
                return
            except Exception as error:
                yield as_op_error(error)
                return
            yield self._converted(element)

    def _converted(self, element: Any) -> Any:
        try:
            with eagerly():
                return blocks.of_row(structure.row_like(self.spec, element))
        except (TypeError, ValueError, OverflowError) as error:
            return invalid(f"The generator yielded an element that does not fit. {error}")
