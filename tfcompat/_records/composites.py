"""Builds the sparse and ragged tensors whose parts are stored under several keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from tfcompat._api.array import indexing, joining, shapes
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged import partitions
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._api.sparse import arranging
from tfcompat._api.sparse import tensor as sparse
from tfcompat._records.features import RaggedFeature, SparseFeature
from tfcompat._records.request import index_keys
from tfcompat._values import dtypes

_FACTORIES: dict[type, Any] = {
    RaggedFeature.RowSplits: RaggedTensor.from_row_splits,
    RaggedFeature.RowLengths: RaggedTensor.from_row_lengths,
    RaggedFeature.RowStarts: RaggedTensor.from_row_starts,
    RaggedFeature.RowLimits: RaggedTensor.from_row_limits,
    RaggedFeature.ValueRowIds: RaggedTensor.from_value_rowids,
}


def assemble(features: Mapping[str, Any] | None, stored: dict[str, Any]) -> dict[str, Any]:
    """The tensor for each of `features`, given those of the stored features."""
    features = features or {}
    result = {key: tensor for key, tensor in stored.items() if key in features}
    for key in sorted(features):
        if isinstance(features[key], SparseFeature):
            result[key] = _sparse(key, features[key], stored)
        elif isinstance(features[key], RaggedFeature):
            result[key] = _ragged(key, features[key], stored)
    return result


def _sparse(key: str, feature: SparseFeature, stored: dict[str, Any]) -> Any:
    coordinates = [stored[index_key] for index_key in index_keys(feature)]
    several = isinstance(feature.size, list | tuple) or len(np.shape(feature.size))
    sizes = [cast(size, dtypes.int64) for size in (feature.size if several else [feature.size])]
    if len(sizes) != len(coordinates):
        raise ValueError(f"The SparseFeature {key!r} needs one size for each index_key.")
    columns = [shapes.expand_dims(each.values, 1) for each in coordinates]
    indices = joining.concat([coordinates[0].indices[:, :-1], *columns], 1)
    shape = joining.concat([coordinates[0].dense_shape[:-1], joining.stack(sizes)], 0)
    result = sparse.SparseTensor(indices, stored[feature.value_key].values, shape)
    return result if feature.already_sorted else arranging.reorder(result)


def _ragged(key: str, feature: RaggedFeature, stored: dict[str, Any]) -> Any:
    return _partitioned(
        key,
        feature,
        stored[feature.value_key or key],
        [stored[each.key] if hasattr(each, "key") else None for each in feature.partitions],
    )


def _partitioned(key: str, feature: RaggedFeature, values: Any, parts: list[Any]) -> Any:
    """Apply the partitions to the innermost lists of `values`, one for each stored Feature."""
    ragged = isinstance(values, RaggedTensor)
    if ragged and values.ragged_rank > 1:
        for part in parts:
            if feature.validate and part is not None:
                values = _aligned(key, values, values.row_splits, part.row_splits)
        inner = [None if part is None else part.values for part in parts]
        rows = _partitioned(key, feature, values.values, inner)
        return RaggedTensor.from_row_splits(rows, values.row_splits, validate=feature.validate)
    for partition, part in zip(feature.partitions[::-1], parts[::-1], strict=True):
        if part is None and ragged:
            rows = _uniform(values.values, partition.length, feature)
            splits = values.row_splits // partition.length
            values = RaggedTensor.from_row_splits(rows, splits, validate=feature.validate)
        elif part is None:
            values = _uniform(values, partition.length, feature)
        elif ragged:
            values = _divide_rows(key, type(partition), values, part, feature.validate)
        else:
            part = cast(part, feature.row_splits_dtype)
            values = _FACTORIES[type(partition)](values, part, validate=feature.validate)
    return values


def _uniform(values: Any, length: int, feature: RaggedFeature) -> Any:
    if isinstance(values, RaggedTensor):
        return RaggedTensor.from_uniform_row_length(values, length, validate=feature.validate)
    return shapes.reshape(values, [-1, length, *values.shape.as_list()[1:]])


def _aligned(key: str, tensor: RaggedTensor, first: Any, second: Any) -> RaggedTensor:
    message = f"Feature {key}: values and partitions are not aligned"
    return tensor._asserting(partitions.same(first, second), message)


def _divide_rows(key: str, kind: type, rows: RaggedTensor, part: Any, validate: bool) -> Any:
    """Divide each of `rows` by its own row of `part`, which counts from that row's start."""
    if kind is RaggedFeature.RowSplits:
        kind, part = RaggedFeature.RowLimits, part[:, 1:]
    flat, outer = cast(part.values, rows.row_splits.dtype), part.row_splits
    if kind is RaggedFeature.ValueRowIds:
        last = indexing.gather(joining.concat([[-1], flat], 0), part.row_limits())
        outer = partitions.splits_from_lengths(indexing.where(part.row_lengths() > 0, last + 1, 0))
        flat += indexing.gather(outer, part.value_rowids())
    elif kind is not RaggedFeature.RowLengths:
        flat += indexing.gather(rows.row_splits, part.value_rowids())
    inner = _FACTORIES[kind](rows.values, flat, validate=validate)
    result = RaggedTensor.from_row_splits(inner, outer, validate=False)
    if validate:
        return _aligned(key, result, indexing.gather(inner.row_splits, outer), rows.row_splits)
    return result
