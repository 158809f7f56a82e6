"""Runs a traced function on a block of elements at once."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._data.blocks import Block
from tfcompat._graph import batches, executor, registry
from tfcompat._graph.batches import Call, Column, Counting, Same
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.registry import Cell
from tfcompat._values import arrays
from tfcompat._values.uncut import Uncut
from tfcompat.plugin import Array

_MOST_BYTES = 64 << 20


class TooLarge(Exception):
    """One op's results for the block take too much memory; smaller blocks will do."""


def _each(call: Call, inputs: Sequence[Any]) -> list[Any]:
    """Run an op once for each element."""
    inputs = [each.cut() if isinstance(each, Uncut) else each for each in inputs]
    columns = [
        itertools.repeat(each.array, call.length) if isinstance(each, Same) else batches.items(each)
        for each in inputs
    ]
    rows, total = [], 0
    for arguments in zip(*columns, strict=True):
        rows.append(row := call.run(*arguments))
        if row:
            total += batches.size_of(row[0])
            if total > _MOST_BYTES:
                raise TooLarge
    return [list(column) for column in zip(*rows, strict=True)]


class BlockPlan:
    """Like `executor.Plan`, from columns to columns. No op may have an effect or be random."""

    def __init__(
        self,
        feeds: Sequence[SymbolicTensor],
        outputs: Sequence[SymbolicTensor],
        checks: Sequence[Operation],
    ) -> None:
        self._feeds, self._outputs = list(map(id, feeds)), list(map(id, outputs))
        self._constants: dict[int, Any] = {}
        self._steps = []
        for op in executor.needed(feeds, [*checks, *outputs]):
            settings = registry.settings(op._signature, op._attrs, op, Cell(op.name))
            run = registry.bind(op._signature, settings)
            if op.type == "Const":
                self._constants[id(op.outputs[0])] = Same(arrays.aligned(run()[0]))
            else:
                keys = list(map(id, op.inputs)), list(map(id, op.outputs))
                self._steps.append((op, settings, run, registry.DEFINITIONS[op.type].batch, *keys))

    def __call__(
        self, columns: Sequence[Column | Uncut], count: int, captured: Sequence[Array]
    ) -> tuple[Block, int]:
        """The results, and the bytes of the largest value on the way to them."""
        values = self._constants.copy()
        values.update(zip(self._feeds, [*columns, *map(Same, captured)], strict=True))
        largest = 0
        with np.errstate(all="ignore"):
            for op, settings, run, rule, sources, targets in self._steps:
                inputs = [values[key] for key in sources]
                if all(type(each) is Same for each in inputs):
                    outputs: Any = list(map(Same, run(*[each.array for each in inputs])))
                else:
                    call, outputs = Call(op._signature, settings, run, count), None
                    if rule:
                        inputs = [
                            i if type(i) in (Same, Counting) else batches.tidy(i) for i in inputs
                        ]
                        outputs = rule(call, *inputs)
                    if outputs is None:
                        outputs = _each(call, inputs)
                    weights = [batches.weight(each) for each in outputs if type(each) is not Same]
                    largest = max([largest, *weights])
                values.update(zip(targets, outputs, strict=True))
        return Block(count, [_column(values[key], count) for key in self._outputs]), largest


def _column(value: Same | Column, length: int) -> Column:
    if isinstance(value, Same):
        return np.broadcast_to(value.array, (length, *value.array.shape))
    return list(value) if isinstance(value, Counting) else value
