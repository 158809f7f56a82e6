"""The steps that make one dataset of several, or several of one."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Cursor, Row, Stream
from tfcompat._data.nodes import INFINITE, UNKNOWN, Node, Run, Separable, Share, Step, positive
from tfcompat._data.tracing import Function
from tfcompat._graph.apply import invalid
from tfcompat._values import arrays, nest
from tfcompat.errors import OpError


@dataclass(eq=False)
class Zip(Node):
    sources: list[Node]

    def stream(self, run: Run) -> Stream:
        cursors = [Cursor(source.stream(run)) for source in self.sources]
        while True:
            count = max(min(cursor.ready() for cursor in cursors), 1)
            items: list[Any] = []
            for cursor in cursors:
                items.append(cursor.take(count))
                if items[-1] is None:
                    break
            failed = [item for item in items if isinstance(item, OpError)]
            if not failed and items[-1] is None:
                return
            yield failed[0] if failed else Block(count, [c for item in items for c in item.columns])

    def size(self) -> int:
        sizes = [source.size() for source in self.sources]
        return UNKNOWN if UNKNOWN in sizes else min((s for s in sizes if s >= 0), default=INFINITE)


@dataclass(eq=False)
class Concatenate(Node):
    sources: list[Node]

    def stream(self, run: Run) -> Stream:
        for source in self.sources:
            yield from source.stream(run)

    def size(self) -> int:
        sizes = [source.size() for source in self.sources]
        return INFINITE if INFINITE in sizes else UNKNOWN if UNKNOWN in sizes else sum(sizes)

    def split(self, share: Share) -> Node:
        if share.run:
            return super().split(share)
        return dataclasses.replace(self, sources=[source.split(share) for source in self.sources])


@dataclass(eq=False)
class Choose(Step):
    """`source` gives the index of the dataset that each element comes from."""

    choices: list[Node]
    stop_on_empty: bool

    def stream(self, run: Run) -> Stream:
        cursors = [Cursor(choice.stream(run)) for choice in self.choices]
        ended = set()
        for row in blocks.rows_of(self.source.stream(run)):
            if isinstance(row, OpError):
                yield row
            elif not 0 <= (index := row[0].item()) < len(cursors):
                yield invalid(f"The choice {index} is not the index of one of the datasets.")
            elif item := cursors[index].take(1):
                yield item
            else:
                ended.add(index)
                if self.stop_on_empty or len(ended) == len(cursors):
                    return


@dataclass(eq=False)
class Interleave(Separable):
    """The elements of the datasets that `source` gives, `block` at a time from `cycle` of them."""

    cycle: int
    block: int
    errors_count: bool = False
    """Whether an error takes an element's turn, as it does in TensorFlow's parallel version."""

    @property
    def title(self) -> str:
        plain = "FlatMap" if self.cycle == 1 else "Interleave"
        return "ParallelInterleave" if self.errors_count else plain

    def check(self) -> None:
        positive(cycle_length=self.cycle, block_length=self.block)

    def stream(self, run: Run) -> Stream:
        datasets = blocks.rows_of(self.source.stream(run))
        slots: list[Cursor | None] = [None] * self.cycle
        block = sys.maxsize if self.cycle == 1 else self.block
        more = True
        while more or any(slots):
            if len(slots) > 1 and not (more and None in slots):
                yield from self._whole_rounds(list(filter(None, slots)))
            for index, cursor in enumerate(slots):
                while cursor is None and more:
                    row = next(datasets, None)
                    if isinstance(row, OpError):
                        yield row
                    elif more := row is not None:
                        cursor = slots[index] = Cursor(row[0].item().stream(run))
                left = block
                while cursor and left:
                    item = cursor.take(left)
                    if item is None:
                        cursor = slots[index] = None
                    else:
                        left -= item.count if isinstance(item, Block) else self.errors_count
                        yield item

    def _whole_rounds(self, cursors: list[Cursor]) -> Stream:
        """As many rounds as the open datasets have elements at hand for, as one block."""
        while rounds := min(cursor.ready() for cursor in cursors) // self.block:
            taken: list[Any] = [cursor.take(rounds * self.block) for cursor in cursors]
            joined = blocks.join(taken)
            order = np.arange(joined.count).reshape(len(cursors), rounds, self.block)
            yield joined.pick(order.swapaxes(0, 1).reshape(-1))

    def split(self, share: Share) -> Node:
        if 0 <= self.source.size() < share.workers:  # Too few to go round.
            return Node.split(self, share)
        return super().split(share)


@dataclass(eq=False)
class Rows(Node):
    """Elements in memory."""

    block: Block

    def stream(self, run: Run) -> Stream:
        yield self.block

    def size(self) -> int:
        return self.block.count


@dataclass(eq=False)
class Window(Step):
    length: int
    shift: int
    stride: int
    drop_remainder: bool

    def check(self) -> None:
        positive(size=self.length, shift=self.shift, stride=self.stride)

    def stream(self, run: Run) -> Stream:
        span, leaves = (self.length - 1) * self.stride + 1, structure.by_leaf(self.source.spec)

        def window(held: Block, start: int) -> Block:
            part = held.cut(start, start + span, self.stride)
            windows = (Rows(spec, Block(part.count, part.columns[at])) for spec, at in leaves)
            return blocks.of_row(list(map(arrays.box, windows)))

        pieces: list[Block] = []
        count = start = 0  # The elements in `pieces`, and the first of the next window.
        for item in self.source.stream(run):
            if isinstance(item, OpError):
                yield item
            elif not pieces and start >= item.count:
                start -= item.count
            else:
                pieces.append(Block(item.count, item.columns))
                count += item.count
                if start + span <= count:
                    held = blocks.join(pieces)
                    while start + span <= count:
                        yield window(held, start)
                        start += self.shift
                    pieces = [held.cut(start)] if start < count else []
                    count, start = max(count - start, 0), max(start - count, 0)
        if pieces and not self.drop_remainder:
            held = blocks.join(pieces)
            yield from (window(held, first) for first in range(start, count, self.shift))

    def size(self) -> int:
        size = self.source.size()
        if size < 0:
            return size
        starts = size - (self.length - 1) * self.stride if self.drop_remainder else size
        return max(-(-starts // self.shift), 0)


def window_spec(spec: Any) -> Any:
    return nest.map_structure(structure.DatasetSpec, spec)


@dataclass(eq=False)
class Group(Step):
    """Pairs of a key and a dataset of elements that have it."""

    key: Function
    length: Function

    def stream(self, run: Run) -> Stream:
        length_of = self.length.caller(run)
        groups: dict[int, tuple[int, list[Row]]] = {}
        for keyed in self._keyed(run):
            if isinstance(keyed, OpError):
                yield keyed
                continue
            key, row = keyed
            if key not in groups:
                groups[key] = length_of(np.array(key, np.int64))[0].item(), []
                positive(window_size=groups[key][0])
            length, rows = groups[key]
            rows.append([array.copy() for array in row])  # A view would keep its block alive.
            if len(rows) == length:
                yield self._window(key, groups.pop(key)[1])
        for key in sorted(groups):
            yield self._window(key, groups[key][1])

    def _keyed(self, run: Run) -> Iterator[tuple[int, Row] | OpError]:
        for outcome in self.key.outcomes(self.source.stream(run), run):
            if isinstance(outcome, OpError):
                yield outcome
            else:
                keys = (key.item() for (key,) in outcome[1].rows())
                yield from zip(keys, outcome[0].rows(), strict=True)

    def _window(self, key: int, rows: list[Row]) -> Block:
        window = Rows(self.source.spec, blocks.of_rows(rows))
        return blocks.of_row([np.array(key, np.int64), arrays.box(window)])
