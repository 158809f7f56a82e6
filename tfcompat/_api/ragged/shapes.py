"""The shapes of ragged tensors: reading them, changing them, and making tensors that have them."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, expansion, indexing, joining, shapes
from tfcompat._api.dispatch import CompositeShape
from tfcompat._api.math.elementwise import cast, equal
from tfcompat._api.ragged import broadcasting, levels, partitions
from tfcompat._api.ragged.tensor import RaggedTensor, count_of, dense_or_ragged
from tfcompat._graph.inference import static_value
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor


class DynamicRaggedShape(CompositeShape):
    """What `tf.shape` gives for a ragged tensor. An index gives the size of a uniform axis."""

    def __init__(self, example: Any, dtype: DType) -> None:
        """`example` is a dense or ragged tensor of this shape."""
        self._example, self.dtype, self.rank = example, dtype, example.shape.rank
        self.num_row_partitions: int = getattr(example, "ragged_rank", 0)

    @property
    def inner_shape(self) -> Tensor:
        """The shape of the flat values."""
        return shapes.shape(getattr(self._example, "flat_values", self._example), self.dtype)

    @property
    def inner_rank(self) -> Any:
        return self.inner_shape.shape[0]

    def _holding(self, flat_values: Tensor) -> Any:
        if not self.num_row_partitions:
            return flat_values
        return self._example.with_row_splits_dtype(self.dtype).with_flat_values(flat_values)

    def is_uniform(self, axis: int) -> bool:
        axis = partitions.axis_of(axis, self.rank)
        if not 0 < axis <= self.num_row_partitions:
            return True
        return self._example._levels[axis - 1].uniform_row_length is not None

    def static_lengths(self, ragged_lengths: bool = True) -> list[Any]:
        """Each axis's size, or a ragged one's row lengths; None where they are not known."""
        sizes: list[Any] = self._example.shape.as_list()
        for axis, level in enumerate(getattr(self._example, "_levels", ()), 1):
            if ragged_lengths and not self.is_uniform(axis):
                splits = static_value(level.row_splits)
                sizes[axis] = None if splits is None else tuple((splits[1:] - splits[:-1]).tolist())
        return sizes

    def __getitem__(self, axis: Any) -> Any:
        if isinstance(axis, slice):
            return self._sliced(*axis.indices(levels.rank_of(self._example)))
        if self.rank is not None and not -self.rank <= axis < self.rank:
            raise IndexError(f"The index {axis} is out of range for the rank {self.rank}.")
        axis, depth = partitions.axis_of(axis, self.rank), self.num_row_partitions
        if not self.is_uniform(axis):
            raise ValueError(f"Index {axis} is not uniform: that axis is ragged.")
        if 0 < axis <= depth:
            return cast(self._example._levels[axis - 1].uniform_row_length, self.dtype)
        return self.inner_shape[axis - depth] if axis else count_of(self._example, self.dtype)

    def _sliced(self, start: int, stop: int, step: int) -> DynamicRaggedShape:
        if step != 1:
            raise IndexError("Cannot stride through a shape.")
        if start or stop < 2 or not self.num_row_partitions:
            sizes = cast([self[axis] for axis in range(start, stop)], self.dtype)
            return DynamicRaggedShape(creation.zeros(sizes, dtypes.bool), self.dtype)
        *outer, last = self._example._levels[: stop - 1]
        inner = self.inner_shape[1 : max(stop - self.num_row_partitions, 1)]
        sizes = joining.concat([[count_of(last.values, self.dtype)], inner], 0)
        example = last.with_values(creation.zeros(sizes, dtypes.bool))
        for level in reversed(outer):
            example = level.with_values(example)
        return DynamicRaggedShape(example, self.dtype)

    def __repr__(self) -> str:
        lengths = self.static_lengths() if self.rank is not None else [...]
        return (
            f"<DynamicRaggedShape lengths={lengths} num_row_partitions={self.num_row_partitions}>"
        )


def shape(input: RaggedTensor, out_type: Any) -> DynamicRaggedShape:
    return DynamicRaggedShape(input, dtypes.as_dtype(out_type or dtypes.int32))


def size(input: RaggedTensor, out_type: Any) -> Tensor:
    return shapes.size(input.flat_values, out_type)


def rank(input: RaggedTensor) -> Any:
    return shapes.rank(input.flat_values) + input.ragged_rank


def reshape(tensor: Any, shape: Any) -> Any:
    flat = getattr(tensor, "flat_values", tensor)
    if isinstance(shape, DynamicRaggedShape):
        return shape._holding(shapes.reshape(flat, shape.inner_shape))
    return shapes.reshape(flat, shape)


def fill(dims: DynamicRaggedShape, value: Any, layout: None) -> Any:
    return dims._holding(creation.fill(dims.inner_shape, value, layout=layout))


def zeros(shape: DynamicRaggedShape, dtype: Any, layout: None = None) -> Any:
    return shape._holding(creation.zeros(shape.inner_shape, dtype, layout=layout))


def ones(shape: DynamicRaggedShape, dtype: Any, layout: None) -> Any:
    return shape._holding(creation.ones(shape.inner_shape, dtype, layout=layout))


def _example(shape: Any, dtype: DType) -> Any:
    if not isinstance(shape, DynamicRaggedShape):
        return creation.zeros(shape, dtypes.bool)
    example = zeros(shape, dtypes.bool)
    return example.with_row_splits_dtype(dtype) if shape.num_row_partitions else example


def _stretched(value: Any, example: Any) -> Any:
    def dense(value: Any, example: Any) -> Tensor:
        sizes = shapes.broadcast_dynamic_shape(shapes.shape(value), shapes.shape(example))
        return expansion.broadcast_to(value, sizes)

    if isinstance(value, RaggedTensor) or isinstance(example, RaggedTensor):
        return broadcasting.elementwise(dense, [value, example])
    return dense(value, example)


def broadcast_to(input: Any, shape: Any) -> Any:
    if not isinstance(shape, DynamicRaggedShape):
        raise ValueError("A ragged tensor is broadcast only to what tf.shape gives for another.")
    input = dense_or_ragged(input)
    example = _example(
        shape, input.row_splits.dtype if isinstance(input, RaggedTensor) else shape.dtype
    )
    if levels.rank_of(input) > levels.rank_of(example):
        raise ValueError(f"Cannot broadcast the shape {input.shape} to the rank {shape.rank}.")
    result = _stretched(input, example)
    flat = getattr(result, "flat_values", result)
    fits = equal(shapes.size(flat), shapes.size(example))
    flat = partitions.asserting(fits, "The tensor is larger than the shape", flat)
    return result.with_flat_values(flat) if isinstance(result, RaggedTensor) else flat


def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> DynamicRaggedShape:
    dtype = (shape_x if isinstance(shape_x, DynamicRaggedShape) else shape_y).dtype
    return DynamicRaggedShape(_stretched(_example(shape_x, dtype), _example(shape_y, dtype)), dtype)


def expand_dims(input: Any, axis: Any) -> Any:
    if not isinstance(input, RaggedTensor):
        return shapes.expand_dims(input, axis)
    axis = partitions.axis_of(axis, input.shape.rank and input.shape.rank + 1)
    if axis > 1:
        return input.with_values(expand_dims(input.values, axis - 1))
    length, count = (1, input.nrows()) if axis else (input.nrows(), 1)
    return RaggedTensor.from_uniform_row_length(input, length, count, validate=False)


def squeeze(input: RaggedTensor, axis: Any) -> Any:
    if axis is None:
        raise ValueError("Squeezing a ragged tensor needs an axis.")
    listed = axis if isinstance(axis, list | tuple) else [axis]
    if not all(isinstance(each, int) for each in listed):
        raise TypeError(f"`axis` must be an integer or a list of them, not {axis!r}.")
    result = input
    for each in sorted(
        {partitions.axis_of(each, input.shape.rank) for each in listed}, reverse=True
    ):
        result = _squeezed(result, each)
    return result


def _squeezed(value: Any, axis: int) -> Any:
    if not isinstance(value, RaggedTensor):
        return shapes.squeeze(value, axis)
    if axis > 1:
        return value.with_values(_squeezed(value.values, axis - 1))
    single = equal(value.row_lengths(axis), 1)
    flat = partitions.asserting(single, "The axis cannot be squeezed", value.flat_values)
    return value.with_flat_values(flat).values


def merge_dims(value: Any, outer: int, inner: int) -> Any:
    if outer == inner:
        return value
    if not isinstance(value, RaggedTensor):
        sizes = shapes.shape(value)
        return shapes.reshape(value, joining.concat([sizes[:outer], [-1], sizes[inner + 1 :]], 0))
    if outer == 0:
        return merge_dims(value.values, 0, inner - 1)
    if outer > 1:
        return value.with_values(merge_dims(value.values, outer - 1, inner - 1))
    rows = levels.as_rows(value.values, value.row_splits.dtype)
    splits = indexing.gather(rows.row_splits, value.row_splits)
    return merge_dims(levels.split_by(rows.values, splits), 1, inner - 1)
