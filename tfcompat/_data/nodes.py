"""Node: one step of a pipeline, apart from the user's handle on it."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tfcompat._data import structure
from tfcompat._data.blocks import Stream
from tfcompat._data.runs import Run
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._values.tensor import EagerTensor, Tensor, TensorLike
from tfcompat.backends._selection import cores as cores
from tfcompat.plugin import Array

AUTOTUNE = -1
INFINITE = -1
UNKNOWN = -2


class Share(NamedTuple):
    """One worker's part of the elements."""

    workers: int
    worker: int
    run: int | None = None
    """If given, the part must be as large as if each worker took so many elements in turn."""
    exact: bool = False
    """Whether it must be those very elements."""


class Deferred:
    """An argument that has a value only when a graph runs, if it is a template."""

    calls_python = False
    """Whether reading from it may wait for the user's code, so that it must not be read ahead."""

    @property
    def captures(self) -> list[SymbolicTensor]:
        raise NotImplementedError

    @property
    def is_template(self) -> bool:
        return bool(self.captures)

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


def _bind(argument: Any, values: dict[int, Array], bound: dict[Node, Node]) -> Any:
    if isinstance(argument, Node):
        return bound.get(argument, argument)
    if isinstance(argument, Deferred):
        return argument.bind(values)
    if isinstance(argument, list):
        return [_bind(item, values, bound) for item in argument]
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
    if not hasattr(value, "__index__") or np.ndim(value):  # JAX's and PyTorch's scalars have it.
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
    """A source or a transformation. `spec` is the nest of the specs of its elements.

    Nothing here recurses through the inputs, of which there may be thousands in a row.
    """

    spec: Any

    def __post_init__(self) -> None:
        flat = self.flat_arguments()
        self.origin: Node | None = None
        """The template that it was bound from."""
        self.parts = [each for each in flat if isinstance(each, Deferred)]
        """Its inputs, functions and seeds."""
        self.inputs = [each for each in self.parts if isinstance(each, Node)]
        self._captures = captures_of(flat)
        self._is_template = bool(self._captures) or any(each.is_template for each in self.parts)
        self.draws: bool = any(getattr(each, "draws", False) for each in self.parts)
        """Whether it, or a node that it reads from, has a seed."""
        self.calls_python: bool = self.calls_python or any(x.calls_python for x in self.parts)
        self.check()
        self.cardinality = UNKNOWN if self._captures else self.size()

    def arguments(self) -> dict[str, Any]:
        cls: Any = type(self)
        return {name: getattr(self, name) for name in _argument_names(cls)}

    def flat_arguments(self) -> list[Any]:
        values = self.arguments().values()
        return [each for value in values for each in (value if type(value) is list else [value])]

    @property
    def captures(self) -> list[SymbolicTensor]:
        return self._captures

    @property
    def is_template(self) -> bool:
        return self._is_template

    def bind(self, values: dict[int, Array]) -> Node:
        bound: dict[Node, Node] = {}
        for node in self._templates:
            bound[node] = node.bind_alone(values, bound)
        return bound.get(self, self)

    @functools.cached_property
    def _templates(self) -> list[Node]:
        return [node for node in self.upstream() if node.is_template]

    def bind_alone(self, values: dict[int, Array], inputs: dict[Node, Node]) -> Node:
        given = self.arguments().items()
        return self.bound_to({name: _bind(value, values, inputs) for name, value in given})

    def bound_to(self, arguments: dict[str, Any]) -> Node:
        node = type(self)(self.spec, **arguments)
        node.origin = self
        return node

    def upstream(self) -> list[Node]:
        """All the nodes that this reads from, and itself, each after its inputs."""
        found: dict[Node, None] = {}
        pending = [(self, False)]
        while pending:
            node, ready = pending.pop()
            if ready:
                found[node] = None
            elif node not in found:
                pending += [(node, True), *((each, False) for each in reversed(node.inputs))]
        return list(found)

    @functools.cached_property
    def leaves(self) -> list[tuple[Any, slice]]:
        return self.origin.leaves if self.origin else structure.by_leaf(self.spec)

    @property
    def title(self) -> str:
        """The word in the name of TensorFlow's class, which a dataset's repr shows."""
        return type(self).__name__

    def check(self) -> None:
        """Raise if an argument is wrong. It is called again when deferred ones have values."""

    def start(self, run: Run) -> Sequence[Node]:
        """Draw this pass's seeds. Return the inputs that TensorFlow starts at the same time."""
        return self.inputs

    def stream(self, run: Run) -> Stream:
        """A generator, so that nothing is opened before it is needed."""
        raise NotImplementedError

    @property
    def drains(self) -> bool:
        """Whether the stream has nothing to remember, once it has given all that it has read."""
        return False

    @property
    def forks(self) -> bool:
        return len(self.inputs) > 1 and self.origin is None

    @property
    def restarts(self) -> bool:
        """Whether it may make several passes that run the same functions."""
        return False

    @property
    def stops_early(self) -> bool:
        """Whether it may leave a pass over an input unfinished."""
        return False

    @property
    def takes_turns(self) -> bool:
        """Whether it reads in turn from passes that run the same functions."""
        return False

    def why_not_resumable(self, run: Run) -> str | None:
        """What a new stream on a copy of this run would lack."""
        return None

    def size(self) -> int:
        """The number of elements, INFINITE or UNKNOWN. It is kept as `cardinality`."""
        return UNKNOWN

    def pass_on(self, share: Share) -> Share | None:
        """The share of its inputs that gives this share of its elements, if there is one."""
        return None

    def on_share(self, inputs: list[Node], share: Share) -> Node:
        """The same step, on the shares of its inputs that `pass_on` asked for."""
        raise NotImplementedError

    @property
    def is_repeatable(self) -> bool:
        """Whether every process gets the same elements from the same inputs, functions aside."""
        return True

    @property
    def is_stored(self) -> bool:
        """Whether its elements are fixed, whatever its inputs would give."""
        return False


@dataclass(eq=False)
class Step(Node):
    """A node with one input."""

    source: Node

    def on_share(self, inputs: list[Node], share: Share) -> Node:
        return dataclasses.replace(self, source=inputs[0])


@dataclass(eq=False)
class OneToOne(Step):
    """A step that gives an element for each that it reads."""

    def size(self) -> int:
        return self.source.cardinality

    def pass_on(self, share: Share) -> Share | None:
        return share


@dataclass(eq=False)
class Separable(Step):
    """A step that may give any number of elements for each that it reads."""

    def pass_on(self, share: Share) -> Share | None:
        return None if share.run else share


@dataclass(eq=False)
class Held(Node):
    """The dataset in a variant tensor."""

    handle: Any

    def bind_alone(self, values: dict[int, Array], inputs: dict[Node, Node]) -> Node:
        node: Node = values[id(self.handle)].item()
        return node


@dataclass(eq=False)
class Restructured(OneToOne):
    """The same tensors, in another nest."""

    def stream(self, run: Run) -> Stream:
        yield from run.read(self.source)
