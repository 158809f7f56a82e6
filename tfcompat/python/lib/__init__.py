"""The internal path of TFRecord files."""

from tfcompat import _namespace

_namespace.install(__name__)
