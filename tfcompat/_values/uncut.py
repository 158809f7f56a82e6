"""Strings that still lie in the buffers they were read into."""

from __future__ import annotations

from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array, Spans


class Uncut:
    """Stands for a vector of strings. Parsing it spares making each one a `bytes` object."""

    __slots__ = ("size", "spans")
    ndim = 1

    def __init__(self, spans: Spans, size: int) -> None:
        self.spans, self.size = spans, size

    def __len__(self) -> int:
        return self.size

    def cut(self) -> Array:
        strings: Array = kernels().cut_spans(self.spans)
        return strings
