"""Sessions."""

from tfcompat import _namespace
from tfcompat._graph.session import InteractiveSession, Session

__all__ = ["InteractiveSession", "Session"]

_namespace.install(__name__)
