"""The folders of `Dataset.save` and `Dataset.snapshot`, in TensorFlow's format.

The metadata names a run, whose folder has one for each shard. Those hold TFRecord files, with a
TensorProto for each leaf of each element.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from google.protobuf.message import DecodeError

from tfcompat import _protos, errors
from tfcompat._api.ragged.tensor import RaggedTensorSpec
from tfcompat._data import blocks, files, structure
from tfcompat._data.blocks import Block, Row, Stream
from tfcompat._data.combining import Concatenate
from tfcompat._data.nodes import Node
from tfcompat._data.sources import Single
from tfcompat._data.unbatching import Unbatch
from tfcompat._files import atomic, gfile, system
from tfcompat._graph.apply import invalid
from tfcompat._models import structured, table
from tfcompat._records import compression, reader, snappy
from tfcompat._values import arrays, codec, dtypes, nest
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat.backends._selection import kernels

_SPEC = "dataset_spec.pb"
_METADATA = "snapshot.metadata"


def compression_of(given: Any) -> str:
    name = files.compression_name(given).replace("AUTO", "SNAPPY").replace("NONE", "")
    if name not in ("", "GZIP", "ZLIB", "SNAPPY"):
        raise invalid(f'Unsupported compression {name!r}. Use "GZIP", "SNAPPY" or "NONE".')
    return name


def _leaves(spec: Any) -> list[tuple[TypeSpec, slice]]:
    if any(isinstance(leaf, structure.DatasetSpec) for leaf in nest.flatten(spec)):
        raise NotImplementedError(
            "TensorFlow stores a dataset inside an element as a graph, and tfcompat does not. "
            "Batch the inner datasets into tensors first."
        )
    return [(leaf, span) for leaf, span in structure.by_leaf(spec) if span.start < span.stop]


def _dtypes(spec: Any) -> list[Any]:
    kinds = (s.dtype if isinstance(s, TensorSpec) else dtypes.variant for s, _ in _leaves(spec))
    return [dtype.as_datatype_enum for dtype in kinds]


def _encoded(spec: TypeSpec, parts: Row) -> bytes:
    """A ragged tensor is one variant, with its values last; a sparse one is three."""
    kinds = [part.dtype for part in spec._component_specs]
    protos = list(map(codec.serialize, parts, kinds))
    if isinstance(spec, TensorSpec):
        return protos[0]
    tensors = list(map(_protos.TensorProto.FromString, protos))
    variant, proto = _protos.VariantTensorDataProto, _protos.TensorProto(dtype="DT_VARIANT")
    proto.tensor_shape.SetInParent()
    if isinstance(spec, RaggedTensorSpec):
        variants = [variant(type_name="RaggedTensorVariant", tensors=[*tensors[1:], tensors[0]])]
    else:
        variants = [variant(type_name="tensorflow::Tensor", tensors=[each]) for each in tensors]
        proto.tensor_shape.dim.add(size=3)
    packed = [each.SerializeToString() for each in variants]
    proto.tensor_content = b"".join([*(table.varint(len(each)) for each in packed), *packed])
    return proto.SerializeToString()


def _decoded(spec: TypeSpec, record: bytes) -> list[Any]:
    protos = [record]
    if not isinstance(spec, TensorSpec):
        content, sizes, at = _protos.TensorProto.FromString(record).tensor_content, [], 0
        for _ in range(1 if isinstance(spec, RaggedTensorSpec) else 3):
            size, at = table.read_varint(content, at)
            sizes.append(size)
        bounds = itertools.pairwise(itertools.accumulate(sizes, initial=at))
        variants = (_protos.VariantTensorDataProto.FromString(content[a:b]) for a, b in bounds)
        protos = [tensor.SerializeToString() for each in variants for tensor in each.tensors]
        if isinstance(spec, RaggedTensorSpec):
            protos = [*protos[-1:], *protos[:-1]]
    parts = list(zip(protos, spec._component_specs, strict=True))
    row = [np.asarray(codec.parse(proto, part.dtype)) for proto, part in parts]
    for array, (_, part) in zip(row, parts, strict=True):
        if not part.shape.is_compatible_with(array.shape):
            raise ValueError(f"a tensor has the shape {array.shape}")
    return row


@dataclass(eq=False)
class SavedFile(files.File):
    def items(self, path: str, compression_type: str) -> Stream:
        leaves = [leaf for leaf, _ in _leaves(self.spec)]
        pending: list[bytes] = []
        for records in reader.read_chunks(path, compression_type):
            pending += records
            whole = len(pending) // len(leaves) * len(leaves)
            if whole:
                try:
                    parts = list(map(_decoded, itertools.cycle(leaves), pending[:whole]))
                except (ValueError, DecodeError, table.Damaged, errors.OpError) as error:
                    raise invalid(f"{path} does not hold {self.spec}: {error}") from None
                starts = range(0, whole, len(leaves))
                del pending[:whole]
                yield blocks.of_rows(
                    [[*itertools.chain(*parts[at : at + len(leaves)])] for at in starts]
                )
        if pending:
            raise errors.DataLossError(None, None, f"{path} ends inside an element.")


def metadata(path: str) -> _protos.SnapshotMetadataRecord | None:
    """What a folder says of its finished run, if it has one."""
    if not gfile.exists(name := gfile.join(path, _METADATA)):
        return None
    try:
        found = _protos.SnapshotMetadataRecord.FromString(system.read_bytes(name))
    except DecodeError:
        message = f"{name} is damaged, or is of a distributed save, which tfcompat does not read."
        raise errors.DataLossError(None, None, message) from None
    if found.finalized and (found.version != 2 or not found.run_id.isalnum()):
        message = f"{name} has the version {found.version} and the run {found.run_id!r}."
        raise errors.UnimplementedError(None, None, f"{message} tfcompat reads version 2.")
    return found if found.finalized else None


def shards(path: str, run_id: str, spec: Any, kind: str) -> Node:
    """A dataset of a run's shards, each a dataset."""

    def inside(folder: str, suffix: str) -> list[str]:
        names = gfile.listdir(folder) if gfile.exists(folder) else []
        names = sorted(name.rstrip("/") for name in names)
        return [gfile.join(folder, name) for name in names if name.endswith(suffix)]

    def saved(name: str) -> Node:
        return SavedFile(spec, arrays.box(system.as_raw(name)), arrays.box(kind.encode()), None)

    folders = inside(gfile.join(path, run_id), ".shard")
    nodes = (Concatenate(spec, list(map(saved, inside(each, ".snapshot")))) for each in folders)
    every = Single(structure.DatasetSpec(spec, [len(folders)]), [np.fromiter(nodes, object)])
    return Unbatch(structure.DatasetSpec(spec), every)


