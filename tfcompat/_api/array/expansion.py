"""Ops that spread values out: broadcasts, repeats, one-hot rows and masks."""

from __future__ import annotations

from typing import Any

from tfcompat import limits
from tfcompat._api.array import creation, indexing, shapes, sizes
from tfcompat._api.control import checks
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, equal, maximum
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


@dispatching
def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Repeat a tensor along its axes of size 1, and new leading ones, to fill `shape`."""
    return apply("BroadcastTo", input, shape, name=name)


def _bounded(count: Any, item_bytes: int, what: str) -> Any:
    """The check that a count which the data decides is within the limits."""
    rule = f"{what} would take more bytes than {limits._describe('fill_bytes')} Elements:"
    return checks.Assert(count <= limits.get().fill_bytes // item_bytes, [rule, count])


def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Repeat each slice along an axis, or each element of the flattened input."""
    if not isinstance(axis, int | None):
        raise TypeError(f"`axis` must be an int, not {axis!r}.")
    with name_scope_v1(name, "Repeat", [input, repeats]):
        x, counts = convert_to_tensor(input), convert_to_tensor(repeats, dtype_hint=dtypes.int32)
        x = shapes.reshape(x, [-1]) if axis is None or x.shape.rank == 0 else x
        at = rules.axis_in(axis or 0, len(x.shape)) if x.shape else axis or 0
        if not counts.dtype.is_integer:
            raise TypeError(f"`repeats` must be integers, not {counts.dtype.name}.")
        length, even = sizes.size_at(x, at), counts.shape.with_rank_at_most(1).num_elements() == 1
        if counts.shape.rank == 1 and not even:
            counts.shape.assert_is_compatible_with([x.shape[at]])
        each = sizes.known(shapes.reshape(counts, [])) if even else None
        counts = maximum(broadcast_to(cast(counts, dtypes.int64), [length]), -1 if even else 0)
        ends, total = reductions.cumsum(counts), reductions.reduce_sum(counts)
        added = (total - cast(length, total.dtype)) * (
            shapes.size(x, total.dtype) // maximum(cast(length, total.dtype), 1)
        )
        with control_dependencies([_bounded(added, x.dtype.size or 8, "The repeats")]):
            places = creation.range(total)
        result = indexing.gather(x, apply("UpperBound", ends[None], places[None])[0], axis=at)
        if x.shape and isinstance(each, int) and isinstance(length, int):
            result.set_shape([*x.shape[:at], length * each, *x.shape[at + 1 :]])
        return result


@dispatching
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Any:
    """Turn each index into `depth` elements, of which only that one is `on_value`."""
    with name_scope_v1(name, "one_hot", [indices, depth]) as scope:
        on, off = (
            None if value is None else convert_to_tensor(value, dtype_hint=dtype)
            for value in (on_value, off_value)
        )
        found = {value.dtype for value in (on, off) if value is not None}
        found |= {dtypes.as_dtype(dtype)} if dtype is not None else set()
        if len(found) > 1:
            raise TypeError(f"on_value, off_value and dtype must agree, but are of {found}.")
        dtype = found.pop() if found else dtypes.float32
        on = convert_to_tensor(1, dtype) if on is None else on
        off = convert_to_tensor(0, dtype) if off is None else off
        return apply("OneHot", indices, depth, on, off, axis=axis, name=scope)


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool, name: str | None = None
) -> Any:
    """Turn each length into `maxlen` elements, of which that many at the start are true."""
    with name_scope_v1(name, "SequenceMask", [lengths, maxlen]):
        lengths, check = convert_to_tensor(lengths), None
        if maxlen is None:
            maxlen = maximum(reductions.reduce_max(lengths), 0)
            count = cast(maxlen, dtypes.float64) * cast(shapes.size(lengths), dtypes.float64)
            check = _bounded(count, 1, "The mask")
        (maxlen := convert_to_tensor(maxlen)).shape.assert_has_rank(0)
        with control_dependencies([] if check is None else [check]):
            columns = creation.range(maxlen)
        mask = columns < cast(shapes.expand_dims(lengths, -1), columns.dtype)
        return mask if dtype is None else cast(mask, dtype)


def linspace(start: Any, stop: Any, num: Any, name: str | None = None, axis: Any = 0) -> Tensor:
    """Return `num` evenly spaced values from `start` to `stop`, along a new axis."""
    with name_scope_v1(name, "linspace", [start, stop]):
        first, count = convert_to_tensor(start, name="start"), sizes.known(num)
        last = convert_to_tensor(stop, first.dtype.base_dtype, name="stop")
        step = (last - first) / cast(sizes.at_least(count - 1, 1), first.dtype)
        first, last, step = (
            shapes.expand_dims(cast(x, step.dtype), axis) for x in (first, last, step)
        )
        rank = sizes.rank_of(step)
        if isinstance(rank, int) and isinstance(axis, int):
            along = convert_to_tensor([count if at == axis % rank else 1 for at in range(rank)])
        else:
            along = apply("OneHot", axis % rank, rank, count, 1)
        places = shapes.reshape(creation.range(count), along)
        values = indexing.where(
            equal(places, count - 1), last, first + step * cast(places, step.dtype)
        )
        return indexing.where(equal(places, 0), first, values)


def meshgrid(*args: Any, **kwargs: Any) -> list[Tensor]:
    """Spread vectors over the grid of their combinations. The keywords are indexing and name."""
    order = kwargs.get("indexing", "xy")
    if unknown := kwargs.keys() - {"indexing", "name"}:
        raise TypeError(f"Invalid keyword arguments for meshgrid: {', '.join(sorted(unknown))}.")
    if order not in ("xy", "ij"):
        raise ValueError(f"`indexing` must be 'xy' or 'ij', not {order!r}.")
    with name_scope_v1(kwargs.get("name"), "meshgrid", args):
        axes = [1, 0, *range(2, len(args))] if order == "xy" and args[1:] else range(len(args))
        vectors = [shapes.reshape(each, [-1]) for each in args]
        grid = [sizes.size_at(vectors[axis], 0) for axis in axes]
        for vector in vectors:
            sizes.check_growth("Spreading a vector", grid, vector)
        return [
            broadcast_to(
                shapes.reshape(vector, [-1 if at == own else 1 for at in range(len(args))]), grid
            )
            for vector, own in zip(vectors, axes, strict=True)
        ]


def unravel_index(indices: Any, dims: Any, name: str | None = None) -> Tensor:
    """Turn flat indices into coordinates, a row for each axis of the shape `dims`."""
    return apply("UnravelIndex", indices, dims, name=name)
