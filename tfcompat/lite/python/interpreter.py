"""The interpreter."""

from tfcompat import _namespace
from tfcompat._lite.interpreter import Interpreter
from tfcompat._lite.runtime import OpResolverType, load_delegate

__all__ = ["Interpreter", "OpResolverType", "load_delegate"]

_namespace.install(__name__)
