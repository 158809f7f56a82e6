"""The steps that join elements into batches, and take them apart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Column, Cursor, Row, Stream
from tfcompat._data.nodes import UNKNOWN, Node, Run, Separable, Share, Step, array_of, positive
from tfcompat._data.transforms import Map
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import value_as_shape
from tfcompat._ops.ragged import RaggedTensorSpec
from tfcompat._ops.ragged_value import split_rows
from tfcompat._ops.sparse import SparseTensorSpec
from tfcompat._values import arrays, nest
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat._values.tensor import Tensor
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


def unbatched_spec(spec: TypeSpec) -> TypeSpec:
    if spec.shape.rank == 0:
        raise ValueError("Cannot unbatch an input with scalar components.")
    if isinstance(spec, RaggedTensorSpec) and spec.ragged_rank:
        rank = spec.ragged_rank - 1
        return RaggedTensorSpec(spec.shape[1:], spec.dtype, rank, spec.row_splits_dtype)
    return structure.with_shape(spec, spec.shape[1:])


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
    return blocks.stack(column)


def _splits(lengths: Any, dtype: DType) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(dtype._numpy)


def _sparse(indices: list[Array], values: list[Array], shapes: list[Array]) -> list[Array]:
    if len(set(map(len, shapes))) > 1:
        raise invalid("Cannot batch sparse tensors of different ranks.")
    owners = np.repeat(np.arange(len(values), dtype=np.int64), list(map(len, values)))
    shape = np.concatenate([[len(values)], blocks.stack(shapes).max(axis=0)])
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
        cursor, errors_count = Cursor(self.source.stream(run)), self._errors_count()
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
                yield failure or self._batch(pieces, leaves)
            except errors.OpError as error:
                yield error

    def _batch(self, pieces: list[Block], leaves: list[Any]) -> Block:
        columns = blocks.join(pieces).columns
        row: list[Array] = []
        for spec, (_, span) in leaves:
            if isinstance(spec, SparseTensorSpec):
                row += _sparse(*map(blocks.items, columns[span]))
            elif isinstance(spec, RaggedTensorSpec):
                row += _ragged(spec, *map(blocks.items, columns[span]))
            else:
                row += map(_dense, columns[span])
        return blocks.of_row(row, fresh=len(pieces) > 1 or pieces[0].fresh)

    def size(self) -> int:
        size = self.source.size()
        if size < 0:
            return size
        return size // self.length if self.drop_remainder else -(-size // self.length)

    def split(self, share: Share) -> Node:
        if share.run or self.drop_remainder or self.size() >= 0:  # Keep the number of batches.
            share = share._replace(run=(share.run or 1) * self.length)
        return self.split_source(share)


@dataclass(eq=False)
class PaddedBatch(Batch):
    shapes: list[Any]
    """For each part, its sizes, with -1 for the batch's largest."""
    paddings: list[Any]

    def _errors_count(self) -> bool:
        return False

    def _batch(self, pieces: list[Block], leaves: list[Any]) -> Block:
        columns = blocks.join(pieces).columns
        return blocks.of_row(list(map(_padded, columns, self.shapes, self.paddings)), fresh=True)


def _padded(column: Column, wanted: Array, padding: Array) -> Array:
    shapes = [array.shape for array in column] if isinstance(column, list) else [column.shape[1:]]
    if set(map(len, shapes)) != {len(wanted)}:
        raise invalid(f"All elements in a batch must have the rank of {wanted.tolist()}.")
    found = np.array(shapes, np.int64)
    largest = found.max(axis=0)
    sizes = np.where(wanted < 0, largest, wanted)
    if (largest > sizes).any():
        message = (
            f"Cannot pad elements of up to {largest.tolist()} to the smaller {sizes.tolist()}."
        )
        raise errors.DataLossError(None, None, message)
    shape, width = [len(column), *sizes.tolist()], padding.itemsize
    if math.prod(shape) * width > limits.get().fill_bytes:
        try:
            limits._check_fill("Padding the batch", shape, sum(a.nbytes for a in column), width)
        except ValueError as error:
            raise invalid(str(error)) from None
    batch = np.empty(shape, padding.dtype)
    batch[...] = padding
    if not isinstance(column, list):
        batch[tuple(map(slice, column.shape))] = column
    elif len(sizes) == 1:
        batch[np.arange(sizes[0]) < found] = np.concatenate(column)
    else:
        for index, array in enumerate(column):
            corner: tuple[Any, ...] = (index, *map(slice, array.shape), ...)
            batch[corner] = array
    return batch


def _padded_shape(spec: TypeSpec, given: Any) -> tuple[TensorShape, Any]:
    """The static shape that a part is padded to, and its sizes."""
    if isinstance(given, int | np.integer):
        given = [given]
    if isinstance(given, list | tuple) and any(isinstance(size, Tensor) for size in given):
        given = convert_to_tensor([-1 if size is None else size for size in given], None, "int64")
    if isinstance(given, Tensor):
        shape, sizes = value_as_shape(given), array_of(given)
    else:
        if given is None or not TensorShape(given if isinstance(given, TensorShape) else []):
            raise ValueError(f"You must provide `padded_shapes`: the rank of {spec} is unknown.")
        sizes = np.array([-1 if size is None else int(size) for size in given], np.int64)
        shape = TensorShape([None if size < 0 else size for size in sizes.tolist()])
    if (
        shape
        and spec.shape
        and not (
            len(shape) == len(spec.shape)
            and all(
                None in pair or pair[0] >= pair[1] for pair in zip(shape, spec.shape, strict=True)
            )
        )
    ):
        raise ValueError(f"The padded shape {shape} is not compatible with the shape {spec.shape}.")
    return shape, sizes


