"""TensorFlow's internal module paths that programs commonly import."""

from tfcompat import _namespace

_namespace.install(__name__)
