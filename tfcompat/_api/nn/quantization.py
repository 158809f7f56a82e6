"""Rounding floats to a few bits, and back."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class QuantizeV2(NamedTuple):
    output: Tensor
    output_min: Tensor
    output_max: Tensor


def _axis(input: Any, axis: int | None) -> int:
    """To these ops, -1 means the whole tensor."""
    if axis is None or axis >= 0:
        return -1 if axis is None else axis
    return rules.axis_in(axis, len(convert_to_tensor(input).shape))


def fake_quant_with_min_max_args(
    inputs: Any,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Round floats to the nearest of the levels that `num_bits` have between `min` and `max`."""
    options = {"min": min, "max": max, "num_bits": num_bits, "narrow_range": narrow_range}
    return apply("FakeQuantWithMinMaxArgs", inputs, name=name, **options)


def fake_quant_with_min_max_vars(
    inputs: Any,
    min: Any,
    max: Any,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `fake_quant_with_min_max_args`, with scalar tensors for the range."""
    options = {"num_bits": num_bits, "narrow_range": narrow_range}
    return apply("FakeQuantWithMinMaxVars", inputs, min, max, name=name, **options)


def fake_quant_with_min_max_vars_per_channel(
    inputs: Any,
    min: Any,
    max: Any,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `fake_quant_with_min_max_args`, with a range for each index of the last axis."""
    options = {"num_bits": num_bits, "narrow_range": narrow_range}
    return apply("FakeQuantWithMinMaxVarsPerChannel", inputs, min, max, name=name, **options)


def quantize(
    input: Any,
    min_range: Any,
    max_range: Any,
    T: Any,
    mode: str = "MIN_COMBINED",
    round_mode: str = "HALF_AWAY_FROM_ZERO",
    name: str | None = None,
    narrow_range: bool = False,
    axis: int | None = None,
    ensure_minimum_range: float = 0.01,
) -> QuantizeV2:
    """Turn floats into the quantized dtype `T`, and return the range that it really spans."""
    options = {"T": T, "mode": mode, "round_mode": round_mode, "narrow_range": narrow_range}
    options |= {"axis": _axis(input, axis), "ensure_minimum_range": ensure_minimum_range}
    return QuantizeV2(*apply_all("QuantizeV2", input, min_range, max_range, name=name, **options))


def dequantize(
    input: Any,
    min_range: Any,
    max_range: Any,
    mode: str = "MIN_COMBINED",
    name: str | None = None,
    axis: int | None = None,
    narrow_range: bool = False,
    dtype: Any = dtypes.float32,
) -> Tensor:
    """The inverse of `quantize`."""
    options = {"mode": mode, "axis": _axis(input, axis), "narrow_range": narrow_range}
    return apply("Dequantize", input, min_range, max_range, dtype=dtype, name=name, **options)


def quantize_and_dequantize(
    input: Any,
    input_min: Any,
    input_max: Any,
    signed_input: bool = True,
    num_bits: int = 8,
    range_given: bool = False,
    round_mode: str = "HALF_TO_EVEN",
    name: str | None = None,
    narrow_range: bool = False,
    axis: int | None = None,
) -> Tensor:
    """Round floats to `num_bits`, over their own range or, with `range_given`, the given one."""
    options = {
        "signed_input": signed_input,
        "num_bits": num_bits,
        "range_given": range_given,
        "round_mode": round_mode,
    }
    options |= {"narrow_range": narrow_range, "axis": _axis(input, axis)}
    return apply("QuantizeAndDequantizeV4", input, input_min, input_max, name=name, **options)
