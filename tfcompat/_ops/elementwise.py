"""Casts, arithmetic, comparisons and logic: the glue that input pipelines put around parsing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from tfcompat import errors
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import batched, rules
from tfcompat._values import arrays, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import SCALAR, TensorShape
from tfcompat._values.specs import CompositeTensor
from tfcompat._values.tensor import Tensor, TensorLike
from tfcompat.plugin import Array

_CHANGES_ZERO = ("Exp", "Invert", "IsFinite", "Log", "LogicalNot")


class Unary(Protocol):
    def __call__(self, x: Any, name: str | None = None) -> Any: ...


class Binary(Protocol):
    def __call__(self, x: Any, y: Any, name: str | None = None) -> Any: ...


def on_values(function: Callable[..., Any], *operands: Any) -> Any:
    """Apply an elementwise function to dense operands, or the values of sparse or ragged ones."""
    composites = [each for each in operands if isinstance(each, CompositeTensor)]
    if not composites:
        return function(*operands)
    return composites[0]._map_values(function, operands)


def _named(function: Any, name: str, op_type: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Apply TensorFlow's {op_type} to each element."
    return function


def _unary(name: str, op_type: str, compute: Callable[[Array], Any]) -> Unary:
    op(op_type, shape=rules.same, batch=batched.elementwise)(compute)

    def function(x: Any, name: str | None = None) -> Any:
        if op_type in _CHANGES_ZERO and hasattr(x, "dense_shape"):
            raise ValueError(f"{op_type} would change a sparse tensor's gaps; use its .values.")
        return on_values(lambda x: apply(op_type, x, name=name), x)

    named: Unary = _named(function, name, op_type)
    return named


def _binary(name: str, op_type: str, compute: Callable[[Array, Array], Any]) -> Binary:
    op(op_type, shape=rules.broadcast, batch=batched.elementwise)(compute)

    def function(x: Any, y: Any, name: str | None = None) -> Any:
        return on_values(lambda x, y: apply(op_type, x, y, name=name), x, y)

    named: Binary = _named(function, name, op_type)
    return named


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


_add_strings = _binary("add", "Add", np.add)
_add_numbers = _binary("add", "AddV2", np.add)
subtract = _binary("subtract", "Sub", np.subtract)
multiply = _binary("multiply", "Mul", np.multiply)
realdiv = _binary("realdiv", "RealDiv", _dividing(_real_divide))
floordiv = _binary("floordiv", "FloorDiv", _dividing(_floor_divide))
floormod = _binary("floormod", "FloorMod", _dividing(np.mod))
pow = _binary("pow", "Pow", np.power)
maximum = _binary("maximum", "Maximum", np.maximum)
minimum = _binary("minimum", "Minimum", np.minimum)
less = _binary("less", "Less", np.less)
less_equal = _binary("less_equal", "LessEqual", np.less_equal)
greater = _binary("greater", "Greater", np.greater)
greater_equal = _binary("greater_equal", "GreaterEqual", np.greater_equal)
logical_and = _binary("logical_and", "LogicalAnd", np.logical_and)
logical_or = _binary("logical_or", "LogicalOr", np.logical_or)
bitwise_and = _binary("bitwise_and", "BitwiseAnd", np.bitwise_and)
bitwise_or = _binary("bitwise_or", "BitwiseOr", np.bitwise_or)
bitwise_xor = _binary("bitwise_xor", "BitwiseXor", np.bitwise_xor)

logical_not = _unary("logical_not", "LogicalNot", np.logical_not)
invert = _unary("invert", "Invert", np.invert)
negative = _unary("negative", "Neg", np.negative)
abs = _unary("abs", "Abs", np.abs)
sign = _unary("sign", "Sign", np.sign)
square = _unary("square", "Square", np.square)
sqrt = _unary("sqrt", "Sqrt", np.sqrt)
exp = _unary("exp", "Exp", np.exp)
log = _unary("log", "Log", np.log)
log1p = _unary("log1p", "Log1p", np.log1p)
floor = _unary("floor", "Floor", np.floor)
ceil = _unary("ceil", "Ceil", np.ceil)
round = _unary("round", "Round", _rounding(np.rint))
is_nan = _unary("is_nan", "IsNan", np.isnan)
is_inf = _unary("is_inf", "IsInf", np.isinf)
is_finite = _unary("is_finite", "IsFinite", np.isfinite)


def _is_string(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return isinstance(value, str | bytes) or dtypes.string == getattr(value, "dtype", None)


def add(x: Any, y: Any, name: str | None = None) -> Any:
    """Add numbers, or join strings, element by element."""
    return (_add_strings if _is_string(x) else _add_numbers)(x, y, name or "Add")


def alike(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """Two operands as tensors: a Python value takes the other's dtype if it can."""
    if isinstance(y, Tensor | TensorLike) and not isinstance(x, Tensor | TensorLike):
        y = convert_to_tensor(y, name="y")
        return convert_to_tensor(x, dtype_hint=y.dtype.base_dtype, name="x"), y
    x = convert_to_tensor(x, name="x")
    return x, convert_to_tensor(y, dtype_hint=x.dtype.base_dtype, name="y")


