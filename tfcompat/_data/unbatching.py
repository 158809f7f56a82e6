"""The step that takes batches apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tfcompat import errors
from tfcompat._api.ragged.tensor import RaggedTensorSpec
from tfcompat._api.sparse.tensor import SparseTensorSpec
from tfcompat._data import blocks, structure
from tfcompat._data.blocks import Block, Row, Stream
from tfcompat._data.nodes import UNKNOWN, Node, Separable, Share
from tfcompat._data.runs import Run
from tfcompat._data.sources import Single
from tfcompat._graph import batches
from tfcompat._graph.apply import invalid
from tfcompat._graph.batches import Column
from tfcompat._values import nest
from tfcompat._values.ragged_value import split_rows
from tfcompat._values.specs import TypeSpec
from tfcompat.plugin import Array


def unbatched_spec(spec: TypeSpec) -> TypeSpec:
    if spec.shape.rank == 0:
        raise ValueError("Cannot unbatch an input with scalar components.")
    if isinstance(spec, RaggedTensorSpec) and spec.ragged_rank:
        rank = spec.ragged_rank - 1
        return RaggedTensorSpec(spec.shape[1:], spec.dtype, rank, spec.row_splits_dtype)
    return structure.with_shape(spec, spec.shape[1:])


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


def _rows_in(spec: TypeSpec, parts: Row) -> int:
    if isinstance(spec, SparseTensorSpec):
        return int(parts[2][0])
    if isinstance(spec, RaggedTensorSpec) and spec.ragged_rank:
        return len(parts[1]) - 1
    return len(parts[0]) if parts and parts[0].ndim else UNKNOWN


@dataclass(eq=False)
class Unbatch(Separable):
    @property
    def title(self) -> str:
        return "TensorSlice" if isinstance(self.source, Single) else "Unbatch"

    @property
    def drains(self) -> bool:
        return not isinstance(self.source, Single)

    def stream(self, run: Run) -> Stream:
        leaves, at = self.source.leaves, run.state(done=0)
        single = self.source if isinstance(self.source, Single) else None
        for row in [single.row] if single else blocks.rows_of(run.read(self.source)):
            item = row if isinstance(row, errors.OpError) else _unbatched(leaves, row)
            if isinstance(item, errors.OpError):
                yield item
                continue
            fitting = (
                item.count * blocks.BLOCK_BYTES // (sum(map(batches.weight, item.columns)) + 1)
            )
            length = min(max(fitting, 1), blocks.MOST_ELEMENTS)
            for start in range(at.done, item.count, length):
                at.done = start + length
                yield item.cut(start, start + length)
            at.done = 0

    def size(self) -> int:
        size = self.source.cardinality
        if size < 0:
            return size
        lengths = {leaf.shape[0] for leaf in nest.flatten(self.source.spec)} - {None}
        if isinstance(self.source, Single) and not lengths:  # Its spec was made in a graph.
            leaf, span = self.source.leaves[0]
            return _rows_in(leaf, self.source.row[span])
        return size * int(lengths.pop()) if lengths else UNKNOWN

    def pass_on(self, share: Share) -> Share | None:
        if 0 <= self.source.cardinality < share.workers:  # Too few to go round.
            return None
        return super().pass_on(share)


def unbatch(source: Node) -> Node:
    spec = nest.map_structure(unbatched_spec, source.spec)
    lengths = {leaf.shape[0] for leaf in nest.flatten(source.spec)} - {None}
    if len(lengths) > 1:
        raise ValueError(f"The first dimensions must be equal, but are {sorted(lengths)}.")
    return Unbatch(spec, source)
