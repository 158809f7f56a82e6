"""The functions and classes that users call, by family. They apply the ops of `_ops` by name."""

from tfcompat import _ops as _ops
from tfcompat._api import operators as operators
from tfcompat._api import pickles as pickles
