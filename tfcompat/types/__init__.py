"""Classes for annotations and `isinstance`."""

from tfcompat import _namespace
from tfcompat.types import experimental

__all__ = ["experimental"]

_namespace.install(__name__)
