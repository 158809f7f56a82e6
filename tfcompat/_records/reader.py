"""Reads TFRecord files, a buffer-full at a time, and says where they are damaged."""

from __future__ import annotations

import collections
import functools
import io
import itertools
import os
import stat
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeVar, cast

from tfcompat import errors, limits
from tfcompat._files import system
from tfcompat._records import compression, framing, snappy
from tfcompat._records.framing import FOOTER_BYTES, HEADER_BYTES
from tfcompat._values.uncut import Uncut
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Limits

# Enough records to spread the cost of a call over, yet few enough to stay in the CPU's cache.
_BUFFER_BYTES = 960 << 10
# From this length, a record is cheaper to read by itself than to copy out of a buffer.
_LARGE_BYTES = 32 << 10
# How much of such records to read at once: enough to share among threads.
_RUN_BYTES = 4 << 20

Chunk = TypeVar("Chunk")
_Splitter = Callable[[bytes, Limits], tuple[Uncut | list[bytes], int]]


def _find_records(data: bytes, bounds: Limits) -> tuple[Uncut, int]:
    found, used = kernels().find_records(data, bounds)
    return Uncut([(data, found)], len(found)), used


def _compression_name(compression_type: Any, path: str) -> str:
    name = os.fsdecode(compression_type or "")
    if name in ("", "GZIP", "ZLIB", "SNAPPY", "NONE"):
        return name.replace("NONE", "")
    message = f'Cannot read {path} with compression_type={name!r}. Use "GZIP", "ZLIB" or "".'
    raise errors.InvalidArgumentError(None, None, message)


class RecordReader:
    """An open TFRecord file. Reading may go on after its end, if the file has grown since."""

    def __init__(self, path: Any, compression_type: Any = "", buffer_size: int | None = None):
        self.path = system.as_path(path)
        self._compression = _compression_name(compression_type, self.path)
        if buffer_size is not None and buffer_size < 0:
            raise errors.InvalidArgumentError(
                None, None, f"`buffer_size` must be >= 0, not {buffer_size}."
            )
        self._buffer_size = min(max(buffer_size or _BUFFER_BYTES, 4 << 10), _BUFFER_BYTES)
        self._file = system.open_stream(self.path)
        self._start = bytearray()  # The file's first bytes, to recognize a wrong compression_type.
        # Nothing here refers back to the reader, so that dropping it closes the file at once.
        self._read_file = functools.partial(_read_noting_start, self._file, self._start)
        self._inflater: compression.Inflater | snappy.Inflater | None = None
        self._descriptor = None
        if self._compression == "SNAPPY":
            self._inflater = snappy.Inflater(self._read_file)
        elif self._compression:
            wbits = compression.window_bits(self._compression)
            self._inflater = compression.Inflater(self._read_file, wbits)
        elif hasattr(os, "pread") and isinstance(self._file, io.FileIO) and _size(self._file):
            self._descriptor = self._file.fileno()
        self._pending = b""  # What has been read past the last record that was returned.
        self._number = self._offset = 0  # Of the next record.

    def close(self) -> None:
        self._file.close()

    def read(self) -> list[bytes]:
        """Return the next records; none only at the end of the file."""
        return cast(list[bytes], self._read(kernels().split_records))

    def read_uncut(self) -> Uncut | list[bytes]:
        """The same, but short records may stay in the buffer that they were read into."""
        return self._read(_find_records if kernels().takes_spans else kernels().split_records)

    def chunks(self, read: Callable[[RecordReader], Chunk]) -> Iterator[Chunk]:
        """Yield what a `read` method returns, and close the file at its end or after an error."""
        try:
            while records := read(self):
                yield records
        except Exception:  # Not `finally`: a Ctrl-C is lost if it comes while this is dropped.
            self.close()
            raise
        self.close()

    def _read(self, split: _Splitter) -> Uncut | list[bytes]:
        try:
            return self._read_records(split)
        except OSError as error:
            raise system.translate(error, self.path) from error
        except zlib.error as error:
            raise self._damage("corrupted record", f"it does not inflate ({error})") from None

    def _read_bytes(self, size: int) -> bytes:
        return self._inflater.read(size) if self._inflater else self._read_file(size)

    def _read_records(self, split: _Splitter) -> Uncut | list[bytes]:
        while True:
            if len(self._pending) > HEADER_BYTES:
                records, used = split(self._pending, limits._current)
                if used:
                    self._pending = self._pending[used:]
                    break
            length = self._next_length()
            if length is None or length < _LARGE_BYTES:
                if self._refill(length):
                    continue
                self._check_end()
                return []
            if self._descriptor is not None:
                read = kernels().read_records
                records, used = read(self._descriptor, self._offset, _RUN_BYTES, limits._current)
                if records:
                    self._file.seek(self._offset + used)
                    self._pending = self._read_file(HEADER_BYTES)
                    break
            self._gather(length)
        self._number += len(records)
        self._offset += used
        return records

    def _refill(self, length: int | None) -> bool:
        """Add to the pending bytes. Return False at the end of the file, between two records."""
        before = len(self._pending)
        if before and self._descriptor is not None:  # Reading them again beats joining buffers.
            self._file.seek(self._offset)
            # Buffers of one size take each other's place in the heap, and need no fresh pages.
            self._pending = self._read_file(max(self._buffer_size, 2 * before))
        elif not self._offset and self._descriptor is not None:  # The records may be long ones.
            self._pending = self._read_file(HEADER_BYTES)
        else:
            self._pending += self._read_bytes(self._buffer_size)
        if len(self._pending) <= before and length is not None:
            raise self._truncated(length, before - HEADER_BYTES)
        return len(self._pending) > before

    def _next_length(self) -> int | None:
        """The length of the record that the kernel stopped at, unless that is damaged."""
        if len(self._pending) < HEADER_BYTES:
            return None
        length = framing.declared_length(self._pending)
        if length is None:
            raise self._damage("corrupted record", "its length does not match its checksum")
        if length > limits._current.record_bytes:
            self._check_room(length)
            limit = limits._describe("record_bytes")[:-1]
            raise self._damage("oversized record", f"it declares {length} bytes, over {limit}")
        if len(self._pending) >= HEADER_BYTES + length + FOOTER_BYTES:
            raise self._damage("corrupted record", "its data does not match its checksum")
        return length

    def _check_room(self, length: int) -> None:
        """Refuse a record that the file is known to be too short for."""
        size = None if self._inflater else _size(self._file)
        if size is not None and size - self._offset < HEADER_BYTES + length + FOOTER_BYTES:
            raise self._truncated(length, size - self._offset - HEADER_BYTES)

    def _gather(self, length: int) -> None:
        """Read to the end of a record. Memory grows only as its bytes really arrive."""
        self._check_room(length)
        pieces = [self._pending]
        lacking = HEADER_BYTES + length + FOOTER_BYTES - len(self._pending)
        try:
            while lacking > 0:
                pieces.append(self._read_bytes(min(lacking + HEADER_BYTES, _RUN_BYTES)))
                if not pieces[-1]:
                    raise self._truncated(length, length + FOOTER_BYTES - lacking)
                lacking -= len(pieces[-1])
        finally:
            self._pending = b"".join(pieces)

    def _truncated(self, length: int, left: int) -> errors.OpError:
        cause = f"it needs {length + FOOTER_BYTES} more bytes, but the file has only {left}"
        return self._damage("truncated record", cause)

    def _damage(self, what: str, cause: str) -> errors.OpError:
        inflated = " of the inflated data" if self._inflater else ""
        return errors.DataLossError(
            None,
            None,
            f"{self.path}: {what} at {self._offset} (record {self._number}, byte offset "
            f"{self._offset}{inflated}): {cause}.{self._hint()}",
        )

    def _hint(self) -> str:
        found = compression.recognize(bytes(self._start))
        if self._number or found == self._compression:
            return ""
        if found is None:
            return "" if self._compression == "SNAPPY" else " Is this a TFRecord file?"
        state = f"{found}-compressed" if found else "not compressed"
        return f' The file is {state}: read it with compression_type="{found}".'

    def _check_end(self) -> None:
        if self._pending:
            raise self._damage("truncated record", "the file ends inside its header")
        if self._inflater and self._inflater.is_cut:
            if len(self._start) > 1 and self._hint():
                raise self._damage("corrupted record", "it does not inflate")
            raise self._damage("truncated record", "the compressed stream lacks its end")


