"""Ops that read bytes as numbers: decode_raw and bitcast."""

from __future__ import annotations

from typing import Any

from tfcompat._api.dispatch import dispatching
from tfcompat._api.v1.arguments import either
from tfcompat._graph.apply import apply
from tfcompat._values.tensor import Tensor


def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: Any = None,
    name: str | None = None,
) -> Tensor:
    """Read each string as a vector of numbers, such as `ndarray.tobytes()` wrote."""
    inputs = (
        ("DecodeRaw", input_bytes)
        if fixed_length is None
        else ("DecodePaddedRaw", input_bytes, fixed_length)
    )
    return apply(*inputs, out_type=out_type, little_endian=little_endian, name=name)


def decode_raw_v1(
    input_bytes: Any = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: Any = None,
) -> Tensor:
    """Like `tf.io.decode_raw`, with TensorFlow 1's arguments."""
    if out_type is None:
        raise ValueError("decode_raw() is missing its argument 'out_type'.")
    data = either("input_bytes", input_bytes, "bytes", bytes)
    return decode_raw(data, out_type, little_endian, name=name)


@dispatching
def bitcast(input: Any, type: Any, name: str | None = None) -> Tensor:
    """Read a tensor's bytes as another dtype. A change of size adds or takes the last axis."""
    return apply("Bitcast", input, type=type, name=name)
