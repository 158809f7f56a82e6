"""GIF files, composed as TensorFlow does: frames are drawn over each other, on black."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tfcompat._ops.image.needs import check_size, library
from tfcompat.plugin import Array

_IMAGE, _EXTENSION, _CONTROL = 0x2C, 0x21, 0xF9


class _Frame(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    is_interlaced: bool
    palette: bytes
    transparent: int | None
    codes: bytes
    """The size of the first codes, and then the blocks of all."""


def _past_blocks(data: bytes, at: int) -> int:
    while data[at]:
        at += data[at] + 1
    return at + 1


def _palette(data: bytes, at: int, flags: int) -> bytes:
    return data[at : at + (6 << (flags & 7))] if flags & 0x80 else b""


def _frames(data: bytes) -> Iterator[_Frame]:
    """The frames up to the file's end, or to where it is cut or damaged."""
    try:
        shared = _palette(data, 13, data[10])
        at, controls = 13 + len(shared), []
        while (kind := data[at]) in (_IMAGE, _EXTENSION):
            if kind == _EXTENSION:
                controls += [data[at + 2 : at + 7]] * (data[at + 1] == _CONTROL)
                at = _past_blocks(data, at + 2)
                continue
            left, top, width, height, flags = struct.unpack_from("<HHHHB", data, at + 1)
            palette = _palette(data, at + 10, flags)
            start = at + 10 + len(palette)
            at = _past_blocks(data, start + 1)
            if not width or not height or data[start] > 8:
                return
            is_clear = controls and controls[0][0] == 4 and controls[0][1] & 1
            details = palette or shared, controls[0][4] if is_clear else None, data[start:at]
            yield _Frame(left, top, width, height, bool(flags & 0x40), *details)
            controls = []
    except (IndexError, struct.error):
        return


def _indices(frame: _Frame) -> Array | None:
    settings = frame.codes[1:], "gif", frame.codes[0], frame.is_interlaced
    try:
        return np.asarray(
            library("PIL.Image").frombytes("L", (frame.width, frame.height), *settings)
        )
    except ValueError:
        return None


def decode(data: bytes, all_frames: bool) -> Array:
    """The frames, or the first alone, as (frames, height, width, 3)."""
    frames = list(_frames(data))

    def shape() -> tuple[int, ...]:
        count = len(frames) if all_frames else 1
        return count, max(f.height for f in frames), max(f.width for f in frames), 3

    if frames:
        check_size(shape(), len(data), 1)
    decoded: list[Array] = []
    for frame in frames[: None if all_frames else 1]:
        if (indices := _indices(frame)) is None:
            del frames[len(decoded) :]
            break
        decoded.append(indices)
    if not decoded:
        raise ValueError("Invalid GIF data: it is truncated or damaged before its first frame ends")
    pixels = np.zeros(shape(), np.uint8)
    for number, (frame, indices) in enumerate(zip(frames, decoded, strict=False)):
        pixels[number] = pixels[max(number - 1, 0)]
        part = pixels[number, frame.top :, frame.left :][: frame.height, : frame.width]
        indices = indices[: part.shape[0], : part.shape[1]]
        palette = np.frombuffer(frame.palette, np.uint8).reshape(-1, 3)
        if indices.max(initial=0) >= len(palette):
            raise ValueError(
                f"Invalid GIF data: frame {number} has a colour that its palette lacks"
            )
        shown = True if frame.transparent is None else (indices != frame.transparent)[..., None]
        np.copyto(part, palette.take(indices, 0), where=shown)
    return pixels
