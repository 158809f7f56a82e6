"""TensorFlow 1's control flow, as If and While.

A loop is a frame. Each variable goes Enter, Merge, Switch, and then either to Exit, or through the
body to NextIteration and back to its Merge. Outside loops, a Switch makes one of its outputs dead,
and with it all that depends on it, up to a Merge.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from tfcompat import errors
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.program import Node, Program, Value, new_node
from tfcompat._values import arrays, dtypes

Guard: TypeAlias = tuple[tuple[Value, bool], ...]
"""The predicates, outermost first, and what each must be for something to be alive."""


def role(op: Operation) -> str:
    """An op's type, the same for one that takes references."""
    return op.type.removeprefix("Ref")


def malformed(op: Operation, problem: str) -> errors.OpError:
    return errors.InvalidArgumentError(None, op, f"The graph's control flow is damaged: {problem}.")


@dataclasses.dataclass(eq=False)
class Variable:
    merge: Operation
    enter: Operation
    following: SymbolicTensor
    """Its value in the next iteration."""
    switch: Operation | None = None


@dataclasses.dataclass(eq=False)
class Loop:
    variables: list[Variable] = dataclasses.field(default_factory=list)
    constants: list[Operation] = dataclasses.field(default_factory=list)
    """The Enters of the values that do not change."""
    exits: dict[Operation, Variable] = dataclasses.field(default_factory=dict)
    test: SymbolicTensor | None = None

    @property
    def enters(self) -> list[Operation]:
        return [*(variable.enter for variable in self.variables), *self.constants]


def loops_by_exit(ops: Sequence[Operation]) -> dict[Operation, Loop]:
    """The loops among `ops`, which are all that something needs."""
    loops: dict[bytes, Loop] = {}
    carried: dict[Operation, tuple[Loop, Variable]] = {}
    for op in ops:
        if role(op) == "Enter" and op._attrs["is_constant"]:
            loops.setdefault(op._attrs["frame_name"], Loop()).constants.append(op)
        elif role(op) == "Merge":
            sources = {role(tensor.op): tensor.op for tensor in op.inputs}
            if "NextIteration" in sources:
                if "Enter" not in sources or len(op.inputs) != 2:
                    raise malformed(op, "a loop's Merge must take an Enter and a NextIteration")
                variable = Variable(op, sources["Enter"], sources["NextIteration"].outputs[0])
                loop = loops.setdefault(variable.enter._attrs["frame_name"], Loop())
                loop.variables.append(variable)
                carried[op] = loop, variable
    for op in ops:
        if role(op) == "Switch" and op.inputs[1].op.type == "LoopCond":
            if op.inputs[0].op not in carried:
                raise malformed(op, "a loop's Switch must take its Merge")
            loop, variable = carried[op] = carried[op.inputs[0].op]
            variable.switch, loop.test = op, op.inputs[1]
    found = {}
    for op in ops:
        if role(op) == "Exit":
            source = op.inputs[0].op
            while role(source) == "Identity":
                source = source.inputs[0].op
            if source not in carried or role(source) != "Switch":
                raise malformed(op, "an Exit must take its loop's Switch")
            found[op], variable = carried[source]
            found[op].exits[op] = variable
    return found


def joined(guards: Iterable[Guard]) -> Guard:
    """The guard of what needs all of several."""
    return tuple(dict.fromkeys(itertools.chain.from_iterable(guards)))


def common(guards: Sequence[Guard]) -> Guard:
    """The guard of a Merge, whose inputs are each other's alternatives."""
    return tuple(each for each in guards[0] if all(each in guard for guard in guards))


def _branch(test: tuple[Value, bool], op: Operation, taken: Program, other: Program) -> Node:
    then, otherwise = (taken, other) if test[1] else (other, taken)
    outputs = [Value(value.dtype) for value in taken.outputs]
    return new_node("If", [test[0]], outputs, op, then_branch=then, else_branch=otherwise)


def select(
    op: Operation, choices: Sequence[tuple[Guard, Value]], emit: Callable[[Guard, Node], None]
) -> Value:
    """The first of some values that is alive, or else the last."""
    shared = common([guard for guard, _ in choices])
    result = choices[-1][1]
    for guard, value in reversed(choices[:-1]):
        own = [test for test in guard if test not in shared]
        for depth in reversed(range(len(own))):
            node = _branch(own[depth], op, Program([], [], [value]), Program([], [], [result]))
            emit((*shared, *own[:depth]), node)
            (value,) = node.outputs
        result = value
    return result


def nested(guarded: Sequence[tuple[Guard, Node]], depth: int = 0) -> list[Node]:
    """The nodes, with each run of guarded ones in an If. Where they are dead, they give filler."""
    nodes: list[Node] = []
    for tests, run in itertools.groupby(guarded, lambda item: item[0][depth : depth + 1]):
        if not tests:
            nodes += (node for _, node in run)
            continue
        inner = nested(list(run), depth + 1)
        made = [value for node in inner for value in node.outputs]
        filler = [Value(value.dtype, array=arrays.zeros(0, dtypes.int32)) for value in made]
        node = _branch(tests[0], inner[0].op, Program([], inner, made), Program([], [], filler))
        node.outputs = list(made)
        nodes.append(node)
    return nodes


def failure(op: Operation) -> Node:
    """A node that reports a dead result."""
    message = arrays.box(b"it was asked for, but is in a branch that was not taken")
    inputs = [Value(dtypes.bool, array=np.array(False)), Value(dtypes.string, array=message)]
    node = new_node("Assert", inputs, [], op, T=[dtypes.string], summarize=1)
    node.kept = True
    return node
