"""Elementwise functions beyond arithmetic: angles, logarithms, bits, complex numbers."""

from __future__ import annotations

import builtins
import math
from typing import Any

import numpy as np

from tfcompat._api.array import creation
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import alike, as_floats, binary, cast, on_values, unary
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor

acos = unary("acos", "Acos")
acosh = unary("acosh", "Acosh")
asin = unary("asin", "Asin", keeps_zero=True)
asinh = unary("asinh", "Asinh", keeps_zero=True)
atan = unary("atan", "Atan", keeps_zero=True)
atanh = unary("atanh", "Atanh", keeps_zero=True)
bessel_i0 = unary("bessel_i0", "BesselI0")
bessel_i0e = unary("bessel_i0e", "BesselI0e", keeps_zero=True)  # As TensorFlow has it.
bessel_i1 = unary("bessel_i1", "BesselI1")
bessel_i1e = unary("bessel_i1e", "BesselI1e", keeps_zero=True)
cos = unary("cos", "Cos")
cosh = unary("cosh", "Cosh")
erf = unary("erf", "Erf", keeps_zero=True)
erfc = unary("erfc", "Erfc")
erfinv = unary("erfinv", "Erfinv")
expm1 = unary("expm1", "Expm1")
lgamma = unary("lgamma", "Lgamma")
ndtri = unary("ndtri", "Ndtri")
reciprocal = unary("reciprocal", "Reciprocal")
rint = unary("rint", "Rint")
rsqrt = unary("rsqrt", "Rsqrt")
sigmoid = unary("sigmoid", "Sigmoid")
sin = unary("sin", "Sin", keeps_zero=True)
sinh = unary("sinh", "Sinh")
tan = unary("tan", "Tan", keeps_zero=True)
tanh = unary("tanh", "Tanh", keeps_zero=True)

left_shift = binary("left_shift", "LeftShift")
right_shift = binary("right_shift", "RightShift")
squared_difference = binary("squared_difference", "SquaredDifference")
truncatediv = binary("truncatediv", "TruncateDiv")
truncatemod = binary("truncatemod", "TruncateMod")
xdivy = binary("xdivy", "Xdivy")
xlog1py = binary("xlog1py", "Xlog1py")
xlogy = binary("xlogy", "Xlogy")


def atan2(y: Any, x: Any, name: str | None = None) -> Any:
    """Return the angle of the point (x, y), from -π to π."""
    return on_values(lambda y, x: apply("Atan2", y, x, name=name), y, x)


def nextafter(x1: Any, x2: Any, name: str | None = None) -> Any:
    """Return the float that follows `x1` in the direction of `x2`."""
    return on_values(lambda *pair: apply("NextAfter", *pair, name=name), x1, x2)


def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Any:
    """Divide as `/` does, but give 0 where `y` is 0."""
    return on_values(lambda *pair: apply("DivNoNan", *as_floats(*pair), name=name), x, y)


def multiply_no_nan(x: Any, y: Any, name: str | None = None) -> Any:
    """Multiply, but give 0 where `y` is 0, whatever `x` is."""

    def multiply(x: Any, y: Any) -> Tensor:
        x = convert_to_tensor(x, name="x")
        return apply("MulNoNan", x, convert_to_tensor(y, x.dtype.base_dtype, name="y"), name=name)

    return on_values(multiply, x, y)


def reciprocal_no_nan(x: Any, name: str | None = None) -> Any:
    """Return 1 / x, or 0 where `x` is 0."""
    return on_values(lambda x: apply("DivNoNan", 1, convert_to_tensor(x), name=name), x)


def div(x: Any, y: Any, name: str | None = None) -> Any:
    """Divide as Python 2 did: integers are rounded down."""

    def divide(x: Any, y: Any) -> Tensor:
        x, y = alike(x, y)
        return apply("FloorDiv" if x.dtype.is_integer else "RealDiv", x, y, name=name or "div")

    return on_values(divide, x, y)


def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Any:
    """Multiply a tensor by a scalar."""
    factor = convert_to_tensor(scalar, dtypes.as_dtype(x.dtype).base_dtype, name="scalar")
    factor.shape.assert_has_rank(0)
    return on_values(lambda x: apply("Mul", factor, x, name=name), x)


@dispatching
def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """Add tensors of one shape."""
    if not isinstance(inputs, list | tuple) or not inputs:
        raise ValueError("`inputs` must be a list of at least one tensor.")
    return apply("AddN", list(map(convert_to_tensor, inputs)), name=name)


