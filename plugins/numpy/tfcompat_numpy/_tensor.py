"""TensorProto in and out, by the rules in docs/formats.md."""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from tfcompat.plugin import Array, ElementType, Limits, Rejected
from tfcompat_numpy import _wire
from tfcompat_numpy._wire import FIXED32, FIXED64, LEN, TEXT, VARINT

_DTYPE, _SHAPE, _CONTENT, _STRING_VAL, _BOOL_VAL, _FLOAT8_VAL = 1, 2, 4, 8, 11, 18
_DIM, _DIM_SIZE = 2, 1
_MOST_DIMS_REPORTED = 255

_NUMERIC_FIELDS = {
    5: FIXED32,  # float_val
    6: FIXED64,  # double_val
    7: VARINT,  # int_val
    9: FIXED32,  # scomplex_val
    10: VARINT,  # int64_val
    11: VARINT,  # bool_val
    12: FIXED64,  # dcomplex_val
    13: VARINT,  # half_val
    16: VARINT,  # uint32_val
    17: VARINT,  # uint64_val
}
_SCHEMA: _wire.Schema = {
    "Tensor": {_SHAPE: "Shape", 14: "ResourceHandle", 15: "Variant", **_NUMERIC_FIELDS},
    "Shape": {_DIM: "Dim"},
    "Dim": {2: TEXT},
    "ResourceHandle": {1: TEXT, 2: TEXT, 3: TEXT, 5: TEXT, 6: "DtypeAndShape"},
    "DtypeAndShape": {2: "Shape"},
    "Variant": {1: TEXT, 3: "Tensor"},
}


class _Proto(NamedTuple):
    dtype: int
    dims: tuple[int, ...]
    content: memoryview
    values: list[bytes]
    """The payloads of the one typed field that was asked for."""


def as_bits(array: Array) -> Array:
    """View elements as plain bits, which NumPy copies quickly and never rewrites."""
    size = array.itemsize
    return np.asarray(array).view(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}")


def parse(serialized: bytes, element: ElementType, limits: Limits) -> Array:
    dtype, dims, content, values = _read(serialized, element.field, limits)
    if dtype != element.enum:
        raise Rejected("dtype", dtype)
    if (
        len(dims) > limits.rank
        or min(dims, default=0) < 0
        or math.prod(filter(None, dims)) * element.numpy.itemsize >= 2**63
    ):
        raise Rejected("shape", dims[:_MOST_DIMS_REPORTED])
    if 0 in dims:
        return np.empty(dims, element.numpy)
    if element.field == _STRING_VAL:
        strings = _split_content(content, dims) if content else values
        return _from_strings(strings, dims, limits)
    if content:
        return _from_content(content, dims, element)
    return _from_numbers(values, dims, element, limits)


def _read(data: bytes, field: int, limits: Limits) -> _Proto:
    dtype, content = 0, memoryview(b"")
    dims: list[int] = []
    values: list[bytes] = []
    value_types = (LEN, _NUMERIC_FIELDS.get(field))
    for path, wire_type, start, end in _wire.walk(data, _SCHEMA, "Tensor", limits.proto_depth):
        if path == (field,) and wire_type in value_types:
            if field == _FLOAT8_VAL:  # not a repeated field: the last one wins
                values.clear()
            values.append(data[start:end])
        elif (path, wire_type) == ((_DTYPE,), VARINT):
            dtype = _signed(_wire.read_varint(data, start, end)[0], 32)
        elif (path, wire_type) == ((_CONTENT,), LEN):
            content = memoryview(data)[start:end]
        elif (path, wire_type) == ((_SHAPE, _DIM), LEN):
            dims.append(0)
        elif (path, wire_type) == ((_SHAPE, _DIM, _DIM_SIZE), VARINT):
            dims[-1] = _signed(_wire.read_varint(data, start, end)[0], 64)
    return _Proto(dtype, tuple(dims), content, values)


def _signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def _from_content(content: memoryview, dims: tuple[int, ...], element: ElementType) -> Array:
    if len(content) != math.prod(dims) * element.numpy.itemsize:
        raise Rejected("content_size", dims, len(content))
    raw = np.frombuffer(content, np.uint8)
    if element.field == _BOOL_VAL and raw.max() > 1:
        raise Rejected("bool", int(np.argmax(raw > 1)))
    return raw.view(element.numpy).reshape(dims)


def _from_numbers(
    values: list[bytes], dims: tuple[int, ...], element: ElementType, limits: Limits
) -> Array:
    count, size = math.prod(dims), element.numpy.itemsize
    raw = np.frombuffer(b"".join(values), np.uint8)
    if _NUMERIC_FIELDS.get(element.field) == VARINT:
        numbers = _wire.decode_varints(raw, count)
        given = numbers.astype(bool if element.field == _BOOL_VAL else f"u{size}")
    else:
        given = raw[: min(count, len(raw) // size) * size]
    given = as_bits(given.view(element.numpy))
    _check_fill(dims, (count - len(given)) * size, limits)
    return _filled(given, np.zeros(count, given.dtype)).view(element.numpy).reshape(dims)


def _split_content(content: memoryview, dims: tuple[int, ...]) -> list[bytes]:
    """Split string content: a 32-bit varint length for each element, then all their bytes."""
    count, raw = math.prod(dims), np.frombuffer(content, np.uint8)
    head = raw[: 5 * count]
    sizes = _wire.varint_bounds(head)[1][:count]
    if len(sizes) == count and sizes.max() <= 5:
        lengths = _wire.decode_varints(head, count).astype(np.uint32).tolist()
        bounds = list(itertools.accumulate(lengths, initial=int(sizes.sum())))
        if bounds[-1] == len(content):
            return [bytes(content[start:end]) for start, end in itertools.pairwise(bounds)]
    raise Rejected("content_size", dims, len(content))


def _from_strings(strings: list[bytes], dims: tuple[int, ...], limits: Limits) -> Array:
    count = math.prod(dims)
    last = strings[-1] if strings else b""
    _check_fill(dims, max(0, count - len(strings)) * (len(last) + 8), limits)
    given = np.array(strings[:count] or [b""], object)
    return _filled(given, np.empty(count, object)).reshape(dims)


def _check_fill(dims: tuple[int, ...], gained: int, limits: Limits) -> None:
    if gained > limits.fill_bytes:
        raise Rejected("fill_limit", dims, gained)


def _filled(given: Array, out: Array) -> Array:
    """Start `out` with the given values, if any, and repeat the last one to its end."""
    if len(given):
        out[: len(given)] = given
        out[len(given) :] = given[-1:]
    return out


def serialize(array: Array, element: ElementType) -> bytes:
    shape = b""
    for size in array.shape:
        dim = _varint_field(_DIM_SIZE, size)
        shape += _wire.encode_header(_DIM, len(dim)) + dim
    head = _varint_field(_DTYPE, element.enum) + _wire.encode_header(_SHAPE, len(shape)) + shape
    if element.field == _STRING_VAL:
        parts = [head]
        for string in array.ravel().tolist():
            if not isinstance(string, bytes):
                raise Rejected("not_bytes")
            parts += _wire.encode_header(_STRING_VAL, len(string)), string
        return b"".join(parts)
    if not array.size:
        return head
    content = as_bits(array).ravel().view(np.uint8)
    return b"".join((head, _wire.encode_header(_CONTENT, content.size), content.data))


def _varint_field(number: int, value: int) -> bytes:
    """A proto3 integer field, which is left out when zero."""
    return _wire.encode_varint(number << 3 | VARINT) + _wire.encode_varint(value) if value else b""
