"""CRC-32C, and the framing of TFRecords."""

from __future__ import annotations

import contextlib
import functools
import os
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat.plugin import Array, Spans

_HEADER = struct.Struct("<QI")
_FOOTER = struct.Struct("<I")
_PIECE_BYTES = 1 << 18


@functools.cache
def _extend() -> Callable[[int, bytes], int]:
    import google_crc32c

    extend: Callable[[int, bytes], int] = google_crc32c.extend
    return extend


def crc32c(data: Any, crc: int) -> int:
    extend = _extend()
    if type(data) is bytes:
        return extend(crc, data)
    # The library takes only `bytes`, so copy a piece at a time.
    octets = (data if isinstance(data, np.ndarray) else np.asarray(data)).reshape(-1).view(np.uint8)
    for start in range(0, len(octets), _PIECE_BYTES):
        crc = extend(crc, octets[start : start + _PIECE_BYTES].tobytes())
    return crc


def _mask(crc: int) -> int:
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def split(data: bytes, most_bytes: int) -> tuple[list[bytes], int]:
    extend = _extend()
    records = []
    pos = 0
    while pos + 16 <= len(data):
        length, check = _HEADER.unpack_from(data, pos)
        end = pos + 12 + length
        if length > most_bytes or end + 4 > len(data):
            break
        record = data[pos + 12 : end]
        if check != _mask(extend(0, data[pos : pos + 8])):
            break
        if _FOOTER.unpack_from(data, end)[0] != _mask(extend(0, record)):
            break
        records.append(record)
        pos = end + 4
    return records, pos


def find(data: bytes, most_bytes: int) -> tuple[Array, int]:
    records, used = split(data, most_bytes)
    lengths = np.fromiter(map(len, records), np.int64, len(records))
    stops = np.cumsum(lengths + 16) - _FOOTER.size
    return np.column_stack([stops - lengths, stops]), used


def cut(spans: Spans) -> list[bytes]:
    return [data[start:stop] for data, bounds in spans for start, stop in bounds.tolist()]


def read(descriptor: int, offset: int, size: int, most_bytes: int) -> tuple[list[bytes], int]:
    records = []
    used = 0
    with contextlib.suppress(OSError, struct.error):
        left = os.fstat(descriptor).st_size - offset
        while used < size:
            header = os.pread(descriptor, 12, offset + used)
            length, check = _HEADER.unpack(header)
            if check != _mask(crc32c(header[:8], 0)) or length > min(most_bytes, left - used - 16):
                break
            record = os.pread(descriptor, length, offset + used + 12)
            (check,) = _FOOTER.unpack(os.pread(descriptor, 4, offset + used + 12 + length))
            if len(record) < length or check != _mask(crc32c(record, 0)):
                break
            records.append(record)
            used += length + 16
    return records, used


def frame(records: list[bytes]) -> bytes:
    extend = _extend()
    pieces: list[bytes] = []
    for record in records:
        header = _HEADER.pack(len(record), _mask(extend(0, len(record).to_bytes(8, "little"))))
        pieces += header, record, _FOOTER.pack(_mask(extend(0, record)))
    return b"".join(pieces)


def appender(pending: list[bytes], otherwise: Callable[[Any, int], int]) -> Callable[[Any], None]:
    room = 0

    def write(record: Any) -> None:
        nonlocal room
        if type(record) is bytes and (size := len(record) + 16) <= room and pending:
            room -= size
            pending.append(record)
        else:
            room = otherwise(record, room)

    return write
