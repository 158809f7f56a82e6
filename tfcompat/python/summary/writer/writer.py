"""Writes event files."""

from tfcompat import _namespace
from tfcompat._records.events import FileWriter

__all__ = ["FileWriter"]

_namespace.install(__name__)
