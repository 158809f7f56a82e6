"""Runs programs, on the arrays of one element or on a batch of many."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcompat._graph import batches, lowering, registry, resources
from tfcompat._graph.batches import Call, Same
from tfcompat._graph.function import Function
from tfcompat._graph.program import Node, Program, Value, is_pure
from tfcompat._graph.registry import Cell
from tfcompat._values import dtypes
from tfcompat._values.uncut import Uncut
from tfcompat.plugin import Array

_MOST_BYTES = 64 << 20
_BULKY_BYTES = 128 << 10

Cells = dict[Hashable, Cell]
"""The state of the nodes that have any, such as how far a random op has got."""


class TooLarge(Exception):
    """One op's results for a batch take too much memory; smaller batches will do."""


class _Step(NamedTuple):
    run: Callable[..., list[Array]]
    take: Callable[[list[Any]], Sequence[Any]]
    """Picks its inputs from all the values."""
    outputs: slice
    last_uses: list[int]


def _picker(slots: list[int]) -> Callable[[list[Any]], Sequence[Any]]:
    if len(slots) > 1:
        return operator.itemgetter(*slots)
    return operator.itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))


def refuse_missing(program: Program) -> None:
    """Name all the ops that tfcompat lacks, before anything has run."""
    missing = {node.type: node.op for node in program.walk() if node.definition is None}
    if missing:
        raise registry.lacking(sorted(missing), missing[min(missing)])


def _may_run_early(node: Node) -> bool:
    """Whether running it ahead of need, or again after a rollback, can never be noticed."""
    if node.bodies:
        return True
    assert node.definition is not None
    if node.definition.effects:
        return node.type == "Assert"
    handles = [v for v in node.inputs if v.dtype is dtypes.resource or v.dtype._is_ref_dtype]
    held = (getattr(v.array.item(), "value", None) for v in handles if v.array is not None)
    mutable_table = any(getattr(value, "mutable", False) for value in held)
    return not (handles and (node.definition.stateful or mutable_table))


