"""Decodes and encodes JPEG, PNG, GIF, BMP and WebP images, through Pillow."""

from __future__ import annotations

from typing import Any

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
    """Decode an image of any format. With `expand_animations`, a GIF has an axis of frames."""
    options = {"channels": channels, "dtype": dtype, "expand_animations": expand_animations}
    with name_scope_v1(name, "decode_image", [contents]):
        return apply("DecodeImage", contents, **options)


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
    """Decode to (height, width, channels), by libjpeg's accurate method, at 1/`ratio` the size."""
    if (
        not fancy_upscaling
        or acceptable_fraction != 1
        or dct_method not in ("", "INTEGER_ACCURATE")
    ):
        raise NotImplementedError(
            "Pillow decodes whole JPEGs, with fancy_upscaling and dct_method='INTEGER_ACCURATE'."
        )
    options = {"ratio": ratio, "try_recover_truncated": try_recover_truncated}
    return apply(
        "DecodeJpeg", contents, channels=channels, dct_method=dct_method, name=name, **options
    )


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
    return apply("EncodePng", image, compression=compression, name=name)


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
