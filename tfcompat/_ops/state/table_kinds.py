"""What a table's handle holds. Every kind is a dict; they differ in what they allow and export."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._ops.strings import hashes
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR, TensorShape
from tfcompat.plugin import Array

_VALUE_DTYPES = ("string", "int32", "int64", "float32", "float64", "bool")


class Table:
    """A table that can change. Its values are scalars, or vectors of one length."""

    mutable = True
    key_shape: tuple[int, ...] = ()

    def __init__(
        self, key_dtype: DType, value_dtype: DType, value_shape: TensorShape = SCALAR
    ) -> None:
        if key_dtype.name not in _VALUE_DTYPES[:3] or value_dtype.name not in _VALUE_DTYPES:
            message = (
                f"No table maps {key_dtype.name} to {value_dtype.name}. Keys are string, int32 or "
                "int64, and values may also be float32, float64 or bool."
            )
            raise errors.NotFoundError(None, None, message)
        if not value_shape.is_fully_defined() or len(value_shape) > 1:
            raise ValueError(f"The default value must be a scalar or a vector, not {value_shape}")
        self.key_dtype, self.value_dtype = key_dtype, value_dtype
        self.value_shape: tuple[Any, ...] = tuple(value_shape.as_list())
        self.entries: dict[Any, Any] = {}

    def check_dtypes(self, keys: Any, values: Any = None) -> None:
        if keys != self.key_dtype._numpy or (
            values is not None and values != self.value_dtype._numpy
        ):
            raise ValueError(f"The table maps {self.key_dtype.name} to {self.value_dtype.name}")

    def _keys(self, keys: Array) -> tuple[list[Any], tuple[int, ...]]:
        """The keys as the dict has them, and the shape that they are arranged in."""
        return keys.ravel().tolist(), keys.shape

    def _pairs(self, keys: Array, values: Array) -> Iterable[tuple[Any, Any]]:
        self.check_dtypes(keys.dtype, values.dtype)
        listed, shape = self._keys(keys)
        if values.shape != shape + self.value_shape:
            raise ValueError(
                f"Expected the shape {list(shape + self.value_shape)} for the values, one for "
                f"each key, got {list(values.shape)}"
            )
        return zip(listed, values.reshape(len(listed), *self.value_shape).tolist(), strict=True)

    def _values(self, values: Iterable[Any], shape: tuple[int, ...]) -> Array:
        limits._check_fill("Looking up", shape + self.value_shape, 8 * math.prod(shape), 8)
        flat = itertools.chain.from_iterable(values) if self.value_shape else values
        count = math.prod(shape + self.value_shape)
        return np.fromiter(flat, self.value_dtype._numpy, count).reshape(shape + self.value_shape)

    def find(self, keys: Array, default: Array) -> Array:
        self.check_dtypes(keys.dtype, default.dtype)
        listed, shape = self._keys(keys)
        if default.shape == self.value_shape:
            missing: Iterable[Any] = itertools.repeat(default.tolist())
        elif default.shape == shape + self.value_shape:
            missing = default.reshape(len(listed), *self.value_shape).tolist()
        else:
            raise ValueError(
                f"Expected the shape {list(self.value_shape)} or {list(shape + self.value_shape)} "
                f"for the default value, got {list(default.shape)}"
            )
        return self._values(map(self.entries.get, listed, missing), shape)

    def insert(self, keys: Array, values: Array) -> None:
        self.entries.update(self._pairs(keys, values))

    def remove(self, keys: Array) -> None:
        self.check_dtypes(keys.dtype)
        for key in self._keys(keys)[0]:
            self.entries.pop(key, None)

    def restore(self, keys: Array, values: Array) -> None:
        """Replace the entries by what `export` gave."""
        self.entries = dict(self._pairs(keys, values))

    def export(self) -> tuple[Array, Array]:
        entries = self.entries.copy()  # Another thread may insert meanwhile.
        keys = np.fromiter(entries, self.key_dtype._numpy, len(entries))
        return keys, self._values(entries.values(), keys.shape)


class StaticTable(Table):
    """A table that is filled once."""

    mutable = initialized = False
    source: tuple[bytes, dict[str, Any]] | None = None
    """The file that it was filled from, and that op's attrs."""

    def _check_initialized(self) -> None:
        if not self.initialized:
            message = "Table not initialized. Run tf.compat.v1.tables_initializer() first."
            raise errors.FailedPreconditionError(None, None, message)

    def find(self, keys: Array, default: Array) -> Array:
        self._check_initialized()
        return super().find(keys, default)

    def insert(self, keys: Array, values: Array) -> None:
        raise errors.UnimplementedError(None, None, "Nothing can be inserted in a static table.")

    def remove(self, keys: Array) -> None:
        raise errors.UnimplementedError(None, None, "Nothing can be removed from a static table.")

    def restore(self, keys: Array, values: Array) -> None:
        entries = dict(self._pairs(keys, values))
        if not entries:
            raise ValueError("The keys and values cannot be empty")
        for key, value in self._pairs(keys, values) if len(entries) < keys.size else ():
            if entries[key] != value:
                message = f"The table's key {key!r} has two values, {value!r} and {entries[key]!r}."
                raise errors.FailedPreconditionError(None, None, message)
        if not self.initialized:
            self.entries, self.initialized = entries, True
        elif self.entries.keys() != entries.keys():
            raise errors.FailedPreconditionError(None, None, "The table has other keys already.")

    def export(self) -> tuple[Array, Array]:
        self._check_initialized()
        return super().export()


