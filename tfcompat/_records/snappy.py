"""Snappy, as in a checkpoint's index, a record file or a dataset's snapshot.

A library for this would be a twentieth of the whole install.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable

RATIO = 22
"""The most that it can shrink: its densest element copies 64 bytes and takes 3."""
_PIECE_BYTES = 1 << 16


def inflate(packed: bytes, position: int, size: int) -> bytes:
    """The `size` bytes that the elements from `position` on stand for, or ValueError."""
    out = bytearray()
    while position < len(packed) and len(out) <= size:
        count, kind = divmod(packed[position], 4)
        width = (max(count - 59, 0), 1, 2, 4)[kind]
        position += 1 + width
        number = int.from_bytes(packed[position - width : position], "little")
        if not kind:  # A literal. A long one has its length after the tag.
            length = (number if width else count) + 1
            out += packed[position : position + length]
            position += length
            continue
        length, distance = (
            (count + 1, number) if kind > 1 else (count % 8 + 4, count // 8 << 8 | number)
        )
        if not 0 < distance <= len(out):
            raise ValueError(f"it copies from {distance} bytes back, where it has {len(out)}")
        start = len(out) - distance
        out += (out[start : start + length] * (length // distance + 1))[:length]  # It may overlap.
    if position != len(packed) or len(out) != size:
        raise ValueError(f"it does not hold the {size} bytes that it declares")
    return bytes(out)


class Inflater:
    """Reads blocks that each follow their length, like `compression.Inflater`."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self._input, self._output = read, bytearray(), bytearray()

    @property
    def is_cut(self) -> bool:
        return bool(self._input)

    def _has(self, size: int) -> bool:
        while len(self._input) < size and (more := self._read(_PIECE_BYTES)):
            self._input += more
        return len(self._input) >= size

    def read(self, size: int) -> bytes:
        while not self._output:
            if not (self._has(4) and self._has(end := 4 + int.from_bytes(self._input[:4], "big"))):
                return b""
            packed = bytes(self._input[4:end])
            width = next((at + 1 for at, byte in enumerate(packed[:5]) if byte < 0x80), 0)
            claimed = sum((byte & 0x7F) << 7 * at for at, byte in enumerate(packed[:width]))
            try:
                if not width or claimed > RATIO * len(packed):
                    raise ValueError("a block declares an impossible length")
                self._output += inflate(packed, width, claimed)
            except ValueError as error:
                raise zlib.error(str(error)) from None
            del self._input[:end]
        output = bytes(self._output[:size])
        del self._output[:size]
        return output


class Deflater:
    """Writes such blocks of one literal each: TensorFlow reads them, but they save no space."""

    def compress(self, data: bytes) -> bytes:
        pieces = []
        for start in range(0, len(data), _PIECE_BYTES):
            size = len(piece := data[start : start + _PIECE_BYTES])
            head = bytes([size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14, 61 << 2])
            pieces += [(size + 6).to_bytes(4, "big"), head, (size - 1).to_bytes(2, "little"), piece]
        return b"".join(pieces)

    def flush(self) -> bytes:
        return b""
