"""The functions and classes that users call, by family. They apply the ops of `_ops` by name."""

import importlib

from tfcompat import _ops as _ops
from tfcompat._api import pickles as pickles
from tfcompat._values.tensor import OPERATORS

OPERATORS.fill = lambda: importlib.import_module("tfcompat._api.operators")
