"""decode_csv: lines of delimited text as columns."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched
from tfcompat._ops.strings.numbers import number_reader
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array

_SPECIAL = re.compile(rb'["\r\n]')
_QUOTED = re.compile(rb'"([^"]*(?:""[^"]*)*)"')


def _fields(record: bytes, delimiter: bytes, quotes: bool) -> Iterator[bytes]:
    """A record's fields, by RFC 4180. A fault is found only once its field is asked for."""
    at = 0
    while at < len(record):
        if record[at] in b"\r\n":
            at += 1
        elif quotes and record.startswith(b'"', at):
            quoted = _QUOTED.match(record, at)
            if not quoted or record[quoted.end() : quoted.end() + 1] not in (b"", delimiter):
                raise ValueError(
                    "A quoted field must end with a quote before the delimiter or the end, and "
                    f"double any quote inside it: {record!r}"
                )
            yield quoted[1].replace(b'""', b'"')
            at = quoted.end() + 1
        else:
            end = record.find(delimiter, at)
            field = record[at:] if end < 0 else record[at:end]
            if b"\r" in field or b"\n" in field or (quotes and b'"' in field):
                raise ValueError(f"Unquoted fields cannot have quotes/CRLFs inside: {field!r}")
            yield field
            at += len(field) + 1
    if record.endswith(delimiter):
        yield b""


def split(record: bytes, delimiter: bytes, quotes: bool, selected: list[int]) -> list[bytes]:
    if record and not _SPECIAL.search(record):
        fields = record.split(delimiter)
    else:
        wanted = selected[-1] + 1 if selected else None
        fields = list(itertools.islice(_fields(record, delimiter, quotes), wanted))
    return [fields[index] for index in selected if index < len(fields)] if selected else fields


def _column(fields: list[bytes], default: Array, dtype: DType, na_value: bytes) -> Array:
    read = bytes if dtype is dtypes.string else number_reader(dtype)
    if default.size > 1 or default.ndim > 1:
        raise ValueError(f"a default is one value, or none, but has shape {list(default.shape)}")
    values = []
    for index, field in enumerate(fields):
        if field and field != na_value:
            values.append(read(field))
        elif default.size:
            values.append(default.item())
        else:
            raise ValueError(f"it is required but missing in record {index}")
    return np.fromiter(values, dtype._numpy, len(values))


def columns(
    rows: list[list[bytes]], defaults: list[Array], kinds: list[DType], na_value: bytes
) -> list[Array]:
    for index, row in enumerate(rows):
        if len(row) != len(defaults):
            raise ValueError(f"Expect {len(defaults)} fields but have {len(row)} in record {index}")
    found = []
    for index, (default, dtype) in enumerate(zip(defaults, kinds, strict=True)):
        try:
            column = _column([row[index] for row in rows], default, dtype, na_value)
        except ValueError as error:
            raise ValueError(f"Field {index}: {error}") from None
        found.append(column)
    return found


@op(
    "DecodeCSV",
    shape=lambda records, defaults: [records.shape] * len(defaults),
    batch=batched.first_varies,
)
def _decode_csv(
    records: Array,
    defaults: list[Array],
    *,
    OUT_TYPE: list[DType],
    field_delim: bytes,
    use_quote_delim: bool,
    na_value: bytes,
    select_cols: list[int],
) -> list[Array]:
    if len(field_delim) != 1:
        raise ValueError(f"field_delim must be one byte, not {field_delim!r}")
    rows = [split(each, field_delim, use_quote_delim, select_cols) for each in records.flat]
    return [each.reshape(records.shape) for each in columns(rows, defaults, OUT_TYPE, na_value)]
