"""Reading and assigning parts of a variable."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._api.array import indexing
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.rules import picked_by
from tfcompat._values.tensor import EagerTensor, Tensor, TensorLike


class IndexedSlices:
    """Some rows of a tensor, and where they belong."""

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self.values, self.indices, self.dense_shape = values, indices, dense_shape

    @property
    def dtype(self) -> Any:
        return self.values.dtype


def mask(a: IndexedSlices, mask_indices: Any, name: str | None = None) -> IndexedSlices:
    """Leave out the rows whose indices are in `mask_indices`."""
    with name_scope_v1(name, "sparse_mask", [mask_indices]):
        indices, kept = apply_all("ListDiff", a.indices, mask_indices)
        return IndexedSlices(apply("GatherV2", a.values, kept, 0), indices, a.dense_shape)


class _EagerSlice(EagerTensor):
    __slots__ = ("assign",)
    assign: Callable[..., Any]

    def __reduce__(self) -> Any:
        return EagerTensor(self._array, self._dtype).__reduce__()


class _SymbolicSlice(SymbolicTensor):
    assign: Callable[..., Any]


def _by_rows(kind: str) -> Any:
    def scatter(
        self: Parts, sparse_delta: Any, use_locking: bool = False, name: str | None = None
    ) -> Any:
        if not isinstance(sparse_delta, IndexedSlices):
            raise TypeError(f"`sparse_delta` must be a tf.IndexedSlices, not {sparse_delta!r}.")
        return self._scatter(f"Scatter{kind}", sparse_delta.indices, sparse_delta.values, name)

    return scatter


def _by_places(kind: str) -> Any:
    def scatter(self: Parts, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._scatter(f"ScatterNd{kind}", indices, updates, name)

    return scatter


class Parts(TensorLike):
    """The methods of Variable that take indices."""

    def _change(self, ref_op: str, resource_op: str, *inputs: Any, **attrs: Any) -> Any:
        raise NotImplementedError

    def _scatter(self, op_type: str, indices: Any, updates: Any, name: str | None) -> Any:
        updates = convert_to_tensor(updates, self.dtype.base_dtype)
        return self._change(op_type, f"Resource{op_type}", indices, updates, name=name)

    scatter_update, scatter_add, scatter_sub = map(_by_rows, ("Update", "Add", "Sub"))
    scatter_mul, scatter_div, scatter_min, scatter_max = map(_by_rows, ("Mul", "Div", "Min", "Max"))
    scatter_nd_update, scatter_nd_add, scatter_nd_sub = map(_by_places, ("Update", "Add", "Sub"))
    scatter_nd_min, scatter_nd_max = map(_by_places, ("Min", "Max"))

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        return apply("GatherV2", self, indices, 0, name=name)

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        return apply("GatherNd", self, indices, name=name)

    def __getitem__(self, key: Any) -> Any:
        """A slice, whose `assign` writes to this variable."""
        part = indexing.getitem(self, key)
        if isinstance(part, EagerTensor):
            eager = _EagerSlice(part._array, part.dtype)
            eager.assign = lambda value, name=None: self._assign_now(key, value, name)
            return eager
        if (op := part.op).type != "StridedSlice":
            return part
        op.outputs[0] = symbolic = _SymbolicSlice(op, 0, part.dtype)
        symbolic._shape = part.shape
        masks = {name: value for name, value in op._attrs.items() if name.endswith("_mask")}
        ops = "StridedSliceAssign", "ResourceStridedSliceAssign"
        symbolic.assign = lambda value, name=None: self._change(
            *ops, *op.inputs[1:], convert_to_tensor(value, part.dtype), name=name, **masks
        )
        return symbolic

    def _assign_now(self, key: Any, value: Any, name: str | None) -> Any:
        whole = self._read()
        array = np.array(whole)
        try:
            part = picked_by(array, key if isinstance(key, tuple) else [key])
            part[...] = np.asarray(convert_to_tensor(value, whole.dtype))
        except ValueError as error:
            raise invalid(f"Cannot assign to the slice: {error}") from None
        return self._change(
            "Assign", "AssignVariableOp", EagerTensor(array, whole.dtype), name=name
        )
