"""Casts, arithmetic, comparisons and logic: the glue that input pipelines put around parsing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values import arrays, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _define_unary(op_type: str, compute: Callable[[Array], Any]) -> None:
    op(op_type, shape=rules.same, batch=batched.elementwise)(compute)


def _define_binary(op_type: str, compute: Callable[[Array, Array], Any]) -> None:
    op(op_type, shape=rules.broadcast, batch=batched.elementwise)(compute)


def _dividing(divide: Callable[[Array, Array], Any]) -> Callable[[Array, Array], Any]:
    def compute(x: Array, y: Array) -> Any:
        if y.dtype.kind in "iu" and x.size and not y.all():
            raise ValueError("Integer division by zero")
        return divide(x, y)

    return compute


def _floor_divide(x: Array, y: Array) -> Any:
    return np.floor_divide(x, y) if x.dtype.kind in "iu" else np.floor(x / y)


def _real_divide(x: Array, y: Array) -> Any:
    return (x - np.fmod(x, y)) // y if x.dtype.kind in "iu" else x / y


def _rounding(function: Callable[[Array], Any]) -> Callable[[Array], Any]:
    return lambda x: x if x.dtype.kind in "iu" else function(x)


_define_binary("Add", np.add)
_define_binary("AddV2", np.add)
_define_binary("Sub", np.subtract)
_define_binary("Mul", np.multiply)
_define_binary("RealDiv", _dividing(_real_divide))
_define_binary("FloorDiv", _dividing(_floor_divide))
_define_binary("FloorMod", _dividing(np.mod))
_define_binary("Pow", np.power)
_define_binary("Maximum", np.maximum)
_define_binary("Minimum", np.minimum)
_define_binary("Less", np.less)
_define_binary("LessEqual", np.less_equal)
_define_binary("Greater", np.greater)
_define_binary("GreaterEqual", np.greater_equal)
_define_binary("LogicalAnd", np.logical_and)
_define_binary("LogicalOr", np.logical_or)
_define_binary("BitwiseAnd", np.bitwise_and)
_define_binary("BitwiseOr", np.bitwise_or)
_define_binary("BitwiseXor", np.bitwise_xor)
_define_unary("LogicalNot", np.logical_not)
_define_unary("Invert", np.invert)
_define_unary("Neg", np.negative)
_define_unary("Abs", np.abs)
_define_unary("Sign", np.sign)
_define_unary("Square", np.square)
_define_unary("Sqrt", np.sqrt)
_define_unary("Exp", np.exp)
_define_unary("Log", np.log)
_define_unary("Log1p", np.log1p)
_define_unary("Floor", np.floor)
_define_unary("Ceil", np.ceil)
_define_unary("Round", _rounding(np.rint))
_define_unary("IsNan", np.isnan)
_define_unary("IsInf", np.isinf)
_define_unary("IsFinite", np.isfinite)


def _comparison(op_type: str, compare: Callable[[Array, Array], Any], differ: bool) -> None:
    def shape(x: Tensor, y: Tensor, *, incompatible_shape_error: bool) -> TensorShape:
        try:
            return rules.broadcast(x, y)
        except ValueError:
            if incompatible_shape_error:
                raise
            return SCALAR

    @op(op_type, shape=shape, batch=batched.elementwise)
    def compute(x: Array, y: Array, *, incompatible_shape_error: bool) -> Any:
        try:
            np.broadcast_shapes(x.shape, y.shape)
        except ValueError:
            if incompatible_shape_error:
                raise
            return np.array(differ)
        return compare(x, y)


_comparison("Equal", np.equal, differ=False)
_comparison("NotEqual", np.not_equal, differ=True)


@op("Cast", shape=rules.same, batch=batched.elementwise)
def _cast(x: Array, *, SrcT: DType, DstT: DType, Truncate: bool) -> Array:
    if SrcT is not DstT and (not SrcT.size or not DstT.size or Truncate):
        hint = " See tf.strings.to_number and tf.io.decode_raw." if SrcT is dtypes.string else ""
        raise errors.UnimplementedError(
            None, None, f"Cast {SrcT.name} to {DstT.name} is not supported.{hint}"
        )
    return arrays.cast(x, DstT)
