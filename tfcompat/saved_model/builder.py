"""TensorFlow 1's exporter."""

from tfcompat import _namespace
from tfcompat._models.builder import SavedModelBuilder

__all__ = ["SavedModelBuilder"]

_namespace.install(__name__)
