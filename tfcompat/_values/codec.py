"""Calls the backend's TensorProto kernels, and words their complaints."""

from __future__ import annotations

import math
from typing import Any

from tfcompat import errors, limits
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array, DeviceArray, Rejected

_MAGIC = {
    b"\x93NUMPY": "a .npy file; read it with numpy.load",
    b"\x1f\x8b": "gzip data; decompress it first",
    b"\x89PNG": "a PNG image; use tf.io.decode_png",
    b"\xff\xd8\xff": "a JPEG image; use tf.io.decode_jpeg",
    b"\n": "another message, such as a tf.train.Example; use tf.io.parse_single_example on that",
}


def _hint(serialized: bytes) -> str:
    for magic, what in _MAGIC.items():
        if serialized.startswith(magic):
            return f" The input looks like {what}."
    return (
        " Expected the whole output of tf.io.serialize_tensor or TensorProto.SerializeToString();"
        " for bare elements, as from ndarray.tobytes(), use tf.io.decode_raw."
    )


def _type_mismatch(serialized: bytes, wanted: DType, found: int) -> str:
    try:
        name = dtypes.as_dtype(found).name
    except TypeError:
        held = f"the unknown dtype {found}" if found else "no dtype"
        return f"Could not parse `serialized` as a tensor: it has {held}." + _hint(serialized)
    return (
        f"Type mismatch between parsed tensor ({name}) and dtype ({wanted.name}). Nothing is "
        f"converted implicitly: parse with out_type=tf.{name}, then use tf.cast."
    )


def bad_shape(dims: tuple[int, ...]) -> str:
    if len(dims) > limits.get().rank:
        rank = len(dims) if len(dims) < 255 else "255 or more"
        return f"The tensor's rank, {rank}, is over " + limits._describe("rank")
    fault = "has a negative dimension" if min(dims) < 0 else "is too large for an array"
    return f"The tensor's shape {list(dims)} {fault}."


def over_fill_limit(dims: tuple[int, ...], gained: int) -> str:
    return (
        f"The tensor has too few values for its shape {list(dims)}, and repeating the last "
        f"would add {gained} bytes, over " + limits._describe("fill_bytes")
    )


def wrong_content_size(dtype: DType, dims: tuple[int, ...], size: int) -> str:
    count = math.prod(dims)
    need = f"{count * dtype.size} bytes" if dtype.size else f"{count} lengths and their strings"
    return f"A {dtype.name} tensor of shape {list(dims)} needs {need}, but has {size} bytes."


def explain(rejected: Rejected, serialized: bytes, dtype: DType) -> errors.InvalidArgumentError:
    """The error for a kernel's refusal to parse `serialized` as `dtype`."""
    reason, facts = rejected.reason, rejected.facts
    if reason == "dtype":
        message = _type_mismatch(serialized, dtype, *facts)
    elif reason == "shape":
        message = bad_shape(*facts)
    elif reason == "content_size":
        message = wrong_content_size(dtype, *facts)
    elif reason == "bool":
        message = f"Byte {facts[0]} of a bool tensor's content is neither 0 nor 1."
    elif reason == "fill_limit":
        message = over_fill_limit(*facts)
    elif reason == "depth_limit":
        message = "The TensorProto is nested deeper than " + limits._describe("proto_depth")
    else:
        message = (
            f"Could not parse `serialized` as TensorProto: its {len(serialized)} bytes are "
            "malformed or cut short." + _hint(serialized)
        )
    return errors.InvalidArgumentError(None, None, message)


def _refuse_handles(dtype: DType) -> None:
    if not dtype._size and dtype._kind != "S":
        raise errors.UnimplementedError(
            None, None, f"tfcompat does not parse or serialize {dtype.name} tensors."
        )


def parse(serialized: bytes, dtype: DType) -> Array | DeviceArray:
    """Decode a TensorProto by ParseTensor's rules."""
    _refuse_handles(dtype)
    try:
        array: Any = kernels().parse_tensor(serialized, dtype._element, limits._current)
    except Rejected as rejected:
        raise explain(rejected, serialized, dtype) from None
    return array  # type: ignore[no-any-return]


def serialize(array: Array, dtype: DType) -> bytes:
    """Encode an array by SerializeTensor's rules."""
    _refuse_handles(dtype)
    serialized: bytes = kernels().serialize_tensor(array, dtype._element)
    return serialized
