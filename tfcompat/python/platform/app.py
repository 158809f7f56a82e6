"""TensorFlow 1's way to start a script."""

from tfcompat import _namespace
from tfcompat._scripts.flags import run

__all__ = ["run"]

_namespace.install(__name__)
