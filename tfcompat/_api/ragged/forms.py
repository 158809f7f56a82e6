"""The ragged and sparse forms of dense functions, by the names that `dispatching` asks for."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tfcompat._api.ragged import (
    broadcasting,
    flat,
    gathering,
    indexing,
    joining,
    products,
    reductions,
    shapes,
)
from tfcompat._api.ragged.tensor import dense_or_ragged
from tfcompat._api.sparse import counting
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values.ragged_value import RaggedTensorValue

RAGGED: dict[str, Callable[..., Any]] = {
    "add_n": flat.add_n,
    "batch_gather": gathering.batch_gather,
    "bincount": counting.dense_bincount,
    "bitcast": flat.bitcast,
    "broadcast_dynamic_shape": shapes.broadcast_dynamic_shape,
    "broadcast_to": shapes.broadcast_to,
    "concat": joining.concat,
    "cumsum": reductions.cumsum,
    "dropout": flat.dropout,
    "dynamic_partition": gathering.dynamic_partition,
    "elementwise": broadcasting.elementwise,
    "expand_dims": shapes.expand_dims,
    "fill": shapes.fill,
    "format": flat.format,
    "gather": gathering.gather,
    "gather_nd": gathering.gather_nd,
    "getitem": indexing.getitem,
    "join": flat.join,
    "matmul": products.matmul,
    "merge_dims": shapes.merge_dims,
    "one_hot": flat.one_hot,
    "ones": shapes.ones,
    "rank": shapes.rank,
    "reduce_all": reductions.reduce_all,
    "reduce_any": reductions.reduce_any,
    "reduce_join": reductions.reduce_join,
    "reduce_mean": reductions.reduce_mean,
    "reduce_std": reductions.reduce_std,
    "reduce_variance": reductions.reduce_variance,
    "reshape": shapes.reshape,
    "reverse": indexing.reverse,
    "shape": shapes.shape,
    "size": shapes.size,
    "softmax": reductions.softmax,
    "split": indexing.split,
    "squeeze": shapes.squeeze,
    "stack": joining.stack,
    "stateless_dropout": flat.stateless_dropout,
    "tile": joining.tile,
    "unsorted_segment_mean": reductions.segment_mean,
    "unsorted_segment_sqrt_n": reductions.segment_sqrt_n,
    "where": gathering.where,
    "where_v1": gathering.where_v1,
    "zeros": shapes.zeros,
}
for _kind in "Max", "Min", "Prod", "Sum":
    RAGGED[f"reduce_{_kind.lower()}"] = functools.partial(reductions.reduce, _kind)
    RAGGED[f"unsorted_segment_{_kind.lower()}"] = functools.partial(reductions.by_segment, _kind)
SPARSE: dict[str, Callable[..., Any]] = {"bincount": counting.dense_bincount}


def find(name: str, composite: Any) -> Callable[..., Any] | None:
    return (SPARSE if hasattr(composite, "dense_shape") else RAGGED).get(name)


def call(form: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    with name_scope_v1(arguments.pop("name", None), "Ragged"):
        given = arguments.values()
        return form(*[dense_or_ragged(x) if isinstance(x, RaggedTensorValue) else x for x in given])
