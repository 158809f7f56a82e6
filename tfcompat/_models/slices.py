"""The parts of a partitioned variable: their keys in an index, and their text in a graph."""

from __future__ import annotations

import bisect
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfcompat import _protos
from tfcompat.plugin import Array

WHOLE = -1


def _ordered(value: int) -> bytes:
    """A signed number, encoded so that its bytes sort as it does."""
    size = (~value if value < 0 else value).bit_length() // 7 + 1
    header = ((1 << size) - 1) << 7 * size
    return (value % (1 << 8 * size) ^ header).to_bytes(size, "big")


class Slice(NamedTuple):
    """A box within a tensor: a start and a length, or `WHOLE`, on each axis."""

    full_shape: tuple[int, ...]
    extents: tuple[tuple[int, int], ...]

    @classmethod
    def from_proto(cls, full_shape: Sequence[int], proto: _protos.TensorSliceProto) -> Slice:
        extents = ((e.start, e.length if e.HasField("length") else WHOLE) for e in proto.extent)
        return cls(tuple(full_shape), tuple(extents))

    @classmethod
    def from_text(cls, text: str) -> Slice | None:
        """Parse a saver's "4 6 0,2:-". It writes "" for a variable that is in one piece."""
        if not text:
            return None
        *shape, ranges = text.split()
        pairs = (each.split(",") if each != "-" else (0, WHOLE) for each in ranges.split(":"))
        return cls(tuple(map(int, shape)), tuple((int(start), int(n)) for start, n in pairs))

    def to_text(self) -> str:
        ranges = ("-" if n == WHOLE else f"{start},{n}" for start, n in self.extents)
        return " ".join([*map(str, self.full_shape), ":".join(ranges)])

    def write(self, proto: _protos.TensorSliceProto) -> None:
        for start, length in self.extents:
            proto.extent.add(start=start, length=None if length == WHOLE else length)

    def key(self, name: bytes) -> bytes:
        escaped = re.sub(rb"[\x00\xff]", lambda byte: byte[0] + bytes([byte[0][0] ^ 0xFF]), name)
        rank = bytes([1, len(self.extents)]) if self.extents else b"\0"
        numbers = (_ordered(number) for extent in self.extents for number in extent)
        return b"\0" + escaped + b"\0\1" + rank + b"".join(numbers)

    def fits(self) -> bool:
        return len(self.extents) == len(self.full_shape) and all(
            0 <= each.start <= each.stop <= size
            for each, size in zip(self.region, self.full_shape, strict=True)
        )

    @property
    def region(self) -> tuple[slice, ...]:
        return tuple(
            slice(start, size if length == WHOLE else start + length)
            for (start, length), size in zip(self.extents, self.full_shape, strict=True)
        )

    def of(self, array: Array) -> Array:
        """A view of this part of a tensor."""
        return array[self.region] if self.extents else array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(each.stop - each.start for each in self.region)


def tile(parts: Sequence[Slice]) -> bool:
    """Whether slices that fit one tensor hold each of its elements exactly once."""
    shape = parts[0].full_shape
    if sum(math.prod(part.shape) for part in parts) != math.prod(shape):
        return False
    if 0 in shape:
        return True
    regions = [part.region for part in parts]
    cuts = [
        sorted({0, size, *(r[axis].start for r in regions), *(r[axis].stop for r in regions)})
        for axis, size in enumerate(shape)
    ]
    covered = np.zeros([len(each) - 1 for each in cuts], bool)
    for region in regions:
        cells = (
            slice(bisect.bisect_left(each, span.start), bisect.bisect_left(each, span.stop))
            for each, span in zip(cuts, region, strict=True)
        )
        covered[tuple(cells)] = True
    return bool(covered.all())
