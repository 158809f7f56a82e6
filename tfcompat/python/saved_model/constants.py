"""Another path to `tf.compat.v1.saved_model.constants`."""

from tfcompat.saved_model.constants import *  # noqa: F403
from tfcompat.saved_model.constants import __all__ as __all__
