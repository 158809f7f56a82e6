"""The ops that hold, read and assign variables: resource ones, and TensorFlow 1's references.

An assignment replaces a variable's array, and never writes to it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph import registry
from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_updating = threading.Lock()  # So every update has `use_locking`.
# `resources` does the sharing, and a variable takes the dtype and the shape of what it is given.
_NAMING = ("container", "shared_name", "shape", "dtype")


@op("VarHandleOp", shape=rules.scalar, ignores=(*_NAMING, "debug_name", "allowed_devices"))
@op("VariableV2", "Variable", shape=lambda *, shape: shape, ignores=_NAMING)
def _handle(*, cell: Cell) -> Cell:
    return cell


def _read_shape(resource: Tensor) -> TensorShape:
    shape: TensorShape = (
        resource.op._attrs["shape"] if resource.op.type == "VarHandleOp" else UNKNOWN
    )
    return shape


@op("ReadVariableOp", shape=_read_shape, stateful=True)
def _read(resource: Array, *, dtype: DType) -> Array:
    value: Array = rules.held(resource, Cell).read()
    if value.dtype != dtype._numpy:
        raise ValueError(f"The variable holds {value.dtype}, and is read as {dtype.name}")
    return value


@op("VarIsInitializedOp", "IsVariableInitialized", shape=rules.scalar, stateful=True)
def _is_initialized(variable: Array) -> Array:
    return np.array(rules.held(variable, Cell).value is not None)


@op("VariableShape", shape=lambda input: [_read_shape(input).rank], stateful=True)
def _shape(input: Array, *, out_type: DType) -> Array:
    return np.array(rules.held(input, Cell).read().shape, out_type._numpy)


@op("DisableCopyOnRead")
def _disable_copy(resource: Array) -> None:
    return None  # A read never copies.


@op("DestroyResourceOp", effects=True, ignores=("ignore_lookup_error",))
def _destroy(resource: Array) -> None:
    rules.held(resource, Cell).value = None


def _gather_shape(resource: Tensor, indices: Tensor, *, batch_dims: int) -> TensorShape:
    return indices.shape.concatenate(_read_shape(resource)[batch_dims + 1 :])


@op("ResourceGather", shape=_gather_shape, stateful=True, ignores=("validate_indices",))
def _gather(resource: Array, indices: Array, *, batch_dims: int, dtype: DType) -> Any:
    gather, axis = registry.definition_of("GatherV2").compute, np.array(batch_dims)
    return gather(_read(resource, dtype=dtype), indices, axis, batch_dims=batch_dims)


def _places(value: Array, indices: Array, depth: int) -> tuple[Array, ...]:
    """NumPy's index for `indices`, whose last axis has `depth` coordinates."""
    if depth > value.ndim or ((indices < 0) | (indices >= value.shape[:depth])).any():
        raise ValueError(f"The indices are not all within the shape {list(value.shape)}")
    return tuple(np.moveaxis(indices, -1, 0))


@op("ResourceGatherNd", stateful=True)
def _gather_nd(resource: Array, indices: Array, *, dtype: DType) -> Any:
    value = _read(resource, dtype=dtype)
    return rules.picked_by(value, _places(value, indices, indices.shape[-1]))


def _same_shape(held: Array | None, value: Array) -> None:
    if held is not None and held.shape != value.shape:
        raise ValueError(f"Cannot assign shape {value.shape} to a variable of shape {held.shape}")


@op("AssignVariableOp", effects=True)
@op("Assign", shape=lambda ref, value: value.shape, effects=True, ignores=("use_locking",))
def _assign(variable: Array, value: Array, *, validate_shape: bool) -> Any:
    cell = rules.held(variable, Cell)
    if validate_shape:
        _same_shape(cell.value, value)
    own = arrays.copy(value)  # It may be a fed array.
    with _updating:
        cell.value = own
    return variable


def _define(ref_op: str, resource_op: str, change: Callable[..., Any], **options: Any) -> None:
    """Enter two ops that replace a variable's array with `change(array, *other inputs)`."""

    @op(resource_op, effects=True, ignores=("use_locking",), **options)
    @op(ref_op, shape=rules.same, effects=True, ignores=("use_locking",), **options)
    def update(variable: Array, *inputs: Array) -> Array:
        cell = rules.held(variable, Cell)
        with _updating:
            cell.value = np.asarray(change(cell.read(), *inputs))
        return variable


def _combining(combine: Any) -> Callable[[Array, Array], Any]:
    return lambda held, value: _same_shape(held, value) or combine(held, value)  # type: ignore[func-returns-value]


def _scattering(combine: Any, by_rows: bool) -> Callable[[Array, Array, Array], Array]:
    def scatter(held: Array, indices: Array, updates: Array) -> Array:
        indices = indices[..., None] if by_rows else indices
        depth, result = indices.shape[-1], held.copy()
        places, wanted = _places(held, indices, depth), indices.shape[:-1] + held.shape[depth:]
        if updates.shape != wanted and not (by_rows and not updates.ndim):
            raise ValueError(f"The updates must have the shape {wanted}, not {updates.shape}")
        if combine is None:
            result[places] = updates
        else:
            (np.floor_divide if combine is np.divide and held.dtype.kind in "iu" else combine).at(
                result, places, updates
            )
        return result

    return scatter


_define("AssignAdd", "AssignAddVariableOp", _combining(np.add))
_define("AssignSub", "AssignSubVariableOp", _combining(np.subtract))
for _name, _combine in {
    "Update": None,
    "Add": np.add,
    "Sub": np.subtract,
    "Min": np.minimum,
    "Max": np.maximum,
    "Mul": np.multiply,
    "Div": np.divide,
}.items():
    _define(f"Scatter{_name}", f"ResourceScatter{_name}", _scattering(_combine, by_rows=True))
    if _name not in ("Mul", "Div"):
        _ops = f"ScatterNd{_name}", f"ResourceScatterNd{_name}"
        _policies = {"bad_indices_policy": (b"", b"DEFAULT", b"ERROR")}
        _define(*_ops, _scattering(_combine, by_rows=False), only=_policies)


@op("ResourceStridedSliceAssign", effects=True)
@op("StridedSliceAssign", shape=rules.same, effects=True)
def _assign_slice(
    variable: Array,
    *inputs: Array,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Array:
    cell, update = rules.held(variable, Cell), registry.definition_of("TensorStridedSliceUpdate")
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    options = dict(zip(registry.keywords(update.compute), masks, strict=True))
    with _updating:
        cell.value = update.compute(cell.read(), *inputs, **options)
    return variable


@op("CountUpTo", "ResourceCountUpTo", shape=rules.scalar, effects=True, ignores=("T",))
def _count_up_to(variable: Array, *, limit: int) -> Array:
    cell = rules.held(variable, Cell)
    with _updating:
        count: Array = cell.read()
        if count >= limit:
            raise errors.OutOfRangeError(None, None, f"Reached limit of {limit}")
        cell.value = np.asarray(count + count.dtype.type(1))
    return count


@op("ResourceApplyGradientDescent", effects=True, ignores=("use_locking",))
def _descend(variable: Array, alpha: Array, delta: Array) -> None:
    """The one op of an optimizer's: some small models are served with a signature that steps."""
    cell = rules.held(variable, Cell)
    with _updating:
        _same_shape(cell.read(), delta)
        cell.value = np.asarray(cell.value - delta * rules.one(alpha, "alpha"))
