"""JPEG files, through libjpeg-turbo: simplejpeg's reads them and Pillow's writes them."""

from __future__ import annotations

import io
import math
import re
import struct
import threading
from typing import Any, NamedTuple

import numpy as np

from tfcompat._ops.image.needs import check_size, library
from tfcompat.plugin import Array

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
"""A marker that ends the file or has a length."""
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SCAN, _END, _JFIF, _ADOBE = 0xDA, 0xD9, 0xE0, 0xEE
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_AS_STORED = b"\xff\xee\x00\x0eAdobe\x00\x64\0\0\0\0\0"
"""A segment that tells a decoder to convert no colours."""

_buffer_lock = threading.Lock()


class Options(NamedTuple):
    ratio: int = 1
    fancy_upscaling: bool = True
    try_recover_truncated: bool = False
    acceptable_fraction: float = 1
    is_fast: bool = True
    window: list[int] | None = None
    """The top, left, height and width of the part to return."""


class Header(NamedTuple):
    height: int
    width: int
    channels: int
    sampling: list[tuple[int, int]]
    """How many blocks each channel has in a unit, across and down."""
    frame: int
    """Where the frame's segment starts."""
    segments: list[tuple[int, int]]
    """The marker and the start of each segment up to the first scan."""


def read_header(data: bytes) -> Header:
    segments, frame, at = [], 0, 2
    while found := _MARKER.search(data, at):
        at = found.start()
        marker = data[at + 1]
        segments.append((marker, at))
        if marker in _FRAMES:
            frame = frame or at
        elif marker == _SCAN and frame:
            height, width, channels = struct.unpack(">HHB", data[frame + 5 : frame + 10].ljust(5))
            if height and width and channels and frame + 10 + 3 * channels <= at:
                blocks = data[frame + 11 : frame + 10 + 3 * channels : 3]
                return Header(
                    height, width, channels, [divmod(n, 16) for n in blocks], frame, segments
                )
        if marker in (_SCAN, _END):
            break
        at += 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    raise ValueError("Invalid JPEG data: its header is damaged or truncated")


def _is_whole(data: bytes, header: Header) -> bool:
    at = header.segments[-1][1]
    while found := _MARKER.search(data, at):
        if data[found.start() + 1] == _END:
            return True
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2], "big")
    return False


def _named(data: bytes, header: Header, marker: int, name: bytes) -> list[int]:
    return [at for each, at in header.segments if each == marker and data.startswith(name, at + 4)]


def _is_usual(sampling: list[tuple[int, int]]) -> bool:
    """Whether simplejpeg has a name for this subsampling."""
    first, colours = sampling[0], set(sampling[1:3])
    if len(sampling) == 1 or (len(set(sampling)) == 1 and len(sampling) == 3):
        return True
    named = [(1, 1), (2, 1), (1, 2), (2, 2), (4, 1), (1, 4)]
    plain = colours == {(1, 1)} and first in named
    return (plain or (first == (2, 2) and colours in ({(1, 2)}, {(2, 1)}))) and sampling[3:] in (
        [],
        [first],
    )


def _with_height(data: bytes, header: Header, height: int) -> bytes:
    return data[: header.frame + 5] + height.to_bytes(2, "big") + data[header.frame + 7 :]


