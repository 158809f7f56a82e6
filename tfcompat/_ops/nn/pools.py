"""Ops that sum up each place of a sliding window, or lay its elements out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.nn import windows
from tfcompat._ops.nn.windows import Window
from tfcompat._values.shape import unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Ints = Sequence[int]

_ONLY = {"padding": windows.PADDINGS, "data_format": windows.FORMATS}
_PADDINGS = {"padding": (b"SAME", b"VALID")}


def _window(
    ksize: Ints, strides: Ints, padding: bytes, data_format: bytes, explicit: Ints = ()
) -> Window:
    sizes = windows.spatial("ksize", ksize, 5 if b"D" in data_format else 4, data_format)
    return Window.of(sizes, strides, padding, data_format, explicit=explicit)


def _lowest(array: Array) -> Any:
    return np.iinfo(array.dtype).min if array.dtype.kind in "iu" else -np.inf


def _fold(function: np.ufunc, array: Array, window: Window, fill: Any) -> Array:
    """Reduce each window one axis at a time, which takes the sum of its sizes, not the product."""
    window.check_rank(array)
    for axis, size in enumerate(window.sizes):
        count, ends = window.along(axis, array.shape[axis + 1])
        array, stride = windows.padded(array, [(0, 0)] * axis + [ends], fill), window.strides[axis]
        before = [slice(None)] * (axis + 1)
        taps = (array[(*before, slice(at, at + count * stride, stride))] for at in range(size))
        total = next(taps).copy()
        for tap in taps:
            function(total, tap, out=total)
        array = total
    return array


def _pooled(input: Tensor, window: Window, data_format: bytes) -> Any:
    batch, *lengths, channels = windows.dims(input, len(window.sizes) + 2, data_format)
    return windows.items_back([batch, *window.counts(lengths), channels], data_format)


def _pool_shape(
    input: Tensor, *, ksize: Ints, strides: Ints, padding: bytes, data_format: bytes
) -> Any:
    return _pooled(input, _window(ksize, strides, padding, data_format), data_format)


@op("AvgPool", "AvgPool3D", shape=_pool_shape, batch=windows.merged_batch, only=_ONLY)
def _avg_pool(
    input: Array, *, ksize: Ints, strides: Ints, padding: bytes, data_format: bytes
) -> Array:
    window, array = (
        _window(ksize, strides, padding, data_format),
        windows.to_last(input, data_format),
    )
    total = _fold(np.add, windows.widened(array), window, 0)
    total /= _fold(np.add, np.ones((1, *array.shape[1:-1], 1), total.dtype), window, 0)
    return windows.from_last(total.astype(input.dtype, copy=False), data_format)


def _max_pool_shape(
    input: Tensor,
    *,
    ksize: Ints,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    explicit_paddings: Ints,
) -> Any:
    if data_format == b"NHWC" and ksize[-1] != 1:
        return [
            *windows.dims(input, 4)[:3],
            (depth := windows.dims(input, 4)[3]) and depth // ksize[-1],
        ]
    return _pooled(
        input, _window(ksize, strides, padding, data_format, explicit_paddings), data_format
    )


@op("MaxPool", shape=_max_pool_shape, batch=windows.merged_batch, only=_ONLY)
def _max_pool(
    input: Array,
    *,
    ksize: Ints,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    explicit_paddings: Ints,
) -> Any:
    if data_format == b"NHWC" and list(ksize) == list(strides) == [1, 1, 1, ksize[-1]]:
        return input.reshape(*input.shape[:3], input.shape[3] // max(ksize[-1], 1), ksize[-1]).max(
            -1
        )
    window = _window(ksize, strides, padding, data_format, explicit_paddings)
    result = _fold(np.maximum, windows.to_last(input, data_format), window, _lowest(input))
    return windows.from_last(result, data_format)


@op("MaxPool3D", shape=_pool_shape, batch=windows.merged_batch, only=_ONLY)
def _max_pool_3d(
    input: Array, *, ksize: Ints, strides: Ints, padding: bytes, data_format: bytes
) -> Array:
    window = _window(ksize, strides, padding, data_format)
    result = _fold(np.maximum, windows.to_last(input, data_format), window, _lowest(input))
    return windows.from_last(result, data_format)


def _max_pool_v2_shape(
    input: Tensor, ksize: Tensor, strides: Tensor, *, padding: bytes, data_format: bytes
) -> Any:
    sizes, steps = rules.static_ints(ksize), rules.static_ints(strides)
    if sizes is None or steps is None:
        return unknown_shape(4)
    return _max_pool_shape(
        input,
        ksize=sizes,
        strides=steps,
        padding=padding,
        data_format=data_format,
        explicit_paddings=(),
    )


@op("MaxPoolV2", shape=_max_pool_v2_shape, batch=windows.merged_batch, only=_ONLY)
def _max_pool_v2(
    input: Array, ksize: Array, strides: Array, *, padding: bytes, data_format: bytes
) -> Any:
    sizes, steps = ksize.ravel().tolist(), strides.ravel().tolist()
    return _max_pool(
        input,
        ksize=sizes,
        strides=steps,
        padding=padding,
        data_format=data_format,
        explicit_paddings=(),
    )


def _argmax_shape(input: Tensor, *, ksize: Ints, strides: Ints, padding: bytes) -> Any:
    return [_pooled(input, _window(ksize, strides, padding, b"NHWC"), b"NHWC")] * 2


@op("MaxPoolWithArgmax", shape=_argmax_shape, only=_PADDINGS)
def _max_pool_with_argmax(
    input: Array,
    *,
    ksize: Ints,
    strides: Ints,
    padding: bytes,
    include_batch_in_index: bool,
    Targmax: Any,
) -> tuple[Array, Array]:
    window = _window(ksize, strides, padding, b"NHWC")
    shape = input.shape if include_batch_in_index else (1, *input.shape[1:])
    places = window.taps(np.arange(math.prod(shape), dtype=Targmax._numpy).reshape(shape), -1)
    best = _fold(np.maximum, input, window, _lowest(input))
    found = np.full(best.shape, -1, Targmax._numpy)
    for (_, tap), (_, place) in zip(window.taps(input), places, strict=True):
        found = np.where((found < 0) & ((tap == best) | (tap != tap)), place, found)
    return best, found


def _dilation_shape(
    input: Tensor, filter: Tensor, *, strides: Ints, rates: Ints, padding: bytes
) -> Any:
    window = Window.of(windows.dims(filter, 3)[:2], strides, padding, dilations=rates)
    return _pooled(input, window, b"NHWC")


@op("Dilation2D", shape=_dilation_shape, batch=windows.merged_batch, only=_PADDINGS)
def _dilation(input: Array, filter: Array, *, strides: Ints, rates: Ints, padding: bytes) -> Any:
    if filter.ndim != 3 or filter.shape[-1:] != input.shape[-1:]:
        raise ValueError(
            f"The filter {list(filter.shape)} does not fit the input {list(input.shape)}"
        )
    window = Window.of(filter.shape[:2], strides, padding, dilations=rates)
    inside = window.slide(np.ones((1, *input.shape[1:3], 1), bool))
    result = lowest = np.array(_lowest(input), input.dtype)
    for place, tap in window.taps(input):
        result = np.maximum(
            result, np.where(inside[0, :, :, place[0], place[1]], tap + filter[place], lowest)
        )
    return result


def _patches_shape(
    images: Tensor, *, ksizes: Ints, strides: Ints, rates: Ints, padding: bytes
) -> Any:
    sizes = windows.spatial("ksizes", ksizes, len(strides), b"NHWC")
    *places, depth = _pooled(images, Window.of(sizes, strides, padding, dilations=rates), b"NHWC")
    return [*places, depth and depth * math.prod(sizes)]


@op("ExtractImagePatches", shape=_patches_shape, batch=windows.merged_batch, only=_PADDINGS)
def _patches(images: Array, *, ksizes: Ints, strides: Ints, rates: Ints, padding: bytes) -> Array:
    sizes = windows.spatial("ksizes", ksizes, images.ndim, b"NHWC")
    slid = Window.of(sizes, strides, padding, dilations=rates).slide(images)
    limits._check_fill("Extracting patches", slid.shape, images.nbytes, images.itemsize)
    return slid.copy().reshape(*slid.shape[: images.ndim - 1], math.prod(sizes) * images.shape[-1])


def _volume_patches_shape(input: Tensor, *, ksizes: Ints, strides: Ints, padding: bytes) -> Any:
    return _patches_shape(input, ksizes=ksizes, strides=strides, rates=(), padding=padding)


@op("ExtractVolumePatches", shape=_volume_patches_shape, batch=windows.merged_batch, only=_PADDINGS)
def _volume_patches(input: Array, *, ksizes: Ints, strides: Ints, padding: bytes) -> Array:
    return _patches(input, ksizes=ksizes, strides=strides, rates=(), padding=padding)
