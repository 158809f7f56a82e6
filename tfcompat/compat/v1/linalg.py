"""TensorFlow 1's `tf.linalg`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.math.matrices import matrix_transpose as transpose
from tfcompat._api.v1.maths import norm

__all__ = [
    "norm",
    "transpose",
]

if TYPE_CHECKING:
    from tfcompat.linalg import *  # noqa: F403

_namespace.extend(__name__, "tfcompat.linalg")
