"""Event files for TensorBoard."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._records.events import FileWriter
from tfcompat._records.events_plugins import (
    audio,
    histogram,
    image,
    scalar,
    text,
    trace_export,
    trace_off,
    trace_on,
)
from tfcompat._records.events_writers import (
    SummaryWriter,
    create_file_writer,
    create_noop_writer,
    flush,
    graph,
    record_if,
    should_record_summaries,
    write,
)

__all__ = [
    "FileWriter",
    "SummaryWriter",
    "audio",
    "create_file_writer",
    "create_noop_writer",
    "flush",
    "graph",
    "histogram",
    "image",
    "record_if",
    "scalar",
    "should_record_summaries",
    "text",
    "trace_export",
    "trace_off",
    "trace_on",
    "write",
]

if TYPE_CHECKING:
    from tfcompat.summary import experimental as experimental

_namespace.install(__name__)
