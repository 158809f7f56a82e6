"""A pass over a pipeline: a tree of readers, each with its node's place in the data."""

from __future__ import annotations

import contextvars
import itertools
import sys
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any, Protocol

from tfcompat._data import threads
from tfcompat._data.blocks import Block, Cursor, Stream
from tfcompat._graph import workers
from tfcompat._graph.workers import Salt
from tfcompat.errors import OpError

# Each step calls the one before it. After so many, a new thread brings a new stack.
_STEPS_A_STACK = 48
SAVED = "saved"


class Readable(Protocol):
    """What a pass needs of a node."""

    draws: bool

    @property
    def drains(self) -> bool: ...

    @property
    def forks(self) -> bool: ...

    @property
    def restarts(self) -> bool: ...

    @property
    def stops_early(self) -> bool: ...

    @property
    def takes_turns(self) -> bool: ...

    def start(self, run: Run) -> Sequence[Readable]: ...

    def stream(self, run: Run) -> Stream: ...


class Run:
    """One node's part of a pass.

    A stream keeps its place in `state` and its inputs in `readers`, and brings both up to date
    before it yields. So a new stream on the same run goes on where the old one was.
    """

    def __init__(self, salt: Salt | None = None, outer: Run | None = None, slot: int = 0) -> None:
        self.salt = salt
        self.cells: dict[Any, dict[Any, Any]] = outer.cells if outer else {}
        """The state of the ops of the whole pass, by `branch`."""
        self.fork: Readable | None = None
        self.branch: tuple[Any, ...] = outer.branch if outer else ()
        """The way here. As in TensorFlow, a step that is used twice has two states."""
        if outer and outer.fork:
            self.branch += (outer.fork, slot)
        self.memo: dict[Any, Any] = outer.memo if outer else {}
        self.depth: int = outer.depth + 1 if outer else 1
        self.recurs: bool = bool(outer and outer.recurs)
        """Whether the functions before this step may run again after it, on another pass."""
        self.strict: bool = bool(outer and outer.strict)
        """Whether random ops that ran ahead of need would change the numbers of other elements."""
        self.readers: dict[int, Reader] = {}
        self.saved: SimpleNamespace | None = None
        self.opened = 0
        self.ended = False

    @property
    def is_saved(self) -> bool:
        """Whether the pass has been in a checkpoint."""
        return SAVED in self.memo

    def state(self, **initial: Any) -> Any:
        """The node's variables: numbers, arrays, blocks, and lists and dicts of them."""
        if self.saved is None:
            self.saved = SimpleNamespace(**initial)
        return self.saved

    def read(self, node: Readable, slot: int = 0) -> Reader:
        """The reader in a slot. If there is none, a pass over `node` starts there."""
        if slot not in self.readers:
            self.open(node, slot).start()
        return self.readers[slot]

    def open(self, node: Readable, slot: int) -> Reader:
        self.opened += 1
        salt = self.salt and self.salt._replace(place=workers.mixed(self.salt.place, self.opened))
        reader = self.readers[slot] = Reader(node, Run(salt, self, slot))
        return reader

    def end(self) -> None:
        self.readers.clear()
        self.saved, self.ended = None, True


class Reader(Cursor):
    """A pass over a node: a stream, and a cursor on it."""

    def __init__(self, node: Readable, run: Run, ahead: Iterable[Block | OpError] = ()) -> None:
        self.node, self.run = node, run
        run.strict = run.strict or node.takes_turns or (run.recurs and node.stops_early)
        run.recurs = run.recurs or node.restarts
        run.fork = node if node.forks else None
        self._made = self._started()
        super().__init__(self._after(ahead))

    def _started(self) -> Stream:
        made = iter(()) if self.run.ended else self.node.stream(self.run)
        return made if self.run.depth % _STEPS_A_STACK else threads.elsewhere(made)

    def _after(self, ahead: Iterable[Block | OpError]) -> Stream:
        self._ahead = iter(ahead)
        return itertools.chain(self._ahead, self._made, iter(self.run.end, None))

    def start(self) -> Reader:
        """Draw the seeds of the steps that TensorFlow starts along with this one, in its order."""
        pending = [self]
        while pending:
            reader = pending.pop()
            if reader.node.draws:
                inputs = reader.node.start(reader.run)
                pending += [reader.run.open(node, slot) for slot, node in enumerate(inputs)][::-1]
        return self

    def settle(self, returned: Sequence[Block] = ()) -> list[Block | OpError]:
        """Gather all that is made and not yet taken, so that the run holds the rest of the place.

        A stream that reads ahead is told that its input has ended, and is then started again.
        """
        rest = [self._next.cut(self._start)] if isinstance(self._next, Block) else [self._next]
        ahead = [*returned, *filter(None, rest), *self._ahead]
        self._next, self._start = None, 0
        if self.node.drains and (source := self.run.readers.get(0)):
            vars(source)["take"] = lambda most: None
            try:
                ahead += self._made
            finally:
                del vars(source)["take"]
            self._made = self._started()
        self._stream = self._after(ahead)
        return ahead

    def __iter__(self) -> Reader:
        return self

    def __next__(self) -> Block | OpError:
        item = self.take(sys.maxsize)
        if item is None:
            raise StopIteration
        return item


_enclosing: contextvars.ContextVar[Run | None] = contextvars.ContextVar(
    "tfcompat_run", default=None
)


def read(node: Readable) -> Reader:
    """Start a pass. Inside a pipeline's function, its random ops go on from call to call."""
    return Reader(node, Run(None, _enclosing.get())).start()


def enclose(context: contextvars.Context) -> Run:
    """The run that a whole pipeline starts from, and with it what its functions read."""
    salted, top = context.get(workers.current), Run()
    top.depth, top.salt = 0, salted and salted[0]
    nested = Run(None, top)
    nested.recurs = True
    context.run(_enclosing.set, nested)
    return top


def salted_context(salt: Salt) -> contextvars.Context:
    """A context in which random ops take this salt."""
    context = contextvars.copy_context()
    context.run(workers.current.set, (salt, itertools.count()))
    return context


def salted(reader: Reader) -> Stream:
    """A reader's items, where its run has another salt than the steps after it."""
    if reader.run.salt is None:
        return reader
    context = salted_context(reader.run.salt)
    return iter(lambda: context.run(next, reader, None), None)
