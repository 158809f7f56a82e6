"""The special functions that Python's library has, and the Bessel functions of a Kaiser window."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat.plugin import Array

_PIECE = 1 << 15  # So many elements stay in the cache through a polynomial.

# erf(x) is x P(x²) / Q(x²) to float32's precision on [-4, 4]. The highest power comes first.
_ERF_P = [-2.72614225801306e-10, 2.77068142495902e-08, -2.10102402082508e-06]
_ERF_P += [-5.69250639462346e-05, -7.34990630326855e-04, -2.95459980854025e-03]
_ERF_P += [-1.60960333262415e-02]
_ERF_Q = [-1.45660718464996e-05, -2.13374055278905e-04, -1.68282697438203e-03]
_ERF_Q += [-7.37332916720468e-03, -1.42647390514189e-02]
# erfc(x) is t exp(C(t) - x²) with t = 2 / (2 + x), to the same precision for x ≥ 0.
_ERFC_C = [0.17087277, -0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806]
_ERFC_C += [0.09678418, 0.37409196, 1.00002368, -1.26551223]


def _polynomial(coefficients: Sequence[float], x: Array) -> Array:
    total: Array = x * coefficients[0]
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    total += coefficients[-1]
    return total


def _narrow_erf(x: Array) -> Any:
    x = np.minimum(np.maximum(x, -4), 4)
    square = x * x
    ratio = x * _polynomial(_ERF_P, square) / _polynomial(_ERF_Q, square)
    return np.minimum(np.maximum(ratio, -1), 1)


def _narrow_erfc(x: Array) -> Any:
    t = 2 / (2 + np.abs(x))
    tail = t * np.exp(_polynomial(_ERFC_C, t) - x * x)
    return np.copysign(tail, x) + np.signbit(x) * np.float32(2)


def _lgamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):  # a pole, or too large
        return math.inf


def _ndtri(p: float) -> float:
    if p in (0, 1):
        return math.inf if p else -math.inf
    return statistics.NormalDist().inv_cdf(p) if 0 < p < 1 else math.nan


def _erfinv(y: float) -> float:
    x = math.copysign(_ndtri((1 - abs(y)) / 2), y) / math.sqrt(2)
    # Near 0 the subtraction has lost digits, which a step of Newton's method restores.
    return x - (math.erf(x) - y) * math.exp(x * x) * math.sqrt(math.pi) / 2 if abs(y) < 0.5 else x


def _scaled_bessel(order: int, x: float) -> float:
    """exp(-|x|) I(x), by its power series or, far from 0, its asymptotic one."""
    size = abs(x)
    if size < 30:
        term = total = (size / 2) ** order * math.exp(-size)
        for k in range(1, int(size) + 20):
            total += (term := term * size * size / (4 * k * (k + order)))
    else:
        term = total = 1 / math.sqrt(2 * math.pi * size)
        for k in range(1, 20):
            total += (term := term * ((2 * k - 1) ** 2 - 4 * order) / (8 * k * size))
    return math.copysign(total, x) if order else total


def _define(
    op_type: str, exact: Callable[[float], Any], narrow: Callable[[Array], Any] | None = None
) -> None:
    """`narrow` is a quicker way, for floats of at most 32 bits."""

    @op(op_type, shape=rules.same, batch=batched.elementwise)
    def compute(x: Array) -> Array:
        flat, result = rules.widened(x).ravel(), np.empty(x.size, x.dtype)
        for start in range(0, x.size, _PIECE):
            piece = flat[start : start + _PIECE]
            result[start : start + _PIECE] = (
                narrow(piece) if narrow and x.itemsize < 8 else list(map(exact, piece.tolist()))
            )
        return result.reshape(x.shape)


_define("Erf", math.erf, _narrow_erf)
_define("Erfc", math.erfc, _narrow_erfc)
_define("Erfinv", _erfinv)
_define("Lgamma", _lgamma)
_define("Ndtri", _ndtri)
_define("BesselI0", lambda x: _scaled_bessel(0, x) * np.exp(abs(x)))
_define("BesselI0e", lambda x: _scaled_bessel(0, x))
_define("BesselI1", lambda x: _scaled_bessel(1, x) * np.exp(abs(x)))
_define("BesselI1e", lambda x: _scaled_bessel(1, x))
