"""tf.io.gfile: files and directories, by local path or by URL."""

from __future__ import annotations

import codecs
import os
import posixpath
from collections.abc import Callable, Iterator
from typing import IO, Any

from tfcompat import errors
from tfcompat._files import atomic
from tfcompat._files.local import FileStatistics
from tfcompat._files.system import (
    as_path,
    fsspec_schemes,
    is_url,
    open_binary,
    system_of,
    translated,
)
from tfcompat._values import text


class GFile:
    """A file that is opened at its first use. Text is UTF-8, and line ends are left as they are."""

    def __init__(self, name: Any, mode: str = "r") -> None:
        self._access = mode.replace("b", "")
        if self._access not in ("r", "w", "a", "r+", "w+", "a+"):
            raise errors.InvalidArgumentError(
                None, None, f"The mode must be r, w or a, then + or b if wanted; not {mode!r}."
            )
        self._name, self._mode = as_path(name), mode
        self._file: IO[bytes] | None = None
        self._closed = False

    @property
    def name(self) -> str:
        return self._name

    @property
    def mode(self) -> str:
        return self._mode

    @property
    def closed(self) -> bool:
        return self._closed

    def _open(self, action: str = "") -> IO[bytes]:
        forbidden = {"r": "writing", "w": "reading", "a": "reading"}.get(self._access)
        if self._closed and self._access == "r" and action != forbidden:
            self._closed, self._file = False, None  # As in TensorFlow, reading starts again.
        if self._closed or action == forbidden:
            state = "closed" if self._closed else f"not open for {action}"
            raise errors.PermissionDeniedError(None, None, f"The file {self._name} is {state}.")
        if self._file is None:
            self._file = open_binary(self._name, self._access + "b")
            if self._access == "a+":  # Writes go to the end wherever the position is.
                self._file.seek(0)
        return self._file

    def read(self, n: int = -1) -> Any:
        """Read `n` bytes, or the rest. Text goes on to the end of a character."""
        with translated(self._name):
            file = self._open("reading")
            data = file.read(n)
            if "b" in self._mode:
                return data
            decoder = codecs.getincrementaldecoder("utf-8")()
            result = decoder.decode(data)
            while decoder.getstate()[0]:
                byte = file.read(1)
                result += decoder.decode(byte, final=not byte)
            return result

    def readline(self) -> Any:
        """Read one line. As in TensorFlow, carriage returns are dropped from text."""
        with translated(self._name):
            line = self._open("reading").readline()
        return line if "b" in self._mode else line.replace(b"\r", b"").decode()

    def readlines(self) -> list[Any]:
        return list(self)

    def write(self, file_content: Any) -> None:
        data = file_content.encode() if isinstance(file_content, str) else file_content
        if hasattr(data, "numpy"):
            data = text.as_bytes(data.numpy())
        with translated(self._name):
            self._open("writing").write(data)

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        if (offset is None) == (position is None):
            raise TypeError("seek() takes one of `offset` and `position`.")
        if whence not in (0, 1, 2):
            raise errors.InvalidArgumentError(None, None, f"`whence` is 0, 1 or 2, not {whence}.")
        with translated(self._name):
            self._open().seek(offset or position or 0, whence)

    def tell(self) -> int:
        return self._open().tell()

    def seekable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._open().fileno()

    def size(self) -> int:
        if self._access == "r" or self._closed:
            return stat(self._name).length
        with translated(self._name):
            file = self._open()
            position, size = file.tell(), file.seek(0, os.SEEK_END)
            file.seek(position)
        return size

    def flush(self) -> None:
        if self._file is not None and not self._closed:
            with translated(self._name):
                self._file.flush()

    def close(self) -> None:
        try:
            if self._access[0] != "r" and not self._closed:
                self._open()  # Even with nothing written, the file is created or emptied.
        finally:
            self._closed = True
        if self._file is not None:
            with translated(self._name):
                self._file.close()

    def __enter__(self) -> GFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if getattr(self, "_file", None) is not None:  # `GFile(path, "w").write(...)` is common.
            self.close()

    def __iter__(self) -> GFile:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def next(self) -> Any:
        return self.__next__()


def _call(method: str, path: Any) -> Any:
    name = as_path(path)
    with translated(name):
        return getattr(system_of(name), method)(name)


def stat(path: Any) -> FileStatistics:
    """Return a file's `length`, `mtime_nsec` and `is_directory`."""
    found: FileStatistics = _call("stat", path)
    return found


