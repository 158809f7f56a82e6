"""Lookup tables that are filled once, such as a vocabulary."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules
from tfcompat.plugin import Array

FILL_OPS = ("LookupTableImportV2", "InitializeTableV2")
NOT_LOADED: Any = object()
"""The value of a loaded model's table, if what fills it cannot be run."""


@op("HashTableV2", shape=rules.scalar)
def _table(*, cell: Cell) -> Cell:
    return cell


@op(*FILL_OPS, stateful=True)
def _fill(table: Array, keys: Array, values: Array) -> None:
    if keys.ndim != 1 or keys.shape != values.shape:
        raise ValueError(f"Expected two vectors of one length, not {keys.shape} and {values.shape}")
    cell, entries = table.item(), dict[Any, Any]()
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        if entries.setdefault(key, value) is not value and entries[key] != value:
            message = f"The table's key {key!r} has two values, {entries[key]!r} and {value!r}."
            raise errors.FailedPreconditionError(None, None, message)
    if cell.value is None or cell.value is NOT_LOADED:
        cell.value = entries
    elif cell.value.keys() != entries.keys():
        raise errors.FailedPreconditionError(None, None, "The table has other keys already.")


def _entries(table: Array) -> dict[Any, Any]:
    entries: dict[Any, Any] | None = table.item().value
    if entries is NOT_LOADED:
        raise errors.UnimplementedError(
            None, None, "tfcompat loads a table only if a TensorFlow 1 model fills it from tensors."
        )
    if entries is None:
        raise errors.FailedPreconditionError(
            None, None, "Table not initialized. Run tf.compat.v1.tables_initializer() first."
        )
    return entries


@op("LookupTableFindV2", shape=lambda table, keys, default: keys.shape)
def _find(table: Array, keys: Array, default: Array) -> Array:
    missing = itertools.repeat(rules.one(default, "default_value"))
    found = map(_entries(table).get, keys.ravel().tolist(), missing)
    return np.fromiter(found, default.dtype, keys.size).reshape(keys.shape)


@op("LookupTableSizeV2", shape=rules.scalar)
def _size(table: Array) -> Array:
    return np.array(0 if table.item().value is None else len(_entries(table)), np.int64)
