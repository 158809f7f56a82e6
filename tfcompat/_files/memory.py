"""`ram://`, which is fsspec's `memory://`."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import posixpath
import threading
from collections.abc import Iterator
from typing import IO, Any, cast

import fsspec

from tfcompat._files.local import failure
from tfcompat._files.remote import Unchained
from tfcompat._files.transfers import Positioned

_LOCK = threading.RLock()


class _View(Positioned):
    """fsspec hands everyone the same object, with one position. This has its own."""

    def __init__(self, shared: io.BytesIO, mode: str) -> None:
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
            count = self._shared.write(data)
            self._position = self._shared.tell()
        return count


class Memory(Unchained):
    uploads = False
    implies_folders = True

    def __init__(self) -> None:
        self._fs = fsspec.filesystem("memory")

    def _inner(self, url: str) -> str:
        return posixpath.normpath("/" + url.partition("://")[2].lstrip("/")).rstrip("/")

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        with _LOCK:
            return super()._call(method, *arguments, **options)

    def open(self, path: str, mode: str) -> IO[bytes]:
        inner = self._inner(path)
        with _LOCK:
            shared = self._fs.store.get(inner)
            if shared is None:
                self._check_target(path)
                if mode[0] == "r":
                    raise failure(errno.ENOENT)
                self._make_folder(posixpath.dirname(inner))  # So that it outlasts its files.
            if shared is None or mode[0] == "w":
                shared = self._call("open", inner, "wb")
        view = _View(shared, mode)
        return cast(IO[bytes], io.BufferedReader(view) if mode == "rb" else view)

    def _make_folder(self, inner: str) -> None:
        if inner.strip("/") and inner not in self._fs.pseudo_dirs:
            if inner in self._fs.store:
                raise failure(errno.ENOTDIR)
            self._make_folder(posixpath.dirname(inner))
            self._fs.pseudo_dirs.append(inner)

    def _move(self, old: str, new: str, files: list[str], folders: list[str]) -> None:
        for folder in posixpath.dirname(new), *(new + each.removeprefix(old) for each in folders):
            self._make_folder(folder)
        for path in files:  # A file that is open stays so.
            self._fs.store[new + path.removeprefix(old)] = self._fs.store.pop(path)
        self._remove_tree([], folders)

    def rename(self, source: str, target: str) -> None:
        with _LOCK:
            super().rename(source, target)

    def duplicate(self, source: str, target: str) -> None:
        with _LOCK:
            self._fs.store[self._inner(target)] = self._fs.store[self._inner(source)]

    @contextlib.contextmanager
    def lock(self, folder: str) -> Iterator[bool]:
        with _LOCK:
            yield True
