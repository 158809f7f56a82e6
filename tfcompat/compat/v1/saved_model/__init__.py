"""TensorFlow 1's SavedModel API: what differs from `tf.saved_model`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._models.loader import load
from tfcompat._models.tensor_info import build_tensor_info
from tfcompat.compat.v1.saved_model import utils

__all__ = ["build_tensor_info", "load", "utils"]

if TYPE_CHECKING:
    from tfcompat.saved_model import *  # type: ignore[assignment, no-redef]  # noqa: F403

_namespace.extend(__name__, "tfcompat.saved_model")
