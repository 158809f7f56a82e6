"""Ops that resample images along both axes. Their float32 arithmetic is in TensorFlow's order."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from tfcompat import limits
from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import batched
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

Taps = tuple[Array, Array]
"""For each output pixel along an axis: the input pixels that it draws on, and their weights."""

Result = TypeVar("Result")

_F = np.float32
_CUBIC_STEPS = 1024


def resized_shape(images: Tensor, size: Tensor, *others: Tensor) -> Any:
    batch, _, _, channels = images.shape.with_rank(4)
    size.shape.assert_is_compatible_with([2])
    return [batch, *value_as_shape(size).with_rank(2), channels]


def _as_one_batch(call: Call, images: Any, *others: Any) -> Outputs:
    shared = batched.shared_by(images, others)
    if shared is None or images.ndim != 5:
        return None
    if (
        images.shape[1] * images.shape[4] * call.length * 4 * np.prod(shared[0], dtype=float)
        > 2**26
    ):
        return None  # The executor's loop bounds the memory, and each element has its own limit.
    (resized,) = call.run(images.reshape(call.length * images.shape[1], *images.shape[2:]), *shared)
    return [resized.reshape(*images.shape[:2], *resized.shape[1:])]


def _sizes(
    images: Array, size: Array, corners: bool = False, centres: bool = False
) -> list[tuple[int, int]]:
    """The old and new size of both axes, checked."""
    if corners and centres:
        raise ValueError("If half_pixel_centers is True, align_corners must be False")
    if images.ndim != 4 or size.shape != (2,):
        raise ValueError(
            "input must be 4-dimensional and size must have two elements, but their shapes are "
            f"{[*images.shape]} and {[*size.shape]}"
        )
    height, width = size.tolist()
    if height < 1 or width < 1:
        raise ValueError(f"output dimensions must be positive, not {[height, width]}")
    if 0 in images.shape[1:]:
        raise ValueError(f"input image must be of non-zero size, not {[*images.shape[1:]]}")
    shape = max(len(images), 1), height, width, images.shape[3]
    limits._check_fill("Resizing", shape, 4 * images.size, 4)
    return [(images.shape[1], height), (images.shape[2], width)]


def _remembered(along_axis: Callable[..., Result]) -> Callable[..., Result]:
    """Keep the recent results for small axes. The first two arguments are its old and new size."""
    kept = functools.lru_cache(maxsize=256)(along_axis)
    return lambda old, new, *more: (kept if max(old, new) <= 1024 else along_axis)(old, new, *more)


def _scale(old: int, new: int, align_corners: bool) -> Any:
    corners = align_corners and min(old, new) > 1
    return _F(old - corners) / _F(new - corners)


def _centres(old: int, new: int, align_corners: bool, half_pixel_centers: bool) -> Array:
    """Where the output pixels fall in the input, counted from its edge."""
    places = np.arange(new, dtype=_F) + _F(half_pixel_centers / 2)
    return np.asarray(places * _scale(old, new, align_corners))


@_remembered
def _places(old: int, new: int, align_corners: bool, half_pixel_centers: bool) -> Array:
    """Like `_centres`, as fractional indices."""
    return _centres(old, new, align_corners, half_pixel_centers) - _F(half_pixel_centers / 2)


def samples(images: Array) -> Array:
    """The images in a dtype that the backends' kernels take."""
    return images if images.dtype == np.uint8 else images.astype(_F, copy=False)


def _resample(images: Array, rows: Taps, columns: Taps) -> Array:
    resampled: Array = kernels().resample(samples(images), *rows, *columns)
    return resampled


