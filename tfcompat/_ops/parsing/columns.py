"""Turns the columns that the Example kernels return into dense, sparse and ragged tensors.

A column is a feature's values from all records, in one vector, and how many each record gave.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfcompat import errors, limits
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.uncut import Uncut
from tfcompat.backends._selection import kernels
from tfcompat.plugin import MISSING, NO_KIND, Array, Rejected

Column: TypeAlias = tuple[Array, Array]

KINDS = {"string": 1, "float32": 2, "int64": 3}
_LISTS = {1: "a bytes_list (string)", 2: "a float_list (float32)", 3: "an int64_list (int64)"}


class Feature(NamedTuple):
    key: bytes
    dtype: DType
    dims: tuple[int | None, ...] = ()
    """Of a dense feature. A first size of None means any number of rows, padded."""

    def __str__(self) -> str:
        return repr(self.key.decode(errors="backslashreplace"))


class Batch:
    """The records of one call, with the names that its errors give them."""

    def __init__(self, serialized: Array | Uncut, names: Array) -> None:
        if not isinstance(serialized, Uncut) and serialized.ndim > 1:
            raise ValueError(
                f"Expected serialized to be a scalar or vector, got shape: {list(serialized.shape)}"
            )
        if names.size and names.size != serialized.size:
            raise ValueError(
                f"Expected as many names as records, got {names.size} and {serialized.size}"
            )
        self.is_single = not serialized.ndim
        self._serialized, self._names = serialized, names

    def _records(self) -> list[bytes]:
        strings = self._serialized
        strings = strings.cut() if isinstance(strings, Uncut) else strings
        records: list[bytes] = [strings.item()] if self.is_single else strings.tolist()
        return records

    def error(self, index: Any, before: str, after: str) -> errors.OpError:
        """An error whose message names one record, between `before` and `after`."""
        record = "the record" if self.is_single else f"record {index} of the batch"
        if self._names.size:
            record += f" ({self._names.flat[index].decode(errors='backslashreplace')})"
        return errors.InvalidArgumentError(None, None, f"{before} {record}{after}")

    def read(self, plan: Plan, lists: bool = False) -> list[Any]:
        """The column of each of the plan's features, or feature lists."""
        try:
            if lists:
                columns = kernels().parse_feature_lists(self._records(), plan.keys)
            elif isinstance(self._serialized, Uncut):
                columns = kernels().parse_example_spans(self._serialized.spans, plan.keys)
            else:
                columns = kernels().parse_examples(self._records(), plan.keys)
        except Rejected as rejected:
            index, *facts = rejected.facts
            if rejected.reason == "kind":
                feature = plan.features[plan.columns.index(facts[0])]
                raise self.error(
                    index,
                    f"Key: {feature}. Data types don't match: it is declared as "
                    f"{feature.dtype.name}, but",
                    f" holds {_LISTS[facts[1]]}.",
                ) from None
            start = self._records()[index][:32]
            raise self.error(
                index,
                "Could not parse example input:",
                f" is not a serialized Example, or is damaged. It starts with {start!r}.",
            ) from None
        return [columns[index] for index in plan.columns]


class Plan:
    """What to ask a kernel for. Features that share a key share a column."""

    def __init__(self, features: Sequence[Feature]) -> None:
        kinds: dict[bytes, int] = {}
        for feature in features:
            kind = KINDS[feature.dtype.name]
            if kinds.setdefault(feature.key, kind) != kind:
                raise ValueError(f"The key {feature} is declared with two different dtypes")
        places = {key: index for index, key in enumerate(kinds)}
        self.features = features
        self.keys = tuple(kinds.items())
        self.columns = [places[feature.key] for feature in features]


def _first(flags: Array) -> int:
    return int(flags.argmax())


def _wrong_length(batch: Batch, index: int, feature: Feature, count: int, where: str = "") -> Any:
    dims = feature.dims
    needs = f"a multiple of {_size(dims[1:])}" if None in dims else _size(dims)
    return batch.error(
        index,
        f"Key: {feature}. Number of values != expected: it is declared as {feature.dtype.name} of "
        f"shape {list(dims)}, so it needs {needs}, but{where}",
        f" holds {max(count, 0)}.",
    )


def _size(dims: Sequence[Any]) -> int:
    size: int = math.prod(dims)
    return size