class Plan:
    """A program with its kernels bound. Its results are shared: do not modify them."""

    def __init__(self, program: Program, cells: Cells) -> None:
        self.program, self.state = program, cells
        self.pure = all(map(is_pure, program.nodes))
        self.batchable = all(map(_may_run_early, program.walk()))
        """Whether a batch gives what its elements would, one after another."""
        self.cells: list[Cell] = []
        """Those that its own and its bodies' kernels keep their state in."""
        self.widest = 0
        """The bytes for each element of the largest value in the last batch."""
        self._apart = range(0)
        """The steps that made large arrays in the last batch, one element at a time."""
        self._slots = {value: slot for slot, value in enumerate(program.inputs)}
        self._initial: list[Any] = [None] * len(program.inputs)
        self._steps: list[_Step] = []
        self._batched: list[tuple[Any, ...]] = []
        reads = [self._add(node, cells) for node in program.nodes]
        results = list(map(self._slot, program.outputs))
        self._results = _picker(results)
        self._same = [None if array is None else Same(array) for array in self._initial]
        needed_later = set(results)
        for step, inputs in zip(reversed(self._steps), reversed(reads), strict=True):
            step.last_uses.extend(set(inputs) - needed_later)
            needed_later.update(inputs)

    def _slot(self, value: Value) -> int:
        if value not in self._slots:
            self._slots[value] = len(self._initial)
            self._initial.append(value.array)
        return self._slots[value]

    def _compiled(self, attr: Any, cells: Cells) -> Any:
        if isinstance(attr, list):
            return [self._compiled(item, cells) for item in attr]
        if isinstance(attr, Program):
            attr = Plan(attr, cells)
            self.cells += attr.cells
        return attr

    def _add(self, node: Node, cells: Cells) -> list[int]:
        definition, attrs, cell = node.definition, node.attrs, None
        assert definition is not None
        if node.bodies:
            attrs = {name: self._compiled(attr, cells) for name, attr in attrs.items()}
        elif "cell" in registry.keywords(definition.compute):
            cell = cells.setdefault((*node.calls, node.op), Cell(node.op.name))
            self.cells.append(cell)
        settings = registry.settings(node.signature, attrs, node.op, cell, definition)
        run = node.run or registry.bind(node.signature, settings, definition)
        inputs = list(map(self._slot, node.inputs))
        start = len(self._initial)
        self._initial += [None] * len(node.outputs)
        self._slots.update(zip(node.outputs, itertools.count(start)))
        self._steps.append(_Step(run, _picker(inputs), slice(start, len(self._initial)), []))
        varies = not is_pure(node) if node.bodies else definition.stateful
        self._batched.append((node.signature, settings, definition.batch, varies))
        return inputs

    def __call__(self, *inputs: Any) -> Sequence[Array]:
        """Run it for one element. The caller silences NumPy's floating-point warnings."""
        values = self._initial.copy()
        values[: len(inputs)] = inputs
        for run, take, outputs, last_uses in self._steps:
            values[outputs] = run(*take(values))
            for slot in last_uses:
                values[slot] = None
        return self._results(values)

    def run(self, *inputs: Any) -> Sequence[Array]:
        with np.errstate(all="ignore"):
            return self(*inputs)

    def batch(self, length: int, inputs: Sequence[Any]) -> Sequence[Any]:
        """Run it op by op for `length` elements. Inputs and results are each `Same` or a column.

        It must be `batchable`. If it fails, some element does, and `cells` may have moved on.
        """
        values, weights, bulky = self._same.copy(), [0], []
        values[: len(inputs)] = inputs
        apart = self._apart
        for index, step in enumerate(self._steps):
            if index in apart:
                if index == apart.start:
                    weights.append(self._each_alone(apart, length, values))
                    bulky += [apart[0], apart[-1]] * (weights[-1] > length * _BULKY_BYTES)
                continue
            values[step.outputs] = results = self._for_all(index, length, step.take(values))
            for each in results:
                if type(each) is not Same:
                    weights.append(batches.weight(each))
                    if isinstance(each, list) and weights[-1] > length * _BULKY_BYTES:
                        bulky.append(index)
            for slot in step.last_uses:
                values[slot] = None
        self.widest = max(weights) // length
        self._apart = range(bulky[0], bulky[-1] + 1) if bulky else range(0)
        return self._results(values)

    def _for_all(self, index: int, length: int, given: Any) -> Any:
        run, (signature, settings, rule, varies) = self._steps[index].run, self._batched[index]
        if not varies and all(type(each) is Same for each in given):
            return list(map(Same, run(*[each.array for each in given])))
        call, results = Call(signature, settings, run, length), None
        if rule:
            given = [batches.tidy(x) if type(x) is list else x for x in given]
            results = rule(call, *given)
        if results is None and not varies:
            results = _in_groups(call, rule, given)
        return one_by_one(run, length, given) if results is None else results

    def _each_alone(self, span: range, length: int, values: list[Any]) -> int:
        """Take each element through all of these steps, while its arrays are still in the cache.

        Returns about how many bytes the largest value would take for all.
        """
        steps = []
        shared: list[Any] = [x.array if type(x) is Same else None for x in values]
        for index in span:
            step = self._steps[index]
            if self._batched[index][-1] or any(each is None for each in step.take(shared)):
                steps.append(step)
            else:
                shared[step.outputs] = step.run(*step.take(shared))
                values[step.outputs] = map(Same, shared[step.outputs])
        done = {slot for index in span for slot in self._steps[index].last_uses}
        slots = range(len(values))
        used = {slot for step in steps for slot in step.take(list(slots))}
        varying = [x for x in used if shared[x] is None and values[x] is not None]
        kept = [slot for step in steps for slot in slots[step.outputs] if slot not in done]
        largest = 0

        def run(*row: Array) -> list[Array]:
            nonlocal largest
            own = shared.copy()
            for slot, array in zip(varying, row, strict=True):
                own[slot] = array
            for kernel, take, outputs, last_uses in steps:
                own[outputs] = results = kernel(*take(own))
                for each in results:
                    largest = max(largest, each.nbytes)
                for slot in last_uses:
                    own[slot] = None
            if largest * length > _MOST_BYTES:
                raise TooLarge
            return [own[slot] for slot in kept]

        columns = one_by_one(run, length, [values[slot] for slot in varying], bounded=False)
        for slot, column in zip(kept, columns, strict=True):
            values[slot] = column
        for slot in done:
            values[slot] = None
        return largest * length


def _in_groups(call: Call, rule: Any, inputs: Sequence[Any]) -> Any:
    """Run an op on each group of like elements, such as the sentences of one length, if few."""
    if (groups := batches.groups(inputs, call.length)) is None:
        return None
    parts, total = [], 0
    for rows in groups:
        given = [batches.settled(batches.pick(each, rows)) for each in inputs]
        if all(type(each) is Same for each in given):
            results: Any = list(map(Same, call.run(*[each.array for each in given])))
        elif not rule or (results := rule(call._replace(length=len(rows)), *given)) is None:
            return None
        total += sum(batches.weight(batches.as_column(each, len(rows))) for each in results)
        if total > _MOST_BYTES:
            raise TooLarge
        parts.append([(rows, each) for each in results])
    return [batches.scatter(call.length, column) for column in zip(*parts, strict=True)]


def one_by_one(
    run: Callable[..., Sequence[Array]], length: int, inputs: Sequence[Any], bounded: bool = True
) -> Any:
    """The columns of what `run` gives for each element of a batch."""
    columns = [
        itertools.repeat(each.array, length)
        if type(each) is Same
        else batches.items(each.cut() if type(each) is Uncut else each)
        for each in inputs
    ]
    rows, total = [], 0
    for arguments in zip(*columns, strict=True) if columns else itertools.repeat((), length):
        rows.append(row := run(*arguments))
        if bounded and row and (total := total + batches.size_of(row[0])) > _MOST_BYTES:
            raise TooLarge
    return [list(column) for column in zip(*rows, strict=True)]


def compile(
    function: Function,
    store: resources.Store = resources.EAGER,
    cells: Cells | None = None,
    captured: Sequence[Array] | None = None,
) -> Plan:
    """The plan that runs a function. It takes the captures too, unless `captured` has them."""
    program = lowering.lower(function, store=store, captured=captured)
    refuse_missing(program)
    return Plan(program, {} if cells is None else cells)
