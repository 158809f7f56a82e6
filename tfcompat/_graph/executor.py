"""Runs the part of a graph that some tensors need."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph import registry
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.registry import Cell
from tfcompat._values import arrays
from tfcompat.plugin import Array


def needed(
    feeds: Iterable[SymbolicTensor], fetches: Iterable[SymbolicTensor | Operation]
) -> list[Operation]:
    """The ops to run for `fetches`, each after its inputs."""
    fed = set(map(id, feeds))

    def sources(elements: Iterable[SymbolicTensor | Operation]) -> list[Operation]:
        ops = (e if isinstance(e, Operation) else e.op for e in elements if id(e) not in fed)
        return [op for op in ops if not (op.outputs and fed.issuperset(map(id, op.outputs)))]

    order: list[Operation] = []
    seen: set[Operation] = set()
    stack = [(op, False) for op in reversed(sources(fetches))]
    while stack:
        op, ready = stack.pop()
        if ready:
            order.append(op)
        elif op not in seen:
            seen.add(op)
            stack.append((op, True))
            stack += [(each, False) for each in reversed(sources([*op.inputs, *op.control_inputs]))]
    return order


def _dereference(value: Array) -> Array:
    held = value[()] if value.dtype == object and not value.ndim else None
    return held.read() if isinstance(held, Cell) else value


class Plan:
    """A graph compiled to a list of steps, from given tensors to wanted ones.

    `cells` holds the state of the nodes that have any, and is filled as they are met.
    """

    def __init__(
        self,
        feeds: Sequence[SymbolicTensor],
        fetches: Sequence[SymbolicTensor | Operation],
        cells: dict[Operation, Cell],
    ) -> None:
        ops = needed(feeds, fetches)
        for op in ops:  # Refuse before anything has run.
            registry.definition_of(op.type, op)
        self._slots = {id(tensor): slot for slot, tensor in enumerate(feeds)}
        self._initial: list[Any] = [None] * len(feeds)
        self._steps: list[tuple[Any, list[int], int, int, list[int]]] = []
        for op in ops:
            self._add_op(op, cells)
        self._results = [
            None if isinstance(each, Operation) else self._read(each) for each in fetches
        ]
        needed_later = set(self._results)
        for _, inputs, _, _, last_uses in reversed(self._steps):
            last_uses += set(inputs) - needed_later
            needed_later.update(inputs)

    def _add_step(self, function: Any, inputs: list[int], count: int) -> int:
        start = len(self._initial)
        self._initial += [None] * count
        self._steps.append((function, inputs, start, start + count, []))
        return start

    def _read(self, tensor: SymbolicTensor, as_ref: bool = False) -> int:
        """The slot of a tensor's value. A reference is followed now, unless it is wanted as one."""
        slot = self._slots[id(tensor)]
        if tensor.dtype._is_ref_dtype and not as_ref:
            return self._add_step(lambda value: [_dereference(value)], [slot], 1)
        return slot

    def _add_op(self, op: Operation, cells: dict[Operation, Cell]) -> None:
        cell = None
        if registry.DEFINITIONS[op.type].stateful:
            cell = cells.setdefault(op, op.graph._captured.get(op) or Cell(op.name))
        function = registry.bind(
            op._signature, registry.settings(op._signature, op._attrs, op, cell)
        )
        if op.type == "Const":
            start = len(self._initial)
            self._initial += map(arrays.aligned, function())
        else:
            refs = [a.is_ref for a in op._signature.inputs for _ in a.dtypes(op._attrs)]
            inputs = list(map(self._read, op.inputs, refs))
            start = self._add_step(function, inputs, len(op.outputs))
        for slot, tensor in enumerate(op.outputs, start):
            self._slots.setdefault(id(tensor), slot)

    def __call__(self, *fed: Array) -> list[Any]:
        """The arrays of the fetches, None for an operation. They are shared: do not modify them."""
        values = self._initial.copy()
        values[: len(fed)] = fed
        with np.errstate(all="ignore"):
            for function, inputs, start, stop, last_uses in self._steps:
                values[start:stop] = function(*[values[slot] for slot in inputs])
                for slot in last_uses:
                    values[slot] = None
        return [None if slot is None else values[slot] for slot in self._results]