def _padding(spec: TypeSpec, given: Any) -> Any:
    if given is None:
        return arrays.zeros((), spec.dtype)
    tensor = convert_to_tensor(given, dtype_hint=spec.dtype)
    if tensor.shape.rank:
        raise ValueError(f"A padding value must be a scalar, but has the shape {tensor.shape}.")
    if tensor.dtype is not spec.dtype:
        raise TypeError(f"A padding value is {tensor.dtype.name}, but pads {spec.dtype.name}.")
    return array_of(tensor)


def padded_batch(source: Node, length: Any, shapes: Any, values: Any, drop: bool) -> Node:
    specs = nest.flatten(source.spec)
    for spec in specs:
        if not isinstance(spec, TensorSpec):
            raise TypeError(
                f"padded_batch takes dense tensors, not {spec}. Use batch, or make them dense."
            )
    given = (
        [s.shape for s in specs] if shapes is None else structure.leaves_like(source.spec, shapes)
    )
    static, sizes = zip(*map(_padded_shape, specs, given), strict=True)
    values = (
        structure.leaves_like(source.spec, values)
        if nest.is_nested(values)
        else [values] * len(specs)
    )
    first = TensorShape([static_length(length, drop)])
    leaves = [
        TensorSpec(first.concatenate(s), spec.dtype) for s, spec in zip(static, specs, strict=True)
    ]
    spec = nest.pack_sequence_as(source.spec, leaves)
    return PaddedBatch(spec, source, length, drop, list(sizes), list(map(_padding, specs, values)))


def static_length(length: Any, drop_remainder: bool) -> int | None:
    return length if drop_remainder and isinstance(length, int) and length > 0 else None


def _unbatch_sparse(indices: Array, values: Array, shape: Array) -> list[Column]:
    order = np.argsort(indices[:, 0], kind="stable")
    bounds = np.searchsorted(indices[order, 0], np.arange(shape[0] + 1))
    shapes = np.broadcast_to(shape[1:], (shape[0], len(shape) - 1))
    return [split_rows(indices[order, 1:], bounds), split_rows(values[order], bounds), shapes]


def _unbatch_ragged(values: Array, bounds: Array, *levels: Array) -> list[Column]:
    columns: list[Column] = []
    for splits in levels:
        spans = zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)
        columns.append([splits[start : stop + 1] - splits[start] for start, stop in spans])
        bounds = splits[bounds]
    return [split_rows(values, bounds), *columns]


def _unbatched(leaves: Sequence[tuple[TypeSpec, slice]], row: Row) -> Block | errors.OpError:
    columns: list[Column] = []
    for spec, span in leaves:
        if isinstance(spec, SparseTensorSpec):
            columns += _unbatch_sparse(*row[span])
        elif isinstance(spec, RaggedTensorSpec) and spec.ragged_rank:
            columns += _unbatch_ragged(*row[span])
        elif any(not array.ndim for array in row[span]):
            return invalid("Cannot unbatch a scalar.")
        else:
            columns += row[span]
    lengths = sorted(set(map(len, columns)))
    if len(lengths) > 1:
        return invalid(f"All components must have the same first dimension, but have {lengths}.")
    return Block(lengths[0], columns)


@dataclass(eq=False)
class Unbatch(Separable):
    def stream(self, run: Run) -> Stream:
        leaves = structure.by_leaf(self.source.spec)
        for row in blocks.rows_of(self.source.stream(run)):
            item = row if isinstance(row, errors.OpError) else _unbatched(leaves, row)
            if isinstance(item, errors.OpError):
                yield item
                continue
            fitting = item.count * blocks.BLOCK_BYTES // (sum(map(blocks.weight, item.columns)) + 1)
            length = min(max(fitting, 1), blocks.MOST_ELEMENTS)
            for start in range(0, item.count, length):
                yield item.cut(start, start + length)

    def size(self) -> int:
        size = self.source.size()
        lengths = {leaf.shape[0] for leaf in nest.flatten(self.source.spec)} - {None}
        if not lengths:
            return UNKNOWN
        return size if size < 0 else size * int(lengths.pop())

    def split(self, share: Share) -> Node:
        if 0 <= self.source.size() < share.workers:  # Too few to go round.
            return Node.split(self, share)
        return super().split(share)


def unbatch(source: Node) -> Node:
    spec = nest.map_structure(unbatched_spec, source.spec)
    lengths = {leaf.shape[0] for leaf in nest.flatten(source.spec)} - {None}
    if len(lengths) > 1:
        raise ValueError(f"The first dimensions must be equal, but are {sorted(lengths)}.")
    return Unbatch(spec, source)
