"""Writes TFRecord files."""

from __future__ import annotations

import io
import os
import threading
import weakref
import zlib
from typing import Any

from tfcompat import errors
from tfcompat._files import system
from tfcompat._records import compression, framing
from tfcompat._records.compression import TFRecordOptions
from tfcompat.backends._selection import kernels

__all__ = ["TFRecordOptions", "TFRecordWriter"]

_BUFFER_BYTES = 512 << 10
_BLOCK_BYTES = 256 << 10


class _Output:
    """An open file, and the records that wait to be framed and written to it."""

    def __init__(self, path: str, options: TFRecordOptions) -> None:
        try:
            self._deflater = compression.deflater(options)
        except (ValueError, zlib.error) as error:
            message = f"Cannot write {path}: zlib refuses these TFRecordOptions ({error})."
            raise errors.InvalidArgumentError(None, None, message) from None
        self.pending: list[bytes] = []
        self._path, self._flush_mode = path, options.flush_mode
        self._file = system.open_stream(path, "wb")
        self._tail = memoryview(b"")
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._failure: errors.OpError | None = None

    def drain(self, flush_mode: int | None = None) -> None:
        """Write what is pending. After a failure the file has a gap, so every call fails."""
        with self._lock:
            self._process = os.getpid()
            records = self.pending[:]
            del self.pending[: len(records)]  # Another thread may have added more.
            if self._failure:
                raise self._failure
            try:
                self._write_records(records)
                if self._deflater and (mode := flush_mode or self._flush_mode):
                    self._write(self._deflater.flush(mode))
                if flush_mode:
                    self._write_all(self._tail)
                    self._tail = memoryview(b"")
                    self._file.flush()
            except OSError as error:
                self._failure = system.translate(error, self._path)
                raise self._failure from error
            except BaseException:
                message = f"{self._path} lacks its last records: writing them was interrupted."
                self._failure = errors.DataLossError(None, None, message)
                raise

    def _write_records(self, records: list[bytes]) -> None:
        large = records.pop() if records and len(records[-1]) >= _BUFFER_BYTES else None
        pieces = [kernels().frame_records(records)]
        if large:  # It is not worth a copy.
            pieces = [pieces[0] + framing.header(len(large)), large, framing.checksum(large)]
        for piece in pieces:
            self._write(self._deflater.compress(piece) if self._deflater else piece)

    def _write(self, data: bytes) -> None:
        """Write whole blocks, and keep the rest: the page cache takes them a fifth faster."""
        whole = (len(self._tail) + len(data)) // _BLOCK_BYTES * _BLOCK_BYTES - len(self._tail)
        if whole <= 0:
            self._tail = memoryview(b"".join([self._tail, data]))
            return
        tail, head = self._tail, memoryview(data)[:whole]
        gathers = hasattr(os, "writev") and isinstance(self._file, io.FileIO)
        done = os.writev(self._file.fileno(), [tail, head]) if gathers else 0
        self._write_all(tail[done:])
        self._write_all(head[max(done - len(tail), 0) :])
        self._tail = memoryview(data)[whole:]

    def _write_all(self, rest: memoryview) -> None:
        while rest:
            rest = rest[self._file.write(rest) :]

    def close(self) -> None:
        with self._lock, system.translated(self._path), self._file:
            self.drain(zlib.Z_FINISH)

    def abandon(self) -> None:
        """Close a forgotten writer, but not its copy in a forked child: that would write twice."""
        if os.getpid() == self._process:
            self.close()


class TFRecordWriter:
    """Writes records to a new TFRecord file, at a path or a URL.

    `options` is a TFRecordOptions, or a compression type such as "GZIP". Records are buffered, so
    a full disk may be reported only by `flush` or `close`.
    """

    def __init__(self, path: Any, options: TFRecordOptions | str | int | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        self._path = system.as_path(path)
        self._output = _Output(self._path, options)
        self._pending = self._output.pending
        self._room = _BUFFER_BYTES
        self._finalizer = weakref.finalize(self, self._output.abandon)

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def write(self, record: bytes | bytearray | str) -> None:
        """Add one record. Text is written as UTF-8."""
        if type(record) is not bytes:
            record = _as_bytes(record)
        self._pending.append(record)
        self._room = room = self._room - (len(record) or 16)
        if room < 0:
            self._drain(None)

    def flush(self) -> None:
        """Hand all records to the operating system, so that a reader finds them."""
        self._drain(zlib.Z_SYNC_FLUSH)

    def close(self) -> None:
        """Write what is left, and close the file. Closing again does nothing."""
        self._room = -1
        if self._finalizer.detach():
            self._output.close()

    def _drain(self, flush_mode: int | None) -> None:
        if not self._finalizer.alive:
            self._pending.clear()
            raise errors.FailedPreconditionError(None, None, f"Writer is closed: {self._path}")
        self._room = _BUFFER_BYTES
        self._output.drain(flush_mode)


def _as_bytes(record: object) -> bytes:
    if isinstance(record, str):
        return record.encode()
    if isinstance(record, bytes | bytearray):
        return bytes(record)
    cure = "SerializeToString()" if hasattr(record, "SerializeToString") else "numpy()"
    hint = f" Call its {cure} first." if hasattr(record, cure[:-2]) else ""
    raise TypeError(f"A record must be bytes or str, not {type(record).__name__}.{hint}")
