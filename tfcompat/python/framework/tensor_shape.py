"""Shapes."""

from tfcompat import _namespace
from tfcompat._values.shape import Dimension, TensorShape, dimension_value

__all__ = ["Dimension", "TensorShape", "dimension_value"]

_namespace.install(__name__)
