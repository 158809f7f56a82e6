"""Converts, adjusts, crops, pads and flips images: (height, width, channels), or batches."""

from __future__ import annotations

import operator
from collections.abc import Callable
from numbers import Integral
from typing import Any

from tfcompat._api.array import indexing, joining, shapes
from tfcompat._api.image import resizing
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, clip_by_value, maximum, minimum, sqrt, square
from tfcompat._api.random import distributions
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor


def _saturated(tensor: Tensor, dtype: DType) -> Any:
    low, high = max(float(dtype.min), float(tensor.dtype.min)), min(dtype.max, tensor.dtype.max)
    if tensor.dtype.is_floating:
        if dtype.size >= 4:  # The largest integer may round up, out of its own range.
            high *= 1 - 2.0 ** -(53 if tensor.dtype.size == 8 else 24)
        return cast(clip_by_value(tensor, low, float(high)), dtype)
    return cast(clip_by_value(tensor, int(low), high), dtype)


def convert_image_dtype(
    image: Any, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """Convert and rescale: floats run from 0 to 1, and integers from 0 to their largest."""
    dtype = dtypes.as_dtype(dtype)
    with name_scope_v1(name, "convert_image", [image]) as scope:
        image = convert_to_tensor(image, name="image")
        source = image.dtype
        if not all(each.is_floating or each.is_integer for each in (source, dtype)):
            raise AttributeError(f"Images are floats or integers, not {source!r} and {dtype!r}.")
        narrow = _saturated if saturate else cast
        if dtype.is_floating:
            image = (
                cast(image, dtype) * (1 / source.max) if source.is_integer else cast(image, dtype)
            )
        elif source.is_floating:
            image = narrow(image * (dtype.max + 0.5), dtype)
        elif source.max > dtype.max:
            image = narrow(image // ((source.max + 1) // (dtype.max + 1)), dtype)
        else:
            image = narrow(image, dtype) * ((dtype.max + 1) // (source.max + 1))
        return apply("Identity", image, name=scope)


def _image(image: Any) -> Tensor:
    tensor = convert_to_tensor(image, name="image")
    if tensor.shape.rank is None:
        return shapes.ensure_shape(tensor, [None] * 3)
    if tensor.shape.rank not in (3, 4):
        raise ValueError(f"'image' must have 3 or 4 dimensions, but has shape {tensor.shape}.")
    return tensor


def _size(image: Tensor, axis: int) -> Any:
    return shapes.shape(image)[axis] if image.shape[axis] is None else image.shape[axis]


def flip_left_right(image: Any) -> Tensor:
    """Mirror along the width."""
    return joining.reverse(_image(image), [-2])


def flip_up_down(image: Any) -> Tensor:
    """Mirror along the height."""
    return joining.reverse(_image(image), [-3])


def _random_flip(image: Any, axis: int, seed: int | None) -> Tensor:
    image = _image(image)
    draws = [_size(image, 0), 1, 1, 1] if image.shape.rank == 4 else []
    flipped = indexing.where(
        distributions.uniform(draws, seed=seed) < 0.5, joining.reverse(image, [axis]), image
    )
    flipped.set_shape(image.shape)
    return flipped


def random_flip_left_right(image: Any, seed: int | None = None) -> Tensor:
    """Mirror each image along the width, with a chance of one in two."""
    return _random_flip(image, -2, seed)


def random_flip_up_down(image: Any, seed: int | None = None) -> Tensor:
    """Mirror each image along the height, with a chance of one in two."""
    return _random_flip(image, -3, seed)


def _in_floats(image: Any, adjust: Callable[[Tensor], Tensor]) -> Tensor:
    image = convert_to_tensor(image, name="image")
    floats = image.dtype if image.dtype is dtypes.float16 else dtypes.float32
    return convert_image_dtype(adjust(convert_image_dtype(image, floats)), image.dtype, True)


def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Add `delta` to each value, on a scale from 0 to 1."""
    return _in_floats(image, lambda pixels: pixels + cast(delta, pixels.dtype))


def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Scale each value's distance from the mean of its channel."""
    return _in_floats(images, lambda pixels: apply("AdjustContrastv2", pixels, contrast_factor))


def random_brightness(image: Any, max_delta: Any, seed: int | None = None) -> Tensor:
    """`adjust_brightness` by one number from the range [-max_delta, max_delta)."""
    if max_delta < 0:
        raise ValueError(f"`max_delta` must be 0 or more, not {max_delta}.")
    return adjust_brightness(image, distributions.uniform([], -max_delta, max_delta, seed=seed))


def random_contrast(image: Any, lower: Any, upper: Any, seed: int | None = None) -> Tensor:
    """`adjust_contrast` by one factor from the range [lower, upper)."""
    if not 0 <= lower < upper:
        raise ValueError(f"Expected 0 <= lower < upper, but got {lower} and {upper}.")
    return adjust_contrast(image, distributions.uniform([], lower, upper, seed=seed))


def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Cut out a part of shape `size`, at a random place."""
    with name_scope_v1(name, "random_crop", [value, size]) as scope:
        size = convert_to_tensor(size, dtypes.int32, name="size")
        places = maximum(shapes.shape(value) - size + 1, 1)
        draws = distributions.uniform(
            shapes.shape(size), maxval=dtypes.int32.max, dtype="int32", seed=seed
        )
        return indexing.slice(value, draws % places, size, scope)


def _check_box(*margins: Any) -> None:
    if any(isinstance(margin, Integral) and margin < 0 for margin in margins):
        raise ValueError("The offsets must be >= 0, and the smaller box must fit in the larger.")


def _check_target(*sizes: Any) -> None:
    if any(isinstance(size, Integral) and size <= 0 for size in sizes):
        raise ValueError(f"The target height and width must be > 0, not {sizes}.")


def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Cut out the box whose top left corner is at the offsets."""
    image = _image(image)
    _check_target(target_height, target_width)
    below = _size(image, -3) - offset_height - target_height
    _check_box(offset_height, offset_width, below, _size(image, -2) - offset_width - target_width)
    batch = len(image.shape) - 3
    begin = [0] * batch + [offset_height, offset_width, 0]
    return indexing.slice(image, begin, [-1] * batch + [target_height, target_width, -1])


def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Surround with zeros, so that the image stands at the offsets in a box of the target size."""
    image = _image(image)
    rows = [offset_height, target_height - offset_height - _size(image, -3)]
    columns = [offset_width, target_width - offset_width - _size(image, -2)]
    _check_box(*rows, *columns)
    padded = joining.pad(image, [[0, 0]] * (len(image.shape) - 3) + [rows, columns, [0, 0]])
    known = [size if isinstance(size, Integral) else None for size in (target_height, target_width)]
    padded.set_shape([*image.shape[:-3], *known, image.shape[-1]])
    return padded


def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Crop or pad evenly about the centre, to the target size."""
    image = _image(image)
    _check_target(target_height, target_width)
    target = joining.stack([target_height, target_width])
    size = shapes.shape(image)[-3:-1]
    cut, added = maximum((size - target) // 2, 0), maximum((target - size) // 2, 0)
    kept = minimum(size, target)
    cropped = crop_to_bounding_box(image, cut[0], cut[1], kept[0], kept[1])
    return pad_to_bounding_box(cropped, added[0], added[1], target_height, target_width)


def central_crop(image: Any, central_fraction: float) -> Tensor:
    """Keep the middle `central_fraction` of the height and of the width."""
    if not 0 < central_fraction <= 1:
        raise ValueError(f"central_fraction must be within (0, 1], not {central_fraction}.")
    image = _image(image)

    def margin(size: Any) -> Any:
        exact = size if isinstance(size, int) else cast(size, dtypes.float64)
        half = (exact - exact * central_fraction) / 2
        return int(half) if isinstance(size, int) else cast(half, dtypes.int32)

    height, width = _size(image, -3), _size(image, -2)
    top, left = margin(height), margin(width)
    return crop_to_bounding_box(image, top, left, height - 2 * top, width - 2 * left)


def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """Turn the last axis's 3 channels into 1."""
    with name_scope_v1(name, "rgb_to_grayscale", [images]) as scope:
        images = convert_to_tensor(images, name="images")
        images.shape[-1:].assert_is_compatible_with([3])
        weighted = convert_image_dtype(images, dtypes.float32) * [0.2989, 0.5870, 0.1140]
        return convert_image_dtype(
            reductions.reduce_sum(weighted, -1, True), images.dtype, name=scope
        )


def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Turn the last axis's 1 channel into 3."""
    images = convert_to_tensor(images)
    images.shape[-1:].assert_is_compatible_with([1])
    return joining.concat([images] * 3, -1, name or "grayscale_to_rgb")


def per_image_standardization(image: Any) -> Any:
    """Scale each image to a mean of 0 and a variance of 1."""
    image = cast(image, dtypes.float32)
    image.shape.with_rank_at_least(3)
    axes = [-3, -2, -1]
    centred = image - reductions.reduce_mean(image, axes, True)
    pixels = cast(reductions.reduce_prod(shapes.shape(image)[-3:]), dtypes.float32)
    return centred / sqrt(maximum(reductions.reduce_mean(square(centred), axes, True), 1 / pixels))


def rot90(image: Any, k: int = 1, name: str | None = None) -> Tensor:
    """Turn counter-clockwise by `k` right angles."""
    with name_scope_v1(name, "rot90", [image]):
        turned = _image(image)
        axes = [0, 2, 1, 3] if turned.shape.rank == 4 else [1, 0, 2]
        for _ in range(operator.index(k) % 4):
            turned = joining.transpose(flip_left_right(turned), axes)
        return turned


def resize_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: str = "bilinear",
    antialias: bool = False,
) -> Tensor:
    """Resize to fit the target size without distortion, and pad evenly to fill it."""
    image = _image(image)
    size = cast(shapes.shape(image)[-3:-1], dtypes.float32)
    target = cast(joining.stack([target_height, target_width]), dtypes.float32)
    fitted = size / reductions.reduce_max(size / target)
    margins = cast(maximum((target - fitted) / 2, 0), dtypes.int32)
    resized = resizing.resize(image, cast(fitted, dtypes.int32), method, antialias=antialias)
    return pad_to_bounding_box(resized, margins[0], margins[1], target_height, target_width)
