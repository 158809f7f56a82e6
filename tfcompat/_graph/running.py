"""Runner: calls a program, with its regions on whichever backend is in use at the time."""

from __future__ import annotations

import collections
import operator
import threading
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph import executor, lowering, regions, registry, sizes, specializing
from tfcompat._graph.program import Program, Value, new_node
from tfcompat._graph.registry import Cell
from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape
from tfcompat.backends import _selection
from tfcompat.backends._kernels import Kernels

_MOST_VERSIONS = 8
_VALUE = operator.attrgetter("value")


def _switches(program: Program) -> list[int]:
    """The inputs that may say whether a model is training, or how much its dropout keeps."""
    types = {node.type for node in program.walk()}
    wanted = [dtypes.bool] * ("If" in types) + [dtypes.float32] * ("RandomUniform" in types)
    inputs = enumerate(program.inputs)
    return [i for i, value in inputs if value.dtype in wanted and not value.shape.rank][:3]


def _setting(array: Any) -> bool | None:
    """How a switch is set: on, off, or to something else."""
    is_set = type(array) is np.ndarray and not array.ndim and array.item() in (0, 1)
    return bool(array) if is_set and not np.signbit(array) else None


class _Version:
    """The program as it is for one backend, some kind of inputs and some values of variables."""

    def __init__(self, program: Program, frozen: dict[Cell, Any], cells: executor.Cells) -> None:
        self.plan, self.frozen = executor.Plan(sizes.remembering(program), cells), frozen
        on_host = {value for node in program.nodes if not node.part for value in node.inputs}
        self.fetched = [value in on_host for value in program.inputs]

    def is_current(self) -> bool:
        return all(map(operator.is_, map(_VALUE, self.frozen), self.frozen.values()))


class Runner:
    """Its results are shared: do not modify them."""

    def __init__(self, program: Program, cells: executor.Cells) -> None:
        executor.refuse_missing(program)
        self.program, self._cells = program, cells
        self._is_model = regions.is_heavy(program.nodes)
        self._shapeless = [index for index, value in enumerate(program.inputs) if not value.shape]
        self._switches = _switches(program)
        self._host: executor.Plan | None = None
        self._versions: dict[Hashable, _Version] = {}
        self._changes: collections.Counter[Cell] = collections.Counter()
        self._compiling = threading.RLock()

    def parted(self, engine: Kernels, inputs: list[Value]) -> tuple[Program, dict[Cell, Any]]:
        """The program with regions, and the values of the variables that it has built in.

        A variable that has changed twice is likely to go on, and is read at each call instead.
        """
        frozen = specializing.only_read(self.program)
        frozen = {cell: array for cell, array in frozen.items() if self._changes[cell] < 2}
        program = specializing.specialized(self.program, inputs, frozen)
        return regions.Partition(engine, sparing=not _selection.is_chosen()).parted(program), frozen

    def _version(self, key: Hashable, engine: Kernels, inputs: Sequence[Any]) -> _Version:
        with self._compiling:
            if version := self._versions.get(key):
                if version.is_current():
                    return version
                self._changes.update(x for x, was in version.frozen.items() if x.value is not was)
            if version or len(self._versions) >= _MOST_VERSIONS:
                version = None
                self._versions.clear()  # Its memory is free before the next takes as much.
            like = [
                Value(value.dtype, value.shape or TensorShape([None] * len(array.shape)))
                for value, array in zip(self.program.inputs, inputs, strict=True)
            ]
            for index in self._switches:
                if _setting(inputs[index]) is not None:
                    like[index] = lowering.constant(like[index].dtype, inputs[index].copy())
            program, frozen = self.parted(engine, like)
            version = self._versions[key] = _Version(program, frozen, self._cells)
            return version

    def engine(self) -> Kernels | None:
        return _selection.engine(self._is_model)

    def __call__(self, *inputs: Any) -> Sequence[Any]:
        """Inputs and results may be the backend's device arrays."""
        if (engine := self.engine()) is None:
            plan = self._host = self._host or executor.Plan(self.program, self._cells)
            return plan.run(*[x if type(x) is np.ndarray else np.asarray(x) for x in inputs])
        key: Any = engine
        if self._shapeless or self._switches:
            ranks = [len(inputs[index].shape) for index in self._shapeless]
            key = engine, *ranks, *[_setting(inputs[index]) for index in self._switches]
        if (version := self._versions.get(key)) is None or not version.is_current():
            del version
            version = self._version(key, engine, inputs)
        own = engine.plugin.backend.array_type or ()
        given = [
            x if type(x) is np.ndarray or (isinstance(x, own) and not fetched) else np.asarray(x)
            for x, fetched in zip(inputs, version.fetched, strict=True)
        ]
        return version.plan.run(*given)


def as_one_step(program: Program) -> Program:
    """A dataset's function that calls a loaded model, as one node that runs it on an engine.

    Any other stays as it is, since its kernels run on many elements at once.
    """
    nodes = list(program.walk())
    if not regions.is_heavy(node for node in nodes if node.op._source is not None):
        return program
    kernels = (node.definition.compute for node in nodes if node.definition)
    if not _selection.engine(True) or any("cell" in registry.keywords(each) for each in kernels):
        return program
    runner, outputs = Runner(program, {}), [Value(x.dtype, x.shape) for x in program.outputs]
    node = new_node("IdentityN", program.inputs, outputs, nodes[0].op)
    assert node.definition is not None
    node.definition = node.definition._replace(batch=None, stateful=True, effects=True)
    node.run = lambda *arrays: list(map(np.asarray, runner(*arrays)))
    return Program(program.parameters, [node], outputs, program.captures)
