"""Another path to `tf.compat.v1.saved_model.signature_constants`."""

from tfcompat.saved_model.signature_constants import *  # noqa: F403
from tfcompat.saved_model.signature_constants import __all__ as __all__
