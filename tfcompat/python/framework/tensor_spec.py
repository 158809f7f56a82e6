"""Descriptions of dense tensors."""

from tfcompat import _namespace
from tfcompat._values.specs import TensorSpec

__all__ = ["TensorSpec"]

_namespace.install(__name__)
