"""Turns feature declarations into the keys, dtypes, shapes and defaults that the ops take."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tfcompat import errors
from tfcompat._api.array import shapes
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._ops.parsing.columns import KINDS
from tfcompat._records.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    SparseFeature,
    VarLenFeature,
)
from tfcompat._values import arrays, dtypes, text
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

IN_EXAMPLE = (FixedLenFeature, FixedLenSequenceFeature, VarLenFeature, SparseFeature, RaggedFeature)
IN_CONTEXT = (FixedLenFeature, VarLenFeature, RaggedFeature)
IN_FEATURE_LISTS = (FixedLenSequenceFeature, VarLenFeature, RaggedFeature)


class Dense(NamedTuple):
    dtype: DType
    shape: TensorShape
    default: Any


def _refusal(in_graph: type[Exception], message: str) -> Exception:
    """What TensorFlow finds while it builds a graph, it finds eagerly only when the op runs."""
    return in_graph(message) if state.graph else errors.InvalidArgumentError(None, None, message)


def _dtype(key: str, dtype: Any) -> DType:
    if dtype is None:
        raise ValueError(f"Missing type for feature {key!r}.")
    found = dtypes.as_dtype(dtype)
    if found.name not in KINDS:
        message = (
            f"The feature {key!r} is declared as {found.name}, but an Example holds only float32, "
            "int64 and string. Parse it as one of these, then use tf.cast."
        )
        raise _refusal(TypeError, message)
    return found


def index_keys(feature: SparseFeature) -> list[str]:
    return [feature.index_key] if isinstance(feature.index_key, str) else list(feature.index_key)


def take(outputs: Iterator[Tensor], count: int) -> list[Tensor]:
    return [next(outputs) for _ in range(count)]


class Request:
    """The stored features to read, by key, for declarations of the classes `allowed`."""

    def __init__(self, features: Mapping[str, Any] | None, allowed: tuple[type, ...]) -> None:
        self.sparse: dict[str, DType] = {}
        self.dense: dict[str, Dense] = {}
        self.ragged: dict[str, tuple[DType, DType]] = {}  # The dtypes of values and of splits.
        for key, feature in sorted((features or {}).items(), key=lambda item: item[0]):
            if not isinstance(feature, allowed):
                names = ", ".join(cls.__name__ for cls in allowed)
                raise ValueError(f"Unsupported feature {key!r}: {feature!r}. Use one of {names}.")
            self._add(key, feature, allowed is IN_EXAMPLE)

    def _add(self, key: str, feature: Any, padded: bool) -> None:
        dtype = _dtype(key, feature.dtype)
        if isinstance(feature, VarLenFeature):
            self._enter(self.sparse, key, dtype)
        elif isinstance(feature, SparseFeature):
            if not feature.index_key or not feature.value_key:
                raise ValueError(f"The SparseFeature {key!r} needs an index_key and a value_key.")
            for index_key in sorted(index_keys(feature)):
                self._enter(self.sparse, index_key, dtypes.int64)
            self._enter(self.sparse, feature.value_key, dtype)
        elif isinstance(feature, RaggedFeature):
            self._enter(self.ragged, feature.value_key or key, (dtype, feature.row_splits_dtype))
            for partition in feature.partitions:
                if not isinstance(partition, RaggedFeature.UniformRowLength):
                    types = (dtypes.int64, feature.row_splits_dtype)
                    self._enter(self.ragged, partition.key, types)
        else:
            shape = _dense_shape(key, feature, padded)
            self._enter(self.dense, key, Dense(dtype, shape, feature.default_value))

    def _enter(self, group: dict[str, Any], key: str, value: Any) -> None:
        if group.setdefault(key, value) is not value and group[key] != value:
            raise ValueError(f"Conflicting types for feature {key!r}: {group[key]} and {value}.")
        if (key in self.sparse) + (key in self.dense) + (key in self.ragged) > 1:
            raise ValueError(f"The key {key!r} must be only one of dense, sparse and ragged.")

    def keys(self) -> list[Array]:
        """The ops' inputs of sparse, dense and ragged keys."""
        groups: tuple[Mapping[str, Any], ...] = self.sparse, self.dense, self.ragged
        return [np.array([text.as_bytes(key) for key in group], object) for group in groups]

    def defaults(self) -> list[Tensor]:
        return [_default(key, *dense) for key, dense in self.dense.items()]

    def attrs(self, prefix: str) -> dict[str, Any]:
        return {
            f"{prefix}sparse_types": list(self.sparse.values()),
            f"{prefix}dense_shapes": [dense.shape for dense in self.dense.values()],
            f"{prefix}ragged_value_types": [types[0] for types in self.ragged.values()],
            f"{prefix}ragged_split_types": [types[1] for types in self.ragged.values()],
        }

    def sparse_and_dense(self, outputs: Iterator[Tensor]) -> dict[str, Any]:
        """Take the next outputs of an op as these features."""
        parts = [take(outputs, len(self.sparse)) for _ in range(3)]
        tensors = [*map(SparseTensor, *parts), *take(outputs, len(self.dense))]
        return dict(zip([*self.sparse, *self.dense], tensors, strict=True))

    def ragged_tensors(self, outputs: Iterator[Tensor], levels: int, batched: bool) -> Any:
        """Take values, and `levels` of row splits for them. The first level is the batch."""
        values, *nested = (take(outputs, len(self.ragged)) for _ in range(levels + 1))
        return {
            key: RaggedTensor.from_nested_row_splits(flat, splits[not batched :], validate=False)
            for key, flat, *splits in zip(self.ragged, values, *nested, strict=True)
        }


def _dense_shape(key: str, feature: Any, padded: bool) -> TensorShape:
    shape = TensorShape(feature.shape)
    if not shape.is_fully_defined():
        raise ValueError(
            f"All dimensions of the shape of feature {key!r} must be known, but it is "
            f"{feature.shape}. For a length that varies, use FixedLenSequenceFeature, "
            "VarLenFeature or RaggedFeature."
        )
    if not padded or isinstance(feature, FixedLenFeature):
        return shape
    if not feature.allow_missing:
        raise ValueError(
            f"In an Example, the FixedLenSequenceFeature {key!r} requires allow_missing=True."
        )
    return TensorShape([None]).concatenate(shape)


def _default(key: str, dtype: DType, shape: TensorShape, value: Any) -> Tensor:
    """The op's input for a dense feature: its padding, its default, or empty if it is required."""
    pads = not shape.is_fully_defined()
    if value is None:
        return constant(arrays.zeros(() if pads else 0, dtype))
    name = ("padding_" if pads else "key_") + re.sub(r"[^A-Za-z0-9_.\-/]", "_", key)
    if isinstance(value, Tensor) and value.dtype is not dtype:
        raise _refusal(TypeError, f"The default_value of {key!r} must be of dtype {dtype.name}.")
    tensor = convert_to_tensor(value, dtype, name=name)
    dims = [] if pads else shape.as_list()
    if tensor.shape.num_elements() not in (None, math.prod(dims)):
        message = (
            f"The default_value of feature {key!r} has the shape {tensor.shape}, which does not "
            f"reshape to {dims}. Defaults are not broadcast."
        )
        raise _refusal(ValueError, message)
    return tensor if tensor.shape == dims else shapes.reshape(tensor, dims)
