"""Writes a V2 checkpoint."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from tfcompat import _protos, errors
from tfcompat._files import gfile, system
from tfcompat._files.atomic import replacing
from tfcompat._models import bundle, table
from tfcompat._models.checkpoints import SUFFIX
from tfcompat._models.slices import Slice
from tfcompat._records import framing
from tfcompat._values import conversion, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array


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
    for start in range(0, len(data), bundle.PIECE_BYTES):
        piece = data[start : start + bundle.PIECE_BYTES]
        crc = kernels().crc32c(piece, crc)
        file.write(piece)
    return len(data), crc


def _describe(dtype: DType, shape: tuple[int, ...]) -> _protos.BundleEntryProto:
    return _protos.BundleEntryProto(dtype=dtype._enum, shape=TensorShape(shape).as_proto())


@contextlib.contextmanager
def writing(prefix: str) -> Iterator[Callable[[Piece], None]]:
    """A function that adds a piece. The files get their names at the end, the index last."""
    header = _protos.BundleHeaderProto(num_shards=1, version={"producer": bundle.VERSION})
    # Kept serialized: a dataset's cache has one for each element, and a message is far larger.
    entries = {b"": bytearray(header.SerializeToString())}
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
        if key in entries:
            raise ValueError(f"At least two variables have the same name: {name}")
        entry = _describe(dtype, array.shape)
        if dtype is dtypes.string:
            entry.size, crc = _write_strings(data, array.ravel().tolist())
        else:
            entry.size, crc = _write_numbers(data, array)
        entry.offset, entry.crc32c = offset, framing.mask(crc)
        entries[key] = bytearray(entry.SerializeToString())
        offset += entry.size

    with replacing(f"{prefix}.index") as index, replacing(bundle.shard_path(prefix, 0, 1)) as data:
        yield add
        index.write(table.encode((key, bytes(entry)) for key, entry in entries.items()))
        index.flush()


def write_pieces(prefix: str, pieces: Iterable[Piece]) -> None:
    with writing(prefix) as add:
        for piece in pieces:
            add(piece)


def _pieces(tensors: Mapping[str, Any]) -> Iterator[Piece]:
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
        message = f"The checkpoint {path} exists; pass overwrite=True to replace it."
        raise errors.AlreadyExistsError(None, None, message)
    gfile.makedirs(system.parent(path))
    write_pieces(path, _pieces(tensors))
    return path