def truediv(x: Any, y: Any, name: str | None = None) -> Any:
    """Divide as Python 3 does. Integers become float32 if narrower than 32 bits, else float64."""

    def divide(x: Any, y: Any) -> Any:
        with name_scope_v1(name, "truediv", [x, y]) as scope:
            x, y = alike(x, y)
            if x.dtype.base_dtype is not y.dtype.base_dtype:
                raise TypeError(
                    f"`x` and `y` must have the same dtype, got {x.dtype!r} != {y.dtype!r}."
                )
            if x.dtype.is_integer:
                dtype = dtypes.float32 if x.dtype.size < 4 else dtypes.float64
                x, y = cast(x, dtype), cast(y, dtype)
            return realdiv(x, y, scope)

    return on_values(divide, x, y)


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


def equal(x: Any, y: Any, name: str | None = None) -> Any:
    """Compare element by element."""
    return on_values(lambda x, y: apply("Equal", x, y, name=name), x, y)


def not_equal(x: Any, y: Any, name: str | None = None) -> Any:
    """Compare element by element."""
    return on_values(lambda x, y: apply("NotEqual", x, y, name=name), x, y)


def logical_xor(x: Any, y: Any, name: str = "LogicalXor") -> Any:
    """True where exactly one of two bool tensors is."""
    return logical_and(logical_or(x, y), logical_not(logical_and(x, y)), name)


def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Any:
    """Limit each element to a range."""
    with name_scope_v1(name, "clip_by_value", [t]) as scope:
        return maximum(minimum(t, clip_value_max), clip_value_min, scope)


@op("Cast", shape=rules.same, batch=batched.elementwise)
def _cast(x: Array, *, SrcT: DType, DstT: DType, Truncate: bool) -> Array:
    if SrcT is not DstT and (not SrcT.size or not DstT.size or Truncate):
        hint = " See tf.strings.to_number and tf.io.decode_raw." if SrcT is dtypes.string else ""
        raise errors.UnimplementedError(
            None, None, f"Cast {SrcT.name} to {DstT.name} is not supported.{hint}"
        )
    return arrays.cast(x, DstT)


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """Convert a dense, sparse or ragged tensor to another dtype. Floats are cut toward zero."""
    dtype = dtypes.as_dtype(dtype).base_dtype

    def convert(x: Any) -> Tensor:
        if isinstance(x, Tensor) and x.dtype is dtype:
            return x
        with name_scope_v1(name, "Cast", [x]) as scope:
            x = convert_to_tensor(x, name="x")
            return x if x.dtype.base_dtype is dtype else apply("Cast", x, DstT=dtype, name=scope)

    return on_values(convert, x)
