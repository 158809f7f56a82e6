"""A cache in files. As in TensorFlow, it is a checkpoint with a tensor for each part."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import Run, Step
from tfcompat._files import gfile, system
from tfcompat._graph.apply import invalid
from tfcompat._models import bundle, bundle_writer
from tfcompat._values import nest
from tfcompat._values.specs import TensorSpec
from tfcompat.errors import OpError


def _key(element: int, part: int, parts: int) -> str:
    return f"{element:7}_{part:{len(str(parts - 1))}}"


@dataclass(eq=False)
class FileCache(Step):
    prefix: Any
    title = "Cache"

    def check(self) -> None:
        if not all(isinstance(leaf, TensorSpec) for leaf in nest.flatten(self.spec)):
            raise NotImplementedError(
                "tfcompat caches only dense tensors in a file. Call cache() with no file."
            )

    def size(self) -> int:
        return self.source.size()

    def stream(self, run: Run) -> Stream:
        if not self.prefix.item():
            yield from self.source.stream(run)
            return
        prefix, specs = system.as_path(self.prefix.item()), structure.part_specs(self.spec)
        try:
            if gfile.exists(f"{prefix}.index"):
                yield from self._read(prefix, specs)
            else:
                yield from self._write(prefix, specs, run)
        except OpError as error:
            yield error

    def _read(self, prefix: str, specs: list[TensorSpec]) -> Stream:
        stored = bundle.Checkpoint(prefix)
        for element in itertools.count():
            keys = [_key(element, part, len(specs)) for part in range(len(specs))]
            row = [array for array in map(stored.get, keys) if array is not None]
            if not row and element * len(specs) == len(stored):
                return
            if len(row) < len(specs) or not all(
                array.dtype == spec.dtype._numpy and spec.shape.is_compatible_with(array.shape)
                for array, spec in zip(row, specs, strict=True)
            ):
                raise invalid(f"{prefix}.index is not a cache of {self.spec}. Delete it.")
            yield blocks.of_row(row)

    def _write(self, prefix: str, specs: list[TensorSpec], run: Run) -> Stream:
        """The files get their names at the end, so a pass that stops early leaves none."""
        done = 0
        with bundle_writer.writing(prefix) as add:
            for item in self.source.stream(run):
                if isinstance(item, Block):
                    for element, row in enumerate(item.rows(), done):
                        for part, array in enumerate(row):
                            key = _key(element, part, len(specs))
                            add(bundle_writer.Piece(key, array, specs[part].dtype))
                    done += item.count
                yield item
