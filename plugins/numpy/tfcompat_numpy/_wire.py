"""The protobuf wire format, read as strictly as protobuf's C++ parser reads it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from tfcompat.plugin import Array, Rejected

VARINT, FIXED64, LEN, START_GROUP, END_GROUP, FIXED32 = range(6)
WIDTHS = {FIXED32: 4, FIXED64: 8}

Schema: TypeAlias = Mapping[str, Mapping[int, "str | int"]]
"""For each message, the length-delimited fields whose content can be wrong, by number.

A field maps to the name of a message, to `TEXT`, or to the wire type of its packed values.
"""
TEXT = LEN


def encode_varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def encode_header(number: int, size: int) -> bytes:
    """What goes before the `size` bytes of a length-delimited field."""
    return encode_varint(number << 3 | LEN) + encode_varint(size)


def read_varint(data: bytes, pos: int, end: int, most_bytes: int = 10) -> tuple[int, int]:
    """Return the low 64 bits of the varint at `pos`, and the position after it."""
    if pos < end and data[pos] < 0x80:
        return data[pos], pos + 1
    value = 0
    for index, byte in enumerate(data[pos : min(end, pos + most_bytes)]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value & (2**64 - 1), pos + index + 1
    raise Rejected("malformed")


def varint_bounds(data: Array) -> tuple[Array, Array]:
    """Return the start and the size of each complete varint in a uint8 array."""
    ends = np.flatnonzero(data < 0x80) + 1
    sizes = np.diff(ends, prepend=0)
    return ends - sizes, sizes


def decode_varints(data: Array, most: int) -> Array:
    """Return the first `most` varints of a uint8 array as uint64. None is over ten bytes long."""
    starts, sizes = (part[:most] for part in varint_bounds(data))
    values = np.zeros(len(starts), np.uint64)
    for index in range(sizes.max(initial=0)):
        bits = data.take(starts + index, mode="clip") & 0x7F
        bits *= sizes > index
        values |= bits.astype(np.uint64) << np.uint64(7 * index)
    return values


def walk(
    data: bytes, schema: Schema, root: str, most_depth: int
) -> Iterator[tuple[tuple[int, ...], int, int, int]]:
    """Check a whole message, and yield (path, wire type, start, end) for each of its fields.

    A path is the field numbers from the root down. A sub-message comes before its own fields.
    Fields inside groups, or more than three levels down, are checked but not yielded.
    """
    # One entry for each open message or group: its fields, its end, the tag that closes it (for
    # a group) and its path. A list, not recursion, since the depth limit can be raised.
    stack: list[tuple[Mapping[int, str | int], int, int | None, tuple[int, ...] | None]]
    stack = [(schema[root], len(data), None, ())]
    pos = 0
    while stack:
        fields, end, closing_tag, parent = stack[-1]
        if pos == end and closing_tag is None:
            stack.pop()
            continue
        tag, start, pos = _read_field(data, pos, end)
        number, wire_type = tag >> 3, tag & 7
        path = (*parent, number) if parent is not None and len(parent) < 3 else None
        if wire_type == END_GROUP:
            if tag != closing_tag:
                raise Rejected("malformed")
            stack.pop()
            continue
        if path and wire_type != START_GROUP:
            yield path, wire_type, start, pos
        content = fields.get(number) if wire_type == LEN else None
        if wire_type == START_GROUP:
            stack.append(({}, end, number << 3 | END_GROUP, None))
        elif isinstance(content, str):
            stack.append((schema[content], pos, None, path))
            pos = start
        elif content is not None and not _is_valid(data, start, pos, content):
            raise Rejected("malformed")
        if len(stack) - 1 > most_depth:
            raise Rejected("depth_limit")


def _read_field(data: bytes, pos: int, end: int) -> tuple[int, int, int]:
    """Return the tag at `pos`, and the start and end of its payload."""
    tag, start = read_varint(data, pos, end, 5)
    tag &= 2**32 - 1
    wire_type = tag & 7
    if tag >> 3 == 0 or wire_type > FIXED32:
        raise Rejected("malformed")
    if wire_type == VARINT:
        return tag, start, read_varint(data, start, end)[1]
    if wire_type == LEN:
        size, start = read_varint(data, start, end, 5)
    else:
        size = WIDTHS.get(wire_type, 0)
    if size > end - start:
        raise Rejected("malformed")
    return tag, start, start + size


def _is_valid(data: bytes, start: int, end: int, content: int) -> bool:
    """Whether `data[start:end]` is UTF-8 text, or a whole number of packed values."""
    if content == TEXT:
        try:
            data[start:end].decode()
        except UnicodeDecodeError:
            return False
        return True
    if content in WIDTHS:
        return (end - start) % WIDTHS[content] == 0
    continues = (np.frombuffer(data, np.uint8, end - start, start) >> 7).tobytes()
    return not continues.endswith(b"\1") and b"\1" * 10 not in continues
