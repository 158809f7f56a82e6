"""Exports a session for Serving."""

from tfcompat import _namespace
from tfcompat._models.builder import simple_save

__all__ = ["simple_save"]

_namespace.install(__name__)
