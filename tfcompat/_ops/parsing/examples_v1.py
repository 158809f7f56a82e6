"""The parsing ops of graphs that TensorFlow 1 wrote, by way of those that replaced them."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.parsing import examples
from tfcompat._ops.parsing.examples import Shapes, Types
from tfcompat._values.shape import SCALAR, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_NONE = np.empty(0, object)


def _vector(keys: list[Any]) -> Array:
    """Keys from an attr, or from a list of scalar inputs."""
    return np.array([k if isinstance(k, bytes) else rules.one(k, "key") for k in keys], object)


def _of_rank(serialized: Array, rank: int) -> Array:
    if serialized.ndim != rank:
        wanted = "vector" if rank else "scalar"
        raise ValueError(f"Expected serialized to be a {wanted}, got shape: {serialized.shape}")
    return serialized


def _parse(
    serialized: Array, names: Array, keys: Any, defaults: Any, types: Any, shapes: Shapes
) -> tuple[list[Array], ...]:
    """`keys` and `types` are those of the sparse features, then those of the dense ones."""
    sparse_keys, dense_keys = map(_vector, keys)
    return examples.parse_example(
        *(serialized, names, sparse_keys, dense_keys, _NONE, defaults),
        sparse_types=types[0],
        Tdense=types[1],
        ragged_value_types=(),
        ragged_split_types=(),
        dense_shapes=shapes,
        memo={},
    )[:4]


def _batch_shapes(serialized: Tensor, *_: Any, Nsparse: int, dense_shapes: Shapes) -> Any:
    return examples.feature_shapes(serialized.shape.with_rank(1), Nsparse, dense_shapes, 0)[:4]


@op("ParseExample", shape=_batch_shapes)
def _parse_batch(
    serialized: Array,
    names: Array,
    sparse_keys: list[Array],
    dense_keys: list[Array],
    defaults: list[Array],
    *,
    sparse_types: Types,
    Tdense: Types,
    dense_shapes: Shapes,
) -> Any:
    keys, types = (sparse_keys, dense_keys), (sparse_types, Tdense)
    return _parse(_of_rank(serialized, 1), names, keys, defaults, types, dense_shapes)


def _single_shapes(*_: Any, num_sparse: int, dense_shapes: Shapes) -> Any:
    return examples.feature_shapes(SCALAR, num_sparse, dense_shapes, 0)[:4]


@op("ParseSingleExample", shape=_single_shapes, ignores=["num_sparse"])
def _parse_single(
    serialized: Array,
    defaults: list[Array],
    *,
    sparse_keys: list[bytes],
    dense_keys: list[bytes],
    sparse_types: Types,
    Tdense: Types,
    dense_shapes: Shapes,
) -> Any:
    keys, types = (sparse_keys, dense_keys), (sparse_types, Tdense)
    return _parse(_of_rank(serialized, 0), _NONE, keys, defaults, types, dense_shapes)


def _parse_sequences(
    serialized: Array, names: Array, keys: Any, optional: Any, defaults: Any, *attrs: Any
) -> tuple[list[Array], ...]:
    """Each of `keys` and `attrs` has the context's first, then the feature lists'."""
    vectors = list(map(_vector, keys))
    may_miss = np.array([key in optional for key in vectors[3]], bool)
    outputs = examples.parse_sequence_example(
        *(serialized, names, vectors[0], vectors[1], _NONE, vectors[2], vectors[3], _NONE),
        *(may_miss, defaults),
        context_sparse_types=attrs[0],
        Tcontext_dense=attrs[1],
        context_dense_shapes=attrs[2],
        feature_list_sparse_types=attrs[3],
        feature_list_dense_types=attrs[4],
        feature_list_dense_shapes=attrs[5],
        context_ragged_value_types=(),
        context_ragged_split_types=(),
        feature_list_ragged_value_types=(),
        feature_list_ragged_split_types=(),
        memo={},
    )
    return outputs[:4] + outputs[6:11]


def _sequence_shapes(rank: int, outputs: int) -> Any:
    def rule(
        serialized: Tensor,
        *_: Any,
        Ncontext_sparse: int,
        context_dense_shapes: Shapes,
        Nfeature_list_sparse: int,
        feature_list_dense_shapes: Shapes,
    ) -> Any:
        batch: TensorShape = serialized.shape.with_rank(rank)
        context = examples.feature_shapes(batch, Ncontext_sparse, context_dense_shapes, 0)
        lists = examples.list_shapes(batch, Nfeature_list_sparse, feature_list_dense_shapes, 0)
        return (context[:4] + lists)[:outputs]

    return rule


@op(
    "ParseSequenceExample",
    shape=_sequence_shapes(1, 9),
    ignores=["Ncontext_dense", "Ncontext_sparse", "Nfeature_list_dense", "Nfeature_list_sparse"],
)
def _parse_sequence_batch(
    serialized: Array,
    names: Array,
    defaults: list[Array],
    *,
    feature_list_dense_missing_assumed_empty: list[bytes],
    context_sparse_keys: list[bytes],
    context_dense_keys: list[bytes],
    feature_list_sparse_keys: list[bytes],
    feature_list_dense_keys: list[bytes],
    context_sparse_types: Types,
    Tcontext_dense: Types,
    context_dense_shapes: Shapes,
    feature_list_sparse_types: Types,
    feature_list_dense_types: Types,
    feature_list_dense_shapes: Shapes,
) -> Any:
    return _parse_sequences(
        _of_rank(serialized, 1),
        names,
        (
            context_sparse_keys,
            context_dense_keys,
            feature_list_sparse_keys,
            feature_list_dense_keys,
        ),
        feature_list_dense_missing_assumed_empty,
        defaults,
        *(context_sparse_types, Tcontext_dense, context_dense_shapes),
        *(feature_list_sparse_types, feature_list_dense_types, feature_list_dense_shapes),
    )


@op("ParseSingleSequenceExample", shape=_sequence_shapes(0, 8))
def _parse_single_sequence(
    serialized: Array,
    optional: Array,
    *inputs: Any,
    context_sparse_types: Types,
    Tcontext_dense: Types,
    context_dense_shapes: Shapes,
    feature_list_sparse_types: Types,
    feature_list_dense_types: Types,
    feature_list_dense_shapes: Shapes,
) -> Any:
    *keys, defaults, name = inputs
    return _parse_sequences(
        *(_of_rank(serialized, 0), name, keys, optional.ravel().tolist(), defaults),
        *(context_sparse_types, Tcontext_dense, context_dense_shapes),
        *(feature_list_sparse_types, feature_list_dense_types, feature_list_dense_shapes),
    )[:8]
