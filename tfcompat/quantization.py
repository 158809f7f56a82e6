"""Rounding floats to a few bits, and back."""

from tfcompat import _namespace
from tfcompat._api.nn.quantization import (
    dequantize,
    fake_quant_with_min_max_args,
    fake_quant_with_min_max_vars,
    fake_quant_with_min_max_vars_per_channel,
    quantize,
    quantize_and_dequantize,
)
from tfcompat._api.nn.quantization import quantize_and_dequantize as quantize_and_dequantize_v2

__all__ = [
    "dequantize",
    "fake_quant_with_min_max_args",
    "fake_quant_with_min_max_vars",
    "fake_quant_with_min_max_vars_per_channel",
    "quantize",
    "quantize_and_dequantize",
    "quantize_and_dequantize_v2",
]

_namespace.install(__name__)
