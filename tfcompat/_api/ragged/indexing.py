"""Picking from ragged tensors: indices, slices and gathers."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import indexing, shapes
from tfcompat._api.math.elementwise import cast, clip_by_value, on_values
from tfcompat._api.ragged import partitions
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values.specs import RAGGED
from tfcompat._values.tensor import Tensor


def gather_rows(values: Any, positions: Tensor) -> Any:
    """The rows at `positions` of a dense or ragged tensor."""
    if not isinstance(values, RaggedTensor):
        return indexing.gather(values, positions)
    starts = indexing.gather(values.row_starts(), positions)
    splits, inner = partitions.ranges(starts, indexing.gather(values.row_limits(), positions))
    return RaggedTensor(gather_rows(values.values, inner), splits, internal=True)


def _gather(params: Any, indices: Any, axis: Any) -> Any:
    if not isinstance(indices, RaggedTensor):
        indices = convert_to_tensor(indices)
    if axis != 0 or (not isinstance(indices, RaggedTensor) and indices.shape.rank not in (0, 1)):
        raise NotImplementedError(
            "tfcompat gathers ragged rows along axis 0, by a scalar, a vector or ragged indices."
        )
    if indices.shape.rank == 0:
        return params[indices]
    return on_values(lambda positions: gather_rows(params, positions), indices)


def _slice_rows(starts: Tensor, limits: Tensor, key: Any) -> tuple[Tensor, Tensor]:
    """The starts and limits of rows after each is cut by the slice `key`."""
    if not isinstance(key, slice):
        raise ValueError("Cannot index into an inner ragged dimension; slice it instead.")
    if key.step not in (None, 1):
        raise NotImplementedError(
            "tfcompat slices an inner ragged dimension with a step of 1 only."
        )

    def bound(index: Any, default: Tensor) -> Any:
        if index is None:
            return default
        index = cast(index, starts.dtype)
        return clip_by_value(indexing.where(index < 0, limits, starts) + index, starts, limits)

    return bound(key.start, starts), bound(key.stop, limits)


def _without_ellipsis(keys: tuple[Any, ...], rank: int) -> tuple[Any, ...]:
    for at, item in enumerate(keys):
        if item is ...:
            spare = rank - sum(each is not None for each in keys) + 1
            return (*keys[:at], *[slice(None)] * spare, *keys[at + 1 :])
    return keys


def _getitem(ragged: RaggedTensor, key: Any) -> Any:
    keys = key if isinstance(key, tuple) else (key,)
    if any(item is ... for item in keys[:2]):  # A later one is left to the values.
        keys = _without_ellipsis(keys, len(ragged.shape))
    if not keys:
        return ragged
    first, *rest = keys
    if first is None:
        return shapes.expand_dims(ragged[tuple(rest)], 0)
    if rest and rest[0] is None:
        return shapes.expand_dims(ragged[(first, *rest[1:])], int(isinstance(first, slice)))
    rows = ragged.shape[0]
    if isinstance(first, int) and rows is not None and not -rows <= first < rows:
        raise IndexError(f"Row {first} is out of bounds for {rows} rows.")
    starts, limits = ragged.row_splits[:-1][first], ragged.row_splits[1:][first]
    if not isinstance(first, slice):
        row = ragged.values[starts:limits]
        return row[tuple(rest)] if rest else row
    if rest:
        starts, limits = _slice_rows(starts, limits, rest[0])
    splits, positions = partitions.ranges(starts, limits)
    values = gather_rows(ragged.values, positions)
    result = RaggedTensor(values[(slice(None), *rest[1:])] if rest[1:] else values, splits, True)
    result._uniform = None if rest else ragged.uniform_row_length
    return result


def _gather_form(
    params: Any,
    indices: Any,
    validate_indices: None = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Any:
    return _gather(params, indices, axis or batch_dims)


RAGGED.update(gather=_gather_form, getitem=_getitem)
