"""Ops that order elements, or drop the repeated ones."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfcompat._graph.apply import apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import joining, rules, shapes
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


class Unique(NamedTuple):
    y: Tensor
    idx: Tensor


def _turned(values: Any, floating: bool) -> Any:
    """Numbers whose order is the opposite. Negating the lowest integer would overflow."""
    return -values if floating else ~values


def _top_shapes(input: Tensor, k: Tensor) -> Any:
    known = rules.static_ints(k)
    return [input.shape.with_rank_at_least(1)[:-1].concatenate([known[0] if known else None])] * 2


@op("TopKV2", shape=_top_shapes)
def _top_k(input: Array, k: Array, *, T: DType, index_type: DType) -> tuple[Array, Array]:
    if not input.ndim or not 0 <= rules.one(k, "k") <= input.shape[-1]:
        raise ValueError(f"Cannot take {k} from the last axis of the shape {list(input.shape)}")
    order = np.argsort(_turned(input, T.is_floating), kind="stable")[..., : k.item()]
    return np.take_along_axis(input, order, -1), order.astype(index_type._numpy)


def top_k(
    input: Any,
    k: Any = 1,
    sorted: bool = True,
    index_type: Any = dtypes.int32,
    name: str | None = None,
) -> TopKV2:
    """Return the `k` largest elements along the last axis, largest first, and their indices."""
    return TopKV2(*apply_all("TopKV2", input, k, sorted=sorted, index_type=index_type, name=name))


def _in_order(values: Any, axis: Any, direction: str) -> list[Tensor]:
    """The sorted values, and where each came from."""
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"`direction` must be ASCENDING or DESCENDING, not {direction!r}.")
    tensor = convert_to_tensor(values, name="values")
    known = rules.static_ints(convert_to_tensor(axis))
    if known is None or len(known) != 1:
        raise ValueError(f"`axis` must be a constant scalar, not {axis!r}.")
    if known != [-1]:
        swap, at = list(range(len(tensor.shape))), rules.axis_in(known[0], len(tensor.shape))
        swap[at], swap[-1] = swap[-1], swap[at]
        results = _in_order(joining.transpose(tensor, swap), -1, direction)
        return [joining.transpose(each, swap) for each in results]
    count, floating = shapes.shape(tensor)[-1], tensor.dtype.is_floating
    if direction == "DESCENDING":
        return list(top_k(tensor, count))
    turned, indices = top_k(_turned(tensor, floating), count)
    return [_turned(turned, floating), indices]


def sort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """Put numbers in order along an axis."""
    with name_scope_v1(name, "sort", [values]):
        return _in_order(values, axis, direction)[0]


def argsort(
    values: Any,
    axis: Any = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the indices that sort along an axis. Equal numbers always keep their order."""
    with name_scope_v1(name, "argsort", [values]):
        return _in_order(values, axis, direction)[1]


@op("Unique", shape=lambda x: ([None], x.shape.with_rank(1)))
def _unique(x: Array, *, out_idx: DType) -> tuple[Array, Array]:
    if x.ndim != 1:
        raise ValueError(f"Expected a vector, got shape: {list(x.shape)}")
    places: dict[Any, int] = {}
    indices = [places.setdefault(item, len(places)) for item in x.tolist()]
    return np.fromiter(places, x.dtype, len(places)), np.array(indices, out_idx._numpy)


def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    """Return a vector's distinct elements as they first come, and each element's place there."""
    return Unique(*apply_all("Unique", x, out_idx=out_idx, name=name))
