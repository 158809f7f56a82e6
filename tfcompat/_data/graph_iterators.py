"""The iterators that live in a graph: TensorFlow 1's, and those that a traced function makes."""

from __future__ import annotations

import functools
import os
import weakref
from typing import Any

from tfcompat import errors
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorSpec
from tfcompat._data import blocks, runs, structure
from tfcompat._data.blocks import Row
from tfcompat._data.element_ops import bound, element_op, end_of_sequence, optional_op
from tfcompat._data.nodes import Node
from tfcompat._data.optionals import Optional
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import Cell
from tfcompat._graph.tracing import call_python
from tfcompat._values import arrays, dtypes, nest
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_RESOURCE = TensorSpec((), dtypes.resource)
_by_handle: weakref.WeakValueDictionary[bytes, Cell] = weakref.WeakValueDictionary()


def _start(node: Node, handle: Array, *captured: Array) -> Row:
    handle.item().value = blocks.rows_of(runs.read(bound(node, captured)))
    return []


def _started(node: Node, *captured: Array) -> Row:
    handle = arrays.box(Cell("iterator"))
    _start(node, handle, *captured)
    return [handle]


def _cell(one_shot: Node | None, handle: Array, *captured: Array) -> Cell:
    """An iterator's place in this session. A one-shot iterator starts at its first use."""
    cell: Cell = handle.item()
    if cell.value is None and one_shot is not None:
        _start(one_shot, handle, *captured)
    return cell


def _advance(one_shot: Node | None, handle: Array, *captured: Array) -> Row:
    cell = _cell(one_shot, handle, *captured)
    if cell.value is None:
        message = "The iterator is not initialized. Run its `initializer` in this session first."
        raise errors.FailedPreconditionError(None, None, message)
    row: Row | errors.OpError = next(cell.value, None) or end_of_sequence()
    if isinstance(row, errors.OpError):
        raise blocks.to_raise(row)
    return row


def _name(one_shot: Node | None, handle: Array, *captured: Array) -> Row:
    cell = _cell(one_shot, handle, *captured)
    name = next((key for key, each in _by_handle.items() if each is cell), None)
    name = name or b"iterator-" + os.urandom(8).hex().encode()
    _by_handle[name] = cell
    return [arrays.box(name)]


def _named(name: Array) -> Row:
    if (cell := _by_handle.get(name.item())) is None:
        message = f"{name.item()!r} is not what an iterator's string_handle() gave in a session."
        raise invalid(message)
    return [arrays.box(cell)]


def _spec_of(types: Any, shapes: Any, classes: Any) -> Any:
    def leaf(dense: TensorSpec, cls: type) -> Any:
        if cls is SparseTensor:
            return SparseTensorSpec(dense.shape, dense.dtype)
        if cls is not Tensor:
            raise NotImplementedError(f"`output_classes` may be Tensor or SparseTensor, not {cls}.")
        return dense

    spec = structure.dense_spec(types, shapes)
    if classes is None:
        return spec
    leaves = map(leaf, nest.flatten(spec), structure.leaves_like(spec, classes))
    return nest.pack_sequence_as(spec, list(leaves))


def types_of(spec: Any) -> Any:
    return nest.map_structure(lambda leaf: leaf.dtype, spec)


def shapes_of(spec: Any) -> Any:
    return nest.map_structure(lambda leaf: leaf.shape, spec)


def classes_of(spec: Any) -> Any:
    return nest.map_structure(lambda leaf: leaf.value_type, spec)


