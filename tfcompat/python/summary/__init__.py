"""The internal paths of TensorFlow's event files."""

from tfcompat import _namespace

_namespace.install(__name__)
