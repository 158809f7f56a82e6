"""Read-only files on a web server. A directory is a page of links, at a URL that ends in /."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import re
import urllib.parse
from collections.abc import Iterator
from typing import IO, Any

import fsspec

from tfcompat._files.local import FileStatistics
from tfcompat._files.remote import Unchained, supported

_STATUSES = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}
_SILENT_SECONDS = 120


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


class Http(Unchained):
    _wildcard = re.compile(r"^\w+://[^/]*/[^?]*[*[][^?]*$")  # "?" starts a query.

    def __init__(self, url: str) -> None:
        with supported(url):
            configured = fsspec.filesystem("http").client_kwargs
        import aiohttp

        # aiohttp's own limit is on the whole response, which an epoch of training outlasts.
        timeout = aiohttp.ClientTimeout(sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS)
        # A signature is of a URL's very characters, so nothing may encode them anew.
        settings = {"timeout": timeout, "requote_redirect_url": False, **configured}
        self._fs = fsspec.filesystem("http", encoded=True, client_kwargs=settings)

    def _inner(self, url: str) -> str:
        """Escapes only what no URL can hold."""
        host, rest = re.split(r"(?<=[^/:])(?=[/?#])|$", url, maxsplit=1)
        rest = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", rest)
        return host + urllib.parse.quote(rest, safe="%/:?#[]@!$&'()*+,;=")

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        with _as_os_errors():
            return getattr(self._fs, method)(*arguments, **options)

    def _refuse(self, *arguments: Any) -> Any:
        raise OSError(errno.ENOSYS, "HTTP files are read-only")

    makedirs = mkdir = remove = rmtree = rename = duplicate = _refuse  # type: ignore[assignment]

    def open(self, path: str, mode: str) -> IO[bytes]:
        if mode != "rb":
            self._refuse()
        return io.BufferedReader(_Download(self._fs, self._inner(path)), 64 << 10)

    def stat(self, path: str) -> FileStatistics:
        info = self._call("info", self._inner(path))
        return FileStatistics(info.get("size") or 0, 0, info.get("url", path).endswith("/"))

    def scan(self, path: str) -> dict[str, bool]:
        page, found = self._inner(path).rstrip("/") + "/", {}
        for link in self._call("ls", page, detail=False):
            name, slash, _ = link.removeprefix(page).removeprefix("./").partition("/")
            plain = urllib.parse.unquote(name)
            if link.startswith(page) and name.strip(".") and not re.search("[?#]", name):
                found[name if re.search("[%?#/]", plain) else plain] = bool(slash)
        return found
