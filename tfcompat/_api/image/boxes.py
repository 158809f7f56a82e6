"""Works with boxes: suppresses overlapping ones, cuts them out of images, and draws them.

A box is (top, left, bottom, right).
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from tfcompat._api.array import indexing, joining, shapes
from tfcompat._api.control.mapping import map_fn
from tfcompat._api.image import checks
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    """The indices of the best boxes that overlap no better one by more than `iou_threshold`."""
    with name_scope_v1(name, "non_max_suppression", [boxes, scores]):
        inputs = boxes, scores, max_output_size, iou_threshold, score_threshold
        return apply("NonMaxSuppressionV3", *inputs)


def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The indices and scores of the best boxes. With a sigma, overlap only lowers a score."""
    with name_scope_v1(name, "non_max_suppression_with_scores", [boxes, scores]):
        inputs = boxes, scores, max_output_size, iou_threshold, score_threshold, soft_nms_sigma
        indices, final, _ = apply_all("NonMaxSuppressionV5", *inputs)
        return indices, final


def non_max_suppression_overlaps(
    overlaps: Any,
    scores: Any,
    max_output_size: Any,
    overlap_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    """`non_max_suppression` by a matrix that says how much each pair overlaps."""
    with name_scope_v1(name, "non_max_suppression_overlaps", [overlaps, scores]):
        inputs = overlaps, scores, max_output_size, overlap_threshold, score_threshold
        return apply("NonMaxSuppressionWithOverlaps", *inputs)


def non_max_suppression_padded(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
    sorted_input: bool = False,
    canonicalized_coordinates: bool = False,
    tile_size: int = 512,
) -> tuple[Any, Any]:
    """`non_max_suppression` for batches: the indices, and how many of them count.

    As in TensorFlow, an overlap that equals the threshold suppresses, a box with no coordinate
    above 0 is padding, and the first box tells which corners all have. `tile_size` only tunes
    TensorFlow's speed.
    """
    with name_scope_v1(name, "non_max_suppression_padded", [boxes, scores]):
        boxes, scores = cast(boxes, dtypes.float32), convert_to_tensor(scores)
        is_one = pad_to_max_output_size or (boxes.shape.rank or 2) <= 2
        checks.require(is_one, "'pad_to_max_output_size' must be True for batched input")
        batch, count = shapes.shape(boxes)[:-2], shapes.shape(boxes)[-2]
        rows, scores = shapes.reshape(boxes, [-1, count, 4]), shapes.reshape(scores, [-1, count])
        rows = rows * cast(scores > score_threshold, dtypes.float32)[..., None]
        low, high = rows[..., :2], rows[..., 2:]
        if not canonicalized_coordinates:
            is_ordered = low[0, 0] <= high[0, 0]
            low, high = indexing.where(is_ordered, low, high), indexing.where(is_ordered, high, low)
        ranks = -apply("Range", 0, count, 1) if sorted_input else scores
        is_real = reductions.reduce_any(rows > 0, -1)
        ranks = indexing.where(is_real, cast(ranks, dtypes.float32), -math.inf)
        rows = joining.concat([low, apply("Maximum", low, high)], -1)
        just_below = cast(iou_threshold, dtypes.float32) * (1 - 2.0**-24)

        def suppress(pair: Any) -> Any:
            inputs = *pair, max_output_size, just_below, -math.inf
            return tuple(apply_all("NonMaxSuppressionV4", *inputs, pad_to_max_output_size=True))

        indices, counts = map_fn(suppress, (rows, ranks), fn_output_signature=(dtypes.int32,) * 2)
        counts = shapes.reshape(counts, batch)
        if pad_to_max_output_size:
            return shapes.reshape(indices, joining.concat([batch, [max_output_size]], 0)), counts
        return indices[0, :counts], counts


class CombinedNonMaxSuppression(NamedTuple):
    nmsed_boxes: Tensor
    nmsed_scores: Tensor
    nmsed_classes: Tensor
    valid_detections: Tensor


def combined_non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size_per_class: Any,
    max_total_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> CombinedNonMaxSuppression:
    """Suppress within each class of each image, and keep the image's best, padded with zeros."""
    with name_scope_v1(name, "combined_non_max_suppression", [boxes, scores]):
        sizes = max_output_size_per_class, convert_to_tensor(max_total_size)
        inputs = boxes, scores, *sizes, iou_threshold, score_threshold
        options: Any = {"pad_per_class": pad_per_class, "clip_boxes": clip_boxes}
        return CombinedNonMaxSuppression(
            *apply_all("CombinedNonMaxSuppression", *inputs, **options)
        )


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_indices: Any,
    crop_size: Any,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """Cut each box, on a scale from 0 to 1, out of its image of the batch, at one size."""
    options = {"method": method, "extrapolation_value": extrapolation_value}
    return apply("CropAndResize", image, boxes, box_indices, crop_size, name=name, **options)


def crop_and_resize_v1(
    image: Any,
    boxes: Any,
    box_ind: Any = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: Any = None,
) -> Tensor:
    """`tf.image.crop_and_resize`, which also takes the older name `box_ind`."""
    is_once = box_ind is None or box_indices is None
    checks.require(is_once, "Cannot specify both 'box_ind' and 'box_indices'.")
    indices = box_ind if box_indices is None else box_indices
    return crop_and_resize(image, boxes, indices, crop_size, method, extrapolation_value, name)


def extract_glimpse(
    input: Any,
    size: Any,
    offsets: Any,
    centered: bool = True,
    normalized: bool = True,
    noise: str = "uniform",
    name: str | None = None,
) -> Tensor:
    """Cut a window out of each image. Outside it is "uniform" or "gaussian" noise, or "zero"."""
    options = {"centered": centered, "normalized": normalized, "uniform_noise": False}
    return apply("ExtractGlimpseV2", input, size, offsets, noise=noise, name=name, **options)


def extract_glimpse_v1(
    input: Any,
    size: Any,
    offsets: Any,
    centered: bool = True,
    normalized: bool = True,
    uniform_noise: bool = True,
    name: str | None = None,
) -> Tensor:
    """`tf.image.extract_glimpse`, where an offset is always that of the window's centre."""
    options = {"centered": centered, "normalized": normalized, "uniform_noise": uniform_noise}
    return apply("ExtractGlimpse", input, size, offsets, name=name, **options)


def draw_bounding_boxes(images: Any, boxes: Any, colors: Any, name: str | None = None) -> Tensor:
    """Outline each image's boxes, on a scale from 0 to 1, in the colours by turns."""
    if colors is None:
        return apply("DrawBoundingBoxes", images, boxes, name=name)
    return apply("DrawBoundingBoxesV2", images, boxes, colors, name=name)


def draw_bounding_boxes_v1(
    images: Any, boxes: Any, name: str | None = None, colors: Any = None
) -> Tensor:
    """`tf.image.draw_bounding_boxes`, where the colours are optional."""
    return draw_bounding_boxes(images, boxes, colors, name)
