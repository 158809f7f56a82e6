"""Tensors, dtypes and graphs."""

from tfcompat import _namespace

_namespace.install(__name__)
