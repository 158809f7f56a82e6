"""Writes a V2 checkpoint."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from tfcompat import _protos, errors
from tfcompat._files import atomic, gfile, system
from tfcompat._models import bundle, shards, table
from tfcompat._models.bundle import SUFFIX
from tfcompat._models.slices import Slice
from tfcompat._records import framing
from tfcompat._values import conversion, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

_SPARE_COUNTS = range(10_000, 99_000)


class Piece(NamedTuple):
    """A tensor to write, or one slice of it."""

    name: str
    array: Array
    dtype: DType
    where: Slice | None = None


def _write_strings(file: IO[bytes], strings: list[bytes]) -> tuple[int, int]:
    lengths = list(map(len, strings))
    crc = bundle.lengths_checksum(np.array(lengths, np.uint64))
    head = b"".join(map(table.varint, lengths))
    body = b"".join([framing.mask(crc).to_bytes(4, "little"), *strings])
    file.write(head)
    file.write(body)
    return len(head) + len(body), kernels().crc32c(body, crc)


def _write_numbers(file: IO[bytes], array: Array) -> tuple[int, int]:
    data, crc = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, 0
    for start in range(0, len(data), shards.PIECE_BYTES):
        piece = data[start : start + shards.PIECE_BYTES]
        crc = kernels().crc32c(piece, crc)
        file.write(piece)
    return len(data), crc


def _describe(dtype: DType, shape: tuple[int, ...]) -> _protos.BundleEntryProto:
    return _protos.BundleEntryProto(dtype=dtype._enum, shape=TensorShape(shape).as_proto())


def _shard_count(prefix: str) -> int | None:
    """That of the checkpoint which is there now; 0 if its index is damaged."""
    try:
        stored = table.Table(system.read_bytes(f"{prefix}.index")).get(b"")
        return int(bundle.decode(_protos.BundleHeaderProto, stored or b"").num_shards)
    except errors.NotFoundError:
        return None
    except table.Damaged:
        return 0


def _commit(prefix: str, data: str, entries: Mapping[bytes, bytearray], overwrite: bool) -> None:
    """Make the file `data` the checkpoint's, so that the prefix opens at every moment.

    The index names its data by a count of shards, and only the index can be replaced at once. So
    the data first gets the name of shard 0 of a random count, which no other writer will use; the
    other shards hold nothing and need no files. Only a writer that is alone may then replace the
    usual name, which the index no longer has, and clear away the files that were there before.
    """
    files, usual = system.system_of(prefix), shards.path_of(prefix, 0, 1)

    def write_index(count: int) -> None:
        header = _protos.BundleHeaderProto(num_shards=count, version={"producer": bundle.VERSION})
        rows = [(key, bytes(entry)) for key, entry in entries.items()]
        index = table.encode([(b"", header.SerializeToString()), *rows])
        atomic.write_whole(f"{prefix}.index", index)

    before = set(shards.data_files(prefix))
    with atomic.turn(prefix) as alone:
        old = _shard_count(prefix)
        if old is not None and not overwrite:
            raise _exists(prefix)
        if old is not None or not alone:
            count = _SPARE_COUNTS[int.from_bytes(os.urandom(4), "big") % len(_SPARE_COUNTS)]
            while files.find(spare := shards.path_of(prefix, 0, count)):
                count += 1
            (files.duplicate if alone else files.rename)(data, spare)
            write_index(count)
            if not alone:
                if old and old >= _SPARE_COUNTS[0]:
                    atomic.discard(shards.path_of(prefix, 0, old))
                return
            before |= {spare, shards.path_of(prefix, 0, old or 1)}
        files.rename(data, usual)
        write_index(1)
        for path in before - {usual}:
            atomic.discard(path)


def _exists(prefix: str) -> errors.OpError:
    message = f"The checkpoint {prefix} exists; pass overwrite=True to replace it."
    return errors.AlreadyExistsError(None, None, message)


def remove(prefix: str, *suffixes: str) -> None:
    """Delete a checkpoint, its index first, and its files with these suffixes."""
    with system.translated(prefix):
        for path in f"{prefix}.index", *shards.data_files(prefix), *(prefix + s for s in suffixes):
            atomic.discard(path)


@contextlib.contextmanager
def writing(prefix: str, overwrite: bool = True) -> Iterator[Callable[[Piece], None]]:
    """A function that adds a piece. The checkpoint appears at the end, if the block ends well."""
    # Kept serialized: a dataset's cache has one for each element, and a message is far larger.
    entries: dict[bytes, bytearray] = {}
    offset = 0

    def add(piece: Piece) -> None:
        nonlocal offset
        name, array, dtype, where = piece
        if not dtype.is_numpy_compatible:
            raise NotImplementedError(f"tfcompat cannot save {name!r}, a {dtype.name} tensor.")
        key = name.encode(errors="surrogateescape")
        if where is not None:
            if key not in entries:
                entries[key] = bytearray(_describe(dtype, where.full_shape).SerializeToString())
            more = _protos.BundleEntryProto()
            where.write(more.slices.add())
            entries[key] += more.SerializeToString()  # `slices` is an entry's last field.
            key = where.key(key)
        if key in entries or not key:
            raise ValueError(f"At least two variables have the same name: {name}")
        entry = _describe(dtype, array.shape)
        if dtype is dtypes.string:
            entry.size, crc = _write_strings(data, array.ravel().tolist())
        else:
            entry.size, crc = _write_numbers(data, array)
        entry.offset, entry.crc32c = offset, framing.mask(crc)
        entries[key] = bytearray(entry.SerializeToString())
        offset += entry.size

    with system.translated(prefix), atomic.temporary(shards.path_of(prefix, 0, 1)) as partial:
        with atomic.creating(partial) as data:
            yield add
        _commit(prefix, partial, entries, overwrite)


def write_pieces(prefix: str, parts: Iterable[Piece], overwrite: bool = True) -> None:
    with writing(prefix, overwrite) as add:
        for piece in parts:
            add(piece)


def pieces(tensors: Mapping[str, Any]) -> Iterator[Piece]:
    for name in tensors:
        if not isinstance(name, str) or name < "\1":
            raise ValueError(f"A variable's name must be a non-empty string, not {name!r}.")
        value = tensors[name]
        dtype = getattr(value, "dtype", None)
        if isinstance(dtype, DType):
            yield Piece(name, np.asarray(value), dtype.base_dtype)
        else:
            yield Piece(name, *conversion.eager_array(value, None))


def write_checkpoint(prefix: Any, tensors: Mapping[str, Any], *, overwrite: bool = False) -> str:
    """Write arrays, eager tensors or variables, by name, as a checkpoint. Returns its prefix.

    Values are taken one at a time, so a lazy mapping need not fit in memory.
    """
    path = system.as_path(prefix)
    if path.endswith("/") or gfile.isdir(path) or SUFFIX.search(path):
        example = SUFFIX.sub("", path) if SUFFIX.search(path) else gfile.join(path, "model.ckpt")
        raise ValueError(f"{path} is not a prefix for a checkpoint's files; try {example}.")
    if not overwrite and gfile.exists(f"{path}.index"):
        raise _exists(path)
    system.make_parent(path)
    write_pieces(path, pieces(tensors), overwrite)
    return path
