"""Ops that sum up along axes, to a total or to running ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.rules import widened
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
    def compute(input: Array, axis: Array, *, keep_dims: bool) -> Array:
        axes = tuple(rules.axis_in(each, input.ndim) for each in axis.ravel().tolist())
        result = reduce(widened(input), axes, keepdims=keep_dims)
        return np.asarray(result).astype(input.dtype, copy=False)

    def batch(input: Array, axis: Array, *, keep_dims: bool) -> Array:
        return compute(input, batched.shifted(axis, input.ndim), keep_dims=keep_dims)

    op(op_type, shape=reduced_shape, batch=batched.leading(batch))(compute)


def _mean(array: Array, axes: tuple[int, ...], keepdims: Any) -> Any:
    total = np.add.reduce(array, axes, keepdims=keepdims)
    count = array.size // max(total.size, 1)
    if array.dtype.kind in "iu":
        return np.sign(total) * (np.abs(total) // total.dtype.type(max(count, 1)))
    return total / count


def _extreme(choose: np.ufunc, start: str, infinity: float) -> Callable[..., Any]:
    def compute(array: Array, axes: tuple[int, ...], keepdims: Any) -> Any:
        if array.size:
            return choose.reduce(array, axes, keepdims=keepdims)
        initial = getattr(np.iinfo(array.dtype), start) if array.dtype.kind in "iu" else infinity
        return choose.reduce(array, axes, keepdims=keepdims, initial=initial)

    return compute


def _norm(array: Array, axes: tuple[int, ...], keepdims: Any) -> Any:
    return np.sqrt(np.add.reduce(array * array.conj(), axes, keepdims=keepdims))


_define("Sum", np.add.reduce)
_define("Prod", np.multiply.reduce)
_define("Mean", _mean)
_define("Max", _extreme(np.maximum, "min", -np.inf))
_define("Min", _extreme(np.minimum, "max", np.inf))
_define("All", np.logical_and.reduce)
_define("Any", np.logical_or.reduce)
_define("EuclideanNorm", _norm)


def _arg_shape(input: Tensor, dimension: Tensor) -> Any:
    if input.shape and rules.static_int(dimension) is None:
        return unknown_shape(max(len(input.shape) - 1, 0))
    return reduced_shape(input, dimension, keep_dims=False)


def _define_arg(op_type: str, find: Callable[..., Any], loser: float) -> None:
    def compute(input: Array, dimension: Array, *, output_type: DType) -> Array:
        axis = rules.axis_in(rules.one(dimension, "dimension"), input.ndim)
        input = widened(input)
        if input.dtype.kind == "f" and (unset := np.isnan(input)).any():
            input = np.where(unset, loser, input)  # NumPy would choose a NaN over any number.
        return np.asarray(find(input, axis), output_type._numpy)

    def batch(input: Array, dimension: Array, *, output_type: DType) -> Array:
        return compute(input, batched.shifted(dimension, input.ndim), output_type=output_type)

    op(op_type, shape=_arg_shape, batch=batched.leading(batch))(compute)


_define_arg("ArgMax", np.argmax, -np.inf)
_define_arg("ArgMin", np.argmin, np.inf)


def _define_scan(op_type: str, combine: np.ufunc, start: float) -> None:
    def compute(x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
        index, step = rules.axis_in(rules.one(axis, "axis"), x.ndim), -1 if reverse else 1
        rows = widened(x).swapaxes(index, 0)[::step]
        if exclusive:
            rows = np.concatenate([np.full_like(rows[:1], start), rows[:-1]])
        totals = combine.accumulate(rows, 0, rows.dtype)
        return totals[::step].swapaxes(index, 0).astype(x.dtype, copy=False)

    def batch(x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
        return compute(x, batched.shifted(axis, x.ndim), exclusive=exclusive, reverse=reverse)

    op(op_type, shape=rules.same, batch=batched.leading(batch))(compute)


_define_scan("Cumsum", np.add, 0)
_define_scan("Cumprod", np.multiply, 1)
_define_scan("CumulativeLogsumexp", np.logaddexp, -np.inf)
