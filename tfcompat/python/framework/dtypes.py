"""Another path to `tf.dtypes`."""

from tfcompat.dtypes import *  # noqa: F403
from tfcompat.dtypes import __all__ as __all__
