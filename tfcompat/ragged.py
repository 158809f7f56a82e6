"""Ragged tensors."""

from tfcompat import _namespace
from tfcompat._api.control.placeholders import ragged_placeholder as placeholder
from tfcompat._api.ragged.constants import constant, constant_value, range
from tfcompat._api.ragged.flat import map_flat_values
from tfcompat._api.ragged.gathering import boolean_mask, stack_dynamic_partitions
from tfcompat._api.ragged.joining import stack
from tfcompat._api.ragged.partitions import row_splits_to_segment_ids, segment_ids_to_row_splits
from tfcompat._api.sparse.crosses import ragged_cross as cross
from tfcompat._api.sparse.crosses import ragged_cross_hashed as cross_hashed
from tfcompat._values.ragged_value import RaggedTensorValue

__all__ = [
    "RaggedTensorValue",
    "boolean_mask",
    "constant",
    "constant_value",
    "cross",
    "cross_hashed",
    "map_flat_values",
    "placeholder",
    "range",
    "row_splits_to_segment_ids",
    "segment_ids_to_row_splits",
    "stack",
    "stack_dynamic_partitions",
]

_namespace.install(__name__)
