"""Casts, arithmetic, comparisons and logic."""

from __future__ import annotations

import functools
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

Unary = Callable[[Array], Any]
Binary = Callable[[Array, Array], Any]


def _dividing(divide: Binary) -> Binary:
    def compute(x: Array, y: Array) -> Any:
        if y.dtype.kind in "iu" and x.size and not y.all():
            raise ValueError("Integer division by zero")
        return divide(x, y)

    return compute


def _floor_divide(x: Array, y: Array) -> Any:
    return np.floor_divide(x, y) if x.dtype.kind in "iu" else np.floor(x / y)


def _divide(x: Array, y: Array) -> Any:
    """Integers are cut toward zero."""
    return (x - np.fmod(x, y)) // y if x.dtype.kind in "iu" else x / y


def _rounding(function: Unary) -> Unary:
    return lambda x: x if x.dtype.kind in "iu" else function(x)


def _zero_where(unset: Array, result: Any) -> Array:
    return np.where(unset == 0, np.zeros((), unset.dtype), result)


def _shifting(shift: Binary) -> Binary:
    return lambda x, y: shift(x, np.clip(y, 0, 8 * y.itemsize - 1).astype(y.dtype))


def _sigmoid(x: Array) -> Array:
    work = np.negative(rules.widened(x), out=np.empty(x.shape, rules.widened(x).dtype))
    np.exp(work, out=work)
    work += 1
    return np.divide(1, work, out=work).astype(x.dtype, copy=False)


def _squared_difference(x: Array, y: Array) -> Any:
    difference = x - y
    return difference * (difference.conj() if x.dtype.kind == "c" else difference)


def _population_count(x: Array) -> Any:
    bits = np.unpackbits(x.ravel().view(np.uint8)).reshape(*x.shape, 8 * x.itemsize)
    return bits.sum(-1, np.uint8)


_UNARY: dict[str, Unary] = {
    "Abs": np.abs,
    "Acos": np.arccos,
    "Acosh": np.arccosh,
    "Asin": np.arcsin,
    "Asinh": np.arcsinh,
    "Atan": np.arctan,
    "Atanh": np.arctanh,
    "Ceil": np.ceil,
    "Conj": np.conjugate,
    "Cos": np.cos,
    "Cosh": np.cosh,
    "Exp": np.exp,
    "Expm1": np.expm1,
    "Floor": _rounding(np.floor),
    "Inv": np.reciprocal,
    "Invert": np.invert,
    "IsFinite": np.isfinite,
    "IsInf": np.isinf,
    "IsNan": np.isnan,
    "Log": np.log,
    "Log1p": np.log1p,
    "LogicalNot": np.logical_not,
    "Neg": np.negative,
    "PopulationCount": _population_count,
    "Reciprocal": np.reciprocal,
    "Rint": np.rint,
    "Round": _rounding(np.rint),
    "Rsqrt": lambda x: np.reciprocal(np.sqrt(x)),
    "Sigmoid": _sigmoid,
    "Sign": lambda x: _zero_where(x, x / np.abs(x)) if x.dtype.kind == "c" else np.sign(x),
    "Sin": np.sin,
    "Sinh": np.sinh,
    "Sqrt": np.sqrt,
    "Square": np.square,
    "Tan": np.tan,
    "Tanh": np.tanh,
}
_BINARY: dict[str, Binary] = {
    "Add": np.add,
    "AddV2": np.add,
    "Atan2": np.arctan2,
    "BitwiseAnd": np.bitwise_and,
    "BitwiseOr": np.bitwise_or,
    "BitwiseXor": np.bitwise_xor,
    "Div": _dividing(_divide),
    "DivNoNan": lambda x, y: _zero_where(y, x / y),
    "FloorDiv": _dividing(_floor_divide),
    "FloorMod": _dividing(np.mod),
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "LeftShift": _shifting(np.left_shift),
    "Less": np.less,
    "LessEqual": np.less_equal,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Mod": _dividing(np.fmod),
    "Mul": np.multiply,
    "MulNoNan": lambda x, y: _zero_where(y, x * y),
    "NextAfter": np.nextafter,
    "Pow": np.power,
    "RealDiv": _dividing(_divide),
    "RightShift": _shifting(np.right_shift),
    "SquaredDifference": _squared_difference,
    "Sub": np.subtract,
    "TruncateDiv": _dividing(lambda x, y: _rounding(np.trunc)(_divide(x, y))),
    "TruncateMod": _dividing(np.fmod),
    "Xdivy": lambda x, y: _zero_where(x, x / y),
    "Xlog1py": lambda x, y: _zero_where(x, x * np.log1p(y)),
    "Xlogy": lambda x, y: _zero_where(x, x * np.log(y)),
}


