"""TensorFlow 1's `tf.summary`: the writer and its messages, without the summary ops."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._records.events import FileWriter

__all__ = [
    "Event",
    "FileWriter",
    "SessionLog",
    "Summary",
    "SummaryDescription",
    "TaggedRunMetadata",
]

if TYPE_CHECKING:
    from tfcompat._protos import Event, SessionLog, Summary, SummaryDescription, TaggedRunMetadata

_namespace.install(__name__, messages=True)
