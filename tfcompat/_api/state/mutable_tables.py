"""Lookup tables that can change, and that checkpoints store."""

from __future__ import annotations

from typing import Any

from tfcompat._api.state.tables import Table, checked_keys, lasting
from tfcompat._graph.apply import apply, perform
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.graph import GraphKeys
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._values.shape import UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor


class _Mutable(Table):
    def __init__(self, key_dtype: Any, value_dtype: Any, default_value: Any) -> None:
        super().__init__(key_dtype, value_dtype)
        self._default_value = lasting(default_value, self.value_dtype, "default_value")
        self._value_shape = self._default_value.shape

    def _enlist(self, name: str | None, checkpoint: bool) -> None:
        """Let a graph's Saver store it, under `name`."""
        self._saved_name = name
        if checkpoint and isinstance(self._handle, SymbolicTensor):
            self._handle.graph.add_to_collection(GraphKeys.SAVEABLE_OBJECTS, self)

    def _outer_shape(self, keys: Tensor) -> TensorShape:
        return keys.shape

    def _find(self, keys: Any, default: Any, name: str | None) -> Tensor:
        with self._scope(name, "lookup_table_find"):
            keys = convert_to_tensor(keys, self.key_dtype, name="keys")
            default = convert_to_tensor(default, dtype_hint=self.value_dtype)
            found = apply("LookupTableFindV2", self.resource_handle, keys, default)
        found.set_shape(self._outer_shape(keys).concatenate(self._value_shape))
        return found

    def insert(self, keys: Any, values: Any, name: str | None = None) -> Operation | None:
        """Give each key its value, whether or not it had one."""
        with self._scope(name, "lookup_table_insert"):
            keys = convert_to_tensor(keys, self.key_dtype, name="keys")
            values = convert_to_tensor(values, self.value_dtype, name="values")
            return perform("LookupTableInsertV2", self.resource_handle, keys, values)

    def remove(self, keys: Any, name: str | None = None) -> Operation | None:
        """Remove those of the keys that are there."""
        with self._scope(name, "lookup_table_remove"):
            keys = checked_keys(keys, self.key_dtype)
            return perform("LookupTableRemoveV2", self.resource_handle, keys)

    def _serialize_to_tensors(self) -> dict[str, Tensor]:
        return dict(zip(("table-keys", "table-values"), self.export(), strict=True))

    def _restore_from_tensors(self, tensors: dict[str, Tensor]) -> Operation | None:
        stored = tensors["table-keys"], tensors["table-values"]
        return perform("LookupTableImportV2", self.resource_handle, *stored)


class MutableHashTable(_Mutable):
    """A table whose entries can be inserted and removed. Its values are scalars or vectors.

    >>> table = MutableHashTable("string", "int64", default_value=-1)
    >>> table.insert(["a", "b"], [1, 2])
    >>> table.lookup(["b", "c"]).numpy().tolist()
    [2, -1]
    """

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str | None = "MutableHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value)
        attrs = {} if self._value_shape.rank == 0 else {"value_shape": self._value_shape}
        self._op_type = "MutableHashTableOfTensors" if attrs else "MutableHashTable"
        self._create(name=name, anonymous=experimental_is_anonymous, **attrs)
        self._enlist(name, checkpoint)

    def lookup(
        self, keys: Any, dynamic_default_values: Any = None, name: str | None = None
    ) -> Tensor:
        """Return each key's value, or else the default: the table's, or one for each key."""
        given = dynamic_default_values
        return self._find(keys, self._default_value if given is None else given, name)


class DenseHashTable(_Mutable):
    """A mutable table whose keys may be vectors too. Two keys are reserved for its own use."""

    _op_type = "MutableDenseHashTable"

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        empty_key: Any,
        deleted_key: Any,
        initial_num_buckets: int | None = None,
        name: str | None = "MutableDenseHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value)
        empty = lasting(empty_key, self.key_dtype, "empty_key")
        self._key_rank = empty.shape.rank
        self._create(
            empty,
            lasting(deleted_key, self.key_dtype, "deleted_key"),
            name=name,
            anonymous=experimental_is_anonymous,
            value_shape=self._value_shape,
            initial_num_buckets=initial_num_buckets,
        )
        self._enlist(name, checkpoint)

    def _outer_shape(self, keys: Tensor) -> TensorShape:
        if self._key_rank is None or not keys.shape:
            return UNKNOWN
        outer: TensorShape = keys.shape[: len(keys.shape) - self._key_rank]
        return outer

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        """Return each key's value, or else the default."""
        return self._find(keys, self._default_value, name)

    insert_or_assign = _Mutable.insert
    erase = _Mutable.remove
