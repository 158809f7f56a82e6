"""The internal path of the interpreter."""

from tfcompat import _namespace

_namespace.install(__name__)
