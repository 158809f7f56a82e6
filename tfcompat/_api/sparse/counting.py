"""Counts of the integers in sparse, ragged and dense tensors."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.math import statistics
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged import partitions
from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _parts(values: Any, weights: Any, axis: Any, binary: bool) -> tuple[str, list[Tensor], Any]:
    """The kind of op for the values, its first inputs, and the weights as it takes them."""
    if weights is not None and binary:
        raise ValueError("`binary_output` and `weights` are mutually exclusive.")
    if axis not in (None, 0, -1):
        raise ValueError(f"`axis` must be 0 or -1, not {axis!r}.")
    if not isinstance(values, SparseTensor | RaggedTensor):
        flat = values if axis else shapes.reshape(values, [-1])
        weights = weights if weights is None else convert_to_tensor(weights)
        return (
            "Dense",
            [flat],
            weights if axis or weights is None else shapes.reshape(weights, [-1]),
        )
    sparse, parts = isinstance(values, SparseTensor), values._components
    at = 1 if sparse else 0  # where the values are among the components
    if weights is not None:
        if type(weights) is not type(values) or len(weights._components) != len(parts):
            raise ValueError(f"`weights` must be a {type(values).__name__} like the values.")
        others, weights = weights._components, weights._components[at]
        for index, (mine, theirs) in enumerate(zip(parts, others, strict=True)):
            if index != at and mine is not theirs:
                alike = partitions.same(mine, theirs)
                weights = partitions.asserting(alike, "The weights lie elsewhere:", weights)
    if not axis:
        return _parts(parts[at], weights, 0, binary)
    if not sparse and values.shape.rank not in (None, 2):
        raise ValueError("To be counted by row, a ragged tensor must have the rank 2.")
    return ("Sparse", parts, weights) if sparse else ("Ragged", parts[::-1], weights)


def dense_bincount(
    arr: Any, weights: Any, minlength: Any, maxlength: Any, dtype: Any, axis: Any, binary: bool
) -> Tensor:
    arr = arr if arr.dtype.is_integer else cast(arr, dtypes.int32)
    kind, inputs, weights = _parts(arr, weights, axis, binary)
    size = statistics.bin_count(inputs[kind != "Dense"], minlength, maxlength)
    weights = convert_to_tensor([], dtype or arr.dtype) if weights is None else weights
    return apply(f"{kind}Bincount", *inputs, size, weights, binary_output=binary)


def bincount(
    values: Any,
    weights: Any = None,
    axis: int | None = 0,
    minlength: int | None = None,
    maxlength: int | None = None,
    binary_output: bool = False,
    name: str | None = None,
) -> SparseTensor:
    """Count each integer, or add up its weights, as a sparse tensor. `axis=-1` counts by row."""
    with name_scope_v1(name, "count", [values, weights]):
        values = values if isinstance(values, SparseTensor) else dense_or_ragged(values)
        kind, inputs, weights = _parts(values, weights, axis, binary_output)
        counts = apply_all(
            f"{kind}CountSparseOutput",
            *inputs,
            convert_to_tensor([], values.dtype) if weights is None else weights,
            minlength=minlength,
            maxlength=maxlength,
            binary_output=binary_output,
        )
        return SparseTensor(*counts)
