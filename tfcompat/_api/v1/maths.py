"""Casts, reductions and counts, as TensorFlow 1 spelled them."""

from __future__ import annotations

from typing import Any

from tfcompat._api.math import elementwise, norms, reductions, statistics
from tfcompat._api.v1.arguments import respelled
from tfcompat._graph.apply import apply
from tfcompat._values import dtypes

_REDUCTION = (
    "input_tensor, axis=None, keepdims=None, name=None, reduction_indices=None, keep_dims=None"
)
_OLD = {"reduction_indices": "axis", "keep_dims": "keepdims"}
_ARG = "input, axis=None, name=None, dimension=None, output_type=..."

reduce_all = respelled(reductions.reduce_all, _REDUCTION, **_OLD)
reduce_any = respelled(reductions.reduce_any, _REDUCTION, **_OLD)
reduce_logsumexp = respelled(statistics.reduce_logsumexp, _REDUCTION, **_OLD)
reduce_max = respelled(reductions.reduce_max, _REDUCTION, **_OLD)
reduce_mean = respelled(reductions.reduce_mean, _REDUCTION, **_OLD)
reduce_min = respelled(reductions.reduce_min, _REDUCTION, **_OLD)
reduce_prod = respelled(reductions.reduce_prod, _REDUCTION, **_OLD)
reduce_sum = respelled(reductions.reduce_sum, _REDUCTION, **_OLD)
argmax = respelled(reductions.argmax, _ARG, dimension="axis")
arg_max = respelled(
    reductions.argmax, "input, dimension, output_type=..., name=None", dimension="axis"
)
argmin = respelled(reductions.argmin, _ARG, dimension="axis")
arg_min = respelled(
    reductions.argmin, "input, dimension, output_type=..., name=None", dimension="axis"
)
bincount = respelled(
    statistics.bincount, "arr, weights=None, minlength=None, maxlength=None, dtype=..."
)
confusion_matrix = respelled(
    statistics.confusion_matrix,
    "labels, predictions, num_classes=None, dtype=..., name=None, weights=None",
)
count_nonzero = respelled(
    statistics.count_nonzero,
    "input_tensor=None, axis=None, keepdims=None, dtype=..., name=None, reduction_indices=None,"
    " keep_dims=None, input=None",
    input_tensor="input",
    reduction_indices="axis",
    keep_dims="keepdims",
)
norm = respelled(
    norms.norm,
    "tensor, ord=..., axis=None, keepdims=None, name=None, keep_dims=None",
    keep_dims="keepdims",
)


def to_float(x: Any, name: str = "ToFloat") -> Any:
    return elementwise.cast(x, dtypes.float32, name)


def to_double(x: Any, name: str = "ToDouble") -> Any:
    return elementwise.cast(x, dtypes.float64, name)


def to_int32(x: Any, name: str = "ToInt32") -> Any:
    return elementwise.cast(x, dtypes.int32, name)


def to_int64(x: Any, name: str = "ToInt64") -> Any:
    return elementwise.cast(x, dtypes.int64, name)


def to_bfloat16(x: Any, name: str = "ToBFloat16") -> Any:
    return elementwise.cast(x, dtypes.bfloat16, name)


def to_complex64(x: Any, name: str = "ToComplex64") -> Any:
    return elementwise.cast(x, dtypes.complex64, name)


def to_complex128(x: Any, name: str = "ToComplex128") -> Any:
    return elementwise.cast(x, dtypes.complex128, name)


def sparse_matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """Multiply two dense matrices. That one has many zeros is a hint, which changes no value."""
    turns = {"transpose_a": transpose_a, "transpose_b": transpose_b}
    hints = {"a_is_sparse": a_is_sparse, "b_is_sparse": b_is_sparse}
    return apply("SparseMatMul", a, b, name=name, **turns, **hints)
