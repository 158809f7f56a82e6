"""Node: one step of a pipeline, apart from the user's handle on it."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tfcompat import errors
from tfcompat._data.blocks import Stream
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.registry import Cell
from tfcompat._values.tensor import EagerTensor, Tensor, TensorLike
from tfcompat.plugin import Array

AUTOTUNE = -1
INFINITE = -1
UNKNOWN = -2


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Run:
    """What the nodes share during one pass over a dataset.

    `common_seed` is set in a DataLoader's workers, which must all shuffle alike.
    """

    def __init__(self, common_seed: tuple[int, int] | None = None) -> None:
        self.common_seed = common_seed
        self.cells: dict[Operation, Cell] = {}
        self.memo: dict[Any, Any] = {}


class Share(NamedTuple):
    """One worker's part of the elements. With `run`, each gets so many consecutive ones in turn."""

    workers: int
    worker: int
    run: int | None = None


class Deferred:
    """An argument that depends on symbolic tensors, and has a value only when their graph runs."""

    @property
    def captures(self) -> list[SymbolicTensor]:
        raise NotImplementedError

    def bind(self, values: dict[int, Array]) -> Any:
        """What it is, given the array of each captured tensor by its `id`."""
        raise NotImplementedError


def captures_of(arguments: Iterable[Any]) -> list[SymbolicTensor]:
    found: list[SymbolicTensor] = []
    for argument in arguments:
        if isinstance(argument, Deferred):
            found += argument.captures
        elif isinstance(argument, list):
            found += captures_of(argument)
        elif isinstance(argument, SymbolicTensor):
            found.append(argument)
    return list({id(tensor): tensor for tensor in found}.values())


def _bind(argument: Any, values: dict[int, Array]) -> Any:
    if isinstance(argument, Deferred):
        return argument.bind(values)
    if isinstance(argument, list):
        return [_bind(item, values) for item in argument]
    return values[id(argument)] if isinstance(argument, SymbolicTensor) else argument


def array_of(tensor: Tensor) -> Any:
    """A tensor's array, or the tensor itself if it has none yet."""
    if isinstance(tensor, EagerTensor):
        return np.asarray(tensor)
    value = static_value(tensor)
    return tensor if value is None else value


@dataclass(eq=False)
class _Integer(Deferred):
    tensor: SymbolicTensor

    @property
    def captures(self) -> list[SymbolicTensor]:
        return [self.tensor]

    def bind(self, values: dict[int, Array]) -> int:
        return int(values[id(self.tensor)].item())


def integer(value: Any, name: str) -> Any:
    """An integer argument, as an int or a `Deferred` one."""
    if isinstance(value, Tensor | TensorLike):
        tensor = convert_to_tensor(value) if isinstance(value, TensorLike) else value
        if not tensor.dtype.is_integer or tensor.shape.rank:
            raise ValueError(f"`{name}` must be an integer scalar, not {value!r}.")
        found = array_of(tensor)
        return _Integer(found) if isinstance(found, SymbolicTensor) else int(found)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return int(value)
    if not isinstance(value, int | np.integer | np.ndarray) or np.ndim(value):
        raise TypeError(f"`{name}` must be an integer, not {value!r}.")
    return int(value)


def positive(**arguments: Any) -> None:
    for name, value in arguments.items():
        if isinstance(value, int) and value <= 0:
            raise invalid(f"`{name}` must be greater than zero, not {value}.")


@functools.cache
def _argument_names(cls: Any) -> list[str]:
    return [each.name for each in dataclasses.fields(cls) if each.init and each.name != "spec"]


@dataclass(eq=False)
class Node(Deferred):
    """A source or a transformation. `spec` is the nest of the specs of its elements."""

    spec: Any
    _captures: list[SymbolicTensor] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._captures = captures_of(self._arguments().values())
        self.check()

    def _arguments(self) -> dict[str, Any]:
        cls: Any = type(self)
        return {name: getattr(self, name) for name in _argument_names(cls)}

    @property
    def captures(self) -> list[SymbolicTensor]:
        return self._captures

    def bind(self, values: dict[int, Array]) -> Node:
        if not self._captures:
            return self
        bound = {name: _bind(value, values) for name, value in self._arguments().items()}
        return type(self)(self.spec, **bound)

    def upstream(self) -> list[Node]:
        """This node, and all that it reads from."""
        found, pending = [], [self]
        while pending:
            found.append(pending.pop())
            for value in found[-1]._arguments().values():
                values = value if isinstance(value, list) else [value]
                pending += [each for each in values if isinstance(each, Node)]
        return found

    @property
    def title(self) -> str:
        """The word in the name of TensorFlow's class, which a dataset's repr shows."""
        return type(self).__name__

    def check(self) -> None:
        """Raise if an argument is wrong. It is called again when deferred ones have values."""

    def stream(self, run: Run) -> Stream:
        raise NotImplementedError

    def size(self) -> int:
        """The number of elements, INFINITE or UNKNOWN."""
        return UNKNOWN

    def split(self, share: Share) -> Node:
        """A share of the elements, taken as early as it can be, so that no work is done twice."""
        return Shard(self.spec, self, share.workers, share.worker, share.run or 1)


@dataclass(eq=False)
class Step(Node):
    """A node with one input."""

    source: Node

    def split_source(self, share: Share) -> Node:
        return dataclasses.replace(self, source=self.source.split(share))


@dataclass(eq=False)
class OneToOne(Step):
    """A step that gives an element for each that it reads."""

    def size(self) -> int:
        return self.source.size()

    def split(self, share: Share) -> Node:
        return self.split_source(share)


@dataclass(eq=False)
class Separable(Step):
    """A step that may give any number of elements for each that it reads."""

    def split(self, share: Share) -> Node:
        return super().split(share) if share.run else self.split_source(share)


@dataclass(eq=False)
class Shard(Step):
    count: int
    index: int
    length: int = 1
    """So many consecutive elements go to one shard."""
    process: int = field(default_factory=os.getpid)

    def check(self) -> None:
        positive(num_shards=self.count)
        known = isinstance(self.count, int) and isinstance(self.index, int)
        if known and not 0 <= self.index < self.count:
            raise invalid(f"`index` must be between 0 and {self.count - 1}, not {self.index}.")

    def stream(self, run: Run) -> Stream:
        seen = 0
        for item in self.source.stream(run):
            if isinstance(item, errors.OpError):
                yield item
                continue
            if self.length == 1:
                kept = item.cut((self.index - seen) % self.count, None, self.count)
            else:
                owners = np.arange(seen, seen + item.count) // self.length % self.count
                kept = item.pick(np.flatnonzero(owners == self.index))
            seen += item.count
            if kept.count:
                yield kept

    def size(self) -> int:
        size = self.source.size()
        if size < 0:
            return size
        rounds, rest = divmod(size, self.count * self.length)
        return rounds * self.length + min(max(rest - self.index * self.length, 0), self.length)


@dataclass(eq=False)
class Held(Node):
    """The dataset in a variant tensor."""

    handle: Any

    def bind(self, values: dict[int, Array]) -> Node:
        node: Node = values[id(self.handle)].item()
        return node
