"""Ops on strings, which are bytes."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.math import reductions
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array


def each(function: Callable[..., Any], *inputs: Array, dtype: Any = object) -> Array:
    """Apply a Python function to the corresponding elements of arrays."""
    inputs = tuple(np.broadcast_arrays(*inputs))
    results = map(function, *(array.ravel().tolist() for array in inputs))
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
    return each(len, each(decoded, input) if _in_characters(unit) else input, dtype=np.int32)


def _define_case(op_type: str, method: str) -> None:
    @op(op_type, shape=rules.same, batch=batched.elementwise)
    def compute(input: Array, *, encoding: bytes) -> Array:
        if encoding not in (b"", b"utf-8"):
            raise ValueError(f"`encoding` must be '' for ASCII or 'utf-8', not {encoding.decode()}")
        if encoding:
            return each(lambda data: encoded(getattr(decoded(data), method)()), input)
        return each(getattr(bytes, method), input)


_define_case("StringLower", "lower")
_define_case("StringUpper", "upper")


@op("StringStrip", shape=rules.same, batch=batched.elementwise)
def _strip(input: Array) -> Array:
    return each(bytes.strip, input)


def _cut(value: Any, start: int, count: int) -> Any:
    if abs(start) > len(value):
        raise ValueError(f"pos {start} is out of range for the string {value!r}")
    return value[start:] if count < 0 else value[start:][:count]


@op("Substr", shape=rules.broadcast, batch=batched.elementwise)
def _substr(input: Array, pos: Array, count: Array, *, unit: bytes) -> Array:
    if _in_characters(unit):
        return each(encoded, each(_cut, each(decoded, input), pos, count))
    return each(_cut, input, pos, count)


@op("StringJoin", shape=lambda inputs: rules.broadcast(*inputs))
def _join(inputs: list[Array], *, separator: bytes) -> Array:
    if len({array.shape for array in inputs} - {()}) > 1:
        raise ValueError("The inputs must be scalars, or all of one shape")
    return each(lambda *parts: separator.join(parts), *inputs)


@op("ReduceJoin", shape=reductions.reduced_shape)
def _reduce_join(inputs: Array, axis: Array, *, keep_dims: bool, separator: bytes) -> Array:
    # The first axis that is listed varies fastest.
    axes = [rules.axis_in(one, inputs.ndim) for one in axis.ravel().tolist()][::-1]
    moved = np.moveaxis(inputs, axes, range(-len(axes), 0))
    joined = np.empty(moved.shape[: moved.ndim - len(axes)], object)
    for index in np.ndindex(joined.shape):
        joined[index] = separator.join(moved[(*index, ...)].ravel().tolist())
    return np.expand_dims(joined, tuple(axes)) if keep_dims else joined


@op("StringSplitV2", shape=lambda input, sep: ([None, 2], [None], [2]))
def _split(input: Array, sep: Array, *, maxsplit: int) -> tuple[Array, Array, Array]:
    mark = rules.one(sep, "sep") or None
    return sparse_rows([x.split(mark, maxsplit) if maxsplit else [x] for x in input.tolist()])


def sparse_rows(rows: list[list[bytes]]) -> tuple[Array, Array, Array]:
    """The indices, values and dense shape of rows of strings."""
    indices = [(row, column) for row, parts in enumerate(rows) for column in range(len(parts))]
    values = np.fromiter((part for parts in rows for part in parts), object, len(indices))
    shape = np.array([len(rows), max(map(len, rows), default=0)], np.int64)
    return np.array(indices, np.int64).reshape(-1, 2), values, shape


def number_reader(dtype: DType) -> Callable[[bytes], float]:
    """A function that reads a decimal number, and raises ValueError unless it fits `dtype`."""
    floating, low, high = dtype.is_floating, dtype.min, dtype.max

    def read(data: bytes) -> float:
        try:
            number = float(data) if floating else int(data)
            if b"_" not in data and (floating or low <= number <= high):
                return number
        except ValueError:
            pass
        raise ValueError(f"Could not convert the string {data!r} to {dtype.name}")

    return read


@op("StringToNumber", shape=rules.same, batch=batched.elementwise)
def _to_number(input: Array, *, out_type: DType) -> Array:
    return each(number_reader(out_type), input, dtype=out_type._numpy)


@op("AsString", shape=rules.same, batch=batched.elementwise)
def _as_string(
    input: Array,
    *,
    T: DType,
    precision: int,
    scientific: bool,
    shortest: bool,
    width: int,
    fill: bytes,
) -> Array:
    if not T.is_floating and not T.is_complex and (scientific or shortest or precision >= 0):
        raise ValueError(f"scientific, shortest and precision do not apply to {T.name}")
    if (scientific and shortest) or fill not in (b"", b" ", b"+", b"-", b"0", b"#"):
        raise ValueError("Choose one of scientific and shortest, and a `fill` of ' +-0#'")
    if T.is_bool:
        return each(lambda value: b"true" if value else b"false", input)
    code = "d" if T.is_integer else "e" if scientific else "g" if shortest else "f"
    digits = f".{precision}" if precision >= 0 else ""
    form = (
        f"%{fill.decode()}{width if width >= 0 else ''}{digits}{code if T.size else 's'}".encode()
    )
    if T.is_complex:
        return each(lambda value: b"(%s,%s)" % (form % value.real, form % value.imag), input)
    return each(form.__mod__, input)


@op("EncodeBase64", shape=rules.same, batch=batched.elementwise)
def _encode_base64(input: Array, *, pad: bool) -> Array:
    return each(lambda data: base64.urlsafe_b64encode(data).rstrip(b"" if pad else b"="), input)


@op("DecodeBase64", shape=rules.same, batch=batched.elementwise)
def _decode_base64(input: Array) -> Array:
    def decode(data: bytes) -> bytes:
        if not re.fullmatch(rb"[\w-]*={0,2}", data):
            raise ValueError("Invalid character in web-safe base64, which has - and _ for + and /")
        return base64.urlsafe_b64decode(data + b"==")

    return each(decode, input)


@op("StringSplit", shape=lambda input, delimiter: ([None, 2], [None], [2]))
def _split_at_any(
    input: Array, delimiter: Array, *, skip_empty: bool
) -> tuple[Array, Array, Array]:
    marks = rules.one(delimiter, "delimiter")
    if not marks:
        return sparse_rows([re.findall(b".", item, re.DOTALL) for item in input.tolist()])
    cut = re.compile(b"[%s]" % re.escape(marks)).split
    rows = [cut(item) if item else [] for item in input.tolist()]
    return sparse_rows([list(filter(None, row)) for row in rows] if skip_empty else rows)
