"""Strings as their bytes, characters or code points, and back. Text is UTF-8."""

from __future__ import annotations

import itertools

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._values.dtypes import DType
from tfcompat.errors import UnimplementedError
from tfcompat.plugin import Array


def _check(encoding: bytes, errors: bytes) -> None:
    if encoding.upper() not in (b"UTF-8", b"UTF8"):
        message = f"tfcompat's string ops take UTF-8 only, not {encoding.decode()}."
        raise UnimplementedError(None, None, message)
    if errors not in (b"replace", b"ignore", b"strict"):
        raise ValueError(f"`errors` must be replace, ignore or strict, not {errors.decode()}")


@op("UnicodeDecode", shape=lambda input: ([None], [None]))
def _decode(
    input: Array,
    *,
    input_encoding: bytes,
    errors: bytes,
    replacement_char: int,
    replace_control_characters: bool,
    Tsplits: DType,
) -> tuple[Array, Array]:
    _check(input_encoding, errors)
    mark = "" if errors == b"ignore" else chr(replacement_char)
    controls = dict.fromkeys(range(32 if replace_control_characters else 0), mark)
    texts = []
    for data in input.flat:
        parts = data.split("\ufffd".encode())  # So that any other U+FFFD marks a fault.
        decoded = (part.decode(errors=errors.decode()).replace("\ufffd", mark) for part in parts)
        texts.append("\ufffd".join(decoded).translate(controls))
    splits = np.array([0, *itertools.accumulate(map(len, texts))], Tsplits._numpy)
    return splits, np.fromiter(map(ord, "".join(texts)), np.int32)


@op("UnicodeEncode", shape=lambda values, splits: [None])
def _encode(
    values: Array, splits: Array, *, output_encoding: bytes, errors: bytes, replacement_char: int
) -> Array:
    _check(output_encoding, errors)
    wrong = (values < 0) | (values > 0x10FFFF) | (values >> 11 == 0xD800 >> 11)
    if errors == b"strict" and wrong.any():
        raise ValueError(f"{values[wrong][0]} is not the code point of a character")
    characters = list(map(chr, np.where(wrong, replacement_char, values).tolist()))
    for index in np.flatnonzero(wrong) if errors == b"ignore" else ():
        characters[index] = ""
    rows = itertools.pairwise(splits.tolist())
    return np.array(["".join(characters[start:stop]).encode() for start, stop in rows], object)
