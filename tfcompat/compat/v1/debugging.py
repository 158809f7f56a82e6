"""TensorFlow 1's `tf.debugging`."""

from tfcompat import _namespace
from tfcompat._ops.control import Assert
from tfcompat._ops.control import assert_equal_v1 as assert_equal

__all__ = ["Assert", "assert_equal"]

_namespace.install(__name__)
