"""Checks that run with a graph."""

from tfcompat import _namespace
from tfcompat._api.control.checks import Assert, assert_equal

__all__ = ["Assert", "assert_equal"]

_namespace.install(__name__)
