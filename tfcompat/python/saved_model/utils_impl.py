"""Another path to `tf.compat.v1.saved_model.utils`."""

from tfcompat.compat.v1.saved_model.utils import *  # noqa: F403
from tfcompat.compat.v1.saved_model.utils import __all__ as __all__
