"""Picking from ragged tensors: by indices, by masks and by partitions."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, indexing, joining, shapes, sizes
from tfcompat._api.math import sorting
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged import broadcasting, levels, partitions
from tfcompat._api.ragged.flat import map_flat_values
from tfcompat._api.ragged.tensor import RaggedTensor, count_of, dense_or_ragged
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType


def _rows(params: Any, indices: Any) -> Any:
    if isinstance(indices, RaggedTensor):
        return indices.with_values(_rows(params, indices.values))
    if not isinstance(params, RaggedTensor):
        return indexing.gather(params, indices)
    depth = levels.rank_of(indices) + params.ragged_rank - 1
    parts = list(params.nested_row_splits), params.flat_values, indices
    *nested, result = apply_all("RaggedGather", *parts, OUTPUT_RAGGED_RANK=depth)
    for splits in reversed(nested):
        result = levels.split_by(result, splits)  # type: ignore[assignment]
    return result


def _gather(params: Any, indices: Any, axis: int, batch: int, dtype: DType) -> Any:
    if not isinstance(params, RaggedTensor) and not isinstance(indices, RaggedTensor):
        return indexing.gather(params, indices, axis=axis, batch_dims=batch)
    if axis == 0:
        return _rows(params, indices)
    params.shape[:batch].assert_is_compatible_with(indices.shape[:batch])
    rows = levels.as_rows(params, dtype)
    if batch > 1:
        inner = levels.as_rows(indices, dtype)
        mixed = rows is not params or inner is not indices
        if mixed and (rows.uniform_row_length is None or inner.uniform_row_length is None):
            raise ValueError("A batch axis is ragged in one argument and dense in the other.")
        return rows.with_values(_gather(rows.values, inner.values, axis - 1, batch - 1, dtype))
    if axis > 1:
        own = _rows(indices, rows.value_rowids()) if batch else indices
        return rows.with_values(_gather(rows.values, own, axis - 1, batch, dtype))
    starts = cast(rows.row_starts(), indices.dtype)
    column = shapes.reshape(starts, [-1] + [1] * (levels.rank_of(indices) - batch))
    column.set_shape(starts.shape.concatenate(column.shape[1:]))
    return _rows(rows.values, indices + column)


def gather(params: Any, indices: Any, validate_indices: None, axis: Any, batch_dims: int) -> Any:
    (params, indices), dtype = levels.matched([params, indices])
    if batch_dims and batch_dims != indices.shape.rank:
        batch_dims = partitions.axis_of(batch_dims, indices.shape.rank)
    axis = partitions.axis_of(batch_dims if axis is None else axis, params.shape.rank)
    if axis < batch_dims:
        raise ValueError(f"`axis`, {axis}, must be at least `batch_dims`, {batch_dims}.")
    return _gather(params, indices, axis, batch_dims, dtype)


def batch_gather(params: Any, indices: Any) -> Any:
    return gather(params, indices, None, None, -1)


def gather_nd(params: Any, indices: Any, batch_dims: int, bad_indices_policy: str) -> Any:
    if batch_dims != 0 or bad_indices_policy not in ("", "DEFAULT"):
        raise ValueError("With ragged tensors, gather_nd takes no batch_dims and no policy.")
    (params, indices), dtype = levels.matched([params, indices])
    rank, flat = levels.rank_of(indices), getattr(indices, "flat_values", indices)
    if flat.shape.rank < 1 + (flat is not indices) or indices.shape[-1] is None:
        raise ValueError("The last axis of `indices` must be dense, and of a known size.")
    if rank > 2:
        rows = levels.as_rows(indices, dtype, rank - 2) if flat is indices else indices
        found = indexing.gather_nd(params, rows.flat_values)
        if flat is indices and not isinstance(found, RaggedTensor):
            return sizes.respliced(found, 0, 1, [sizes.size_at(flat, a) for a in range(rank - 1)])
        return rows.with_flat_values(found)
    if not indices.shape[-1]:
        copies = creation.zeros(shapes.shape(indices)[:-1], dtype)
        return _rows(shapes.expand_dims(params, 0), copies) if rank > 1 else params
    if indices.shape[-1] == 1:
        return _rows(params, shapes.reshape(indices, [-1]))
    position, *rest = joining.unstack(cast(indices, dtype), axis=-1)
    while rest and isinstance(params, RaggedTensor):
        position, params = (
            indexing.gather(params.row_starts(), position) + rest.pop(0),
            params.values,
        )
    if rest:
        return indexing.gather_nd(params, joining.stack([position, *rest], -1))
    return _rows(params, position)


def _masked(data: Any, mask: Any, dtype: DType) -> Any:
    if levels.rank_of(mask) == 1:
        if not isinstance(data, RaggedTensor):
            return indexing.boolean_mask(data, mask)
        fits = partitions.same(data.nrows(), shapes.size(mask))
        mask = partitions.asserting(fits, "The mask must have an entry for each row:", mask)
        return _rows(data, indexing.where(mask)[:, 0])
    mask = levels.as_rows(mask, dtype)
    data = levels.as_rows(data, dtype)
    splits = levels.checked_alike(mask, [data]).row_splits
    if len(mask.shape) == 2:
        splits = indexing.gather(partitions.splits_from_lengths(cast(mask.values, dtype)), splits)
    return levels.split_by(_masked(data.values, mask.values, dtype), splits)


def boolean_mask(data: Any, mask: Any, name: str | None = None) -> Any:
    """Keep the entries where `mask` is true, each in its row: the mask's last axis turns ragged."""
    with name_scope_v1(name, "RaggedMask", [data, mask]):
        (data, mask), dtype = levels.matched([data, dense_or_ragged(mask, dtypes.bool, "mask")])
        if not levels.rank_of(mask):
            raise ValueError("`mask` cannot be a scalar.")
        data.shape[: len(mask.shape)].assert_is_compatible_with(mask.shape)
        return _masked(data, mask, dtype)


