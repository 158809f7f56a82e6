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
from tfcompat._data.nodes import UNKNOWN, Node, Share, Step, array_of, positive
from tfcompat._data.runs import Run
from tfcompat._data.transforms import Map
from tfcompat._graph import batches, spreading
from tfcompat._graph.apply import invalid
from tfcompat._graph.batches import Column
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import arrays, dtypes, nest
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
    return spreading.stacked(column)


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

    def _next_length(self, run: Run) -> int:
        return self.length

    def stream(self, run: Run) -> Stream:
        cursor, errors_count = run.read(self.source), self._errors_count()
        leaves = list(zip(self.leaves, self.source.leaves, strict=True))
        while True:
            pieces: list[Block] = []
            left = length = self._next_length(run)
            failure = None
            while left and (item := cursor.take(left)):
                if isinstance(item, Block):
                    pieces.append(item)
                    left -= item.count
                else:
                    failure = failure or item
                    left = left - 1 if errors_count else 0
            if failure is None and left and (left == length or self.drop_remainder):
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
        for (spec, _), (_, span) in leaves:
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


@dataclass(eq=False)
class Rebatch(Batch):
    """Batches of each of `lengths` in turn."""

    lengths: Any

    def check(self) -> None:
        if (
            isinstance(self.lengths, np.ndarray)
            and not self.lengths.min() >= 0 < self.lengths.max()
        ):
            raise invalid(f"`batch_size` must be greater than zero, not {self.lengths}.")

    def _errors_count(self) -> bool:
        return False

    def _next_length(self, run: Run) -> int:
        at = run.state(done=0)
        at.done += 1
        return int(self.lengths.flat[(at.done - 1) % self.lengths.size])

    def _batch(self, pieces: list[Block], leaves: list[Any]) -> Block:
        if pieces:
            return super()._batch(pieces, leaves)
        parts = structure.part_specs(self.spec)
        return blocks.of_row([arrays.zeros([n or 0 for n in p.shape], p.dtype) for p in parts])

    def size(self) -> int:
        return UNKNOWN

    def pass_on(self, share: Share) -> Share | None:
        return None if share.run or self.drop_remainder else share


@dataclass(eq=False)
class SparseBatch(Batch):
    row_shape: Any
    title = "DenseToSparseBatch"

    def _errors_count(self) -> bool:
        return False

    def _batch(self, pieces: list[Block], leaves: list[Any]) -> Block:
        rows, wanted = batches.items(blocks.join(pieces).columns[0]), self.row_shape
        for row in rows:
            if row.ndim != len(wanted) or ((wanted >= 0) & (row.shape > wanted)).any():
                raise invalid(
                    f"An element has the shape {list(row.shape)}, which does not fit the row shape "
                    f"{wanted.tolist()}."
                )
        indices, values, shape = _sparse(
            [np.indices(row.shape, np.int64).reshape(row.ndim, row.size).T for row in rows],
            [row.ravel() for row in rows],
            [np.where(wanted < 0, row.shape, wanted).astype(np.int64) for row in rows],
        )
        return blocks.of_row([indices, values, shape])


def rebatch(rows: Node, before: Any, lengths: Any, drop: bool) -> Node:
    """`rows` are the elements of batches of the spec `before`."""
    tensor = convert_to_tensor(lengths, dtype_hint=dtypes.int64)
    if not tensor.dtype.is_integer or (tensor.shape.rank or 0) > 1:
        raise ValueError(f"`batch_size` must be an integer, or a vector of them, not {lengths}.")
    lengths = array_of(tensor)
    known = set(lengths.ravel().tolist()) if isinstance(lengths, np.ndarray) else set()
    length = known.pop() if len(known) == 1 else 0
    sizes = [leaf.shape[0] for leaf in nest.flatten(before)]
    whole = length and any(size and not size % length for size in sizes)
    static = static_length(length, drop or bool(whole))
    spec = nest.map_structure(lambda leaf: batched_spec(leaf, static), rows.spec)
    return Rebatch(spec, rows, 0, drop, lengths)


def sparse_batch(source: Node, length: Any, row_shape: Any) -> Node:
    if not isinstance(source.spec, TensorSpec):
        raise TypeError(f"sparse_batch takes elements of one dense tensor, not {source.spec}.")
    shape = TensorShape(
        row_shape
        if isinstance(row_shape, TensorShape)
        else [None if size is None or size == -1 else size for size in row_shape]
    )
    sizes = np.array([-1 if size is None else size for size in shape.as_list()], np.int64)
    spec = SparseTensorSpec([None, *shape], source.spec.dtype)
    return SparseBatch(spec, source, length, False, sizes)
