"""Non-maximum suppression: of boxes that overlap, only the one that scores best is kept."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Overlaps: TypeAlias = Callable[[Array, Array], Array]
"""From two vectors of indices, the matrix of those boxes' overlaps."""

_TOGETHER = 128


def _iou(boxes: Array) -> Overlaps:
    """Intersection over union. A box may be given by either pair of opposite corners."""
    corners = boxes.astype(np.float32, copy=False).T
    low, high = np.minimum(corners[:2], corners[2:]), np.maximum(corners[:2], corners[2:])
    areas = (high[0] - low[0]) * (high[1] - low[1])

    def overlaps(some: Array, others: Array) -> Array:
        sides = np.minimum(high[:, some, None], high[:, None, others])
        sides -= np.maximum(low[:, some, None], low[:, None, others])
        np.maximum(sides, 0, out=sides)
        shared = sides[0] * sides[1]
        return np.asarray(
            np.where(shared > 0, shared / (areas[some, None] + areas[others] - shared), shared)
        )

    return overlaps


def _select(overlaps: Overlaps, scores: Array, most: int, threshold: Any, least: Any) -> Array:
    """The best boxes that overlap no better one by more than `threshold`."""
    eligible = np.flatnonzero(scores > least)
    order = eligible[np.argsort(-scores[eligible], kind="stable")]
    chosen = order[:0]
    for start in range(0, len(order), _TOGETHER):
        if len(chosen) >= most:
            break
        some = order[start : start + _TOGETHER]
        if len(chosen):
            some = some[~(overlaps(some, chosen) > threshold).any(1)]
        # A row of bits for each box says which others suppress it.
        rivals, kept, bits = np.packbits(overlaps(some, some) > threshold, 1, "little"), [], 0
        for place, row in enumerate(rivals):
            if not int.from_bytes(row.tobytes(), "little") & bits:
                bits |= 1 << place
                kept.append(place)
        chosen = np.concatenate([chosen, some[kept]])
    return chosen[:most]


def _select_softly(
    overlaps: Overlaps, scores: Array, most: int, sigma: Any, least: Any
) -> tuple[Array, Array]:
    """Each chosen box lowers the scores of those that it overlaps."""
    rest = np.flatnonzero(scores > least)
    scores, scale = scores[rest], -scores.dtype.type(0.5) / sigma
    chosen: list[int] = []
    final = []
    while len(rest) and len(chosen) < most:
        best = scores.argmax()
        chosen.append(rest[best])
        final.append(scores[best])
        overlap = overlaps(rest[best, None], rest)[0]
        scores = scores * np.exp(scale * overlap * overlap).astype(scores.dtype)
        stays = (scores > least) & (rest != rest[best])
        rest, scores = rest[stays], scores[stays]
    return np.array(chosen, int), np.array(final, scores.dtype)


def _size(size: Array, name: str) -> int:
    count: int = rules.one(size, name)
    if count < 0:
        raise ValueError(f"{name} must be non-negative, not {count}")
    return count


def _threshold(iou_threshold: Array) -> Any:
    if not 0 <= rules.one(iou_threshold, "iou_threshold") <= 1:
        raise ValueError(f"iou_threshold must be in [0, 1], not {iou_threshold}")
    return np.float32(iou_threshold)


def _shapes(boxes: Tensor, scores: Tensor, *scalars: Tensor) -> Any:
    boxes.shape.merge_with([None, 4])[:1].merge_with(scores.shape)
    for scalar in scalars:
        scalar.shape.assert_has_rank(0)
    return [None]


def _padded_shapes(*inputs: Tensor, pad_to_max_output_size: bool) -> Any:
    _shapes(*inputs)
    return [[rules.static_int(inputs[2]) if pad_to_max_output_size else None]] * (
        len(inputs) - 4
    ) + [[]]


@op("NonMaxSuppressionV5", shape=_padded_shapes)
def _version_5(
    boxes: Array,
    scores: Array,
    max_output_size: Array,
    iou_threshold: Array,
    score_threshold: Array,
    soft_nms_sigma: Array,
    *,
    pad_to_max_output_size: bool,
) -> tuple[Array, Array, Array]:
    if boxes.shape[1:] != (4,) or scores.shape != boxes.shape[:1]:
        raise ValueError(
            "boxes must be 2-D with 4 columns, and scores must have one for each, but their "
            f"shapes are {[*boxes.shape]} and {[*scores.shape]}"
        )
    most, threshold = _size(max_output_size, "max_output_size"), _threshold(iou_threshold)
    least = scores.dtype.type(rules.one(score_threshold, "score_threshold"))
    if not rules.one(soft_nms_sigma, "soft_nms_sigma") >= 0:
        raise ValueError(f"soft_nms_sigma_val must be >= 0, not {soft_nms_sigma}")
    if soft_nms_sigma > 0:
        chosen, final = _select_softly(_iou(boxes), scores, most, soft_nms_sigma[()], least)
    else:
        chosen = _select(_iou(boxes), scores, most, threshold, least)
        final = scores[chosen]
    count = np.array(len(chosen), np.int32)
    if pad_to_max_output_size:
        limits._check_fill("Padding", [most], 0, 8)
        chosen, final = (np.pad(each, (0, most - len(each))) for each in (chosen, final))
    return chosen.astype(np.int32), final, count


@op("NonMaxSuppressionV4", shape=_padded_shapes)
def _version_4(*inputs: Array, pad_to_max_output_size: bool) -> Any:
    inputs += (np.array(0),)
    return _version_5(*inputs, pad_to_max_output_size=pad_to_max_output_size)[::2]


@op("NonMaxSuppressionV3", shape=_shapes)
def _version_3(*inputs: Array) -> Any:
    return _version_4(*inputs, pad_to_max_output_size=False)[0]


