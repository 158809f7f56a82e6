"""Another path to `tf.flags`."""

from tfcompat.flags import *  # noqa: F403
from tfcompat.flags import __all__ as __all__
