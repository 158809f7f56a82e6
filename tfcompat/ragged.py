"""Ragged tensors."""

from tfcompat import _namespace
from tfcompat._ops.placeholders import ragged_placeholder as placeholder
from tfcompat._ops.ragged_constants import constant, constant_value
from tfcompat._ops.ragged_value import RaggedTensorValue

__all__ = ["RaggedTensorValue", "constant", "constant_value", "placeholder"]

_namespace.install(__name__)
