"""Looking up rows of a table of embeddings, and combining them."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, indexing, joining, scattering, shapes, sizes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions, norms, reductions, segments
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def look_up(params: Any, ids: Any, strategy: str, max_norm: Any) -> Any:
    """A list of `params` is one table in shards: of runs of ids ("div"), or of turns ("mod")."""
    shards = list(params) if isinstance(params, list | tuple) else [params]
    if params is None or not shards:
        raise ValueError("`params` must be a tensor, or a list of at least one.")
    if strategy not in ("div", "mod"):
        raise ValueError(f"`partition_strategy` must be 'div' or 'mod', not {strategy!r}.")

    def rows(ids: Any) -> Tensor:
        ids = convert_to_tensor(ids, name="ids")
        if len(shards) == 1:
            found = indexing.gather(shards[0], ids)
        else:
            found = _from_shards(list(map(convert_to_tensor, shards)), ids, strategy)
        if max_norm is None:
            return found
        return norms.clip_by_norm(
            found, max_norm, creation.range(shapes.rank(ids), shapes.rank(found))
        )

    return ops.on_values(rows, ids)


def _from_shards(shards: list[Tensor], ids: Tensor, strategy: str) -> Tensor:
    if strategy == "mod":
        homes, places = ids % len(shards), ids // len(shards)
    else:
        lengths = cast([sizes.size_at(shard, 0) for shard in shards], ids.dtype)
        starts = reductions.cumsum(lengths, exclusive=True)
        homes = reductions.reduce_sum(cast(ids[..., None] >= starts[1:], dtypes.int32), -1)
        places = ids - indexing.gather(starts, homes)
    homes, order = (
        cast(homes, dtypes.int32),
        shapes.reshape(creation.range(shapes.size(ids)), shapes.shape(ids)),
    )
    dealt = [scattering.dynamic_partition(each, homes, len(shards)) for each in (order, places)]
    merged = scattering.dynamic_stitch(dealt[0], list(map(indexing.gather, shards, dealt[1])))
    return indexing.gather(merged, order)


def embedding_lookup(params: Any, ids: Any, max_norm: Any = None, name: str | None = None) -> Any:
    """Return the row for each id, scaled down to at most `max_norm`."""
    with name_scope_v1(name, "embedding_lookup", [ids]):
        return look_up(params, ids, "div", max_norm)


def _entries(ids: Any, weights: Any) -> tuple[Tensor, Tensor, Any]:
    """The ids of a sparse or ragged matrix, the row of each, and their weights."""
    for each in [ids] if weights is None else [ids, weights]:
        if not hasattr(each, "dense_shape") and not hasattr(each, "row_splits"):
            raise TypeError(
                f"Expected a SparseTensor or a RaggedTensor, not {type(each).__name__}."
            )
    rows = ids.value_rowids() if hasattr(ids, "row_splits") else ids.indices[:, 0]
    if weights is not None:
        ids.values.shape.assert_is_compatible_with(weights.values.shape)
    return (
        ids.values,
        rows,
        creation.ones_like(ids.values, "float32") if weights is None else weights.values,
    )


def _combined(found: Tensor, rows: Tensor, weights: Any, count: Any, combiner: str | None) -> Any:
    if combiner not in (None, "mean", "sqrtn", "sum"):
        raise ValueError(f"`combiner` must be 'mean', 'sqrtn' or 'sum', not {combiner!r}.")
    column = joining.concat([[-1], creation.fill([shapes.rank(found) - 1], 1)], 0)
    weights = shapes.reshape(cast(weights, found.dtype), column)
    total = segments.unsorted_segment_sum(found * weights, rows, count)
    if combiner == "sum":
        return total
    size = segments.unsorted_segment_sum(
        weights**2 if combiner == "sqrtn" else weights, rows, count
    )
    return functions.divide_no_nan(total, ops.sqrt(size) if combiner == "sqrtn" else size)


def embedding_lookup_sparse_v1(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: Any = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """Like `tf.nn.embedding_lookup_sparse`, with a choice of how the shards share the ids."""
    with name_scope_v1(name, "embedding_lookup_sparse", [sp_ids]):
        ids, rows, weights = _entries(sp_ids, sp_weights)
        found = look_up(params, ids, partition_strategy, max_norm)
        return _combined(
            found, rows, weights, ops.maximum(reductions.reduce_max(rows), -1) + 1, combiner
        )


def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    combiner: str | None = None,
    max_norm: Any = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """Combine the embeddings of each row's ids. `allow_fast_lookup` changes no result."""
    return embedding_lookup_sparse_v1(params, sp_ids, sp_weights, "div", name, combiner, max_norm)


def safe_embedding_lookup_sparse_v1(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str = "mean",
    default_id: Any = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """Like `tf.nn.safe_embedding_lookup_sparse`, with a choice of how the shards share the ids."""
    with name_scope_v1(name, "embedding_lookup", [sparse_ids]):
        ids, rows, weights = _entries(sparse_ids, sparse_weights)
        if hasattr(sparse_ids, "row_splits"):
            outer = shapes.reshape(sparse_ids.nrows(), [1])
        else:
            outer = sparse_ids.dense_shape[:-1]
            strides = reductions.cumprod(outer, exclusive=True, reverse=True)
            rows = reductions.reduce_sum(sparse_ids.indices[:, :-1] * strides, 1)
        valid = (ids >= 0) if combiner == "sum" else (ids >= 0) & (weights > 0)
        kept = indexing.where(valid)[:, 0]
        ids, rows, weights = (indexing.gather(each, kept) for each in (ids, rows, weights))
        count = reductions.reduce_prod(outer)
        if default_id is not None:
            taken = segments.unsorted_segment_sum(creation.ones_like(rows), rows, count)
            empty = cast(indexing.where(ops.equal(taken, 0))[:, 0], rows.dtype)
            ids = joining.concat([ids, creation.zeros_like(empty, ids.dtype) + default_id], 0)
            weights = joining.concat([weights, creation.ones_like(empty, weights.dtype)], 0)
            rows = joining.concat([rows, empty], 0)
        found = look_up(embedding_weights, ids, partition_strategy, max_norm)
        result = _combined(found, rows, weights, count, combiner)
        return shapes.reshape(
            result, joining.concat([outer, shapes.shape(result, outer.dtype)[1:]], 0)
        )


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str = "mean",
    default_id: Any = None,
    max_norm: Any = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Any:
    """Like `embedding_lookup_sparse`, without negative ids. Empty rows get `default_id`, or 0."""
    given = embedding_weights, sparse_ids, sparse_weights, combiner, default_id
    return safe_embedding_lookup_sparse_v1(*given, name, "div", max_norm)
