"""Delegates, and the choice of kernels."""

from tfcompat import _namespace
from tfcompat._lite.runtime import OpResolverType, load_delegate

__all__ = ["OpResolverType", "load_delegate"]

_namespace.install(__name__)
