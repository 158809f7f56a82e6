"""An ONNX graph under construction, and the table of rules that add TensorFlow's ops to one.

A rule takes the graph, the node's inputs by position and the attrs that it needs by keyword. It
returns the name of each output, or raises `Declined`. It may add more than is needed: nodes that
repeat are shared, and those that nothing uses are not written.
"""

from __future__ import annotations

import collections
import contextlib
import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfcompat.plugin import Array, Node, Region, Value

Rule = TypeVar("Rule", bound=Callable[..., Any])

TYPES = {"float32": 1, "uint8": 2, "int32": 6, "int64": 7, "bool": 9}
"""The dtypes that onnxruntime has most kernels for, and ONNX's numbers for them."""
FLOATS, INTS = ("float32",), ("int32", "int64")
NUMBERS = FLOATS + INTS
END = 2**62
"""A bound past the end of any axis."""
SMALL_BYTES = 1 << 10

_RULES: dict[str, tuple[Callable[..., Any], tuple[str, ...], Collection[str]]] = {}
FUSIONS: dict[str, list[Callable[[Graph, Node], Any]]] = collections.defaultdict(list)
"""By op, functions that look back from a node for a better form than its rule's, or give None."""


class Declined(Exception):
    """A node has no translation."""


def need(condition: object) -> None:
    if not condition:
        raise Declined


def rule(*ops: str, types: Collection[str] = TYPES) -> Callable[[Rule], Rule]:
    """Enter the rule of some ops, for nodes whose attr T is among `types`."""

    def enter(function: Rule) -> Rule:
        code = function.__code__
        keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
        _RULES.update(dict.fromkeys(ops, (function, keywords, types)))
        return function

    return enter


def known(value: Value) -> Any:
    """A constant as Python's numbers."""
    if value.constant is None:
        raise Declined
    return value.constant.tolist()


def listed(value: Value) -> list[Any]:
    """A constant's elements."""
    return list(np.ravel(known(value)).tolist())


def single(value: Value) -> Any:
    """A constant's only element."""
    need(len(listed(value)) == 1)
    return listed(value)[0]


def shape_of(value: Value) -> tuple[Any, ...]:
    if value.shape is None:
        raise Declined
    return value.shape


class Op(NamedTuple):
    type: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: dict[str, Any]


class Port(NamedTuple):
    """An input or output of a graph."""

    name: str
    dtype: str
    shape: tuple[int | None, ...] | None


