"""Writes protobuf's wire format by hand, for inputs that no encoder would produce."""

from __future__ import annotations

from collections.abc import Iterable

from tfcompat.plugin import ElementType


def varint(value: int) -> bytes:
    """A number, seven bits at a time. A negative one takes 64 bits."""
    value %= 2**64
    groups = [value >> shift & 127 for shift in range(0, value.bit_length() or 1, 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


def tag(number: int, wire_type: int) -> bytes:
    return varint(number << 3 | wire_type)


def field(number: int, value: int | bytes) -> bytes:
    """A varint field for a number, or a length-delimited one for bytes."""
    if isinstance(value, int):
        return tag(number, 0) + varint(value)
    return tag(number, 2) + varint(len(value)) + value


def shape(dims: Iterable[int]) -> bytes:
    """A TensorProto's `tensor_shape`."""
    return field(2, b"".join(field(2, field(1, size) if size else b"") for size in dims))


def header(element: ElementType, dims: Iterable[int]) -> bytes:
    """A TensorProto's `dtype` and `tensor_shape`."""
    return field(1, element.enum) + shape(dims)
