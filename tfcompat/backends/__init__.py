"""Lists and selects backends.

>>> import tfcompat as tf
>>> with tf.backends.use("numpy"):
...     tf.backends.current()
'numpy'
"""

from tfcompat.backends._discovery import BackendError, BackendInfo, installed, register
from tfcompat.backends._kernels import get_threads, set_threads
from tfcompat.backends._selection import current, set_default, use

__all__ = [
    "BackendError",
    "BackendInfo",
    "current",
    "get_threads",
    "installed",
    "register",
    "set_default",
    "set_threads",
    "use",
]
