"""TensorFlow 1's `tf.sets`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.sparse.sets import difference as set_difference
from tfcompat._api.sparse.sets import intersection as set_intersection
from tfcompat._api.sparse.sets import size as set_size
from tfcompat._api.sparse.sets import union as set_union

__all__ = ["set_difference", "set_intersection", "set_size", "set_union"]

if TYPE_CHECKING:
    from tfcompat.sets import *  # noqa: F403

_namespace.extend(__name__, "tfcompat.sets")