class _LogReader(RecordReader):
    def _check_end(self) -> None:
        """Its writer may be in the middle of a header."""


def _read_noting_start(file: IO[bytes], start: bytearray, size: int) -> bytes:
    data = file.read(size)
    if len(start) < HEADER_BYTES:
        start += data[:HEADER_BYTES]
    return data


def _size(file: Any) -> int | None:
    """The present size of a local file or of a remote one that tells it. Pipes have none."""
    if not isinstance(file, io.FileIO):
        size: int | None = getattr(file, "size", None)
        return size
    status = os.fstat(file.fileno())
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def read_chunks(path: Any, compression_type: Any = "") -> Iterator[list[bytes]]:
    """Yield the records of a file or URL, in non-empty lists. An error follows all before it."""
    yield from RecordReader(path, compression_type).chunks(RecordReader.read)


class tf_record_iterator:
    """Iterates over the records of a TFRecord file, as bytes.

    `options` is a TFRecordOptions or a compression type. After the last record, or a truncated
    one, `next` may be called again, and finds what has been written since.
    """

    _open = RecordReader

    def __init__(self, path: Any, options: Any = None) -> None:
        self._source = path, compression.TFRecordOptions.get_compression_type_string(options)
        self._records: Iterator[bytes] = iter(())
        self._delivered = 0
        self._reader: RecordReader | None = self._open(*self._source)

    def __iter__(self) -> tf_record_iterator:
        return self

    def __next__(self) -> bytes:
        record = next(self._records, None)
        if record is None:
            self._records = iter(self._reader.read() if self._reader else ())
            record = next(self._records)
        self._delivered += 1
        return record

    def reopen(self) -> None:
        """Open the file again, which may have been replaced, and go on from the same record."""
        self.close()
        self._reader, delivered = self._open(*self._source), self._delivered
        collections.deque(itertools.islice(self, delivered), 0)
        self._delivered = delivered

    def close(self) -> None:
        self._records = iter(())
        if self._reader:
            self._reader.close()
            self._reader = None


class LogIterator(tf_record_iterator):
    """Iterates over the records that an event file has so far."""

    _open = _LogReader
