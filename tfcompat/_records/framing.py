"""What surrounds a record: its length, the checksum of the length, and its own checksum."""

from __future__ import annotations

from typing import Any

from tfcompat.backends._selection import kernels

HEADER_BYTES = 12
FOOTER_BYTES = 4


def mask(crc: int) -> int:
    """A CRC-32C as TensorFlow stores it, in records and in checkpoints."""
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def checksum(data: Any) -> bytes:
    """The masked CRC-32C of `data`, as it is stored."""
    return mask(kernels().crc32c(data, 0)).to_bytes(4, "little")


def header(length: int) -> bytes:
    encoded = length.to_bytes(8, "little")
    return encoded + checksum(encoded)


def declared_length(data: bytes | memoryview) -> int | None:
    """The length in the header that `data` starts with, or None if that is no sound header."""
    sound = data[8:HEADER_BYTES] == checksum(data[:8])
    return int.from_bytes(data[:8], "little") if sound else None
