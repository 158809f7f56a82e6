"""The sorted table of a checkpoint's .index file. docs/formats.md describes the format."""

from __future__ import annotations

import bisect
import struct
from collections.abc import Iterable, Iterator
from typing import Protocol

from tfcompat._files import gfile, system
from tfcompat._records import framing, snappy
from tfcompat.backends._selection import kernels

MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
FOOTER_BYTES = 48
_TRAILER_BYTES = 5
_RESTART_INTERVAL = 16
_BLOCK_BYTES = 256 << 10
_KEY_RATIO = 4 * _RESTART_INTERVAL  # Keys share prefixes only from one restart to the next.


class Bytes(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, where: slice, /) -> bytes: ...


class Damaged(Exception):
    """Stored bytes break their format. The reader that knows the file's name reports it."""


def is_table(path: str) -> bool:
    """Whether a file ends as a table does."""
    with system.translated(path), system.open_binary(path) as file:
        file.seek(max(gfile.stat(path).length - len(MAGIC), 0))
        return file.read() == MAGIC


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    """The number at `position`, and the position after it."""
    value = 0
    for count, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, position + count + 1
    raise Damaged("a number is cut short or too long")


def varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def _inflate(packed: bytes) -> bytes:
    claimed, start = read_varint(packed, 0)
    if claimed > snappy.RATIO * len(packed):
        raise Damaged(f"a Snappy block of {len(packed)} bytes claims to hold {claimed}")
    try:
        return snappy.inflate(packed, start, claimed)
    except ValueError as error:
        raise Damaged(f"a Snappy block is invalid ({error})") from None


class _Block:
    """Entries whose keys share prefixes, and the offsets of those whose keys stand whole."""

    def __init__(self, file: Bytes, offset: int, size: int) -> None:
        if offset + size + _TRAILER_BYTES > len(file) - FOOTER_BYTES:
            raise Damaged("a block lies outside the file")
        end = offset + size
        data, trailer = file[offset:end], file[end : end + _TRAILER_BYTES]
        crc = kernels().crc32c(trailer[:1], kernels().crc32c(data, 0))
        if framing.mask(crc) != int.from_bytes(trailer[1:], "little"):
            raise Damaged(f"the checksum of the block at byte {offset} does not match")
        if trailer[0] > 1:
            raise Damaged(f"a block has the unknown compression {trailer[0]}")
        data = self._data = _inflate(data) if trailer[0] else data
        count = int.from_bytes(data[-4:], "little")
        self._end = len(data) - 4 - 4 * count
        if self._end < 0:
            raise Damaged("a block is too short for its restart points")
        self._restarts = struct.unpack_from(f"<{count}I", data, self._end)

    def entries(self, position: int = 0) -> Iterator[tuple[bytes, bytes]]:
        data, end, key = self._data, self._end, b""
        allowance = _KEY_RATIO * len(data)
        while position < end:
            shared, own, size = data[position : position + 3]
            if shared | own | size < 0x80:
                position += 3
            else:
                shared, position = read_varint(data, position)
                own, position = read_varint(data, position)
                size, position = read_varint(data, position)
            value = position + own
            allowance -= shared
            if shared > len(key) or value + size > end or allowance < 0:
                raise Damaged("an entry does not fit its block")
            key = key[:shared] + data[position:value]
            position = value + size
            yield key, data[value:position]

    def _key_at(self, restart: int) -> bytes:
        if restart >= self._end > 0:
            raise Damaged("a restart point lies outside its block")
        return next(self.entries(restart), (b"", b""))[0]

    def get(self, wanted: bytes) -> bytes | None:
        after = bisect.bisect_right(self._restarts, wanted, key=self._key_at)
        for key, value in self.entries(self._restarts[after - 1] if after else 0):
            if key >= wanted:
                return value if key == wanted else None
        return None


def _handle(data: bytes, position: int = 0) -> tuple[int, int, int]:
    """A block's offset and size, and the position after them."""
    offset, position = read_varint(data, position)
    return offset, *read_varint(data, position)


class Table:
    """A table's keys and values. Blocks are verified at once, or `lazily` at each use."""

    def __init__(self, file: Bytes, lazily: bool = False) -> None:
        if len(file) < FOOTER_BYTES or file[-len(MAGIC) :] != MAGIC:
            raise Damaged("it does not end as an index does, so it is truncated or is no index")
        footer = file[-FOOTER_BYTES : -len(MAGIC)]
        offset, size, position = _handle(footer)
        _Block(file, offset, size)  # The metaindex has no use here, but must be sound.
        offset, size, position = _handle(footer, position)
        if any(footer[position:]):
            raise Damaged("its footer is not padded with zeros")
        self._last_keys: list[bytes] = []
        self._file = file if lazily else b""
        self._blocks: list[_Block | tuple[int, int]] = []
        free = 0
        for key, value in _Block(file, offset, size).entries():
            offset, size, _ = _handle(value)
            if offset < free:
                raise Damaged("its blocks overlap")
            free = offset + size + _TRAILER_BYTES
            self._last_keys.append(key)
            self._blocks.append((offset, size) if lazily else _Block(file, offset, size))

    def _block(self, index: int) -> _Block:
        block = self._blocks[index]
        return block if isinstance(block, _Block) else _Block(self._file, *block)

    def get(self, key: bytes) -> bytes | None:
        index = bisect.bisect_left(self._last_keys, key)
        return self._block(index).get(key) if index < len(self._blocks) else None

    def items(self) -> Iterator[tuple[bytes, bytes]]:
        before = None
        for block in map(self._block, range(len(self._blocks))):
            for key, value in block.entries():
                if before is not None and key <= before:
                    raise Damaged("its keys are out of order")
                before = key
                yield key, value


def _pack(entries: list[tuple[bytes, bytes]], restart_interval: int) -> bytes:
    data, restarts, before = bytearray(), [], b""
    for number, (key, value) in enumerate(entries):
        if number % restart_interval == 0:
            restarts.append(len(data))
            before = b""
        differing = (i for i, (a, b) in enumerate(zip(before, key, strict=False)) if a != b)
        shared = next(differing, min(len(before), len(key)))
        data += b"".join(map(varint, (shared, len(key) - shared, len(value))))
        data += key[shared:] + value
        before = key
    restarts = restarts or [0]
    return bytes(data) + struct.pack(f"<{len(restarts) + 1}I", *restarts, len(restarts))


def encode(entries: Iterable[tuple[bytes, bytes]], block_bytes: int = _BLOCK_BYTES) -> bytes:
    """The file for distinct keys and their values."""
    file = bytearray()

    def append(block: bytes) -> bytes:
        handle = varint(len(file)) + varint(len(block))
        block += b"\0"
        file.extend(block + framing.checksum(block))
        return handle

    groups: list[list[tuple[bytes, bytes]]] = []
    filled = block_bytes
    for key, value in sorted(entries):
        if filled >= block_bytes:
            groups.append([])
            filled = 0
        groups[-1].append((key, value))
        filled += len(key) + len(value)
    index = [(group[-1][0], append(_pack(group, _RESTART_INTERVAL))) for group in groups]
    if index:  # As LevelDB does, end with the shortest key that is not below the last.
        key, handle = index[-1]
        at = len(key) - len(key.lstrip(b"\xff"))
        index[-1] = key[:at] + bytes(byte + 1 for byte in key[at : at + 1]), handle
    handles = append(_pack([], 1)) + append(_pack(index, 1))
    return bytes(file) + handles.ljust(FOOTER_BYTES - len(MAGIC), b"\0") + MAGIC
