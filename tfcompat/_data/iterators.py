"""The iterators over a dataset: Python's, and TensorFlow 1's, whose `get_next` is an op."""

from __future__ import annotations

import contextvars
import functools
import os
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from collections.abc import Iterator as PythonIterator
from typing import Any

from tfcompat import errors
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorSpec
from tfcompat._data import blocks, runs, structure
from tfcompat._data.blocks import Row
from tfcompat._data.nodes import Node
from tfcompat._graph import registry, workers
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import Cell
from tfcompat._graph.tracing import call_python
from tfcompat._ops import rules
from tfcompat._values import arrays, dtypes, nest
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_by_handle: weakref.WeakValueDictionary[bytes, Cell] = weakref.WeakValueDictionary()


def _end_of_sequence() -> errors.OpError:
    return errors.OutOfRangeError(None, None, "End of sequence")


class Iterator:
    """Yields a dataset's elements. After an OpError it goes on with the next one."""

    _numpy = False

    def __init__(self, node: Node, context: contextvars.Context) -> None:
        self.element_spec = node.spec
        self._export = structure.exporter(node.spec, self._numpy)
        salted = context.get(workers.current)
        self._reader: runs.Reader | None = runs.read(node, salted and salted[0])
        self._ready: PythonIterator[Any] = iter(())
        # Threads may share one tensor's iterator, but would mix up the parts of other elements.
        self._unlocked: PythonIterator[Any] = iter(())
        self._is_plain = isinstance(node.spec, TensorSpec)
        self._lock = threading.Lock()
        self._context = context

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        for element in self._unlocked:
            return element
        with self._lock:
            for element in self._ready:
                return element
            ready = self._export(self._next_block())
            element, self._ready = next(ready), ready
            if self._is_plain:
                self._unlocked = ready
        return element

    def _next_block(self) -> blocks.Block:
        reader, self._reader = self._reader, None  # An exception drops it, with its files.
        if reader is None:
            message = "An exception has ended this iterator early. Make a new one."
            raise errors.FailedPreconditionError(None, None, message)
        item = self._context.run(reader.take, sys.maxsize)
        self._reader = reader
        if isinstance(item, blocks.Block):
            return item
        raise blocks.to_raise(item) if item else StopIteration

    def next(self) -> Any:
        return next(self)

    def get_next(self) -> Any:
        """Return the next element. At the end, raise OutOfRangeError."""
        try:
            return next(self)
        except StopIteration:
            raise _end_of_sequence() from None

    def get_next_as_optional(self) -> Optional:
        """Return the next element as an Optional, which is empty at the end."""
        end = object()
        element = next(self, end)
        return Optional(self.element_spec, () if element is end else (element,))

    def __reduce__(self) -> Any:
        raise TypeError("A dataset's iterator cannot be pickled or saved; its dataset can be.")


class NumpyIterator(Iterator):
    """Yields a dataset's elements as NumPy values of the caller's own."""

    _numpy = True


class Optional:
    """An element, or nothing."""

    def __init__(self, element_spec: Any, held: tuple[Any, ...]) -> None:
        self.element_spec, self._held = element_spec, held

    @staticmethod
    def from_value(value: Any) -> Optional:
        spec, parts = structure.take_apart(value)
        return Optional(spec, (structure.put_together(spec, parts),))

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        return Optional(element_spec, ())

    def has_value(self, name: str | None = None) -> Tensor:
        return apply("Identity", bool(self._held))

    def get_value(self, name: str | None = None) -> Any:
        if not self._held:
            raise invalid("The optional has no value.")
        return self._held[0]


def bound(node: Node, captured: Sequence[Array]) -> Node:
    return node.bind(dict(zip(map(id, node.captures), captured, strict=True)))


def _with_node(node: Node, function: Callable[[Node], Row], *captured: Array) -> Row:
    return function(bound(node, captured))


def element_op(spec: Any, function: Any, inputs: Sequence[Tensor], name: str | None = None) -> Any:
    """The element of `spec` that a function of arrays returns: now, or when the graph runs."""
    parts = structure.part_specs(spec)
    tensors = call_python(function, inputs, [part.dtype for part in parts], name)
    assert isinstance(tensors, list)
    if state.graph is not None:
        for tensor, part in zip(tensors, parts, strict=True):
            tensor.set_shape(part.shape)
    return structure.put_together(spec, tensors)


def from_node(spec: Any, function: Callable[[Node], Row], node: Node) -> Any:
    """What a function makes of a whole dataset: now, or when the graph runs."""
    return element_op(spec, functools.partial(_with_node, node, function), node.captures)


@registry.op("IteratorV2", shape=rules.scalar)
def _handle(*, cell: Cell) -> Cell:
    return cell


def _start(node: Node, handle: Array, *captured: Array) -> Row:
    handle.item().value = blocks.rows_of(runs.read(bound(node, captured)))
    return []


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
    row: Row | errors.OpError = next(cell.value, None) or _end_of_sequence()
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
        iterator._handle = element_op(TensorSpec((), dtypes.resource), _named, [name])
        return iterator

    def string_handle(self, name: str | None = None) -> Any:
        """Return a tensor whose value names this iterator in the session that gives it."""
        return self._op(TensorSpec((), dtypes.string), _name, name or "IteratorToStringHandle")

    def _op(self, spec: Any, function: Any, name: str) -> Any:
        inputs = [self._handle, *(self._one_shot.captures if self._one_shot else ())]
        return element_op(spec, functools.partial(function, self._one_shot), inputs, name)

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

    def get_next_as_optional(self) -> Any:
        raise NotImplementedError("In a graph, use get_next() and catch OutOfRangeError.")

    output_types = property(lambda self: types_of(self.element_spec))
    output_shapes = property(lambda self: shapes_of(self.element_spec))
    output_classes = property(lambda self: classes_of(self.element_spec))


def make_one_shot_iterator(dataset: Any) -> Any:
    """Return an iterator that needs no initializer."""
    if state.graph is None:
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
