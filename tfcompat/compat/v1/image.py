"""TensorFlow 1's `tf.image`: what differs from `tf.image`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.image.augmentation import (
    sample_distorted_bounding_box_v1 as sample_distorted_bounding_box,
)
from tfcompat._api.image.boxes import crop_and_resize_v1 as crop_and_resize
from tfcompat._api.image.boxes import draw_bounding_boxes_v1 as draw_bounding_boxes
from tfcompat._api.image.boxes import extract_glimpse_v1 as extract_glimpse
from tfcompat._api.image.resizing import ResizeMethodV1 as ResizeMethod
from tfcompat._api.image.resizing import resize_v1 as resize

__all__ = [
    "ResizeMethod",
    "crop_and_resize",
    "draw_bounding_boxes",
    "extract_glimpse",
    "resize",
    "sample_distorted_bounding_box",
]

if TYPE_CHECKING:
    from tfcompat.image import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.image")
