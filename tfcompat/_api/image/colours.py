"""Converts images between dtypes and colour spaces, and adjusts their colours."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.image import checks
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, maximum, sqrt, square
from tfcompat._api.math.functions import saturate_cast
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

# A row for each channel that goes in.
_TO_GREY = [[0.2989], [0.5870], [0.1140]]
_TO_YIQ = [
    [0.299, 0.59590059, 0.2115],
    [0.587, -0.27455667, -0.52273617],
    [0.114, -0.32134392, 0.31119955],
]
_FROM_YIQ = [
    [1, 1, 1],
    [0.95598634, -0.27201283, -1.10674021],
    [0.6208248, -0.64720424, 1.70423049],
]
_TO_YUV = [
    [0.299, -0.14714119, 0.61497538],
    [0.587, -0.28886916, -0.51496512],
    [0.114, 0.43601035, -0.10001026],
]
_FROM_YUV = [[1, 1, 1], [0, -0.394642334, 2.03206185], [1.13988303, -0.58062185, 0]]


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
        narrow = saturate_cast if saturate else cast
        if source is dtype or (dtype.is_floating and source.is_floating):
            image = cast(image, dtype)
        elif dtype.is_floating:
            image = cast(image, dtype) * (1 / source.max)
        elif source.is_floating:
            image = image * (dtype.max + 0.5)
            if (
                source.size == 2 and dtype.size < 4 and not saturate
            ):  # White rounds up, out of the range.
                image, narrow = cast(image, dtypes.float32), saturate_cast
            image = narrow(image, dtype)
        elif source.max > dtype.max:
            image = narrow(image // ((source.max + 1) // (dtype.max + 1)), dtype)
        else:
            image = narrow(image, dtype) * ((dtype.max + 1) // (source.max + 1))
        return apply("Identity", image, name=scope)


def _in_floats(image: Any, adjust: Callable[[Any], Any], saturate: bool = True) -> Tensor:
    image = convert_to_tensor(image, name="image")
    floats = image.dtype if image.dtype is dtypes.float16 else dtypes.float32
    return convert_image_dtype(adjust(convert_image_dtype(image, floats)), image.dtype, saturate)


def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Add `delta` to each value, on a scale from 0 to 1."""
    with name_scope_v1(None, "adjust_brightness", [image, delta]):
        return _in_floats(image, lambda pixels: pixels + cast(delta, pixels.dtype))


def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Scale each value's distance from the mean of its channel."""
    with name_scope_v1(None, "adjust_contrast", [images, contrast_factor]):
        return _in_floats(images, lambda pixels: apply("AdjustContrastv2", pixels, contrast_factor))


def adjust_gamma(image: Any, gamma: Any = 1, gain: Any = 1) -> Tensor:
    """Compute `gain * image**gamma`, on a scale from 0 to 1."""
    with name_scope_v1(None, "adjust_gamma", [image, gamma, gain]):
        gamma = checks.require(gamma >= 0, "Gamma should be a non-negative real number.", gamma)
        return _in_floats(image, lambda pixels: gain * pixels**gamma)


def adjust_hue(image: Any, delta: Any, name: str | None = None) -> Tensor:
    """Turn each RGB pixel's hue by `delta` whole circles, from -1 to 1."""
    if executing_eagerly() and (delta < -1 or delta > 1):
        raise ValueError(f"delta must be in the interval [-1, 1], not {delta}.")
    with name_scope_v1(name, "adjust_hue", [image]):
        return _in_floats(image, lambda pixels: apply("AdjustHue", pixels, delta), False)


def adjust_saturation(image: Any, saturation_factor: Any, name: str | None = None) -> Tensor:
    """Multiply each RGB pixel's saturation."""
    with name_scope_v1(name, "adjust_saturation", [image]):
        return _in_floats(
            image, lambda rgb: apply("AdjustSaturation", rgb, saturation_factor), False
        )


