"""The rows of a CSV file, with the numbers of their lines, and the source that reads them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tfcompat._data import blocks, files
from tfcompat._data.blocks import Block, Stream
from tfcompat._graph.apply import invalid
from tfcompat._ops.parsing import csv

_SEPARATORS = [b",", b";", b"\t", b"|"]


def _lines(path: str, compression_type: str) -> Iterator[list[bytes]]:
    """A file's lines with their ends, which are LF, CRLF or CR."""
    unfinished: list[bytes] = []
    for piece in files.text_pieces(path, compression_type):
        unfinished.append(piece)
        if b"\n" in piece or b"\r" in piece:
            lines = b"".join(unfinished).splitlines(keepends=True)
            unfinished = lines[-1:]
            yield lines[:-1]
    yield b"".join(unfinished).splitlines(keepends=True)


class Syntax(NamedTuple):
    delimiter: bytes
    quotes: bool
    header: bool
    filler: bytes
    """A row of nothing but these characters is empty, and no record."""

    def __call__(self, path: str, compression_type: str) -> Iterator[list[tuple[int, bytes]]]:
        """The numbered lines, joined where one ends inside a quoted field."""
        quoted, comma = rb'"[^"]*(?:""[^"]*)*', re.escape(self.delimiter)
        field = rb'(?:%s"|[^"%s][^%s]*|)' % (quoted, comma, comma)
        is_open = re.compile(rb"(?:%s%s)*%s" % (field, comma, quoted)).fullmatch
        skip, number = self.header, 0
        pending: list[bytes] = []
        for lines in _lines(path, compression_type):
            records = []
            for line in lines:
                number += 1
                text = b'"' + line if pending else line
                pending.append(line)
                if not (self.quotes and b'"' in text and is_open(text)):
                    if (record := b"".join(pending).rstrip(b"\r\n")).strip(self.filler):
                        records.append((number - len(pending) + 1, record))
                    pending = []
            if records[skip:]:
                yield records[skip:]
            skip = skip and not records
        if pending:
            raise invalid(f"{path}, line {number - len(pending) + 1}: a quoted field never ends.")
        if skip:
            raise invalid(f"{path} is empty, and has no header.")

    def fields(self, record: bytes, selected: list[int]) -> list[bytes]:
        return csv.split(record, self.delimiter, self.quotes, selected)

    def other_separator(self, *records: bytes) -> str:
        """Advice, if another character seems to part the fields of all these records."""
        others = [each for each in _SEPARATORS if each != self.delimiter]
        best = max(others, key=records[0].count)
        if records[0].count(best) <= records[0].count(self.delimiter):
            return ""
        if not all(best in record for record in records):
            return ""
        return f" If {best.decode()!r} parts its fields, pass field_delim={best.decode()!r}."


@dataclass(eq=False)
class CsvFile(files.File):
    """A row that is wrong fails alone."""

    read: Syntax
    defaults: list[Any]
    missing: bytes
    selected: list[int]
    excluded: list[int]

    def items(self, path: str, compression_type: str) -> Stream:
        for records in self.read(path, compression_type):
            for start in range(0, len(records), blocks.MOST_ELEMENTS):
                yield from self._parsed(path, records[start : start + blocks.MOST_ELEMENTS])

    def _parsed(self, path: str, records: list[tuple[int, bytes]]) -> Stream:
        try:
            item = self._block([record for _, record in records])
        except ValueError as error:
            cause = str(error).replace(" in record 0", "")
        else:
            yield item
            return
        if len(records) == 1:
            ((number, record),) = records
            yield invalid(f"{path}, line {number}: {cause}.{self.read.other_separator(record)}")
        else:  # Halving finds the rows that fail.
            yield from self._parsed(path, records[: len(records) // 2])
            yield from self._parsed(path, records[len(records) // 2 :])

    def _block(self, records: list[bytes]) -> Block:
        rows = [self.read.fields(record, self.selected) for record in records]
        if self.excluded:
            kept = [at not in self.excluded for at in range(max(map(len, rows)))]
            rows = [list(itertools.compress(row, kept)) for row in rows]
        kinds = [spec.dtype for spec in self.spec]
        return Block(len(rows), csv.columns(rows, self.defaults, kinds, self.missing), fresh=True)
