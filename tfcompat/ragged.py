"""Ragged tensors."""

from tfcompat import _namespace
from tfcompat._ops.placeholders import ragged_placeholder as placeholder
from tfcompat._ops.ragged_constants import constant, constant_value
from tfcompat._ops.ragged_ops import map_flat_values, stack
from tfcompat._ops.ragged_value import RaggedTensorValue

__all__ = [
    "RaggedTensorValue",
    "constant",
    "constant_value",
    "map_flat_values",
    "placeholder",
    "stack",
]

_namespace.install(__name__)
