"""Sparse tensors."""

from tfcompat import _namespace
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorSpec, SparseTensorValue

__all__ = ["SparseTensor", "SparseTensorSpec", "SparseTensorValue"]

_namespace.install(__name__)
