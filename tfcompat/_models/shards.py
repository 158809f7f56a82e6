"""A checkpoint's data files: their names, and reading ranges of them with their checksums."""

from __future__ import annotations

import functools
import os
import re
import threading
import weakref
from typing import IO, Any

from tfcompat._files import atomic, system
from tfcompat._models.table import Damaged
from tfcompat.backends._selection import cores, kernels

PIECE_BYTES = 512 << 10  # A piece is still in the cache when its checksum is taken.
_SHARE_BYTES = 1 << 20  # The least that is worth a thread.
_THREADS = 8
_POLYNOMIAL = 0x82F63B78  # CRC32C's, with the highest bit for x^0.


def path_of(prefix: str, shard: int, count: int) -> str:
    return f"{prefix}.data-{shard:05d}-of-{count:05d}"


def data_files(prefix: str) -> list[str]:
    found = atomic.siblings(f"{prefix}.data-")
    return [path for rest, path in found.items() if re.fullmatch(r"\d{5,}-of-\d{5,}", rest)]


def _multiply(a: int, b: int) -> int:
    product = 0
    for bit in range(31, -1, -1):
        product ^= b * (a >> bit & 1)
        b = b >> 1 ^ _POLYNOMIAL * (b & 1)
    return product


@functools.lru_cache(256)
def _shift(size: int) -> int:
    """What `size` more bytes multiply a CRC by: x to the power of their bits."""
    if size <= 1:
        return 1 << 31 - 8 * size
    half = _shift(size // 2)
    return _multiply(_multiply(half, half), _shift(size % 2))


def _read_at(descriptor: int, offset: int, view: memoryview) -> int:
    crc, crc32c = 0, kernels().crc32c
    while view:
        count = os.preadv(descriptor, [view[:PIECE_BYTES]], offset)
        if not count:
            raise Damaged("it is truncated")
        crc, view, offset = crc32c(view[:count], crc), view[count:], offset + count
    return crc


@functools.cache
def _pool(process: int) -> Any:
    """A forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_THREADS - 1, "tfcompat-checkpoint")


def _read_on_threads(descriptor: int, offset: int, view: memoryview) -> int:
    count = min(len(view) // _SHARE_BYTES, cores(), _THREADS)
    if count < 2 or not threading.main_thread().is_alive():  # Pools end with the main thread.
        return _read_at(descriptor, offset, view)
    step = -(-len(view) // count // PIECE_BYTES) * PIECE_BYTES
    starts = range(step, len(view), step)
    submit = _pool(os.getpid()).submit
    others = [submit(_read_at, descriptor, offset + at, view[at : at + step]) for at in starts]
    crc = _read_at(descriptor, offset, view[:step])
    for at, other in zip(starts, others, strict=True):
        crc = _multiply(_shift(min(step, len(view) - at)), crc) ^ other.result()
    return crc


class DataFile:
    """An open shard, which threads may share. A local one stays as it is if it is replaced."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, threading.Lock()
        self.descriptor: int | None = None
        self._file: IO[bytes] | None = None
        self._process = os.getpid()
        if system.is_url(path):
            self._file = system.system_of(path).open(path, "rb")
            self.size = self._file.seek(0, os.SEEK_END)
        elif hasattr(os, "preadv"):
            self.descriptor = os.open(path, os.O_RDONLY)
            weakref.finalize(self, os.close, self.descriptor)
            self.size = os.fstat(self.descriptor).st_size
        else:  # Windows cannot replace a file that is open.
            self.size = os.stat(path).st_size

    def fill(self, offset: int, view: memoryview) -> int:
        """Read into bytes, and return their CRC."""
        if self.descriptor is not None:
            return _read_on_threads(self.descriptor, offset, view)
        if self._file is None or self._process != os.getpid():
            with system.system_of(self._path).open(self._path, "rb") as file:
                return _read_from(file, offset, view)
        with self._lock:
            return _read_from(self._file, offset, view)


def _read_from(file: Any, offset: int, view: memoryview) -> int:
    file.seek(offset)
    if file.readinto(view) < len(view):
        raise Damaged("it is truncated")
    crc: int = kernels().crc32c(view, 0)
    return crc
