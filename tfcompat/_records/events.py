"""Reads and writes TensorBoard's event files: TFRecords of Event messages."""

from __future__ import annotations

import itertools
import os
import platform
import threading
import time
import warnings
from typing import Any

from tfcompat import _protos
from tfcompat._files import gfile, system
from tfcompat._graph.graph import Graph
from tfcompat._records.reader import LogIterator
from tfcompat._records.writer import TFRecordWriter

_file_numbers = itertools.count()


class _Events:
    """Unlike a generator, this can go on after its end or an error, once the file has grown."""

    def __init__(self, path: Any) -> None:
        self._records = LogIterator(path)

    def __iter__(self) -> _Events:
        return self

    def __next__(self) -> _protos.Event:
        return _protos.Event.FromString(next(self._records))


def summary_iterator(path: Any) -> _Events:
    """Iterate over the Event messages of one event file.

    Iterating again yields the events that have been written since.
    """
    return _Events(path)


class EventFile:
    """A new event file in `logdir`. Each event is flushed, so that a crash loses none.

    Where that would send the whole file again, it waits for `flush` or for `flush_secs`.
    """

    def __init__(self, logdir: Any, suffix: Any, flush_secs: float) -> None:
        logdir, suffix, now = system.as_path(logdir), system.as_path(suffix), int(time.time())
        unique = f"{now:010}.{platform.node()}.{os.getpid()}.{next(_file_numbers)}"
        system.make_parent(path := gfile.join(logdir, f"events.out.tfevents.{unique}{suffix}"))
        self._writer, self._delay = TFRecordWriter(path), 0.0
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()
        source = {"writer": "tensorflow.core.util.events_writer"}
        self.add(_protos.Event(wall_time=now, file_version="brain.Event:2", source_metadata=source))
        self._delay = flush_secs if system.system_of(path).uploads else 0

    def add(self, event: _protos.Event) -> None:
        with self._lock:
            self._writer.write(event.SerializeToString())
            if self._delay <= 0 or not threading.main_thread().is_alive():
                self._writer.flush()
            elif self._timer is None:
                self._timer = threading.Timer(self._delay, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._lock:
            if self._stop_timer():
                self._writer.flush()

    def close(self) -> None:
        with self._lock:
            self._stop_timer()
            self._writer.close()

    def _stop_timer(self) -> bool:
        timer, self._timer = self._timer, None
        if timer:
            timer.cancel()
        return timer is not None


def new_event(step: Any = None, **content: Any) -> _protos.Event:
    return _protos.Event(wall_time=time.time(), step=0 if step is None else int(step), **content)


def as_summary(summary: Any) -> _protos.Summary:
    """A copy of a Summary of any pool, or of its bytes."""
    serialized = summary if isinstance(summary, bytes) else summary.SerializeToString()
    return _protos.Summary.FromString(serialized)


def serialized_graph(graph: Any) -> bytes:
    if isinstance(graph, Graph):
        graph = graph.as_graph_def(add_shapes=True)
    if not hasattr(graph, "node"):
        raise TypeError(f"Expected a Graph or a GraphDef, not a {type(graph).__name__}.")
    serialized: bytes = graph.SerializeToString()
    return serialized


class FileWriter:
    """TensorFlow 1's writer of Summary messages to a new event file in `logdir`.

    Events are written at once, which is within any `max_queue`; to a URL, within `flush_secs`.
    """

    def __init__(
        self,
        logdir: Any,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: Any = None,
    ) -> None:
        if session is not None:
            raise NotImplementedError("A FileWriter cannot share a session's file; omit `session`.")
        self._logdir, self._suffix = system.as_path(logdir), filename_suffix or ""
        self._flush_secs = flush_secs
        self._described: set[str] = set()
        self._file: EventFile | None = None
        self.reopen()
        if graph is not None or graph_def is not None:
            self.add_graph(graph, graph_def=graph_def)

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def get_logdir(self) -> str:
        """Return the directory of the event file."""
        return self._logdir

    def add_event(self, event: _protos.Event) -> None:
        """Write an Event as it is."""
        if self._file is None:
            warnings.warn(
                "This FileWriter is closed, and drops events until reopen().", stacklevel=2
            )
        else:
            self._file.add(event)

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """Write a Summary, or its bytes. Only the first value of a tag keeps its metadata."""
        summary = as_summary(summary)
        for value in summary.value:
            if value.tag in self._described:
                value.ClearField("metadata")
            elif value.HasField("metadata"):
                self._described.add(value.tag)
        self.add_event(new_event(global_step, summary=summary))

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """Write a Graph or a GraphDef."""
        if graph is not None and graph_def is not None:
            raise ValueError("Pass `graph` or `graph_def`, not both.")
        serialized = serialized_graph(graph_def if graph is None else graph)
        self.add_event(new_event(global_step, graph_def=serialized))

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        """Write a MetaGraphDef."""
        if not hasattr(meta_graph_def, "meta_info_def"):
            raise TypeError(f"Expected a MetaGraphDef, not a {type(meta_graph_def).__name__}.")
        self.add_event(new_event(global_step, meta_graph_def=meta_graph_def.SerializeToString()))

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        """Write a RunMetadata under `tag`."""
        tagged = {"tag": tag, "run_metadata": run_metadata.SerializeToString()}
        self.add_event(new_event(global_step, tagged_run_metadata=tagged))

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        """Write a SessionLog."""
        self.add_event(new_event(global_step, session_log=session_log))

    def flush(self) -> None:
        """Make every event visible to readers."""
        if self._file is not None:
            self._file.flush()

    def close(self) -> None:
        """Close the file."""
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def reopen(self) -> None:
        """Start a new file, if the writer is closed."""
        if self._file is None:
            self._file = EventFile(self._logdir, self._suffix, self._flush_secs)
