"""PNG files, read and written as libpng does for TensorFlow."""

from __future__ import annotations

import itertools
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from zlib_ng import zlib_ng

from tfcompat._ops.image.needs import check_size
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_SAMPLES = {_GREY: 1, _RGB: 3, _PALETTE: 1, _GREY_ALPHA: 2, _RGBA: 4}
_DEPTHS = {_GREY: (1, 2, 4, 8, 16), _PALETTE: (1, 2, 4, 8)}
_MOST_SIDE = 1_000_000
# Adam7's passes, as the first row and column, and the steps down and across.
_PASSES = [
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
]
_LUMINANCE = np.array([9797, 19234, 3737], np.uint32)
"""In parts of 2**15."""
_CHUNK = struct.Struct(">I4s")
_END = b"\0\0\0\0IEND\xaeB`\x82"


class Format(NamedTuple):
    """All that a file says of its pixels. Files of one format can be decoded together."""

    width: int
    height: int
    depth: int
    colour: int
    is_interlaced: bool
    chunks: dict[bytes, bytes]
    """Those before the pixels that bear on them."""


def read(data: bytes) -> tuple[Format, bytes]:
    """A file's format, and its compressed lines."""
    chunks: dict[bytes, bytes] = {}
    pieces: list[bytes] = []
    at, previous, is_past = len(SIGNATURE), b"", False
    while previous != b"IEND":
        if at + 12 > len(data) or (chunk := _CHUNK.unpack_from(data, at))[0] > len(data) - at - 12:
            raise ValueError("Invalid PNG data: it is truncated")
        size, kind = chunk
        body, at = data[at + 8 : at + 8 + size], at + size + 12
        is_sound = zlib_ng.crc32(body, zlib_ng.crc32(kind)).to_bytes(4, "big") == data[at - 4 : at]
        if kind == b"IDAT" and is_sound and previous:
            is_past = is_past or (bool(pieces) and previous != kind)
            pieces += [] if is_past else [body]
        elif not kind.isalpha() or (kind == b"IHDR") == bool(previous):
            raise ValueError(f"Invalid PNG data: the chunk {kind!r} is out of place")
        elif kind[0] < 97 and not (is_sound and kind in (b"IHDR", b"PLTE", b"IEND")):
            raise ValueError(f"Invalid PNG data: the chunk {kind!r} is damaged or unknown")
        elif is_sound and not pieces and _bears_on_pixels(kind, chunks):
            chunks.setdefault(kind, body)
        previous = kind
    width, height, depth, colour, *methods = struct.unpack(
        ">IIBBBBB", chunks[b"IHDR"][:13].ljust(13)
    )
    if (
        len(chunks[b"IHDR"]) != 13
        or not (0 < width <= _MOST_SIDE and 0 < height <= _MOST_SIDE)
        or colour not in _SAMPLES
        or depth not in _DEPTHS.get(colour, (8, 16))
        or methods not in ([0, 0, 0], [0, 0, 1])
    ):
        raise ValueError(f"Invalid PNG header: {width} x {height}, {depth} bits, type {colour}")
    if colour == _PALETTE and len(chunks.get(b"PLTE", b"")) not in range(3, 769, 3):
        raise ValueError("Invalid PNG data: its palette is missing or damaged")
    return Format(width, height, depth, colour, bool(methods[2]), chunks), b"".join(pieces)


def read_all(files: list[bytes]) -> Iterator[tuple[Format, bytes]]:
    """`read` for each. Small files often differ from the one before only in their one IDAT."""
    head = format = None
    for data in files:
        if head and format and data.startswith(head) and data.endswith(_END):
            at = len(head)
            chunk = data[at + 4 : -16]
            if data[at : at + 8] == _CHUNK.pack(max(len(chunk) - 4, 0), b"IDAT") and (
                zlib_ng.crc32(chunk).to_bytes(4, "big") == data[-16:-12]
            ):
                yield format, chunk[4:]
                continue
        format, lines = read(data)
        head = _head(data)
        yield format, lines


def _head(data: bytes) -> bytes:
    """A sound file up to its first IDAT, or nothing."""
    at = len(SIGNATURE)
    while (chunk := _CHUNK.unpack_from(data, at))[1] not in (b"IDAT", b"IEND"):
        at += chunk[0] + 12
    return data[:at] if chunk[1] == b"IDAT" else b""


def _bears_on_pixels(kind: bytes, before: dict[bytes, bytes]) -> bool:
    if kind == b"tRNS":
        return b"PLTE" in before or before[b"IHDR"][9:10] != bytes([_PALETTE])
    return kind in (b"IHDR", b"PLTE") or (
        kind in (b"gAMA", b"sRGB", b"sBIT") and b"PLTE" not in before
    )


