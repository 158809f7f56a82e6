"""Another path to `tf.compat.v1.saved_model.builder`."""

from tfcompat.saved_model.builder import *  # noqa: F403
from tfcompat.saved_model.builder import __all__ as __all__
