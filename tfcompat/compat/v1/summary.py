"""TensorFlow 1's `tf.summary`: the summary ops, the writer and its messages."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._records.events import FileWriter
from tfcompat._records.events_v1 import (
    FileWriterCache,
    audio,
    histogram,
    image,
    merge,
    merge_all,
    scalar,
    tensor_summary,
    text,
)
from tfcompat._records.events_writers import all_v2_summary_ops

__all__ = [
    "Event",
    "FileWriter",
    "FileWriterCache",
    "SessionLog",
    "Summary",
    "SummaryDescription",
    "TaggedRunMetadata",
    "all_v2_summary_ops",
    "audio",
    "histogram",
    "image",
    "merge",
    "merge_all",
    "scalar",
    "tensor_summary",
    "text",
]

if TYPE_CHECKING:
    from tfcompat._protos import Event, SessionLog, Summary, SummaryDescription, TaggedRunMetadata

_namespace.install(__name__, messages=True)
