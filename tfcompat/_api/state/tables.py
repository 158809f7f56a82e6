"""Lookup tables that are filled once, such as a vocabulary, and what fills them."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from tfcompat._api.array import indexing
from tfcompat._api.math.elementwise import cast, not_equal, on_any_values
from tfcompat._graph.apply import apply, apply_all, perform
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.graph import GraphKeys
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._graph.tracing import capture, eagerly
from tfcompat._ops.state import table_kinds, vocabulary_files
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import EagerTensor, Tensor


def _in_function() -> bool:
    return state.graph is not None and state.graph.building_function


def outside_function(*tensors: Tensor) -> contextlib.AbstractContextManager[None]:
    """What a traced function does to a new table is done once, if these tensors are at hand."""
    once = _in_function() and all(isinstance(tensor, EagerTensor) for tensor in tensors)
    return eagerly() if once else contextlib.nullcontext()


def lasting(value: Any, dtype: Any, name: str) -> Tensor:
    """A tensor. In a traced function a constant becomes an eager one, which outlasts the trace."""
    tensor = convert_to_tensor(value, dtype, name=name)
    known = static_value(tensor) if _in_function() else None
    return tensor if known is None else EagerTensor(known, tensor.dtype)


class _Typed:
    def __init__(self, key_dtype: Any, value_dtype: Any) -> None:
        self.key_dtype: DType = dtypes.as_dtype(key_dtype).base_dtype
        self.value_dtype: DType = dtypes.as_dtype(value_dtype).base_dtype


class _Initializer:
    key_dtype: DType
    value_dtype: DType

    def _fill(self, table: Any, op_type: str, *inputs: Tensor, **attrs: Any) -> Operation | None:
        if (table.key_dtype, table.value_dtype) != (self.key_dtype, self.value_dtype):
            raise TypeError(
                f"The table maps {table.key_dtype.name} to {table.value_dtype.name}, and its "
                f"initializer {self.key_dtype.name} to {self.value_dtype.name}."
            )
        with outside_function(table._handle, *inputs):
            op = perform(op_type, table.resource_handle, *inputs, **attrs)
        if op is not None:
            op.graph.add_to_collection(GraphKeys.TABLE_INITIALIZERS, op)
        return op


class KeyValueTensorInitializer(_Initializer):
    """The entries of a table, as two vectors."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        self._keys = lasting(keys, key_dtype, "keys")
        self._values = lasting(values, value_dtype, "values")
        self._name = name or "key_value_init"

    @property
    def key_dtype(self) -> DType:  # type: ignore[override]
        return self._keys.dtype.base_dtype

    @property
    def value_dtype(self) -> DType:  # type: ignore[override]
        return self._values.dtype.base_dtype

    def initialize(self, table: Any) -> Operation | None:
        with name_scope_v1(self._name):
            return self._fill(table, "LookupTableImportV2", self._keys, self._values)


class TextFileIndex:
    """What a key or a value may be, other than a numbered column."""

    WHOLE_LINE = vocabulary_files.WHOLE_LINE
    LINE_NUMBER = vocabulary_files.LINE_NUMBER


def _check_column(role: str, index: int, dtype: DType) -> None:
    if index < TextFileIndex.WHOLE_LINE:
        raise ValueError(f"`{role}_index` should be >= -2, received: {index}.")
    if index == TextFileIndex.LINE_NUMBER and dtype is not dtypes.int64:
        raise ValueError(f"`{role}_dtype` must be int64 for line numbers, not {dtype.name}.")
    if index == TextFileIndex.WHOLE_LINE and not (dtype.is_integer or dtype is dtypes.string):
        raise ValueError(f"`{role}_dtype` must be integer or string for lines, not {dtype.name}.")


class TextFileInitializer(_Typed, _Initializer):
    """The entries of a table, one on each line of a file. An index is a column's, from 0."""

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        filename = getattr(filename, "asset_path", filename)
        if not is_tensor(filename) and not filename:
            raise ValueError("`filename` is required for tf.lookup.TextFileInitializer.")
        super().__init__(key_dtype, value_dtype)
        _check_column("key", key_index, self.key_dtype)
        _check_column("value", value_index, self.value_dtype)
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"`vocab_size` should be > 0, received: {vocab_size}.")
        self._filename = filename if is_tensor(filename) else os.fsencode(filename)
        self._name = name
        self._attrs = {
            "key_index": key_index,
            "value_index": value_index,
            "vocab_size": vocab_size,
            "delimiter": delimiter,
            "offset": value_index_offset,
        }

    def initialize(self, table: Any) -> Operation | None:
        with name_scope_v1(self._name, "text_file_init"):
            path = lasting(self._filename, dtypes.string, "asset_filepath")
            if isinstance(path, SymbolicTensor) and path.op.type == "Const":
                path.graph.add_to_collection(GraphKeys.ASSET_FILEPATHS, path)
            return self._fill(table, "InitializeTableFromTextFileV2", path, **self._attrs)


