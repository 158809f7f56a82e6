"""TensorFlow 1's `tf.strings`: what differs from `tf.strings`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.v1.strings import length, reduce_join, split, substr, to_hash_bucket, to_number

__all__ = ["length", "reduce_join", "split", "substr", "to_hash_bucket", "to_number"]

if TYPE_CHECKING:
    from tfcompat.strings import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.strings")
