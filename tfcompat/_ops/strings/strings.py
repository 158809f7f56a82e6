"""Ops that map each string by itself. Strings are bytes."""

from __future__ import annotations

import base64
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values import arrays
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_TRAILING_BYTES = bytes(range(0x80, 0xC0))


def vector(strings: Iterable[Any], count: int = -1) -> Array:
    return np.fromiter(strings, object, count)


def each(function: Callable[..., Any], *inputs: Array, dtype: Any = object) -> Array:
    """Apply a Python function to the corresponding elements of arrays."""
    shape = inputs[0].shape
    if any(array.shape != shape for array in inputs[1:]):
        inputs = tuple(np.broadcast_arrays(*inputs))
    results = map(function, *[array.ravel().tolist() for array in inputs])
    return np.fromiter(results, dtype, inputs[0].size).reshape(inputs[0].shape)


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _in_characters(unit: bytes) -> bool:
    if unit not in (b"BYTE", b"UTF8_CHAR"):
        raise ValueError(f"`unit` must be BYTE or UTF8_CHAR, not {unit.decode()}")
    return unit == b"UTF8_CHAR"


@op("StringLength", shape=rules.same, batch=batched.elementwise)
def _length(input: Array, *, unit: bytes) -> Array:
    if _in_characters(unit):
        return each(lambda data: len(data.translate(None, _TRAILING_BYTES)), input, dtype=np.int32)
    return arrays.string_lengths(input).astype(np.int32)


def _define_case(op_type: str, method: str) -> None:
    of_bytes, of_text = getattr(bytes, method), getattr(str, method)

    @op(op_type, shape=rules.same, batch=batched.elementwise)
    def compute(input: Array, *, encoding: bytes) -> Array:
        if encoding not in (b"", b"utf-8"):
            raise ValueError(f"`encoding` must be '' for ASCII or 'utf-8', not {encoding.decode()}")
        if encoding:
            return each(lambda data: of_text(data.decode(errors="replace")).encode(), input)
        return each(of_bytes, input)


_define_case("StringLower", "lower")
_define_case("StringUpper", "upper")


@op("StringStrip", shape=rules.same, batch=batched.elementwise)
def _strip(input: Array) -> Array:
    return each(bytes.strip, input)


def _cut(value: Any, start: int, count: int) -> Any:
    if abs(start) > len(value):
        raise ValueError(f"pos {start} is out of range for a string of length {len(value)}")
    start += len(value) * (start < 0)
    return value[start:] if count < 0 else value[start : start + count]


def _cut_characters(data: bytes, start: int, count: int) -> Any:
    count = 0 if count < 0 <= start else count  # As TensorFlow does, unlike with bytes.
    if data.isascii():
        return _cut(data, start, count)
    return b"".join(_cut(re.findall(rb"(?s).[\x80-\xbf]*", data), start, count))


def _substrings(input: Array, pos: Array, count: Array, unit: bytes) -> Array:
    one_cut = not _in_characters(unit) and not pos.ndim and not count.ndim and count >= 0
    if one_cut and 0 <= pos <= min(map(len, input.flat), default=0):
        return each(operator.itemgetter(slice(int(pos), int(pos) + int(count))), input)
    return each(_cut_characters if _in_characters(unit) else _cut, input, pos, count)


def _substr_shape(input: Tensor, pos: Tensor, count: Tensor) -> Any:
    pos.shape.assert_is_compatible_with(count.shape)
    return rules.broadcast(input, pos)


@batched.checking
def _substr_batch(call: Call, input: Any, *bounds: Any) -> Outputs:
    if any(isinstance(bound, list) for bound in bounds):
        return None
    if len({b.array.shape if isinstance(b, Same) else b.shape[1:] for b in bounds}) > 1:
        return None
    unchecked = call._replace(run=lambda *x: [_substrings(x[0], x[1], x[2], call.attrs["unit"])])
    return batched.elementwise(unchecked, input, *bounds)


@op("Substr", shape=_substr_shape, batch=_substr_batch)
def _substr(input: Array, pos: Array, count: Array, *, unit: bytes) -> Array:
    if pos.shape != count.shape:
        raise ValueError(f"pos and len should have the same shape, got {pos.shape}, {count.shape}")
    return _substrings(input, pos, count, unit)


@op("EncodeBase64", shape=rules.same, batch=batched.elementwise)
def _encode_base64(input: Array, *, pad: bool) -> Array:
    return each(lambda data: base64.urlsafe_b64encode(data).rstrip(b"" if pad else b"="), input)


@op("DecodeBase64", shape=rules.same, batch=batched.elementwise)
def _decode_base64(input: Array) -> Array:
    def decode(data: bytes) -> bytes:
        if not re.fullmatch(rb"[\w-]*" if len(data) % 4 else rb"[\w-]*={0,2}", data):
            raise ValueError("Invalid character in web-safe base64, which has - and _ for + and /")
        return base64.urlsafe_b64decode(data + b"==")

    return each(decode, input)
