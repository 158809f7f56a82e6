"""TensorFlow 1's `tf.image`: what differs from `tf.image`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.image.resizing import ResizeMethodV1 as ResizeMethod
from tfcompat._api.image.resizing import resize_v1 as resize

__all__ = ["ResizeMethod", "resize"]

if TYPE_CHECKING:
    from tfcompat.image import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.image")
