"""TensorFlow 2's summary writers: which is the default, at which step, and whether it records."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._api.control.branches import cond
from tfcompat._api.parsing.codec import serialize_tensor
from tfcompat._graph import context
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._graph.tracing import call_python
from tfcompat._records import events
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor, TensorLike
from tfcompat.plugin import Array

_WRITES = "_SUMMARY_V2"


class _Defaults(threading.local):
    writer: SummaryWriter | None = None
    step: Any = None
    condition: Any = True


_defaults = _Defaults()


@contextlib.contextmanager
def _setting(**values: Any) -> Iterator[None]:
    before = {name: getattr(_defaults, name) for name in values}
    vars(_defaults).update(values)
    try:
        yield
    finally:
        vars(_defaults).update(before)


class SummaryWriter:
    """Where summaries go. `create_file_writer` and `create_noop_writer` make one."""

    _file: events.EventFile | None = None
    _closed = False

    def _as_defaults(self, step: Any) -> dict[str, Any]:
        if self._file is None:
            return {}
        self._check_open()
        return {"writer": self} if step is None else {"writer": self, "step": step}

    @contextlib.contextmanager
    def as_default(self, step: Any = None) -> Iterator[SummaryWriter]:
        """Take this thread's summaries within a `with` block, by default at `step`."""
        with _setting(**self._as_defaults(step)):
            yield self
            if self._file is not None and context.executing_eagerly():
                self._file.flush()

    def set_as_default(self, step: Any = None) -> None:
        """Take this thread's summaries from now on, by default at `step`."""
        vars(_defaults).update(self._as_defaults(step))

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("This SummaryWriter is already closed; create another.")

    def init(self) -> Any:
        """Check that the writer is open. Like the next two, in a graph this returns an op."""
        return _perform(self._check_open)

    def flush(self) -> Any:
        """Make every summary visible to readers."""
        return _perform(self._file.flush) if self._file else None

    def close(self) -> Any:
        """Close the file."""
        return _perform(self._close)

    def _close(self) -> None:
        if self._file is not None:
            self._closed = True
            self._file.close()


def _perform(action: Callable[[], Any]) -> Any:
    return call_python(lambda: action() or [], [], []) or None


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
    experimental_trackable: bool = False,
    experimental_mesh: Any = None,
) -> SummaryWriter:
    """Start a new event file in `logdir`.

    Summaries are written at once, which is within any `max_queue`; to a URL, within `flush_millis`.
    """
    if logdir is None:
        raise ValueError("Argument `logdir` cannot be None")
    if experimental_trackable or experimental_mesh is not None:
        raise NotImplementedError("tfcompat has no trackable or distributed summary writers.")
    writer = SummaryWriter()
    suffix = ".v2" if filename_suffix is None else filename_suffix
    seconds = 120 if flush_millis is None else float(flush_millis) / 1000
    writer._file = events.EventFile(logdir, suffix, seconds)
    return writer


def create_noop_writer() -> SummaryWriter:
    """Return a writer that changes nothing, as for the workers that should not log."""
    return SummaryWriter()


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> Any:
    """Make the summaries of a writer, or of the default one, visible to readers."""
    if writer is not None and not isinstance(writer, SummaryWriter):
        raise ValueError(f"Invalid argument to flush(): {writer!r}")
    return writer.flush() if (writer := writer or _defaults.writer) else None


def get_step() -> Any:
    """Return this thread's default step, or None."""
    return _defaults.step


def set_step(step: Any) -> None:
    """Set this thread's default step. A variable is read at each summary."""
    _defaults.step = step


def record_if(condition: Any) -> contextlib.AbstractContextManager[None]:
    """Within a `with` block, write summaries only if `condition`, or what it returns, is true."""
    return _setting(condition=condition)


def is_ready() -> bool:
    """Whether there is a default writer and a default step."""
    return _defaults.writer is not None and _defaults.step is not None


def should_record_summaries() -> Tensor:
    """Whether a summary would be written now."""
    return convert_to_tensor(_condition(), dtypes.bool)


def _condition() -> Any:
    condition = _defaults.condition if _defaults.writer is not None else False
    return condition() if callable(condition) else condition


