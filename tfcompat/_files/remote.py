"""The file systems of URLs, through fsspec."""

from __future__ import annotations

import contextlib
import datetime
import errno
import io
import os
import weakref
from collections.abc import Iterator
from typing import IO, Any

import fsspec

from tfcompat import errors
from tfcompat._files.system import FileStatistics, Local

_STATUSES = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}
_SILENT_SECONDS = 120


def _locate(url: str, **options: Any) -> tuple[Any, str]:
    """A URL's fsspec file system, and its path there. `ram://` is TensorFlow's `memory://`."""
    try:
        found: tuple[Any, str] = fsspec.core.url_to_fs(
            "memory" + url[3:] if url.startswith("ram://") else url, **options
        )
    except (ImportError, ValueError) as error:
        cure = ' Run: pip install "fsspec[http]"' if url.startswith("http") else ""
        raise errors.UnimplementedError(None, None, f"Cannot open {url}: {error}.{cure}") from error
    return found


class Remote(Local):
    """Any of fsspec's file systems."""

    def __init__(self, url: str) -> None:
        self._fs = _locate(url)[0]

    def _call(self, method: str, *urls: str, **options: Any) -> Any:
        try:
            return getattr(self._fs, method)(*(_locate(url)[1] for url in urls), **options)
        except NotImplementedError:
            message = f"{urls[0]}; its file system does not support {method}."
            raise errors.UnimplementedError(None, None, message) from None

    def open(self, path: str, mode: str) -> IO[bytes]:
        file: IO[bytes] = self._call("open", path, mode=mode)
        if mode == "rb" and isinstance(file, io.BytesIO):
            # The memory file system hands everyone the same object, with one position.
            file.seek(0, os.SEEK_END)
            return io.BytesIO(file.getvalue())
        weakref.finalize(file, id, self._fs)  # An archive closes when its file system is dropped.
        return file

    def stat(self, path: str) -> FileStatistics:
        info = self._call("info", path)
        time = next((info[key] for key in ("mtime", "LastModified", "created") if key in info), 0)
        seconds = time.timestamp() if isinstance(time, datetime.datetime) else time
        nanoseconds = int(seconds * 1e9) if isinstance(seconds, int | float) else 0
        return FileStatistics(info.get("size") or 0, nanoseconds, info["type"] == "directory")

    def listdir(self, path: str) -> list[str]:
        names = self._call("ls", path, detail=False)
        return [name.rstrip("/").rpartition("/")[2] for name in names]

    def glob(self, pattern: str) -> list[str]:
        """The matches are spelled as the pattern is, with its scheme and its host."""
        inner = _locate(pattern)[1].lstrip("/")
        before, found, after = pattern.partition(inner)
        names = self._call("glob", pattern)
        if not found:
            return list(map(self._fs.unstrip_protocol, names))
        return [before + name.lstrip("/") + after.lstrip("/") for name in names]

    def makedirs(self, path: str) -> None:
        self._call("makedirs", path, exist_ok=True)

    def mkdir(self, path: str) -> None:
        self._call("mkdir", path, create_parents=False)

    def remove(self, path: str) -> None:
        self._call("rm_file", path)

    def rmtree(self, path: str) -> None:
        self._call("rm", path, recursive=True)

    def rename(self, source: str, target: str) -> None:
        self._call("mv", source, target, recursive=True)


@contextlib.contextmanager
def _as_os_errors() -> Iterator[None]:
    """Raise aiohttp's failures as OSErrors. fsspec reports some of them as a missing file."""
    import asyncio

    import aiohttp

    try:
        yield
    except (aiohttp.ClientError, asyncio.TimeoutError, FileNotFoundError) as error:
        cause = error.__cause__ or error if isinstance(error, FileNotFoundError) else error
        if isinstance(cause, FileNotFoundError):
            raise
        if isinstance(cause, asyncio.TimeoutError):
            raise TimeoutError("the server has stopped answering") from error
        if isinstance(cause, aiohttp.ClientResponseError):
            number = _STATUSES.get(cause.status, errno.ECONNABORTED)
            raise OSError(number, f"HTTP {cause.status} {cause.message}") from error
        raise ConnectionError(str(cause)) from error


class _Download(io.RawIOBase):
    """One streamed response, and a new one after a seek. The server need not serve ranges."""

    def __init__(self, fs: Any, url: str) -> None:
        self._fs, self._url = fs, url
        self._stream: Any = None
        self._position = 0
        with _as_os_errors():
            self._request()

    def _request(self) -> None:
        import aiohttp

        headers = {**self._fs.kwargs.get("headers", {}), "Accept-Encoding": "identity"}
        if self._position:
            headers["Range"] = f"bytes={self._position}-"
        try:
            stream = self._fs.open(self._url, "rb", block_size=0, headers=headers)
        except aiohttp.ClientResponseError as error:
            if error.status != 416:  # The position is past the end.
                raise
            self._stream = io.BytesIO()
            return
        skip = 0 if stream.r.status == 206 else self._position
        while skip and (skipped := stream.read(min(skip, 1 << 20))):
            skip -= len(skipped)
        self._stream = stream

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _as_os_errors():
            if self._stream is None:
                self._request()
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            with _as_os_errors():
                size = self._fs.size(self._url)
            if size is None:
                raise OSError(errno.EINVAL, "the server does not tell the file's size")
            offset += size
        elif whence == os.SEEK_CUR:
            offset += self._position
        if offset != self._position:
            self._hang_up()
            self._position = offset
        return offset

    def _hang_up(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()

    def close(self) -> None:
        self._hang_up()
        super().close()


class Http(Remote):
    """Read-only files on a web server. A directory is a page of links, at a URL that ends in /."""

    def __init__(self, url: str) -> None:
        settings = _locate(url)[0].client_kwargs  # From fsspec's configuration.
        import aiohttp

        # aiohttp's own limit is on the whole response, which an epoch of training outlasts.
        timeout = aiohttp.ClientTimeout(sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS)
        self._fs = _locate(url, client_kwargs={"timeout": timeout, **settings})[0]

    def _call(self, method: str, *urls: str, **options: Any) -> Any:
        if method not in ("info", "ls", "glob"):
            raise errors.UnimplementedError(None, None, f"{urls[0]}; HTTP files are read-only.")
        with _as_os_errors():
            return super()._call(method, *urls, **options)

    def open(self, path: str, mode: str) -> IO[bytes]:
        if mode != "rb":
            return super().open(path, mode)
        return io.BufferedReader(_Download(self._fs, path), 64 << 10)

    def stat(self, path: str) -> FileStatistics:
        info = self._call("info", path)
        return FileStatistics(info.get("size") or 0, 0, info.get("url", path).endswith("/"))

    def listdir(self, path: str) -> list[str]:
        return super().listdir(path.rstrip("/") + "/")


def system_of(url: str) -> Remote:
    return Http(url) if url.startswith(("http://", "https://")) else Remote(url)