def _pixels(data: bytes, header: Header, space: str, options: Options, strict: bool) -> Array:
    decode, ratio = library("simplejpeg").decode_jpeg, options.ratio
    settings = space, options.is_fast, not options.fancy_upscaling
    if not (strict or _is_usual(header.sampling)):
        return _unusual(data, header, space, options)
    if ratio == 1:
        pixels: Array = decode(data, *settings, strict=strict)
        return pixels
    # The decoder is told a size, not a ratio. A whole block's height has one size for each ratio.
    height = max(header.height, 8)
    if header.height < 8:
        data = _with_height(data, header, 8)
    pixels = decode(data, *settings, -(-height // ratio), -(-header.width // ratio), strict=strict)
    return np.asarray(pixels[: -(-header.height // ratio)])


def _unusual(data: bytes, header: Header, space: str, options: Options) -> Array:
    """Pillow reads the other subsamplings, though by the accurate method."""
    image = library("PIL.JpegImagePlugin").JpegImageFile(io.BytesIO(data + b"\xff\xd9"))
    mode = "L" if space == "GRAY" else space
    image.draft(mode, [max(size // options.ratio, 1) for size in image.size])
    pixels = np.atleast_3d(np.array(image.convert(mode)))
    return ~pixels if space == "CMYK" else pixels


def _readable_rows(data: bytes, header: Header, space: str, options: Options) -> int:
    """How many rows libjpeg gives before its data ends: those that no other ending changes."""
    if data[header.frame + 1] not in (0xC0, 0xC1):
        return 0  # A progressive file is read whole before its first row.
    plain, cut = options._replace(fancy_upscaling=False), data[:-4].rstrip(b"\xff")
    endings = (cut + filler * 64 + b"\xff\xd9" for filler in (b"\0\0", b"\xaa\xaa"))
    one, other = (_pixels(ending, header, space, plain, False) for ending in endings)
    differing = np.flatnonzero((one != other).any((1, 2)))
    down = header.sampling[0][1] if header.channels > 1 else 1
    unit = 8 * down // options.ratio
    rows = (differing[0] if len(differing) else len(one) - 1) // unit * unit
    blends = options.fancy_upscaling and down == 2 and space != "GRAY" and options.ratio == 1
    return max(int(rows) - 2 * blends, 0)


def _mend_edges(pixels: Array, data: bytes, header: Header, options: Options) -> None:
    """libjpeg blends no colours across the sides of a crop, as it does in the whole image."""
    assert options.window
    top, left, height, width = options.window
    sampling = header.sampling
    if sampling not in ([(2, 2), (1, 1), (1, 1)], [(2, 1), (1, 1), (1, 1)]):
        return
    down, unit = sampling[0][1], 16 // options.ratio
    if not options.fancy_upscaling or options.ratio > (1 if down == 2 else 4):
        return
    columns = [left] * (left > 0 and left % unit == 0)
    columns += [left + width - 1] * ((left + width) % 2 == 0 and left + width < pixels.shape[1])
    is_narrow = left % unit + width <= 2  # Then nothing is blended.
    if not (columns or is_narrow):
        return
    columns = list(range(left, left + width)) if is_narrow else columns
    plain = options._replace(fancy_upscaling=False)
    if down == 1 or is_narrow:
        pixels[:, columns] = _pixels(data, header, "RGB", plain, False)[:, columns]
        return
    stored = bytearray(data)
    for at in _named(data, header, _JFIF, b"JFIF") + _named(data, header, _ADOBE, b"Adobe"):
        stored[at + 4] = 0
    planes = _pixels(data[:2] + _AS_STORED + stored[2:], header, "RGB", plain, False)
    samples, rows = planes[:, columns].astype(np.int32), np.arange(top, top + height)
    neighbours = (rows + rows % 2 * 2 - 1).clip(0, len(pixels) - 1)
    rounding = 8 - np.array(columns)[:, None] % 2
    blended = ((3 * samples[rows] + samples[neighbours]) * 4 + rounding >> 4)[..., 1:] - 128
    weights = np.array([[0, -22554, 116130], [91881, -46802, 0]])
    mended = samples[rows, :, :1] + (blended @ weights + 32768 >> 16)
    pixels[rows[:, None], columns] = mended.clip(0, 255)


def decode_alike(files: list[bytes], channels: int, options: Options, most: int) -> Array | None:
    """Sound files with one header, such as a film's frames, stacked. None if over `most` bytes."""
    header = read_header(files[0])
    start, depth = files[0][: header.frame + 10], channels or header.channels
    shape = len(files), header.height, header.width, depth
    if options.ratio > 1 or {depth, header.channels} - {1, 3} or math.prod(shape) > most:
        return None
    if not all(data.startswith(start) for data in files):
        return None
    check_size(shape[1:], min(map(len, files)), 1)
    decode, stacked = library("simplejpeg").decode_jpeg, np.empty(shape, np.uint8)
    settings = "RGB" if depth == 3 else "GRAY", options.is_fast, not options.fancy_upscaling
    for data, pixels in zip(files, stacked, strict=True):
        decode(data, *settings, buffer=pixels)
    return stacked


def decode(data: bytes, channels: int, options: Options) -> Array:
    header = read_header(data)
    if channels == 4 or header.channels not in (1, 3, 4) or (channels, header.channels) == (1, 4):
        raise ValueError(f"A JPEG of {header.channels} channels cannot give {channels or 3}")
    space = (
        "CMYK" if header.channels == 4 else "RGB" if (channels or header.channels) == 3 else "GRAY"
    )
    shape = header.height, header.width, max(channels, header.channels)
    check_size(shape, len(data), 1)
    height, width = -(-header.height // options.ratio), -(-header.width // options.ratio)
    top, left, down, across = options.window or (0, 0, height, width)
    if min(top, left) < 0 or min(down, across) < 1 or top + down > height or left + across > width:
        raise ValueError(f"Invalid crop window {options.window} for {height} x {width} pixels")
    needed = (top + down + 4) * options.ratio
    is_shortened = needed < header.height and data.endswith(b"\xff\xd9")
    if is_shortened:  # Told that the image ends below the crop, libjpeg passes over the rest.
        data, header = _with_height(data, header, needed), header._replace(height=needed)
    try:
        pixels = _pixels(data, header, space, options, strict=not is_shortened)
    except (ValueError, OSError, SyntaxError):
        data = _tidied(data, header)
        header = read_header(data)
        try:
            pixels = _decode_flawed(data, header, space, options, range(top, top + down))
        except (ValueError, OSError, SyntaxError) as error:
            raise ValueError(f"Invalid JPEG data: {error}") from None
    if options.window:
        if space == "RGB":
            _mend_edges(pixels, data, header, options)
        pixels = pixels[top : top + down, left : left + across]
    if space == "CMYK":
        inks = pixels if _named(data, header, _ADOBE, b"Adobe") else ~pixels
        pixels = (inks[..., :3].astype(np.uint16) * inks[..., 3:] // 255).astype(np.uint8)
    return pixels


def _tidied(data: bytes, header: Header) -> bytes:
    """Without the flaws of its header that libjpeg only warns of, and simplejpeg refuses."""
    pieces = [data[:2]]
    for marker, at in header.segments[:-1]:
        piece = bytearray(data[at : at + 2 + max(int.from_bytes(data[at + 2 : at + 4], "big"), 2)])
        if marker == _JFIF and piece.startswith(b"JFIF", 4) and len(piece) > 9:
            piece[9] = 1  # The version.
        elif marker == _ADOBE and piece.startswith(b"Adobe", 4) and any(piece[15:16]):
            piece[15] = 1 + (header.channels == 4)  # The colour transform.
        pieces.append(bytes(piece))
    return b"".join([*pieces, data[header.segments[-1][1] :]])


def _decode_flawed(data: bytes, header: Header, space: str, options: Options, rows: range) -> Array:
    """Like TensorFlow, pass over what libjpeg only warns of, except an early end."""
    readable = rows.stop
    if not (options.try_recover_truncated or _is_whole(data, header)):
        readable = _readable_rows(data, header, space, options)
        if max(readable - rows.start, 0) < len(rows) * min(options.acceptable_fraction, 1):
            raise ValueError("it is truncated. try_recover_truncated=True reads what is there")
    pixels = _pixels(data, header, space, options, strict=False)
    pixels[readable:] = 0
    return pixels


def encode(
    pixels: Array, density: tuple[int, int, int] = (1, 300, 300), xmp: bytes = b"", **options: Any
) -> bytes:
    """`density` is the unit's number, and the pixels in one across and down."""
    if not pixels.size or max(pixels.shape) > 65500 or len(_XMP + xmp) > 65533:
        raise ValueError(
            f"A JPEG has sides of 1 to 65500 pixels and under 64 KiB of XMP: {[*pixels.shape]}"
        )
    image = library("PIL.Image").fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    out, settings = io.BytesIO(), library("PIL.ImageFile")
    if options.get("optimize") or options.get("progressive"):
        with _buffer_lock:  # Such a file must fit Pillow's buffer, which it sizes for photos.
            usual, settings.MAXBLOCK = settings.MAXBLOCK, 3 * pixels.size + 2**16
            try:
                image.save(out, "JPEG", **options)
            finally:
                settings.MAXBLOCK = usual
    else:
        image.save(out, "JPEG", **options)
    data, (unit, across, down) = out.getvalue(), density
    metadata = b"\xff\xe1" + struct.pack(">H", len(_XMP + xmp) + 2) + _XMP + xmp if xmp else b""
    jfif = data[:13] + struct.pack(">BHH", unit, across % 2**16, down % 2**16) + data[18:20]
    return jfif + metadata + data[20:]
