"""Another path to `tf.compat.v1.gfile`."""

from tfcompat.gfile import *  # noqa: F403
from tfcompat.gfile import __all__ as __all__
