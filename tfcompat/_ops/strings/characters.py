"""Strings as their code points, and back."""

from __future__ import annotations

import codecs
import functools
import itertools
import os
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rows, rules
from tfcompat._ops.strings.strings import vector
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

SCRIPTS = os.path.join(os.path.dirname(__file__), "scripts.txt")
"""Pairs of numbers: the first code point of a run, and ICU's number for the run's script."""

# Bytes that are no character decode to a surrogate, which no text has, plus their number.
_FAULT = 0xD800


def _mark_fault(error: Any) -> tuple[str, int]:
    return chr(_FAULT + min(error.end - error.start, 0x3FF)), error.end


codecs.register_error("tfcompat.mark", _mark_fault)


def _check(errors: bytes, replacement_char: int) -> None:
    if errors not in (b"replace", b"ignore", b"strict"):
        raise ValueError(f"`errors` must be replace, ignore or strict, not {errors.decode()}")
    if not 0 <= replacement_char <= 0x10FFFF:
        raise ValueError(f"replacement_char, {replacement_char}, is out of Unicode's range")


def _codec(encoding: bytes) -> str:
    try:
        name = codecs.lookup(encoding.decode()).name
        if "escape" not in name and "a".encode(name):  # It refuses codecs that are not for text.
            return name
    except LookupError:
        pass
    raise ValueError(f"Could not create converter for input encoding: {encoding.decode()}")


def _text(data: bytes, codec: str) -> str:
    if codec in ("utf-16", "utf-32") and not data.startswith("".encode(codec)):
        codec += "" if data.startswith("".encode(codec)[::-1]) else "-be"
    return data.decode(codec, "tfcompat.mark")


def _offsets(strings: list[bytes], points: Array, splits: Array, codec: str) -> Array:
    """Where in its string each character starts."""
    marked, lead = codec in ("utf-16", "utf-32"), len("".encode(codec))
    distinct, which = np.unique(points, return_inverse=True)
    widths = [
        point - _FAULT if point >> 10 == _FAULT >> 10 else len(chr(point).encode(codec)) - lead
        for point in distinct.tolist()
    ]
    ends = rows.splits_of(np.array(widths, np.int64)[which])
    row, place = rows.places(splits)
    offsets: Array = ends[:-1] - ends[splits[row]]
    if marked:  # A byte order mark counts as part of the first character.
        marks = np.array(list(map(len, strings)), np.int64) - np.diff(ends[splits])
        offsets += marks[row] * (place > 0)
    return offsets


def _decoded(
    input: Array, encoding: bytes, errors: bytes, mark: int, controls: bool, with_offsets: bool
) -> list[Array]:
    """The row splits, the code points and, if they are wanted, their offsets."""
    _check(errors, mark)
    codec, strings = _codec(encoding), input.ravel().tolist()
    texts = [_text(data, codec) for data in strings]
    splits = rows.splits_of(list(map(len, texts)))
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32)
    offsets = [_offsets(strings, points, splits, codec)] if with_offsets else []
    wrong = points >> 11 == _FAULT >> 11
    if errors == b"strict" and wrong.any():
        raise ValueError(f"Invalid formatting on input string: it is not {codec}")
    wrong |= points < 32 * controls
    if errors == b"ignore":
        return [rows.splits_of(~wrong)[splits], *(each[~wrong] for each in (points, *offsets))]
    return [splits, np.where(wrong, np.int32(mark), points), *offsets]


def _encoded(points: Array, splits: Array, encoding: bytes) -> Array:
    if encoding not in (b"UTF-8", b"UTF-16-BE", b"UTF-32-BE"):
        raise ValueError(f"The output encoding must be UTF-8, UTF-16-BE or UTF-32-BE: {encoding!r}")
    text, codec = points.tobytes().decode("utf-32-le", "replace"), encoding.decode()
    if len(splits) == len(text) + 1 and (splits[1:] > splits[:-1]).all():  # One character each.
        return vector(map({char: char.encode(codec) for char in set(text)}.get, text), len(text))
    bounds = itertools.pairwise(splits.tolist())
    return vector([text[start:stop].encode(codec) for start, stop in bounds])


