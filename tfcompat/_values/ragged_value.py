"""RaggedTensorValue: a ragged tensor as NumPy arrays."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from tfcompat.plugin import Array


def split_rows(values: Any, splits: Array) -> list[Any]:
    return [values[start:stop] for start, stop in itertools.pairwise(splits.tolist())]


class RaggedTensorValue:
    """A ragged tensor as NumPy arrays."""

    def __init__(self, values: Any, row_splits: Array) -> None:
        if not isinstance(row_splits, np.ndarray) or row_splits.ndim != 1:
            raise TypeError("row_splits must be a 1-D int32 or int64 NumPy array.")
        if not isinstance(values, np.ndarray | RaggedTensorValue):
            raise TypeError("values must be a NumPy array or a RaggedTensorValue.")
        self.values, self.row_splits = values, row_splits

    @property
    def flat_values(self) -> Array:
        return self.values if isinstance(self.values, np.ndarray) else self.values.flat_values

    @property
    def nested_row_splits(self) -> tuple[Array, ...]:
        return (self.row_splits, *getattr(self.values, "nested_row_splits", ()))

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    @property
    def dtype(self) -> Any:
        return self.values.dtype

    @property
    def shape(self) -> tuple[int | None, ...]:
        return (len(self.row_splits) - 1, None, *self.values.shape[1:])

    def to_list(self) -> list[Any]:
        values = self.values
        return split_rows(
            values.tolist() if isinstance(values, np.ndarray) else values.to_list(), self.row_splits
        )

    def __repr__(self) -> str:
        return f"tf.RaggedTensorValue(values={self.values!r}, row_splits={self.row_splits!r})"

    def __str__(self) -> str:
        return f"<tf.RaggedTensorValue {self.to_list()}>"
