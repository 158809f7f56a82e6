"""Adds the nodes by which TensorFlow and its servers save and restore a graph's variables."""

from __future__ import annotations

from collections.abc import Sequence

from tfcompat import _protos
from tfcompat._graph.apply import apply, build
from tfcompat._graph.constants import constant
from tfcompat._graph.operation import Operation
from tfcompat._models.slots import Slot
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


def add_saver_nodes(slots: Sequence[Slot], name: str, filename: str) -> _protos.SaverDef:
    graph = slots[0].handle.graph
    keys = [slot.key for slot in slots]
    specs = [slot.where.to_text() if slot.where else "" for slot in slots]
    with graph.as_default(), graph.control_dependencies(None), graph.name_scope(name):
        path = apply("PlaceholderWithDefault", filename, shape=[], name="filename")
        path = apply("PlaceholderWithDefault", path, shape=[], name="Const")
        save = build("SaveV2", path, keys, specs, list(map(_read, slots)))
        with graph.control_dependencies([save]):
            saved = apply("Identity", path, name="control_dependency")
        with graph.device("/CPU:0"):
            values = build("RestoreV2", path, keys, specs, dtypes=[s.dtype for s in slots]).outputs
        with graph.control_dependencies(list(map(_assign, slots, values))):
            restore = build("NoOp", name="restore_all")
    return _protos.SaverDef(
        filename_tensor_name=path.name,
        save_tensor_name=saved.name,
        restore_op_name=restore.name,
        version=_protos.SaverDef.V2,
    )
