"""ParseExampleV2 and ParseSequenceExampleV2. `tfcompat._records.parsing` is what users call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from tfcompat._graph.registry import op
from tfcompat._ops.parsing import columns, example_batches
from tfcompat._ops.parsing.columns import Batch, Feature, Plan
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat._values.uncut import Uncut
from tfcompat.plugin import Array

Types: TypeAlias = Sequence[DType]
Shapes: TypeAlias = Sequence[TensorShape]
Memo: TypeAlias = dict[str, tuple[list[list[bytes]], Plan]]


def _check_shapes(shapes: Shapes, may_pad: bool) -> None:
    for shape in shapes:
        if not shape or None in shape.as_list()[may_pad:]:
            but = ", but for its first dimension" if may_pad else ""
            raise ValueError(f"A dense feature's shape must be known{but}; got {shape}")


def _plan(
    memo: Memo, part: str, keys: Sequence[Array], types: Sequence[Types], shapes: Shapes
) -> Plan:
    """The plan for the sparse, dense and ragged features, in that order.

    A node's attrs never change, but its keys are inputs, and so might.
    """
    sparse, dense, ragged = names = [group.ravel().tolist() for group in keys]
    known = memo.get(part)
    if known is None or known[0] != names:
        if list(map(len, names)) != list(map(len, types)) or len(shapes) != len(dense):
            raise ValueError("Expected a dtype for each key, and a shape for each dense key")
        _check_shapes(shapes, may_pad=part == "example")
        features = [
            *map(Feature, sparse, types[0]),
            *map(Feature, dense, types[1], [tuple(shape.as_list()) for shape in shapes]),
            *map(Feature, ragged, types[2]),
        ]
        known = memo[part] = names, Plan(features)
    return known[1]


def _dense(batch: Batch, feature: Feature, column: Any, default: Array, lenient: bool) -> Array:
    if None in feature.dims:
        if default.size != 1:
            raise ValueError(f"The padding of {feature} must be one value, not {default.size}")
        return columns.padded(batch, feature, column, default)
    if default.size and default.shape != feature.dims:
        raise ValueError(
            f"The default of {feature} has the shape {list(default.shape)}, but the feature is "
            f"declared as {list(feature.dims)}"
        )
    return columns.fixed(batch, feature, column, default, lenient)


def _features(
    batch: Batch, plan: Plan, defaults: list[Array], split_types: Types, lenient: bool
) -> tuple[list[Array], ...]:
    """The six lists that ParseExampleV2 returns."""
    found = batch.read(plan)
    ragged_start = len(found) - len(split_types)
    dense_start = ragged_start - len(defaults)
    sparse = [columns.sparse(batch, column) for column in found[:dense_start]]
    dense = [
        _dense(batch, plan.features[index], found[index], default, lenient)
        for index, default in enumerate(defaults, dense_start)
    ]
    ragged = found[ragged_start:]
    return (
        *_transposed(sparse, 3),
        dense,
        [values for values, _ in ragged],
        [columns.splits(c[1], dtype._numpy) for c, dtype in zip(ragged, split_types, strict=True)],
    )


def _transposed(rows: Sequence[Sequence[Any]], width: int) -> list[list[Any]]:
    return list(map(list, zip(*rows, strict=True))) if rows else [[]] * width


def _batch_shape(serialized: Tensor) -> TensorShape:
    return serialized.shape.with_rank_at_most(1)


def _sparse_shapes(batch: TensorShape, count: int, inner_rank: int) -> list[list[TensorShape]]:
    rank = None if batch.rank is None else batch.rank + inner_rank
    return [[TensorShape(dims)] * count for dims in ([None, rank], [None], [rank])]


def _splits_shape(batch: TensorShape) -> TensorShape:
    size = batch.as_list()[0] if batch.rank else None
    return TensorShape([None if size is None else size + 1])


def feature_shapes(batch: TensorShape, sparse: int, dense: Shapes, ragged: int) -> tuple[Any, ...]:
    return (
        *_sparse_shapes(batch, sparse, 1),
        [batch.concatenate(shape) for shape in dense],
        [TensorShape([None])] * ragged,
        [_splits_shape(batch)] * ragged,
    )


def list_shapes(batch: TensorShape, sparse: int, dense: Shapes, ragged: int) -> tuple[Any, ...]:
    vector = TensorShape([None])
    return (
        *_sparse_shapes(batch, sparse, 2),
        [batch.concatenate(vector).concatenate(shape) for shape in dense],
        [batch] * len(dense),
        [vector] * ragged,
        [_splits_shape(batch)] * ragged,
        [vector] * ragged,
    )


def _example_shapes(
    serialized: Tensor, *_: Any, num_sparse: int, dense_shapes: Shapes, ragged_value_types: Types
) -> tuple[Any, ...]:
    _check_shapes(dense_shapes, True)
    batch = _batch_shape(serialized)
    return feature_shapes(batch, num_sparse, dense_shapes, len(ragged_value_types))


@op(
    "ParseExampleV2",
    shape=_example_shapes,
    batch=example_batches.parse_example,
    ignores=["num_sparse"],
)
def parse_example(
    serialized: Array | Uncut,
    names: Array,
    sparse_keys: Array,
    dense_keys: Array,
    ragged_keys: Array,
    dense_defaults: list[Array],
    *,
    Tdense: Types,
    sparse_types: Types,
    ragged_value_types: Types,
    ragged_split_types: Types,
    dense_shapes: Shapes,
    memo: Memo,
) -> tuple[list[Array], ...]:
    keys, types = (sparse_keys, dense_keys, ragged_keys), (sparse_types, Tdense, ragged_value_types)
    plan = _plan(memo, "example", keys, types, dense_shapes)
    return _features(Batch(serialized, names), plan, dense_defaults, ragged_split_types, True)


def _sequence_shapes(
    serialized: Tensor,
    *_: Any,
    Ncontext_sparse: int,
    context_dense_shapes: Shapes,
    context_ragged_value_types: Types,
    Nfeature_list_sparse: int,
    feature_list_dense_shapes: Shapes,
    feature_list_ragged_value_types: Types,
) -> tuple[Any, ...]:
    batch = _batch_shape(serialized)
    ragged = len(context_ragged_value_types), len(feature_list_ragged_value_types)
    return (
        *feature_shapes(batch, Ncontext_sparse, context_dense_shapes, ragged[0]),
        *list_shapes(batch, Nfeature_list_sparse, feature_list_dense_shapes, ragged[1]),
    )


@op(
    "ParseSequenceExampleV2",
    shape=_sequence_shapes,
    batch=example_batches.parse_sequence_example,
    ignores=["Ncontext_sparse", "Nfeature_list_dense", "Nfeature_list_sparse"],
)
def parse_sequence_example(
    serialized: Array,
    debug_name: Array,
    context_sparse_keys: Array,
    context_dense_keys: Array,
    context_ragged_keys: Array,
    sparse_keys: Array,
    dense_keys: Array,
    ragged_keys: Array,
    missing_assumed_empty: Array,
    context_dense_defaults: list[Array],
    *,
    Tcontext_dense: Types,
    context_sparse_types: Types,
    context_ragged_value_types: Types,
    context_ragged_split_types: Types,
    context_dense_shapes: Shapes,
    feature_list_dense_types: Types,
    feature_list_sparse_types: Types,
    feature_list_ragged_value_types: Types,
    feature_list_ragged_split_types: Types,
    feature_list_dense_shapes: Shapes,
    memo: Memo,
) -> tuple[list[Array], ...]:
    batch = Batch(serialized, debug_name)
    plan = _plan(
        memo,
        "context",
        (context_sparse_keys, context_dense_keys, context_ragged_keys),
        (context_sparse_types, Tcontext_dense, context_ragged_value_types),
        context_dense_shapes,
    )
    context = _features(batch, plan, context_dense_defaults, context_ragged_split_types, False)
    plan = _plan(
        memo,
        "lists",
        (sparse_keys, dense_keys, ragged_keys),
        (feature_list_sparse_types, feature_list_dense_types, feature_list_ragged_value_types),
        feature_list_dense_shapes,
    )
    if missing_assumed_empty.size != dense_keys.size:
        raise ValueError("Expected one feature_list_dense_missing_assumed_empty for each dense key")
    found = batch.read(plan, lists=True)
    sparse = [columns.sparse_list(batch, column) for column in found[: sparse_keys.size]]
    dense = [
        columns.dense_list(batch, plan.features[index], found[index], optional)
        for index, optional in enumerate(missing_assumed_empty.flat, sparse_keys.size)
    ]
    ragged = [
        (values, columns.splits(steps, dtype._numpy), columns.splits(counts, dtype._numpy))
        for (values, counts, steps), dtype in zip(
            found[sparse_keys.size + dense_keys.size :],
            feature_list_ragged_split_types,
            strict=True,
        )
    ]
    return (*context, *_transposed(sparse, 3), *_transposed(dense, 2), *_transposed(ragged, 3))
