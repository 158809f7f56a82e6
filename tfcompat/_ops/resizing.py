"""tf.image.resize: separable resampling, with TensorFlow's pixel centres and kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import elementwise, joining, reductions, shapes
from tfcompat._ops.elementwise import cast
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Taps = tuple[Array, Array]
"""For each output pixel along an axis: the input pixels that it draws on, and their weights."""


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


def _cubic(b: float, c: float) -> Callable[[Array], Any]:
    """A kernel of Mitchell and Netravali's family."""
    near = [12 - 9 * b - 6 * c, -18 + 12 * b + 6 * c, 0, 6 - 2 * b]
    far = [-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c]
    return lambda x: np.where(x < 1, np.polyval(near, x), np.polyval(far, x)) / 6


# Each kernel's radius, and its weight by distance within that.
_KERNELS: dict[bytes, tuple[float, Callable[[Array], Any]]] = {
    b"triangle": (1, lambda x: 1 - x),
    b"keyscubic": (2, _cubic(0, 0.5)),
    b"mitchellcubic": (2, _cubic(1 / 3, 1 / 3)),
    b"gaussian": (1.5, lambda x: np.exp(-2 * x * x)),
    b"lanczos3": (3, lambda x: np.sinc(x) * np.sinc(x / 3)),
    b"lanczos5": (5, lambda x: np.sinc(x) * np.sinc(x / 5)),
}


def _resized_shape(images: Tensor, size: Tensor, *others: Tensor) -> Any:
    batch, _, _, channels = images.shape.with_rank(4)
    return [batch, *value_as_shape(size).with_rank(2), channels]


def _sizes(images: Array, size: Array) -> list[tuple[int, int, int]]:
    """The two axes to resize, each with its old and new size."""
    if images.ndim != 4 or size.shape != (2,) or min(*size, *images.shape[1:3]) < 1:
        raise ValueError(f"Cannot resize images of shape {images.shape} to {size.tolist()}")
    return [(axis, images.shape[axis], int(size[axis - 1])) for axis in (1, 2)]


def _resample(images: Array, size: Array, taps: Callable[[int, int, int], Taps]) -> Array:
    for axis, old, new in _sizes(images, size):
        indices, weights = taps(axis, old, new)
        shape = (new, *[1] * (3 - axis))
        total = np.float32(0)
        for index, weight in zip(indices.T.clip(0, old - 1), weights.T, strict=True):
            picked = images.take(index, axis).astype(np.float32, copy=False)
            total = total + picked * weight.astype(np.float32).reshape(shape)
        images = np.asarray(total)
    return images


def _centres(old: int, new: int, align_corners: bool, half_pixel_centers: bool) -> Array:
    """Where the output pixels fall in the input, in float32 as TensorFlow has it."""
    corners = align_corners and new > 1
    scale = np.float32(old - corners) / np.float32(new - corners)
    return np.asarray(
        (np.arange(new, dtype=np.float32) + np.float32(half_pixel_centers / 2)) * scale
    )


@op("ResizeNearestNeighbor", shape=_resized_shape)
def _nearest(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    for axis, old, new in _sizes(images, size):
        centres = _centres(old, new, align_corners, half_pixel_centers) + align_corners / 2
        images = images.take(centres.astype(np.intp).clip(0, old - 1), axis)
    return images


@op("ResizeBilinear", shape=_resized_shape)
def _bilinear(
    images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    def taps(axis: int, old: int, new: int) -> Taps:
        at = _centres(old, new, align_corners, half_pixel_centers) - half_pixel_centers / 2
        left = np.floor(at)
        return left.astype(np.intp)[:, None] + [0, 1], np.stack([1 - (at - left), at - left], 1)

    return _resample(images, size, taps)


@op("ResizeArea", shape=_resized_shape)
def _area(images: Array, size: Array, *, align_corners: bool) -> Array:
    def taps(axis: int, old: int, new: int) -> Taps:
        corners = align_corners and new > 1
        scale = (old - corners) / (new - corners)
        start = np.arange(new)[:, None] * scale
        indices = start.astype(np.intp) + np.arange(int(scale) + 2)
        covered = np.minimum(indices + 1, start + scale) - np.maximum(indices, start)
        return indices, covered.clip(0) / scale

    return _resample(images, size, taps)


@op("ScaleAndTranslate", shape=_resized_shape)
def _scale(
    images: Array, size: Array, scale: Array, shift: Array, *, kernel_type: bytes, antialias: bool
) -> Array:
    if kernel_type not in _KERNELS:
        raise ValueError(f"tfcompat has no kernel_type {kernel_type.decode()}")
    radius, kernel = _KERNELS[kernel_type]

    def taps(axis: int, old: int, new: int) -> Taps:
        centres = (np.arange(new)[:, None] + 0.5 - shift[axis - 1]) / scale[axis - 1]
        width = max(1 / scale[axis - 1], 1) if antialias else 1
        first = np.ceil(centres - radius * width - 0.5).astype(np.intp)
        indices = first + np.arange(int(2 * radius * width) + 1)
        distances = np.abs(indices + 0.5 - centres) / width
        inside = (indices >= 0) & (indices < old) & (distances < radius)
        weights = kernel(distances) * (inside & (centres >= 0) & (centres <= old))
        totals = weights.sum(1, keepdims=True)
        return indices, weights / np.where(totals, totals, 1)

    return _resample(images, size, taps)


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
    if method not in ("area", "nearest") and str(kernel).encode() not in _KERNELS:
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
