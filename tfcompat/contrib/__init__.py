"""What Serving clients took from TensorFlow 1's `tf.contrib`."""

from tfcompat import _namespace

_namespace.install(__name__)
