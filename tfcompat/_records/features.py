"""The declarations that say how to parse each feature of an Example."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape


class FixedLenFeature(NamedTuple):
    """A dense tensor of one shape. Without a `default_value`, every record must have it."""

    shape: Any
    dtype: Any
    default_value: Any = None


class VarLenFeature(NamedTuple):
    """Any number of values, parsed to a SparseTensor."""

    dtype: Any


class SparseFeature(NamedTuple):
    """A SparseTensor of shape `size`, whose coordinates and values are stored as features.

    `index_key` and `size` are both lists if there are several dimensions.
    """

    index_key: str | Sequence[str]
    value_key: str
    dtype: Any
    size: Any
    already_sorted: bool = False


class FixedLenSequenceFeature(
    collections.namedtuple("FixedLenSequenceFeature", "shape dtype allow_missing default_value")
):
    """Any number of rows of one shape, parsed to a dense tensor.

    In a batch of Examples the shorter ones are padded with `default_value`, or else with zeros.
    """

    def __new__(
        cls, shape: Any, dtype: Any, allow_missing: bool = False, default_value: Any = None
    ) -> FixedLenSequenceFeature:
        try:
            valid = 0 not in TensorShape(shape).as_list()
        except (TypeError, ValueError):
            valid = False
        if not valid:
            raise ValueError(f"`shape` must be a list of sizes from 1 up, not {shape!r}.")
        return super().__new__(cls, shape, dtype, allow_missing, default_value)


class RaggedFeature(
    collections.namedtuple("RaggedFeature", "dtype value_key partitions row_splits_dtype validate")
):
    """Any number of values, parsed to a RaggedTensor.

    Each of `partitions`, outermost first, divides a record's values into rows, by a length or by
    another, int64 feature. With `validate`, a partition that does not fit its values raises.
    """

    class RowSplits(NamedTuple):
        key: str

    class RowLengths(NamedTuple):
        key: str

    class RowStarts(NamedTuple):
        key: str

    class RowLimits(NamedTuple):
        key: str

    class ValueRowIds(NamedTuple):
        key: str

    class UniformRowLength(NamedTuple):
        length: int

    _PARTITIONS = (RowSplits, RowLengths, RowStarts, RowLimits, ValueRowIds, UniformRowLength)

    def __new__(
        cls,
        dtype: Any,
        value_key: str | None = None,
        partitions: Sequence[Any] = (),
        row_splits_dtype: Any = dtypes.int32,
        validate: bool = False,
    ) -> RaggedFeature:
        if value_key is not None and not (isinstance(value_key, str) and value_key):
            raise ValueError(f"`value_key` must be a non-empty str, not {value_key!r}.")
        dtype, splits = dtypes.as_dtype(dtype), dtypes.as_dtype(row_splits_dtype)
        if dtype not in (dtypes.int64, dtypes.float32, dtypes.string):
            raise ValueError(f"`dtype` must be int64, float32 or string, not {dtype.name}.")
        if splits not in (dtypes.int32, dtypes.int64):
            raise ValueError(f"`row_splits_dtype` must be int32 or int64, not {splits.name}.")
        if not isinstance(partitions, list | tuple) or not all(
            isinstance(partition, cls._PARTITIONS) for partition in partitions
        ):
            raise TypeError(
                "`partitions` must be a list of partitions, such as RaggedFeature.RowLengths(key), "
                f"not {partitions!r}."
            )
        if not isinstance(validate, bool):
            raise TypeError(f"`validate` must be a bool, not {validate!r}.")
        return super().__new__(cls, dtype, value_key, tuple(partitions), splits, validate)
