"""Lookup tables that are filled once, such as a vocabulary."""

from __future__ import annotations

import contextlib
from typing import Any

from tfcompat._api.math.elementwise import on_values
from tfcompat._graph.apply import apply, perform
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.graph import GraphKeys
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._graph.tracing import capture, eagerly
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import Tensor


def _in_function() -> bool:
    return state.graph is not None and state.graph.building_function


def _outside_function(value: Any, dtype: Any, name: str) -> Tensor:
    """A table that a traced function makes is filled once, rather than at each call."""
    if not _in_function():
        return convert_to_tensor(value, dtype, name=name)
    known = static_value(convert_to_tensor(value, dtype))
    if known is None:
        raise ValueError(f"A table that is made inside a function needs constant {name}.")
    with eagerly():
        return convert_to_tensor(known)


class KeyValueTensorInitializer:
    """The entries of a table, as two vectors."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        self._keys = _outside_function(keys, key_dtype, "keys")
        self._values = _outside_function(values, value_dtype, "values")
        self._name = name or "key_value_init"

    @property
    def key_dtype(self) -> DType:
        return self._keys.dtype.base_dtype

    @property
    def value_dtype(self) -> DType:
        return self._values.dtype.base_dtype


class StaticHashTable:
    """A table that never changes. In a graph, `tf.compat.v1.tables_initializer()` fills it.

    >>> table = StaticHashTable(KeyValueTensorInitializer(["a", "b"], [1, 2]), default_value=-1)
    >>> table.lookup(convert_to_tensor(["b", "c"])).numpy().tolist()
    [2, -1]
    """

    def __init__(
        self,
        initializer: KeyValueTensorInitializer,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if experimental_is_anonymous and state.graph is not None:
            raise NotImplementedError("tfcompat's graphs have no anonymous tables.")
        self.key_dtype, self.value_dtype = initializer.key_dtype, initializer.value_dtype
        self.default_value = _outside_function(default_value, self.value_dtype, "default_value")
        self.default_value.shape.assert_has_rank(0)
        self._types = {"key_dtype": self.key_dtype, "value_dtype": self.value_dtype}
        with eagerly() if _in_function() else contextlib.nullcontext():
            self._handle = apply(
                "HashTableV2", use_node_name_sharing=True, name=name or "hash_table", **self._types
            )
            entries = initializer._keys, initializer._values
            with name_scope_v1(initializer._name):
                self.initializer: Operation | None = perform(
                    "LookupTableImportV2", self._handle, *entries
                )
        if self.initializer is not None:
            self.initializer.graph.add_to_collection(GraphKeys.TABLE_INITIALIZERS, self.initializer)

    @property
    def resource_handle(self) -> Tensor:
        return capture(self._handle, "HashTableV2", **self._types)

    def size(self, name: str | None = None) -> Tensor:
        return apply("LookupTableSizeV2", self.resource_handle, name=name)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Return the value for each of the dense, sparse or ragged `keys`, or the default."""
        if not is_tensor(keys):
            keys = convert_to_tensor(keys, self.key_dtype)
        if keys.dtype.base_dtype is not self.key_dtype:
            raise TypeError(f"The table's keys are {self.key_dtype.name}, not {keys.dtype.name}.")
        with name_scope_v1(name, "hash_table_Lookup", [self._handle]):
            table, default = self.resource_handle, self.default_value
            return on_values(lambda flat: apply("LookupTableFindV2", table, flat, default), keys)

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)
