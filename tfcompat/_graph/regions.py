"""Parts a program into regions that a backend computes, and nodes that stay on the host."""

from __future__ import annotations

import collections
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tfcompat import plugin
from tfcompat._graph import executor
from tfcompat._graph.program import Node, Program, Value, is_pure, new_node, with_bodies
from tfcompat._graph.sizes import is_on_sizes
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat.backends._kernels import Kernels

_HEAVY = ("Conv", "Depthwise", "MatMul", "BatchMatMul", "Einsum", "LSTMBlock", "GRUBlock")
_FEW_NODES, _FEW_WEIGHTS = 16, 4096


def is_heavy(nodes: Iterable[Node]) -> bool:
    """Whether there is a matrix product or a convolution among them, as there is in a model."""
    return any(each.type.startswith(_HEAVY) for each in Program([], list(nodes), []).walk())


class Plain:
    """Turns parts of a program into the plain data of the plugin contract."""

    def __init__(self) -> None:
        self.value = functools.cache(self._value)
        self.node = functools.cache(self._node)

    def _value(self, value: Value) -> plugin.Value:
        return plugin.Value(value.dtype.name, self._attr(value.shape), value.array)

    def _attr(self, attr: Any) -> Any:
        if isinstance(attr, list):
            return list(map(self._attr, attr))
        if isinstance(attr, Program):
            return self.region(attr)
        if isinstance(attr, TensorShape):
            return tuple(attr) if attr else None
        if isinstance(attr, bytes):
            return attr.decode(errors="replace")
        return attr.name if isinstance(attr, DType) else attr

    def _node(self, node: Node) -> plugin.Node:
        attrs = {name: self._attr(attr) for name, attr in node.attrs.items() if name[0] != "_"}
        inputs, outputs = (tuple(map(self.value, each)) for each in (node.inputs, node.outputs))
        return plugin.Node(node.type, attrs, inputs, outputs)

    def region(self, program: Program) -> plugin.Region:
        return plugin.Region(
            tuple(map(self.value, program.parameters)),
            tuple(map(self.node, program.nodes)),
            tuple(map(self.value, program.outputs)),
        )


def may_offer(node: Node) -> bool:
    inner = [each for body in node.bodies for each in body.nodes]
    return (
        node.type != "MapDefun"
        and is_pure(node)
        and all(v.dtype not in (dtypes.string, dtypes.resource) for v in node.inputs + node.outputs)
        and all(may_offer(each) and not each.kept for each in inner)
    )


def _lists(node: Node) -> list[Value]:
    return [value for value in node.inputs + node.outputs if value.dtype is dtypes.variant]


def _sharing_lists(program: Program) -> Iterator[tuple[list[Node], bool]]:
    """Each group of nodes that lists connect, and whether the lists begin and end within it."""
    users = collections.defaultdict(list)
    for node in program.nodes:
        for value in _lists(node):
            users[value].append(node)
    made = {value for node in program.nodes for value in node.outputs} - {*program.outputs}
    while users:
        group, pending, closed = dict[Node, None](), [next(iter(users))], True
        while pending:
            closed &= (value := pending.pop()) in made
            for node in users.pop(value, ()):
                group[node] = None
                pending += _lists(node)
        yield list(group), closed


def _stages(program: Program, taken: set[Node], floors: dict[Node, int]) -> dict[Node, int]:
    """Each node's earliest turn: odd ones are the backend's. Those with state keep their order."""
    ready: dict[Value, int] = {}
    stages, latest = {}, 0
    for node in program.nodes:
        stage = max([floors.get(node, 0), *(ready.get(value, 0) for value in node.inputs)])
        stage += stage % 2 != (node in taken)
        if not is_pure(node):
            stage = latest = max(stage, latest)
        stages[node] = stage
        ready.update(dict.fromkeys(node.outputs, stage))
    return stages


