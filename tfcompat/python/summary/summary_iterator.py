"""Reads event files."""

from tfcompat import _namespace
from tfcompat._records.events import summary_iterator

__all__ = ["summary_iterator"]

_namespace.install(__name__)
