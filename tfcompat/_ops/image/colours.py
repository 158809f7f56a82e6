"""Ops that adjust the colours of images, or convert them between RGB and HSV."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array


def _contrast(images: Array, factors: Array) -> Array:
    *_, height, width, channels = images.shape
    sums = images.reshape(len(factors), -1, height * width, channels)
    while (count := sums.shape[2]) > 1:  # By halves, which rounds as TensorFlow does.
        first, second = sums[:, :, : -(count // 2)].copy(), sums[:, :, -(count // 2) :]
        first[:, :, : count // 2] += second
        sums = first
    # Whole rows, since NumPy is slow along an axis as short as the channels.
    rows = images.reshape(len(factors), -1, height, width * channels)
    means = np.tile(sums / np.float32(height * width), width)
    adjusted: Array = rows - means
    adjusted *= factors[:, None, None, None]
    adjusted += means
    return adjusted


def _hue(images: Array, deltas: Array) -> Any:
    return kernels().adjust_hue(images.reshape(len(deltas), -1, 3), deltas)


def _saturation(images: Array, factors: Array) -> Any:
    return kernels().adjust_saturation(images.reshape(len(factors), -1, 3), factors)


def _define(op_type: str, adjust: Callable[[Array, Array], Array], channels: int | None) -> None:
    """`adjust` takes float32 images, stacked, and a vector with an amount for each."""

    def fits(shape: tuple[int, ...]) -> bool:
        return len(shape) >= 3 and channels in (None, shape[-1])

    def run(images: Array, amounts: Array) -> Array:
        if not math.prod(images.shape):
            return images
        adjusted = adjust(images.astype(np.float32, copy=False), amounts)
        return adjusted.reshape(images.shape).astype(images.dtype, copy=False)

    def kernel(images: Array, amount: Array) -> Array:
        if not fits(images.shape):
            raise ValueError(
                f"input must be at least 3-D{', with 3 channels' * bool(channels)}, got shape "
                f"{[*images.shape]}"
            )
        rules.one(amount, "the adjustment")
        return np.asarray(run(images[None], amount[None])[0])

    def shape(images: Tensor, amount: Tensor) -> Any:
        amount.shape.assert_has_rank(0)
        return images.shape.with_rank_at_least(3)

    def batch(call: Call, images: Any, amounts: Any) -> Outputs:
        if type(amounts) is Same:
            amounts = np.broadcast_to(amounts.array, (call.length, *amounts.array.shape))
        if not (isinstance(images, np.ndarray) and isinstance(amounts, np.ndarray)):
            return None
        return [run(images, amounts)] if amounts.ndim == 1 and fits(images.shape[1:]) else None

    op(op_type, shape=shape, batch=batch)(kernel)


_define("AdjustContrastv2", _contrast, None)
_define("AdjustHue", _hue, 3)
_define("AdjustSaturation", _saturation, 3)


def _pixels_shape(images: Tensor) -> Any:
    shape = images.shape.with_rank_at_least(1)
    return shape[:-1].concatenate(shape[-1:].merge_with([3])) if shape else shape


def _pixels_batch(call: Call, images: Any) -> Outputs:
    return batched.first_varies(call, images) if getattr(images, "ndim", 0) > 1 else None


def _planes(images: Array) -> Array:
    if images.shape[-1:] != (3,):
        message = f"input must have 3 channels, but has the shape {[*images.shape]}"
        raise (
            errors.FailedPreconditionError(None, None, message)
            if images.ndim
            else ValueError(message)
        )
    return np.moveaxis(images, -1, 0).copy()


@op("RGBToHSV", shape=_pixels_shape, batch=_pixels_batch)
def _rgb_to_hsv(images: Array) -> Array:
    red, green, blue = planes = _planes(images)
    zero, one, two, _, four, _, six = np.arange(7).astype(images.dtype)
    value = planes.max(0)
    spread = value - planes.min(0)
    norm = one / spread * (one / six)
    hue = np.where(
        green == value, norm * (blue - red) + two / six, norm * (red - green) + four / six
    )
    hue = np.where(spread > zero, np.where(red == value, norm * (green - blue), hue), zero)
    saturation = np.where(value > zero, spread / value, zero)
    return np.stack([np.where(hue < zero, hue + one, hue), saturation, value], -1)


@op("HSVToRGB", shape=_pixels_shape, batch=_pixels_batch)
def _hsv_to_rgb(images: Array) -> Array:
    hue, saturation, value = _planes(images)
    zero, one, two, three, four, _, six = np.arange(7).astype(images.dtype)
    sector = hue * six
    ramps = abs(sector - three) - one, two - abs(sector - two), two - abs(sector - four)
    shares = [np.minimum(np.maximum(ramp, zero), one) for ramp in ramps]
    return np.stack([(one - saturation + saturation * share) * value for share in shares], -1)
