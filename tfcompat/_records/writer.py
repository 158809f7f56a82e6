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
        self.path, self._flush_mode = path, options.flush_mode
        self._file = system.open_stream(path, "wb")
        self._tail = memoryview(b"")
        self._process = os.getpid()
        self.lock = threading.RLock()
        self._failure: errors.OpError | None = None

    def drain(self, flush_mode: int | None = None) -> None:
        """Write what is pending. After a failure the file has a gap, so every call fails."""
        with self.lock:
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
            except OSError as error:
                self._failure = system.translate(error, self.path)
                raise self._failure from error
            except BaseException:
                message = f"{self.path} lacks its last records: writing them was interrupted."
                self._failure = errors.DataLossError(None, None, message)
                raise
        if flush_mode:  # An upload that fails leaves no gap, and may be tried again.
            with self.lock, system.translated(self.path):
                self._file.flush()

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
        with self.lock, system.translated(self.path), self._file:
            while self.pending:  # Once none is pending, no other thread's appender adds more.
                self.drain()
            self.drain(zlib.Z_FINISH)

    def abandon(self) -> None:
        """Close a forgotten writer, but not its copy in a forked child: that would write twice."""
        if os.getpid() == self._process:
            self.close()


class _Intake:
    """Takes records for an output, and closes that when nothing can write to it any more."""

    def __init__(self, output: _Output) -> None:
        self._output = output
        self._finalizer = weakref.finalize(self, output.abandon)

    def add(self, record: object, room: int) -> int:
        """Take a record that the backend's appender did not. Return the room that is left."""
        data, output = _as_bytes(record), self._output
        with output.lock:
            self._check_open()
            room = room if output.pending else _BUFFER_BYTES
            output.pending.append(data)
            room -= len(data) + framing.HEADER_BYTES + framing.FOOTER_BYTES
            if room < 0:
                output.drain()
        return room

    def flush(self) -> None:
        with self._output.lock:
            self._check_open()
            self._output.drain(zlib.Z_SYNC_FLUSH)

    def close(self) -> None:
        if self._finalizer.detach():
            self._output.close()

    def _check_open(self) -> None:
        if not self._finalizer.alive:
            message = f"Writer is closed: {self._output.path}"
            raise errors.FailedPreconditionError(None, None, message)


class TFRecordWriter:
    """Writes records to a new TFRecord file, at a path or a URL.

    `options` is a TFRecordOptions, or a compression type such as "GZIP". Records are buffered, so
    a full disk may be reported only by `flush` or `close`.
    """

    def __init__(self, path: Any, options: TFRecordOptions | str | int | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        output = _Output(system.as_path(path), options)
        self._intake = _Intake(output)
        self._write = kernels().record_appender(output.pending, self._intake.add)
        if type(self).write is _WRITE:  # A call through it costs more than a short record does.
            self.write = self._write  # type: ignore[method-assign]

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def write(self, record: bytes | bytearray | str) -> None:
        """Add one record. Text is written as UTF-8."""
        self._write(record)

    def flush(self) -> None:
        """Hand all records to the operating system or the server, so that a reader finds them."""
        self._intake.flush()

    def close(self) -> None:
        """Write what is left, and close the file. Closing again does nothing."""
        self._intake.close()


_WRITE = TFRecordWriter.write


def _as_bytes(record: object) -> bytes:
    if isinstance(record, str):
        return record.encode()
    if isinstance(record, bytes | bytearray):
        return bytes(record)
    cure = "SerializeToString()" if hasattr(record, "SerializeToString") else "numpy()"
    hint = f" Call its {cure} first." if hasattr(record, cure[:-2]) else ""
    raise TypeError(f"A record must be bytes or str, not {type(record).__name__}.{hint}")
