"""Nested lists, tuples and mappings."""

from tfcompat import _namespace
from tfcompat._values.nest import (
    assert_same_structure,
    flatten,
    is_nested,
    map_structure,
    pack_sequence_as,
)

__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]

_namespace.install(__name__)
