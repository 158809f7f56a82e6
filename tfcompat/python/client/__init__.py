"""The internal path of sessions."""

from tfcompat import _namespace

_namespace.install(__name__)
