"""V1 checkpoints: one sorted table, or one for each shard, with the tensors in its values."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from tfcompat import _protos, limits
from tfcompat._files import atomic, system
from tfcompat._models import bundle, shards, slices, table
from tfcompat._models.bundle import Entry, decode, reading
from tfcompat._models.bundle_writer import Piece
from tfcompat._models.slices import WHOLE, Slice
from tfcompat._models.table import Damaged
from tfcompat._values import dtypes, tensor_proto
from tfcompat.plugin import Array

_VERSION = 1


class _Ranges:
    """A file as a sequence of bytes, read when it is sliced."""

    def __init__(self, path: str) -> None:
        self._file = shards.DataFile(path)

    def __len__(self) -> int:
        return self._file.size

    def __getitem__(self, where: slice) -> bytes:
        start, stop, _ = where.indices(len(self))
        self._file.fill(start, memoryview(data := bytearray(max(stop - start, 0))))
        return bytes(data)


class SingleFileCheckpoint(bundle.Checkpoint):
    def __init__(self, pattern: str, paths: list[str]) -> None:
        super().__init__(None)
        self.prefix, self._paths = pattern, list(map(system.anchored, paths))
        self._index_path, self._entries = self._paths[0], {}
        self._slices: dict[str, list[tuple[str, table.Table, Slice]]] = {}
        for path in self._paths:
            with reading(path):
                self._list(path, table.Table(_Ranges(path), lazily=True))

    def _list(self, path: str, stored: table.Table) -> None:
        header = stored.get(b"")
        meta = decode(_protos.SavedTensorSlices, header or b"").meta
        if header is None or meta.versions.min_consumer > _VERSION:
            raise Damaged("it has no list of tensors of version 1")
        for each in meta.tensor:
            described = _protos.BundleEntryProto(dtype=each.type, shape=each.shape)
            entry = Entry.parse(described.SerializeToString())
            if self._entries.setdefault(each.name, entry) != entry:
                raise Damaged(f"the shards disagree on the dtype or the shape of {each.name!r}")
            parts = self._slices.setdefault(each.name, [])
            parts += ((path, stored, Slice.from_proto(entry.shape, s)) for s in each.slice)

    def __reduce__(self) -> tuple[Any, ...]:
        return SingleFileCheckpoint, (self.prefix, self._paths)

    def __getitem__(self, name: str) -> Array:
        entry, parts = self._entry(name), self._slices[name]
        with reading(self._index_path, name):
            if len(entry.shape) > limits.get().rank or not entry.dtype.is_numpy_compatible:
                raise Damaged("the tensor has a rank or a dtype that no array can have")
            boxes = [where for _, _, where in parts]
            if not (boxes and all(where.fits() for where in boxes) and slices.tile(boxes)):
                raise Damaged("the tensor's slices leave gaps or overlap; is a shard missing?")
        read = [(part[2], _read(name, entry, *part)) for part in parts]
        if len(read) == 1:
            return read[0][1]
        array = np.empty(entry.shape, entry.dtype._numpy)
        for where, part in read:
            where.of(array)[...] = part
        return array

    def verify(self, name: str) -> None:
        self[name]


def _read(name: str, entry: Entry, path: str, stored: table.Table, where: Slice) -> Array:
    with reading(path, name):
        data = decode(_protos.SavedTensorSlices, stored.get(where.key(name.encode())) or b"").data
        tensor, wanted = data.data, math.prod(where.shape) * (1 + entry.dtype.is_complex)
        counts = [len(value) for field, value in tensor.ListFields() if field.name.endswith("_val")]
        if data.name != name or sum(counts) != wanted:
            raise Damaged("one of the tensor's slices is missing or does not fit it")
        tensor.dtype = entry.dtype._enum
        tensor.tensor_shape.Clear()
        tensor.tensor_shape.dim.add(size=math.prod(where.shape))
        try:
            return tensor_proto.make_ndarray(tensor).view(entry.dtype._numpy).reshape(where.shape)
        except (TypeError, ValueError) as error:
            raise Damaged(str(error)) from None


def _typed_values(array: Array, dtype: dtypes.DType) -> _protos.TensorProto:
    """This format keeps values only in the field of their type."""
    flat = array.ravel()
    if dtype is dtypes.float16:
        return _protos.TensorProto(half_val=flat.view(np.uint16).tolist())
    if dtype.is_complex:
        field, flat = f"{'sd'[dtype.size > 8]}complex_val", flat.view(dtype.real_dtype._numpy)
    else:
        named = {"float32": "float", "float64": "double"}
        own = dtype.name in ("bool", "int64", "string")
        small = dtype.name in ("int8", "uint8", "int16", "uint16", "int32") or dtype.is_quantized
        if not (own or small or dtype.name in named):
            raise NotImplementedError(f"A V1 checkpoint cannot hold {dtype.name} tensors.")
        field = f"{dtype.name if own else named.get(dtype.name, 'int')}_val"
    getattr(proto := _protos.TensorProto(), field).extend(flat.tolist())
    return proto


def write(path: str, pieces: Iterable[Piece]) -> None:
    header = _protos.SavedTensorSlices(meta={"versions": {"producer": _VERSION}})
    listed: dict[str, Any] = {}
    rows = {}
    for name, array, dtype, where in pieces:
        where = where or Slice(array.shape, ((0, WHOLE),) * array.ndim)
        if name not in listed:
            shape = {"dim": [{"size": size} for size in where.full_shape]}
            listed[name] = header.meta.tensor.add(name=name, shape=shape, type=dtype._enum)
        where.write(listed[name].slice.add())
        row = _protos.SavedTensorSlices(data={"name": name, "data": _typed_values(array, dtype)})
        row.data.slice.CopyFrom(listed[name].slice[-1])
        if (key := where.key(name.encode())) in rows:
            raise ValueError(f"At least two variables have the same name: {name}")
        rows[key] = row.SerializeToString()
    atomic.write_whole(path, table.encode([(b"", header.SerializeToString()), *rows.items()]))
