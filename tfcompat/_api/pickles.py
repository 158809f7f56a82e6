"""Stands in for the modules that pickles of release 0.1 name, and finds their classes."""

import importlib
import sys
from typing import Any

_OLD = "initializers layout ragged ragged_value sorting sparse tables variables"
_HOMES = {
    "_api.math.sorting": "TopKV2 Unique",
    "_api.random.initializers": """random_normal_initializer random_normal_initializer_v1
        random_uniform_initializer random_uniform_initializer_v1 truncated_normal_initializer""",
    "_api.ragged.tensor": "RaggedTensor RaggedTensorSpec",
    "_api.sparse.tensor": "SparseTensor SparseTensorSpec SparseTensorValue",
    "_api.state.initializers": """constant_initializer constant_initializer_v1 ones_initializer
        ones_initializer_v1 zeros_initializer zeros_initializer_v1""",
    "_api.state.tables": "KeyValueTensorInitializer StaticHashTable",
    "_api.state.variables": "Variable VariableV1",
    "_ops.array.layout": "Linearized",
    "_values.ragged_value": "RaggedTensorValue",
}


def __getattr__(name: str) -> Any:
    if name.startswith(("random_", "truncated_")):  # Their state names a function, now unused.
        drawing = importlib.import_module("tfcompat._ops.random")
        vars(drawing).update(dict.fromkeys(["normal", "truncated_normal", "uniform"]))
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"tfcompat.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


sys.modules.update({f"tfcompat._ops.{old}": sys.modules[__name__] for old in _OLD.split()})
