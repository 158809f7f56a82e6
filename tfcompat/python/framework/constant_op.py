"""Constants."""

from tfcompat import _namespace
from tfcompat._graph.constants import constant

__all__ = ["constant"]

_namespace.install(__name__)