def adjust_jpeg_quality(
    image: Any, jpeg_quality: Any, dct_method: str = "", name: str | None = None
) -> Tensor:
    """Give one image the flaws that it would have as a JPEG file of this quality, 0 to 100."""
    with name_scope_v1(name, "adjust_jpeg_quality", [image]):
        image = convert_to_tensor(image, name="image")
        pixels = convert_image_dtype(image, dtypes.uint8, saturate=True)
        file = apply("EncodeJpegVariableQuality", pixels, jpeg_quality)
        pixels = apply(
            "DecodeJpeg", file, channels=image.shape.as_list()[-1], dct_method=dct_method
        )
        return convert_image_dtype(pixels, image.dtype, saturate=True)


def per_image_standardization(image: Any) -> Tensor:
    """Scale each image to a mean of 0 and a variance of 1."""
    with name_scope_v1(None, "per_image_standardization", [image]) as scope:
        image, axes = cast(checks.images(image, None), dtypes.float32), [-3, -2, -1]
        centred = image - reductions.reduce_mean(image, axes, True)
        deviation = sqrt(reductions.reduce_mean(square(centred), axes, True))
        pixels = cast(reductions.reduce_prod(shapes.shape(image)[-3:]), dtypes.float32)
        return apply("RealDiv", centred, maximum(deviation, 1 / sqrt(pixels)), name=scope)


def _mixed(images: Any, matrix: Any) -> Any:
    images = convert_to_tensor(images, name="images")
    if images.shape.rank == 0:
        raise ValueError("'images' must be at least one-dimensional.")
    weights, shape = convert_to_tensor(matrix, images.dtype, name="kernel"), shapes.shape(images)
    pixels = shapes.reshape(images, [reductions.reduce_prod(shape[:-1]), shape[-1]])
    mixed = shapes.reshape(
        apply("MatMul", pixels, weights), apply("ConcatV2", [shape[:-1], [len(matrix[0])]], 0)
    )
    mixed.set_shape(images.shape[:-1].concatenate([len(matrix[0])]))
    return mixed


def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """Turn the last axis's 3 channels into 1."""
    with name_scope_v1(name, "rgb_to_grayscale", [images]) as scope:
        images = convert_to_tensor(images, name="images")
        grey = _mixed(convert_image_dtype(images, dtypes.float32), _TO_GREY)
        return convert_image_dtype(grey, images.dtype, name=scope)


def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Turn the last axis's 1 channel into 3."""
    with name_scope_v1(name, "grayscale_to_rgb", [images]) as scope:
        images = convert_to_tensor(images, name="images")
        known = images.shape.with_rank_at_least(2)[-1]
        is_grey = apply("Equal", shapes.shape(images)[-1], 1) if known is None else known == 1
        message = "Last dimension of a grayscale image should be size 1."
        rgb = apply("ConcatV2", [checks.require(is_grey, message, images)] * 3, -1, name=scope)
        rgb.set_shape(images.shape[:-1].concatenate([3]))
        return rgb


def rgb_to_hsv(images: Any, name: str | None = None) -> Tensor:
    """Convert floats from 0 to 1 to hue, saturation and value, each from 0 to 1."""
    return apply("RGBToHSV", images, name=name)


def hsv_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Undo `rgb_to_hsv`."""
    return apply("HSVToRGB", images, name=name)


def rgb_to_yiq(images: Any) -> Any:
    """Convert floats from 0 to 1 to NTSC's luminance and two colour differences."""
    return _mixed(images, _TO_YIQ)


def yiq_to_rgb(images: Any) -> Any:
    """Undo `rgb_to_yiq`."""
    return _mixed(images, _FROM_YIQ)


def rgb_to_yuv(images: Any) -> Any:
    """Convert floats from 0 to 1 to PAL's luminance and two colour differences."""
    return _mixed(images, _TO_YUV)


def yuv_to_rgb(images: Any) -> Any:
    """Undo `rgb_to_yuv`."""
    return _mixed(images, _FROM_YUV)