def _stacked_parts(data: Any, ids: Any, count: Any, dtype: DType) -> RaggedTensor:
    if levels.rank_of(ids) > 1:
        ids, data = levels.as_rows(ids, dtype), levels.as_rows(data, dtype)
        alike = partitions.same(ids.row_splits, data.row_splits)
        count = partitions.asserting(alike, "The rows of `data` and `partitions` differ", count)
        return _stacked_parts(data.values, ids.values, count, dtype)
    if not len(ids.shape):
        data, ids = joining.stack([data]), ids[None]
    ids = partitions.asserting((ids >= 0) & (ids < count), "Partitions are out of range:", ids)
    order = sorting.argsort(ids, stable=True)
    return levels.split_by(_rows(data, order), partitions.splits_from_rowids(ids, count))


def stack_dynamic_partitions(
    data: Any, partitions: Any, num_partitions: Any, name: str | None = None
) -> RaggedTensor:
    """Return a ragged tensor whose row i holds the slices of `data` where `partitions` is i."""
    with name_scope_v1(name, "SegmentStack", [data, partitions, num_partitions]):
        (data, ids), dtype = levels.matched([data, partitions])
        dtype = dtype if isinstance(data, RaggedTensor) else ids.dtype
        ids.shape.assert_is_compatible_with(data.shape[: levels.rank_of(ids)])
        count = cast(num_partitions, dtype)
        count.shape.assert_has_rank(0)
        return _stacked_parts(data, cast(ids, dtype), count, dtype)


def dynamic_partition(data: Any, partitions: Any, num_partitions: int) -> list[Any]:
    if not isinstance(num_partitions, int) or num_partitions < 0:
        raise TypeError(f"`num_partitions` must be an int from 0 up, not {num_partitions!r}.")
    parts = stack_dynamic_partitions(data, partitions, num_partitions)
    return [parts[index] for index in range(num_partitions)]


def where(condition: Any, x: Any, y: Any) -> Any:
    if (x is None) != (y is None):
        raise ValueError("x and y must both be given, or neither.")
    if x is not None:
        return broadcasting.elementwise(indexing.where, [condition, x, y])
    found = condition.to_sparse()
    return indexing.gather(found.indices, indexing.where(found.values)[:, 0])


def where_v1(condition: Any, x: Any, y: Any) -> Any:
    """A dense condition is a vector, and chooses whole rows."""
    if x is None or y is None:
        return where(condition, x, y)
    (condition, x, y), dtype = levels.matched([condition, x, y])
    if isinstance(condition, RaggedTensor):
        if not isinstance(x, RaggedTensor) or not isinstance(y, RaggedTensor):
            raise ValueError("With a ragged condition, x and y must have the same rows.")
        return map_flat_values(lambda *parts: apply("Select", *parts), condition, x, y)
    condition.shape.assert_has_rank(1)
    first, second = (creation.range(count_of(each, dtype)) for each in (x, y))
    picks = apply("Select", condition, first, second + count_of(x, dtype))
    return _rows(joining.concat([x, y], 0), picks)
