"""The internal paths of small helpers."""

from tfcompat import _namespace

_namespace.install(__name__)
