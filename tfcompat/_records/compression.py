"""The compression of a whole TFRecord file: its options, and inflating in bounded memory."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from typing import Any, ClassVar

from zlib_ng import zlib_ng

from tfcompat._records import framing

_GZIP_MAGIC = b"\x1f\x8b"
_INPUT_BYTES = 64 << 10


class TFRecordCompressionType:
    """TensorFlow 1's names for the values of `compression_type`."""

    NONE = 0
    ZLIB = 1
    GZIP = 2


class TFRecordOptions:
    """How a TFRecord file is compressed: `compression_type` is "GZIP", "ZLIB" or "" for not at all.

    The other options are zlib's, for writing; None takes its default. The two buffer sizes are
    hints that change no result.
    """

    compression_type_map: ClassVar[dict[int, str]] = {
        TFRecordCompressionType.ZLIB: "ZLIB",
        TFRecordCompressionType.GZIP: "GZIP",
        TFRecordCompressionType.NONE: "",
    }

    def __init__(
        self,
        compression_type: str | int | None = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        self.get_compression_type_string(compression_type)
        self.compression_type = compression_type
        self.flush_mode = flush_mode
        self.input_buffer_size = input_buffer_size
        self.output_buffer_size = output_buffer_size
        self.window_bits = window_bits
        self.compression_level = compression_level
        self.compression_method = compression_method
        self.mem_level = mem_level
        self.compression_strategy = compression_strategy

    @classmethod
    def get_compression_type_string(cls, options: Any) -> str:
        """Return "GZIP", "ZLIB" or "" for options, such a name, a number or None."""
        if isinstance(options, TFRecordOptions):
            options = options.compression_type
        if not options:
            return ""
        if options in cls.compression_type_map.values():
            return str(options)
        if isinstance(options, int) and options in cls.compression_type_map:
            return cls.compression_type_map[options]
        raise ValueError(f'Not a valid compression_type: {options!r}. Use "GZIP", "ZLIB" or "".')


def window_bits(compression_type: str) -> int:
    """zlib's `wbits`, which also choose the container."""
    return zlib.MAX_WBITS + 16 * (compression_type == "GZIP")


def deflater(options: TFRecordOptions) -> Any:
    """A zlib compression object, or None if the options ask for no compression."""
    kind = options.get_compression_type_string(options)
    settings = (
        (options.compression_level, zlib.Z_DEFAULT_COMPRESSION),
        (options.compression_method, zlib.DEFLATED),
        (options.window_bits, window_bits(kind)),
        (options.mem_level, 9),
        (options.compression_strategy, zlib.Z_DEFAULT_STRATEGY),
    )
    chosen: list[Any] = [default if given is None else given for given, default in settings]
    return zlib.compressobj(*chosen) if kind else None


def recognize(start: bytes) -> str | None:
    """The `compression_type` of a file with these first bytes, or None if it is none of ours."""
    if framing.declared_length(start) is not None:
        return ""
    if start.startswith(_GZIP_MAGIC):
        return "GZIP"
    if len(start) > 1 and start[0] & 0x8F == 8 and int.from_bytes(start[:2], "big") % 31 == 0:
        return "ZLIB"
    return None


class Inflater:
    """Reads compressed streams, one after another, as the bytes that they hold.

    Damage raises zlib.error, but only after every byte before it was returned. A call that fails
    takes its output with it, so each starts from a copy of the stream's state.
    """

    def __init__(self, read: Callable[[int], bytes], wbits: int) -> None:
        self._read, self._wbits = read, wbits
        self._stream: Any = None
        self._input = b""
        self._ended = False
        self._error: zlib.error | None = None

    @property
    def is_cut(self) -> bool:
        """At the end of the input: whether the last stream lacks its end."""
        return self._stream is not None

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes; none only at the end of the input."""
        while True:
            if self._error:
                raise self._error
            data = self._input = self._input or self._read(_INPUT_BYTES)
            output = self._step(size)
            if output or not (data or self._error):
                return output

    def _step(self, size: int) -> bytes:
        if self._stream is None:
            if self._ended:  # gzip allows zeros after a stream.
                self._input = self._input.lstrip(b"\0")
            if not self._input:
                return b""
            self._stream = zlib_ng.decompressobj(self._wbits)
        before = self._stream.copy()
        try:
            output: bytes = self._stream.decompress(self._input, size)
        except zlib_ng.error as error:  # type: ignore[misc]  # Its stub calls it an instance.
            self._error = zlib.error(*error.args)
            return self._salvage(before)
        if self._stream.eof:
            self._input, self._stream, self._ended = self._stream.unused_data, None, True
        else:
            self._input = self._stream.unconsumed_tail
        return output

    def _salvage(self, stream: Any) -> bytes:
        """What the pending input holds before its damage."""
        pieces = []
        try:
            for index in range(len(self._input)):
                pieces.append(stream.decompress(self._input[index : index + 1]))
        except zlib_ng.error:  # type: ignore[misc]
            pass
        return b"".join(pieces)
