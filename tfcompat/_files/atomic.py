"""Writes files that appear whole or not at all."""

from __future__ import annotations

import contextlib
import errno
import os
import platform
import re
import stat
import time
import zlib
from collections.abc import Iterator
from typing import IO, Any

from tfcompat._files import system

_NOTICE = re.compile(r"[0-9a-f]{8}\.tmp[0-9a-f]{16}")
_NOTICE_SECONDS = 3600  # A writer whose notice is older has died.


def discard(path: str) -> None:
    """Remove a file, if it is there."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        system.system_of(path).remove(path)


@contextlib.contextmanager
def temporary(path: str) -> Iterator[str]:
    """A free name beside `path`. A file that still has it at the end is removed."""
    name = f"{path}.tmp{os.urandom(8).hex()}"
    try:
        yield name
    finally:
        discard(name)


@contextlib.contextmanager
def creating(path: str) -> Iterator[IO[bytes]]:
    """Like `open_binary` for writing, but a file that would be uploaded is not, after an error."""
    files = system.system_of(path)
    file: Any = files.open(path, "wb")
    with file:
        try:
            yield file
        except BaseException:
            if files.uploads:
                file.discard()
            raise


@contextlib.contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file to write, which takes the name `path` once the block has ended well."""
    files = system.system_of(path)
    with system.translated(path):
        if files.uploads and files.implies_folders:  # An object store replaces a key at once.
            with creating(path) as file:
                yield file
            return
        with temporary(path) as partial:
            with creating(partial) as file:
                yield file
            files.rename(partial, path)


def write_whole(path: str, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def _replaceable(path: str) -> os.stat_result | None:
    """The status of a file for which a new one can stand in, with nobody the wiser."""
    try:
        old = os.stat(path)
    except OSError:
        return None
    folder, name = os.path.split(path)
    plain = stat.S_ISREG(old.st_mode) and old.st_nlink == 1 and len(os.fsencode(name)) < 200
    ours = not hasattr(os, "geteuid") or old.st_uid == os.geteuid()
    writable = os.access(path, os.W_OK) and os.access(folder, os.W_OK)
    return old if plain and ours and writable else None


@contextlib.contextmanager
def rewriting(path: str, permissions: int = 0o666) -> Iterator[IO[bytes]]:
    """As `open(path, "wb")`, but an ordinary file keeps its content unless the block ends well.

    Links are followed, and pipes and devices written to. `permissions` are for a new file.
    """
    if system.is_url(path):
        with replacing(path) as file:
            yield file
        return

    def create(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600 if old else permissions)

    with system.translated(path):
        real = os.path.realpath(path) if os.path.islink(path) else system.anchored(path)
        old = None if path.startswith(("/dev/std", "/dev/fd/", "/proc/")) else _replaceable(real)
        if old is None:
            new = not os.path.lexists(path)
            with open(path, "wb", opener=create) as file:
                try:
                    yield file
                    file.flush()
                except BaseException:
                    if new:
                        discard(path)
                    raise
            return
        with temporary(real) as partial:
            with open(partial, "wb", opener=create) as file:
                yield file
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(partial, -1, old.st_gid)
            os.chmod(partial, stat.S_IMODE(old.st_mode))
            try:
                os.replace(partial, real)
            except OSError as error:
                if error.errno not in (errno.EBUSY, errno.EXDEV):  # The file is a mount point.
                    raise
                import shutil

                shutil.copyfile(partial, real)


def siblings(path: str) -> dict[str, str]:
    """The paths that start with `path`, in its folder, by what follows."""
    start = os.path.basename(path)
    try:
        names = system.system_of(path).listdir(system.parent(path))
    except FileNotFoundError:
        return {}
    return {n[len(start) :]: path + n[len(start) :] for n in names if n.startswith(start)}


@contextlib.contextmanager
def turn(path: str) -> Iterator[bool]:
    """Yield True to at most one of the writers of `path` that are in this block at a time.

    Each leaves a notice and then looks for others', so True also means that no other was in the
    block when this one entered. Where there are locks, those on one machine take turns, and so
    know that a notice with their machine's mark is a dead writer's.
    """
    files, notices = system.system_of(path), f"{path}.turn"
    here = f"{notices}{zlib.crc32(platform.node().encode()):08x}"
    with (
        files.lock(system.parent(path)) as locked,
        temporary(here if locked else f"{notices}{0:08x}") as notice,
    ):
        files.open(notice, "wb").close()
        names = (name for rest, name in siblings(notices).items() if _NOTICE.fullmatch(rest))
        others = {name: files.find(name) for name in names}
        own = others.pop(notice, None)
        now = own.mtime_nsec if own else time.time_ns()  # By the file system's clock.
        alone = True
        for name, found in others.items():
            expired = found and now - found.mtime_nsec > _NOTICE_SECONDS * 1e9
            if expired or (locked and name.startswith(here)):
                discard(name)
            else:
                alone = False
        yield alone
