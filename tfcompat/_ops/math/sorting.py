"""Ops that order elements, or drop the repeated ones."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def turned_over(values: Any, floating: bool) -> Any:
    """Numbers whose order is the opposite. Negating the lowest integer would overflow."""
    return -values if floating else ~values


def _top_shapes(input: Tensor, k: Tensor) -> Any:
    known = rules.static_ints(k)
    return [input.shape.with_rank_at_least(1)[:-1].concatenate([known[0] if known else None])] * 2


@op("TopKV2", shape=_top_shapes)
def _top_k(input: Array, k: Array, *, T: DType, index_type: DType) -> tuple[Array, Array]:
    if not input.ndim or not 0 <= rules.one(k, "k") <= input.shape[-1]:
        raise ValueError(f"Cannot take {k} from the last axis of the shape {list(input.shape)}")
    order = np.argsort(turned_over(input, T.is_floating), kind="stable")[..., : k.item()]
    return np.take_along_axis(input, order, -1), order.astype(index_type._numpy)


@op("Unique", shape=lambda x: ([None], x.shape.with_rank(1)))
def _unique(x: Array, *, out_idx: DType) -> tuple[Array, Array]:
    if x.ndim != 1:
        raise ValueError(f"Expected a vector, got shape: {list(x.shape)}")
    places: dict[Any, int] = {}
    indices = [places.setdefault(item, len(places)) for item in x.tolist()]
    return np.fromiter(places, x.dtype, len(places)), np.array(indices, out_idx._numpy)
