"""Another path to `tf.logging`."""

from tfcompat.logging import *  # noqa: F403
from tfcompat.logging import __all__ as __all__
