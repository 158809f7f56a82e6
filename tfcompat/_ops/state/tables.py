"""Lookup tables: those that are filled once, such as a vocabulary, and those that change.

Each op has TensorFlow 1's form, whose handle is a reference, and a V2 form, with a resource.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.registry import Cell, Kernel, op
from tfcompat._ops import batched, rows, rules
from tfcompat._ops.state import vocabulary_files
from tfcompat._ops.state.table_kinds import DenseTable, StaticTable, Table
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_SHARING = ("container", "shared_name", "use_node_name_sharing")


def _handles(name: str) -> Callable[[Kernel], Kernel]:
    """Enter the kernel of a table's handle, as a reference and as a resource."""

    def enter(kernel: Kernel) -> Kernel:
        op(name, shape=lambda *keys: [2], ignores=_SHARING)(kernel)
        return op(f"{name}V2", shape=rules.scalar, ignores=_SHARING)(kernel)

    return enter


@_handles("HashTable")
def _static(*, cell: Cell, key_dtype: DType, value_dtype: DType) -> Cell:
    if cell.value is None:
        cell.value = StaticTable(key_dtype, value_dtype)
    return cell


@_handles("MutableHashTable")
def _mutable(*, cell: Cell, key_dtype: DType, value_dtype: DType) -> Cell:
    if cell.value is None:
        cell.value = Table(key_dtype, value_dtype)
    return cell


@_handles("MutableHashTableOfTensors")
def _of_vectors(*, cell: Cell, key_dtype: DType, value_dtype: DType, value_shape: Any) -> Cell:
    if cell.value is None:
        if value_shape.rank != 1:
            raise ValueError(f"The default value must be a vector, not of the shape {value_shape}")
        cell.value = Table(key_dtype, value_dtype, value_shape)
    return cell


@op("MutableDenseHashTableV2", shape=rules.scalar, ignores=_SHARING)
def _dense(
    *reserved: Array,
    cell: Cell,
    key_dtype: DType,
    value_dtype: DType,
    value_shape: Any,
    initial_num_buckets: int,
    max_load_factor: float,
) -> Cell:
    if cell.value is None:
        sizes = initial_num_buckets, max_load_factor
        cell.value = DenseTable(key_dtype, value_dtype, value_shape, reserved, *sizes)
    return cell


@op("AnonymousHashTable", shape=rules.scalar, stateful=True)
def _new_static(*, key_dtype: DType, value_dtype: DType) -> Cell:
    return Cell("table", StaticTable(key_dtype, value_dtype))


@op("AnonymousMutableHashTable", shape=rules.scalar, stateful=True)
def _new_mutable(*, key_dtype: DType, value_dtype: DType) -> Cell:
    return Cell("table", Table(key_dtype, value_dtype))


@op("AnonymousMutableHashTableOfTensors", shape=rules.scalar, stateful=True)
def _new_of_vectors(*, key_dtype: DType, value_dtype: DType, value_shape: Any) -> Cell:
    return Cell("table", Table(key_dtype, value_dtype, value_shape))


@op("AnonymousMutableDenseHashTable", shape=rules.scalar, stateful=True)
def _new_dense(
    *reserved: Array,
    key_dtype: DType,
    value_dtype: DType,
    value_shape: Any,
    initial_num_buckets: int,
    max_load_factor: float,
) -> Cell:
    sizes = initial_num_buckets, max_load_factor
    return Cell("table", DenseTable(key_dtype, value_dtype, value_shape, reserved, *sizes))


def _table(handle: Array) -> Table:
    table = getattr(handle.item(), "value", None)
    if not isinstance(table, Table):
        raise ValueError("Its first input is not the handle of a table")
    return table


def _static_table(handle: Array) -> StaticTable:
    table = _table(handle)
    if not isinstance(table, StaticTable):
        raise ValueError("A mutable table is not initializable; insert into it")
    return table


@op("InitializeTable", "InitializeTableV2", effects=True)
def _initialize(table: Array, keys: Array, values: Array) -> None:
    if keys.ndim != 1:
        raise ValueError(f"The keys must be a vector, not of the shape {list(keys.shape)}")
    _static_table(table).restore(keys, values)


@op("InitializeTableFromTextFile", "InitializeTableFromTextFileV2", effects=True)
def _initialize_from_file(
    handle: Array,
    filename: Array,
    *,
    key_index: int,
    value_index: int,
    vocab_size: int,
    delimiter: bytes,
    offset: int,
) -> None:
    table, path = _static_table(handle), rules.one(filename, "filename")
    if not table.initialized:
        columns = (key_index, table.key_dtype), (value_index, table.value_dtype)
        table.restore(*vocabulary_files.read(path, columns, vocab_size, delimiter, offset))
        layout = {"key_index": key_index, "value_index": value_index, "delimiter": delimiter}
        table.source = path, {**layout, "vocab_size": vocab_size, "offset": offset}


@op("LookupTableImport", "LookupTableImportV2", effects=True)
def _import(table: Array, keys: Array, values: Array) -> None:
    _table(table).restore(keys, values)


@op("LookupTableInsert", "LookupTableInsertV2", effects=True)
def _insert(table: Array, keys: Array, values: Array) -> None:
    _table(table).insert(keys, values)


@op("LookupTableRemoveV2", effects=True)
def _remove(table: Array, keys: Array) -> None:
    _table(table).remove(keys)


def _found_shape(table: Tensor, keys: Tensor, default: Tensor) -> TensorShape:
    source = table.op
    if "HashTable" not in source.type or (source.inputs and source.inputs[0].shape.rank != 0):
        return UNKNOWN  # Vectors may be the keys.
    return keys.shape.concatenate(source._attrs.get("value_shape", SCALAR))


@batched.checking
def _find_batch(call: Call, table: Any, keys: Any, default: Any) -> Outputs:
    if not (isinstance(table, Same) and isinstance(default, Same)):
        return None
    found = _table(table.array)
    if isinstance(found, DenseTable) or default.array.shape != found.value_shape:
        return None
    return rows.over(keys, lambda flat: call.run(table.array, flat, default.array)[0])


@op("LookupTableFind", "LookupTableFindV2", shape=_found_shape, batch=_find_batch)
def _find(table: Array, keys: Array, default: Array) -> Array:
    return _table(table).find(keys, default)


@op("LookupTableSize", "LookupTableSizeV2", shape=rules.scalar)
def _size(table: Array) -> Array:
    return np.array(len(_table(table).entries), np.int64)


@op("LookupTableExport", "LookupTableExportV2")
def _export(handle: Array, *, Tkeys: DType, Tvalues: DType) -> tuple[Array, Array]:
    table = _table(handle)
    table.check_dtypes(Tkeys._numpy, Tvalues._numpy)
    return table.export()
