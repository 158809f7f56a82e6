"""Writes a graph in ONNX's protobuf format, whose field numbers are those of onnx.proto."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from tfcompat.plugin import Array
from tfcompat_onnx._graph import SMALL_BYTES, TYPES, Declined, Graph, Op, Port

_IR_VERSION, _OPSET = 9, 20
_TYPES = {np.dtype(name): number for name, number in TYPES.items()}


def _varint(number: int) -> bytes:
    if 0 <= number < 128:
        return bytes((number,))
    number &= 2**64 - 1
    return bytes((number & 127 | 128,)) + _varint(number >> 7)


def _number(field: int, number: int) -> bytes:
    return _varint(field << 3) + _varint(number)


def _text(field: int, content: bytes | str) -> bytes:
    data = content.encode() if isinstance(content, str) else content
    return _varint(field << 3 | 2) + _varint(len(data)) + data


def _tensor(name: str, array: Array, apart: dict[str, Array] | None) -> bytes:
    head = b"".join(_number(1, size) for size in array.shape)
    head += _number(2, _TYPES[array.dtype]) + _text(8, name)
    if apart is None or array.nbytes <= SMALL_BYTES or array.ndim < 2:
        return head + _text(9, array.tobytes())
    apart[name] = np.require(array, requirements=["C", "A"])
    return head + _text(13, _text(1, "location") + _text(2, name)) + _number(14, 1)


def _port(port: Port) -> bytes:
    tensor = _number(1, TYPES[port.dtype])
    if port.shape is not None:
        sizes = (_text(1, b"" if size is None else _number(1, size)) for size in port.shape)
        tensor += _text(2, b"".join(sizes))
    return _text(1, port.name) + _text(2, _text(1, tensor))


def _attribute(name: str, value: Any, used: set[str]) -> bytes:
    if isinstance(value, Graph):
        kind, content = 5, _text(6, _graph(value, used))
    elif isinstance(value, float):
        kind, content = 1, b"\x15" + struct.pack("<f", value)
    elif isinstance(value, int):
        kind, content = 2, _number(3, value)
    elif isinstance(value, str):
        kind, content = 3, _text(4, value)
    else:
        kind, content = 7, b"".join(_number(8, item) for item in value)
    return _text(1, name) + content + _number(20, kind)


def _node(op: Op, used: set[str]) -> bytes:
    used.update(op.inputs)
    parts = [_text(1, name) for name in op.inputs] + [_text(2, name) for name in op.outputs]
    parts += [_text(5, _attribute(name, value, used)) for name, value in op.attrs.items()]
    return b"".join(parts) + _text(4, op.type)


def _graph(graph: Graph, used: set[str]) -> bytes:
    """All but its constants. Adds the names that it needs to `used`."""
    used.update(port.name for port in graph.outputs)
    nodes = [_text(1, _node(op, used)) for op in graph.ops[::-1] if not used.isdisjoint(op.outputs)]
    ports = [_text(11, _port(port)) for port in graph.inputs]
    ports += [_text(12, _port(port)) for port in graph.outputs]
    return b"".join([*nodes[::-1], _text(2, "graph"), *ports])


def model(graph: Graph, apart: dict[str, Array] | None = None) -> bytes:
    """A ModelProto. Given `apart`, the large constants go there instead of into it."""
    used: set[str] = set()
    parts = [_graph(graph, used)]
    for name, array in graph.constants.items():
        if name in used:
            parts.append(_text(5, _tensor(name, array() if callable(array) else array, apart)))
    size = sum(map(len, parts))
    if size > 2**31 - 100:
        raise Declined("weights of 2 GB or more in one file")
    head = _number(1, _IR_VERSION) + _text(2, "tfcompat") + _text(8, _number(2, _OPSET))
    return b"".join([head, _varint(7 << 3 | 2), _varint(size), *parts])
