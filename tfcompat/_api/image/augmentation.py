"""Random changes to images. Each has a stateless form, whose `seed` is two integers."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from tfcompat._api.array import indexing, shapes
from tfcompat._api.control.branches import cond
from tfcompat._api.image import checks, colours, geometry
from tfcompat._api.math.elementwise import maximum
from tfcompat._api.random import distributions, stateless
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.random import seeds
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

Uniform = Callable[..., Any]
"""Takes `shape`, and by keyword `minval`, `maxval` and `dtype`."""


def _stateful(seed: Any) -> Uniform:
    return functools.partial(distributions.uniform, seed=seed)


def _stateless(seed: Any) -> Uniform:
    return functools.partial(stateless.stateless_uniform, seed=seed)


def _flip(image: Any, axis: int, uniform: Uniform) -> Any:
    def flip(rank: int) -> Any:
        if rank == 3:
            return cond(uniform([]) < 0.5, lambda: apply("ReverseV2", image, [axis]), lambda: image)
        flips = uniform([shapes.shape(image)[0], 1, 1, 1]) > 0.5
        return apply("SelectV2", flips, apply("ReverseV2", image, [axis]), image)

    with name_scope_v1(None, "random_flip", [image]):
        image = checks.images(image)
        flipped = geometry.by_rank(image, flip)
        flipped.set_shape(image.shape)
        return flipped


def _crop(value: Any, size: Any, uniform: Uniform, name: str | None) -> Tensor:
    with name_scope_v1(name, "random_crop", [value, size]) as scope:
        value = convert_to_tensor(value, name="value")
        size, shape = convert_to_tensor(size, dtypes.int32, name="size"), shapes.shape(value)
        rank = [len(value.shape)] if value.shape else shapes.shape(shape)
        draws = uniform(rank, maxval=dtypes.int32.max, dtype=dtypes.int32)
        # A size that does not fit is left for the slice to refuse.
        return indexing.slice(value, draws % maximum(shape - (size - 1), 1), size, scope)


def _require(condition: Any, message: str) -> None:
    checks.require(bool(condition) if executing_eagerly() else condition, message)


def _delta(uniform: Uniform, max_delta: Any, most: float | None = None) -> Any:
    _require(max_delta >= 0, "max_delta must be non-negative.")
    _require(most is None or max_delta <= most, f"max_delta must be <= {most}.")
    return uniform([], minval=-max_delta, maxval=max_delta)


def _factor(uniform: Uniform, lower: Any, upper: Any) -> Any:
    _require(upper > lower, "upper must be > lower.")
    _require(lower >= 0, "lower must be non-negative.")
    return uniform([], minval=lower, maxval=upper)


def _quality(uniform: Uniform, least: Any, most: Any) -> Any:
    _require((least >= 0) & (most <= 100), "jpeg encoding range must be between 0 and 100.")
    _require(least < most, "`min_jpeg_quality` must be less than `max_jpeg_quality`.")
    return uniform([], minval=least, maxval=most, dtype=dtypes.int32)


def random_flip_left_right(image: Any, seed: int | None = None) -> Any:
    """Mirror each image along the width, with a chance of one in two."""
    return _flip(image, -2, _stateful(seed))


def stateless_random_flip_left_right(image: Any, seed: Any) -> Any:
    """`random_flip_left_right`, by `seed` alone."""
    return _flip(image, -2, _stateless(seed))


def random_flip_up_down(image: Any, seed: int | None = None) -> Any:
    """Mirror each image along the height, with a chance of one in two."""
    return _flip(image, -3, _stateful(seed))


def stateless_random_flip_up_down(image: Any, seed: Any) -> Any:
    """`random_flip_up_down`, by `seed` alone."""
    return _flip(image, -3, _stateless(seed))


def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Any:
    """Cut out a part of shape `size`, at a random place."""
    return _crop(value, size, _stateful(seed), name)


def stateless_random_crop(value: Any, size: Any, seed: Any, name: str | None = None) -> Any:
    """`random_crop`, by `seed` alone."""
    return _crop(value, size, _stateless(seed), name)


def random_brightness(image: Any, max_delta: Any, seed: int | None = None) -> Any:
    """`adjust_brightness` by one number from the range [-max_delta, max_delta)."""
    return colours.adjust_brightness(image, _delta(_stateful(seed), max_delta))


def stateless_random_brightness(image: Any, max_delta: Any, seed: Any) -> Any:
    """`random_brightness`, by `seed` alone."""
    return colours.adjust_brightness(image, _delta(_stateless(seed), max_delta))


def random_contrast(image: Any, lower: Any, upper: Any, seed: int | None = None) -> Any:
    """`adjust_contrast` by one factor from the range [lower, upper)."""
    return colours.adjust_contrast(image, _factor(_stateful(seed), lower, upper))


def stateless_random_contrast(image: Any, lower: Any, upper: Any, seed: Any) -> Any:
    """`random_contrast`, by `seed` alone."""
    return colours.adjust_contrast(image, _factor(_stateless(seed), lower, upper))


def random_hue(image: Any, max_delta: Any, seed: int | None = None) -> Any:
    """`adjust_hue` by one number from the range [-max_delta, max_delta)."""
    return colours.adjust_hue(image, _delta(_stateful(seed), max_delta, 0.5))


def stateless_random_hue(image: Any, max_delta: Any, seed: Any) -> Any:
    """`random_hue`, by `seed` alone."""
    return colours.adjust_hue(image, _delta(_stateless(seed), max_delta, 0.5))


def random_saturation(image: Any, lower: Any, upper: Any, seed: int | None = None) -> Any:
    """`adjust_saturation` by one factor from the range [lower, upper)."""
    return colours.adjust_saturation(image, _factor(_stateful(seed), lower, upper))


def stateless_random_saturation(image: Any, lower: Any, upper: Any, seed: Any = None) -> Any:
    """`random_saturation`, by `seed` alone."""
    return colours.adjust_saturation(image, _factor(_stateless(seed), lower, upper))


def random_jpeg_quality(
    image: Any, min_jpeg_quality: Any, max_jpeg_quality: Any, seed: int | None = None
) -> Any:
    """`adjust_jpeg_quality` to one from the least up to, but not including, the greatest."""
    return colours.adjust_jpeg_quality(
        image, _quality(_stateful(seed), min_jpeg_quality, max_jpeg_quality)
    )


def stateless_random_jpeg_quality(
    image: Any, min_jpeg_quality: Any, max_jpeg_quality: Any, seed: Any
) -> Any:
    """`random_jpeg_quality`, by `seed` alone."""
    return colours.adjust_jpeg_quality(
        image, _quality(_stateless(seed), min_jpeg_quality, max_jpeg_quality)
    )


class SampleDistortedBoundingBox(NamedTuple):
    begin: Tensor
    size: Tensor
    bboxes: Tensor


def _box(op_type: str, inputs: list[Any], *options: Any, **attrs: Any) -> Any:
    names = "aspect_ratio_range area_range max_attempts use_image_if_no_bounding_boxes name"
    attrs.update(zip(names.split(), options, strict=True))
    return SampleDistortedBoundingBox(*apply_all(op_type, *inputs, **attrs))


def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int = 0,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """Draw a box that covers enough of one of the objects, as arguments for `tf.slice`.

    As in TensorFlow, it follows the global seed only if `seed` is not 0.
    """
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes, name
    inputs, attrs = (
        [image_size, bounding_boxes, min_object_covered],
        seeds.attrs(seed) if seed else {},
    )
    return _box("SampleDistortedBoundingBoxV2", inputs, *options, **attrs)


def sample_distorted_bounding_box_v1(
    image_size: Any,
    bounding_boxes: Any,
    seed: int | None = None,
    seed2: int | None = None,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """`tf.image.sample_distorted_bounding_box`, with the op's two seeds and no global one."""
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes, name
    inputs = [image_size, bounding_boxes, min_object_covered]
    return _box("SampleDistortedBoundingBoxV2", inputs, *options, seed=seed, seed2=seed2)


def stateless_sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: Any,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """`sample_distorted_bounding_box`, by `seed` alone."""
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes, name
    inputs = [image_size, bounding_boxes, min_object_covered, seed]
    return _box("StatelessSampleDistortedBoundingBox", inputs, *options)