def _turns(program: Program, taken: set[Node]) -> list[tuple[bool, list[Node]]]:
    """The nodes in as few runs as may be, each all taken or all not. No list leaves a taken run."""
    groups = []
    for group, closed in _sharing_lists(program):
        if closed and taken.issuperset(group):
            groups.append(group)
        else:
            taken = taken.difference(group)
    floors: dict[Node, int] = {}
    for attempt in itertools.count(1):
        stages = _stages(program, taken, floors)
        if not (split := [each for each in groups if len({stages[node] for node in each}) > 1]):
            break
        for group in split:
            floors.update(dict.fromkeys(group, max(map(stages.__getitem__, group))))
        if attempt > min(len(groups), 16):  # The host has work between two uses of a list.
            taken, floors = taken.difference(*split), {}
            groups = [each for each in groups if each[0] in taken]
    ordered = sorted(program.nodes, key=stages.__getitem__)
    return [(bool(k % 2), list(run)) for k, run in itertools.groupby(ordered, stages.__getitem__)]


def _pays(part: Program) -> bool:
    """Whether an engine is likely to gain the time that it takes to enter one."""
    work = [node for node in part.walk() if not is_on_sizes(node)]
    for node in work:
        weights = node.inputs[-1].array if node.type == "MatMul" else None
        if node.bodies or (is_heavy([node]) and (weights is None or weights.size > _FEW_WEIGHTS)):
            return True
    return len(work) > _FEW_NODES


class _Region:
    """What the executor calls in place of some nodes."""

    def __init__(self, part: Program, function: Callable[..., Any], fetched: list[bool]) -> None:
        self._part, self._function = part, function
        self._fetched = fetched if any(fetched) else None

    @functools.cached_property
    def _on_host(self) -> executor.Plan:
        return executor.Plan(self._part, {})

    def __call__(self, *arrays: Any) -> Sequence[Any]:
        results: Sequence[Any] | None = self._function(*arrays)
        if results is None:
            return self._on_host(*map(np.asarray, arrays))
        if self._fetched:
            return [
                np.asarray(x) if go else x for x, go in zip(results, self._fetched, strict=True)
            ]
        return results


class Partition:
    """Offers programs to one backend. With `sparing`, it keeps the regions that would not pay."""

    def __init__(self, kernels: Kernels, sparing: bool) -> None:
        self._kernels, self._sparing, self._plain = kernels, sparing, Plain()

    def takes(self, node: Node) -> bool:
        return may_offer(node) and bool(self._kernels.takes_node(self._plain.node(node)))

    def parted(self, program: Program, outermost: bool = True) -> Program:
        """The program with a node for each region, whose `part` is what it stands for."""
        nodes = self._nodes(program, set(filter(self.takes, program.nodes)))
        on_host = {value for node in nodes if not node.part for value in node.inputs}
        on_host.update(() if outermost else program.outputs)
        on_device = self._kernels.plugin.backend.array_type is not None
        for node in nodes:
            if node.part and node.run:
                fetched = [on_device and value in on_host for value in node.outputs]
                node.run = _Region(node.part, node.run, fetched)
        return dataclasses.replace(program, nodes=nodes)

    def _nodes(self, program: Program, taken: set[Node]) -> list[Node]:
        turns, wanted, nodes = _turns(program, taken), set(program.outputs), list[Node]()
        for offered, run in reversed(turns):
            nodes += reversed(
                self._region(run, wanted) if offered else list(map(self._within, run))
            )
            wanted.update(value for node in run for value in node.inputs)
        return nodes[::-1]

    def _region(self, run: list[Node], wanted: set[Value]) -> list[Node]:
        results = [
            value
            for node in run
            for value in node.outputs
            if value in wanted or (node.kept and value.dtype is not dtypes.variant)
        ]
        part = Program([], run, results)
        part.parameters = list(dict.fromkeys(part.free_values()))
        if self._sparing and not _pays(part):
            return list(map(self._within, run))
        if function := self._kernels.compile_region(self._plain.region(part)):
            node = new_node("IdentityN", part.parameters, results, run[0].op)
            node.part, node.run = part, function
            return [node]
        # Whether lists and loops can be compiled depends on what is around them.
        if len(simple := {node for node in run if not node.bodies and not _lists(node)}) < len(run):
            return self._nodes(part, simple)
        return run

    def _within(self, node: Node) -> Node:
        """A node of the host's, with regions in its bodies."""
        if not node.bodies or node.type == "MapDefun":
            return node
        return with_bodies(node, functools.partial(self.parted, outermost=False))
