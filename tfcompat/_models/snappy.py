"""Inflates a raw Snappy block, as some checkpoint indexes hold.

They are a few kilobytes, and a library for this would be a twentieth of the whole install.
"""

from __future__ import annotations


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
