"""Lookup tables that can change."""

from tfcompat import _namespace
from tfcompat._api.state.mutable_tables import DenseHashTable, MutableHashTable

__all__ = ["DenseHashTable", "MutableHashTable"]

_namespace.install(__name__)
