"""`ram://`: files in this process's memory."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import posixpath
import threading
import time
from collections.abc import Iterator
from typing import IO, Any, cast

from tfcompat._files.local import FileStatistics, Urls, failure
from tfcompat._files.transfers import Positioned

_LOCK = threading.RLock()
_ROOT: dict[str, Any] = {"": {}}
"""A folder is a dict of its files and folders."""


class _File(io.BytesIO):
    def __init__(self) -> None:
        self.changed = time.time_ns()


class _View(Positioned):
    """An open file, with a position of its own."""

    def __init__(self, shared: _File, mode: str) -> None:
        self._shared, self._appends = shared, mode[0] == "a"
        self._position = self.size if self._appends else 0

    @property
    def size(self) -> int:
        with _LOCK:
            return self._shared.seek(0, os.SEEK_END)

    def writable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _LOCK:
            self._shared.seek(self._position)
            count = self._shared.readinto(buffer)
        self._position += count
        return count

    def write(self, data: Any) -> int:
        with _LOCK:
            self._shared.seek(self.size if self._appends else self._position)
            count, self._shared.changed = self._shared.write(data), time.time_ns()
            self._position = self._shared.tell()
        return count


def _names(path: str) -> list[str]:
    inner = posixpath.normpath("/" + path.partition("://")[2].lstrip("/"))
    return inner.rstrip("/").split("/")


def _locate(path: str, make_folders: bool = False) -> tuple[dict[str, Any], str]:
    """The folder that holds a path, or would, and its name there."""
    *folders, name = _names(path)
    found = _ROOT
    for each in folders:
        if each not in found and not make_folders:
            raise failure(errno.ENOENT)
        if not isinstance(found := found.setdefault(each, {}), dict):
            raise failure(errno.ENOTDIR)
    return found, name


def _get(path: str) -> Any:
    with _LOCK:
        folder, name = _locate(path)
        if name not in folder:
            raise failure(errno.ENOENT)
        return folder[name]


class Memory(Urls):
    implies_folders = True

    def open(self, path: str, mode: str) -> IO[bytes]:
        with _LOCK:
            folder, name = _locate(path, mode[0] != "r")
            shared = _get(path) if mode[0] == "r" else folder.setdefault(name, _File())
            if isinstance(shared, dict):
                raise failure(errno.EISDIR)
            if mode[0] == "w":
                shared = folder[name] = _File()
        view = _View(shared, mode)
        return cast(IO[bytes], io.BufferedReader(view) if mode == "rb" else view)

    def stat(self, path: str) -> FileStatistics:
        if isinstance(found := _get(path), dict):
            return FileStatistics(0, 0, True)
        return FileStatistics(_View(found, "rb").size, found.changed, False)

    def scan(self, path: str) -> dict[str, bool]:
        if not isinstance(found := _get(path), dict):
            raise failure(errno.ENOTDIR)
        return {name: isinstance(each, dict) for name, each in found.copy().items()}

    def makedirs(self, path: str) -> None:
        with _LOCK:
            folder, name = _locate(path, True)
            if not isinstance(folder.setdefault(name, {}), dict):
                raise failure(errno.EEXIST)

    def mkdir(self, path: str) -> None:
        _locate(path)
        self.makedirs(path)

    def remove(self, path: str) -> None:
        if isinstance(_get(path), dict):
            raise failure(errno.EISDIR)
        self.rmtree(path)

    def rmtree(self, path: str) -> None:
        with _LOCK:
            _get(path)
            folder, name = _locate(path)
            del folder[name]
            _ROOT.setdefault("", {})

    def rename(self, source: str, target: str) -> None:
        old, new = _names(source), _names(target)
        with _LOCK:
            moved = _get(source)
            if old == new:
                return
            if new[: len(old)] == old:
                raise failure(errno.EINVAL)
            folder, name = _locate(target, True)
            is_folder = isinstance(moved, dict)
            if name in folder and isinstance(folder[name], dict) != is_folder:
                raise failure(errno.ENOTDIR if is_folder else errno.EISDIR)
            if is_folder and folder.get(name):
                raise failure(errno.ENOTEMPTY)
            self.rmtree(source)
            folder[name] = moved

    def duplicate(self, source: str, target: str) -> None:
        with _LOCK:
            folder, name = _locate(target, True)
            folder[name] = _get(source)

    @contextlib.contextmanager
    def lock(self, folder: str) -> Iterator[bool]:
        with _LOCK:
            yield True
