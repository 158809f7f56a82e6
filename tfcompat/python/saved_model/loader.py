"""Another path to `tf.compat.v1.saved_model.loader`."""

from tfcompat.saved_model.loader import *  # noqa: F403
from tfcompat.saved_model.loader import __all__ as __all__
