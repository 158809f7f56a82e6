"""Joining and reshaping ragged tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import creation, indexing, joining, shapes
from tfcompat._api.math.elementwise import cast, on_values
from tfcompat._api.ragged import partitions
from tfcompat._api.ragged.indexing import gather_rows
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import dtypes, nest
from tfcompat._values.dtypes import DType, int32, int64
from tfcompat._values.specs import RAGGED


def _expand_dims(value: Any, axis: int, name: str | None = None) -> Any:
    axis = rules.axis_in(axis, len(value.shape) + 1)
    if not isinstance(value, RaggedTensor):
        return shapes.expand_dims(value, axis)
    if axis > 1:
        return value.with_values(_expand_dims(value.values, axis - 1))
    length, rows = (1, value.nrows()) if axis else (value.nrows(), 1)
    return RaggedTensor.from_uniform_row_length(value, length, rows, validate=False)


def _merged(value: Any, outer: int, inner: int) -> Any:
    if outer == inner:
        return value
    if not isinstance(value, RaggedTensor):
        sizes = shapes.shape(value)
        return shapes.reshape(value, joining.concat([sizes[:outer], [-1], sizes[inner + 1 :]], 0))
    if outer == 0:
        return _merged(value.values, 0, inner - 1)
    if outer > 1:
        return value.with_values(_merged(value.values, outer - 1, inner - 1))
    rows, dtype = value.values, value.row_splits.dtype
    if not isinstance(rows, RaggedTensor):
        rows = RaggedTensor.from_tensor(rows, row_splits_dtype=dtype)
    splits = indexing.gather(rows.row_splits, value.row_splits)
    return _merged(RaggedTensor(rows.values, splits, internal=True), 1, inner - 1)


def _concat(values: Any, axis: int, name: str | None = None) -> Any:
    first = next((each for each in values if isinstance(each, RaggedTensor)), None)
    if first is None:
        return joining.concat(values, axis)
    axis, dtype = rules.axis_in(axis, len(first.shape)), first.row_splits.dtype
    parts = [
        each.with_row_splits_dtype(dtype)
        if isinstance(each, RaggedTensor)
        else RaggedTensor.from_tensor(convert_to_tensor(each, first.dtype), row_splits_dtype=dtype)
        for each in values
    ]
    if axis > 1:
        for part in parts:
            same = partitions.same_splits(first.row_splits, part.row_splits)
            first = first._asserting(same, "The rows differ in length")
        return first.with_values(_concat([part.values for part in parts], axis - 1))
    lengths = [part.row_lengths() for part in parts]
    flat = _concat([part.values for part in parts], 0)
    rows = RaggedTensor.from_row_lengths(flat, joining.concat(lengths, 0), validate=False)
    if axis == 0:
        return rows
    # Row i of every part, then row i + 1 of every part, and so on.
    table = joining.stack(lengths)
    order = joining.transpose(shapes.reshape(creation.range(rows.nrows()), shapes.shape(table)))
    mixed = gather_rows(rows, shapes.reshape(order, [-1]))
    return RaggedTensor.from_row_splits(
        mixed.values, mixed.row_splits[:: len(parts)], validate=False
    )


def stack(values: Any, axis: int = 0, name: str | None = None) -> Any:
    """Join dense or ragged tensors, whose sizes may differ, along a new axis."""
    with name_scope_v1(name, "RaggedConcat"):
        parts = [x if isinstance(x, RaggedTensor) else convert_to_tensor(x) for x in values]
        if rules.axis_in(axis, len(parts[0].shape) + 1):
            raise NotImplementedError("tfcompat stacks ragged tensors along axis 0.")
        if not parts[0].shape.rank:
            return joining.stack(parts)
        stacked = _concat([_one_row(part) for part in parts], 0)
        return stacked.with_row_splits_dtype(int32) if len(parts[0].shape) == 1 else stacked


def _one_row(value: Any) -> RaggedTensor:
    if not isinstance(value, RaggedTensor) and len(value.shape) > 1:
        value = RaggedTensor.from_tensor(value)
    count = value.nrows() if isinstance(value, RaggedTensor) else shapes.size(value, int64)
    return RaggedTensor.from_row_lengths(value, [count], validate=False)


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call `op` with the flat values of ragged arguments, and give its result their rows."""
    ragged = [x for x in nest.flatten((args, kwargs)) if isinstance(x, RaggedTensor)]
    args, kwargs = nest.map_structure(lambda x: getattr(x, "flat_values", x), (args, kwargs))
    result = op(*args, **kwargs)
    return on_values(lambda *_: result, *ragged)


class RaggedShape:
    """What `tf.shape` gives for a ragged tensor: the size of each axis that has one."""

    def __init__(self, ragged: RaggedTensor, dtype: DType) -> None:
        self._ragged, self.dtype, self.rank = ragged, dtype, ragged.shape.rank

    def __getitem__(self, axis: int) -> Any:
        if isinstance(axis, slice):
            raise NotImplementedError("tfcompat gives one size at a time; see bounding_shape().")
        value, index = self._ragged, axis and rules.axis_in(axis, len(self._ragged.shape))
        while index > 1 and isinstance(value, RaggedTensor):
            value, index = value.values, index - 1
        if not isinstance(value, RaggedTensor):
            return shapes.shape(value, self.dtype)[index]
        size = value.uniform_row_length if index else value.nrows()
        if size is None:
            raise ValueError(f"Index {axis} is not uniform: that axis is ragged.")
        return cast(size, self.dtype)


def _shape(input: RaggedTensor, out_type: Any = None, name: str | None = None) -> Any:
    return RaggedShape(input, dtypes.as_dtype(out_type or "int32"))


RAGGED.update(
    concat=_concat, expand_dims=_expand_dims, merge_dims=_merged, shape=_shape, stack=stack
)