@contextlib.contextmanager
def summary_scope(
    name: str | None, default_name: str = "summary", values: Any = None
) -> Iterator[tuple[str, str]]:
    """Yield the tag of a summary called `name` in the current name scope, and its own scope."""
    graph = context.state.graph
    outer = context.state.eager_scope if graph is None else graph.get_name_scope()
    tag = outer.rstrip("/") + "/" * bool(outer) + (name or default_name)
    with name_scope_v1(re.sub(r"[^-_/.A-Za-z0-9]", "", name or "") or default_name) as scope:
        yield tag, scope


def computed(function: Callable[..., Array], dtype: DType, *inputs: Any) -> Tensor:
    """What a function of arrays returns: now, or each time that the graph runs."""
    tensors = list(map(convert_to_tensor, inputs))
    results = call_python(lambda *arrays: [function(*arrays)], tensors, [dtype])
    assert isinstance(results, list)
    return results[0]


def _add(make_event: Callable[..., _protos.Event], inputs: Callable[[], list[Any]]) -> Tensor:
    """Write the event for some tensors' values. They are computed only if it is recorded."""
    writer, condition = _defaults.writer, _condition()
    if writer is None or (file := writer._file) is None:
        return constant(False)

    def add(*arrays: Array) -> Array:
        writer._check_open()
        file.add(make_event(*arrays))
        return np.array(True)

    def record() -> Tensor:
        return computed(add, dtypes.bool, *inputs())

    graph = context.state.graph
    if graph is not None and isinstance(condition, Tensor | TensorLike):
        written: Tensor = cond(convert_to_tensor(condition), record, lambda: constant(False))
    else:
        written = record() if condition else constant(False)
    if graph is not None and not graph.building_function:
        graph.add_to_collection(_WRITES, written)
    return written


def all_v2_summary_ops() -> list[Tensor] | None:
    """What a session must run to write the default graph's summaries; None when eager."""
    graph = context.state.graph
    return None if graph is None else graph.get_collection(_WRITES)


def _step(step: Any) -> Tensor:
    step = _defaults.step if step is None else step
    if step is None:
        raise ValueError("No step set. Pass `step`, or call tf.summary.experimental.set_step().")
    tensor = convert_to_tensor(step, dtype_hint=dtypes.int64)
    if not tensor.dtype.is_integer or tensor.shape.rank:
        raise TypeError(f"`step` must be one integer, not {step!r}.")
    return tensor


def write(
    tag: str, tensor: Any, step: Any = None, metadata: Any = None, name: str | None = None
) -> Tensor:
    """Write a tensor, or what a function returns, with a SummaryMetadata or its bytes.

    Return whether it was written: there may be no default writer, or `record_if` may forbid it.
    """

    def inputs() -> list[Any]:
        described = metadata.SerializeToString() if hasattr(metadata, "DESCRIPTOR") else metadata
        at, data = _step(step), convert_to_tensor(tensor() if callable(tensor) else tensor)
        return [at, tag, serialize_tensor(data), b"" if described is None else described]

    def make_event(at: Array, tag: Array, data: Array, described: Array) -> _protos.Event:
        event = events.new_event(at)
        value = event.summary.value.add(tag=tag.item())
        value.tensor.ParseFromString(data.item())
        if described.item():
            value.metadata.ParseFromString(described.item())
        return event

    return _add(make_event, inputs)


def write_raw_pb(tensor: Any, step: Any = None, name: str | None = None) -> Tensor:
    """Write one or more serialized Summary messages as one event."""

    def make_event(at: Array, pieces: Array) -> _protos.Event:
        return events.new_event(at, summary=events.as_summary(b"".join(pieces.ravel().tolist())))

    return _add(make_event, lambda: [_step(step), tensor])


def graph(graph_data: Any) -> Tensor:
    """Write a Graph or a GraphDef."""
    if not context.executing_eagerly():
        raise ValueError("graph() cannot be invoked inside a graph context.")
    return _add(lambda: events.new_event(graph_def=events.serialized_graph(graph_data)), list)
