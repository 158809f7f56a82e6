"""Ops on strings, which are bytes."""

from __future__ import annotations

import base64
import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import batched, reductions, rules, shapes
from tfcompat._ops.elementwise import on_values
from tfcompat._ops.ragged import RaggedTensor
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import RAGGED
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def each(function: Callable[..., Any], *inputs: Array, dtype: Any = object) -> Array:
    """Apply a Python function to the corresponding elements of arrays."""
    inputs = tuple(np.broadcast_arrays(*inputs))
    results = map(function, *(array.ravel().tolist() for array in inputs))
    return np.fromiter(results, dtype, inputs[0].size).reshape(inputs[0].shape)


def on_strings(op_type: str, input: Any, *others: Any, **options: Any) -> Any:
    return on_values(lambda values: apply(op_type, values, *others, **options), input)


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


def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Count each string's bytes, or with unit="UTF8_CHAR" its characters."""
    return on_strings("StringLength", input, unit=unit, name=name)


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


def lower(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """Make ASCII letters lowercase, or with encoding="utf-8" all letters."""
    return on_strings("StringLower", input, encoding=encoding, name=name)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """Make ASCII letters uppercase, or with encoding="utf-8" all letters."""
    return on_strings("StringUpper", input, encoding=encoding, name=name)


@op("StringStrip", shape=rules.same, batch=batched.elementwise)
def _strip(input: Array) -> Array:
    return each(bytes.strip, input)


def strip(input: Any, name: str | None = None) -> Any:
    """Remove ASCII white space from both ends."""
    return on_strings("StringStrip", input, name=name)


def _cut(value: Any, start: int, count: int) -> Any:
    if abs(start) > len(value):
        raise ValueError(f"pos {start} is out of range for the string {value!r}")
    return value[start:] if count < 0 else value[start:][:count]


@op("Substr", shape=rules.broadcast, batch=batched.elementwise)
def _substr(input: Array, pos: Array, count: Array, *, unit: bytes) -> Array:
    if _in_characters(unit):
        return each(encoded, each(_cut, each(decoded, input), pos, count))
    return each(_cut, input, pos, count)


def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Take at most `len` bytes or characters from `pos`, which may count from the end."""
    return on_strings("Substr", input, pos, len, unit=unit, name=name)


@op("StringJoin", shape=lambda inputs: rules.broadcast(*inputs))
def _join(inputs: list[Array], *, separator: bytes) -> Array:
    if len({array.shape for array in inputs} - {()}) > 1:
        raise ValueError("The inputs must be scalars, or all of one shape")
    return each(lambda *parts: separator.join(parts), *inputs)


def join(inputs: Any, separator: str = "", name: str | None = None) -> Any:
    """Join the corresponding strings of a list of tensors."""
    if isinstance(inputs, list | tuple) and not inputs:
        return convert_to_tensor("", name=name)
    return on_values(
        lambda *parts: apply("StringJoin", parts, separator=separator, name=name), *inputs
    )


@op("ReduceJoin", shape=reductions.reduced_shape)
def _reduce_join(inputs: Array, axis: Array, *, keep_dims: bool, separator: bytes) -> Array:
    # The first axis that is listed varies fastest.
    axes = [rules.axis_in(one, inputs.ndim) for one in axis.ravel().tolist()][::-1]
    moved = np.moveaxis(inputs, axes, range(-len(axes), 0))
    joined = np.empty(moved.shape[: moved.ndim - len(axes)], object)
    for index in np.ndindex(joined.shape):
        joined[index] = separator.join(moved[(*index, ...)].ravel().tolist())
    return np.expand_dims(joined, tuple(axes)) if keep_dims else joined


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Join the strings along `axis`, or all of them."""
    if isinstance(inputs, RaggedTensor):
        dense = functools.partial(reduce_join, separator=separator)
        return RAGGED["reduce"]("Join", dense, inputs, axis, keepdims, name, separator=separator)
    inputs = convert_to_tensor(inputs, dtypes.string)
    axis = reductions.every_axis(inputs)[::-1] if axis is None else axis
    return apply("ReduceJoin", inputs, axis, keep_dims=keepdims, separator=separator, name=name)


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


def ragged_rows(op_type: str, strings: Tensor, *others: Any, **options: Any) -> RaggedTensor:
    """The result of an op that splits a vector of strings into a sparse matrix."""
    indices, values, shape = apply_all(op_type, strings, *others, **options)
    count = shape[0] if strings.shape[0] is None else strings.shape[0]
    return RaggedTensor.from_value_rowids(values, indices[:, 0], count, validate=False)


def split_each(input: Any, split_vector: Callable[[Tensor], RaggedTensor]) -> Any:
    """Split strings of any rank. A scalar gives a vector, and any other a ragged tensor."""
    if isinstance(input, RaggedTensor):
        return input.with_flat_values(split_each(input.flat_values, split_vector))
    input = convert_to_tensor(input, dtypes.string, name="input")
    if input.shape.rank is None:
        raise ValueError("Splitting strings needs the input's rank; use tf.ensure_shape first.")
    if input.shape.rank > 1:
        return split_each(RaggedTensor.from_tensor(input), split_vector)
    rows = split_vector(shapes.reshape(input, [-1]))
    return rows if input.shape.rank else rows.values


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Split at `sep`, or at white space. A scalar gives a vector, and any other a ragged tensor."""
    sep = "" if sep is None else sep
    with name_scope_v1(name, "StringSplit", [input]):
        return split_each(
            input, lambda rows: ragged_rows("StringSplitV2", rows, sep, maxsplit=maxsplit)
        )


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


def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    """Read each string as a decimal number."""
    return on_strings("StringToNumber", input, out_type=out_type, name=name)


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


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Any:
    """Format each element as C's printf does."""
    options = {"precision": precision, "scientific": scientific, "shortest": shortest}
    return on_strings("AsString", input, width=width, fill=fill, name=name, **options)


@op("EncodeBase64", shape=rules.same, batch=batched.elementwise)
def _encode_base64(input: Array, *, pad: bool) -> Array:
    return each(lambda data: base64.urlsafe_b64encode(data).rstrip(b"" if pad else b"="), input)


def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Any:
    """Encode in web-safe base64, which has - and _ for + and /."""
    return on_strings("EncodeBase64", input, pad=pad, name=name)


@op("DecodeBase64", shape=rules.same, batch=batched.elementwise)
def _decode_base64(input: Array) -> Array:
    def decode(data: bytes) -> bytes:
        if not re.fullmatch(rb"[\w-]*={0,2}", data):
            raise ValueError("Invalid character in web-safe base64, which has - and _ for + and /")
        return base64.urlsafe_b64decode(data + b"==")

    return each(decode, input)


def decode_base64(input: Any, name: str | None = None) -> Any:
    """Decode web-safe base64, padded or not."""
    return on_strings("DecodeBase64", input, name=name)
