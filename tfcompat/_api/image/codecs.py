"""Decodes and encodes JPEG, PNG, GIF, BMP and WebP images."""

from __future__ import annotations

from typing import Any

from tfcompat._api.image import checks, colours
from tfcompat._graph.apply import apply
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """Decode an image of any format. With `expand_animations`, a GIF or WebP has frames."""
    dtype = dtypes.as_dtype(dtype)
    read_as = dtype if dtype in (dtypes.uint8, dtypes.float32) else dtypes.uint16
    options: Any = {"channels": channels, "dtype": read_as, "expand_animations": expand_animations}
    with name_scope_v1(name, "decode_image", [contents]):
        image = apply("DecodeImage", contents, **options)
        return image if dtype is read_as else colours.convert_image_dtype(image, dtype)


def _jpeg(op_type: str, inputs: list[Any], *options: Any) -> Tensor:
    names = (
        "channels ratio fancy_upscaling try_recover_truncated acceptable_fraction dct_method name"
    )
    return apply(op_type, *inputs, **dict(zip(names.split(), options, strict=True)))


def decode_jpeg(
    contents: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Decode to (height, width, channels), at 1/`ratio` the size."""
    options = channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction
    return _jpeg("DecodeJpeg", [contents], *options, dct_method, name)


def decode_and_crop_jpeg(
    contents: Any,
    crop_window: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """`decode_jpeg`, for the part with this top, left, height and width."""
    options = channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction
    return _jpeg("DecodeAndCropJpeg", [contents, crop_window], *options, dct_method, name)


def extract_jpeg_shape(
    contents: Any, output_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Read a JPEG file's height, width and channels from its header."""
    return apply("ExtractJpegShape", contents, output_type=output_type, name=name)


def is_jpeg(contents: Any, name: str | None = None) -> Tensor:
    """Whether a file begins as a JPEG file does."""
    with name_scope_v1(name, "is_jpeg", [contents]):
        return apply("Equal", apply("Substr", contents, 0, 3), b"\xff\xd8\xff")


def decode_webp(
    contents: Any, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Decode to (frames, height, width, channels)."""
    return apply("DecodeWebP", contents, channels=channels, dtype=dtype, name=name)


def decode_png(
    contents: Any, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Decode to (height, width, channels). 0 channels keeps the image's own."""
    return apply("DecodePng", contents, channels=channels, dtype=dtype, name=name)


def decode_bmp(contents: Any, channels: int = 0, name: str | None = None) -> Tensor:
    """Decode to (height, width, channels). 0 channels keeps the image's own."""
    return apply("DecodeBmp", contents, channels=channels, name=name)


def decode_gif(contents: Any, name: str | None = None) -> Tensor:
    """Decode to (frames, height, width, 3)."""
    return apply("DecodeGif", contents, name=name)


def encode_png(image: Any, compression: int = -1, name: str | None = None) -> Tensor:
    """Encode (height, width, channels) as a PNG, or each of a batch."""
    return apply("EncodePng", checks.images(image, None), compression=compression, name=name)


def encode_jpeg(
    image: Any,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """Encode (height, width, 1 or 3) as a JPEG."""
    return apply(
        "EncodeJpeg",
        image,
        format=format,
        quality=quality,
        progressive=progressive,
        optimize_size=optimize_size,
        chroma_downsampling=chroma_downsampling,
        density_unit=density_unit,
        x_density=x_density,
        y_density=y_density,
        xmp_metadata=xmp_metadata,
        name=name,
    )
