"""The default step, and the means to write summaries of other kinds."""

from tfcompat import _namespace
from tfcompat._records.events_writers import get_step, set_step, summary_scope, write_raw_pb

__all__ = ["get_step", "set_step", "summary_scope", "write_raw_pb"]

_namespace.install(__name__)
