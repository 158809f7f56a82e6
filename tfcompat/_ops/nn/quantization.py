"""Ops that round floats to the few levels that a quantized model has."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_ROUNDINGS: dict[bytes, Any] = {
    b"HALF_TO_EVEN": np.rint,
    b"HALF_UP": lambda x: np.floor(x + np.float32(0.5)),
    b"HALF_AWAY_FROM_ZERO": lambda x: np.where(abs(x % 1) == 0.5, x + np.sign(x) / 2, np.rint(x)),
}
_MODES = (b"MIN_COMBINED", b"MIN_FIRST", b"SCALED")


@op("FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel", shape=rules.same)
def _fake_quant(
    inputs: Array, low: Array, high: Array, *, num_bits: int, narrow_range: bool
) -> Any:
    if not 2 <= num_bits <= 16:
        raise ValueError(f"num_bits must be between 2 and 16, inclusive, not {num_bits}")
    if low.shape != high.shape or low.shape not in ((), inputs.shape[-1:]):
        raise ValueError(f"`min` and `max` do not fit inputs of shape {list(inputs.shape)}")
    first, last, half = np.array([narrow_range, 2**num_bits - 1, 0.5], np.float32)
    step, inverse = (high - low) / (last - first), (last - first) / (high - low)
    # The range moves a little, so that zero is one of the levels.
    zero = _ROUNDINGS[b"HALF_AWAY_FROM_ZERO"](np.clip(first - low / step, first, last))
    bottom, top = (first - zero) * step, (last - zero) * step
    shifted = (np.clip(inputs, bottom, top) - bottom) * inverse - np.floor(half - bottom * inverse)
    return np.where((low == 0) & (high == 0), np.float32(0), np.floor(shifted + half) * step)


@op("FakeQuantWithMinMaxArgs", shape=rules.same, batch=batched.elementwise)
def _fake_quant_args(
    inputs: Array, *, min: float, max: float, num_bits: int, narrow_range: bool
) -> Any:
    if not min < max:
        raise ValueError(f"min has to be smaller than max, was: {min} >= {max}")
    low, high = np.array(min, np.float32), np.array(max, np.float32)
    return _fake_quant(inputs, low, high, num_bits=num_bits, narrow_range=narrow_range)


def _along(values: Array, axis: int, rank: int) -> Array:
    """A scalar, or a value for each index along `axis`, ready to broadcast."""
    return (
        values.reshape(())
        if axis == -1
        else values.reshape(-1, *[1] * (rank - 1 - rules.axis_in(axis, rank)))
    )


def _scales(low: Array, high: Array, first: Any, last: Any) -> tuple[Array, Array]:
    """The largest factors that keep each end of a range within the levels."""
    most = np.array(np.inf, low.dtype)
    return np.where(first * low > 0, first / low, most), np.where(
        last * high > 0, last / high, most
    )


@op(
    "QuantizeAndDequantizeV2",
    "QuantizeAndDequantizeV4",
    shape=rules.same,
    only={"round_mode": (b"HALF_TO_EVEN", b"HALF_UP")},
)
def _round_trip(
    input: Array,
    low: Array,
    high: Array,
    *,
    signed_input: bool,
    num_bits: int,
    range_given: bool,
    round_mode: bytes,
    narrow_range: bool,
    axis: int,
) -> Any:
    if not 0 < num_bits < 63 - signed_input:
        raise ValueError(f"num_bits is out of range: {num_bits}")
    if not range_given and input.size:
        others = None if axis == -1 else tuple({*range(input.ndim)} - {axis})
        low, high = np.asarray(input.min(others)), np.asarray(input.max(others))
    low, high = _along(low, axis, input.ndim), _along(high, axis, input.ndim)
    if range_given and (low > high).any():
        raise ValueError(f"Invalid range: input_min {low} > input_max {high}")
    top = 2 ** (num_bits - signed_input)
    first, last = np.array([signed_input * (narrow_range - top), top - 1]).astype(input.dtype)
    by_low, by_high = _scales(low, high, first, last)
    step = np.where(by_low < by_high, low / first, high / last)
    if range_given:
        ends = np.where(by_low < by_high, [low, last * step], [first * step, high])
        input = np.clip(input, *ends)
    scale = np.nan_to_num(np.minimum(by_low, by_high))
    return (_ROUNDINGS[round_mode](input * scale) * step).astype(input.dtype)


@op("QuantizeAndDequantizeV3", shape=rules.same)
def _round_trip_v3(
    input: Array,
    low: Array,
    high: Array,
    num_bits: Array,
    *,
    signed_input: bool,
    range_given: bool,
    narrow_range: bool,
    axis: int,
) -> Any:
    return _round_trip(
        input,
        low,
        high,
        signed_input=signed_input,
        num_bits=rules.one(num_bits, "num_bits"),
        range_given=range_given,
        round_mode=b"HALF_TO_EVEN",
        narrow_range=narrow_range,
        axis=axis,
    )


def _levels(dtype: np.dtype[Any], narrow: bool) -> Any:
    return np.array([np.iinfo(dtype).min + narrow, np.iinfo(dtype).max], np.float32)


def _quantize_shape(input: Tensor, low: Tensor, high: Tensor) -> Any:
    return input.shape, low.shape, high.shape


@op("QuantizeV2", shape=_quantize_shape, only={"mode": _MODES, "round_mode": _ROUNDINGS})
def _quantize(
    input: Array,
    low: Array,
    high: Array,
    *,
    T: DType,
    mode: bytes,
    round_mode: bytes,
    narrow_range: bool,
    axis: int,
    ensure_minimum_range: float,
) -> tuple[Array, Array, Array]:
    shape, (low, high) = low.shape, (_along(end, axis, input.ndim) for end in (low, high))
    if (low > high).any():
        raise ValueError("input_max_range must be larger than input_min_range.")
    least = np.maximum(np.maximum(abs(low), abs(high)), np.float32(1)) * np.float32(
        ensure_minimum_range
    )
    low = np.minimum(low, np.float32(0))
    high = np.maximum(np.maximum(high, low + least), np.float32(0))
    first, last = _levels(T._numpy, narrow_range and mode == b"SCALED")
    nearest, scale = _ROUNDINGS[round_mode], (last - first) / (high - low)
    if mode == b"SCALED":
        scale = np.minimum(*_scales(low, high, first, last))
        low, high = first / scale, last / scale
        levels = nearest(np.clip(input, low, high) * scale)
    elif mode == b"MIN_FIRST":
        levels = nearest(input * scale) - nearest(low * scale) + first
    else:
        levels = nearest((np.clip(input, low, high) - low) * scale + first)
    levels = np.clip(np.asarray(levels, np.float64), first, np.iinfo(T._numpy).max)
    return levels.astype(T._numpy), low.reshape(shape), high.reshape(shape)


@op("Dequantize", shape=rules.same, only={"mode": _MODES})
def _dequantize(
    input: Array,
    low: Array,
    high: Array,
    *,
    mode: bytes,
    narrow_range: bool,
    axis: int,
    dtype: DType,
) -> Any:
    low, high = _along(low, axis, input.ndim), _along(high, axis, input.ndim)
    first, last = _levels(input.dtype, narrow_range and mode == b"SCALED")
    levels, step = input.astype(np.float32), (high - low) / (last - first)
    if mode == b"SCALED":
        unsigned = np.iinfo(input.dtype).min == 0 and not narrow_range
        result = levels * (high / last if unsigned else np.maximum(low / first, high / last))
    elif mode == b"MIN_FIRST":
        rounded = _ROUNDINGS[b"HALF_AWAY_FROM_ZERO"](low / step) * step
        result = np.where(low == high, low, rounded - first * step + levels * step)
    else:
        result = (levels - first) * step + low
    return result.astype(dtype._numpy)