def _decode_batch(call: Call, input: Any) -> Outputs:
    if isinstance(input, list):
        return None
    splits, *parts = call.run(input)
    width = input.size // call.length
    own = splits[np.arange(call.length)[:, None] * width + np.arange(width + 1)]
    bounds = np.append(own[:, 0], splits[-1])
    return [own - own[:, :1], *(rows.Rows(part, bounds) for part in parts)]


def _define_decode(op_type: str, with_offsets: bool) -> None:
    def shapes(input: Tensor) -> Any:
        count = input.shape.num_elements()
        return [[None if count is None else count + 1], [None], [None]][: 2 + with_offsets]

    @op(op_type, shape=shapes, batch=_decode_batch)
    def decode(
        input: Array,
        *,
        input_encoding: bytes,
        errors: bytes,
        replacement_char: int,
        replace_control_characters: bool,
        Tsplits: DType,
    ) -> list[Array]:
        options = input_encoding, errors, replacement_char, replace_control_characters
        splits, *rest = _decoded(input, *options, with_offsets)
        return [splits.astype(Tsplits._numpy), *rest]


_define_decode("UnicodeDecode", False)
_define_decode("UnicodeDecodeWithOffsets", True)


def _encode_shape(values: Tensor, splits: Tensor) -> Any:
    count = splits.shape.with_rank(1)[0]
    return [count and count - 1]


def _encode_batch(call: Call, values: Any, splits: Any) -> Outputs:
    points, nested = (rows.joined(each, call.length) for each in (values, splits))
    if points is None or nested is None or nested[0].ndim != 1 or not np.diff(nested[1]).all():
        return None
    flat, bounds = nested
    if flat[bounds[:-1]].any() or (flat[bounds[1:] - 1] != np.diff(points[1])).any():
        return None
    lengths = np.delete(np.diff(flat), bounds[1:-1] - 1)
    (strings,) = call.run(points[0], rows.splits_of(lengths))
    return [rows.Rows(strings, bounds - np.arange(call.length + 1))]


@op("UnicodeEncode", shape=_encode_shape, batch=_encode_batch)
def _encode(
    values: Array, splits: Array, *, output_encoding: bytes, errors: bytes, replacement_char: int
) -> Array:
    _check(errors, replacement_char)
    rows.check_splits(splits, values)
    if values.ndim != 1:
        raise ValueError("The code points must be a vector")
    wrong = (values < 0) | (values > 0x10FFFF) | (values >> 11 == _FAULT >> 11)
    if errors == b"strict" and wrong.any():
        raise ValueError(f"{values[wrong][0]} is not the code point of a character")
    if errors == b"ignore":
        return _encoded(values[~wrong], rows.splits_of(~wrong)[splits], output_encoding)
    return _encoded(np.where(wrong, np.int32(replacement_char), values), splits, output_encoding)


@op("UnicodeTranscode", shape=rules.same, batch=batched.elementwise)
def _transcode(
    input: Array,
    *,
    input_encoding: bytes,
    output_encoding: bytes,
    errors: bytes,
    replacement_char: int,
    replace_control_characters: bool,
) -> Array:
    options = input_encoding, errors, replacement_char, replace_control_characters
    splits, points = _decoded(input, *options, False)
    return _encoded(points, splits, output_encoding).reshape(input.shape)


@functools.cache
def _scripts() -> Array:
    with open(SCRIPTS, encoding="ascii") as file:
        return np.array(file.read().split(), np.int32).reshape(-1, 2).T.copy()


@op("UnicodeScript", shape=rules.same, batch=batched.elementwise)
def _script(input: Array) -> Array:
    starts, scripts = _scripts()
    return np.asarray(scripts[np.searchsorted(starts, input, "right") - 1])
