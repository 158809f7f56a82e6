"""TensorFlow 1's loader."""

from tfcompat import _namespace
from tfcompat._models.loader import load
from tfcompat._models.view import contains_saved_model, parse_saved_model
from tfcompat._models.view import contains_saved_model as maybe_saved_model_directory

__all__ = ["contains_saved_model", "load", "maybe_saved_model_directory", "parse_saved_model"]

_namespace.install(__name__)
