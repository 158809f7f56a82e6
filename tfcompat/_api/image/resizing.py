"""tf.image.resize: separable resampling, with TensorFlow's pixel centres and kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import joining, shapes
from tfcompat._api.math import elementwise, reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.image.resizing import KERNELS
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class ResizeMethod:
    """The values of `method`."""

    AREA = "area"
    BICUBIC = "bicubic"
    BILINEAR = "bilinear"
    GAUSSIAN = "gaussian"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    MITCHELLCUBIC = "mitchellcubic"
    NEAREST_NEIGHBOR = "nearest"


def _resize(
    images: Any,
    size: Any,
    preserve_aspect_ratio: bool,
    name: str | None,
    run: Callable[..., Tensor],
) -> Tensor:
    with name_scope_v1(name, "resize", [images, size]):
        images = convert_to_tensor(images, name="images")
        if images.shape.rank not in (3, 4):
            raise ValueError(
                f"'images' must have 3 or 4 dimensions, but has shape {images.shape}. After "
                "decode_image, pass expand_animations=False or call set_shape."
            )
        try:
            size = convert_to_tensor(size, dtypes.int32, name="size")
            size.shape.assert_is_compatible_with([2])
        except (TypeError, ValueError):
            raise ValueError(f"'size' must be two int32s, the height and width: {size!r}") from None
        batch = images if images.shape.rank == 4 else shapes.expand_dims(images, 0)
        old = cast(shapes.shape(batch)[1:3], dtypes.float32)
        if preserve_aspect_ratio:
            factor = reductions.reduce_min(cast(size, dtypes.float32) / old)
            size = cast(elementwise.round(old * factor), dtypes.int32)
        resized = run(batch, size, old)
        return resized if images.shape.rank == 4 else shapes.squeeze(resized, 0)


def resize(
    images: Any,
    size: Any,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize one image or a batch to `size`. The result is float32, except for "nearest"."""
    kernel = {"bilinear": "triangle", "bicubic": "keyscubic"}.get(method, method)
    if method not in ("area", "nearest") and str(kernel).encode() not in KERNELS:
        raise ValueError(
            f"Resize method is not implemented: {method!r}. See tf.image.ResizeMethod."
        )

    def run(batch: Tensor, size: Tensor, old: Tensor) -> Tensor:
        if method == "area":
            return apply("ResizeArea", batch, size)
        if method == "nearest" or (method == "bilinear" and not antialias):
            op_type = "ResizeBilinear" if method == "bilinear" else "ResizeNearestNeighbor"
            return apply(op_type, batch, size, half_pixel_centers=True)
        scale, shift = cast(size, dtypes.float32) / old, joining.stack([0.0, 0.0])
        return apply(
            "ScaleAndTranslate", batch, size, scale, shift, kernel_type=kernel, antialias=antialias
        )

    return _resize(images, size, preserve_aspect_ratio, name, run)


class ResizeMethodV1:
    """The values of `method` in TensorFlow 1."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


def resize_v1(
    images: Any,
    size: Any,
    method: int | str = ResizeMethodV1.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize as TensorFlow 1 does, which puts a pixel at its corner, not its centre."""
    methods = {
        "ResizeBilinear": (0, "bilinear"),
        "ResizeNearestNeighbor": (1, "nearest"),
        "ResizeArea": (3, "area"),
    }
    op_type = next((key for key, names in methods.items() if method in names), None)
    if op_type is None:
        raise NotImplementedError(f"TensorFlow 1's resize method {method!r} is not supported.")

    def run(batch: Tensor, size: Tensor, old: Tensor) -> Tensor:
        if batch.shape[1:3].is_fully_defined() and batch.shape[1:3] == value_as_shape(size):
            return batch  # Even its dtype stays.
        return apply(op_type, batch, size, align_corners=align_corners)

    return _resize(images, size, preserve_aspect_ratio, name, run)
