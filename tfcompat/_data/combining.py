"""The steps that make one dataset of several, or several of one."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Cursor, Row, Stream
from tfcompat._data.nodes import INFINITE, UNKNOWN, Node, OneToOne, Separable, Share, Step, positive
from tfcompat._data.runs import Run
from tfcompat._data.tracing import Function
from tfcompat._graph.apply import invalid
from tfcompat._values import arrays, nest
from tfcompat.errors import OpError


@dataclass(eq=False)
class Zip(Node):
    sources: list[Node]
    stops_early = True

    def stream(self, run: Run) -> Stream:
        cursors = [run.read(source, slot) for slot, source in enumerate(self.sources)]
        while True:
            count = max(min(cursor.ready() for cursor in cursors), 1)
            items: list[Any] = []
            for cursor in cursors:
                items.append(cursor.take(count))
                if items[-1] is None and not run.strict:  # TensorFlow reads them all.
                    break
            end = items.index(None) if None in items else None
            failed = [item for item in items[:end] if isinstance(item, OpError)]
            if not failed and end is not None:
                return
            yield failed[0] if failed else Block(count, [c for item in items for c in item.columns])

    def size(self) -> int:
        sizes = [source.cardinality for source in self.sources]
        return UNKNOWN if UNKNOWN in sizes else min((s for s in sizes if s >= 0), default=INFINITE)


@dataclass(eq=False)
class Concatenate(Node):
    sources: list[Node]
    restarts = True

    def start(self, run: Run) -> Sequence[Node]:
        return self.sources[:1]

    def stream(self, run: Run) -> Stream:
        at = run.state(done=0)
        while at.done < len(self.sources):
            yield from run.read(self.sources[at.done], at.done)
            run.readers.clear()
            at.done += 1

    def size(self) -> int:
        sizes = [source.cardinality for source in self.sources]
        return INFINITE if INFINITE in sizes else UNKNOWN if UNKNOWN in sizes else sum(sizes)

    def pass_on(self, share: Share) -> Share | None:
        return None if share.run else share

    def on_share(self, inputs: list[Node], share: Share) -> Node:
        return Concatenate(self.spec, inputs)


@dataclass(eq=False)
class Choose(Step):
    """`source` gives the index of the dataset that each element comes from."""

    choices: list[Node]
    stop_on_empty: bool
    title = "DirectedInterleave"
    stops_early = True

    def stream(self, run: Run) -> Stream:
        indices, *cursors = (run.read(node, slot) for slot, node in enumerate(self.inputs))
        at = run.state(chosen=[], ended=[False] * len(cursors))
        while True:
            while at.chosen:
                index = at.chosen.pop()
                if not 0 <= index < len(cursors):
                    yield invalid(f"The choice {index} is not the index of one of the datasets.")
                elif at.ended[index]:
                    continue
                elif item := cursors[index].take(1):
                    yield item
                else:
                    at.ended[index] = True
                    if self.stop_on_empty or all(at.ended):
                        return
            more = next(indices, None)
            if more is None:
                return
            if isinstance(more, OpError):
                yield more
            else:
                at.chosen = np.ravel(more.columns[0]).tolist()[::-1]

    def size(self) -> int:
        return INFINITE if any(each.cardinality == INFINITE for each in self.choices) else UNKNOWN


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

    restarts = True

    @property
    def takes_turns(self) -> bool:
        return self.cycle > 1

    def check(self) -> None:
        positive(cycle_length=self.cycle, block_length=self.block)

    def stream(self, run: Run) -> Stream:
        datasets, readers = run.read(self.source), run.readers
        block = sys.maxsize if self.cycle == 1 else self.block
        at = run.state(slot=1, left=block, more=True)  # Slot 0 is the source's.
        while at.more or len(readers) > 1:
            settled = len(readers) > self.cycle or not at.more
            if self.cycle > 1 and settled and at.slot == 1 and at.left == block:
                yield from self._whole_rounds([readers[slot] for slot in sorted(readers)[1:]])
            while at.slot not in readers and at.more:
                item = datasets.take(1)
                if isinstance(item, OpError):
                    yield item
                elif item is None:
                    at.more = False
                else:
                    run.read(item.first()[0].item(), at.slot)
            while at.left and at.slot in readers:
                item = readers[at.slot].take(at.left)
                if item is None:
                    del readers[at.slot]
                else:
                    at.left -= item.count if isinstance(item, Block) else self.errors_count
                    yield item
            at.slot, at.left = at.slot % self.cycle + 1, block

    def _whole_rounds(self, cursors: list[Cursor]) -> Stream:
        """As many rounds as the open datasets have elements at hand for, as one block."""
        while rounds := min(cursor.ready() for cursor in cursors) // self.block:
            taken: list[Any] = [cursor.take(rounds * self.block) for cursor in cursors]
            joined = blocks.join(taken)
            order = np.arange(joined.count).reshape(len(cursors), rounds, self.block)
            yield joined.pick(order.swapaxes(0, 1).reshape(-1))

    def size(self) -> int:
        # TensorFlow takes these two kinds to be endless if their source is.
        trusted = self.errors_count or any(type(each) is Group for each in self.source.inputs)
        return INFINITE if trusted and self.source.cardinality == INFINITE else UNKNOWN

    def pass_on(self, share: Share) -> Share | None:
        if 0 <= self.source.cardinality < share.workers:  # Too few to go round.
            return None
        return super().pass_on(share)


@dataclass(eq=False)
class Rows(Node):
    """Elements in memory."""

    block: Block

    def stream(self, run: Run) -> Stream:
        if not run.ended:
            run.end()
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
        span, leaves = (self.length - 1) * self.stride + 1, self.source.leaves

        def window(held: Block, start: int) -> Block:
            part = held.cut(start, start + span, self.stride)
            windows = (Rows(spec, Block(part.count, part.columns[at])) for spec, at in leaves)
            return blocks.of_row(list(map(arrays.box, windows)))

        # The elements in `pieces`, the first of the next window, and whether more may come.
        at, source = run.state(pieces=[], count=0, start=0, more=True), run.read(self.source)
        while True:
            least = span if at.more or self.drop_remainder else 1
            if at.start + least <= at.count:
                at.pieces = [held := blocks.join(at.pieces)]
                while at.start + least <= at.count:
                    at.start += self.shift
                    yield window(held, at.start - self.shift)
            if not at.more:
                return
            if at.start and at.pieces:
                at.pieces = [blocks.join(at.pieces).cut(at.start)] if at.start < at.count else []
                at.count, at.start = max(at.count - at.start, 0), max(at.start - at.count, 0)
            item = next(source, None)
            if isinstance(item, OpError):
                yield item
            elif item is None:
                at.more = False
            else:
                at.pieces.append(Block(item.count, item.columns))
                at.count += item.count

    def size(self) -> int:
        size = self.source.cardinality
        if size < 0:
            return size
        starts = size - (self.length - 1) * self.stride if self.drop_remainder else size
        return max(-(-starts // self.shift), 0)


def window_spec(spec: Any) -> Any:
    return nest.map_structure(structure.DatasetSpec, spec)


@dataclass(eq=False)
class Keyed(OneToOne):
    """Pairs of an element's key and the element."""

    key: Function
    drains = True

    def stream(self, run: Run) -> Stream:
        for outcome in self.key.outcomes(self.source, run):
            if isinstance(outcome, OpError):
                yield outcome
            else:
                yield Block(outcome[0].count, [*outcome[1].columns, *outcome[0].columns])


@dataclass(eq=False)
class Group(Step):
    """Pairs of a key and a dataset of elements that have it. `source` is `Keyed`."""

    length: Function

    def stream(self, run: Run) -> Stream:
        length_of, source = self.length.caller(run), run.read(self.source)
        at = run.state(lengths={}, groups={})
        while item := source.take(1):
            if isinstance(item, OpError):
                yield item
                continue
            # A view would keep its block alive.
            given, *row = [part.copy() for part in item.first()]
            if (key := given.item()) not in at.groups:
                at.lengths[key], at.groups[key] = length_of(given)[0].item(), []
                positive(window_size=at.lengths[key])
            at.groups[key].append(row)
            if len(at.groups[key]) == at.lengths[key]:
                del at.lengths[key]
                yield self._window(key, at.groups.pop(key))
        for key in sorted(at.groups):
            yield self._window(key, at.groups.pop(key))

    def _window(self, key: int, rows: list[Row]) -> Block:
        window = Rows(self.source.spec[1], blocks.of_rows(rows))
        return blocks.of_row([np.array(key, np.int64), arrays.box(window)])

    def size(self) -> int:
        return INFINITE if self.source.cardinality == INFINITE else UNKNOWN
