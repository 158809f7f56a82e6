"""TensorBoard needs this to open more than one event file."""

from tfcompat import _namespace
from tfcompat._scripts.logs import silence

__all__ = ["silence"]

_namespace.install(__name__)
