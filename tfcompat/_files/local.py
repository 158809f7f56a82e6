"""This machine's files. Every other file system has the same methods, and the same OSErrors."""

from __future__ import annotations

import contextlib
import os
import re
import stat as modes
import sys
import time
from collections.abc import Iterator
from typing import IO, NamedTuple

from tfcompat._files import patterns

_LOCK_SECONDS = 2.0


class FileStatistics(NamedTuple):
    length: int
    mtime_nsec: int
    is_directory: bool


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Local:
    uploads = False
    """Whether a file is written by sending all of it, so that it appears whole or not at all."""
    implies_folders = False
    """Whether a file may be written without making its folder."""

    _wildcard = re.compile(r"[*?[\\]" if os.sep == "/" else r"[*?[]")

    def open(self, path: str, mode: str) -> IO[bytes]:
        return open(path, mode)

    def stat(self, path: str) -> FileStatistics:
        found = os.stat(path)
        return FileStatistics(found.st_size, found.st_mtime_ns, modes.S_ISDIR(found.st_mode))

    def find(self, path: str) -> FileStatistics | None:
        """Like `stat`, with None for a path that leads nowhere."""
        try:
            return self.stat(path)
        except (OSError, ValueError):
            return None

    def listdir(self, path: str) -> list[str]:
        return os.listdir(path or ".")

    def scan(self, path: str) -> dict[str, bool]:
        """Whether each name in a directory is a directory."""
        return {name: os.path.isdir(os.path.join(path, name)) for name in self.listdir(path)}

    def _split(self, path: str) -> tuple[str, str]:
        return os.path.split(path)

    def _join(self, folder: str, name: str) -> str:
        return os.path.join(folder or ".", name)

    def _has(self, path: str) -> bool:
        return os.path.lexists(path)

    def glob(self, pattern: str) -> list[str]:
        if not self._wildcard.search(pattern):
            return [pattern] if self._has(pattern) else []
        head, tail = self._split(pattern)
        folders = self.glob(head) if self._wildcard.search(head) else [head]
        if not tail:
            return [each for each in folders if (found := self.find(each)) and found.is_directory]
        matches = patterns.matcher(tail)
        return [
            self._join(folder, name)
            for folder in folders
            for name in filter(matches, self._candidates(folder))
        ]

    def _candidates(self, folder: str) -> list[str]:
        """The names that a pattern may match in what may be a folder."""
        with contextlib.suppress(PermissionError):
            return self.listdir(folder) if os.path.isdir(folder or ".") else []
        return []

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

    def duplicate(self, source: str, target: str) -> None:
        """Give a second name, or else a copy, to a file that will not change."""
        import shutil

        try:
            os.link(source, target)
        except OSError:
            shutil.copyfile(source, target)

    @contextlib.contextmanager
    def lock(self, folder: str) -> Iterator[bool]:
        """Wait a while to be the only one in a folder, and yield whether that has worked."""
        if sys.platform == "win32":
            yield False
            return
        import fcntl

        with contextlib.ExitStack() as stack:
            locked = False
            with contextlib.suppress(OSError):
                descriptor = os.open(folder or ".", os.O_RDONLY)
                stack.callback(os.close, descriptor)
                deadline = time.monotonic() + _LOCK_SECONDS
                while time.monotonic() < deadline:  # Another program may hold it for good.
                    with contextlib.suppress(BlockingIOError):
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        break
                    time.sleep(0.002)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Closing is not enough: a forked child has the descriptor too.
                stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
                locked = True
            yield locked


class Urls(Local):
    """The base of the others, whose paths are URLs. A failure says nothing of what is there."""

    _wildcard = re.compile(r"[*?[\\]")

    def find(self, path: str) -> FileStatistics | None:
        try:
            return self.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def listdir(self, path: str) -> list[str]:
        return list(self.scan(path))

    def _split(self, path: str) -> tuple[str, str]:
        head, _, tail = path.rpartition("/")
        return head + "/" * head.endswith("/"), tail

    def _join(self, folder: str, name: str) -> str:
        return f"{folder.removesuffix('/')}/{name}"

    def _has(self, path: str) -> bool:
        return self.find(path) is not None

    def _candidates(self, folder: str) -> list[str]:
        try:
            return self.listdir(folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