def _by_rows(binary: Binary) -> Binary:
    """NumPy would apply a value for each channel one pixel at a time, so it gets a row of them."""

    def compute(x: Array, y: Array) -> Any:
        if x.size > 4096 and x.ndim > 2 and 1 < y.size < x.size >> 8:
            *_, width, channels = x.shape
            if channels < 16 and y.shape[-2:] in ((channels,), (1, channels)):
                y = np.tile(y, (width, 1))
        return binary(x, y)

    return compute


for _type, _unary in _UNARY.items():
    op(_type, shape=rules.same, batch=batched.elementwise)(_unary)
for _type, _binary in _BINARY.items():
    op(_type, shape=rules.broadcast, batch=batched.elementwise)(_by_rows(_binary))


def _comparison(op_type: str, compare: Binary, differ: bool) -> None:
    def shape(x: Tensor, y: Tensor, *, incompatible_shape_error: bool) -> TensorShape:
        try:
            return rules.broadcast(x, y)
        except ValueError:
            if incompatible_shape_error:
                raise
            return SCALAR

    @op(op_type, shape=shape, batch=batched.elementwise)
    def compute(x: Array, y: Array, *, incompatible_shape_error: bool) -> Any:
        if x.size > 32 and x.dtype == object and not y.ndim and y[()] == b"":  # As for padding.
            return compare(arrays.string_lengths(x), np.array(0))
        try:
            return compare(x, y)
        except ValueError:
            if incompatible_shape_error:
                raise
            return np.array(differ)


_comparison("Equal", np.equal, differ=False)
_comparison("NotEqual", np.not_equal, differ=True)


@op("ApproximateEqual", shape=lambda x, y: x.shape.merge_with(y.shape))
def _approximately_equal(x: Array, y: Array, *, tolerance: float) -> Any:
    _check_alike([x, y])
    return np.abs(x - y) <= tolerance


def _check_alike(inputs: list[Array]) -> None:
    if len(shapes := {each.shape for each in inputs}) > 1:
        raise ValueError(f"The inputs must have the same shape, not {sorted(shapes)}")


def _merged(inputs: list[Tensor]) -> TensorShape:
    return functools.reduce(TensorShape.merge_with, (each.shape for each in inputs))


@op(
    "AddN",
    "AccumulateNV2",
    shape=_merged,
    batch=batched.leading(varying=1 << 20),
    ignores=["shape"],
)
def _add_n(inputs: list[Array]) -> Array:
    _check_alike(inputs)
    return functools.reduce(np.add, inputs)


@op("ClipByValue", shape=rules.same, batch=batched.leading())
def _clip(t: Array, low: Array, high: Array) -> Any:
    if {low.shape, high.shape} - {(), t.shape}:
        raise ValueError(f"The bounds must be scalars, or of the shape {list(t.shape)}")
    if t.dtype.kind == "c":
        return _complex(_clip(t.real, low.real, high.real), _clip(t.imag, low.imag, high.imag))
    return np.maximum(np.minimum(t, high), low)


@op("Complex", shape=rules.broadcast, batch=batched.elementwise, ignores=["Tout"])
def _complex(real: Array, imag: Array) -> Array:
    result = np.empty(np.broadcast_shapes(real.shape, imag.shape), f"c{2 * real.itemsize}")
    result.real, result.imag = real, imag
    return result


def _define_part(op_type: str, part: Unary) -> None:
    @op(op_type, shape=rules.same, batch=batched.elementwise)
    def compute(input: Array, *, Tout: DType) -> Array:
        return np.asarray(part(input), Tout._numpy)


_define_part("Angle", np.angle)
_define_part("ComplexAbs", np.abs)
_define_part("Imag", np.imag)
_define_part("Real", np.real)


@op("Cast", shape=rules.same, batch=batched.elementwise)
def _cast(x: Array, *, SrcT: DType, DstT: DType, Truncate: bool) -> Array:
    narrows = Truncate and SrcT.is_floating and DstT.is_floating and DstT.size < SrcT.size
    if SrcT is not DstT and (not SrcT.size or not DstT.size or narrows):
        hint = " See tf.strings.to_number and tf.io.decode_raw." if SrcT is dtypes.string else ""
        raise errors.UnimplementedError(
            None, None, f"Cast {SrcT.name} to {DstT.name} is not supported.{hint}"
        )
    return arrays.cast(x, DstT)
