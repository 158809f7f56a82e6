"""Helpers that treat a dense or a ragged tensor alike, as rows of values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tfcompat._api.ragged import partitions
from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor


def matched(values: Iterable[Any]) -> tuple[list[Any], DType]:
    """The values as dense or ragged tensors, and the one dtype of their row splits."""
    tensors = list(map(dense_or_ragged, values))
    found = {each.row_splits.dtype for each in tensors if isinstance(each, RaggedTensor)}
    if len(found) > 1:
        raise ValueError("The row splits differ in dtype; see with_row_splits_dtype.")
    return tensors, found.pop() if found else dtypes.int64


def rank_of(value: Any) -> int:
    if value.shape.rank is None:
        raise ValueError("This needs the rank of its arguments; state it with tf.ensure_shape.")
    return len(value.shape)


def as_rows(value: Any, dtype: DType, ragged_rank: int = 1) -> RaggedTensor:
    """The same elements, with at least so many partitions."""
    rows: RaggedTensor = value
    if not isinstance(value, RaggedTensor):
        rows = RaggedTensor.from_tensor(value, row_splits_dtype=dtype)
    if rows.ragged_rank >= ragged_rank:
        return rows
    return rows.with_values(as_rows(rows.values, dtype, ragged_rank - 1))


def split_by(values: Any, splits: Tensor, uniform: Tensor | None = None) -> RaggedTensor:
    """A ragged tensor from parts that are known to fit."""
    result = RaggedTensor(values, splits, internal=True)
    result._uniform = uniform
    return result


def checked_alike(first: RaggedTensor, others: Iterable[RaggedTensor]) -> RaggedTensor:
    """`first`, once the others have been found to have the same rows."""
    splits = first.row_splits
    for other in others:
        if other.row_splits is not splits:
            first = first._asserting(partitions.same(splits, other.row_splits), "The rows differ")
    return first
