"""A small backend: one whole kernel, and one that declines what it cannot do."""

import numpy as np

from tfcompat.plugin import Array, Backend, ElementType, hookimpl


@hookimpl
def tfcompat_backend() -> Backend:
    return Backend(contract=1, summary="the tutorial's backend")


@hookimpl
def tfcompat_linearize(array: Array, minor_to_major: tuple[int, ...]) -> Array:
    # Fortran order varies the first axis fastest, which is how a layout lists them.
    return array.transpose(minor_to_major).flatten("F").view(np.uint8)


@hookimpl
def tfcompat_serialize_tensor(array: Array, element: ElementType) -> bytes | None:
    if element.name == "string" or array.size == 0:
        return None  # The bundled backends take over.
    dims = b"".join(_field(2, b"\x08" + _varint(size)) for size in array.shape)
    return b"\x08" + _varint(element.enum) + _field(2, dims) + _field(4, array.tobytes())


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _field(number: int, payload: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(payload)) + payload
