"""Lookup tables."""

from tfcompat import _namespace
from tfcompat._api.state.tables import KeyValueTensorInitializer, StaticHashTable

__all__ = ["KeyValueTensorInitializer", "StaticHashTable"]

_namespace.install(__name__)
