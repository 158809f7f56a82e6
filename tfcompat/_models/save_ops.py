"""The ops that write and read checkpoints."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tfcompat import errors
from tfcompat._files import gfile, system
from tfcompat._graph.registry import op
from tfcompat._models import bundle, bundle_writer, single_file
from tfcompat._models.bundle_writer import Piece
from tfcompat._models.checkpoints import open_checkpoint, read_tensor
from tfcompat._models.slices import Slice
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array


def _path(path: Array, name: str) -> str:
    if path.size != 1:
        raise ValueError(f"{name} must be one string, not {path.size}")
    return system.as_path(path.item())


def _places(names: Array, specs: Array | None, count: int) -> list[tuple[str, Slice | None]]:
    if names.size != count or (specs is not None and specs.size != count):
        raise ValueError(f"There must be a name and a slice for each of the {count} tensors")
    texts = [""] * count if specs is None else [each.decode() for each in specs.flat]
    found = list(map(Slice.from_text, texts))
    for text, where in zip(texts, found, strict=True):
        if where and not where.fits():
            raise ValueError(f"The slice {text!r} does not fit its shape")
    return list(zip((n.decode(errors="surrogateescape") for n in names.flat), found, strict=True))


def _pieces(names: Array, specs: Array | None, data: list[Array], types: Any) -> Iterator[Piece]:
    places = _places(names, specs, len(data))
    for (name, where), array, dtype in zip(places, data, types, strict=True):
        if where and where.shape != array.shape:
            raise ValueError(f"{name!r} has the shape {array.shape}, and its slice {where.shape}")
        yield Piece(name, array, dtype, where)


@op("SaveV2", effects=True)
def _save_v2(
    prefix: Array, tensor_names: Array, shape_and_slices: Array, tensors: Any, *, dtypes: Any
) -> None:
    system.make_parent(path := _path(prefix, "prefix"))
    bundle_writer.write_pieces(path, _pieces(tensor_names, shape_and_slices, tensors, dtypes))


@op("SaveSlices", effects=True)
def _save_slices(
    filename: Array, tensor_names: Array, shapes_and_slices: Array | None, data: Any, *, T: Any
) -> None:
    single_file.write(
        _path(filename, "filename"), _pieces(tensor_names, shapes_and_slices, data, T)
    )


@op("Save", effects=True)
def _save(filename: Array, tensor_names: Array, data: Any, *, T: Any) -> None:
    _save_slices(filename, tensor_names, None, data, T=T)


def _read(stored: bundle.Checkpoint, name: str, where: Slice | None, dtype: DType) -> Array:
    array, found = read_tensor(stored, name), stored._entry(name).dtype
    if found is not dtype:
        raise ValueError(f"{name!r} was expected to be {dtype.name}, but is {found.name}")
    if where and where.full_shape != array.shape:
        raise ValueError(f"{name!r} has the shape {array.shape}, not {where.full_shape}")
    return where.of(array).copy() if where else array


@op("RestoreV2", stateful=True)
def _restore_v2(
    prefix: Array, tensor_names: Array, shape_and_slices: Array | None, *, dtypes: Any
) -> list[Array]:
    places = _places(tensor_names, shape_and_slices, len(dtypes))
    stored = open_checkpoint(_path(prefix, "prefix"))
    return [_read(stored, *place, dtype) for place, dtype in zip(places, dtypes, strict=True)]


@op("RestoreSlice", stateful=True, ignores=["preferred_shard"])
def _restore_slice(
    file_pattern: Array, tensor_name: Array, shape_and_slice: Array | None, *, dt: DType
) -> Array:
    return _restore_v2(file_pattern, tensor_name, shape_and_slice, dtypes=[dt])[0]


@op("Restore", stateful=True, ignores=["preferred_shard"])
def _restore(file_pattern: Array, tensor_name: Array, *, dt: DType) -> Array:
    return _restore_slice(file_pattern, tensor_name, None, dt=dt)


@op("MergeV2Checkpoints", effects=True)
def _merge(
    checkpoint_prefixes: Array,
    destination_prefix: Array,
    *,
    delete_old_dirs: bool,
    allow_missing_files: bool,
) -> None:
    """The tensors are copied into one shard, so that the parts outlast a failure."""
    target = _path(destination_prefix, "destination_prefix")
    given = list(map(system.as_path, checkpoint_prefixes.flat))
    parts = [each for each in given if not allow_missing_files or gfile.exists(f"{each}.index")]
    if not parts:
        raise ValueError(f"None of the checkpoints {given} exists")
    system.make_parent(target)
    with bundle_writer.writing(target) as add:
        for prefix in parts:
            for name, array, dtype, where in bundle.Checkpoint(prefix)._pieces():
                add(Piece(name, array, dtype, where))
    for prefix in set(parts) - {target}:
        bundle_writer.remove(prefix)
    for folder in set(map(system.parent, given)) - {system.parent(target)}:
        with contextlib.suppress(errors.OpError):
            if delete_old_dirs and not gfile.listdir(folder):
                gfile.rmtree(folder)


@op("ShardedFilename", shape=rules.scalar)
def _sharded_filename(basename: Array, shard: Array, num_shards: Array) -> bytes:
    numbers = rules.one(shard, "shard"), rules.one(num_shards, "num_shards")
    return b"%s-%05d-of-%05d" % (rules.one(basename, "basename"), *numbers)


@op("ShardedFilespec", shape=rules.scalar)
def _sharded_filespec(basename: Array, num_shards: Array) -> bytes:
    count = rules.one(num_shards, "num_shards")
    return b"%s-?????-of-%05d" % (rules.one(basename, "basename"), count)
