"""Sets, which lie along the last axis of dense or sparse tensors."""

from __future__ import annotations

from typing import Any

from tfcompat._api.sparse.tensor import SparseTensor, dense_or_sparse
from tfcompat._graph.apply import apply, apply_all
from tfcompat._values.specs import components_of
from tfcompat._values.tensor import Tensor

_DTYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "string")


def _sets(value: Any) -> Any:
    tensor = dense_or_sparse(value)
    if tensor.dtype.base_dtype.name not in _DTYPES:
        raise TypeError(f"Sets hold {', '.join(_DTYPES)}, not {tensor.dtype.name}.")
    return tensor


def _combine(a: Any, b: Any, operation: str, validate: bool) -> SparseTensor:
    a, b = _sets(a), _sets(b)
    if a.dtype.base_dtype is not b.dtype.base_dtype:
        raise TypeError(f"The sets' dtypes differ: {a.dtype.name} and {b.dtype.name}.")
    if isinstance(a, SparseTensor) and not isinstance(b, SparseTensor):
        a, b, operation = b, a, operation[::-1] if "-" in operation else operation
    first, second = ("Sparse" if isinstance(each, SparseTensor) else "Dense" for each in (a, b))
    op_type, inputs = f"{first}To{second}SetOperation", components_of(a) + components_of(b)
    return SparseTensor(
        *apply_all(op_type, *inputs, set_operation=operation, validate_indices=validate)
    )


def size(a: Any, validate_indices: bool = True) -> Tensor:
    """Count the distinct members of each set of a sparse tensor."""
    if not isinstance(a := _sets(a), SparseTensor):
        raise TypeError(f"Expected a SparseTensor, not {a!r}.")
    return apply("SetSize", *a._components, validate_indices=validate_indices)


def intersection(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """Return what each pair of sets has in common, sorted."""
    return _combine(a, b, "intersection", validate_indices)


def union(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """Return what either of each pair of sets has, sorted."""
    return _combine(a, b, "union", validate_indices)


def difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> SparseTensor:
    """Return what only each set of `a` has, or with `aminusb=False` what only that of `b` has."""
    return _combine(a, b, "a-b" if aminusb else "b-a", validate_indices)
