"""Row partitions. Row i of a ragged tensor is `values[row_splits[i]:row_splits[i + 1]]`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._api.array import creation, joining, shapes, sizes
from tfcompat._api.control import checks
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, maximum
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import static_value
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def static_int(tensor: Tensor) -> int | None:
    value = static_value(tensor)
    return None if value is None else int(value)


def axis_of(axis: Any, rank: int | None) -> int:
    """An axis that counts from the start. One that does so already needs no rank."""
    known = static_value(axis) if isinstance(axis, Tensor) else axis
    if known is None:
        raise ValueError("An axis of a ragged tensor must be known while the graph is built.")
    index: int = sizes.known(known)
    if rank is None and index < 0:
        raise ValueError(f"The axis {index} counts from the end, but the rank is not known.")
    return index if rank is None else rules.axis_in(index, rank)


def as_integers(value: Any, name: str, dtype: Any = None) -> Tensor:
    """A tensor of `dtype`, or else of int64 unless it is int32 already. It refuses other kinds."""
    tensor = convert_to_tensor(value, dtype_hint=dtype or dtypes.int64, name=name)
    if not tensor.dtype.is_integer:
        raise TypeError(f"`{name}` must be integers, not {tensor.dtype.name}.")
    integers: Tensor = cast(tensor, dtype or tensor.dtype)
    return integers


def asserting(condition: Any, message: str, tensor: Tensor) -> Tensor:
    """`tensor`, once all of `condition` has been found true."""
    if condition.shape.rank != 0:
        condition = reductions.reduce_all(condition)
    if static_value(condition):
        return tensor
    with control_dependencies([checks.Assert(condition, [message, tensor])]):
        return apply("Identity", tensor, name="control_dependency")


def same(first: Tensor, second: Tensor) -> Tensor:
    """Whether two integer tensors have the same shape and elements."""
    first, second = shapes.reshape(first, [-1]), shapes.reshape(cast(second, first.dtype), [-1])
    equal = reductions.reduce_all(apply("Equal", first, second, incompatible_shape_error=False))
    return apply("LogicalAnd", equal, apply("Equal", shapes.size(first), shapes.size(second)))


def checked_splits(splits: Tensor, count: Tensor) -> Tensor:
    """`splits`, which must rise from 0 to `count`: checked now if both are known, else when run."""
    rule = "row_splits must start with 0, never fall, and end with the number of values"
    known, total = static_value(splits), static_value(count)
    if known is not None and total is not None:
        if not len(known) or known[0] or known[-1] != total or (np.diff(known) < 0).any():
            raise invalid(f"{rule}, {total}, but they are {known}.")
        return splits
    ends = apply("Equal", joining.stack([splits[0], splits[-1]]), joining.stack([0, count]))
    valid = reductions.reduce_all(ends) & reductions.reduce_all(splits[1:] >= splits[:-1])
    return asserting(valid, rule, splits)


def splits_from_lengths(lengths: Tensor) -> Tensor:
    return reductions.cumsum(apply("Pad", lengths, [[1, 0]]))


def splits_from_rowids(rowids: Tensor, nrows: Tensor) -> Tensor:
    lengths = apply("DenseBincount", rowids, nrows, creation.zeros([0], rowids.dtype))
    lengths.set_shape([static_int(nrows)])
    return splits_from_lengths(lengths)


def places(splits: Tensor) -> tuple[Tensor, Tensor]:
    """For each value, its row and its place in the row."""
    indices = to_sparse([splits], creation.zeros(splits[-1:], dtypes.bool))[0]
    row, place = joining.unstack(cast(indices, splits.dtype), 2, axis=1)
    return row, place


def to_sparse(nested_splits: list[Tensor], values: Tensor) -> list[Tensor]:
    return apply_all("RaggedTensorToSparse", nested_splits, values)


def ranges(starts: Any, limits: Tensor, step: Any = 1) -> list[Tensor]:
    """The row splits and the values of the ranges from each start to its limit."""
    return apply_all("RaggedRange", starts, limits, step, Tsplits=limits.dtype)


def row_splits_to_segment_ids(splits: Any, name: str | None = None, out_type: Any = None) -> Any:
    """Return the row of each value: [0, 0, 2] for the splits [0, 2, 2, 3]."""
    with name_scope_v1(name, "RaggedSplitsToSegmentIds", [splits]):
        splits = convert_to_tensor(splits, dtype_hint=dtypes.int64, name="splits")
        if splits.dtype not in (dtypes.int32, dtypes.int64) or splits.shape.with_rank(1)[0] == 0:
            raise ValueError("`splits` must be a vector of int32 or int64 that is not empty.")
        return cast(places(splits - splits[0])[0], out_type or splits.dtype)


def segment_ids_to_row_splits(
    segment_ids: Any, num_segments: Any = None, out_type: Any = None, name: str | None = None
) -> Tensor:
    """Return the splits of rows that hold the sorted ids: [0, 2, 2, 3] for [0, 0, 2]."""
    tensors = [each for each in (segment_ids, num_segments) if isinstance(each, Tensor)]
    dtype = out_type or (tensors[0].dtype if tensors else dtypes.int64)
    with name_scope_v1(name, "SegmentIdsToRaggedSplits", [segment_ids]):
        ids = as_integers(segment_ids, "segment_ids", dtype)
        ids.shape.assert_has_rank(1)
        if num_segments is None:
            num_segments = maximum(reductions.reduce_max(ids), -1) + 1
        return splits_from_rowids(ids, as_integers(num_segments, "num_segments", dtype))
