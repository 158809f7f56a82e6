"""Batches whose elements are padded to one shape."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._data import blocks, structure
from tfcompat._data.batching import Batch, static_length
from tfcompat._data.blocks import Block
from tfcompat._data.nodes import Node, array_of
from tfcompat._graph.apply import invalid
from tfcompat._graph.batches import Column
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import value_as_shape
from tfcompat._values import arrays, nest
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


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