class Table(_Typed):
    """What all tables with a handle share."""

    _op_type = "HashTable"
    _value_shape = SCALAR
    _types: dict[str, Any]
    """The attrs of the handle's op."""

    def _create(self, *inputs: Tensor, name: str | None, anonymous: bool, **attrs: Any) -> None:
        self._types = {"key_dtype": self.key_dtype, "value_dtype": self.value_dtype}
        op_type = f"Anonymous{self._op_type}" if anonymous else f"{self._op_type}V2"
        attrs |= {} if anonymous else {"use_node_name_sharing": True}
        with outside_function(*inputs):
            self._handle = apply(op_type, *inputs, name=name, **self._types, **attrs)

    @property
    def resource_handle(self) -> Tensor:
        return capture(self._handle, "HashTableV2", **self._types)

    @property
    def name(self) -> str | None:
        """The name of its node, in a graph."""
        symbolic = isinstance(self._handle, SymbolicTensor)
        return self._handle.op.name.rpartition("/")[2] if symbolic else None

    def _scope(self, name: str | None, action: str) -> contextlib.AbstractContextManager[Any]:
        return name_scope_v1(name, f"{self.name}_{action}", [self._handle])

    def size(self, name: str | None = None) -> Tensor:
        with self._scope(name, "Size"):
            return apply("LookupTableSizeV2", self.resource_handle)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """Return all the keys and their values."""
        with self._scope(name, "Export"):
            types: dict[str, Any] = {"Tkeys": self.key_dtype, "Tvalues": self.value_dtype}
            keys, values = apply_all("LookupTableExportV2", self.resource_handle, **types)
        if "Dense" not in self._op_type:
            keys.set_shape([None])
            values.set_shape([None, *self._value_shape])
        return keys, values

    def lookup(self, keys: Any) -> Any:
        raise NotImplementedError

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)


def checked_keys(keys: Any, dtype: DType) -> Any:
    if not is_tensor(keys):
        keys = convert_to_tensor(keys, dtype)
    if keys.dtype.base_dtype is not dtype:
        raise TypeError(f"The table's keys are {dtype.name}, not {keys.dtype.name}.")
    return keys


class StaticHashTable(Table):
    """A table that never changes. In a graph, `tf.compat.v1.tables_initializer()` fills it.

    >>> table = StaticHashTable(KeyValueTensorInitializer(["a", "b"], [1, 2]), default_value=-1)
    >>> table.lookup(convert_to_tensor(["b", "c"])).numpy().tolist()
    [2, -1]
    """

    def __init__(
        self,
        initializer: Any,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(initializer.key_dtype, initializer.value_dtype)
        self.default_value = lasting(default_value, self.value_dtype, "default_value")
        self.default_value.shape.assert_has_rank(0)
        self._create(name=name or "hash_table", anonymous=experimental_is_anonymous)
        self.initializer: Operation | None = initializer.initialize(self)

    def __setstate__(self, kept: dict[str, Any]) -> None:
        vars(self).update(kept)
        cell = self._handle._array.item() if isinstance(self._handle, EagerTensor) else None
        if cell and isinstance(cell.value, dict):  # As release 0.1 pickled it.
            entries, cell.value = cell.value, table_kinds.StaticTable(**self._types)
            cell.value.entries, cell.value.initialized = entries, True

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Return the value for each of the dense, sparse or ragged `keys`, or the default."""

        def find(flat: Any) -> Tensor:
            found = apply("LookupTableFindV2", self.resource_handle, flat, self.default_value)
            found.set_shape(flat.shape)
            return found

        with self._scope(name, "Lookup"):
            return on_any_values(find, checked_keys(keys, self.key_dtype))


class StaticVocabularyTable(_Typed):
    """Maps words to ids. An unknown word is hashed to one of `num_oov_buckets` further ids."""

    def __init__(
        self,
        initializer: Any,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError("`num_oov_buckets` must be > 0; use StaticHashTable.")
        own = initializer.key_dtype if initializer else dtypes.string
        super().__init__((initializer and lookup_key_dtype) or own, dtypes.int64)
        fits = self.key_dtype.is_integer if own is dtypes.int64 else self.key_dtype is own
        if own not in (dtypes.int64, dtypes.string) or not fits:
            raise TypeError(
                "The vocabulary must be of int64 or string, and what is looked up of integers or "
                f"strings likewise, not {own.name} and {self.key_dtype.name}."
            )
        if initializer and initializer.value_dtype is not dtypes.int64:
            raise TypeError(f"The ids must be int64, not {initializer.value_dtype.name}.")
        self._buckets, self._table = num_oov_buckets, None
        if initializer:
            self._table = StaticHashTable(initializer, -1, None, experimental_is_anonymous)
        name = name or (self._table.name if self._table else "hash_bucket")
        self.name = name and name.rstrip("/").rpartition("/")[2]

    @property
    def initializer(self) -> Operation | None:
        return self._table.initializer if self._table else perform("NoOp")

    @property
    def resource_handle(self) -> Tensor | None:
        return self._table.resource_handle if self._table else None

    def size(self, name: str | None = None) -> Any:
        """The number of ids, with those for unknown words."""
        with name_scope_v1(name, f"{self.name}_Size"):
            known = self._table.size() if self._table else convert_to_tensor(0, dtypes.int64)
            return known + self._buckets

    def _ids(self, keys: Any) -> Any:
        words = keys
        if self.key_dtype.is_integer:
            keys = cast(keys, dtypes.int64)
            words = apply("AsString", keys)
        buckets = apply("StringToHashBucketFast", words, num_buckets=self._buckets)
        if self._table is None:
            return buckets
        ids = self._table.lookup(keys)
        return indexing.where(
            not_equal(ids, self._table.default_value), ids, buckets + self._table.size()
        )

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Return the id of each of the dense, sparse or ragged `keys`."""
        with name_scope_v1(name, f"{self.name}_Lookup"):
            return on_any_values(self._ids, checked_keys(keys, self.key_dtype))

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)
