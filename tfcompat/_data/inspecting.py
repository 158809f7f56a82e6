"""What is inside a pipeline: its nodes, their functions' ops, and a hash of it all."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any

import numpy as np

from tfcompat._data import element_ops
from tfcompat._data.nodes import Node
from tfcompat._data.shuffling import Seed
from tfcompat._data.tracing import Function
from tfcompat._graph import lowering, program
from tfcompat._graph.registry import Cell
from tfcompat._ops.state.table_kinds import Table
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape

# They have state, but every process gets the same from them.
_ONLY_READ = ("Assert", "ReadFile", "MatchingFiles", "LookupTableFindV2", "LookupTableSizeV2")
# The arguments and attrs that change no element.
_TUNING = ("depth", "parallel", "workers", "shared_name")


def _deciding(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in _TUNING}


def _is_node(value: Any) -> bool:
    return isinstance(value, Node)


def nodes_in(array: Any) -> list[Node]:
    """The datasets in a variant tensor."""
    held = isinstance(array, np.ndarray) and array.size and _is_node(array.flat[0])
    return list(array.flat) if held else []


def _python_of(step: program.Node) -> Any:
    return step.op._held.value if step.type.startswith("PyFunc") and step.op._held else None


def _values(body: program.Program) -> Iterator[program.Value]:
    yield from body.outputs
    for step in body.nodes:
        yield from step.inputs
        for inner in step.bodies:
            yield from _values(inner)


class Contents:
    """All the nodes that a pipeline reads, holds or builds.

    Their `index` is the same in every process, and has each after those that it needs.
    """

    def __init__(self, last: Node) -> None:
        self.programs: dict[Function, program.Program] = {}
        self.needs: dict[Node, list[Node]] = {}
        self.index: dict[Node, int] = {}
        pending = [last]
        while pending:
            if (node := pending[-1]) in self.needs:
                self.index.setdefault(pending.pop(), len(self.index))
            else:
                self.needs[node] = self._needed(node)
                pending += [each for each in reversed(self.needs[node]) if each not in self.needs]

    def _needed(self, node: Node) -> list[Node]:
        arrays = [*node.flat_arguments()]
        found = [*node.inputs, *filter(None, [node.origin])]
        for function in node.parts:
            if isinstance(function, Function):
                body = self.programs[function] = lowering.lower(*function.traces)
                arrays += [*function._captured, *(value.array for value in _values(body))]
                for step in body.walk():
                    found += filter(_is_node, getattr(_python_of(step), "args", ()))
        return found + [each for array in arrays for each in nodes_in(array)]

    def steps(self, node: Node) -> Iterator[program.Node]:
        """The ops of a node's functions."""
        functions = (part for part in node.parts if isinstance(part, Function))
        return (step for function in functions for step in self.programs[function].walk())

    def only_computes(self, node: Node) -> bool:
        """Whether a node's functions give the same in every process, if their datasets do."""
        return all(
            step.bodies
            or step.type in _ONLY_READ
            or getattr(_python_of(step), "func", None) is element_ops.with_node
            or (program.is_pure(step) and not _python_of(step))
            for step in self.steps(node)
        )

    def digest(self, with_state: bool) -> bytes:
        """A hash of what decides the elements, but not of the files' contents.

        `with_state` adds the values of variables and tables, and the code of Python functions.
        """
        hasher = _Hasher(self, with_state)
        for node in self.index:
            hasher.add(type(node).__name__, node.spec, _deciding(node.arguments()))
        return hasher.state.digest()


class _Hasher:
    def __init__(self, contents: Contents, with_state: bool) -> None:
        self.state = hashlib.sha256()
        self._contents, self._with_state = contents, with_state
        self._numbers: dict[program.Value, int] = {}

    def add(self, *values: Any) -> None:
        for value in values:
            if isinstance(value, np.ndarray | np.generic):
                self._add_array(np.asarray(value))
            elif isinstance(value, bytes | str | int | float | DType | TensorShape | None):
                text = value if isinstance(value, bytes) else repr(value).encode()
                self.state.update(b"%d:%s" % (len(text), text))
            else:
                parts = self._parts(value)
                self.add(len(parts), *parts)

    def _add_array(self, array: Any) -> None:
        self.add(array.dtype.name, array.shape)
        if array.dtype == object:
            self.add(*array.ravel().tolist())
        else:
            self.state.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)

    def _parts(self, value: Any) -> list[Any]:
        match value:
            case Node():
                return [self._contents.index.get(value)]
            case Seed():
                return [value.stated, value.renewed]
            case Function():
                return [self._contents.programs[value], value._captured]
            case program.Program():
                return [value.inputs, value.nodes, value.outputs]
            case program.Node():
                return [
                    value.type,
                    _deciding(value.attrs),
                    value.inputs,
                    value.outputs,
                    _python_of(value),
                ]
            case program.Value() if value.array is not None:
                return [value.array]
            case program.Value():
                return [self._numbers.setdefault(value, len(self._numbers))]
            case dict():
                return [(key, value[key]) for key in sorted(value, key=str)]
            case list() | tuple():
                return list(value)
            case functools.partial():
                return list(value.args)
            case _ if hasattr(value, "_serialize"):
                return [type(value).__name__, value._serialize()]
        return self._state_of(value) if self._with_state else []

    def _state_of(self, value: Any) -> list[Any]:
        if isinstance(value, Cell):
            return [value.value] if isinstance(value.value, np.ndarray | Table) else []
        if isinstance(value, Table):
            return list(value.export())
        code = getattr(getattr(value, "function", value), "__code__", value)
        if isinstance(code, CodeType):
            return [code.co_code, code.co_names, code.co_consts]
        return []
