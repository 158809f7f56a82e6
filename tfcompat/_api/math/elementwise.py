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


class Unary(Protocol):
    def __call__(self, x: Any, name: str | None = None) -> Any: ...


class Binary(Protocol):
    def __call__(self, x: Any, y: Any, name: str | None = None) -> Any: ...


def on_values(function: Callable[..., Any], *operands: Any) -> Any:
    """Apply an elementwise function to dense operands, or to the values of ragged ones."""
    for each in operands:
        if isinstance(each, CompositeTensor):
            return each._map_values(function, operands)
    return function(*operands)


def on_any_values(function: Callable[[Any], Any], x: Any) -> Any:
    """Like `on_values`, for a function that keeps zeros, and so takes a sparse tensor too."""
    sparse = isinstance(x, CompositeTensor) and hasattr(x, "dense_shape")
    return x.with_values(function(x.values)) if sparse else on_values(function, x)


def _named(function: Any, name: str, op_type: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Apply TensorFlow's {op_type} to each element."
    return function


def unary(name: str, op_type: str, keeps_zero: bool = False) -> Unary:
    def function(x: Any, name: str | None = None) -> Any:
        return (on_any_values if keeps_zero else on_values)(
            lambda x: apply(op_type, x, name=name), x
        )

    named: Unary = _named(function, name, op_type)
    return named


def binary(name: str, op_type: str) -> Binary:
    def function(x: Any, y: Any, name: str | None = None) -> Any:
        return on_values(lambda x, y: apply(op_type, x, y, name=name), x, y)

    named: Binary = _named(function, name, op_type)
    return named


_add_strings = binary("add", "Add")
_add_numbers = binary("add", "AddV2")
subtract = binary("subtract", "Sub")
multiply = binary("multiply", "Mul")
realdiv = binary("realdiv", "RealDiv")
floordiv = binary("floordiv", "FloorDiv")
floormod = binary("floormod", "FloorMod")
pow = binary("pow", "Pow")
maximum = binary("maximum", "Maximum")
minimum = binary("minimum", "Minimum")
less = binary("less", "Less")
less_equal = binary("less_equal", "LessEqual")
greater = binary("greater", "Greater")
greater_equal = binary("greater_equal", "GreaterEqual")
logical_and = binary("logical_and", "LogicalAnd")
logical_or = binary("logical_or", "LogicalOr")
bitwise_and = binary("bitwise_and", "BitwiseAnd")
bitwise_or = binary("bitwise_or", "BitwiseOr")
bitwise_xor = binary("bitwise_xor", "BitwiseXor")

logical_not = unary("logical_not", "LogicalNot")
invert = unary("invert", "Invert")
negative = unary("negative", "Neg", keeps_zero=True)
sign = unary("sign", "Sign", keeps_zero=True)
square = unary("square", "Square", keeps_zero=True)
sqrt = unary("sqrt", "Sqrt", keeps_zero=True)
exp = unary("exp", "Exp")
log = unary("log", "Log")
log1p = unary("log1p", "Log1p", keeps_zero=True)
floor = unary("floor", "Floor", keeps_zero=True)
ceil = unary("ceil", "Ceil", keeps_zero=True)
is_nan = unary("is_nan", "IsNan", keeps_zero=True)
is_inf = unary("is_inf", "IsInf", keeps_zero=True)
is_finite = unary("is_finite", "IsFinite")


def abs(x: Any, name: str | None = None) -> Any:
    """Return each element's distance from zero, which is real also for a complex number."""

    def size(values: Any) -> Tensor:
        x = convert_to_tensor(values, name="x")
        if x.dtype.is_complex:
            return apply("ComplexAbs", x, Tout=x.dtype.real_dtype, name=name or "Abs")
        return apply("Abs", x, name=name)

    return on_any_values(size, x)


def round(x: Any, name: str | None = None) -> Any:
    """Round to the nearest integer, and halves to the even one."""

    def nearest(values: Any) -> Tensor:
        x = convert_to_tensor(values, name="x")
        if x.dtype.is_complex:
            raise TypeError("Complex numbers cannot be rounded; round their parts.")
        return x if x.dtype.is_integer else apply("Round", x, name=name)

    return on_values(nearest, x)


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


def as_floats(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """Operands of a division. Integers become float32 if narrower than 32 bits, else float64."""
    x, y = alike(x, y)
    if x.dtype.base_dtype is not y.dtype.base_dtype:
        raise TypeError(f"`x` and `y` must have the same dtype, got {x.dtype!r} != {y.dtype!r}.")
    if x.dtype.is_bool or x.dtype is dtypes.string:
        raise TypeError(f"Cannot divide tensors of the dtype {x.dtype.name}.")
    if not x.dtype.is_integer:
        return x, y
    dtype = dtypes.float32 if x.dtype.size < 4 else dtypes.float64
    return cast(x, dtype), cast(y, dtype)


def truediv(x: Any, y: Any, name: str | None = None) -> Any:
    """Divide as Python 3 does. Integers become float32 if narrower than 32 bits, else float64."""

    def divide(x: Any, y: Any) -> Any:
        with name_scope_v1(name, "truediv", [x, y]) as scope:
            return apply("RealDiv", *as_floats(x, y), name=scope)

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
        t = t if isinstance(t, CompositeTensor) else convert_to_tensor(t, name="t")
        clipped = maximum(minimum(t, clip_value_max), clip_value_min, scope)
        t.shape.assert_is_compatible_with(clipped.shape)
        return clipped


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """Convert a dense, sparse or ragged tensor to another dtype. Floats are cut toward zero."""
    dtype = dtypes.as_dtype(dtype).base_dtype

    def convert(x: Any) -> Tensor:
        if isinstance(x, Tensor) and x.dtype is dtype:
            return x
        with name_scope_v1(name, "Cast", [x]) as scope:
            x = convert_to_tensor(x, name="x")
            return x if x.dtype.base_dtype is dtype else apply("Cast", x, DstT=dtype, name=scope)

    return on_any_values(convert, x)
