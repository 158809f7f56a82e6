"""Ops that order elements, or drop the repeated ones."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfcompat._api.array import joining, shapes
from tfcompat._graph.apply import apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


class Unique(NamedTuple):
    y: Tensor
    idx: Tensor


def top_k(
    input: Any,
    k: Any = 1,
    sorted: bool = True,
    index_type: Any = dtypes.int32,
    name: str | None = None,
) -> TopKV2:
    """Return the `k` largest elements along the last axis, largest first, and their indices."""
    return TopKV2(*apply_all("TopKV2", input, k, sorted=sorted, index_type=index_type, name=name))


def _turned(values: Any, floating: bool) -> Any:
    """Numbers whose order is the opposite. Negating the lowest integer would overflow."""
    return -values if floating else ~values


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


def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    """Return a vector's distinct elements as they first come, and each element's place there."""
    return Unique(*apply_all("Unique", x, out_idx=out_idx, name=name))
