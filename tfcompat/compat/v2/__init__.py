"""TensorFlow 2's API, which is all of `tf`."""

from tfcompat import *  # noqa: F403
from tfcompat import _namespace

_namespace.extend(__name__, "tfcompat")
