"""The steps that pass elements on, or leave them out, without a function."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tfcompat._data import runs
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import INFINITE, UNKNOWN, Node, Separable, Share, Step, positive
from tfcompat._data.runs import Run
from tfcompat._data.shuffling import Shuffle
from tfcompat._data.sources import Single
from tfcompat._graph import batches, workers
from tfcompat._graph.apply import invalid
from tfcompat.errors import FailedPreconditionError, OpError

_MOST_EMPTY_PASSES = 1000


def share_size(size: int, count: int, index: int, length: int) -> int:
    """How many of `size` elements one of `count` takers gets, if each takes `length` in turn."""
    if size < 0:
        return size
    rounds, rest = divmod(size, count * length)
    return rounds * length + min(max(rest - index * length, 0), length)


def _workers() -> int:
    return getattr(workers.info(), "num_workers", 0)


@dataclass(eq=False)
class Shard(Step):
    count: int
    index: int
    length: int = 1
    """So many consecutive elements go to one shard."""
    workers: int = field(default_factory=_workers)
    """Of the DataLoader in which it was made."""

    def check(self) -> None:
        positive(num_shards=self.count)
        known = isinstance(self.count, int) and isinstance(self.index, int)
        if known and not 0 <= self.index < self.count:
            raise invalid(f"`index` must be between 0 and {self.count - 1}, not {self.index}.")

    def _agree(self, run: Run) -> None:
        """Whoever reads the other shards must draw the same numbers on the way here."""
        if run.salt and self.count > 1:
            shared = run.salt.shared or self.count != self.workers
            run.salt = run.salt._replace(worker=0, shared=shared)

    def start(self, run: Run) -> Sequence[Node]:
        self._agree(run)
        return self.inputs

    def stream(self, run: Run) -> Stream:
        self._agree(run)
        at = run.state(seen=0)
        for item in runs.salted(run.read(self.source)):
            if isinstance(item, OpError):
                yield item
                continue
            if self.length == 1:
                kept = item.cut((self.index - at.seen) % self.count, None, self.count)
            else:
                owners = np.arange(at.seen, at.seen + item.count) // self.length % self.count
                kept = item.pick(np.flatnonzero(owners == self.index))
            at.seen += item.count
            if kept.count:
                yield kept

    def size(self) -> int:
        return share_size(self.source.cardinality, self.count, self.index, self.length)


@dataclass(eq=False)
class Take(Step):
    count: int
    stops_early = True

    def start(self, run: Run) -> Sequence[Node]:
        return self.inputs if self.count else []

    def stream(self, run: Run) -> Stream:
        at = run.state(left=self.count)
        while at.left:
            item = run.read(self.source).take(at.left if at.left > 0 else sys.maxsize)
            if item is None:
                return
            if isinstance(item, Block):
                at.left -= item.count
                if not at.left:
                    item = item.pick(np.arange(item.count))  # A view would keep the rest alive.
            yield item

    def size(self) -> int:
        size = self.source.cardinality
        if size == UNKNOWN or self.count < 0:
            return size
        return self.count if size == INFINITE else min(size, self.count)

    def pass_on(self, share: Share) -> Share | None:
        return share if self.count < 0 else share._replace(run=share.run or 1, exact=True)

    def on_share(self, inputs: list[Node], share: Share) -> Node:
        count = share_size(self.count, share.workers, share.worker, share.run or 1)
        return Take(self.spec, inputs[0], count)


@dataclass(eq=False)
class Skip(Step):
    count: int

    def stream(self, run: Run) -> Stream:
        at = run.state(left=self.count)
        for item in run.read(self.source) if self.count >= 0 else ():
            if isinstance(item, OpError) or not at.left:
                yield item
            elif item.count > at.left:
                rest, at.left = item.cut(at.left), 0
                yield rest
            else:
                at.left -= item.count

    def size(self) -> int:
        size = self.source.cardinality
        return size if size < 0 else 0 if self.count < 0 else max(size - self.count, 0)


@dataclass(eq=False)
class Repeat(Step):
    """TensorFlow fuses it with a shuffle before it, which shows in two ways."""

    count: int
    restarts = True

    def start(self, run: Run) -> Sequence[Node]:
        return self.inputs if self.count else []

    def stream(self, run: Run) -> Stream:
        if isinstance(self.source, Single):
            yield from self.source.copies(self.count, run)
            return
        fused = isinstance(self.source, Shuffle)
        at = run.state(done=0, last_filled=-1)
        while at.done != self.count:
            for item in run.read(self.source):
                if isinstance(item, Block):
                    at.last_filled = at.done
                yield item
            run.readers.clear()
            patience = _MOST_EMPTY_PASSES if fused and at.last_filled >= 0 else 0
            if self.count < 0 and at.done - at.last_filled > patience:
                return
            at.done += 1
        if self.count > 1 and not fused and self.draws:
            run.read(self.source)  # TensorFlow starts one pass more, and so uses up its seeds.

    def size(self) -> int:
        size = self.source.cardinality
        if not size or not self.count:
            return 0
        return INFINITE if self.count < 0 else size if size < 0 else size * self.count

    def pass_on(self, share: Share) -> Share | None:
        if share.exact or (share.run and self.count >= 0):
            return None
        return share._replace(run=None)


@dataclass(eq=False)
class Unique(Step):
    def stream(self, run: Run) -> Stream:
        source, seen = run.read(self.source), run.state(seen={}).seen
        for item in source:
            if isinstance(item, OpError):
                yield item
                continue
            new = []
            for index, array in enumerate(batches.items(item.columns[0])):
                if (key := (array.shape, *array.ravel().tolist())) not in seen:
                    seen[key] = None
                    new.append(index)
            if new:
                yield item.pick(np.array(new))


@dataclass(eq=False)
class IgnoreErrors(Separable):
    log_warning: bool

    def stream(self, run: Run) -> Stream:
        for item in run.read(self.source):
            if isinstance(item, Block):
                yield item
            elif self.log_warning:
                warnings.warn(f"Ignored {type(item).__name__}: {item}", RuntimeWarning, 1)


@dataclass(eq=False)
class Counted(Step):
    """A dataset whose cardinality the user has stated."""

    count: int
    checked: bool = True
    title = "AssertCardinality"

    def stream(self, run: Run) -> Stream:
        if not self.checked:
            yield from run.read(self.source)
            return
        at, source = run.state(seen=0), run.read(self.source)
        while item := source.take(self.count - at.seen if self.count > at.seen else sys.maxsize):
            at.seen += item.count if isinstance(item, Block) else 0
            if 0 <= self.count < at.seen:
                break
            yield item
        if at.seen != self.count:
            found = "more" if at.seen > self.count >= 0 else at.seen
            message = f"The dataset was stated to have {self.count} elements, but has {found}."
            run.end()
            yield FailedPreconditionError(None, None, message)

    def size(self) -> int:
        return self.count
