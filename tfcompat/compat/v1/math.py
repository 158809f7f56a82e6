"""TensorFlow 1's `tf.math`: what differs from `tf.math`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.v1.maths import (
    argmax,
    argmin,
    bincount,
    confusion_matrix,
    count_nonzero,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
)
from tfcompat._api.v1.nn import in_top_k, log_softmax, softmax

__all__ = [
    "argmax",
    "argmin",
    "bincount",
    "confusion_matrix",
    "count_nonzero",
    "in_top_k",
    "log_softmax",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "softmax",
]

if TYPE_CHECKING:
    from tfcompat.math import *  # noqa: F403

_namespace.extend(__name__, "tfcompat.math")
