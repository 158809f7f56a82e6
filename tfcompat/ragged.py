"""Ragged tensors."""

from tfcompat import _namespace
from tfcompat._api.control.placeholders import ragged_placeholder as placeholder
from tfcompat._api.ragged.constants import constant, constant_value
from tfcompat._api.ragged.joining import map_flat_values, stack
from tfcompat._values.ragged_value import RaggedTensorValue

__all__ = [
    "RaggedTensorValue",
    "constant",
    "constant_value",
    "map_flat_values",
    "placeholder",
    "stack",
]

_namespace.install(__name__)
