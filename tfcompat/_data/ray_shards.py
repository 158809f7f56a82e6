"""TFRecord shards as a Ray Data dataset."""

from __future__ import annotations

import functools
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

try:
    import ray.data
    from ray.data.block import BlockAccessor, BlockMetadata

    from tfcompat._data import arrow
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"tfcompat.data.ray needs Ray Data: pip install 'ray[data]'. ({error})", name=error.name
    ) from error

from tfcompat import backends, errors
from tfcompat._data import files
from tfcompat._files import gfile, system
from tfcompat._graph.tracing import eagerly
from tfcompat._records import reader
from tfcompat._records.compression import TFRecordOptions
from tfcompat._records.writer import TFRecordWriter

_TABLE_BYTES = 8 << 20
_LOCAL = "local://"
_Source: Any = ray.data.Datasource
_Sink: Any = ray.data.Datasink


def _absolute(path: Any) -> str:
    """Workers have their own working directories."""
    name = system.as_path(path).removeprefix(_LOCAL)
    return name if system.is_url(name) else os.path.abspath(name)


def _on_any_node(paths: Sequence[Any]) -> bool:
    """As in Ray's own readers, a `local://` path is on the driver's machine only."""
    local = {system.as_path(path).startswith(_LOCAL) for path in paths}
    if len(local) > 1:
        raise ValueError(f"Either all paths or none must start with {_LOCAL}, unlike {paths}.")
    return True not in local


def _shards(paths: Sequence[Any]) -> list[str]:
    found = []
    for path in map(_absolute, paths):
        if gfile.isdir(path):
            names = sorted(name for name in gfile.listdir(path) if not name.startswith((".", "_")))
            matches = [gfile.join(path, name) for name in names]
        else:
            matches = [path] if gfile.exists(path) else gfile.glob(path)
        if not matches:
            raise errors.NotFoundError(None, None, f"There are no files at {path}.")
        found += matches
    return found


def _gathered(chunks: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    records: list[bytes] = []
    size = 0
    for chunk in chunks:
        records += chunk
        size += sum(map(len, chunk)) + 16 * len(chunk)
        if size >= _TABLE_BYTES:
            yield records
            records, size = [], 0
    if records:
        yield records


def _read(paths: list[str], compression: str, parse: arrow.Parser, backend: str) -> Iterator[Any]:
    """The same files always give the same tables, so Ray can retry a task and skip what it has."""
    with backends.use(backend), eagerly():
        for path in paths:
            for records in _gathered(reader.read_chunks(path, compression)):
                try:
                    table = parse(records)
                except errors.InvalidArgumentError as error:
                    raise type(error)(None, None, f"In {path}: {error}") from None
                yield table


class _TFRecordDatasource(_Source):  # type: ignore[misc]
    def __init__(self, paths: Sequence[Any], compression: str, parse: arrow.Parser) -> None:
        super().__init__()
        self._distributed, self._paths = _on_any_node(paths), _shards(paths)
        self._sizes = [gfile.stat(path).length for path in self._paths]
        self._settings = compression, parse, backends.current()

    @property
    def supports_distributed_reads(self) -> bool:
        return self._distributed

    def estimate_inmemory_data_size(self) -> int:
        return sum(self._sizes)

    def get_read_tasks(self, parallelism: int, *hints: Any, **more_hints: Any) -> list[Any]:
        tasks = []
        count = min(max(parallelism, 1), len(self._paths))
        for task in range(count):
            part = slice(task * len(self._paths) // count, (task + 1) * len(self._paths) // count)
            paths, size = self._paths[part], sum(self._sizes[part])
            known = BlockMetadata(
                num_rows=None, size_bytes=size, input_files=paths, exec_stats=None
            )
            tasks.append(ray.data.ReadTask(functools.partial(_read, paths, *self._settings), known))
        return tasks


def read_tfrecords(
    paths: Any,
    features: Mapping[str, Any] | None = None,
    *,
    sequence_features: Mapping[str, Any] | None = None,
    tensors: Mapping[str, Any] | None = None,
    compression_type: str | None = None,
    **ray_options: Any,
) -> Any:
    """Return a Ray dataset with a row for each record of some files, patterns or directories.

    `features` is as for `tf.io.parse_example`. With `sequence_features`, the records are
    SequenceExamples and `features` is their context. `tensors` maps the features that hold a
    serialized tensor to their dtypes. With none of these, the one column `record` has the bytes.
    `ray_options` go to `ray.data.read_datasource`.
    """
    parse = arrow.Parser(features or {}, sequence_features or {}, tensors or {})
    paths = paths if isinstance(paths, list | tuple) else [paths]
    source = _TFRecordDatasource(paths, files.compression_name(compression_type), parse)
    return ray.data.read_datasource(source, **ray_options)


class _TFRecordDatasink(_Sink):  # type: ignore[misc]
    def __init__(self, directory: Any, compression: str, serialize: arrow.Serializer) -> None:
        super().__init__()
        self._distributed, self._directory = _on_any_node([directory]), _absolute(directory)
        self._compression, self._serialize = compression, serialize
        self._prefix, self._backend = uuid.uuid4().hex[:12], backends.current()

    @property
    def supports_distributed_writes(self) -> bool:
        return self._distributed

    def write(self, blocks: Iterable[Any], ctx: Any) -> None:
        """A shard gets its name once it is whole, and a retried task replaces it."""
        suffix = {"GZIP": ".gz", "ZLIB": ".zz"}.get(self._compression, "")
        name = f"{self._prefix}-{ctx.task_idx:05d}.tfrecord{suffix}"
        unfinished = gfile.join(self._directory, f".{name}.{uuid.uuid4().hex[:8]}")
        system.make_parent(unfinished)
        try:
            with backends.use(self._backend), TFRecordWriter(unfinished, self._compression) as out:
                for block in map(BlockAccessor.for_block, blocks):
                    for record in self._serialize(block.to_arrow()) if block.num_rows() else ():
                        out.write(record)
            gfile.rename(unfinished, gfile.join(self._directory, name), overwrite=True)
        finally:
            if gfile.exists(unfinished):
                gfile.remove(unfinished)


def write_tfrecords(
    dataset: Any,
    path: Any,
    *,
    sequence_columns: Sequence[str] = (),
    tensors: Mapping[str, Any] | None = None,
    compression_type: str | None = None,
    **ray_options: Any,
) -> None:
    """Add shards to the directory `path`, with an Example for each row of a Ray dataset.

    With `sequence_columns` they are SequenceExamples, and those columns their feature lists.
    `tensors` maps the columns to store as serialized tensors to their dtypes. `ray_options` go to
    `Dataset.write_datasink`.
    """
    compression = TFRecordOptions.get_compression_type_string(compression_type)
    serialize = arrow.Serializer(list(sequence_columns), dict(tensors or {}))
    dataset.write_datasink(_TFRecordDatasink(path, compression, serialize), **ray_options)
