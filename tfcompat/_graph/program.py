"""Program: what a graph is lowered to before it runs. It is plain data, in the order of running.

It has no calls, Identities, control edges or Switch and Merge frames. The function attrs of If,
Case, While and MapDefun are programs too. After their own parameters, these take the values that
they use from around them, which are also the last inputs of their node. Constants are not passed.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tfcompat._graph import registry, signatures
from tfcompat._graph.operation import Operation
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape
from tfcompat.plugin import Array


class Value:
    """A tensor. A constant has its `array`; that of a resource's handle holds the Cell."""

    __slots__ = ("array", "dtype", "shape")

    def __init__(
        self, dtype: DType, shape: TensorShape = UNKNOWN, array: Array | None = None
    ) -> None:
        self.dtype, self.shape, self.array = dtype, shape, array


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    signature: signatures.Signature
    definition: registry.Definition | None
    """None if tfcompat cannot run it."""
    attrs: Mapping[str, Any]
    inputs: list[Value]
    outputs: list[Value]
    op: Operation
    """What it was made from, for errors."""
    calls: tuple[Operation, ...] = ()
    """The calls through which it was inlined. With `op`, they tell whose state it has."""
    kept: bool = False
    """Whether it runs even if its outputs are unused."""
    bodies: Sequence[Program] = ()
    """The programs among its attrs."""
    part: Program | None = None
    """For a region, the nodes that it stands for."""
    run: Callable[..., Any] | None = None
    """What computes it in place of its kernel, as a backend does a region."""

    @property
    def type(self) -> str:
        return self.signature.name


@dataclasses.dataclass(eq=False)
class Program:
    parameters: list[Value]
    nodes: list[Node]
    outputs: list[Value]
    captures: list[Value] = dataclasses.field(default_factory=list)

    @property
    def inputs(self) -> list[Value]:
        return self.parameters + self.captures

    def walk(self) -> Iterator[Node]:
        """Its nodes, and those of their bodies."""
        for node in self.nodes:
            yield node
            for body in node.bodies:
                yield from body.walk()

    def free_values(self) -> Iterator[Value]:
        """What it uses, but neither takes as a parameter nor computes."""
        own = {*self.parameters, *(value for node in self.nodes for value in node.outputs)}
        used = [*(value for node in self.nodes for value in node.inputs), *self.outputs]
        return (value for value in used if value.array is None and value not in own)


def new_node(
    op_type: str, inputs: list[Value], outputs: list[Value], op: Operation, **attrs: Any
) -> Node:
    """A node that stands for `op` or a part of it. A program in `attrs` need not list captures."""
    signature = signatures.find(op_type)
    assert signature is not None
    node = Node(signature, registry.find(op_type), attrs, inputs, outputs, op)
    given = (each if isinstance(each, list) else [each] for each in attrs.values())
    node.bodies = [item for each in given for item in each if isinstance(item, Program)]
    if node.bodies:
        node.kept = any(each.kept for body in node.bodies for each in body.nodes)
        _capture(node, inputs)
    return node


def with_bodies(node: Node, change: Callable[[Program], Program]) -> Node:
    """A copy of a node, with other programs that compute the same as its own."""
    changed = {body: change(body) for body in node.bodies}

    def replaced(attr: Any) -> Any:
        if isinstance(attr, list):
            return list(map(replaced, attr))
        return changed[attr] if isinstance(attr, Program) else attr

    attrs = {name: replaced(attr) for name, attr in node.attrs.items()}
    return dataclasses.replace(node, attrs=attrs, bodies=list(changed.values()))


def _capture(node: Node, operands: list[Value]) -> None:
    free = list(dict.fromkeys(value for body in node.bodies for value in body.free_values()))
    for body in node.bodies:
        body.captures = free
    node.inputs = operands + free
    last = node.inputs if node.type == "While" else free
    types = {node.signature.inputs[-1].type_attr: [value.dtype for value in last]}
    node.attrs = {**node.attrs, **types}


def _operands(node: Node) -> list[Value]:
    return node.inputs[: len(node.inputs) - len(node.bodies[0].captures)]


def _needed_variables(loop: Node, wanted: Iterable[int]) -> list[int]:
    """The variables that a loop's effects, its end and the `wanted` ones depend on."""
    test, body = loop.bodies
    sources = {
        value: node.inputs for each in loop.bodies for node in each.nodes for value in node.outputs
    }
    for one, other, result in zip(test.parameters, body.parameters, body.outputs, strict=True):
        sources[one], sources[other] = [other], [result]
    pending = [*test.outputs, *(body.parameters[index] for index in wanted)]
    pending += [v for each in loop.bodies for node in each.nodes if node.kept for v in node.inputs]
    reached = set()
    while pending:
        if (value := pending.pop()) not in reached:
            reached.add(value)
            pending += sources.get(value, ())
    return [index for index, value in enumerate(body.parameters) if value in reached]


def _narrow(node: Node, live: set[Value]) -> None:
    """Drop the results of a node's bodies that nothing uses."""
    wanted = [index for index, value in enumerate(node.outputs) if value in live]
    operands, giving = _operands(node), node.bodies
    if node.type == "While":
        wanted, giving = _needed_variables(node, wanted), node.bodies[1:]
        operands = [operands[index] for index in wanted]
        for body in node.bodies:
            body.parameters = [body.parameters[index] for index in wanted]
    if node.type != "MapDefun":  # Its attrs describe all its outputs.
        node.outputs = [node.outputs[index] for index in wanted]
        for body in giving:
            body.outputs = [body.outputs[index] for index in wanted]
    for body in node.bodies:
        prune(body)
    _capture(node, operands)


def prune(program: Program) -> Program:
    """Remove what neither the outputs nor the kept nodes need."""
    live, nodes = set(program.outputs), []
    for node in reversed(program.nodes):
        if node.kept or not live.isdisjoint(node.outputs):
            if node.bodies:
                _narrow(node, live)
            nodes.append(node)
            live.update(node.inputs)
    program.nodes = nodes[::-1]
    return program


def is_pure(node: Node) -> bool:
    """Whether its outputs follow from the arrays of its inputs alone."""
    if node.bodies:
        return all(is_pure(each) for body in node.bodies for each in body.nodes)
    handles = any(v.dtype is dtypes.resource or v.dtype._is_ref_dtype for v in node.inputs)
    return node.definition is not None and not node.definition.stateful and not handles
