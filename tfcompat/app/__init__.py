"""TensorFlow 1's way to start a script."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._scripts.flags import run

__all__ = ["run"]

if TYPE_CHECKING:
    from tfcompat.app import flags as flags

_namespace.install(__name__)
