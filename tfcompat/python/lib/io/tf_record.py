"""Another path to `tf.python_io`."""

from tfcompat.python_io import *  # noqa: F403
from tfcompat.python_io import __all__ as __all__
