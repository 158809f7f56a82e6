"""Records as the columns of Arrow tables, and back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from ray.data.extensions import ArrowTensorArray

from tfcompat import _protos
from tfcompat._api.parsing import codec
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._data import blocks
from tfcompat._data.dataset import Dataset
from tfcompat._data.runs import Run
from tfcompat._graph import batches
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._records import parsing
from tfcompat._records.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    VarLenFeature,
)
from tfcompat._values import dtypes, text
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import EagerTensor
from tfcompat.plugin import Array


def _lists(values: Array) -> Any:
    """An array as Arrow values, with a list for each dimension after the first."""
    column = pa.array(values.reshape(-1), pa.large_binary() if values.dtype == object else None)
    for axis in range(values.ndim - 1, 0, -1):
        count = int(np.prod(values.shape[:axis]))
        column = pa.LargeListArray.from_arrays(np.arange(count + 1) * values.shape[axis], column)
    return column


def _column(value: Any) -> Any:
    if isinstance(value, RaggedTensor):
        splits = np.asarray(value.row_splits, np.int64)
        inner = value.values
        values = _column(inner) if isinstance(inner, RaggedTensor) else _lists(np.asarray(inner))
        return pa.LargeListArray.from_arrays(splits, values)
    array = np.asarray(value)
    plain = array.ndim == 1 or array.dtype == object
    return _lists(array) if plain else ArrowTensorArray.from_numpy(array)


def _tensor_column(serialized: Any, dtype: DType) -> Any:
    parsed = Dataset.from_tensor_slices(serialized).map(lambda s: codec.parse_tensor(s, dtype))
    (column,) = blocks.join(list(blocks.checked(parsed._node.stream(Run())))).columns
    if isinstance(column, list) and len({array.shape for array in column}) == 1:
        column = batches.stack(column)
    if isinstance(column, list):
        if dtype is dtypes.string:
            return pa.array([array.tolist() for array in column])
        return ArrowTensorArray.from_numpy(column)
    return _column(column)


def _unpadded(feature: Any, is_list: bool) -> Any:
    """A feature as one that is parsed without padding, where there is such a form."""
    if isinstance(feature, VarLenFeature):
        return RaggedFeature(feature.dtype)
    if isinstance(feature, FixedLenSequenceFeature) and not is_list:
        partitions = [RaggedFeature.UniformRowLength(size) for size in feature.shape]
        return RaggedFeature(feature.dtype, partitions=partitions)
    if not isinstance(feature, FixedLenFeature | FixedLenSequenceFeature | RaggedFeature):
        raise NotImplementedError(f"A table has no column for {feature}; read its parts by key.")
    return feature


class Parser:
    """Turns serialized records into a table."""

    def __init__(
        self,
        features: Mapping[str, Any],
        sequence_features: Mapping[str, Any],
        tensors: Mapping[str, Any],
    ) -> None:
        keys = [*features, *sequence_features, *tensors]
        if repeated := sorted({key for key in keys if keys.count(key) > 1}):
            raise ValueError(f"Each column must be declared once, but {repeated} are not.")
        self._tensors = {key: dtypes.as_dtype(dtype) for key, dtype in tensors.items()}
        self._features = {key: _unpadded(each, False) for key, each in features.items()}
        self._features |= dict.fromkeys(tensors, FixedLenFeature([], dtypes.string))
        self._lists = {key: _unpadded(each, True) for key, each in sequence_features.items()}

    def __call__(self, records: list[bytes]) -> Any:
        strings = EagerTensor(np.fromiter(records, object, len(records)), dtypes.string)
        if self._lists:
            parsed, lists, lengths = parsing.parse_sequence_example(
                strings, self._features, self._lists
            )
            for key, value in lists.items():
                padded = not isinstance(value, RaggedTensor)
                parsed[key] = RaggedTensor.from_tensor(value, lengths[key]) if padded else value
        elif self._features:
            parsed = parsing.parse_example(strings, self._features)
        else:
            return pa.table({"record": _column(strings)})
        columns = {
            key: _tensor_column(parsed[key], self._tensors[key])
            if key in self._tensors
            else _column(parsed[key])
            for key in (*self._features, *self._lists)
        }
        return pa.table(columns)


def _fill(feature: Any, key: str, value: Any) -> None:
    """Store a number, a string, or any regular nest of them, flat."""
    items = value if isinstance(value, list) else [value]
    if all(isinstance(item, str | bytes) for item in items):
        if items:
            feature.bytes_list.value.extend(map(text.as_bytes, items))
        return
    array = np.asarray(value, object if _holds_strings(value) else None)
    flat = array.ravel().tolist()
    if array.dtype.kind in "biu":
        feature.int64_list.value.extend(map(int, flat))
    elif array.dtype.kind == "f":
        feature.float_list.value.extend(flat)
    elif all(isinstance(item, str | bytes) for item in flat):
        feature.bytes_list.value.extend(map(text.as_bytes, flat))
    else:
        raise TypeError(
            f"The column {key!r} holds {value!r:.80}. An Example holds numbers and strings; name "
            "other arrays in `tensors`, and lists of lists in `sequence_columns`."
        )


def _holds_strings(value: Any) -> bool:
    while isinstance(value, list) and value:
        value = value[0]
    return isinstance(value, str | bytes)


@dataclass
class Serializer:
    """Turns the rows of a table into serialized Examples, or SequenceExamples."""

    sequence_columns: Sequence[str]
    tensors: Mapping[str, Any]

    def __call__(self, table: Any) -> Iterator[bytes]:
        if missing := sorted({*self.sequence_columns, *self.tensors} - set(table.column_names)):
            raise ValueError(f"There are no columns {missing}, only {table.column_names}.")
        for batch in table.to_batches(max_chunksize=1024):
            yield from map(self._serialize, batch.to_pylist())

    def _serialize(self, row: dict[str, Any]) -> bytes:
        message: Any = _protos.SequenceExample() if self.sequence_columns else _protos.Example()
        features = (message.context if self.sequence_columns else message.features).feature
        for key, value in row.items():
            if value is None:
                continue
            if key in self.sequence_columns:
                steps = message.feature_lists.feature_list[key].feature
                for step in value:
                    _fill(steps.add(), key, step)
                continue
            if key in self.tensors:
                value = codec.serialize_tensor(convert_to_tensor(value, self.tensors[key])).numpy()
            _fill(features[key], key, value)
        serialized: bytes = message.SerializeToString(deterministic=True)
        return serialized