def accumulate_n(
    inputs: Any, shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Tensor:
    """Like `add_n`. `shape` and `tensor_dtype` are checked."""
    tensors = list(map(convert_to_tensor, inputs)) if isinstance(inputs, list | tuple) else []
    if len({tensor.dtype for tensor in tensors}) != 1:
        raise ValueError("`inputs` must be a list of at least one tensor, all of one dtype.")
    merged = TensorShape(shape)
    for tensor in tensors:
        merged = merged.merge_with(tensor.shape)
    if tensor_dtype is not None and tensor_dtype != tensors[0].dtype:
        raise TypeError(f"`tensor_dtype` is {tensor_dtype}, but the inputs are {tensors[0].dtype}.")
    return add_n(tensors, name)


def polyval(coeffs: Any, x: Any, name: str | None = None) -> Any:
    """Evaluate a polynomial, whose coefficients are listed from the highest power down."""
    if not isinstance(coeffs, list):
        raise ValueError(f"`coeffs` must be a list, not {type(coeffs).__name__}.")
    with name_scope_v1(name, "polyval", [*coeffs, x]):
        x = convert_to_tensor(x, name="x")
        if len(coeffs) < 2:
            return convert_to_tensor(coeffs[0]) + x * 0 if coeffs else creation.zeros_like(x)
        total, *rest = map(convert_to_tensor, coeffs)
        for coefficient in rest:
            total = coefficient + total * x
        return total


def log_sigmoid(x: Any, name: str | None = None) -> Any:
    """Return log(1 / (1 + exp(-x))), without overflow."""
    with name_scope_v1(name, "LogSigmoid", [x]) as scope:
        return on_values(lambda x: apply("Neg", apply("Softplus", apply("Neg", x)), name=scope), x)


def erfcinv(x: Any, name: str | None = None) -> Any:
    """The inverse of `erfc`."""
    with name_scope_v1(name, "erfcinv", [x]):
        return on_values(lambda x: ndtri(convert_to_tensor(x) * 0.5) * -math.sqrt(0.5), x)


def lbeta(x: Any, name: str | None = None) -> Any:
    """Return the logarithm of the beta function's size, over the last axis."""
    with name_scope_v1(name, "lbeta", [x]):
        return reductions.reduce_sum(lgamma(x), -1) - lgamma(reductions.reduce_sum(x, -1))


def complex(real: Any, imag: Any, name: str | None = None) -> Any:
    """Make complex numbers of two float32 or two float64 tensors."""

    def join(*parts: Any) -> Tensor:
        x, y = map(convert_to_tensor, parts)
        if x.dtype != y.dtype or x.dtype not in (dtypes.float32, dtypes.float64):
            raise TypeError(f"Expected two of float32 or of float64, not {x.dtype} and {y.dtype}.")
        return apply("Complex", x, y, Tout=f"complex{16 * x.dtype.size}", name=name)

    return on_values(join, real, imag)


def _part(op_type: str, input: Any, of_reals: Any, name: str | None) -> Any:
    def take(values: Any) -> Any:
        x = convert_to_tensor(values, name="input")
        if not x.dtype.is_numeric:
            raise TypeError(f"Expected numbers, not {x.dtype.name}.")
        options = {} if op_type == "Conj" else {"Tout": x.dtype.real_dtype}
        return apply(op_type, x, name=name, **options) if x.dtype.is_complex else of_reals(x)

    return on_values(take, input)


def real(input: Any, name: str | None = None) -> Any:
    """Return the real parts."""
    return _part("Real", input, lambda x: x, name)


def imag(input: Any, name: str | None = None) -> Any:
    """Return the imaginary parts."""
    return _part("Imag", input, creation.zeros_like, name)


def angle(input: Any, name: str | None = None) -> Any:
    """Return the angles in the complex plane, from -π to π."""
    return _part("Angle", input, lambda x: cast(x < 0, x.dtype) * math.pi, name)


def conj(x: Any, name: str | None = None) -> Any:
    """Negate the imaginary parts."""
    return _part("Conj", x, lambda x: x, name)


def _nearest_within(limit: Any, dtype: dtypes.DType) -> Any:
    """The value of `dtype` that is nearest to `limit` without being farther from zero."""
    exact = int(limit)
    if dtype.is_integer:
        return min(max(exact, dtype.min), dtype.max)
    value = np.array(min(max(float(limit), float(dtype.min)), float(dtype.max)), dtype._numpy)
    return np.nextafter(value, np.zeros_like(value)) if abs(int(value)) > abs(exact) else value


def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Any:
    """Like `tf.cast`, but numbers outside the range of `dtype` become its nearest."""
    dtype = dtypes.as_dtype(dtype).base_dtype

    def convert(values: Any) -> Any:
        x = convert_to_tensor(values, name="value")
        x = x if dtype.is_complex else real(x)
        ends = dtype.real_dtype.min, dtype.real_dtype.max
        bounds = [_nearest_within(end, x.dtype.real_dtype) for end in ends]
        if x.dtype.is_complex:
            bounds = [builtins.complex(bound, bound) for bound in bounds]
        return cast(apply("ClipByValue", x, *bounds), dtype, scope)

    with name_scope_v1(name, "saturate_cast", [value]) as scope:
        return on_values(convert, value)
