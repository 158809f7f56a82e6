"""A lookup table as a SavedModel holds it: the functions that create, fill, save and restore it."""

from __future__ import annotations

import functools
import uuid
from typing import Any

from tfcompat._api.control.functions import PolymorphicFunction
from tfcompat._api.state.trackable import Asset
from tfcompat._files import gfile
from tfcompat._graph.apply import apply, apply_all, perform
from tfcompat._graph.constants import constant
from tfcompat._graph.registry import Cell
from tfcompat._graph.tracing import capture
from tfcompat._ops.state import table_kinds
from tfcompat._values import arrays, dtypes
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import EagerTensor, Tensor


def _function(python_function: Any, *specs: Any) -> PolymorphicFunction:
    return PolymorphicFunction(python_function, specs, converts=False)


class ExportedTable:
    """It is made from the table's entries, so it does not matter which object has held them."""

    def __init__(self, cell: Cell) -> None:
        self.cell, self._table = cell, cell.value
        self._types = {"key_dtype": self._table.key_dtype, "value_dtype": self._table.value_dtype}
        self._name = f"table_{uuid.uuid4().hex}"  # Tables of one name are one, even across models.
        source = getattr(self._table, "source", None)
        self._file = Asset(source[0]) if source and gfile.exists(source[0]) else None
        self.children: dict[str, Any] = {
            "_create_resource": _function(self.create),
            "_initialize": _function(self._initialize),
            "_destroy_resource": _function(lambda: constant(1)),  # It goes with its last handle.
            **({"_filename": self._file} if self._file else {}),
        }

    def _trackable_children(self, save_type: Any = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        return self.children

    def _handle(self) -> Tensor:
        handle = EagerTensor(arrays.box(self.cell), dtypes.resource)
        return capture(handle, "HashTableV2", **self._types)

    def create(self) -> Tensor:
        table, attrs = self._table, dict[str, Any](self._types, shared_name=self._name)
        if not table.mutable:
            return apply("HashTableV2", **attrs)
        if isinstance(table, table_kinds.DenseTable):
            keys = (EagerTensor(each, table.key_dtype) for each in table.reserved)
            sizes: dict[str, Any] = {"max_load_factor": table._load, "initial_num_buckets": 4}
            attrs |= sizes | {"value_shape": table.value_shape}
            return apply("MutableDenseHashTableV2", *keys, **attrs)
        if table.value_shape:
            return apply("MutableHashTableOfTensorsV2", value_shape=table.value_shape, **attrs)
        return apply("MutableHashTableV2", **attrs)

    def _initialize(self) -> Tensor:
        if self._file:
            path, attrs = self._file.asset_path, self._table.source[1]
            perform("InitializeTableFromTextFileV2", self._handle(), path, **attrs)
        elif not self._table.mutable:
            perform("LookupTableImportV2", self._handle(), *self._entries())
        return constant(1)

    def _entries(self) -> list[Tensor]:
        return list(map(EagerTensor, self._table.export(), self._types.values()))


class ExportedMutableTable(ExportedTable):
    """Its entries are in the checkpoint, which a loader reads through two functions."""

    def _serialize_to_tensors(self) -> dict[str, Tensor]:
        return dict(zip(("table-keys", "table-values"), self._entries(), strict=True))

    @functools.cached_property
    def saveable(self) -> list[Any]:
        def save(checkpoint_key: Any) -> list[dict[str, Any]]:
            types: dict[str, Any] = dict(
                zip(("Tkeys", "Tvalues"), self._types.values(), strict=True)
            )
            entries = apply_all("LookupTableExportV2", self._handle(), **types)
            pairs = zip(("-keys", "-values"), entries, strict=True)
            return [{"name": checkpoint_key + n, "tensor": t, "slice_spec": ""} for n, t in pairs]

        def restore(keys: Tensor, values: Tensor) -> Tensor:
            perform("LookupTableImportV2", self._handle(), keys, values)
            return constant(1)

        stored = (TensorSpec(None, dtype) for dtype in self._types.values())
        functions = _function(save, TensorSpec([], dtypes.string)), _function(restore, *stored)
        return [each.get_concrete_function() for each in functions]


def exported(cell: Cell) -> ExportedTable:
    return (ExportedMutableTable if cell.value.mutable else ExportedTable)(cell)
