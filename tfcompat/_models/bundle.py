"""Reads a V2 checkpoint: an index, and the data files that hold its tensors' bytes."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tfcompat import _protos, errors, limits
from tfcompat._files import gfile, system
from tfcompat._models import mistakes, shards, slices, table
from tfcompat._models.slices import Slice
from tfcompat._models.table import Damaged
from tfcompat._records import framing
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import TensorSpec
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

VERSION = 1
OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
SUFFIX = re.compile(r"\.(index|meta|data-\d{5,}-of-\d{5,})$")
_SEARCH_BYTES = 1024  # One search costs about as much as listing this much of the index.
_OPEN_SHARDS = 16
_ATTEMPTS = 100


def lengths_checksum(lengths: Array, order: str = "<") -> int:
    """The CRC of strings' lengths, each taken as 32 bits if it fits, and otherwise as 64."""
    if lengths.max(initial=0) >> np.uint64(32):
        each = (np.array(n, f"{order}u{8 if n >> 32 else 4}").tobytes() for n in lengths.tolist())
        data = b"".join(each)
    else:
        data = lengths.astype(f"{order}u4").tobytes()
    crc: int = kernels().crc32c(data, 0)
    return crc


def decode(message: Any, data: bytes) -> Any:
    try:
        return message.FromString(data)
    except Exception as error:  # Which class depends on protobuf's implementation.
        raise Damaged(f"an entry cannot be parsed ({error})") from None


def _data_loss(cause: Damaged, path: str, name: str = "") -> errors.DataLossError:
    known = mistakes.of_file(path) if gfile.exists(path) else None
    what = f"{name!r} from the checkpoint" if name else "the checkpoint"
    message = f"Cannot read {what}: " + (known or f"{path} is damaged: {cause}.")
    return errors.DataLossError(None, None, message)


@contextlib.contextmanager
def reading(path: str, name: str = "") -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise _data_loss(error, path, name) from None
    except OSError as error:
        raise system.translate(error, path) from error


class Entry(NamedTuple):
    dtype: DType
    shape: tuple[int, ...]
    proto: _protos.BundleEntryProto

    @classmethod
    def parse(cls, data: bytes) -> Entry:
        proto = decode(_protos.BundleEntryProto, data)
        dtype = dtypes._BY_ENUM.get(proto.dtype)
        shape = tuple([dim.size for dim in proto.shape.dim[:]])
        if dtype is None or dtype._is_ref_dtype:
            raise Damaged(f"an entry has the unknown dtype {proto.dtype}")
        if shape and (min(shape) < 0 or len(shape) > 254):
            raise Damaged("an entry has an invalid shape")
        return cls(dtype, shape, proto)


class _Span(NamedTuple):
    """Where a small tensor of numbers lies in an open data file."""

    descriptor: int
    offset: int
    size: int
    crc: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


def _split_strings(data: bytes, count: int, order: str) -> tuple[Array, int]:
    """The strings of a tensor, and their CRC."""
    lengths, start = list(data[:count]), count
    if max(lengths, default=0) > 0x7F:
        start = 0
        for index in range(count):
            lengths[index], start = table.read_varint(data, start)
    if start + 4 + sum(lengths) != len(data):
        raise Damaged("the lengths of its strings do not add up")
    crc = lengths_checksum(np.array(lengths, np.uint64), order)
    bounds = itertools.pairwise(itertools.accumulate(lengths, initial=start + 4))
    strings = np.fromiter((data[first:last] for first, last in bounds), object, count)
    return strings, kernels().crc32c(memoryview(data)[start:], crc)


def _variants_checksum(data: bytes, count: int, order: str) -> int:
    """Each variant is a varint length, its bytes and a checksum. Lengths count as 64 bits."""
    crc32c, crc, position = kernels().crc32c, 0, 0
    for _ in range(count):
        length, start = table.read_varint(data, position)
        position = start + length + 4
        if position > len(data):
            raise Damaged("the lengths of its variants do not add up")
        crc = crc32c(data[start:position], crc32c(np.array(length, f"{order}u8").tobytes(), crc))
    return crc


