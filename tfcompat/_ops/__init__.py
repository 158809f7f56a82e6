"""The ops: for each, a shape rule, a computation, and the function that users call.

Importing a module enters its ops in the table. Those that every tensor needs are imported here.
"""

from tfcompat._ops import (
    codec,
    examples,
    examples_v1,
    files,
    layout,
    operators,
    placeholders,
    ragged,
    sparse,
    v1_arguments,
    variables,
)

__all__ = [
    "codec",
    "examples",
    "examples_v1",
    "files",
    "layout",
    "operators",
    "placeholders",
    "ragged",
    "sparse",
    "v1_arguments",
    "variables",
]
