"""A small backend: one whole kernel, one that declines what it cannot do, and one op of graphs."""

from collections.abc import Callable

import numpy as np

from tfcompat.plugin import Array, Backend, ElementType, Node, Region, hookimpl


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


@hookimpl
def tfcompat_takes_node(node: Node) -> bool:
    return node.op == "Relu" and node.attrs["T"] == "float32"


@hookimpl
def tfcompat_compile_region(region: Region) -> Callable[..., list[Array]]:
    def run(*arrays: Array) -> list[Array]:
        values = dict(zip(region.inputs, arrays, strict=True))
        for node in region.nodes:
            (x,), (y,) = node.inputs, node.outputs
            array = values[x] if x.constant is None else x.constant
            values[y] = np.where(array < 0, np.float32(0), array)
        return [values[output] for output in region.outputs]

    return run


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _field(number: int, payload: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(payload)) + payload
