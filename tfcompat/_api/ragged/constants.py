"""Ragged tensors from nested Python lists, and from ranges."""

from __future__ import annotations

import builtins
import itertools
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph import constants
from tfcompat._graph.apply import apply_all
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import conversion, dtypes, nested_lists
from tfcompat._values.ragged_value import RaggedTensorValue
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_ROWS = (list, tuple, np.ndarray)


def _depth(pylist: Any) -> tuple[int, bool]:
    """How many levels of lists there are above the scalars, and whether any comes twice."""
    depth, level, shares_rows = 0, [pylist], False
    while True:
        # A row that is met twice need only be followed once, which also bounds cyclic lists.
        types = set(map(type, level))
        if not any(issubclass(cls, _ROWS) for cls in types):
            return depth, shares_rows
        rows = {
            id(row): row
            for row in level
            if isinstance(row, _ROWS) and getattr(row, "shape", None) != ()
        }
        if not rows:
            return depth, shares_rows
        if not all(issubclass(cls, _ROWS) for cls in types):
            raise ValueError("All scalar values in `pylist` must have the same nesting depth.")
        depth += 1
        shares_rows |= len(rows) < len(level)
        if depth > limits.get().rank:
            raise ValueError(
                "`pylist` contains itself, or is nested deeper than " + limits._describe("rank")
            )
        level = list(itertools.chain.from_iterable(rows.values()))


def _take_apart(
    pylist: Any, ragged_rank: int | None, inner_shape: Any, splits_dtype: Any
) -> tuple[Any, list[Array], list[int] | None]:
    """The flat values as Python values, the row splits of each level, and the values' shape."""
    if isinstance(pylist, RaggedTensor | Tensor):
        raise TypeError("`pylist` may not be a tensor.")
    depth, shares_rows = _depth(pylist)
    if shares_rows:
        nested_lists.refuse_repeated_rows(pylist)
    if ragged_rank is None:
        ragged_rank = max(depth - 1 - len(inner_shape or ()), 0)
    if ragged_rank < 0 or (ragged_rank and not depth):
        raise ValueError(f"Invalid ragged_rank={ragged_rank} for a value nested {depth} deep.")
    values, nested_splits = pylist, []
    for _ in builtins.range(ragged_rank):
        try:
            lengths = list(map(len, values))
        except TypeError:
            raise ValueError(
                f"ragged_rank={ragged_rank} needs lists nested deeper than {depth}."
            ) from None
        nested_splits.append(np.cumsum([0, *lengths], dtype=dtypes.as_dtype(splits_dtype)._numpy))
        values = list(itertools.chain.from_iterable(values))
    if inner_shape is not None and len(values) and np.shape(values)[1:] != tuple(inner_shape):
        raise ValueError(f"The inner values do not have the shape {tuple(inner_shape)}.")
    return values, nested_splits, None if inner_shape is None else [len(values), *inner_shape]


def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> Any:
    """Return a ragged tensor for nested lists, or a dense one if nothing is ragged.

    >>> constant([[1, 2], [], [3]])
    <tf.RaggedTensor [[1, 2], [], [3]]>
    """
    values, nested_splits, shape = _take_apart(pylist, ragged_rank, inner_shape, row_splits_dtype)
    with name_scope_v1(name, "RaggedConstant"):
        result: Any = constants.constant(values, dtype, shape, name="values")
        for splits in reversed(nested_splits):
            result = RaggedTensor(result, constants.constant(splits), internal=True)
        return result


def constant_value(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    row_splits_dtype: Any = "int64",
) -> Any:
    """Like `constant`, but return a RaggedTensorValue, to be fed to a session."""
    values, nested_splits, shape = _take_apart(pylist, ragged_rank, inner_shape, row_splits_dtype)
    result: Any = (
        np.array(values) if dtype is None else conversion.feed_array(values, dtypes.as_dtype(dtype))
    )
    result = result if shape is None else result.reshape(shape)
    for splits in reversed(nested_splits):
        result = RaggedTensorValue(result, splits)
    return result


def range(
    starts: Any,
    limits: Any = None,
    deltas: Any = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> RaggedTensor:
    """Return a row for each range. A scalar among the bounds serves every row."""
    given = (0, starts, deltas) if limits is None else (starts, limits, deltas)
    with name_scope_v1(name, "RaggedRange", given):
        bounds = [constants.convert_to_tensor(each, dtype) for each in given]
        order = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]
        widest = dtype or max((each.dtype for each in bounds), key=order.index)
        bounds = [cast(each, widest) for each in bounds]
        splits, values = apply_all("RaggedRange", *bounds, Tsplits=row_splits_dtype)
        return RaggedTensor(values, splits, internal=True)
