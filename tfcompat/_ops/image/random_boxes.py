"""Draws a box of random area and proportions that covers enough of an object."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules
from tfcompat._ops.random import philox, sampling
from tfcompat._ops.random.distributions import Source
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_F = np.float32
_MOST_ATTEMPTS = 1 << 20


def _below(words: Iterator[int], bound: int) -> int:
    """An integer from 0 up to `bound`, without the bias of a plain remainder."""
    unfair = 2**32 % bound
    return next(word for word in words if word >= unfair) % bound


def _attempt(
    words: Iterator[int], height: int, width: int, aspect: Any, area_range: list[Any]
) -> tuple[int, int, int, int] | None:
    """A box as top, left, bottom and right. The arithmetic is float32, as TensorFlow's is."""
    least, most = (share * _F(width) * _F(height) for share in area_range)
    if area_range[0] > area_range[1] or not height or not width:
        return None

    def across(down: int) -> int:
        return round(float(_F(down) * aspect))

    down, tallest = (round(min(float(np.sqrt(area / aspect)), 2**31)) for area in (least, most))
    if across(tallest) > width:
        tallest = int((width + 0.5 - float(_F(1e-7))) / float(aspect))
        tallest -= across(tallest) > width
    tallest = min(tallest, height)
    down = tallest if down >= tallest else down + _below(words, tallest - down + 1)
    down += bool(_F(down * across(down)) < least)
    down -= bool(_F(down * across(down)) > most)
    wide = across(down)
    if not (least <= _F(down * wide) <= most and 0 < down <= height and 0 < wide <= width):
        return None
    top = _below(words, height - down) if down < height else 0
    left = _below(words, width - wide) if wide < width else 0
    return top, left, top + down, left + wide


def _covers(box: tuple[int, ...], objects: list[list[int]], share: Any) -> bool:
    for top, left, bottom, right in objects:
        area = (bottom - top) * (right - left)
        down, wide = min(bottom, box[2]) - max(top, box[0]), min(right, box[3]) - max(left, box[1])
        if area >= 1 and _F(max(down, 0) * max(wide, 0)) / _F(area) >= share:
            return True
    return False


def _sample(
    source: Source,
    image_size: Array,
    bounding_boxes: Array,
    min_object_covered: Array,
    aspect_ratio_range: list[float],
    area_range: list[float],
    max_attempts: int,
    use_image_if_no_bounding_boxes: bool,
) -> tuple[Array, Array, Array]:
    if len(aspect_ratio_range) != 2 or not all(0 < r < math.inf for r in aspect_ratio_range):
        raise ValueError(f"Aspect ratio range must be two positive numbers: {aspect_ratio_range}")
    if len(area_range) != 2 or not all(0 < share <= 1 for share in area_range):
        raise ValueError(f"Area range must be two numbers in (0, 1]: {area_range}")
    if not 0 < max_attempts <= _MOST_ATTEMPTS:
        raise ValueError(f"Max attempts must be from 1 to {_MOST_ATTEMPTS}: {max_attempts}")
    if image_size.shape != (3,) or not all(0 <= n < 2**31 - 1 for n in image_size[:2].tolist()):
        raise ValueError(f"image_size must be a height, a width and a depth, not {image_size}")
    if bounding_boxes.shape[2:] != (4,):
        raise ValueError(f"input boxes must be [batch, boxes, 4], not {[*bounding_boxes.shape]}")
    if not rules.one(min_object_covered, "min_object_covered") >= 0:
        raise ValueError(f"Min object covered must be non-negative: {min_object_covered}")
    if not ((bounding_boxes >= 0) & (bounding_boxes <= 1)).all():
        raise ValueError("All bounding box coordinates must be in [0.0, 1.0]")
    if not bounding_boxes.size and not use_image_if_no_bounding_boxes:
        raise ValueError("No bounding boxes provided as input; set use_image_if_no_bounding_boxes")
    height, width, _ = image_size.tolist()
    extent, box = np.array([height, width] * 2, _F), (0, 0, height, width)
    objects = (bounding_boxes.reshape(-1, 4) * extent).astype(np.int64).tolist() or [box]
    words, (narrowest, widest) = philox.each_word(source(max_attempts)), map(_F, aspect_ratio_range)
    for _ in range(max_attempts):
        aspect = _F((next(words) & 0x7FFFFF) / 2**23) * (widest - narrowest) + narrowest
        drawn = _attempt(words, height, width, aspect, list(map(_F, area_range)))
        if drawn and _covers(drawn, objects, _F(min_object_covered)):
            box = drawn
            break
    top, left, bottom, right = box
    begin, size = np.array([[top, left, 0], [bottom - top, right - left, -1]]).astype(
        image_size.dtype
    )
    return begin, size, np.array([[box]], _F) / extent


def _shapes(image_size: Tensor, bounding_boxes: Tensor, *others: Tensor) -> Any:
    image_size.shape.assert_is_compatible_with([3])
    bounding_boxes.shape.assert_is_compatible_with([None, None, 4])
    return [3], [3], [1, 1, 4]


@op("SampleDistortedBoundingBoxV2", shape=_shapes)
def _version_2(
    *inputs: Array,
    aspect_ratio_range: list[float],
    area_range: list[float],
    max_attempts: int,
    use_image_if_no_bounding_boxes: bool,
    cell: Cell,
    node: Any,
    seed: int,
    seed2: int,
) -> Any:
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes
    source = sampling.node_source(repr((inputs[0].dtype, options)), cell, node, seed, seed2)
    return _sample(source, *inputs, *options)  # type: ignore[call-arg,arg-type]


@op("SampleDistortedBoundingBox", shape=_shapes)
def _version_1(
    image_size: Array,
    bounding_boxes: Array,
    *,
    min_object_covered: float,
    aspect_ratio_range: list[float],
    area_range: list[float],
    max_attempts: int,
    use_image_if_no_bounding_boxes: bool,
    cell: Cell,
    node: Any,
    seed: int,
    seed2: int,
) -> Any:
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes
    kind = repr((image_size.dtype, min_object_covered, options))
    source = sampling.node_source(kind, cell, node, seed, seed2)
    return _sample(source, image_size, bounding_boxes, np.array(min_object_covered), *options)


@op("StatelessSampleDistortedBoundingBox", shape=_shapes)
def _stateless(
    image_size: Array,
    bounding_boxes: Array,
    min_object_covered: Array,
    seed: Array,
    *,
    aspect_ratio_range: list[float],
    area_range: list[float],
    max_attempts: int,
    use_image_if_no_bounding_boxes: bool,
) -> Any:
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes
    stream = sampling.from_seeds(seed[None])
    return _sample(lambda blocks: stream, image_size, bounding_boxes, min_object_covered, *options)
