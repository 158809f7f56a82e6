"""The standard tags of a SavedModel's graphs."""

from tfcompat import _namespace
from tfcompat._models.constants import GPU, SERVING, TPU, TRAINING

__all__ = ["GPU", "SERVING", "TPU", "TRAINING"]

_namespace.install(__name__)