def _passes(format: Format) -> list[tuple[slice, slice, int, int]]:
    """The rows and columns of each pass that has any, and how many they are."""
    if not format.is_interlaced:
        return [(slice(None), slice(None), format.height, format.width)]
    passes = []
    for top, left, down, across in _PASSES:
        height, width = len(range(top, format.height, down)), len(range(left, format.width, across))
        passes.append((slice(top, None, down), slice(left, None, across), height, width))
    return [each for each in passes if each[2] and each[3]]


def _inflate(compressed: bytes, size: int) -> bytes:
    inflater = zlib_ng.decompressobj()
    try:
        lines = inflater.decompress(compressed, size + 1)
    except zlib_ng.error as error:  # type: ignore[misc]  # Its stub calls it an instance.
        raise ValueError(f"Invalid PNG data: {error}") from None
    if len(lines) < size + (not inflater.eof):
        raise ValueError("Invalid PNG data: rows are missing")
    return lines[:size]


def _samples(format: Format, files: list[bytes]) -> Array:
    """The numbers that the files store, as (files, height, width, samples)."""
    count, depth, passes = _SAMPLES[format.colour], format.depth, _passes(format)
    sizes = [height * (1 + -(-width * count * depth // 8)) for *_, height, width in passes]
    joined = b"".join(map(_inflate, files, itertools.repeat(sum(sizes))))
    remaining = np.frombuffer(joined, np.uint8).reshape(len(files), -1)
    shape = len(files), format.height, format.width, count
    samples = np.empty(shape if format.is_interlaced else 0, np.uint16 if depth > 8 else np.uint8)
    for (rows, columns, height, width), size in zip(passes, sizes, strict=True):
        lines, remaining = remaining[:, :size].reshape(len(files), height, -1), remaining[:, size:]
        if lines[:, :, 0].max() > 4:
            raise ValueError("Invalid PNG data: a row has an unknown filter")
        part: Array = kernels().unfilter_png(lines, max(count * depth // 8, 1))
        if depth > 8:
            part = part.view(">u2").astype(np.uint16)
        elif depth < 8:
            part = part[..., None] >> np.arange(8 - depth, -1, -depth).astype(np.uint8)
            part = part.reshape(len(files), height, -1)[..., :width] & np.uint8(2**depth - 1)
        if not format.is_interlaced:
            return part.reshape(shape)
        samples[:, rows, columns] = part.reshape(len(files), height, width, count)
    return samples


def _gamma(format: Format) -> float:
    """The file's gamma, or 1 if it is too near that to count."""
    given = format.chunks.get(b"gAMA", b"")
    gamma = 45455 if len(format.chunks.get(b"sRGB", b"")) == 1 else int.from_bytes(given, "big")
    is_valid = 16 <= gamma <= 625_000_000 and (len(given) == 4 or gamma == 45455)
    return gamma / 1e5 if is_valid and not 95238 <= gamma <= 105_000 else 1


def _grey(format: Format, rgb: Array, wide: bool) -> Array:
    """Luminance. With a gamma it is taken in linear light, through tables."""
    gamma, most = _gamma(format), 2**format.depth - 1
    if gamma == 1:
        return np.asarray(rgb @ _LUMINANCE + 2**14 * (most > 255) >> 15, rgb.dtype)[..., None]
    bits = format.chunks.get(b"sBIT", b"")
    significant = max(bits[:3]) if len(bits) == _SAMPLES[format.colour] else 16
    shift = min(max(16 - significant, 0 if wide else 5), 8) if most > 255 else 0
    steps = np.arange((most >> shift) + 1) / (most >> shift)

    def table(exponent: float) -> Array:
        exponent = round(exponent, 5) if abs(exponent - 1) > 0.05 else 1
        return np.asarray(np.floor(most * steps**exponent + 0.5).astype(rgb.dtype))

    linear = table(1 / gamma)[rgb >> shift] @ _LUMINANCE + 2**14 >> 15
    unchanged = table(1)
    if most > 255 and not wide:
        bounds = (np.arange(255) * 257 + 128) * (most >> shift) + 2**15
        unchanged = (bounds // most + 1).searchsorted(np.arange(len(steps)), "right") * 257
    is_grey = (rgb[..., 0] == rgb[..., 1]) & (rgb[..., 0] == rgb[..., 2])
    grey = np.where(
        is_grey, unchanged[rgb[..., 0] >> shift], table(1 / round(1 / gamma, 5))[linear >> shift]
    )
    return np.asarray(grey.astype(rgb.dtype)[..., None])


def _from_palette(format: Format, indices: Array, channels: int) -> Array:
    colours = np.frombuffer(format.chunks[b"PLTE"], np.uint8).reshape(-1, 3)[: 2**format.depth]
    alphas = np.frombuffer(format.chunks.get(b"tRNS", b""), np.uint8)
    is_clear = 0 < len(alphas) <= len(colours)
    table = np.zeros((256, 4), np.uint8)
    table[: len(colours), :3], table[:, 3] = colours, 255 if is_clear else 2**format.depth - 1
    table[: len(alphas) * is_clear, 3] = alphas[: len(alphas) * is_clear]
    table = _grey(format._replace(depth=8), table[:, :3], False) if channels == 1 else table
    return table[:, : channels or 3 + is_clear].take(indices[..., 0], 0)


def _with_channels(format: Format, samples: Array, channels: int, wide: bool) -> Array:
    own, most = samples.shape[-1], 2**format.depth - 1
    scaled = samples * np.uint8(255 // most) if most < 255 else samples
    if channels in (0, own):
        return scaled
    colours = scaled[..., : 3 if own > 2 else 1]
    if channels == 1:
        return _grey(format, colours, wide) if own > 2 else colours
    pixels = np.empty((*samples.shape[:-1], channels), samples.dtype)
    pixels[..., :3], key = colours, format.chunks.get(b"tRNS", b"")
    if channels == 4 and own == 2:
        pixels[..., 3] = samples[..., 1]
    elif channels == 4 and len(key) == 2 * own:
        pixels[..., 3] = (samples != np.frombuffer(key, ">u2") & most).any(-1) * max(most, 255)
    elif channels == 4:
        pixels[..., 3] = most  # Not opaque at under 8 bits, but so it is in TensorFlow.
    return pixels


def decode_all(format: Format, files: list[bytes], channels: int, wide: bool) -> Array:
    """Files of one format, stacked: uint16 if `wide`, and otherwise uint8."""
    most = max(channels, 4 if format.colour == _PALETTE else _SAMPLES[format.colour])
    shape = format.height, format.width, most
    check_size(shape, min(map(len, files)), 2 if wide or format.depth > 8 else 1)
    samples = _samples(format, files)
    if format.colour == _PALETTE:
        pixels = _from_palette(format, samples, channels)
    else:
        pixels = _with_channels(format, samples, channels, wide)
    if format.depth > 8:
        return pixels if wide else (pixels >> 8).astype(np.uint8)
    return pixels.astype(np.uint16) * np.uint16(257) if wide else pixels


def _filtered(rows: Array, above: Array, step: int, kinds: list[int]) -> Array:
    """Each row under that filter, among `kinds`, which leaves it the least sum of magnitudes."""
    left, corner = (
        np.pad(each, [(0, 0), (step, 0)])[:, :-step].astype(np.int16) for each in (rows, above)
    )
    by_left, by_above, by_corner = (
        abs(above - corner),
        abs(left - corner),
        abs(left + above - 2 * corner),
    )
    nearer = np.where(by_above <= by_corner, above, corner)
    nearest = np.where((by_left <= by_above) & (by_left <= by_corner), left, nearer)
    guesses = [0 * left, left, above, (left + above) >> 1, nearest]
    options = np.stack([(rows - guesses[kind]).astype(np.uint8) for kind in kinds])
    best = abs(options.view(np.int8)).view(np.uint8).sum(2).argmin(0)
    return np.column_stack([np.array(kinds, np.uint8)[best], options[best, np.arange(len(rows))]])


def _chunk(kind: bytes, body: bytes) -> bytes:
    return _CHUNK.pack(len(body), kind) + body + zlib.crc32(kind + body).to_bytes(4, "big")


def encode(pixels: Array, compression: int) -> bytes:
    height, width, channels = pixels.shape
    step = channels * pixels.itemsize
    rows = np.ascontiguousarray(pixels, f">u{pixels.itemsize}").reshape(height, -1).view(np.uint8)
    above = np.pad(rows, [(1, 0), (0, 0)])[:-1]
    kinds = [0, *[1] * (width > 1), *[2] * (height > 1), *[3, 4] * (min(width, height) > 1)]
    # libpng takes no larger window than the lines need, and declares the least that will do.
    size = rows.size + height
    window, declared = (
        min(max((each - 1).bit_length(), least), 15) for each, least in ((size + 262, 9), (size, 8))
    )
    strategy = zlib.Z_FILTERED if len(kinds) > 1 else zlib.Z_DEFAULT_STRATEGY
    deflater, some = (
        zlib.compressobj(compression, wbits=window, memLevel=9, strategy=strategy),
        max(2**18 // rows.shape[1], 1),
    )
    stream = bytearray()
    for top in range(0, height, some):
        lines = _filtered(rows[top : top + some], above[top : top + some], step, kinds)
        stream += deflater.compress(lines.tobytes())
    stream += deflater.flush()
    if declared < window:
        start = (declared - 8 << 12 | 8 << 8) + (stream[1] & 0xE0)
        stream[:2] = (start + 31 - start % 31).to_bytes(2, "big")
    colour = [_GREY, _GREY_ALPHA, _RGB, _RGBA][channels - 1]
    header = _chunk(
        b"IHDR", struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, colour, 0, 0, 0)
    )
    body = [_chunk(b"IDAT", bytes(stream[at : at + 8192])) for at in range(0, len(stream), 8192)]
    return b"".join([SIGNATURE, header, *body, _chunk(b"IEND", b"")])
