"""Open files of fsspec's file systems, made to behave as local files do."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from tfcompat._files.local import failure

_REQUEST_BYTES = 32 << 20
_AHEAD_BYTES = 16 << 20
_OVERLAP_BYTES = 64
# Each cloud's library has exceptions of its own, which agree in little but their names.
_BY_NAME = {
    "Timeout": errno.ETIMEDOUT,
    "Connect": errno.ECONNABORTED,
    "Payload": errno.ECONNABORTED,
    "IncompleteRead": errno.ECONNABORTED,
    "ResponseStreaming": errno.ECONNABORTED,
    "Credential": errno.EACCES,
    "Auth": errno.EACCES,
    "Validation": errno.EINVAL,
    "ValueError": errno.EINVAL,
    "NotImplementedError": errno.ENOSYS,
}


@contextlib.contextmanager
def as_os_errors() -> Iterator[None]:
    """Raise as an OSError whatever a file system's library raises."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and type(error).__module__ == "builtins":
            raise
        names = " ".join(cls.__name__ for cls in type(error).__mro__)
        known = (number for word, number in _BY_NAME.items() if word in names)
        number = next(known, getattr(error, "errno", None) or errno.EIO)
        raise OSError(number, f"{type(error).__name__}: {error}".removesuffix(": ")) from error


class Positioned(io.RawIOBase):
    """A file that keeps its own position, and knows its `size`."""

    _position = 0

    @property
    def size(self) -> int:
        raise NotImplementedError

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        offset += self.size if whence == os.SEEK_END else self._position if whence else 0
        if offset < 0:
            raise failure(errno.EINVAL)
        self._position = offset
        return offset

    def readall(self) -> bytes:
        pieces = []
        while piece := self.read(max(self.size - self._position, 1)):
            pieces.append(piece)
        return b"".join(pieces)


class Download(Positioned):
    """Fetches what is asked for, and further ahead the longer that reading goes straight on."""

    def __init__(self, opener: Callable[[], Any]) -> None:
        self._opener = opener
        self._data, self._end, self._run = b"", 0, 0  # The last fetch, and the bytes up to its end.
        self._source, self._size = self._open()

    def _open(self) -> tuple[Any, int]:
        with as_os_errors():
            file = self._opener()
            size = getattr(file, "size", None)
            return file, size if isinstance(size, int) else file.seek(0, os.SEEK_END) or file.tell()

    @property
    def size(self) -> int:
        return self._size

    def _follow(self) -> bool:
        """Move on to a longer version of the file, if there is one that continues this one."""
        try:
            file, size = self._open()
        except FileNotFoundError:
            return False
        seen = self._data[-_OVERLAP_BYTES:]
        if size <= self._size or _fetch(file, self._end - len(seen), len(seen)) != seen:
            file.close()
            return False
        self._source.close()
        self._source, self._size = file, size
        return True

    def _load(self, wanted: int) -> bool:
        start = self._position
        if start >= self._size and not (self._follow() and start < self._size):
            return False
        run = self._run if start == self._end else 0
        count = min(max(wanted, min(run // 2, _AHEAD_BYTES)), _REQUEST_BYTES, self._size - start)
        try:
            data = _fetch(self._source, start, count)
        except OSError as error:
            if error.errno != errno.EBUSY or not self._follow():  # A store has a new version.
                raise
            data = _fetch(self._source, start, count)
        self._data, self._end, self._run = data, start + len(data), run + len(data)
        return bool(data)

    def readinto(self, buffer: Any) -> int:
        loaded = 0 < self._end - self._position <= len(self._data)
        if not len(buffer) or not (loaded or self._load(len(buffer))):
            return 0
        piece = memoryview(self._data)[self._position - self._end :][: len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def close(self) -> None:
        if hasattr(self, "_source"):
            self._source.close()
        super().close()


def _fetch(file: Any, start: int, count: int) -> bytes:
    with as_os_errors():
        file.seek(start)
        data: bytes = file.read(count)
    return data


class _Spool:
    """A temporary file, and the means to send it."""

    def __init__(self, send: Callable[[str], object]) -> None:
        descriptor, self._path = tempfile.mkstemp(prefix="tfcompat-upload-")
        self.file = open(descriptor, "r+b")  # noqa: SIM115
        self.writer: int | None = None
        """The process whose changes have not been sent. Its copy in a forked child sends none."""
        self._send, self._creator = send, os.getpid()

    def send(self) -> None:
        if self.writer == os.getpid():
            self.file.flush()
            with as_os_errors():
                self._send(self._path)
            self.writer = None

    def close(self) -> None:
        if self._creator != os.getpid():
            self.send()
            return
        try:
            with self.file:
                self.send()
        finally:
            os.remove(self._path)


class Upload(io.BufferedIOBase):
    """Gathers a file on this machine, and sends all of it at each `flush` and at `close`."""

    def __init__(self, send: Callable[[str], object], mode: str, old: Any = None) -> None:
        self._spool = _Spool(send)
        self._file, self._appends = self._spool.file, mode[0] == "a"
        self._finish = weakref.finalize(self, self._spool.close)  # Also at exit.
        if old is not None:
            shutil.copyfileobj(old, self._file, _AHEAD_BYTES)
            self._file.seek(0, os.SEEK_END if self._appends else os.SEEK_SET)
        self._spool.writer = os.getpid() if old is None else None

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def read(self, size: int | None = -1) -> bytes:
        return self._file.read(size)

    def readline(self, size: int | None = -1) -> bytes:
        return self._file.readline(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def write(self, data: Any) -> int:
        if self._appends:
            self._file.seek(0, os.SEEK_END)
        self._spool.writer = os.getpid()
        return self._file.write(data)

    def flush(self) -> None:
        if self._finish.alive:
            self._spool.send()

    def discard(self) -> None:
        """Close without sending."""
        self._spool.writer = None
        self.close()

    def close(self) -> None:
        try:
            if self._finish.detach():
                self._spool.close()
        finally:
            super().close()
