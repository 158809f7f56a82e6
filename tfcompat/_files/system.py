"""One interface to local files and to URLs, whose failures are TensorFlow's errors."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import re
import stat as modes
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from tfcompat import errors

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


class FileStatistics(NamedTuple):
    length: int
    mtime_nsec: int
    is_directory: bool


def as_path(path: Any) -> str:
    """A str, bytes, Path or scalar string tensor, as text. A file:// URL becomes a local path."""
    if hasattr(path, "numpy"):
        path = path.numpy()
    return os.fsdecode(path).removeprefix("file://")


def as_raw(path: str) -> bytes:
    """A path as a string tensor holds it."""
    return os.fsencode(path)


def is_url(path: str) -> bool:
    match = _URL.match(path)
    if match is None or "://" in path:
        return match is not None
    import fsspec

    return match[1] in fsspec.available_protocols()  # "simplecache::/a" is one, and "run::1" not.


def anchored(path: str) -> str:
    """The same path from any working directory. Unlike `abspath`, it keeps ".." and a last "/"."""
    return path if is_url(path) or os.path.isabs(path) else os.path.join(os.getcwd(), path)


def parent(path: str) -> str:
    return path.rpartition("/")[0] if is_url(path) else os.path.dirname(path)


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


class Local:
    """This machine's files."""

    def open(self, path: str, mode: str) -> IO[bytes]:
        return open(path, mode)

    def stat(self, path: str) -> FileStatistics:
        found = os.stat(path)
        return FileStatistics(found.st_size, found.st_mtime_ns, modes.S_ISDIR(found.st_mode))

    def listdir(self, path: str) -> list[str]:
        return os.listdir(path)

    def glob(self, pattern: str) -> list[str]:
        import fnmatch

        # Unlike a shell's, TensorFlow's wildcards match a leading dot.
        head, tail = os.path.split(pattern)
        if not re.search(r"[*?[]", pattern):
            return [pattern] if os.path.lexists(pattern) else []
        folders = [folder for folder in self.glob(head) if os.path.isdir(folder)] if head else [""]
        if not tail:
            return folders
        if os.sep == "/":
            tail = re.sub(r"\\(.)", r"[\1]", tail.replace("[^", "[!"))
        found = []
        for folder in folders:
            with contextlib.suppress(PermissionError):
                names = fnmatch.filter(os.listdir(folder or "."), tail)
                found += [os.path.join(folder or ".", name) for name in names]
        return found

    def makedirs(self, path: str) -> None:
        os.makedirs(path or ".", exist_ok=True)

    def mkdir(self, path: str) -> None:
        os.mkdir(path)

    def remove(self, path: str) -> None:
        os.remove(path)

    def rmtree(self, path: str) -> None:
        import shutil

        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.remove(path)

    def rename(self, source: str, target: str) -> None:
        os.replace(source, target)


_LOCAL = Local()


def system_of(path: str) -> Local:
    if not is_url(path):
        return _LOCAL
    from tfcompat._files import remote  # It imports fsspec.

    return remote.system_of(path)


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
