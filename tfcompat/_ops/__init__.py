"""The ops: for each, a shape rule, a computation, and the function that users call.

Importing a module enters its ops in the table, and `operators` gives tensors theirs.
"""

import functools
import importlib
import pkgutil

from tfcompat._graph import registry
from tfcompat._ops import operators as operators
from tfcompat._ops import ragged_indexing as ragged_indexing
from tfcompat._ops import ragged_ops as ragged_ops
from tfcompat._ops import ragged_reductions as ragged_reductions
from tfcompat._ops import state as state


@functools.cache
def _load_all() -> None:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)


registry.LOADERS.append(_load_all)
