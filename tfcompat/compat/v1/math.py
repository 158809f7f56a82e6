"""TensorFlow 1's `tf.math`: what differs from `tf.math`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.v1.arguments import (
    argmax,
    argmin,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
)

__all__ = [
    "argmax",
    "argmin",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
]

if TYPE_CHECKING:
    from tfcompat.math import *  # noqa: F403

_namespace.extend(__name__, "tfcompat.math")