def exists(path: Any) -> bool:
    """Whether there is a file or a directory at `path`."""
    return _call("find", path) is not None


def isdir(path: Any) -> bool:
    """Whether there is a directory at `path`."""
    found = _call("find", path)
    return found is not None and bool(found.is_directory)


def _list(method: str, path: Any) -> Any:
    if not isdir(path):
        raise errors.NotFoundError(None, None, f"Could not find directory {as_path(path)}")
    return _call(method, path)


def listdir(path: Any) -> list[str]:
    """Return the names in a directory, sorted."""
    return sorted(_list("listdir", path))


def glob(pattern: Any) -> list[str]:
    """Return the paths that match a pattern, or any of several. No wildcard matches "/"."""
    is_one = isinstance(pattern, str | bytes | os.PathLike) or getattr(pattern, "ndim", 1) == 0
    patterns = [pattern] if is_one else list(pattern)
    return [_scheme(each) + path for each in patterns for path in sorted(_call("glob", each))]


def _scheme(pattern: Any) -> str:
    """What `as_path` takes off."""
    given = os.fsdecode(pattern.numpy() if hasattr(pattern, "numpy") else pattern)
    return given.removesuffix(as_path(given))


def makedirs(path: Any) -> None:
    """Create a directory and its parents, unless they exist."""
    try:
        _call("makedirs", path)
    except errors.AlreadyExistsError:
        message = f"{as_path(path)} is not a directory"
        raise errors.FailedPreconditionError(None, None, message) from None


def mkdir(path: Any) -> None:
    """Create a directory in one that exists, unless it exists too."""
    if not isdir(path):
        _call("mkdir", path)


def remove(path: Any) -> None:
    """Delete a file."""
    _call("remove", path)


def rmtree(path: Any) -> None:
    """Delete a directory and all that it holds."""
    _call("rmtree", path)


def _free_target(dst: Any, overwrite: bool) -> str:
    if not overwrite and exists(dst):
        raise errors.AlreadyExistsError(None, None, f"{as_path(dst)} exists; pass overwrite=True.")
    return as_path(dst)


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copy a file, also from one file system to another. A new local one has its permissions."""
    import shutil

    source, target = as_path(src), _free_target(dst, overwrite)
    if isdir(source):
        raise errors.InvalidArgumentError(None, None, f"{source} is a directory; copy its files.")
    local = not (is_url(source) or is_url(target))
    with open_binary(source) as reader, translated(target):
        if source == target or (local and exists(target) and os.path.samefile(source, target)):
            return
        permissions = os.fstat(reader.fileno()).st_mode & 0o777 if local else 0o666
        with atomic.rewriting(target, permissions) as writer:
            shutil.copyfileobj(reader, writer, 1 << 20)


def _place(path: str) -> str:
    """What tells one file system from another. A store's buckets are all one."""
    if not is_url(path):
        return ""
    scheme, _, rest = path.partition("://")
    return scheme if system_of(path).implies_folders else f"{scheme}://{rest.partition('/')[0]}"


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Move a file or a directory within one file system."""
    source, target = as_path(src), _free_target(dst, overwrite)
    if _place(source) != _place(target):
        raise errors.UnimplementedError(
            None, None, f"Cannot rename {source} to {target}, on another file system; copy it."
        )
    with translated(f"{source} -> {target}"):
        system_of(source).rename(source, target)


def get_registered_schemes() -> list[str]:
    """Return the known URL schemes. Many of fsspec's need a package, which their error names."""
    return sorted({"", "file", "ram", *fsspec_schemes()})


def join(path: Any, *paths: Any) -> str:
    """Join parts of a path. A URL is joined with "/" on every platform."""
    parts = [os.fsdecode(part) for part in (path, *paths)]
    return posixpath.join(*parts) if is_url(parts[0]) else os.path.join(*parts)


def walk(
    top: Any, topdown: bool = True, onerror: Callable[[errors.OpError], None] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield (directory, its directories, its files) for a whole tree, as `os.walk` does."""
    top = as_path(top)
    try:
        names = _list("scan", top)
    except errors.NotFoundError as error:
        if onerror:
            onerror(error)
        return
    folders = sorted(name for name in names if names[name])
    here = top, folders, sorted(set(names).difference(folders))
    if topdown:
        yield here
    for name in folders:
        yield from walk(join(top, name), topdown, onerror)
    if not topdown:
        yield here