class Graph:
    """A model's graph, or with `outer` that of a branch or a loop."""

    def __init__(self, outer: Graph | None = None, trial: bool = False) -> None:
        self.outer = outer
        self.ops: list[Op] = []
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.trial: bool = outer.trial if outer else trial
        """Whether this only finds out if a node can be translated, whatever its inputs are."""
        self.numbers: Any = outer.numbers if outer else itertools.count()
        self.constants: dict[str, Any] = outer.constants if outer else {}
        """Arrays, or functions that make them, by name. The outermost graph holds them all."""
        self.names: dict[Value, Any] = outer.names if outer else {}
        self.sources: dict[Value, Node] = outer.sources if outer else {}
        self.uses: collections.Counter[Value] = outer.uses if outer else collections.Counter()
        self.scalable: dict[Value, Callable[[Any, Any], str]] = {}
        """For a value, what makes it anew with its last axis scaled and shifted, at no cost."""
        self.nonnegative: set[str] = outer.nonnegative if outer else set()
        self._constant_names: dict[Any, str] = outer._constant_names if outer else {}
        self._made: dict[Any, Any] = dict(outer._made) if outer else {}
        self._unclaimed: set[str] = set()  # An output must be this graph's own, and only one.
        self.node: Node

    def fresh(self) -> str:
        return f"%{next(self.numbers)}"

    def constant(self, array: Array | Callable[[], Array]) -> str:
        key: Any = id(array)
        if isinstance(array, np.ndarray) and array.nbytes <= SMALL_BYTES:
            key = array.dtype, array.shape, array.tobytes()
        if key not in self._constant_names:
            name = self._constant_names[key] = self.fresh()
            self.constants[name] = array
        return self._constant_names[key]

    def name(self, item: Any) -> str:
        """That of a value, or of a constant. Python's numbers become int64 and float32."""
        if isinstance(item, str):
            return item
        if isinstance(item, Value):
            if item.constant is not None:
                return self.name(item.constant.astype(item.dtype, copy=False))
            return self.names.setdefault(item, self.fresh()) if self.trial else self.names[item]  # type: ignore[no-any-return]
        if not isinstance(item, np.ndarray | np.generic):
            item = np.array(item, np.float32 if isinstance(item, float) else np.int64)
        return self.constant(np.asarray(item))

    def several(self, count: int, op: str, *inputs: Any, **attrs: Any) -> tuple[str, ...]:
        """Add an op that has `count` outputs."""
        names = tuple(map(self.name, inputs))
        key = op, names, count, repr(attrs)
        if key not in self._made:
            self._made[key] = tuple(self.fresh() for _ in range(count))
            self.ops.append(Op(op, names, self._made[key], attrs))
            self._unclaimed.update(self._made[key])
        return self._made[key]  # type: ignore[no-any-return]

    def __call__(self, op: str, *inputs: Any, **attrs: Any) -> str:
        return self.several(1, op, *inputs, **attrs)[0]

    def cast(self, item: Any, dtype: str) -> str:
        return self("Cast", item, to=TYPES[dtype])

    def longs(self, value: Value) -> str:
        """Integers as int64, which ONNX has for all sizes and indices."""
        if value.constant is not None:
            return self.name(value.constant.astype(np.int64))
        return self.name(value) if value.dtype == "int64" else self.cast(value, "int64")

    def narrowed(self, name: str, dtype: str) -> str:
        """The inverse of `longs`."""
        need(dtype in INTS)
        if dtype == "int64":
            return name
        narrow = self.cast(name, dtype)
        self._made["Cast", (narrow,), 1, repr({"to": TYPES["int64"]})] = (name,)
        return narrow

    def transposed(self, item: Any, axes: Iterable[int]) -> str:
        order = list(axes)
        if order == sorted(order):
            return self.name(item)
        if isinstance(item, Value) and item.constant is not None:
            return self.name(item.constant.transpose(order))
        return self("Transpose", item, perm=order)

    def checked(self, item: Any, *conditions: str) -> str:
        """A small tensor, whose computation fails unless all of `conditions` hold throughout."""
        for condition in conditions:
            faults = self("ReduceMax", self.cast(self("Not", condition), "int32"), keepdims=0)
            item = self("Gather", self("Unsqueeze", item, [0]), faults)
        return self.name(item)

    def add_input(self, dtype: str, shape: Any, name: str = "") -> str:
        need(dtype in TYPES)
        self.inputs.append(Port(name or self.fresh(), dtype, shape))
        return self.inputs[-1].name

    def add_output(self, item: Any, dtype: str, shape: Any = None, name: str = "") -> None:
        need(dtype in TYPES)
        given = self.name(item)
        if name or given not in self._unclaimed:
            self.ops.append(Op("Identity", (given,), (given := name or self.fresh(),), {}))
        self._unclaimed.discard(given)
        self.outputs.append(Port(given, dtype, shape))

    def translate(self, nodes: Sequence[Node], results: Iterable[Value] = ()) -> None:
        self.uses.update(itertools.chain(results, *(node.inputs for node in nodes)))
        for node in nodes:
            self.add(node)

    def add(self, node: Node) -> None:
        try:
            made = self._translated(node)
        except Declined as error:
            raise Declined(*error.args or [f"this {node.op}"]) from None
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise Declined(f"this damaged {node.op}") from error  # The host will say what is wrong.
        several = type(made) in (list, tuple)
        self.names.update(zip(node.outputs, made if several else [made], strict=True))
        self.sources.update(dict.fromkeys(node.outputs, node))

    def _translated(self, node: Node) -> Any:
        need(node.op in _RULES)
        function, keywords, types = _RULES[node.op]
        need(all(v.dtype in TYPES or v.dtype == "variant" for v in node.inputs + node.outputs))
        need(not isinstance(dtype := node.attrs.get("T"), str) or dtype in types)
        for fusion in () if self.trial else FUSIONS.get(node.op, ()):
            self.node = node
            with contextlib.suppress(Declined):
                if made := fusion(self, node):
                    return made
        self.node = node
        return function(self, *node.inputs, **{name: node.attrs[name] for name in keywords})


def of_region(region: Region, inputs: Sequence[str] = (), outputs: Sequence[str] = ()) -> Graph:
    graph = Graph()
    for value, name in itertools.zip_longest(region.inputs, inputs):
        graph.names[value] = graph.add_input(value.dtype, value.shape, name)
    graph.translate(region.nodes, region.outputs)
    for value, name in itertools.zip_longest(region.outputs, outputs):
        graph.add_output(value, value.dtype, value.shape if name else None, name)
    return graph
