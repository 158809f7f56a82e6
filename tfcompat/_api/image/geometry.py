"""Flips, turns, crops and pads images: (height, width, channels), or batches of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import indexing, joining, shapes
from tfcompat._api.control.branches import cond
from tfcompat._api.image import checks
from tfcompat._api.math.elementwise import cast, maximum, minimum
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import get_static_value
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import Tensor


def by_rank(image: Tensor, function: Callable[[int], Any]) -> Any:
    """`function(3)` for one image and `function(4)` for a batch, even if only a run can tell."""
    if image.shape.rank is not None:
        return function(image.shape.rank)
    return cond(apply("Equal", shapes.rank(image), 3), lambda: function(3), lambda: function(4))


def flip_left_right(image: Any) -> Tensor:
    """Mirror along the width."""
    with name_scope_v1(None, "flip_left_right", [image]):
        return apply("ReverseV2", checks.images(image), [-2])


def flip_up_down(image: Any) -> Tensor:
    """Mirror along the height."""
    with name_scope_v1(None, "flip_up_down", [image]):
        return apply("ReverseV2", checks.images(image), [-3])


def transpose(image: Any, name: str | None = None) -> Any:
    """Swap the height and the width."""
    with name_scope_v1(name, "transpose", [image]):
        image = checks.images(image)
        orders = {3: [1, 0, 2], 4: [0, 2, 1, 3]}
        return by_rank(image, lambda rank: apply("Transpose", image, orders[rank]))


def rot90(image: Any, k: Any = 1, name: str | None = None) -> Any:
    """Turn counter-clockwise by `k` right angles."""
    with name_scope_v1(name, "rot90", [image, k]):
        image, k = checks.images(image), convert_to_tensor(k, dtypes.int32, name="k")
        k.shape.assert_has_rank(0)
        known = get_static_value(k)
        turns = k % 4 if known is None else int(known) % 4

        def where(condition: Any, turn: Callable[[Any], Any], image: Any) -> Any:
            if known is None:
                return cond(condition, lambda: turn(image), lambda: image)
            return turn(image) if condition else image

        once = where(turns % 2 > 0, lambda image: transpose(flip_left_right(image)), image)
        return where(turns > 1, lambda image: apply("ReverseV2", image, [-3, -2]), once)


def check_target(image: Tensor, height: Any, width: Any) -> Any:
    image = checks.require(height > 0, "target_height must be > 0.", image)
    return checks.require(width > 0, "target_width must be > 0.", image)


def _check_margins(message: str, *margins: Any) -> None:
    """Those that are tensors are left for the op to refuse."""
    checks.require(all(is_tensor(margin) or margin >= 0 for margin in margins), message)


def _with_size(result: Tensor, image: Tensor, *size: Any) -> Tensor:
    known = [None if is_tensor(each) else each for each in size]
    result.set_shape([*image.shape[:-3], *known, image.shape[-1]])
    return result


def _crop(image: Tensor, top: Any, left: Any, height: Any, width: Any) -> Tensor:
    batch = len(image.shape) - 3
    cut = indexing.slice(image, [0] * batch + [top, left, 0], [-1] * batch + [height, width, -1])
    return _with_size(cut, image, height, width)


def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Cut out the box whose top left corner is at the offsets."""
    with name_scope_v1(None, "crop_to_bounding_box", [image]):
        image = check_target(checks.ranked(image), target_height, target_width)
        _check_margins("offset_height and offset_width must be >= 0.", offset_height, offset_width)
        axes = zip(
            image.shape.as_list()[-3:],
            (offset_height, offset_width),
            (target_height, target_width),
            strict=False,
        )
        margins = [size - offset - target for size, offset, target in axes if size is not None]
        _check_margins("height and width must be >= target + offset.", *margins)
        return _crop(image, offset_height, offset_width, target_height, target_width)


def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Surround with zeros, so that the image stands at the offsets in a box of the target size."""
    with name_scope_v1(None, "pad_to_bounding_box", [image]):
        image = checks.ranked(image)
        height, width = checks.size(image)
        below, right = target_height - offset_height - height, target_width - offset_width - width
        _check_margins("offset_height and offset_width must be >= 0.", offset_height, offset_width)
        _check_margins("height and width must be <= target - offset.", below, right)
        margins = [0, 0] * (len(image.shape) - 3) + [
            offset_height,
            below,
            offset_width,
            right,
            0,
            0,
        ]
        padded = apply("Pad", image, shapes.reshape(joining.stack(margins), [-1, 2]))
        return _with_size(padded, image, target_height, target_width)


def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Crop or pad evenly about the centre, to the target size."""

    def plan(old: Any, new: Any) -> tuple[Any, Any, Any]:
        most, least = (maximum, minimum) if is_tensor(old) or is_tensor(new) else (max, min)
        return most((old - new) // 2, 0), least(old, new), most((new - old) // 2, 0)

    with name_scope_v1(None, "resize_image_with_crop_or_pad", [image]):
        image = check_target(checks.ranked(image), target_height, target_width)
        plans = map(plan, checks.size(image), (target_height, target_width))
        cut, kept, added = zip(*plans, strict=True)
        return pad_to_bounding_box(
            _crop(image, *cut, *kept), added[0], added[1], target_height, target_width
        )


def central_crop(image: Any, central_fraction: Any) -> Any:
    """Keep the middle `central_fraction` of the height and of the width."""
    with name_scope_v1(None, "central_crop", [image]):
        known = get_static_value(central_fraction)
        fraction = central_fraction if known is None else known
        image = convert_to_tensor(image, name="image")
        in_range = (fraction > 0) & (fraction <= 1)
        image = checks.require(in_range, "central_fraction must be within (0, 1]", image)
        if known == 1:
            return image
        if checks.images(image).shape.rank is None:
            raise ValueError("`image` should either be a Tensor with rank = 3 or rank = 4.")

        def margin(size: Any) -> Any:
            if known is not None and not is_tensor(size):
                return int((size - float(size) * fraction) / 2)
            exact = cast(size, dtypes.float64)
            return cast((exact - exact * cast(central_fraction, dtypes.float64)) / 2, dtypes.int32)

        height, width = checks.size(image)
        top, left = margin(height), margin(width)
        return _crop(image, top, left, height - 2 * top, width - 2 * left)


def extract_patches(
    images: Any, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    """Slide a window over a batch, and flatten what it sees at each place into the channels."""
    options = {"ksizes": sizes, "strides": strides, "rates": rates, "padding": padding}
    return apply("ExtractImagePatches", images, name=name, **options)


def extract_image_patches(
    images: Any,
    ksizes: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    sizes: Any = None,
) -> Tensor:
    """TensorFlow 1's `extract_patches`."""
    checks.require(sizes is None or ksizes is None, "Cannot specify both 'ksizes' and 'sizes'.")
    return extract_patches(
        images, ksizes if sizes is None else sizes, strides, rates, padding, name
    )
