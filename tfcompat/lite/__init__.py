"""Runs Lite models. It needs the extra `lite` once an interpreter is made."""

from tfcompat import _namespace
from tfcompat._lite.interpreter import Interpreter
from tfcompat.lite import experimental
from tfcompat.version import VERSION as __version__

__all__ = ["Interpreter", "__version__", "experimental"]

_namespace.install(__name__)
