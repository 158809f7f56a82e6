"""Another path to `tf.errors`."""

from tfcompat.errors import *  # noqa: F403
