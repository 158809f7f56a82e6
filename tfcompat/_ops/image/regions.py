"""Ops on regions of images: they cut out boxes and glimpses, draw boxes, or warp."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops.image import resizing
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

_F = np.float32
_COLOURS = [
    *([1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0], [0.5, 0, 0.5]),
    *([0.5, 0.5, 0], [0.5, 0, 0], [0, 0, 0.5], [0, 1, 1], [1, 0, 1]),
]


def _result_shape(images: Array, count: int, size: Array, least: int = 1) -> tuple[int, ...]:
    if images.ndim != 4 or 0 in images.shape[1:3]:
        raise ValueError(f"input must be 4-D and have pixels, but its shape is {[*images.shape]}")
    if size.shape != (2,) or size.min() < least:
        raise ValueError(f"The size must be two numbers of at least {least}, not {size.tolist()}")
    shape = count, *size.tolist(), images.shape[3]
    limits._check_fill("Sampling images", [each or 1 for each in shape], 4 * images.size, 4)
    return shape


def _rounded(places: Array) -> Array:
    """The nearest indices, with halves away from zero."""
    return np.asarray(np.trunc(places.astype(np.float64) + np.copysign(0.5, places)))


def _crops_shape(image: Tensor, boxes: Tensor, box_ind: Tensor, crop_size: Tensor) -> Any:
    count = boxes.shape.merge_with([None, 4])[:1].merge_with(box_ind.shape)
    return [*count, *resizing.resized_shape(image, crop_size)[1:]]


def _box_places(first: Array, last: Array, old: int, new: int) -> Array:
    if new == 1:
        return np.asarray((first + last).astype(np.float64) * 0.5 * (old - 1), _F)
    steps = (last - first) * _F(old - 1) / _F(new - 1)
    return np.asarray(first * _F(old - 1) + np.arange(new, dtype=_F) * steps)


@op("CropAndResize", shape=_crops_shape)
def _crop_and_resize(
    image: Array,
    boxes: Array,
    box_ind: Array,
    crop_size: Array,
    *,
    method: bytes,
    extrapolation_value: float,
) -> Array:
    if method not in (b"bilinear", b"nearest"):
        raise ValueError(f"method must be 'bilinear' or 'nearest', not {method!r}")
    if boxes.shape[1:] != (4,) or box_ind.shape != boxes.shape[:1]:
        raise ValueError(
            "boxes must be 2-D with 4 columns, and box_index must have one for each, but their "
            f"shapes are {[*boxes.shape]} and {[*box_ind.shape]}"
        )
    crops = np.empty(_result_shape(image, len(boxes), crop_size), _F)
    if ((box_ind < 0) | (box_ind >= len(image))).any():
        raise errors.OutOfRangeError(None, None, "box_index has values outside [0, batch_size)")
    if not np.isfinite(boxes).all():
        raise ValueError("Boxes contains at least one element that is not finite")
    _, height, width, _ = image.shape
    ys = _box_places(boxes[:, 0:1], boxes[:, 2:3], height, crops.shape[1])
    xs = _box_places(boxes[:, 1:2], boxes[:, 3:4], width, crops.shape[2])
    above, beside = ~((ys >= 0) & (ys <= height - 1)), ~((xs >= 0) & (xs <= width - 1))
    ys[above], xs[beside], source = 0, 0, resizing.samples(image)
    for crop, index, rows, columns in zip(crops, box_ind, ys, xs, strict=True):
        if method == b"bilinear":
            crop[...] = kernels().interpolate(source[index, None], rows, columns)[0]
        else:
            crop[...] = source[index][np.ix_(*[_rounded(at).astype(int) for at in (rows, columns)])]
    crops[above] = crops.swapaxes(1, 2)[beside] = extrapolation_value
    return crops


def _glimpses_shape(input: Tensor, size: Tensor, offsets: Tensor) -> Any:
    batch, *rest = resizing.resized_shape(input, size)
    return [offsets.shape.merge_with([batch, 2])[0], *rest]


def _noise(image: Array, shape: tuple[int, ...], kind: bytes) -> Any:
    """It follows no seed, as in TensorFlow."""
    if kind == b"zero":
        return 0
    if kind == b"uniform":
        return np.random.default_rng().random(shape) * (image.max() - image.min()) + image.min()
    drawn = np.random.default_rng().standard_normal(shape) * image.std((0, 1)) + image.mean((0, 1))
    return drawn.clip(image.min((0, 1)), image.max((0, 1)))


def _define_glimpses(op_type: str, always_centres: bool) -> None:
    @op(op_type, shape=_glimpses_shape, stateful=True)
    def extract(
        input: Array,
        size: Array,
        offsets: Array,
        *,
        centered: bool,
        normalized: bool,
        uniform_noise: bool,
        noise: bytes,
    ) -> Array:
        noise = noise or (b"uniform" if uniform_noise else b"gaussian")
        if noise not in ((b"uniform",) if uniform_noise else (b"uniform", b"gaussian", b"zero")):
            raise ValueError(
                f"noise is {noise!r}, but must be 'uniform', or without uniform_noise also "
                "'gaussian' or 'zero'"
            )
        glimpses = np.empty(_result_shape(input, len(input) if input.ndim else 0, size, 0), _F)
        if offsets.shape != (len(input), 2):
            raise ValueError(f"offsets must have two for each image, not {[*offsets.shape]}")
        extent = np.array(input.shape[1:3], _F)
        corners = offsets * extent if normalized else offsets
        if centered:
            corners = (corners / _F(2) if normalized or always_centres else corners) + extent / 2
        if always_centres or (centered and normalized):
            corners = corners - size.astype(_F) / 2
        corners = np.nan_to_num(corners).clip(-(2**31), 2**31).astype(np.int64)
        for glimpse, image, (top, left) in zip(glimpses, input, corners.tolist(), strict=True):
            down, right = max(-top, 0), max(-left, 0)
            bottom, end = max(top + glimpse.shape[0], 0), max(left + glimpse.shape[1], 0)
            seen = image[top + down : bottom, left + right : end]
            if seen.shape != glimpse.shape:
                glimpse[...] = _noise(image, glimpse.shape, noise)
            if seen.size:
                glimpse[down : down + seen.shape[0], right : right + seen.shape[1]] = seen
        return glimpses


_define_glimpses("ExtractGlimpse", True)
_define_glimpses("ExtractGlimpseV2", False)


def _drawn_shape(images: Tensor, boxes: Tensor, *colors: Tensor) -> Any:
    if not colors:
        boxes.shape.assert_is_compatible_with([None, None, 4])
    return images.shape.with_rank_at_least(3) if colors else images.shape.with_rank(4)


@op("DrawBoundingBoxes", "DrawBoundingBoxesV2", shape=_drawn_shape)
def _draw(images: Array, boxes: Array, colors: Array | None = None) -> Array:
    if images.ndim != 4 or images.shape[3] not in (1, 3, 4) or boxes.ndim != 3:
        raise ValueError(
            "Expected images of rank 4 with 1, 3 or 4 channels and boxes of rank 3, but their "
            f"shapes are {[*images.shape]} and {[*boxes.shape]}"
        )
    count, height, width, depth = images.shape
    if boxes.shape[::2] != (count, 4):
        raise ValueError(f"Expected boxes of 4 numbers for each image, not {[*boxes.shape]}")
    if colors is not None and (colors.ndim != 2 or colors.shape[1] < depth):
        raise ValueError(f"colors must be a matrix of {depth} or more columns: {[*colors.shape]}")
    if colors is None or not colors.size:
        colors = np.ones((1, 1)) if depth == 1 else np.c_[_COLOURS, np.ones(10)]
    canvases = images.copy()
    corners = np.nan_to_num(boxes * np.array([height - 1, width - 1] * 2, _F), nan=-1).clip(
        -(2**31), 2**31
    )
    for canvas, own in zip(canvases, corners.astype(np.int64).tolist(), strict=True):
        for number, (top, left, bottom, right) in enumerate(own):
            if max(top, 0) <= min(bottom, height - 1) and max(left, 0) <= min(right, width - 1):
                colour = colors[number % len(colors), :depth]
                rows = [row for row in (top, bottom) if 0 <= row < height]
                columns = [column for column in (left, right) if 0 <= column < width]
                canvas[rows, max(left, 0) : right + 1] = colour
                canvas[max(top, 0) : bottom + 1, columns] = colour
    return canvases


def _folded(places: Array, size: int, fill_mode: bytes) -> Array:
    """Places outside an axis, brought into it."""
    if fill_mode == b"CONSTANT":
        return places
    if fill_mode == b"REFLECT":
        turned = np.fmod(places, _F(2 * size))
        before = np.where(turned < -size, turned + _F(2 * size), -turned - _F(1))
        after = np.where(turned >= size, _F(2 * size) - turned - _F(1), turned)
        places = np.where(places < 0, before, after)
    elif fill_mode == b"WRAP" and size > 1:
        turns = np.trunc(places / _F(size - 1)) - (places < 0).astype(_F)
        places = np.where((places < 0) | (places > size - 1), places - _F(size) * turns, places)
    return places.clip(0, size - 1)


def _warped_shape(images: Tensor, transforms: Tensor, output_shape: Tensor, *fill: Tensor) -> Any:
    batch, _, _, channels = images.shape.with_rank(4)
    return [batch, *value_as_shape(output_shape).with_rank(2), channels]


@op(
    "ImageProjectiveTransformV2",
    "ImageProjectiveTransformV3",
    shape=_warped_shape,
    only={
        "interpolation": (b"NEAREST", b"BILINEAR"),
        "fill_mode": (b"CONSTANT", b"NEAREST", b"REFLECT", b"WRAP"),
    },
)
def _warp(
    images: Array,
    transforms: Array,
    output_shape: Array,
    fill_value: Any = 0,
    *,
    interpolation: bytes,
    fill_mode: bytes,
) -> Array:
    shape = _result_shape(images, len(images) if images.ndim else 0, output_shape)
    if transforms.shape not in ((1, 8), (len(images), 8)) or np.ndim(fill_value):
        raise ValueError("Input transform should be num_images x 8 or 1 x 8, and fill_value 0-D")
    warped, fill = np.empty(shape, images.dtype), np.asarray(fill_value).astype(images.dtype)
    rows, columns = np.arange(shape[1], dtype=_F)[:, None], np.arange(shape[2], dtype=_F)
    _, height, width, _ = images.shape

    def read(framed: Array, y: Array, x: Array) -> Array:
        y, x = (np.nan_to_num(at, nan=-1).clip(-1, end) for at, end in ((y, height), (x, width)))
        return np.asarray(framed[y.astype(np.intp), x.astype(np.intp)])

    for index, t in enumerate(np.broadcast_to(transforms, (len(images), 8))):
        # The last row and column stand for all that is outside.
        framed = np.pad(images[index], [(0, 1), (0, 1), (0, 0)], constant_values=fill)
        depth = t[6] * columns + t[7] * rows + _F(1)
        x = _folded((t[0] * columns + t[1] * rows + t[2]) / depth, width, fill_mode)
        y = _folded((t[3] * columns + t[4] * rows + t[5]) / depth, height, fill_mode)
        if interpolation == b"NEAREST":
            warped[index] = read(framed, _rounded(y), _rounded(x))
        else:
            top, left, framed = np.floor(y), np.floor(x), framed.astype(_F)
            upper, lower = (
                (left + 1 - x)[..., None] * read(framed, row, left)
                + (x - left)[..., None] * read(framed, row, left + 1)
                for row in (top, top + 1)
            )
            warped[index] = (top + 1 - y)[..., None] * upper + (y - top)[..., None] * lower
        warped[index][depth == 0] = fill
    return warped
