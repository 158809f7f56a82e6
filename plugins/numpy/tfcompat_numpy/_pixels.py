"""Resampling and colour adjustments, in float32 and in TensorFlow's order of operations."""

from __future__ import annotations

import numpy as np

from tfcompat.plugin import Array

_F = np.float32
# For each sixth of the hue circle: which of (least, middle, most) is red, green and blue.
_RANKS = np.array([[2, 1, 0], [1, 2, 0], [0, 2, 1], [0, 1, 2], [1, 0, 2], [2, 0, 1]])


def _neighbours(places: Array, size: int) -> tuple[Array, Array, Array]:
    floor = np.floor(places)
    lower, upper = (at.clip(0, size - 1).astype(np.intp) for at in (floor, np.ceil(places)))
    return lower, upper, places - floor


def _mix(first: Array, second: Array, shares: Array) -> Array:
    mixed: Array = np.subtract(second, first, dtype=_F)
    mixed *= shares
    mixed += first
    return mixed


def interpolate(images: Array, rows: Array, columns: Array) -> Array:
    count, height, width, depth = images.shape
    top, bottom, down = _neighbours(rows, height)
    left, right, across = _neighbours(columns, width)
    used, places = np.unique(np.concatenate([top, bottom]), return_inverse=True)
    # Rows of samples, since NumPy is slow along an axis as short as the channels.
    flat = images[:, used].reshape(count, len(used), width * depth)
    sides = [flat.take((at[:, None] * depth + np.arange(depth)).ravel(), 2) for at in (left, right)]
    lines = _mix(sides[0], sides[1], across.repeat(depth))
    mixed = _mix(
        lines.take(places[: len(rows)], 1), lines.take(places[len(rows) :], 1), down[:, None]
    )
    return mixed.reshape(count, len(rows), len(columns), depth)


def _weigh_rows(images: Array, indices: Array, weights: Array) -> Array:
    total = np.zeros((len(images), len(indices), *images.shape[2:]), _F)
    for index, weight in zip(indices.T.clip(0, images.shape[1] - 1), weights.T, strict=True):
        part = images[:, index] * weight[:, None, None]
        part[:, weight == 0] = 0
        total += part
    return total


def resample(
    images: Array, rows: Array, row_weights: Array, columns: Array, column_weights: Array
) -> Array:
    pieces = [np.zeros((len(images), 0, len(columns), images.shape[3]), _F)]
    # So many rows at a time that the halfway result stays small, even for a very wide image.
    step = max(2**20 // max(images[:, 0].size, 1), 1)
    for start in range(0, len(rows), step):
        tall = _weigh_rows(images, rows[start : start + step], row_weights[start : start + step])
        pieces.append(_weigh_rows(tall.swapaxes(1, 2), columns, column_weights).swapaxes(1, 2))
    return np.ascontiguousarray(np.concatenate(pieces, 1))


def _arranged(least: Array, middle: Array, most: Array, sectors: Array) -> Array:
    ranks = _RANKS.take(np.nan_to_num(sectors).astype(np.intp), 0, mode="clip")
    return np.take_along_axis(np.stack([least, middle, most], -1), ranks, -1)


def adjust_hue(pixels: Array, deltas: Array) -> Array:
    red, green, blue = np.moveaxis(pixels, -1, 0).copy()
    low, high = np.minimum(red, green), np.maximum(red, green)
    least, middle, most = np.minimum(low, blue), blue.clip(low, high), np.maximum(high, blue)
    sector = np.where(
        red < green,
        np.where(blue < red, 1, np.where(blue > green, 3, 2)),
        np.where(blue < green, 0, np.where(blue > red, 4, 5)),
    )
    share = (middle - least) / (most - least)
    hue = np.where(most == least, _F(0), sector.astype(_F) + np.where(sector & 1, 1 - share, share))
    hue = (hue + deltas[:, None] * _F(6)) % _F(6)
    hue[hue >= 6] = 0
    whole = np.floor(hue)
    share = np.where(whole % 2 == 1, 1 - (hue - whole), hue - whole)
    return _arranged(least, least + share * (most - least), most, whole)


def adjust_saturation(pixels: Array, factors: Array) -> Array:
    red, green, blue = planes = np.moveaxis(pixels, -1, 0).copy()
    value = planes.max(0)
    spread = value - planes.min(0)
    saturation = (np.where(value > 0, spread / value, _F(0)) * factors[:, None]).clip(0, 1)
    turn = np.where(red == value, green - blue, np.where(green == value, blue - red, red - green))
    start = np.where(red == value, 0, np.where(green == value, 2 / 6, 4 / 6))
    hue = np.where(spread > 0, 1 / (6 * spread) * turn + start, 0).astype(_F)
    hue = np.where(hue < 0, hue + 1, hue)
    sector = np.where(hue < 1, hue, _F(0)) * 6
    chroma = saturation * value
    least, middle = value - chroma, chroma * (1 - abs(sector % 2 - 1))
    return _arranged(least, middle + least, chroma + least, sector)
