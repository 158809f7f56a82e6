"""The steps that keep elements in memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from tfcompat._data import threads
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import AUTOTUNE, Node, OneToOne, Share
from tfcompat._data.runs import Run
from tfcompat._data.tracing import Function
from tfcompat._graph.apply import invalid


@dataclass(eq=False)
class Cache(OneToOne):
    """Keeps the first pass that reaches the end without an error."""

    kept: list[Block] | None = field(default=None, init=False, repr=False)

    def _forget_epoch(self, run: Run) -> None:
        """Workers may fill their caches in different epochs, and must still agree."""
        run.salt = run.salt and run.salt._replace(epoch=0, turn=0)

    def start(self, run: Run) -> Sequence[Node]:
        self._forget_epoch(run)
        return self.inputs if self.kept is None else []

    def stream(self, run: Run) -> Stream:
        self._forget_epoch(run)
        at = run.state(stored=self.kept, done=0, filling=[])
        if at.stored is not None:
            while at.done < len(at.stored):
                at.done += 1
                yield at.stored[at.done - 1]
            return
        for item in run.read(self.source):
            if not isinstance(item, Block):
                at.filling = None
            elif at.filling is not None:
                at.filling.append(item := Block(item.count, item.columns))
            yield item
        if self.kept is None:
            self.kept = at.filling

    @property
    def is_stored(self) -> bool:
        return self.kept is not None

    def pass_on(self, share: Share) -> Share | None:
        return None if self.is_stored else share


@dataclass(eq=False)
class Prefetch(OneToOne):
    depth: int
    drains = True

    def check(self) -> None:
        if isinstance(self.depth, int) and self.depth < AUTOTUNE:
            raise invalid(f"`buffer_size` must be >= 0 or AUTOTUNE, not {self.depth}.")

    def stream(self, run: Run) -> Stream:
        stream: Stream = run.read(self.source)
        depth = 2 if self.depth == AUTOTUNE else self.depth
        if depth and not (run.strict and self._would_draw(run)):
            stream = threads.ahead(stream, depth, lambda item: getattr(item, "count", 1))
        yield from stream

    def _would_draw(self, run: Run) -> bool:
        """Whether the numbers that later passes draw would depend on how far the thread got."""
        nodes = self.upstream()
        functions = (part for node in nodes for part in node.parts if isinstance(part, Function))
        again = any(node.restarts for node in nodes) and self.draws
        return again or any(function.must_wait(run) for function in functions)