class Checkpoint(Mapping[str, Array]):
    """A checkpoint's tensors by name. Each look-up reads and verifies that tensor alone."""

    def __init__(self, prefix: str | None) -> None:
        """With None it is empty, as are the variables of a model that has none."""
        self.prefix = prefix
        self._base = None if prefix is None else system.anchored(prefix)
        self._index_path = f"{self._base}.index"
        self._listed: dict[bytes, bytes] | None = {} if prefix is None else None
        self._spans: dict[str, _Span] = {}
        self._files: dict[int, shards.DataFile] = {}
        if prefix is None:
            return
        # A writer may replace the files between the index and the data. Open ones are safe.
        with reading(self._index_path):
            index = system.read_bytes(self._index_path)
            for _ in range(_ATTEMPTS):
                self._open(index)
                if index == (index := system.read_bytes(self._index_path)):
                    break

    def _open(self, index: bytes) -> None:
        self._table = table.Table(index)
        stored = self._table.get(b"")
        if stored is None:
            raise Damaged("it has no header")
        header = decode(_protos.BundleHeaderProto, stored)
        if header.version.min_consumer > VERSION or VERSION in header.version.bad_consumers:
            raise Damaged("its header asks for a version of the format other than 1")
        self._searches_left = len(index) // _SEARCH_BYTES + 1
        self._shard_count: int = header.num_shards
        self._order = ">" if header.endianness == header.BIG else "<"
        self._files.clear()
        for shard in range(min(self._shard_count, 1 if system.is_url(self._index_path) else 4)):
            with contextlib.suppress(OSError):  # It is reported if a tensor there is wanted.
                self._file(shard)

    def _shard_path(self, shard: int) -> str:
        return shards.path_of(str(self._base), shard, self._shard_count)

    def _file(self, shard: int) -> shards.DataFile:
        file = self._files.get(shard) or shards.DataFile(self._shard_path(shard))
        return self._files.setdefault(shard, file) if len(self._files) < _OPEN_SHARDS else file

    def _stored(self, key: bytes) -> bytes | None:
        """Search the index, until the searches have cost as much as listing it once."""
        if self._listed is None and self._searches_left > 0:
            self._searches_left -= 1
            return self._table.get(key)
        return self._listing().get(key)

    def _listing(self) -> dict[bytes, bytes]:
        if self._listed is None:
            self._listed = dict(self._table.items())
        return self._listed

    @functools.cached_property
    def _entries(self) -> dict[str, Entry]:
        with reading(self._index_path):
            return {  # The header's key is empty, and a slice's begins with a zero.
                key.decode(errors="surrogateescape"): Entry.parse(value)
                for key, value in self._listing().items()
                if key >= b"\1"
            }

    @property
    def specs(self) -> dict[str, TensorSpec]:
        """The shape and dtype of each tensor, from the index alone."""
        return {name: TensorSpec(e.shape, e.dtype, name) for name, e in self._entries.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._find(name) is not None

    def __repr__(self) -> str:
        return f"<Checkpoint {self.prefix!r}>"

    def _find(self, name: str) -> Entry | None:
        if "_entries" in vars(self):
            return self._entries.get(name)
        try:
            stored = self._stored(name.encode(errors="surrogateescape")) if name >= "\1" else None
            return None if stored is None else Entry.parse(stored)
        except Damaged as error:
            raise _data_loss(error, self._index_path) from None

    def __getitem__(self, name: str) -> Array:
        """A writable array of the caller's own."""
        span = self._spans.get(name)
        if span is None:
            entry = self._entry(name)
            if (span := self._span(entry)) is None:
                return self._assemble(name, entry)
            self._spans[name] = span
        descriptor, offset, size, crc, shape, dtype = span
        data = bytearray(size)
        try:
            whole = os.preadv(descriptor, [data], offset) == size
        except OSError:
            whole = False
        if whole and framing.mask(kernels().crc32c(data, 0)) == crc:
            return np.ndarray(shape, dtype, data)
        return self._assemble(name, self._entry(name))  # It says what is wrong.

    def _entry(self, name: str) -> Entry:
        entry = self._find(name)
        if entry is None:
            raise KeyError(name)
        return entry

    def _span(self, entry: Entry) -> _Span | None:
        """None unless one system call can read the tensor."""
        dtype, shape, proto = entry
        offset, size, shard = proto.offset, proto.size, proto.shard_id
        small = 0 < size <= shards.PIECE_BYTES and size == math.prod(shape) * dtype._size
        inside = offset >= 0 and 0 <= shard < self._shard_count
        if not (self._order == "<" and small and inside) or proto.slices:
            return None
        if len(shape) > limits.get().rank:
            return None
        file = self._files.get(shard)
        if file is None or file.descriptor is None:
            return None
        return _Span(file.descriptor, offset, size, proto.crc32c, shape, dtype._numpy)

    def _assemble(self, name: str, entry: Entry) -> Array:
        """Check and read any tensor, whole or in slices."""
        if not entry.dtype.is_numpy_compatible:
            message = f"{name!r} is a {entry.dtype.name} tensor, which has no NumPy form."
            raise errors.UnimplementedError(None, None, message)
        with reading(self._index_path, name):
            parts = self._parts(name, entry)
            if len(entry.shape) > limits.get().rank:
                raise Damaged(f"the rank {len(entry.shape)} is over {limits._describe('rank')}")
            if math.prod(filter(None, entry.shape)) * (entry.dtype.size or 8) >> 63:
                raise Damaged("the shape is too large for an array")
            if entry.proto.slices and not slices.tile([where for where, _ in parts]):
                raise Damaged("the tensor's slices leave gaps or overlap")
        array = np.empty(entry.shape, entry.dtype._numpy)
        if not entry.proto.slices:
            self._read(name, entry, array)
            return array
        for where, part in parts:
            target = where.of(array)
            if target.flags.c_contiguous:
                self._read(name, part, target)
            else:
                target[...] = self._read(name, part, np.empty(part.shape, array.dtype))
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        return Checkpoint, (self._base,)  # A copy must open its own files.

    def _object_graph(self) -> _protos.TrackableObjectGraph:
        """Which object each key belongs to. It is empty unless TensorFlow 2 wrote it."""
        stored = self.get(OBJECT_GRAPH_KEY)
        scalar = stored is not None and stored.dtype == object and not stored.ndim
        with reading(self._index_path, OBJECT_GRAPH_KEY):
            data = stored.item() if stored is not None and scalar else b""
            graph: _protos.TrackableObjectGraph = decode(_protos.TrackableObjectGraph, data)
        return graph

    def verify(self, name: str) -> None:
        """Raise DataLossError unless a tensor is whole."""
        entry = self._entries[name]
        if entry.dtype.is_numpy_compatible:
            self[name]
            return
        with reading(self._index_path, name):
            parts = self._parts(name, entry)
        for _, (dtype, shape, proto) in parts:
            path = self._shard_path(proto.shard_id)
            with reading(path, name):
                data = np.empty(proto.size, np.uint8)
                crc = self._file(proto.shard_id).fill(proto.offset, data.data)
                if dtype is dtypes.variant:
                    crc = _variants_checksum(data.tobytes(), math.prod(shape), self._order)
                if framing.mask(crc) != proto.crc32c:
                    raise Damaged("the tensor's checksum does not match")

    def _pieces(self) -> Iterator[tuple[str, Array, DType, Slice | None]]:
        """Each tensor or slice as it is stored. In one shard of several, slices need not tile."""
        for name, entry in self._entries.items():
            if not entry.proto.slices or not entry.dtype.is_numpy_compatible:
                yield name, self[name], entry.dtype, None
                continue
            with reading(self._index_path, name):
                parts = self._parts(name, entry)
            for where, part in parts:
                array = self._read(name, part, np.empty(part.shape, entry.dtype._numpy))
                yield name, array, entry.dtype, where

    def _parts(self, name: str, entry: Entry) -> list[tuple[Slice, Entry]]:
        """A tensor's stored pieces, once it is certain that the data files have room for them."""
        parts = [] if entry.proto.slices else [(Slice(entry.shape, ()), entry)]
        for proto in entry.proto.slices:
            where = Slice.from_proto(entry.shape, proto)
            key = where.key(name.encode(errors="surrogateescape")) if where.fits() else None
            part = Entry.parse(stored) if key and (stored := self._stored(key)) else None
            if part is None or (part.dtype, part.shape) != (entry.dtype, where.shape):
                raise Damaged("one of the tensor's slices is missing or does not fit it")
            parts.append((where, part))
        spans: dict[int, list[tuple[int, int]]] = {}
        for _, (dtype, shape, stored_at) in parts:
            shard, offset, size = stored_at.shard_id, stored_at.offset, stored_at.size
            count = math.prod(shape)
            if size != count * dtype.size if dtype.size else size < count:
                raise Damaged(f"{size} bytes cannot hold a {dtype.name} tensor of shape {shape}")
            if offset < 0 or not 0 <= shard < self._shard_count:
                raise Damaged("the tensor lies outside the data files")
            spans.setdefault(shard, []).append((offset, size))
        for shard, taken in spans.items():
            needed = max(sum(size for _, size in taken), *map(sum, taken))
            self._check_shard(name, shard, needed)
        return parts

    def _check_shard(self, name: str, shard: int, needed: int) -> None:
        path = self._shard_path(shard)
        try:
            with reading(path, name):
                length = self._file(shard).size
        except errors.NotFoundError:
            raise errors.NotFoundError(
                None,
                None,
                f"Cannot read {name!r}: the checkpoint's shard {path} is missing. A checkpoint is "
                "its .index file and all its .data files together.",
            ) from None
        if length < needed:
            cause = Damaged(f"it is truncated, with {length} bytes where {needed} are needed")
            raise _data_loss(cause, path, name)

    def _read(self, name: str, entry: Entry, target: Array) -> Array:
        proto, flat = entry.proto, target.reshape(-1)
        path = self._shard_path(proto.shard_id)
        with reading(path, name):
            file = self._file(proto.shard_id)
            if entry.dtype.size:
                crc = file.fill(proto.offset, flat.view(np.uint8).data)
            else:
                file.fill(proto.offset, (data := np.empty(proto.size, np.uint8)).data)
                flat[:], crc = _split_strings(data.tobytes(), flat.size, self._order)
            if framing.mask(crc) != proto.crc32c:
                raise Damaged("the tensor's checksum does not match")
        if self._order == ">" and entry.dtype.size > 1:
            flat.view(f"u{entry.dtype.real_dtype.size}").byteswap(inplace=True)
        return target
