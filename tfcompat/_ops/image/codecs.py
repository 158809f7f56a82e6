"""Ops that decode and encode images. A decoder goes by a file's first bytes, whatever its name."""

from __future__ import annotations

import io
import itertools
import struct
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph import batches
from tfcompat._graph.batches import Call, Column, Outputs
from tfcompat._graph.registry import keywords, op
from tfcompat._ops import rules
from tfcompat._ops.image import gif, jpeg, png
from tfcompat._ops.image.needs import check_size, library
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_JPEG = b"\xff\xd8\xff"
_JPEG_XL = (b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n")
_PLAIN = jpeg.Options()
_TOGETHER_BYTES = 16 << 20


def _bmp(data: bytes, channels: int) -> Array:
    """As in TensorFlow, rows are never compressed, and a palette's indices count as greys."""
    start, width, height, bits = struct.unpack_from("<10xi4xii2xh", data.ljust(32))
    own, stride = bits // 8, (bits // 8 * width + 3) // 4 * 4
    if channels == 1 or own not in (1, 3, 4):
        raise ValueError(
            f"A BMP has 8, 24 or 32 bits and gives 3 or 4 channels: {bits}, {channels}"
        )
    if (
        len(data) < 32
        or width < 1
        or not height
        or start < 0
        or len(data) != start + stride * abs(height)
    ):
        raise ValueError(
            f"Invalid BMP data: {len(data)} bytes do not fit {height} x {width} pixels"
        )
    rows = np.frombuffer(data, np.uint8, offset=start).reshape(-1, stride)[
        :: 1 if height < 0 else -1
    ]
    stored = rows[:, : width * own].reshape(-1, width, own)
    pixels = np.full((len(rows), width, channels or own), 255, np.uint8)
    pixels[..., :3] = stored[..., 2::-1]
    if own == pixels.shape[2] == 4:
        pixels[..., 3] = stored[..., 3]
    return pixels


def _webp(data: bytes, channels: int, all_frames: bool) -> Array:
    flags = data[20] if data[12:16] == b"VP8X" and len(data) > 20 else 0
    is_animated, has_alpha = flags & 2, flags & 16
    own = 4 if has_alpha else 3
    if is_animated:  # Without this flag Pillow hides which parts no frame covers.
        data = data[:20] + bytes([flags | 16]) + data[21:]
    try:
        image = library("PIL.WebPImagePlugin").WebPImageFile(io.BytesIO(data))
        own = own if is_animated else len(image.mode)
        if channels not in (0, own) or (is_animated and channels == 3):
            raise ValueError(
                f"Number of channels requested does not match input: {channels}, {own}"
            )
        shape = image.n_frames if all_frames else 1, image.height, image.width, len(image.mode)
        check_size(shape, len(data), 1)
        pixels = np.empty(shape, np.uint8)
        for number, frame in enumerate(pixels):
            image.seek(number)
            frame[...] = image
    except (OSError, SyntaxError, EOFError, library("PIL.Image").DecompressionBombError) as error:
        raise ValueError(f"Invalid WebP data: {error}") from None
    return pixels


def _contents(contents: Array, channels: int) -> bytes:
    if channels not in (0, 1, 3, 4):
        raise ValueError(f"`channels` must be 0, 1, 3 or 4 but got {channels}")
    data: bytes = rules.one(contents, "contents")
    return data


def _decode(
    data: bytes,
    channels: int,
    dtype: DType = dtypes.uint8,
    all_frames: bool = True,
    options: jpeg.Options = _PLAIN,
    takes_bmp: bool = False,
) -> Array:
    """An image of any of the formats. A GIF or WebP has a first axis for its frames."""
    if data.startswith(_JPEG):
        pixels = jpeg.decode(data, channels, options)
    elif data.startswith(png.SIGNATURE):
        format, lines = png.read(data)
        pixels = png.decode_all(format, [lines], channels, dtype is not dtypes.uint8)[0]
    elif data.startswith(b"GIF8"):
        if channels not in (0, 3):
            raise ValueError(f"channels must be 0 or 3 for GIF, got {channels}")
        pixels = gif.decode(data, all_frames)
    elif data.startswith(b"BM"):
        if not takes_bmp:
            raise ValueError("This is a BMP file. Use `decode_bmp` or `decode_image` instead")
        pixels = _bmp(data, channels)
    elif data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        if dtype is not dtypes.uint8:
            raise ValueError("WebP only supports uint8 for dtype")
        pixels = _webp(data, channels, all_frames)
    elif data.startswith(_JPEG_XL):
        raise errors.UnimplementedError(None, None, "tfcompat does not decode JPEG XL.")
    else:
        raise ValueError(
            "Unknown image file format: expected one of JPEG, PNG, GIF, BMP and WebP, but the "
            f"{len(data)} bytes begin with {data[:12]!r}"
        )
    return _as(pixels, dtype, len(data))


def _as(pixels: Array, dtype: DType, file_bytes: int) -> Array:
    if pixels.dtype == dtype._numpy:
        return pixels
    check_size(pixels.shape, file_bytes, dtype.size)
    scale = 1 / np.iinfo(pixels.dtype).max if dtype.is_floating else 256
    return np.asarray(np.multiply(pixels, dtype._numpy.type(scale), dtype=dtype._numpy))


def _still(data: bytes, pixels: Array) -> Array:
    if data.startswith(b"GIF8"):
        if len(pixels) > 1:
            raise ValueError(
                f"Got {len(pixels)} frames, but animated gifs can only be decoded by "
                "tf.io.decode_gif or tf.io.decode_image"
            )
        return np.asarray(pixels[0])
    return pixels


def _pngs(files: list[bytes], channels: int, dtype: DType) -> Column | None:
    read = list(png.read_all(files))
    if sum(format.height * format.width for format, _ in read) * 4 > _TOGETHER_BYTES:
        return None
    pieces = [
        png.decode_all(format, [lines for _, lines in run], channels, dtype is not dtypes.uint8)
        for format, run in itertools.groupby(read, lambda file: file[0])
    ]
    return batches.join_columns([_as(piece, dtype, 0) for piece in pieces])


def _together(call: Call, contents: Any) -> Outputs:
    """Small files of one format share the work on their headers, and the array for their pixels."""
    attrs, files = call.attrs, batches.as_column(contents, call.length)
    channels, dtype = attrs["channels"], attrs.get("dtype", dtypes.uint8)
    if isinstance(files, list) or files.ndim != 1 or len(files) < 2 or channels not in (0, 1, 3, 4):
        return None
    files, decoded = files.tolist(), None
    try:
        options = _options(**{key: attrs[key] for key in keywords(_options) if key in attrs})
        if all(each.startswith(png.SIGNATURE) for each in files):
            decoded = _pngs(files, channels, dtype)
        elif files[0].startswith(_JPEG):
            decoded = jpeg.decode_alike(files, channels, options, _TOGETHER_BYTES)
            decoded = None if decoded is None else _as(decoded, dtype, 0)
    except ValueError:
        return None  # The kernel reports it, or passes over it.
    return None if decoded is None else [decoded]


def _options(
    *,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: bytes = b"",
) -> jpeg.Options:
    if ratio not in (1, 2, 4, 8):
        raise ValueError(f"ratio must be 1, 2, 4, or 8, got {ratio}")
    if dct_method not in (b"", b"INTEGER_FAST", b"INTEGER_ACCURATE"):
        raise ValueError("dct_method must be one of {'', 'INTEGER_FAST', 'INTEGER_ACCURATE'}")
    is_fast = dct_method != b"INTEGER_ACCURATE"
    return jpeg.Options(ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, is_fast)


def _frame_shape(contents: Tensor, *, channels: int) -> Any:
    contents.shape.assert_has_rank(0)
    if channels < 0:
        raise ValueError(f"channels must be non-negative, got {channels}")
    return [None, None, channels or None]


def _image_shape(contents: Tensor, *, channels: int, expand_animations: bool) -> Any:
    shape = _frame_shape(contents, channels=channels)
    return UNKNOWN if expand_animations else shape


def _frames_shape(contents: Tensor, *, channels: int = 3) -> Any:
    return [None, *_frame_shape(contents, channels=channels)]


@op("DecodeImage", shape=_image_shape, batch=_together)
def _decode_image(
    contents: Array, *, channels: int, dtype: DType, expand_animations: bool
) -> Array:
    data = _contents(contents, channels)
    pixels = _decode(data, channels, dtype, expand_animations, takes_bmp=True)
    return pixels[0] if pixels.ndim == 4 and not expand_animations else pixels


@op("DecodePng", shape=_frame_shape, batch=_together)
def _decode_png(contents: Array, *, channels: int, dtype: DType) -> Array:
    data = _contents(contents, channels)
    return _still(data, _decode(data, channels, dtype))


def _cropped_shape(contents: Tensor, crop_window: Tensor, *, channels: int) -> Any:
    crop_window.shape.assert_is_compatible_with([4])
    shape, known = _frame_shape(contents, channels=channels), rules.static_ints(crop_window)
    return [*known[2:], shape[2]] if known else shape


@op("DecodeJpeg", shape=_frame_shape, batch=_together)
@op("DecodeAndCropJpeg", shape=_cropped_shape)
def _decode_jpeg(
    contents: Array,
    crop_window: Array | None = None,
    *,
    channels: int,
    ratio: int,
    fancy_upscaling: bool,
    try_recover_truncated: bool,
    acceptable_fraction: float,
    dct_method: bytes,
) -> Array:
    data = _contents(contents, channels)
    options = _options(
        ratio=ratio,
        fancy_upscaling=fancy_upscaling,
        try_recover_truncated=try_recover_truncated,
        acceptable_fraction=acceptable_fraction,
        dct_method=dct_method,
    )
    if crop_window is not None:
        if crop_window.shape != (4,) or not data.startswith(_JPEG):
            raise ValueError("Expected a JPEG file, and a crop_window of four elements")
        options = options._replace(window=crop_window.tolist())
    return _still(data, _decode(data, channels, options=options))


@op("DecodeBmp", shape=_frame_shape)
def _decode_bmp(contents: Array, *, channels: int) -> Array:
    data = _contents(contents, channels)
    if data.startswith((_JPEG, png.SIGNATURE, b"GIF8")):
        raise ValueError("This is not a BMP file. Use `decode_image` instead")
    return _decode(data, channels, takes_bmp=True)


@op("DecodeGif", shape=lambda contents: _frames_shape(contents))
def _decode_gif(contents: Array) -> Array:
    pixels = _decode(_contents(contents, 3), 3)
    return pixels if pixels.ndim == 4 else pixels[None]


@op("DecodeWebP", shape=_frames_shape)
def _decode_webp(contents: Array, *, channels: int, dtype: DType) -> Array:
    data = _contents(contents, channels)
    if data.startswith(b"GIF8"):
        raise ValueError("This is a GIF file. Use `decode_gif` or `decode_image` instead")
    return _decode(data, channels, dtype)


@op("ExtractJpegShape", shape=lambda contents: [3])
def _jpeg_shape(contents: Array, *, output_type: DType) -> Array:
    data = _contents(contents, 0)
    if not data.startswith(_JPEG[:2]):
        raise ValueError(f"Invalid JPEG data: the {len(data)} bytes begin with {data[:12]!r}")
    return np.array(jpeg.read_header(data)[:3], output_type._numpy)


def _encoded_shape(image: Tensor) -> Any:
    return image.shape.with_rank_at_least(3)[:-3] if image.shape else UNKNOWN


@op("EncodePng", shape=_encoded_shape)
def _encode_png(image: Array, *, compression: int) -> Array:
    if image.ndim < 3 or not image.size or image.shape[-1] > 4:
        raise ValueError(f"Expected images with pixels of 1 to 4 channels, not {[*image.shape]}")
    if not -1 <= compression <= 9:
        raise ValueError(f"compression should be in [-1,9], got {compression}")
    encoded = np.empty(image.shape[:-3], object)
    for index in np.ndindex(encoded.shape):
        encoded[index] = png.encode(image[index], compression)
    return encoded


def _one_file(image: Tensor, *others: Tensor) -> Any:
    image.shape.assert_has_rank(3)
    return []


def _check_jpeg(image: Array, channels: tuple[int, ...], quality: int) -> None:
    if image.ndim != 3 or image.shape[2] not in channels:
        raise ValueError(f"Expected (height, width, one of {channels}), got {[*image.shape]}")
    if not 0 <= quality <= 100:
        raise ValueError(f"quality must be in [0,100], got {quality}")


@op("EncodeJpeg", shape=_one_file)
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
    if channels is None or density_unit not in (b"in", b"cm"):
        raise ValueError("format must be '', 'grayscale' or 'rgb', and density_unit 'in' or 'cm'")
    _check_jpeg(image, channels, quality)
    return jpeg.encode(
        image,
        (1 + (density_unit == b"cm"), x_density, y_density),
        xmp_metadata,
        quality=quality,
        progressive=progressive,
        optimize=optimize_size,
        subsampling=-1 if chroma_downsampling else 0,
    )


@op("EncodeJpegVariableQuality", shape=_one_file)
def _encode_jpeg_at(images: Array, quality: Array) -> bytes:
    _check_jpeg(images, (1, 3), rules.one(quality, "quality"))
    return jpeg.encode(images, quality=quality.item())
