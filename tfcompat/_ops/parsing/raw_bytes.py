"""Ops that read bytes as numbers: decode_raw and bitcast."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.inference import small_value
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _numbers(items: list[bytes], shape: tuple[int, ...], dtype: DType, little: bool) -> Array:
    lengths = sorted(set(map(len, items))) or [0]
    if len(lengths) > 1:
        raise ValueError(
            f"The strings must be of one size, but have from {lengths[0]} to {lengths[-1]} bytes; "
            "fixed_length pads or cuts them"
        )
    if lengths[0] % dtype.size:
        raise ValueError(
            f"The input has length {lengths[0]}, which is not a multiple of {dtype.size}, the "
            f"size of {dtype.name}"
        )
    array = np.frombuffer(b"".join(items), dtype._numpy).reshape(*shape, lengths[0] // dtype.size)
    if dtype.is_bool:
        return np.asarray(array.view(np.uint8) != 0)
    return arrays.aligned(array) if little else array.byteswap()


def _decode_raw_batch(call: Call, strings: Any) -> Outputs:
    if isinstance(strings, list) or len(set(map(len, strings.flat))) != 1:
        return None
    return call.run(strings)


@op("DecodeRaw", shape=lambda data: data.shape.concatenate([None]), batch=_decode_raw_batch)
def _decode_raw(data: Array, *, out_type: DType, little_endian: bool) -> Array:
    return _numbers(data.ravel().tolist(), data.shape, out_type, little_endian)


def _padded_shape(data: Tensor, fixed_length: Tensor, *, out_type: DType) -> Any:
    length = small_value(fixed_length)
    return data.shape.concatenate([None if length is None else int(length) // out_type.size])


@op("DecodePaddedRaw", shape=_padded_shape)
def _decode_padded(
    data: Array, fixed_length: Array, *, out_type: DType, little_endian: bool
) -> Array:
    length = rules.one(fixed_length, "fixed_length")
    if length <= 0:
        raise ValueError(f"fixed_length must be greater than zero, not {length}")
    items = [item[:length].ljust(length, b"\0") for item in data.ravel().tolist()]
    numbers = _numbers(items, data.shape, out_type, little_endian)
    return numbers.reshape(*data.shape, length // out_type.size)


def _recast(dims: list[Any], size: int, new_size: int) -> list[Any]:
    if size >= new_size:
        return dims + [size // new_size] * (size > new_size)
    if not dims or dims[-1] not in (None, new_size // size):
        raise ValueError(f"The last dimension of {dims} must be {new_size // size}")
    return dims[:-1]


def _bitcast_shape(input: Tensor, *, type: DType) -> Any:
    return _recast(input.shape.as_list(), input.dtype.size, type.size) if input.shape else UNKNOWN


@op("Bitcast", shape=_bitcast_shape)
def _bitcast(input: Array, *, type: DType) -> Array:
    dims = _recast(list(input.shape), input.itemsize, type.size)
    return arrays.aligned(input.ravel().view(type._numpy).reshape(dims))
