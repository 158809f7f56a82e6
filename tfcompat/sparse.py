"""Sparse tensors."""

from tfcompat import _namespace
from tfcompat._api.control.placeholders import sparse_placeholder as placeholder
from tfcompat._api.sparse.tensor import (
    SparseTensor,
    from_dense,
    reorder,
    reshape,
    to_dense,
    to_indicator,
)

__all__ = [
    "SparseTensor",
    "from_dense",
    "placeholder",
    "reorder",
    "reshape",
    "to_dense",
    "to_indicator",
]

_namespace.install(__name__)
