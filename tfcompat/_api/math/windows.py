"""Windows that taper a frame of a signal."""

from __future__ import annotations

import math
from typing import Any

from tfcompat._api.array import creation, indexing, joining, sizes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions, reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _places(window_length: Any, dtype: Any) -> tuple[Any, Tensor]:
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"`dtype` must be a floating point type, not {dtype}.")
    length = sizes.known(window_length)
    return length, cast(creation.range(length), dtype)


def _raised_cosine(window_length: Any, periodic: Any, dtype: Any, height: float) -> Tensor:
    length, places = _places(window_length, dtype)
    period = length - 1 + cast(periodic, dtypes.int32) * (1 - length % 2)
    window = height - (1 - height) * functions.cos(2 * math.pi * places / cast(period, dtype))
    return indexing.where(ops.equal(length, 1), convert_to_tensor(1, dtype), window)


def hann_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Return a Hann window. One of odd length is symmetric even if `periodic`."""
    with name_scope_v1(name, "hann_window", [window_length]):
        return _raised_cosine(window_length, periodic, dtype, 0.5)


def hamming_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Return a Hamming window. One of odd length is symmetric even if `periodic`."""
    with name_scope_v1(name, "hamming_window", [window_length]):
        return _raised_cosine(window_length, periodic, dtype, 0.54)


def kaiser_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = dtypes.float32, name: str | None = None
) -> Any:
    """Return a Kaiser window, which is narrower for a greater `beta`."""
    with name_scope_v1(name, "kaiser_window", [window_length]):
        length, places = _places(window_length, dtype)
        half, beta = cast(length - 1, dtype) / 2, ops.abs(cast(beta, dtype))
        across = functions.divide_no_nan(places - half, half)
        x = beta * ops.sqrt(ops.maximum(1 - across * across, 0))
        return ops.exp(x - beta) * (functions.bessel_i0e(x) / functions.bessel_i0e(beta))


def kaiser_bessel_derived_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Return the window for `mdct` that is summed up from a Kaiser window."""
    with name_scope_v1(name, "kaiser_bessel_derived_window", [window_length]):
        totals = reductions.cumsum(kaiser_window(sizes.known(window_length) // 2 + 1, beta, dtype))
        rising = ops.sqrt(totals[:-1] / totals[-1])
        return joining.concat([rising, rising[::-1]], 0)


def vorbis_window(window_length: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Any:
    """Return the window for `mdct` that Vorbis uses."""
    with name_scope_v1(name, "vorbis_window", [window_length]):
        length, places = _places(window_length, dtype)
        inner = functions.sin(math.pi / cast(length, dtype) * (places + 0.5))
        return functions.sin(math.pi / 2 * ops.square(inner))
