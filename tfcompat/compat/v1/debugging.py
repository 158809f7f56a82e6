"""TensorFlow 1's `tf.debugging`."""

from tfcompat import _namespace
from tfcompat._api.control.checks import Assert
from tfcompat._api.control.checks import assert_equal_v1 as assert_equal

__all__ = ["Assert", "assert_equal"]

_namespace.install(__name__)
