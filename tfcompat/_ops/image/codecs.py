"""Decodes and encodes JPEG, PNG, GIF, BMP and WebP images, through Pillow."""

from __future__ import annotations

import io
from types import ModuleType
from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_FORMATS = ["JPEG", "PNG", "GIF", "BMP", "WEBP"]
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


def _pillow() -> ModuleType:
    try:
        from PIL import Image
    except ImportError:
        raise ImportError(
            "Images need Pillow, which is tfcompat's extra `image`: pip install pillow"
        ) from None
    return Image


def _own_channels(image: Any) -> int:
    if image.format == "GIF":
        return 3
    transparent = image.mode in ("LA", "RGBA") or "transparency" in image.info
    return (1 if image.mode[0] in "1LI" else 3) + transparent


def _grey(pixels: Array) -> Array:
    """Luminance as libpng computes it for TensorFlow, which rounds down."""
    return np.asarray(pixels[..., :3] @ np.array([9797, 19234, 3737]) >> 15, np.uint8)[..., None]


def _pixels(image: Any, channels: int, wide: bool) -> Array:
    """One frame as (height, width, channels): uint16 if `wide`, else uint8."""
    if image.mode.startswith("I"):  # 16-bit grey
        grey = np.asarray(image).astype(np.uint16)
        colours = [grey] * (3 if channels > 2 else 1)
        alpha = [np.full_like(grey, 65535)] if channels in (2, 4) else []
        pixels = np.stack(colours + alpha, axis=-1)
        return pixels if wide else (pixels >> 8).astype(np.uint8)
    if image.format == "PNG" and channels < 3 <= _own_channels(image):
        rgba = np.asarray(image.convert("RGBA"))
        pixels = np.concatenate([_grey(rgba), rgba[..., 3:]], axis=-1)[..., :channels]
    else:
        if image.mode == "P" and "transparency" in image.info:
            image = image.convert("RGBA")
        mode = _MODES[channels]
        pixels = np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
    return pixels.astype(np.uint16) * np.uint16(257) if wide else pixels


def _decode(
    contents: Array, channels: int, wide: bool = False, frames: bool = False, ratio: int = 1
) -> Array:
    """An image of any of the formats; with `frames`, a GIF has a first axis for them."""
    pillow, data = _pillow(), rules.one(contents, "contents")
    if channels not in (0, *_MODES) or ratio not in (1, 2, 4, 8):
        raise ValueError(
            f"Expected 0 to 4 channels and a ratio of 1, 2, 4 or 8: {channels}, {ratio}"
        )
    try:
        image = pillow.open(io.BytesIO(data), formats=_FORMATS)
        channels = channels or _own_channels(image)
        if image.format in ("JPEG", "MPO"):
            if channels not in (1, 3):
                raise ValueError(f"A JPEG decodes to 1 or 3 channels, not {channels}")
            image.draft(_MODES[channels], [max(size // ratio, 1) for size in image.size])
        elif wide and image.format == "PNG" and data[24] == 16 and data[25] != 0:
            raise errors.UnimplementedError(
                None, None, "Pillow keeps only 8 of the 16 bits of a PNG with colour or alpha."
            )
        animated = frames and image.format == "GIF"
        count, decoded = image.n_frames if animated else 1, []
        for at in range(count):
            image.seek(at)  # A frame may enlarge the canvas.
            shape = [count, image.height, image.width, channels][not animated :]
            limits._check_fill("Decoding the image", shape, len(data), 1 + wide)
            decoded.append(_pixels(image, channels, wide))
        return np.stack(decoded) if animated else decoded[0]
    except pillow.UnidentifiedImageError:
        raise ValueError(
            f"Unknown image file format: expected one of {', '.join(_FORMATS)}, but the "
            f"{len(data)} bytes begin with {data[:12]!r}"
        ) from None
    except (OSError, SyntaxError, EOFError, pillow.DecompressionBombError) as error:
        raise ValueError(f"Cannot decode the image: {error}") from None


def _frame_shape(contents: Tensor, *, channels: int) -> Any:
    contents.shape.assert_has_rank(0)
    return [None, None, channels or None]


def _image_shape(contents: Tensor, *, channels: int, expand_animations: bool) -> Any:
    return UNKNOWN if expand_animations else _frame_shape(contents, channels=channels)


@op("DecodeImage", shape=_image_shape)
def _decode_image(
    contents: Array, *, channels: int, dtype: DType, expand_animations: bool
) -> Array:
    pixels = _decode(contents, channels, dtype is not dtypes.uint8, expand_animations)
    return pixels.astype(np.float32) / np.float32(65535) if dtype.is_floating else pixels


@op("DecodeJpeg", shape=_frame_shape)
def _decode_jpeg(
    contents: Array, *, channels: int, ratio: int, try_recover_truncated: bool
) -> Array:
    if try_recover_truncated:
        raise errors.UnimplementedError(None, None, "tfcompat does not recover truncated JPEGs.")
    return _decode(contents, channels, ratio=ratio)


@op("DecodePng", shape=_frame_shape)
def _decode_png(contents: Array, *, channels: int, dtype: DType) -> Array:
    return _decode(contents, channels, wide=dtype is dtypes.uint16)


@op("DecodeBmp", shape=_frame_shape)
def _decode_bmp(contents: Array, *, channels: int) -> Array:
    return _decode(contents, channels)


@op("DecodeGif", shape=lambda contents: [None, None, None, 3])
def _decode_gif(contents: Array) -> Array:
    pixels = _decode(contents, 3, frames=True)
    return pixels if pixels.ndim == 4 else pixels[None]


def _encode(pixels: Array, format: str, channels: tuple[int, ...], **options: Any) -> bytes:
    if pixels.ndim != 3 or pixels.shape[2] not in channels or not pixels.size:
        raise ValueError(f"Expected (height, width, one of {channels}), got shape {pixels.shape}")
    if pixels.dtype == np.uint16 and pixels.shape[2] > 1:
        raise errors.UnimplementedError(None, None, "Pillow writes 16-bit PNGs in grey only.")
    image = _pillow().fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


@op("EncodePng", shape=lambda image: image.shape[:-3] if image.shape else UNKNOWN)
def _encode_png(image: Array, *, compression: int) -> Array:
    encoded = np.empty(image.shape[:-3], object)
    for index in np.ndindex(encoded.shape):
        encoded[index] = _encode(image[index], "PNG", (1, 2, 3, 4), compress_level=compression)
    return encoded


@op("EncodeJpeg", shape=rules.scalar)
def _encode_jpeg(
    image: Array,
    *,
    format: bytes,
    quality: int,
    progressive: bool,
    optimize_size: bool,
    chroma_downsampling: bool,
    density_unit: bytes,
    x_density: int,
    y_density: int,
    xmp_metadata: bytes,
) -> bytes:
    channels = {b"": (1, 3), b"grayscale": (1,), b"rgb": (3,)}.get(format)
    if channels is None or not 0 <= quality <= 100:
        raise ValueError("`format` must be '', 'grayscale' or 'rgb', and `quality` from 0 to 100")
    inch = 2.54 if density_unit == b"cm" else 1
    return _encode(
        *(image, "JPEG", channels),
        quality=quality,
        progressive=progressive,
        optimize=optimize_size,
        subsampling="4:2:0" if chroma_downsampling else "4:4:4",
        dpi=(x_density * inch, y_density * inch),
        xmp=xmp_metadata,
    )
