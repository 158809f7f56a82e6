"""The internal paths of small helpers."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.view(f"{__name__}.tf_inspect", _namespace.borrow("inspect"))