class DenseTable(Table):
    """A table whose keys may be vectors too. It is stored as TensorFlow's array of buckets."""

    def __init__(
        self,
        key_dtype: DType,
        value_dtype: DType,
        value_shape: TensorShape,
        reserved: Sequence[Array],
        buckets: int,
        load: float,
    ) -> None:
        """`reserved` has the keys that mark an empty bucket and a deleted one."""
        super().__init__(key_dtype, value_dtype, value_shape)
        self.reserved = reserved
        self._empty, self.key_shape = reserved[0], reserved[0].shape
        self._reserved = {tuple(key.ravel().tolist()) for key in reserved}
        if self._empty.ndim > 1 or any(key.shape != self.key_shape for key in reserved):
            raise ValueError("The empty and deleted keys must be scalars, or vectors of one length")
        if len(self._reserved) < len(reserved):
            raise ValueError("The empty and deleted keys cannot be equal")
        if buckets < 4 or buckets & buckets - 1 or not 0 < load < 1:
            raise ValueError(
                "The number of buckets must be at least 4 and a power of 2, and max_load_factor "
                f"between 0 and 1, got {buckets} and {load}"
            )
        self._buckets, self._load = buckets, load

    def _rows(self, keys: Array) -> list[Any]:
        count = len(keys) if keys.ndim else 1
        if keys.size != count * self._empty.size:
            shape = [count, *self.key_shape]
            raise ValueError(f"Expected keys of the shape {shape}, got {list(keys.shape)}")
        return list(map(tuple, keys.reshape(count, self._empty.size).tolist()))

    def _keys(self, keys: Array) -> tuple[list[Any], tuple[int, ...]]:
        listed = self._rows(keys)
        if not self._reserved.isdisjoint(listed):
            raise ValueError("Using the empty_key or the deleted_key as a key is not allowed")
        return listed, keys.shape[: keys.ndim - len(self.key_shape)]

    def insert(self, keys: Array, values: Array) -> None:
        pairs = list(self._pairs(keys, values))
        while len(self.entries) + len(pairs) > self._buckets * self._load:
            self._buckets *= 2
        self.entries.update(pairs)

    def restore(self, keys: Array, values: Array) -> None:
        self.check_dtypes(keys.dtype, values.dtype)
        listed = self._rows(keys)
        pairs = zip(listed, values.reshape(len(listed), *self.value_shape).tolist(), strict=True)
        self.entries = {key: value for key, value in pairs if key not in self._reserved}
        self._buckets = max(4, 1 << (len(listed) - 1).bit_length())

    def export(self) -> tuple[Array, Array]:
        entries, count = self.entries.copy(), self._buckets
        widths = self._empty.size, math.prod(self.value_shape)
        limits._check_fill("Exporting the table", [count, sum(widths)], 0, 8)
        keys = np.array(list(entries), self._empty.dtype).reshape(len(entries), widths[0])
        taken: dict[int, None] = {}
        for code in self._hashes(keys).tolist():
            probes = (
                place % count for place in itertools.accumulate(range(1, count), initial=code)
            )
            taken[next(place for place in probes if place not in taken)] = None
        all_keys = np.tile(self._empty.reshape(1, -1), (count, 1))
        all_values = arrays.zeros((count, widths[1]), self.value_dtype)
        values = self._values(entries.values(), (len(keys),)).reshape(len(keys), widths[1])
        all_keys[list(taken)], all_values[list(taken)] = keys, values
        return all_keys, all_values

    def _hashes(self, keys: Array) -> Array:
        """Where TensorFlow looks first for each row."""
        strings = keys.dtype == object
        parts = hashes.hashed(keys, "murmur", hashes.MURMUR_KEY) if strings else keys.astype("u8")
        if parts.shape[1] == 1:
            return parts[:, 0]
        code = np.zeros(len(keys), np.uint64)
        for part in parts.T:
            code ^= part + np.uint64(0x9E3779B97F4A7800) + (code << 10) + (code >> 4)
        return code
