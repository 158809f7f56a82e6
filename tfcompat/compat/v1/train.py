"""TensorFlow 1's `tf.train`: its Checkpoint, and all of `tf.train` besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._models.object_checkpoints import CheckpointV1 as Checkpoint

__all__ = ["Checkpoint"]

if TYPE_CHECKING:
    from tfcompat.train import *  # type: ignore[assignment]  # noqa: F403

_namespace.install(__name__, fallback=_namespace.borrow("tfcompat.train"))