class GraphIterator:
    """TensorFlow 1's iterator. Each session keeps its own place in the dataset."""

    def __init__(self, element_spec: Any, one_shot: Node | None = None) -> None:
        self.element_spec, self._one_shot = element_spec, one_shot
        self._initializer: Operation | None = None
        parts = structure.part_specs(element_spec)
        self._handle = apply(
            "IteratorV2",
            shared_name="",
            container="",
            output_types=[part.dtype for part in parts],
            output_shapes=[part.shape for part in parts],
        )

    @staticmethod
    def from_structure(
        output_types: Any,
        output_shapes: Any = None,
        shared_name: None = None,
        output_classes: Any = None,
    ) -> GraphIterator:
        """Return an iterator that `make_initializer` can point at any dataset of that structure."""
        if shared_name is not None:
            raise NotImplementedError("tfcompat's sessions do not share iterators.")
        return GraphIterator(_spec_of(output_types, output_shapes, output_classes))

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> GraphIterator:
        """Return an iterator that stands for the one whose `string_handle()` is fed."""
        iterator = GraphIterator(_spec_of(output_types, output_shapes, output_classes))
        name = convert_to_tensor(string_handle, dtypes.string)
        iterator._handle = element_op(_RESOURCE, _named, [name])
        return iterator

    def string_handle(self, name: str | None = None) -> Any:
        """Return a tensor whose value names this iterator in the session that gives it."""
        return self._op(TensorSpec((), dtypes.string), _name, name or "IteratorToStringHandle")

    def _op(self, spec: Any, function: Any, name: str) -> Any:
        return element_op(spec, *self._bound(function), name)

    def _bound(self, function: Any) -> tuple[Any, list[Tensor]]:
        inputs = [self._handle, *(self._one_shot.captures if self._one_shot else ())]
        return functools.partial(function, self._one_shot), inputs

    def make_initializer(self, dataset: Any, name: str | None = None) -> Any:
        """Return an op that starts this iterator at the beginning of `dataset`."""
        node: Node = dataset._node
        if structure.merged(self.element_spec, node.spec) is None:
            raise TypeError(f"Expected a dataset of {self.element_spec}, but got {node.spec}.")
        start = functools.partial(_start, node)
        return call_python(start, [self._handle, *node.captures], [], name or "MakeIterator")

    @property
    def initializer(self) -> Operation:
        if self._initializer is None:
            raise ValueError("This iterator has no initializer; see make_initializable_iterator.")
        return self._initializer

    def get_next(self, name: str | None = None) -> Any:
        """Return tensors that hold the next element in each run, until OutOfRangeError."""
        return self._op(self.element_spec, _advance, name or "IteratorGetNext")

    def get_next_as_optional(self) -> Optional:
        """Like `get_next`, but an Optional, which is empty at the end."""
        return optional_op(self.element_spec, *self._bound(_advance))

    def __next__(self) -> Any:
        return self.get_next()

    def _graph_iterator(self) -> GraphIterator:
        return self

    output_types = property(lambda self: types_of(self.element_spec))
    output_shapes = property(lambda self: shapes_of(self.element_spec))
    output_classes = property(lambda self: classes_of(self.element_spec))


def in_function(node: Node) -> GraphIterator:
    """An iterator that starts anew each time that the traced function gets here."""
    iterator = GraphIterator(node.spec)
    iterator._handle = element_op(_RESOURCE, functools.partial(_started, node), node.captures)
    return iterator


def make_one_shot_iterator(dataset: Any) -> Any:
    """Return an iterator that needs no initializer."""
    if state.graph is None or state.graph.building_function:
        return iter(dataset)
    return GraphIterator(dataset.element_spec, dataset._node)


def make_initializable_iterator(dataset: Any, shared_name: None = None) -> GraphIterator:
    """Return an iterator that its `initializer` starts, with values for any placeholders."""
    if state.graph is None:
        raise RuntimeError("make_initializable_iterator needs a graph. Use `for x in dataset:`.")
    if shared_name is not None:
        raise NotImplementedError("tfcompat's sessions do not share iterators.")
    iterator = GraphIterator(dataset.element_spec)
    iterator._initializer = iterator.make_initializer(dataset)
    return iterator


def get_output_types(dataset_or_iterator: Any) -> Any:
    """Return the nest of an element's dtypes."""
    return types_of(dataset_or_iterator.element_spec)


def get_output_shapes(dataset_or_iterator: Any) -> Any:
    """Return the nest of an element's shapes."""
    return shapes_of(dataset_or_iterator.element_spec)


def get_output_classes(dataset_or_iterator: Any) -> Any:
    """Return the nest of an element's classes."""
    return classes_of(dataset_or_iterator.element_spec)
