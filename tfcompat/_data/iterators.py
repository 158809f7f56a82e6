"""The iterators over a dataset that Python reads. A traced function may read one too."""

from __future__ import annotations

import contextvars
import sys
import threading
from collections.abc import Iterator as PythonIterator
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._data import blocks, runs, structure
from tfcompat._data.blocks import Row
from tfcompat._data.element_ops import element_op, end_of_sequence, optional_op
from tfcompat._data.nodes import Node
from tfcompat._data.optionals import Optional
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._values import arrays
from tfcompat._values.specs import TensorSpec


class Iterator:
    """Yields a dataset's elements. After an OpError it goes on with the next one."""

    _numpy = False

    def __init__(self, node: Node, context: contextvars.Context) -> None:
        self.element_spec = node.spec
        self._export = structure.exporter(node.spec, node.leaves, self._numpy)
        self._reader: runs.Reader | None = runs.enclose(context).read(node)
        self._ready: PythonIterator[Any] = iter(())
        # Threads may share one tensor's iterator, but would mix up the parts of other elements.
        self._unlocked: PythonIterator[Any] = iter(())
        self._is_plain = isinstance(node.spec, TensorSpec)
        self._lock = threading.Lock()
        self._context, self._node = context, node
        self._block: blocks.Block | None = None
        self._layout: Any = None

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        if state.graph is not None and state.graph.building_function:
            return element_op(self.element_spec, self._next_row, [], "IteratorGetNext")
        for element in self._unlocked:
            return element
        with self._lock:
            for element in self._ready:
                return element
            self._block = None
            self._block = self._next_block()
            ready = self._export(self._block)
            element, self._ready = next(ready), ready
            if self._is_plain:
                self._unlocked = ready
        return element

    def _live_reader(self) -> runs.Reader:
        if self._reader is None:
            message = "An exception has ended this iterator early. Make a new one."
            raise errors.FailedPreconditionError(None, None, message)
        return self._reader

    def _next_block(self) -> blocks.Block:
        reader, self._reader = self._live_reader(), None  # An exception drops it, with its files.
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
            raise end_of_sequence() from None

    def get_next_as_optional(self) -> Optional:
        """Return the next element as an Optional, which is empty at the end."""
        return optional_op(self.element_spec, self._next_row, [])

    def _next_row(self) -> Row:
        return structure.row_like(self.element_spec, self.get_next())

    def _graph_iterator(self) -> Iterator:
        """What a traced `for` loop reads."""
        return self

    def _serialize_to_tensors(self) -> dict[str, Any]:
        from tfcompat._data import positions

        with self._lock:
            self._layout = self._layout or positions.Layout(self._node)
            reader, block = self._live_reader(), self._block
            unread = sum(1 for _ in self._ready)
            rest = [block.cut(block.count - unread)] if block and unread else []
            reader.run.memo[runs.SAVED] = True
            self._context.run(reader.settle, rest)
            saved = self._context.run(positions.save, self._layout, reader)
        return {"ITERATOR_STATE": arrays.box(saved)}

    def _restore_from_tensors(self, tensors: dict[str, Any]) -> None:
        from tfcompat._data import positions

        given = np.asarray(tensors.get("ITERATOR_STATE", b""), object)
        saved = given.item() if given.size == 1 and isinstance(given.item(), bytes) else b""
        with self._lock:
            self._layout = self._layout or positions.Layout(self._node)
            context = self._context.copy()
            self._reader = positions.restore(self._layout, saved, runs.enclose(context))
            self._context = context
            self._ready = self._unlocked = iter(())

    def __reduce__(self) -> Any:
        raise TypeError("An iterator cannot be pickled; put it in a tf.train.Checkpoint.")


class NumpyIterator(Iterator):
    """Yields a dataset's elements as NumPy values of the caller's own."""

    _numpy = True

    def save(self) -> Any:
        """Return the iterator's place, as a string tensor."""
        return convert_to_tensor(self._serialize_to_tensors()["ITERATOR_STATE"])

    def restore(self, state: Any) -> None:
        """Go on from a place that `save` returned."""
        self._restore_from_tensors({"ITERATOR_STATE": state})
