"""The ops that hold, read and assign variables: resource ones, and TensorFlow 1's references."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules
from tfcompat._values import arrays
from tfcompat._values.shape import UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_updating = threading.Lock()  # So every update has `use_locking`.


@op("VarHandleOp", shape=rules.scalar)
def _handle(*, cell: Cell) -> Cell:
    return cell


op("VariableV2", "Variable", shape=lambda *, shape: shape)(_handle)


def _read_shape(resource: Tensor) -> TensorShape:
    shape: TensorShape = (
        resource.op._attrs["shape"] if resource.op.type == "VarHandleOp" else UNKNOWN
    )
    return shape


@op("ReadVariableOp", shape=_read_shape, stateful=True)
def _read(resource: Array) -> Any:
    return resource.item().read()


@op("VarIsInitializedOp", "IsVariableInitialized", shape=rules.scalar, stateful=True)
def _is_initialized(variable: Array) -> Array:
    return np.array(variable.item().value is not None)


def _same_shape(cell: Cell, value: Array) -> None:
    if cell.value is not None and cell.value.shape != value.shape:
        raise ValueError(
            f"Cannot assign shape {value.shape} to a variable of shape {cell.value.shape}"
        )


@op("AssignVariableOp", stateful=True)
@op("Assign", shape=lambda ref, value: value.shape, stateful=True)
def _assign(variable: Array, value: Array, *, validate_shape: bool) -> Any:
    cell = variable.item()
    if validate_shape:
        _same_shape(cell, value)
    own = arrays.copy(value)  # It may be a fed array.
    with _updating:
        cell.value = own
    return variable


def _define_update(ref_op: str, resource_op: str, combine: Callable[[Array, Array], Any]) -> None:
    @op(resource_op, stateful=True)
    @op(ref_op, shape=rules.same, stateful=True)
    def update(variable: Array, value: Array) -> Array:
        cell = variable.item()
        _same_shape(cell, value)
        with _updating:
            cell.value = np.asarray(combine(cell.read(), value))
        return variable


_define_update("AssignAdd", "AssignAddVariableOp", np.add)
_define_update("AssignSub", "AssignSubVariableOp", np.subtract)
