"""Casts, arithmetic, comparisons and logic: the glue that input pipelines put around parsing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.specs import CompositeTensor
from tfcompat._values.tensor import Tensor, TensorLike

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


def _unary(name: str, op_type: str) -> Unary:
    def function(x: Any, name: str | None = None) -> Any:
        if op_type in _CHANGES_ZERO and hasattr(x, "dense_shape"):
            raise ValueError(f"{op_type} would change a sparse tensor's gaps; use its .values.")
        return on_values(lambda x: apply(op_type, x, name=name), x)

    named: Unary = _named(function, name, op_type)
    return named


def _binary(name: str, op_type: str) -> Binary:
    def function(x: Any, y: Any, name: str | None = None) -> Any:
        return on_values(lambda x, y: apply(op_type, x, y, name=name), x, y)

    named: Binary = _named(function, name, op_type)
    return named


_add_strings = _binary("add", "Add")
_add_numbers = _binary("add", "AddV2")
subtract = _binary("subtract", "Sub")
multiply = _binary("multiply", "Mul")
realdiv = _binary("realdiv", "RealDiv")
floordiv = _binary("floordiv", "FloorDiv")
floormod = _binary("floormod", "FloorMod")
pow = _binary("pow", "Pow")
maximum = _binary("maximum", "Maximum")
minimum = _binary("minimum", "Minimum")
less = _binary("less", "Less")
less_equal = _binary("less_equal", "LessEqual")
greater = _binary("greater", "Greater")
greater_equal = _binary("greater_equal", "GreaterEqual")
logical_and = _binary("logical_and", "LogicalAnd")
logical_or = _binary("logical_or", "LogicalOr")
bitwise_and = _binary("bitwise_and", "BitwiseAnd")
bitwise_or = _binary("bitwise_or", "BitwiseOr")
bitwise_xor = _binary("bitwise_xor", "BitwiseXor")

logical_not = _unary("logical_not", "LogicalNot")
invert = _unary("invert", "Invert")
negative = _unary("negative", "Neg")
abs = _unary("abs", "Abs")
sign = _unary("sign", "Sign")
square = _unary("square", "Square")
sqrt = _unary("sqrt", "Sqrt")
exp = _unary("exp", "Exp")
log = _unary("log", "Log")
log1p = _unary("log1p", "Log1p")
floor = _unary("floor", "Floor")
ceil = _unary("ceil", "Ceil")
round = _unary("round", "Round")
is_nan = _unary("is_nan", "IsNan")
is_inf = _unary("is_inf", "IsInf")
is_finite = _unary("is_finite", "IsFinite")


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
