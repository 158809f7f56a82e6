"""TensorFlow 1's `tf.sparse`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.sparse.arithmetic import sparse_dense_matmul as matmul
from tfcompat._api.sparse.arranging import merge
from tfcompat._api.v1.sparse import (
    add,
    concat,
    reduce_max,
    reduce_max_sparse,
    reduce_sum,
    reduce_sum_sparse,
    segment_mean,
    segment_sqrt_n,
    segment_sum,
    split,
)

__all__ = [
    "add",
    "concat",
    "matmul",
    "merge",
    "reduce_max",
    "reduce_max_sparse",
    "reduce_sum",
    "reduce_sum_sparse",
    "segment_mean",
    "segment_sqrt_n",
    "segment_sum",
    "split",
]

if TYPE_CHECKING:
    from tfcompat.sparse import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.sparse")
