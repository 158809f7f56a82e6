"""Resizes images, with TensorFlow 2's pixel centres or TensorFlow 1's corners."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._api.array import joining, shapes
from tfcompat._api.image import checks, geometry
from tfcompat._api.math import elementwise, reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import get_static_value, value_as_shape
from tfcompat._graph.scopes import name_scope_v1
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


class ResizeMethodV1:
    """The values of `method` in TensorFlow 1."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


# In the order of TensorFlow 1's numbers.
_OPS = {
    "bilinear": "ResizeBilinear",
    "nearest": "ResizeNearestNeighbor",
    "bicubic": "ResizeBicubic",
    "area": "ResizeArea",
}
_KERNELS = ("gaussian", "lanczos3", "lanczos5", "mitchellcubic")
_SMOOTHING = {"bilinear": "triangle", "bicubic": "keyscubic"}


def _op_for(method: Any) -> str:
    if method not in _OPS:
        raise ValueError(
            f"Resize method is not implemented: {method!r}. See tf.image.ResizeMethod."
        )
    return _OPS[method]


def _extent(batch: Tensor) -> Any:
    return cast(shapes.shape(batch)[-3:-1], dtypes.float32)


def _within(batch: Tensor, size: Tensor) -> Any:
    """The largest size with the images' proportions that fits `size`."""
    known = get_static_value(size)
    if known is not None and batch.shape[1:3].num_elements():
        old = np.array(batch.shape[1:3], np.float32)
        return convert_to_tensor(
            np.rint(old * (known.astype(np.float32) / old).min()).astype(np.int32)
        )
    factor = reductions.reduce_min(cast(size, dtypes.float32) / _extent(batch))
    return cast(elementwise.round(_extent(batch) * factor), dtypes.int32)


def _resize(
    images: Any,
    size: Any,
    preserve_aspect_ratio: bool,
    name: str | None,
    run: Callable[[Tensor, Tensor], Tensor],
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
        if preserve_aspect_ratio:
            size = _within(batch, size)
        resized = run(batch, size)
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

    def run(batch: Tensor, size: Tensor) -> Tensor:
        if method in _KERNELS or (antialias and method in _SMOOTHING):
            inputs = batch, size, cast(size, dtypes.float32) / _extent(batch), [0.0, 0.0]
            kernel = _SMOOTHING.get(method, method)
            return apply("ScaleAndTranslate", *inputs, kernel_type=kernel, antialias=antialias)
        if method == "area":
            return apply("ResizeArea", batch, size)
        return apply(_op_for(method), batch, size, half_pixel_centers=True)

    return _resize(images, size, preserve_aspect_ratio, name, run)


def resize_v1(
    images: Any,
    size: Any,
    method: int | str = ResizeMethodV1.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize as TensorFlow 1 does, which puts a pixel at its corner, not its centre."""

    def run(batch: Tensor, size: Tensor) -> Tensor:
        if batch.shape[1:3].is_fully_defined() and batch.shape[1:3] == value_as_shape(size):
            return batch  # Even its dtype stays.
        named: dict[Any, str] = dict(enumerate(_OPS))
        return apply(_op_for(named.get(method, method)), batch, size, align_corners=align_corners)

    return _resize(images, size, preserve_aspect_ratio, name, run)


def resize_bilinear(
    images: Any,
    size: Any,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resize a batch by bilinear interpolation."""
    options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return apply("ResizeBilinear", images, size, name=name, **options)


def resize_bicubic(
    images: Any,
    size: Any,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resize a batch by bicubic interpolation."""
    options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return apply("ResizeBicubic", images, size, name=name, **options)


def resize_nearest_neighbor(
    images: Any,
    size: Any,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resize a batch by taking the nearest pixels."""
    options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return apply("ResizeNearestNeighbor", images, size, name=name, **options)


def resize_area(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None
) -> Tensor:
    """Resize a batch by averaging what each new pixel covers."""
    return apply("ResizeArea", images, size, align_corners=align_corners, name=name)


def _fit(image: Any, height: Any, width: Any, run: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    with name_scope_v1(None, "resize_image_with_pad", [image]):
        image = geometry.check_target(checks.ranked(image), height, width)
        old, target = (
            _extent(image),
            joining.stack([cast(n, dtypes.float32) for n in (height, width)]),
        )
        fitted = old / reductions.reduce_max(old / target)
        margins = cast(elementwise.maximum((target - fitted) / 2, 0), dtypes.int32)
        resized = run(image, cast(fitted, dtypes.int32))
        return geometry.pad_to_bounding_box(resized, margins[0], margins[1], height, width)


def resize_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: str = ResizeMethod.BILINEAR,
    antialias: bool = False,
) -> Tensor:
    """Resize to fit the target size without distortion, and pad evenly to fill it."""
    run = functools.partial(resize, method=method, antialias=antialias)
    return _fit(image, target_height, target_width, run)


def resize_image_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: int | str = ResizeMethodV1.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    """`resize_with_pad`, by TensorFlow 1's methods."""
    run = functools.partial(resize_v1, method=method, align_corners=align_corners)
    return _fit(image, target_height, target_width, run)
