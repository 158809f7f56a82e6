"""Reads the keys and values of a table from a text file, one entry on each line."""

from __future__ import annotations

import codecs
import warnings
from collections.abc import Sequence

import numpy as np

from tfcompat import errors
from tfcompat._files import system
from tfcompat._ops.strings.numbers import read_numbers
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array

WHOLE_LINE, LINE_NUMBER = -2, -1


def _lines(path: str, count: int) -> list[bytes]:
    data = system.read_bytes(path)
    if not data:
        raise errors.OutOfRangeError(None, None, f"The vocabulary file {path} is empty.")
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        warnings.warn(
            f"{path} begins with a byte order mark, which is read as part of its first line, as "
            "in TensorFlow. Save the file as UTF-8 without one.",
            RuntimeWarning,
            stacklevel=2,
        )
    lines = data.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n", count)
    if count != -1 and not 0 < count <= len(lines):
        raise ValueError(f"Invalid vocab_size in {path}: expected {count} but got {len(lines)}")
    lines = lines if count == -1 else lines[:count]
    if b"" in lines:
        raise ValueError(f"Invalid content in {path}: line {lines.index(b'') + 1} is empty")
    return lines


def _column(lines: list[bytes], index: int, dtype: DType, delimiter: bytes, offset: int) -> Array:
    if index == LINE_NUMBER and dtype.name == "int64":
        return np.arange(len(lines), dtype=np.int64) + offset
    if dtype.is_bool or index < (0 if dtype.is_floating else WHOLE_LINE) or index == LINE_NUMBER:
        raise ValueError(f"the index {index} cannot give {dtype.name}")
    if index != WHOLE_LINE:
        fields = [line.split(delimiter)[index : index + 1] for line in lines]
        if [] in fields:
            raise ValueError(f"line {fields.index([]) + 1} has fewer than {index + 1} columns")
        lines = [field for (field,) in fields]
    if dtype.name == "string":
        return np.fromiter(lines, object, len(lines))
    numbers = read_numbers(lines, dtype)
    return numbers + offset if dtype.name == "int32" else numbers  # TensorFlow shifts only these.


def read(
    filename: bytes, columns: Sequence[tuple[int, DType]], count: int, delimiter: bytes, offset: int
) -> list[Array]:
    """A vector for each (index, dtype), from the first `count` lines, or with -1 from all."""
    if len(delimiter) != 1 or not filename:
        raise ValueError("It needs a filename, and a delimiter of one byte")
    path = system.as_path(filename)
    lines = _lines(path, count)
    try:
        return [_column(lines, index, dtype, delimiter, offset) for index, dtype in columns]
    except ValueError as error:
        raise ValueError(f"Invalid content in {path}: {error}") from None
