"""A cache in files. As in TensorFlow, it is a checkpoint with a tensor for each part."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from tfcompat import errors
from tfcompat._data import blocks, structure, threads
from tfcompat._data.blocks import Stream
from tfcompat._data.nodes import Node, Step
from tfcompat._data.runs import Run
from tfcompat._files import gfile, system
from tfcompat._graph.apply import invalid
from tfcompat._models import bundle, bundle_writer
from tfcompat._values import nest
from tfcompat._values.specs import TensorSpec
from tfcompat.errors import OpError

_writers: dict[tuple[int, str], Callable[[], bool]] = {}
"""For each cache that is being written, whether the pass has been abandoned."""


def _key(element: int, part: int, parts: int) -> str:
    return f"{element:7}_{part:{len(str(parts - 1))}}"


def _lock(path: str) -> IO[bytes] | None:
    """Open and lock a file; None if a live process has it. The system frees a dead one's lock."""
    import fcntl

    while True:
        with system.translated(path), contextlib.ExitStack() as stack:
            file = stack.enter_context(open(path, "ab"))
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return None
            with contextlib.suppress(FileNotFoundError):  # Its last owner may have removed it.
                if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                    stack.pop_all()
                    return file


@contextlib.contextmanager
def _only_writer(prefix: str) -> Iterator[None]:
    """Refuse a second writer: in this process, and for a local file in any."""
    path, process = system.anchored(f"{prefix}_0.lockfile"), os.getpid()
    refusal = errors.AlreadyExistsError(
        None,
        None,
        f"There appears to be a concurrent caching iterator running: another pass is writing the "
        f"cache {prefix}. Let it end or drop its iterator, and give each dataset its own name.",
    )
    mine = threads.abandonment()
    while (other := _writers.setdefault((process, path), mine)) is not mine:
        if not other():
            raise blocks.to_raise(refusal)
        time.sleep(0.005)  # The thread of a dropped iterator is finishing an element.
    file = None
    try:
        if os.name == "posix" and not system.is_url(path) and not (file := _lock(path)):
            raise blocks.to_raise(refusal)
        yield
    finally:
        if file:
            with file, contextlib.suppress(FileNotFoundError):
                if os.getpid() == process:
                    os.remove(path)
        del _writers[process, path]


@dataclass(eq=False)
class FileCache(Step):
    prefix: Any
    title = "Cache"
    is_repeatable = False

    def check(self) -> None:
        if any(isinstance(leaf, structure.DatasetSpec) for leaf in nest.flatten(self.spec)):
            raise NotImplementedError("A file cannot cache nested datasets. Call cache() alone.")
        # A DataLoader's workers must all get one answer, although one of them may write the cache.
        known = isinstance(self.prefix, np.ndarray)
        self._was_written = known and gfile.exists(f"{system.as_path(self.prefix.item())}.index")

    @property
    def is_stored(self) -> bool:
        return self._was_written

    def size(self) -> int:
        return self.source.cardinality

    def start(self, run: Run) -> Sequence[Node]:
        return []

    def stream(self, run: Run) -> Stream:
        if not self.prefix.item():
            yield from run.read(self.source)
            return
        prefix, specs = system.as_path(self.prefix.item()), structure.part_specs(self.spec)
        resumed, at = run.saved is not None, run.state(done=0, stored=False)
        try:
            if not resumed and not gfile.exists(f"{prefix}.index"):
                with _only_writer(prefix):
                    if not gfile.exists(f"{prefix}.index"):
                        yield from self._write(prefix, specs, run)
                        return
            if at.stored or not resumed:
                at.stored = True
                yield from self._read(prefix, specs, at)
                return
        except blocks.Failed as failed:
            (failure,) = failed.args
        except OpError as error:
            run.end()
            failure = blocks.detached(error)
        else:
            failure = None
        if failure:
            yield failure
        if not run.ended:  # The rest of a pass that cannot be kept.
            yield from run.read(self.source)

    def _read(self, prefix: str, specs: list[TensorSpec], at: Any) -> Stream:
        stored = bundle.Checkpoint(prefix)
        while True:
            keys = [_key(at.done, part, len(specs)) for part in range(len(specs))]
            row = [array for array in map(stored.get, keys) if array is not None]
            if not row and at.done * len(specs) == len(stored):
                return
            if len(row) < len(specs) or not all(
                array.dtype == spec.dtype._numpy and spec.shape.is_compatible_with(array.shape)
                for array, spec in zip(row, specs, strict=True)
            ):
                raise invalid(f"{prefix}.index is not a cache of {self.spec}. Delete it.")
            at.done += 1
            yield blocks.of_row(row)

    def _write(self, prefix: str, specs: list[TensorSpec], run: Run) -> Stream:
        """The files get their names at the end, so a pass that stops or fails leaves none."""
        done = 0
        with bundle_writer.writing(prefix) as add:
            for item in run.read(self.source):
                if isinstance(item, OpError):
                    raise blocks.Failed(item)
                for element, row in enumerate(item.rows(), done):
                    for part, array in enumerate(row):
                        key = _key(element, part, len(specs))
                        add(bundle_writer.Piece(key, array, specs[part].dtype))
                done += item.count
                yield item
