"""DecodeCompressed."""

from __future__ import annotations

import zlib

from tfcompat import errors, limits
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.strings.strings import each
from tfcompat.plugin import Array

_WINDOW_BITS = {b"ZLIB": 15, b"GZIP": 31}
_PIECE_BYTES = 16 << 10  # It inflates to a thousand times that at most.


@op("DecodeCompressed", shape=rules.same, batch=rows.first_elementwise)
def _decompress(input: Array, *, compression_type: bytes) -> Array:
    """Like TensorFlow, it gives what there is of a stream that is cut short."""
    if not compression_type:
        return input
    if compression_type == b"ZSTD":
        raise errors.UnimplementedError(None, None, "tfcompat inflates ZLIB and GZIP, not ZSTD.")
    if compression_type not in _WINDOW_BITS:
        raise ValueError(f"compression_type must be ZLIB, GZIP or '', not {compression_type!r}")
    gained = 0

    def inflate(data: bytes) -> bytes:
        nonlocal gained
        stream, pieces, at = zlib.decompressobj(_WINDOW_BITS[compression_type]), [], 0
        gained -= len(data)
        while at < len(data) and not stream.eof:
            pieces.append(stream.decompress(piece := data[at : at + _PIECE_BYTES]))
            at += len(piece) - len(stream.unused_data)
            gained += len(pieces[-1])
            limits._check_gain("Inflating", gained)
            if stream.eof and compression_type == b"GZIP":  # Another member may follow.
                stream = zlib.decompressobj(_WINDOW_BITS[compression_type])
        return b"".join(pieces)

    try:
        return each(inflate, input)
    except zlib.error as error:
        message = f"The string is not {compression_type.decode()} data: {error}"
        raise errors.DataLossError(None, None, message) from None
