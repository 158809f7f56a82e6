"""One interface to local files and to URLs, whose failures are TensorFlow's errors."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import re
from collections.abc import Iterator
from typing import IO, Any

from tfcompat import errors
from tfcompat._files.local import Local

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)(://|::)")
_ERRORS: dict[int | None, Any] = {
    errno.ENOSPC: errors.ResourceExhaustedError,
    errno.EDQUOT: errors.ResourceExhaustedError,
    errno.EFBIG: errors.ResourceExhaustedError,
    errno.EMFILE: errors.ResourceExhaustedError,
    errno.EROFS: errors.PermissionDeniedError,
    errno.ENOTEMPTY: errors.FailedPreconditionError,
    errno.ENAMETOOLONG: errors.InvalidArgumentError,
    errno.EINVAL: errors.InvalidArgumentError,
    errno.EXDEV: errors.UnimplementedError,
    errno.ENOSYS: errors.UnimplementedError,
    errno.EBUSY: errors.UnavailableError,
}
_CLASSES = {
    FileNotFoundError: errors.NotFoundError,
    FileExistsError: errors.AlreadyExistsError,
    PermissionError: errors.PermissionDeniedError,
    IsADirectoryError: errors.FailedPreconditionError,
    NotADirectoryError: errors.FailedPreconditionError,
    ConnectionError: errors.UnavailableError,
    TimeoutError: errors.DeadlineExceededError,
}


def as_path(path: Any) -> str:
    """A str, bytes, Path or scalar string tensor, as text. A file:// URL becomes a local path."""
    if hasattr(path, "numpy"):
        path = path.numpy()
    return os.fsdecode(path).removeprefix("file://")


def as_raw(path: str) -> bytes:
    """A path as a string tensor holds it."""
    return os.fsencode(path)


def fsspec_schemes() -> list[str]:
    """The list is empty without that package, which is optional."""
    try:
        import fsspec
    except ModuleNotFoundError:
        return []
    return list(fsspec.available_protocols())


def is_url(path: str) -> bool:
    match = _URL.match(path)
    if match is None or "://" in path:
        return match is not None
    return match[1] in fsspec_schemes()  # "simplecache::/a" is one, and "run::1" not.


def anchored(path: str) -> str:
    """The same path from any working directory. Unlike `abspath`, it keeps ".." and a last "/"."""
    return path if is_url(path) or os.path.isabs(path) else os.path.join(os.getcwd(), path)


def parent(path: str) -> str:
    if not is_url(path):
        return os.path.dirname(path)
    head = path.rpartition("/")[0]
    return head + "/" * head.endswith(":/")


def translate(error: OSError, path: str) -> errors.OpError:
    """TensorFlow's error for what the operating system or a remote one reported."""
    by_class = (found for base, found in _CLASSES.items() if isinstance(error, base))
    cls = _ERRORS.get(error.errno) or next(by_class, errors.UnknownError)
    unexplained = "No such file or directory" if cls is errors.NotFoundError else error
    cause = error.strerror or unexplained
    translated: errors.OpError = cls(None, None, f"{path}; {cause}")
    return translated


@contextlib.contextmanager
def translated(path: str) -> Iterator[None]:
    """Raise TensorFlow's errors for the block's OSErrors."""
    try:
        yield
    except OSError as error:
        raise translate(error, path) from error


_LOCAL = Local()


def system_of(path: str) -> Local:
    if not is_url(path):
        return _LOCAL
    if path.startswith("ram://"):
        from tfcompat._files import memory

        return memory.Memory()
    is_web = path.startswith(("http://", "https://"))
    if not fsspec_schemes():
        cure = f'pip install "tfcompat[{"http" if is_web else "urls"}]"'
        raise errors.UnimplementedError(None, None, f"Opening {path} needs fsspec. Run: {cure}")
    from tfcompat._files import remote, web

    return web.Http(path) if is_web else remote.system_of(path)


def open_binary(path: Any, mode: str = "rb") -> IO[bytes]:
    """Open a local file or a URL. Later reads and writes raise OSError: see `translated`."""
    name = as_path(path)
    with translated(name):
        return system_of(name).open(name, mode)


class _Stream(io.FileIO):
    """Closes quietly when dropped. Python code that did so could swallow a Ctrl-C."""

    __del__ = io.FileIO.close


def open_stream(path: str, mode: str = "rb") -> IO[bytes]:
    """Like `open_binary`, for callers with their own buffer: reads and writes may be short.

    A reader may be dropped without being closed.
    """
    if is_url(path):
        return open_binary(path, mode)
    with translated(path):
        return _Stream(path, mode)


def read_bytes(path: Any) -> bytes:
    with translated(as_path(path)), open_binary(path) as file:
        return file.read()


def make_parent(path: str) -> None:
    """Create the directory that a file needs. On an object store it needs none."""
    if not system_of(path).implies_folders:
        with translated(folder := parent(path)):
            try:
                system_of(path).makedirs(folder)
            except FileExistsError:
                raise NotADirectoryError(errno.ENOTDIR, "Not a directory") from None