def load(path: str, spec: Any, kind: str) -> tuple[Node, int]:
    """The shards of a saved dataset, and the number of its elements."""
    if (found := metadata(path)) is None:
        message = f"Could not find the metadata of a finished Dataset.save in {path}."
        raise errors.NotFoundError(None, None, message)
    if spec is None:  # The copy in the run is never out of step with the metadata.
        own = gfile.join(path, found.run_id, _SPEC)
        stored = system.read_bytes(own if gfile.exists(own) else gfile.join(path, _SPEC))
        spec = structured.decode(_protos.StructuredValue.FromString(stored))
    if _dtypes(spec) != list(found.dtype):
        names = [dtypes.as_dtype(each).name for each in found.dtype]
        raise invalid(f"Data type mismatch: {path} holds {names}, not {spec}.")
    return shards(path, found.run_id, spec, kind), found.num_elements


@contextlib.contextmanager
def _shard(folder: str, kind: str) -> Iterator[Callable[[list[bytes]], Any]]:
    gfile.makedirs(folder)
    name = gfile.join(folder, "00000000.snapshot")
    deflater: Any = snappy.Deflater() if kind == "SNAPPY" else None
    deflater = deflater or compression.deflater(compression.TFRecordOptions(kind))

    def write(file: IO[bytes], records: list[bytes]) -> None:
        framed = kernels().frame_records(records)
        with system.translated(name):
            file.write(deflater.compress(framed) if deflater else framed)

    with system.translated(name), atomic.creating(name) as file:
        yield lambda records: write(file, records)
        file.write(deflater.flush() if deflater else b"")


@contextlib.contextmanager
def writing(path: str, spec: Any, kind: str, key: str = "") -> Iterator[Callable[[Block], None]]:
    """A function that adds pairs of a shard's number and an element. `key` marks a snapshot.

    The folder holds its earlier dataset until the block has ended well.
    """
    leaves, run_id = _leaves(spec), str(int.from_bytes(os.urandom(8), "little"))
    folder, count = gfile.join(path, run_id), 0
    writers: dict[int, Callable[[list[bytes]], Any]] = {}
    stored_spec = None if key else structured.encode(spec).SerializeToString(deterministic=True)

    def add(block: Block) -> None:
        nonlocal count
        records: dict[int, list[bytes]] = {}
        for number, *row in block.rows():
            encoded = (_encoded(leaf, row[span]) for leaf, span in leaves)
            records.setdefault(number.item(), []).extend(encoded)
        for shard, some in records.items():
            if shard not in writers:
                name = gfile.join(folder, f"{shard % 2**64:08}.shard")
                writers[shard] = stack.enter_context(_shard(name, kind))
            writers[shard](some)
        count += block.count

    gfile.makedirs(folder)
    try:
        with contextlib.ExitStack() as stack:
            yield add
        if stored_spec is not None:
            atomic.write_whole(gfile.join(folder, _SPEC), stored_spec)
            atomic.write_whole(gfile.join(path, _SPEC), stored_spec)
    except BaseException:
        gfile.rmtree(folder)
        raise
    record = _protos.SnapshotMetadataRecord(
        graph_hash=key,
        run_id=run_id,
        creation_timestamp=time.time_ns() // 1000,
        version=2,
        dtype=_dtypes(spec),
        num_elements=count,
        finalized=True,
    )
    atomic.write_whole(gfile.join(path, _METADATA), record.SerializeToString())
