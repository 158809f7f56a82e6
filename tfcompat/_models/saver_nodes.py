"""Adds the nodes by which TensorFlow and its servers save and restore a graph's variables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tfcompat import _protos
from tfcompat._graph.apply import apply, build
from tfcompat._graph.constants import constant
from tfcompat._graph.operation import Operation
from tfcompat._models.slots import Slot, TableSlot
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _read(slot: Slot) -> Tensor:
    if slot.handle.dtype is dtypes.resource:
        return apply("ReadVariableOp", slot.handle, dtype=slot.dtype)
    return slot.handle


def _assign(slot: Slot, value: Tensor) -> Operation:
    if slot.converts:
        value = apply("Reshape", value, constant(slot.shape.as_list(), dtypes.int64))
    if slot.handle.dtype is dtypes.resource:
        return build("AssignVariableOp", slot.handle, apply("Identity", value))
    return build("Assign", slot.handle, value, validate_shape=slot.shape.is_fully_defined())


def _table_op(action: str, table: TableSlot, *inputs: Tensor, **attrs: Any) -> Operation:
    version = "V2" if table.handle.dtype is dtypes.resource else ""
    return build(f"LookupTable{action}{version}", table.handle, *inputs, **attrs)


def add_saver_nodes(
    slots: Sequence[Slot],
    tables: Sequence[TableSlot],
    constants: Mapping[str, Tensor],
    name: str,
    filename: str,
) -> _protos.SaverDef:
    """`constants` are saved, and restored to nothing."""
    graph = next(iter(constants.values())).graph if constants else (slots or tables)[0].handle.graph
    keys = [*(slot.key for slot in slots), *(key for t in tables for key in t.keys), *constants]
    specs = [slot.where.to_text() if slot.where else "" for slot in slots]
    specs += [""] * (len(keys) - len(slots))
    with graph.as_default(), graph.control_dependencies(None), graph.name_scope(name):
        path = apply("PlaceholderWithDefault", filename, shape=[], name="filename")
        path = apply("PlaceholderWithDefault", path, shape=[], name="Const")
        tensors = list(map(_read, slots))
        for table in tables:
            key_dtype, value_dtype = table.dtypes
            tensors += _table_op("Export", table, Tkeys=key_dtype, Tvalues=value_dtype).outputs
        tensors += constants.values()
        with graph.control_dependencies([build("SaveV2", path, keys, specs, tensors)]):
            saved = apply("Identity", path, name="control_dependency")
        with graph.device("/CPU:0"):
            types = [each.dtype.base_dtype for each in tensors]
            values = iter(build("RestoreV2", path, keys, specs, dtypes=types).outputs)
        loads = list(map(_assign, slots, values))
        loads += (_table_op("Import", table, next(values), next(values)) for table in tables)
        with graph.control_dependencies(loads):
            restore = build("NoOp", name="restore_all")
    return _protos.SaverDef(
        filename_tensor_name=path.name,
        save_tensor_name=saved.name,
        restore_op_name=restore.name,
        version=_protos.SaverDef.V2,
    )
