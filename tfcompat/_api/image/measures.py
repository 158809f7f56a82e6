"""Measures of images: how alike two are, and how much one changes from pixel to pixel."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfcompat._api.array import joining, shapes
from tfcompat._api.image import checks
from tfcompat._api.image.colours import convert_image_dtype
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, log, maximum, square
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes

_SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


def _as_floats(one: Any, other: Any, max_val: Any) -> list[Any]:
    one = convert_to_tensor(one)
    images = one, other, cast(max_val, one.dtype)
    return [convert_image_dtype(each, dtypes.float32) for each in images]


def _check_alike(one: Any, other: Any, result: Any) -> Any:
    """Refuse images of different sizes. `result` waits for the check."""
    one.shape.with_rank_at_least(3), other.shape.with_rank_at_least(3)
    if one.shape and other.shape:
        one.shape[-3:].assert_is_compatible_with(other.shape[-3:])
        pairs = zip(one.shape.as_list()[::-1], other.shape.as_list()[::-1], strict=False)
        if any(len({*pair} - {1, None}) > 1 for pair in pairs):
            raise ValueError(f"Two images are not compatible: {one.shape} and {other.shape}")
    if one.shape.is_fully_defined() and other.shape.is_fully_defined():
        return result
    same = apply("Equal", shapes.shape(one)[-3:], shapes.shape(other)[-3:])
    return checks.require(reductions.reduce_all(same), "The images must have one size.", result)


def psnr(a: Any, b: Any, max_val: Any, name: str | None = None) -> Any:
    """The peak signal-to-noise ratio of each pair of images, in decibels."""
    with name_scope_v1(name, "PSNR", [a, b]):
        a, b, max_val = _as_floats(a, b, max_val)
        error = _check_alike(a, b, reductions.reduce_mean(square(a - b), [-3, -2, -1]))
        return 20 * log(max_val) / math.log(10) - 10 / math.log(10) * log(error)


def _as_one_batch(images: Any, change: Any) -> Any:
    """`change` takes and gives one batch of images. These may have any leading axes."""
    shape = shapes.shape(images)
    changed = change(shapes.reshape(images, joining.concat([[-1], shape[-3:]], 0)))
    return shapes.reshape(changed, joining.concat([shape[:-3], shapes.shape(changed)[1:]], 0))


def _filter(images: Any, window: Any) -> Any:
    """`window` has the axes (height, width, 1, results). It is applied to each channel."""
    weights = apply("Tile", window, [1, 1, shapes.shape(images)[-1], 1])
    return apply("DepthwiseConv2dNative", images, weights, strides=[1] * 4, padding="VALID")


def _similarity(x: Any, y: Any, max_val: Any, size: Any, sigma: Any, k1: Any, k2: Any) -> Any:
    """At each place of a Gaussian window: the likeness in brightness, and that in structure."""
    x = _check_alike(x, y, x)
    fits = reductions.reduce_all(shapes.shape(x)[-3:-1] >= size)
    x = checks.require(fits, f"The images must be at least {size} x {size}, the filter_size.", x)
    bell = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / float(sigma)) ** 2)
    window = (np.outer(bell, bell) / bell.sum() ** 2).astype(np.float32)[..., None, None]

    def mean(images: Any) -> Any:
        return _as_one_batch(images, lambda batch: _filter(batch, window))

    c1, c2 = square(k1 * max_val), square(k2 * max_val)
    mean_x, mean_y = mean(x), mean(y)
    product, squares = mean_x * mean_y * 2.0, square(mean_x) + square(mean_y)
    structure = (mean(x * y) * 2.0 - product + c2) / (mean(square(x) + square(y)) - squares + c2)
    return (product + c1) / (squares + c1), structure


def ssim(
    img1: Any,
    img2: Any,
    max_val: Any,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    return_index_map: bool = False,
) -> Any:
    """The structural similarity of each pair of images (Wang et al., 2004), or its map."""
    with name_scope_v1(None, "SSIM", [img1, img2]):
        x, y, max_val = _as_floats(img1, img2, max_val)
        brightness, structure = _similarity(x, y, max_val, filter_size, filter_sigma, k1, k2)
        return reductions.reduce_mean(
            brightness * structure, -1 if return_index_map else [-3, -2, -1]
        )


def _halved(batch: Any) -> Any:
    return apply("AvgPool", batch, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME")


def ssim_multiscale(
    img1: Any,
    img2: Any,
    max_val: Any,
    power_factors: Any = _SCALE_WEIGHTS,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Any:
    """`ssim` over a scale for each of `power_factors`, each half the size of the one before."""
    with name_scope_v1(None, "MS-SSIM", [img1, img2]):
        x, y, max_val = _as_floats(img1, img2, max_val)
        scores = []
        for scale in range(len(power_factors)):
            if scale:
                x, y = _as_one_batch(x, _halved), _as_one_batch(y, _halved)
            brightness, score = _similarity(x, y, max_val, filter_size, filter_sigma, k1, k2)
            score = brightness * score if scale == len(power_factors) - 1 else score
            scores.append(maximum(reductions.reduce_mean(score, [-3, -2]), 0))
        weighted = apply("Pow", joining.stack(scores, -1), power_factors)
        return reductions.reduce_mean(reductions.reduce_prod(weighted, -1), -1)


def _differences(images: Any) -> tuple[Any, Any]:
    return images[..., 1:, :, :] - images[..., :-1, :, :], images[..., 1:, :] - images[..., :-1, :]


def total_variation(images: Any, name: str | None = None) -> Any:
    """For each image, the sum of the absolute differences between neighbouring pixels."""
    with name_scope_v1(name, "total_variation", [images]):
        images = convert_to_tensor(images)
        checks.require(images.shape.rank in (3, 4), "'images' must be either 3 or 4-dimensional.")
        down, across = (reductions.reduce_sum(abs(d), [-3, -2, -1]) for d in _differences(images))
        return down + across


def image_gradients(image: Any) -> tuple[Any, Any]:
    """For a batch, how much the next pixel down and the next across differ. It is 0 at the end."""
    image = convert_to_tensor(image)
    if image.shape.rank != 4:
        raise ValueError(f"image_gradients expects [batch_size, h, w, d], not {image.shape}.")
    down, across = _differences(image)
    down = apply("Pad", down, [[0, 0], [0, 1], [0, 0], [0, 0]])
    return down, apply("Pad", across, [[0, 0], [0, 0], [0, 1], [0, 0]])


def sobel_edges(image: Any) -> Any:
    """For a batch, Sobel's vertical and horizontal gradient, along a new last axis."""
    image, down = convert_to_tensor(image), np.outer([-1, 0, 1], [1, 2, 1])
    window = cast(np.stack([down, down.T], -1)[:, :, None], image.dtype)
    framed = apply("MirrorPad", image, [[0, 0], [1, 1], [1, 1], [0, 0]], mode="REFLECT")
    edges = shapes.reshape(_filter(framed, window), joining.concat([shapes.shape(image), [2]], 0))
    edges.set_shape(image.shape.concatenate([2]))
    return edges
