"""Separable resampling, with TensorFlow's pixel centres and kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Taps = tuple[Array, Array]
"""For each output pixel along an axis: the input pixels that it draws on, and their weights."""


def _cubic(b: float, c: float) -> Callable[[Array], Any]:
    """A kernel of Mitchell and Netravali's family."""
    near = [12 - 9 * b - 6 * c, -18 + 12 * b + 6 * c, 0, 6 - 2 * b]
    far = [-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c]
    return lambda x: np.where(x < 1, np.polyval(near, x), np.polyval(far, x)) / 6


# Each kernel's radius, and its weight by distance within that.
KERNELS: dict[bytes, tuple[float, Callable[[Array], Any]]] = {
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
    if kernel_type not in KERNELS:
        raise ValueError(f"tfcompat has no kernel_type {kernel_type.decode()}")
    radius, kernel = KERNELS[kernel_type]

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
