"""The step that joins elements into batches."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._api.ragged.tensor import RaggedTensorSpec
from tfcompat._api.sparse.tensor import SparseTensorSpec
from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import Run, Share, Step, positive
from tfcompat._data.transforms import Map
from tfcompat._graph import batches
from tfcompat._graph.apply import invalid
from tfcompat._graph.batches import Column
from tfcompat._values import nest
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat.plugin import Array


def batched_spec(spec: TypeSpec, length: int | None, splits_dtype: DType | None = None) -> TypeSpec:
    """The spec of a batch. With `splits_dtype`, dense tensors of varying shape become ragged."""
    shape = TensorShape([length]).concatenate(spec.shape)
    if isinstance(spec, structure.DatasetSpec):
        raise NotImplementedError("A dataset of datasets cannot be batched; use flat_map.")
    if isinstance(spec, RaggedTensorSpec):
        return RaggedTensorSpec(shape, spec.dtype, spec.ragged_rank + 1, spec.row_splits_dtype)
    if (
        splits_dtype
        and isinstance(spec, TensorSpec)
        and shape
        and not spec.shape.is_fully_defined()
    ):
        rank = max(axis for axis, size in enumerate(shape) if size is None)
        return RaggedTensorSpec(shape, spec.dtype, rank, splits_dtype)
    return structure.with_shape(spec, shape)


def static_length(length: Any, drop_remainder: bool) -> int | None:
    return length if drop_remainder and isinstance(length, int) and length > 0 else None


def _dense(column: Column) -> Array:
    if not isinstance(column, list):
        return column
    shape = column[0].shape
    for index, array in enumerate(column):
        if array.shape != shape:
            raise invalid(
                f"Cannot batch tensors with different shapes. The first element had the shape "
                f"{list(shape)} and element {index} had {list(array.shape)}. Use padded_batch or "
                "ragged_batch."
            )
    return batches.stack(column)


def _splits(lengths: Any, dtype: DType) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(dtype._numpy)


def _sparse(indices: list[Array], values: list[Array], shapes: list[Array]) -> list[Array]:
    if len(set(map(len, shapes))) > 1:
        raise invalid("Cannot batch sparse tensors of different ranks.")
    owners = np.repeat(np.arange(len(values), dtype=np.int64), list(map(len, values)))
    shape = np.concatenate([[len(values)], batches.stack(shapes).max(axis=0)])
    return [np.column_stack([owners, np.concatenate(indices)]), np.concatenate(values), shape]


def _ragged(spec: RaggedTensorSpec, values: list[Array], *levels: list[Array]) -> list[Array]:
    """A batch of ragged tensors; or of dense ones, whose first dimensions become ragged."""
    lengths: list[Any]
    if levels:
        lengths = [[len(splits) - 1 for splits in levels[0]]]
        lengths += [np.concatenate(list(map(np.diff, level))) for level in levels]
    else:
        rank, shapes = spec.ragged_rank, [array.shape for array in values]
        lengths = [
            np.repeat([shape[axis] for shape in shapes], [math.prod(s[:axis]) for s in shapes])
            for axis in range(rank)
        ]
        if rank > 1:
            values = [v.reshape(math.prod(v.shape[:rank]), *v.shape[rank:]) for v in values]
    if len({array.shape[1:] for array in values}) > 1:
        raise invalid("Cannot batch ragged tensors whose inner dimensions differ.")
    return [np.concatenate(values), *(_splits(each, spec.row_splits_dtype) for each in lengths)]


@dataclass(eq=False)
class Batch(Step):
    length: int
    drop_remainder: bool

    def check(self) -> None:
        positive(batch_size=self.length)

    def _errors_count(self) -> bool:
        """TensorFlow fuses a batch with a map before it. An error then costs that whole batch."""
        source = self.source
        return isinstance(source, Map) and (source.function.repeatable or bool(source.parallel))

    def stream(self, run: Run) -> Stream:
        cursor, errors_count = run.read(self.source), self._errors_count()
        leaves = list(
            zip(nest.flatten(self.spec), structure.by_leaf(self.source.spec), strict=True)
        )
        while True:
            pieces: list[Block] = []
            left, failure = self.length, None
            while left and (item := cursor.take(left)):
                if isinstance(item, Block):
                    pieces.append(item)
                    left -= item.count
                else:
                    failure = failure or item
                    left = left - 1 if errors_count else 0
            if failure is None and (not pieces or (left and self.drop_remainder)):
                return
            try:
                batch = failure or self._batch(pieces, leaves)
            except errors.OpError as error:
                batch = blocks.detached(error)
            yield batch

    def _batch(self, pieces: list[Block], leaves: list[Any]) -> Block:
        if batch := blocks.uncut_batch(pieces):
            return batch
        columns = blocks.join(pieces).columns
        row: list[Array] = []
        for spec, (_, span) in leaves:
            if isinstance(spec, SparseTensorSpec):
                row += _sparse(*map(batches.items, columns[span]))
            elif isinstance(spec, RaggedTensorSpec):
                row += _ragged(spec, *map(batches.items, columns[span]))
            else:
                row += map(_dense, columns[span])
        return blocks.of_row(row, fresh=len(pieces) > 1 or pieces[0].fresh)

    def size(self) -> int:
        size = self.source.cardinality
        if size < 0:
            return size
        return size // self.length if self.drop_remainder else -(-size // self.length)

    def pass_on(self, share: Share) -> Share | None:
        if share.run or self.drop_remainder or self.cardinality >= 0:  # Keep the number of batches.
            return share._replace(run=(share.run or 1) * self.length)
        return share