@op("NonMaxSuppressionV2", shape=_shapes)
def _version_2(boxes: Array, *others: Array) -> Any:
    return _version_3(boxes, *others, np.array(np.finfo(boxes.dtype).min))


@op("NonMaxSuppression", shape=_shapes)
def _version_1(*inputs: Array, iou_threshold: float) -> Any:
    return _version_2(*inputs, np.array(iou_threshold))


def _overlaps_shape(overlaps: Tensor, scores: Tensor, *scalars: Tensor) -> Any:
    overlaps.shape.with_rank(2).merge_with(scores.shape.concatenate(scores.shape))
    return [None]


@op("NonMaxSuppressionWithOverlaps", shape=_overlaps_shape)
def _with_overlaps(
    overlaps: Array, scores: Array, max_output_size: Array, threshold: Array, least: Array
) -> Array:
    if scores.ndim != 1 or overlaps.shape != scores.shape * 2:
        raise ValueError(
            "overlaps must be square, and scores must have one for each row, but their shapes "
            f"are {[*overlaps.shape]} and {[*scores.shape]}"
        )
    return _select(
        lambda some, others: overlaps[some[:, None], others],
        scores,
        _size(max_output_size, "max_output_size"),
        rules.one(threshold, "overlap_threshold"),
        rules.one(least, "score_threshold"),
    ).astype(np.int32)


def _combined_shapes(boxes: Tensor, scores: Tensor, *scalars: Tensor, pad_per_class: bool) -> Any:
    boxes_shape, scores_shape = boxes.shape.merge_with([None] * 3 + [4]), scores.shape.with_rank(3)
    batch, classes = boxes_shape[:2].merge_with(scores_shape[:2])[0], scores_shape.as_list()[2]
    each, size = map(rules.static_int, scalars[:2])
    if pad_per_class:
        size = min(size, each * classes) if size and each and classes is not None else None
    rows = TensorShape([batch, size])
    return rows.concatenate([4]), rows, rows, [batch]


def _among_top(
    boxes: Array, by_class: Array, each: int, size: int, threshold: Any, least: Any
) -> Array | None:
    """An image's rows of box, score and class, if its highest scores are enough to fill them."""
    flat, tried = by_class.ravel(), 8 * size + 256
    places = np.flatnonzero(flat > least)
    if cut := len(places) > tried:
        places = places[flat[places] >= np.partition(flat[places], -tried)[-tried]]
    if len(places) > 2 * tried:  # Very many are tied.
        return None
    labels, rows = np.divmod(places, max(len(boxes), 1))
    own = boxes[rows, labels if boxes.shape[1] > 1 else 0]
    iou = _iou(own)

    def overlaps(some: Array, others: Array) -> Array:
        return np.where(labels[some, None] == labels[others], iou(some, others), 0)

    chosen = _select(
        overlaps, flat[places], size if each >= size else len(places), threshold, least
    )
    by_label = np.argsort(labels[chosen], kind="stable")
    ordered = labels[chosen][by_label]
    chosen = chosen[
        np.sort(by_label[np.arange(len(chosen)) - ordered.searchsorted(ordered) < each])
    ][:size]
    if cut and len(chosen) < size:
        return None
    return np.column_stack([own[chosen], flat[places][chosen], labels[chosen]])


@op("CombinedNonMaxSuppression", shape=_combined_shapes)
def _combined(
    boxes: Array,
    scores: Array,
    max_output_size_per_class: Array,
    max_total_size: Array,
    iou_threshold: Array,
    score_threshold: Array,
    *,
    pad_per_class: bool,
    clip_boxes: bool,
) -> tuple[Array, ...]:
    if scores.ndim != 3 or boxes.shape not in ((*scores.shape, 4), (*scores.shape[:2], 1, 4)):
        raise ValueError(
            "boxes must be [batch, boxes, 1 or classes, 4] and scores [batch, boxes, classes], "
            f"but their shapes are {[*boxes.shape]} and {[*scores.shape]}"
        )
    each, size = rules.one(max_output_size_per_class, "size"), rules.one(max_total_size, "size")
    if min(each, size) < 1:
        raise ValueError(f"max_size_per_class and max_total_size must be > 0: {each}, {size}")
    threshold, least = _threshold(iou_threshold), rules.one(score_threshold, "score_threshold")
    size = min(size, each * scores.shape[2]) if pad_per_class else size
    limits._check_fill("Padding", [len(scores), size, 6], 0, 4)
    found = np.zeros((len(scores), size, 6), np.float32)
    counts = np.zeros(len(scores), np.int32)
    for image, by_class in enumerate(scores.swapaxes(1, 2)):
        best, floor = found[image, :0], least
        if (top := _among_top(boxes[image], by_class, each, size, threshold, least)) is not None:
            found[image, : len(top)], counts[image] = top, len(top)
            continue
        shared = _iou(boxes[image, :, 0]) if boxes.shape[2] == 1 else None
        for label, column in enumerate(by_class):
            own = boxes[image, :, 0 if shared else label]
            chosen = _select(shared or _iou(own), column, min(each, size), threshold, floor)
            rows = np.column_stack([own[chosen], column[chosen], np.full(len(chosen), label)])
            best = np.concatenate([best, rows])
            best = best[np.argsort(-best[:, 4], kind="stable")[:size]]
            if len(best) == size:  # What scores less can no longer be among the best.
                floor = best[-1, 4]
        found[image, : len(best)], counts[image] = best, len(best)
    corners = found[..., :4].clip(0, 1) if clip_boxes else found[..., :4]
    return corners, found[..., 4], found[..., 5], counts
