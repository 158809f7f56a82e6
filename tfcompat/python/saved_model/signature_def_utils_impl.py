"""Another path to `tf.saved_model.signature_def_utils`."""

from tfcompat.saved_model.signature_def_utils import *  # noqa: F403
from tfcompat.saved_model.signature_def_utils import __all__ as __all__
