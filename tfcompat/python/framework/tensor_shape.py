"""Shapes."""

from tfcompat import _namespace
from tfcompat._values.shape import Dimension, TensorShape

__all__ = ["Dimension", "TensorShape"]

_namespace.install(__name__)
