"""Ops that order elements, search them, or drop the repeated ones."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _lowest(keys: Array, k: int) -> Array:
    """Where the `k` lowest keys are along the last axis, in order. Equal ones keep theirs."""
    if not (0 < 16 * k < keys.shape[-1] and keys.size > 1000) or (keys != keys).any():
        return np.argsort(keys, kind="stable")[..., :k]
    last = np.partition(keys, k - 1)[..., k - 1 : k]
    chosen = keys <= last
    if np.count_nonzero(chosen) > k * last.size:
        tied = keys == last
        chosen &= ~tied | (tied.cumsum(-1) <= k - (keys < last).sum(-1, keepdims=True))
    places = (np.flatnonzero(chosen) % keys.shape[-1]).reshape(*keys.shape[:-1], k)
    order = np.argsort(np.take_along_axis(keys, places, -1), kind="stable")
    return np.take_along_axis(places, order, -1)


def _top_shapes(input: Tensor, k: Tensor) -> Any:
    return [input.shape.with_rank_at_least(1)[:-1].concatenate([rules.static_int(k)])] * 2


@op("TopKV2", shape=_top_shapes, batch=batched.leading(), ignores=["sorted"])
def _top_k(input: Array, k: Array, *, index_type: DType) -> tuple[Array, Array]:
    if not input.ndim or not 0 <= rules.one(k, "k") <= input.shape[-1]:
        raise ValueError(f"Cannot take {k} from the last axis of the shape {list(input.shape)}")
    order = _lowest(~input if input.dtype.kind in "iu" else -rules.widened(input), k.item())
    return np.take_along_axis(input, order, -1), order.astype(index_type._numpy)


@op("NthElement", shape=lambda input, n: input.shape[:-1], batch=batched.leading())
def _nth_element(input: Array, n: Array, *, reverse: bool) -> Array:
    rules.check_indices(n, input.shape[-1], "n")
    place = ~rules.one(n, "n") if reverse else rules.one(n, "n")
    return np.partition(input, place)[..., place]


def _distinct(x: Array, axis: list[int], index_type: DType) -> tuple[Array, Array, Array]:
    """The distinct slices as they first come, each slice's place among them, and their counts."""
    if len(axis) > 1 or (not axis and x.ndim != 1):
        raise ValueError(f"Expected a vector, or one axis; got the shape {list(x.shape)}")
    index = rules.axis_in(axis[0], x.ndim) if axis else 0
    if (
        x.ndim == 1
        and x.dtype.kind == "i"
        and x.size > 200
        and 0 <= x.min() <= x.max() < 8 * x.size
    ):
        table = np.full(int(x.max()) + 1, x.size)  # Ids, which need no sorting.
        np.minimum.at(table, x, np.arange(x.size))
        firsts = np.sort(table[table < x.size])
        table[x[firsts]] = np.arange(len(firsts))
        indices = table[x]
    elif x.ndim == 1 and x.dtype.kind in "biuf" and x.size > 200 and (x == x).all():
        _, firsts, ranks = np.unique(x, return_index=True, return_inverse=True)
        indices, firsts = firsts.argsort().argsort()[ranks], np.sort(firsts)
    else:
        rows = np.moveaxis(x, index, 0) if index else x
        flat = rows.reshape(len(rows), math.prod(rows.shape[1:]))
        seen: dict[Any, int] = {}
        items = x.tolist() if x.ndim == 1 else map(tuple, flat.tolist())
        sources = [seen.setdefault(item, place) for place, item in enumerate(items)]
        firsts = np.array(list(seen.values()), np.intp)
        indices = firsts.searchsorted(np.array(sources, np.intp))
    kind = index_type._numpy
    return x.take(firsts, index), indices.astype(kind), np.bincount(indices).astype(kind)


def _define_unique(op_type: str, outputs: int) -> None:
    @op(op_type, shape=lambda x: ([None], x.shape.with_rank(1), [None])[:outputs])
    def flat(x: Array, *, out_idx: DType) -> Any:
        return _distinct(x, [], out_idx)[:outputs]

    def shapes(x: Tensor, axis: Tensor) -> Any:
        known = rules.static_ints(axis)
        if not x.shape or known is None:
            return [None, [None], [None]][:outputs]
        index = rules.axis_in(known[0] if known else 0, len(x.shape))
        return [[*x.shape[:index], None, *x.shape[index + 1 :]], [x.shape[index]], [None]][:outputs]

    @op(f"{op_type}V2", shape=shapes)
    def along(x: Array, axis: Array, *, out_idx: DType) -> Any:
        return _distinct(x, rules.vector(axis, "axis"), out_idx)[:outputs]


_define_unique("Unique", 2)
_define_unique("UniqueWithCounts", 3)


@op("ListDiff", shape=lambda x, y: ([None], [None]))
def _list_difference(x: Array, y: Array, *, out_idx: DType) -> tuple[Array, Array]:
    unwanted = set(rules.vector(y, "y"))
    kept = np.flatnonzero([item not in unwanted for item in rules.vector(x, "x")])
    return x[kept], kept.astype(out_idx._numpy)


@op("InvertPermutation", shape=lambda x: x.shape.with_rank(1))
def _invert_permutation(x: Array) -> Array:
    if x.ndim != 1 or (x[order := np.argsort(x)] != np.arange(len(x))).any():
        raise ValueError(f"{x} is not a permutation of the numbers from 0")
    return order.astype(x.dtype)


def _define_search(op_type: str, side: Literal["left", "right"]) -> None:
    def batch(values: Array, sorted_inputs: Array, *, out_type: DType) -> Any:
        found = [np.searchsorted(row, values[:, at], side) for at, row in enumerate(sorted_inputs)]
        return np.stack(found, 1).astype(out_type._numpy)

    def rule(call: Call, sorted_inputs: Any, values: Any) -> Outputs:
        swapped = call._replace(run=lambda values, rows: call.run(rows, values))
        return batched.leading(batch)(swapped, values, sorted_inputs)

    @op(op_type, shape=lambda sorted_inputs, values: values.shape.with_rank(2), batch=rule)
    def compute(sorted_inputs: Array, values: Array, *, out_type: DType) -> Array:
        if sorted_inputs.ndim != 2 or values.ndim != 2 or len(values) != len(sorted_inputs):
            shapes = f"{list(sorted_inputs.shape)} and {list(values.shape)}"
            raise ValueError(f"Expected two matrices with the same number of rows, not {shapes}")
        rows = [np.searchsorted(*pair, side) for pair in zip(sorted_inputs, values, strict=True)]
        return np.array(rows, out_type._numpy).reshape(values.shape)


_define_search("LowerBound", "left")
_define_search("UpperBound", "right")


@op("IsotonicRegression", shape=lambda input: [input.shape] * 2, batch=batched.leading())
def _isotonic(input: Array, *, output_dtype: DType) -> tuple[Array, Array]:
    """The nearest falling rows, by pooling neighbours that rise."""
    fitted, segments = np.empty(input.shape, output_dtype._numpy), np.empty(input.shape, np.int32)
    for at in np.ndindex(input.shape[:-1]):
        totals: list[float] = []
        counts: list[int] = []
        for total in input[at].tolist():
            count = 1
            while totals and totals[-1] / counts[-1] < total / count:
                total, count = total + totals.pop(), count + counts.pop()
            totals.append(total)
            counts.append(count)
        segments[at] = np.repeat(np.arange(len(counts)), counts)
        fitted[at] = np.divide(totals, counts)[segments[at]]
    return fitted, segments
