"""TensorFlow 2's summary writers: which is the default, at which step, and whether it records."""

from __future__ import annotations

import contextlib
import operator
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._api.parsing.codec import serialize_tensor
from tfcompat._graph import context
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._records import events
from tfcompat._values.tensor import Tensor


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
        self.init()
        return {"writer": self} if step is None else {"writer": self, "step": step}

    @contextlib.contextmanager
    def as_default(self, step: Any = None) -> Iterator[SummaryWriter]:
        """Take this thread's summaries within a `with` block, by default at `step`."""
        with _setting(**self._as_defaults(step)):
            yield self

    def set_as_default(self, step: Any = None) -> None:
        """Take this thread's summaries from now on, by default at `step`."""
        vars(_defaults).update(self._as_defaults(step))

    def init(self) -> None:
        """Check that the writer is open."""
        if self._closed:
            raise RuntimeError("This SummaryWriter is already closed; create another.")

    def flush(self) -> None:
        """Make every summary visible to readers."""
        if self._file is not None:
            self._file.flush()

    def close(self) -> None:
        """Close the file."""
        if self._file is not None:
            self._closed = True
            self._file.close()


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


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> None:
    """Make the summaries of a writer, or of the default one, visible to readers."""
    if writer is not None and not isinstance(writer, SummaryWriter):
        raise ValueError(f"Invalid argument to flush(): {writer!r}")
    if writer := writer or _defaults.writer:
        writer.flush()


def get_step() -> Any:
    """Return this thread's default step, or None."""
    return _defaults.step


def set_step(step: Any) -> None:
    """Set this thread's default step. A variable is read at each summary."""
    _defaults.step = step


def record_if(condition: Any) -> contextlib.AbstractContextManager[None]:
    """Within a `with` block, write summaries only if `condition`, or what it returns, is true."""
    return _setting(condition=condition)


def _recording() -> bool:
    condition = _defaults.condition
    return _defaults.writer is not None and bool(condition() if callable(condition) else condition)


def should_record_summaries() -> Tensor:
    """Whether a summary would be written now."""
    return constant(_recording())


@contextlib.contextmanager
def summary_scope(
    name: str | None, default_name: str = "summary", values: Any = None
) -> Iterator[tuple[str, str]]:
    """Yield the tag of a summary called `name` in the current name scope, and its own scope."""
    tag = context.state.eager_scope + (name or default_name)
    with name_scope_v1(re.sub(r"[^-_/.A-Za-z0-9]", "", name or "") or default_name) as scope:
        yield tag, scope


def _add(make_event: Callable[[], _protos.Event]) -> Tensor:
    writer = _defaults.writer
    if writer is not None and not context.executing_eagerly():
        raise NotImplementedError(
            "tfcompat writes summaries only eagerly. Beside a graph, pass a Summary message to "
            "tf.compat.v1.summary.FileWriter."
        )
    if writer is None or writer._file is None or not _recording():
        return constant(False)
    writer.init()
    writer._file.add(make_event())
    return constant(True)


def _step(step: Any) -> int:
    step = _defaults.step if step is None else step
    if step is None:
        raise ValueError("No step set. Pass `step`, or call tf.summary.experimental.set_step().")
    try:
        return operator.index(np.asarray(step))
    except TypeError:
        raise TypeError(f"`step` must be one integer, not {step!r}.") from None


def write(
    tag: str, tensor: Any, step: Any = None, metadata: Any = None, name: str | None = None
) -> Tensor:
    """Write a tensor, or what a function returns, with a SummaryMetadata or its bytes.

    Return whether it was written: there may be no default writer, or `record_if` may forbid it.
    """

    def make_event() -> _protos.Event:
        event = events.new_event(_step(step))
        value = event.summary.value.add(tag=tag)
        data = convert_to_tensor(tensor() if callable(tensor) else tensor)
        value.tensor.ParseFromString(serialize_tensor(data).numpy())
        described = metadata.SerializeToString() if hasattr(metadata, "DESCRIPTOR") else metadata
        if described:
            value.metadata.ParseFromString(described)
        return event

    return _add(make_event)


def write_raw_pb(tensor: Any, step: Any = None, name: str | None = None) -> Tensor:
    """Write one or more serialized Summary messages as one event."""

    def make_event() -> _protos.Event:
        pieces = np.asarray(convert_to_tensor(tensor)).ravel().tolist()
        return events.new_event(_step(step), summary=events.as_summary(b"".join(pieces)))

    return _add(make_event)


def graph(graph_data: Any) -> Tensor:
    """Write a Graph or a GraphDef."""
    return _add(lambda: events.new_event(graph_def=events.serialized_graph(graph_data)))
