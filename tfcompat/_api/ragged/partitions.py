"""Row partitions. Row i of a ragged tensor is `values[row_splits[i]:row_splits[i + 1]]`."""

from __future__ import annotations

import numpy as np

from tfcompat import limits
from tfcompat._api.array import creation, joining, shapes
from tfcompat._api.control import checks
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.inference import static_value
from tfcompat._graph.scopes import control_dependencies
from tfcompat._values.tensor import Tensor


def static_int(tensor: Tensor) -> int | None:
    value = static_value(tensor)
    return None if value is None else int(value)


def asserting(condition: Tensor, message: str, splits: Tensor) -> Tensor:
    """`splits`, once `condition` has been found true."""
    with control_dependencies([checks.Assert(condition, [message, splits])]):
        return apply("Identity", splits, name="control_dependency")


def same_splits(first: Tensor, second: Tensor) -> Tensor:
    second = cast(second, first.dtype)
    return reductions.reduce_all(apply("Equal", first, second, incompatible_shape_error=False))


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
    return joining.concat([creation.zeros([1], lengths.dtype), reductions.cumsum(lengths)], 0)


def splits_from_rowids(rowids: Tensor, nrows: Tensor) -> Tensor:
    empty_rows = cast(nrows, "int64") - shapes.size(rowids, "int64")  # At the least.
    rule = f"So many empty rows would add more bytes than {limits._describe('fill_bytes')} Rows:"
    nrows = asserting(empty_rows <= limits.get().fill_bytes // 8, rule, nrows)
    in_order = reductions.reduce_all(rowids[1:] >= rowids[:-1])
    rowids = asserting(in_order, "value_rowids must be sorted", rowids)
    rows = shapes.expand_dims(creation.range(nrows + 1), 0)
    found = apply("LowerBound", shapes.expand_dims(rowids, 0), rows, out_type=rowids.dtype)
    return shapes.squeeze(found, 0)


def to_sparse(nested_splits: list[Tensor], values: Tensor, name: str | None) -> list[Tensor]:
    return apply_all("RaggedTensorToSparse", nested_splits, values, name=name)


def ranges(starts: Tensor, limits: Tensor) -> list[Tensor]:
    """The row splits and the values of the ranges from each start to its limit."""
    return apply_all("RaggedRange", starts, limits, 1, Tsplits=starts.dtype)