def fixed(batch: Batch, feature: Feature, column: Column, default: Array, lenient: bool) -> Array:
    """A feature of one shape. If `lenient`, a Feature of no kind counts as a missing one."""
    values, counts = column
    dims: Any = feature.dims
    size, rows = _size(dims), len(counts)
    shape: tuple[int, ...] = dims if batch.is_single else (rows, *dims)
    if counts.tobytes() == size.to_bytes(8, sys.byteorder) * rows:  # Quicker than a ufunc.
        return values.reshape(shape)
    absent = counts < 0 if lenient else counts == MISSING
    wrong = ~absent & (np.maximum(counts, 0) != size)
    if wrong.any():
        raise _wrong_length(batch, _first(wrong), feature, counts[_first(wrong)])
    if absent.any() and not default.size:
        raise batch.error(
            _first(absent),
            f"Feature: {feature} (data type: {feature.dtype.name}) is required but could not be "
            "found in",
            ". Check the key, or give it a default_value.",
        )
    result = np.empty((rows, size), values.dtype)
    result[~absent] = values.reshape(rows - np.count_nonzero(absent), size)
    result[absent] = default.reshape(-1) if default.size else 0
    return result.reshape(shape)


def _pad(feature: Feature, values: Array, lengths: Array, dims: Any, filler: Any) -> Array:
    """Rows of shape `dims`, `lengths` of them for each record, padded to the longest."""
    longest = int(lengths.max(initial=0))
    shape = (len(lengths), longest, *dims)
    gained = (_size(shape) - values.size) * values.itemsize
    if not gained:
        return values.reshape(shape)
    if gained > limits._current.fill_bytes:
        raise ValueError(
            f"Padding the feature {feature} to the shape {list(shape)} would add {gained} bytes, "
            f"over {limits._describe('fill_bytes')}"
        )
    result = np.full(shape, filler, values.dtype)
    result[np.arange(longest) < lengths[:, None]] = values.reshape(-1, *dims)
    return result


def padded(batch: Batch, feature: Feature, column: Column, default: Array) -> Array:
    """A feature with any number of rows."""
    values, counts = column
    stride = _size(feature.dims[1:])
    counts = np.maximum(counts, 0)
    lengths, extra = np.divmod(counts, stride) if stride else (counts * 0, counts)
    if extra.any():
        raise _wrong_length(batch, _first(extra != 0), feature, counts[_first(extra != 0)])
    result = _pad(feature, values, lengths, feature.dims[1:], default.reshape(()))
    return result[0] if batch.is_single else result


def splits(counts: Array, dtype: Any = np.int64) -> Array:
    result = np.zeros(len(counts) + 1, np.int64)
    np.maximum(counts, 0).cumsum(out=result[1:])
    if result[-1] > 2**31 - 1 and dtype != np.int64:
        raise ValueError(f"{result[-1]} values are too many for a row_splits_dtype of int32")
    return result.astype(dtype, copy=False)


def _coordinates(counts: Array) -> Array:
    """The row and the place in it of each item, where row i has `counts[i]` items."""
    indices: Array = kernels().sparse_indices(counts)
    return indices


def sparse(batch: Batch, column: Column) -> tuple[Array, Array, Array]:
    """The indices, values and dense shape of a variable-length feature."""
    values, counts = column
    if batch.is_single:
        indices = np.arange(len(values), dtype=np.int64).reshape(-1, 1)
        return indices, values, np.array([len(values)], np.int64)
    longest = counts[counts.argmax()] if len(values) else 0  # Several times as quick as `max`.
    return _coordinates(counts), values, np.array([len(counts), longest], np.int64)


def sparse_list(batch: Batch, column: Any) -> tuple[Array, Array, Array]:
    """The same for a feature list, which has one more dimension."""
    values, counts, steps = column
    inner = _coordinates(counts)
    indices = np.column_stack([_coordinates(steps)[inner[:, 0]], inner[:, 1]])
    shape = np.array([len(steps), steps.max(initial=0), counts.max(initial=0)], np.int64)
    skip = int(batch.is_single)
    return np.ascontiguousarray(indices[:, skip:]), values, shape[skip:]


def dense_list(batch: Batch, feature: Feature, column: Any, optional: bool) -> tuple[Array, Array]:
    """A feature list whose steps have one shape, padded with zeros, and its lengths."""
    values, counts, steps = column
    if not optional and MISSING in steps:
        raise batch.error(
            _first(steps == MISSING),
            f"Feature list {feature} is required but could not be found in",
            ". Check the key, or declare it with allow_missing=True.",
        )
    steps = np.maximum(steps, 0)
    wrong = np.where(counts == NO_KIND, 0, counts) != _size(feature.dims)
    if wrong.any():
        index, step = _coordinates(steps)[_first(wrong)]
        raise _wrong_length(batch, index, feature, counts[_first(wrong)], f" step {step} of")
    result = _pad(feature, values, steps, feature.dims, arrays.zeros((), feature.dtype))
    return (result[0], steps.reshape(())) if batch.is_single else (result, steps)
