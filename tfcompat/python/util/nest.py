"""Another path to `tf.nest`."""

from tfcompat.nest import *  # noqa: F403
from tfcompat.nest import __all__ as __all__
