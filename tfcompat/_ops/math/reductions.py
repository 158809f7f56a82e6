"""Ops that sum up along axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def reduced_shape(input: Tensor, axis: Tensor, *, keep_dims: bool) -> Any:
    known = rules.static_ints(axis)
    if not input.shape or known is None:
        return unknown_shape(input.shape.rank) if keep_dims else UNKNOWN
    axes = [rules.axis_in(each, len(input.shape)) for each in known]
    dims = [1 if index in axes else size for index, size in enumerate(input.shape)]
    return [size for index, size in enumerate(dims) if keep_dims or index not in axes]


def _define(op_type: str, reduce: Callable[..., Any]) -> None:
    @op(op_type, shape=reduced_shape)
    def compute(input: Array, axis: Array, *, keep_dims: bool) -> Array:
        result = reduce(input, axis=tuple(axis.ravel().tolist()), keepdims=keep_dims)
        return np.asarray(result).astype(input.dtype, copy=False)


def _widened(array: Array) -> Array:
    """Floats narrower than 32 bits are summed as float32."""
    narrow = array.dtype.kind not in "biu" and array.itemsize < 4
    return array.astype(np.float32) if narrow else array


def _mean(array: Array, **options: Any) -> Any:
    total = np.sum(_widened(array), **options)
    count = array.size // max(total.size, 1)
    if array.dtype.kind in "iu":
        return np.sign(total) * (np.abs(total) // total.dtype.type(max(count, 1)))
    return total / count


def _extreme(reduce: Callable[..., Any], start: str, infinity: float) -> Callable[..., Any]:
    def compute(array: Array, **options: Any) -> Any:
        initial = getattr(np.iinfo(array.dtype), start) if array.dtype.kind in "iu" else infinity
        return reduce(_widened(array), initial=initial, **options)

    return compute


_define("Sum", lambda x, **options: np.sum(_widened(x), **options))
_define("Prod", np.prod)
_define("Mean", _mean)
_define("Max", _extreme(np.max, "min", -np.inf))
_define("Min", _extreme(np.min, "max", np.inf))
_define("All", np.all)
_define("Any", np.any)


def _arg_shape(input: Tensor, dimension: Tensor) -> Any:
    return reduced_shape(input, dimension, keep_dims=False)


def _nan_as(array: Array, loser: float) -> Array:
    """TensorFlow never chooses a NaN over a number, whereas NumPy always does."""
    return array if array.dtype.kind in "biu" else np.where(np.isnan(array), loser, _widened(array))


@op("ArgMax", shape=_arg_shape)
def _argmax(input: Array, dimension: Array, *, output_type: DType) -> Array:
    return np.asarray(
        _nan_as(input, -np.inf).argmax(rules.axis_in(dimension, input.ndim)), output_type._numpy
    )


@op("ArgMin", shape=_arg_shape)
def _argmin(input: Array, dimension: Array, *, output_type: DType) -> Array:
    return np.asarray(
        _nan_as(input, np.inf).argmin(rules.axis_in(dimension, input.ndim)), output_type._numpy
    )


@op("Cumsum", shape=rules.same)
def _cumsum(x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
    index = rules.axis_in(axis, x.ndim)
    rows = np.moveaxis(x, index, 0)[:: -1 if reverse else 1]
    if exclusive:
        rows = np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])
    return np.moveaxis(rows.cumsum(0, x.dtype)[:: -1 if reverse else 1], 0, index)
