"""Checks that run with a graph."""

from tfcompat import _namespace
from tfcompat._ops.control import Assert

__all__ = ["Assert"]

_namespace.install(__name__)
