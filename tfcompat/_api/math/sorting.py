"""Ops that order elements, or drop the repeated ones."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfcompat._api.array import shapes, sizes
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


class ApproxTopK(NamedTuple):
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


class UniqueWithCounts(NamedTuple):
    y: Tensor
    idx: Tensor
    count: Tensor  # type: ignore[assignment]


class ListDiff(NamedTuple):
    out: Tensor
    idx: Tensor


def _turned(values: Any, floating: bool) -> Any:
    """Numbers whose order is the opposite. Negating the lowest integer would overflow."""
    return -values if floating else ~values


def _in_order(values: Any, axis: Any, direction: str) -> list[Tensor]:
    """The sorted values, and where each came from."""
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"`direction` must be ASCENDING or DESCENDING, not {direction!r}.")
    tensor = convert_to_tensor(values, name="values")
    known = rules.static_ints(axis := convert_to_tensor(axis))
    if known is None or axis.shape.rank:
        raise ValueError(f"`axis` must be a constant scalar, not {axis!r}.")
    if tensor.shape and not -len(tensor.shape) <= known[0] < len(tensor.shape):
        raise invalid(f"The axis {known[0]} is out of range for the shape {tensor.shape}.")
    rows, floating = sizes.with_axis_last(tensor, known[0]), tensor.dtype.is_floating
    rising = direction == "ASCENDING"
    found, places = top_k(_turned(rows, floating) if rising else rows, sizes.size_at(rows, -1))
    found = _turned(found, floating) if rising else found
    return [sizes.with_axis_last(each, known[0]) for each in (found, places)]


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


def unique_with_counts(
    x: Any, out_idx: Any = dtypes.int32, name: str | None = None
) -> UniqueWithCounts:
    """Like `unique`, and count each distinct element."""
    return UniqueWithCounts(*apply_all("UniqueWithCounts", x, out_idx=out_idx, name=name))


def setdiff1d(x: Any, y: Any, index_dtype: Any = dtypes.int32, name: str | None = None) -> ListDiff:
    """Return the elements of `x` that are not in `y`, in order, and their indices."""
    return ListDiff(*apply_all("ListDiff", x, y, out_idx=index_dtype, name=name))


def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    """Return where each of the numbers from 0 is in `x`."""
    return apply("InvertPermutation", x, name=name)


def searchsorted(
    sorted_sequence: Any,
    values: Any,
    side: str = "left",
    out_type: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Return where each value would go in its sorted row: before its equals, or after them."""
    if side not in ("left", "right"):
        raise ValueError(f"`side` must be 'left' or 'right', not {side!r}.")
    tensors = convert_to_tensor(sorted_sequence), convert_to_tensor(values)
    rows = [shapes.reshape(each, [-1, shapes.shape(each)[-1]]) for each in tensors]
    found = apply(
        "LowerBound" if side == "left" else "UpperBound", *rows, out_type=out_type, name=name
    )
    return shapes.reshape(found, shapes.shape(tensors[1]))


def _approximate(
    operand: Any, k: int, axis: int, whole: bool, largest: bool, name: str | None
) -> ApproxTopK:
    if not whole:
        raise NotImplementedError("tfcompat gives the k results; leave aggregate_to_topk True.")
    rows = sizes.with_axis_last(convert_to_tensor(operand), axis)
    values, places = top_k(rows if largest else -rows, k, name=name)
    return ApproxTopK(
        *(sizes.with_axis_last(x, axis) for x in (values if largest else -values, places))
    )


def approx_max_k(
    operand: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> ApproxTopK:
    """Return the `k` largest floats along an axis. They are exact, which meets any recall."""
    return _approximate(operand, k, reduction_dimension, aggregate_to_topk, True, name)


def approx_min_k(
    operand: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> ApproxTopK:
    """Return the `k` least floats along an axis. They are exact, which meets any recall."""
    return _approximate(operand, k, reduction_dimension, aggregate_to_topk, False, name)


def approx_top_k(
    input: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: float = 0.95,
    is_max_k: bool = True,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> ApproxTopK:
    """Return the `k` largest or least floats along an axis. They are exact."""
    return _approximate(input, k, reduction_dimension, aggregate_to_topk, is_max_k, name)
