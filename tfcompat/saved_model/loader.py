"""TensorFlow 1's loader."""

from tfcompat import _namespace
from tfcompat._models.loader import load
from tfcompat._models.view import contains_saved_model as maybe_saved_model_directory

__all__ = ["load", "maybe_saved_model_directory"]

_namespace.install(__name__)