@op("ResizeNearestNeighbor", shape=resized_shape, batch=_as_one_batch)
def _nearest(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    sizes = _sizes(images, size, align_corners, half_pixel_centers)
    order = sorted(enumerate(sizes, 1), key=lambda axis: axis[1][1] > axis[1][0])
    for axis, (old, new) in order:  # One that shrinks goes first.
        centres = _centres(old, new, align_corners, half_pixel_centers).astype(np.float64)
        images = images.take((centres + align_corners / 2).astype(np.intp), axis, mode="clip")
    return images


@op("ResizeBilinear", shape=resized_shape, batch=_as_one_batch)
def _bilinear(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Any:
    sizes = _sizes(images, size, align_corners, half_pixel_centers)
    if all(old == new for old, new in sizes):
        return images.astype(_F, copy=False)
    places = [_places(old, new, align_corners, half_pixel_centers) for old, new in sizes]
    return kernels().interpolate(samples(images), *places)


@functools.cache
def _cubic_table(a: float) -> Array:
    """The four weights of Keys's cubic, for each step from one pixel to the next."""
    x = abs(np.arange(_CUBIC_STEPS + 1)[:, None] / _CUBIC_STEPS - [-1, 0, 1, 2])
    near, far = ((a + 2) * x - (a + 3)) * x * x + 1, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a
    return np.where([False, True, True, False], near, far).astype(_F)


@_remembered
def _cubic_taps(old: int, new: int, align_corners: bool, half_pixel_centers: bool) -> Taps:
    places = _places(old, new, align_corners, half_pixel_centers)
    left, table = np.floor(places), _cubic_table(-0.5 if half_pixel_centers else -0.75)
    weights = table.take(np.rint((places - left) * _CUBIC_STEPS).astype(np.intp), 0)
    indices = left.astype(np.int64)[:, None] + [-1, 0, 1, 2]
    if half_pixel_centers:
        weights = _normalized(np.where((indices >= 0) & (indices < old), weights, _F(0)))
    return indices, weights


def _normalized(weights: Array) -> Array:
    totals = weights.cumsum(1)[:, -1:]  # Unlike `sum`, it adds from left to right.
    return weights * (_F(1) / np.where(abs(totals) >= 1000 * np.finfo(_F).tiny, totals, _F(np.inf)))


@op("ResizeBicubic", shape=resized_shape, batch=_as_one_batch)
def _bicubic(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    options = align_corners, half_pixel_centers
    return _resample(
        images, *[_cubic_taps(*axis, *options) for axis in _sizes(images, size, *options)]
    )


def _area_taps(new: int, scale: Any) -> Taps:
    edges = np.arange(new + 1, dtype=_F)[:, None] * scale
    indices = edges[:-1].astype(np.int64) + np.arange(int(scale) + 2)
    left = indices.astype(_F)
    covered = np.minimum(left + _F(1), edges[1:]) - np.maximum(left, edges[:-1])
    return indices, np.where((left < edges[:-1]) & (left + 1 > edges[1:]), scale, covered.clip(0))


@op("ResizeArea", shape=resized_shape, batch=_as_one_batch)
def _area(images: Array, size: Array, *, align_corners: bool) -> Array:
    scales = [_scale(*axis, align_corners) for axis in _sizes(images, size)]
    rows, columns = map(_area_taps, size.tolist(), scales)
    turned = kernels().copy(images.swapaxes(1, 2))  # TensorFlow sums along the rows first.
    sums = _resample(turned, columns, rows)
    sums *= _F(1 / float(scales[0] * scales[1]))
    return np.asarray(kernels().copy(sums.swapaxes(1, 2)))


def _lanczos(radius: int) -> Callable[[Array], Any]:
    def sine(x: Array) -> Array:
        return np.sin(x, dtype=np.float64).astype(_F)

    def weight(x: Array) -> Any:
        pi = _F(np.pi)
        waves = _F(radius) * sine(pi * x) * sine(pi * x / _F(radius)) / (pi * pi * x * x)
        return np.where(x <= 1e-3, _F(1), waves)

    return weight


def _cubic(near: list[float], far: list[float]) -> Callable[[Array], Any]:
    def polynomial(factors: list[float], x: Array) -> Any:
        a, b, c, d = map(_F, factors)
        return ((a * x + b) * x + c) * x + d

    return lambda x: np.where(x < 1, polynomial(near, x), polynomial(far, x))


# Each kernel's radius, and its weight by distance within that.
_KERNELS: dict[bytes, tuple[float, Callable[[Array], Any]]] = {
    b"box": (1, lambda x: (x < 0.5) + (x == 0.5) / 2),
    b"triangle": (1, lambda x: _F(1) - x),
    b"keyscubic": (2, _cubic([1.5, -2.5, 0, 1], [-0.5, 2.5, -4, 2])),
    b"mitchellcubic": (2, _cubic([7 / 6, -2, 0, 8 / 9], [-7 / 18, 2, -10 / 3, 16 / 9])),
    b"gaussian": (1.5, lambda x: np.exp(-2 * (x * x).astype(np.float64))),
    b"lanczos1": (1, _lanczos(1)),
    b"lanczos3": (3, _lanczos(3)),
    b"lanczos5": (5, _lanczos(5)),
}


@_remembered
def _kernel_taps(old: int, new: int, scale: Any, shift: Any, name: bytes, antialias: bool) -> Taps:
    radius, kernel = _KERNELS[name]
    step = _F(1 / float(scale))
    width = max(step, _F(1)) if antialias else _F(1)
    reach = _F(radius) * width
    centres = (np.arange(new, dtype=_F)[:, None] + _F(0.5)) * step + -step * shift
    first = np.ceil(centres - reach - _F(0.5)).clip(0, old - 1).astype(np.int64)
    last = np.floor(centres + reach - _F(0.5)).clip(0, old - 1)
    count = int(min(2 * np.ceil(reach) + 1, old))
    limits._check_fill("Weighing the pixels", (new, count), 0, 48)
    indices = first + np.arange(count)
    distances = abs((indices.astype(_F) + _F(0.5) - centres) * (_F(1) / width))
    inside = (indices <= last) & (distances < radius) & (centres >= 0) & (centres <= old)
    return indices, _normalized(np.where(inside, kernel(distances), 0).astype(_F))


@op("ScaleAndTranslate", shape=resized_shape, batch=_as_one_batch)
def _scale_and_translate(
    images: Array, size: Array, scale: Array, shift: Array, *, kernel_type: bytes, antialias: bool
) -> Array:
    if kernel_type.lower() not in _KERNELS:
        raise ValueError(f"Unrecognized kernel type: {kernel_type!r}")
    sizes = _sizes(images, size)
    if scale.shape != (2,) or shift.shape != (2,) or not (scale > 0).all():
        raise ValueError(f"Expected two positive scales and two shifts, got {scale} and {shift}")
    taps = [
        _kernel_taps(*sizes[axis], scale[axis], shift[axis], kernel_type.lower(), antialias)
        for axis in (0, 1)
    ]
    return _resample(images, *taps)
