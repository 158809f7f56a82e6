"""Indexing and slicing ragged tensors."""

from __future__ import annotations

import itertools
from typing import Any

from tfcompat._api.array import creation, indexing, shapes, sizes
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, equal, maximum, minimum
from tfcompat._api.ragged import levels, partitions
from tfcompat._api.ragged.shapes import shape
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.inference import static_value
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import EagerTensor, Tensor

_ALL = slice(None)


def _is_all(key: Any) -> bool:
    return isinstance(key, slice) and key.start is key.stop is key.step is None


def _cut_rows(starts: Tensor, limits: Tensor, key: slice) -> list[Tensor]:
    """The row splits and the values' positions, after each row is cut as Python would."""
    start, stop, step = (
        None if each is None else partitions.as_integers(each, "bounds", starts.dtype)
        for each in (key.start, key.stop, key.step)
    )
    low, high, first, last = starts, limits, starts, limits
    if step is not None:
        back = cast(step < 0, starts.dtype)
        low, high = starts - back, limits - back
        first, last = indexing.where(step < 0, high, low), indexing.where(step < 0, low, high)

    def place(index: Tensor) -> Any:
        return minimum(maximum(indexing.where(index < 0, limits, starts) + index, low), high)

    bounds = first if start is None else place(start), last if stop is None else place(stop)
    return partitions.ranges(*bounds, 1 if step is None else step)


def _inner(value: Any, keys: list[Any]) -> Any:
    """`value[:, *keys]`."""
    if not keys:
        return value
    if not isinstance(value, RaggedTensor):
        return value[(_ALL, *keys)]
    key, *rest = keys
    width = value.uniform_row_length
    if key is None:
        return shapes.expand_dims(_inner(value, rest), 1)
    if _is_all(key):
        return value.with_values(_inner(value.values, rest))
    if isinstance(key, slice):
        splits, positions = _cut_rows(value.row_starts(), value.row_limits(), key)
        if width is not None:
            width = shapes.size(creation.zeros([width], "bool")[key], width.dtype)
        return levels.split_by(
            _inner(indexing.gather(value.values, positions), rest), splits, width
        )
    if width is None:
        raise ValueError("Cannot index into an inner ragged dimension; slice it instead.")
    index = cast(key, width.dtype)
    index = partitions.asserting((index >= -width) & (index < width), "Out of bounds:", index)
    return _inner(indexing.gather(value.values, value.row_starts() + index % width), rest)


def _without_ellipsis(keys: list[Any], rank: int | None) -> list[Any]:
    for at, item in enumerate(keys):
        if item is ...:
            if rank is None:
                raise ValueError("An ellipsis needs the rank of the ragged tensor to be known.")
            if (spare := rank - sum(each is not None for each in keys) + 1) < 0:
                raise IndexError("Too many indices for the ragged tensor.")
            return [*keys[:at], *[_ALL] * spare, *keys[at + 1 :]]
    return keys


def getitem(ragged: RaggedTensor, key: Any) -> Any:
    keys = _without_ellipsis(
        list(key) if isinstance(key, list | tuple) else [key], ragged.shape.rank
    )
    if not keys:
        return ragged
    first, *rest = keys
    if first is None:
        return shapes.expand_dims(ragged[tuple(rest)], 0)
    if _is_all(first):
        return _inner(ragged, rest)
    count = ragged.shape[0]
    if isinstance(first, slice):
        every = creation.range(ragged.nrows())
        rows: Any = indexing.gather(ragged, shapes.reshape(every[first], [-1]))
        return _inner(
            levels.split_by(rows.values, rows.row_splits, ragged.uniform_row_length), rest
        )
    index = int(first) if isinstance(first, EagerTensor) or not is_tensor(first) else None
    if index is not None and count is not None and index >= count:
        raise IndexError(f"Row {index} is out of bounds for {count} rows.")
    row = ragged.values[ragged.row_starts()[first] : ragged.row_limits()[first]]
    return row[tuple(rest)] if rest else row


def reverse(tensor: RaggedTensor, axis: Any) -> Any:
    known = static_value(axis) if isinstance(axis, Tensor) else axis
    listed = known.tolist() if isinstance(axis, Tensor) and known is not None else known
    if not isinstance(listed, list | tuple) or not all(isinstance(each, int) for each in listed):
        raise TypeError("For a ragged tensor, `axis` must be a list of integers, or a constant.")
    axes = {partitions.axis_of(each, tensor.shape.rank) for each in listed}
    steps = (-1 if each in axes else None for each in range(max(axes, default=-1) + 1))
    return tensor[tuple(slice(None, None, step) for step in steps)]


def split(value: RaggedTensor, num_or_size_splits: Any, axis: Any, num: int | None) -> list[Any]:
    if isinstance(num_or_size_splits, int) and num_or_size_splits == 1:
        return [value]
    axis, dtype = partitions.axis_of(axis, value.shape.rank), value.row_splits.dtype
    size = shape(value, dtype)[axis]
    if isinstance(num_or_size_splits, int):
        if num_or_size_splits < 1:
            raise ValueError(f"The number of parts must be at least 1, not {num_or_size_splits}.")
        num_or_size_splits, num = [size // num_or_size_splits] * num_or_size_splits, None
    lengths = partitions.as_integers(num_or_size_splits, "num_or_size_splits")
    if lengths.shape.rank not in (None, 1):
        raise TypeError("`num_or_size_splits` must be an int, or a vector of sizes.")
    if (num := lengths.shape.merge_with([num])[0]) is None:
        raise ValueError("`num` is needed, since the number of sizes is not known.")
    lengths = cast(lengths, dtype)
    fits = reductions.reduce_all(lengths >= 0) & equal(reductions.reduce_sum(lengths), size)
    value = value._asserting(fits, "The sizes do not add up to that of the axis")
    bounds = list(itertools.accumulate((sizes.known(lengths[i]) for i in range(num)), initial=0))
    return [value[(*[_ALL] * axis, slice(a, b))] for a, b in itertools.pairwise(bounds)]
