"""The datasets that read CSV files."""

from __future__ import annotations

import codecs
import collections
import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcompat._api.parsing.csv import decode_csv
from tfcompat._data import files, readers, recipes
from tfcompat._data.dataset import Dataset
from tfcompat._data.nodes import AUTOTUNE
from tfcompat._files import gfile
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.tracing import eagerly
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType

_WIDENING = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64, dtypes.string]


def _lines(path: str, compression_type: str) -> Iterator[list[bytes]]:
    """A file's lines with their ends, which are LF, CRLF or CR."""
    unfinished: list[bytes] = []
    for index, piece in enumerate(files.pieces(path, compression_type)):
        unfinished.append(piece if index else piece.removeprefix(codecs.BOM_UTF8))
        if b"\n" in piece or b"\r" in piece:
            lines = b"".join(unfinished).splitlines(keepends=True)
            unfinished = lines[-1:]
            yield lines[:-1]
    yield b"".join(unfinished).splitlines(keepends=True)


class _Records(NamedTuple):
    delimiter: bytes
    quotes: bool
    header: bool = False

    def __call__(self, path: str, compression_type: str) -> Iterator[list[bytes]]:
        """The lines, joined where one ends inside a quoted field."""
        quoted, comma = rb'"[^"]*(?:""[^"]*)*', re.escape(self.delimiter)
        field = rb'(?:%s"|[^"%s][^%s]*|)' % (quoted, comma, comma)
        is_open = re.compile(rb"(?:%s%s)*%s" % (field, comma, quoted)).fullmatch
        blank, skip = b'""' * self.quotes, self.header
        pending: list[bytes] = []
        for lines in _lines(path, compression_type):
            records = []
            for line in lines:
                text = b'"' + line if pending else line
                pending.append(line)
                if not (self.quotes and b'"' in text and is_open(text)):
                    records.append(b"".join(pending).rstrip(b"\r\n") or blank)
                    pending = []
            if records[skip:]:
                yield records[skip:]
            skip = skip and not records
        if pending:
            raise invalid(f"{path} ends inside a quoted field.")
        if skip:
            raise invalid(f"{path} has no header.")


class CsvDataset(Dataset):
    """Tuples of the fields of CSV files. A default that is a dtype makes its column required."""

    def __init__(
        self,
        filenames: Any,
        record_defaults: Sequence[Any],
        compression_type: Any = None,
        buffer_size: Any = None,
        header: bool = False,
        field_delim: str = ",",
        use_quote_delim: bool = True,
        na_value: str = "",
        select_cols: Sequence[int] | None = None,
        exclude_cols: Sequence[int] | None = None,
    ) -> None:
        defaults = [
            convert_to_tensor([], each) if isinstance(each, DType) else convert_to_tensor(each)
            for each in record_defaults
        ]
        selected = None if select_cols is None or not len(select_cols) else select_cols
        if exclude_cols is not None and len(exclude_cols):
            if selected is not None:
                raise invalid("Give either select_cols or exclude_cols.")
            kept = (index for index in itertools.count() if index not in exclude_cols)
            selected = list(itertools.islice(kept, len(defaults)))
        read = _Records(field_delim.encode(), bool(use_quote_delim), bool(header))
        rows = readers.FileDataset(filenames, read, compression_type).map(
            lambda row: decode_csv(row, defaults, field_delim, use_quote_delim, na_value, selected)
        )
        super().__init__(rows._node, rows)


def _narrowest(text: str) -> int:
    """The place in `_WIDENING` of the first dtype that holds a field."""
    try:
        size = abs(2 * int(text) + 1) if re.fullmatch(r"\s*[+-]?[0-9]+\s*", text) else 2**64
        if size < 2**64:
            return int(size > 2**32)
        number = float(text)
    except ValueError:
        return 4
    return 2 if number <= float(np.finfo(np.float32).max) else 3 if number < np.inf else 4


def make_csv_dataset(
    file_pattern: Any,
    batch_size: Any,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[int | str] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: Any = None,
    shuffle: bool = True,
    shuffle_buffer_size: Any = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    num_parallel_reads: Any = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: Any = None,
    ignore_errors: bool = False,
    encoding: str = "utf-8",
) -> Dataset:
    """Batches of CSV rows, as dicts of columns. Names and dtypes are inferred unless given."""
    with eagerly():
        patterns = recipes.file_names(file_pattern).numpy()
    paths = sorted(path for pattern in patterns for path in gfile.glob(pattern))
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")

    def rows(path: str, skip: bool) -> Iterator[list[str]]:
        read = _Records(field_delim.encode(), use_quote_delim, skip)
        runs = read(path, files.compression_name(compression_type))
        texts = (record.decode(encoding) for run in runs for record in run)
        quoting: Any = csv.QUOTE_MINIMAL if use_quote_delim else csv.QUOTE_NONE
        return csv.reader(texts, delimiter=field_delim, quoting=quoting)

    if column_names is None:
        column_names, *others = (next(rows(path, False), []) for path in paths)
        if not header or not column_names or any(each != column_names for each in others):
            raise ValueError("Without `column_names`, all files must begin with the same header.")
    names = list(column_names)
    if len(set(names)) < len(names):
        raise ValueError(f"The column names must differ: {names}.")
    chosen = list(range(len(names)))
    if select_columns is not None:
        chosen = [at for at in chosen if at in select_columns or names[at] in select_columns]
        if len(chosen) != len(select_columns):
            raise ValueError(f"Cannot select {select_columns}, each once, from {names}.")
    if label_name is not None and label_name not in (names[at] for at in chosen):
        raise ValueError(f"`label_name` must be one of the selected columns, not {label_name!r}.")
    if column_defaults is None:
        widths = dict.fromkeys(chosen, -1)  # A column that has no values is text.
        sample = (row for path in paths for row in rows(path, header))
        for row in itertools.islice(sample, num_rows_for_inference):
            if len(row) != len(names):
                raise ValueError(f"Expected {len(names)} fields, but a row is {row}.")
            for at in chosen:
                if row[at] not in ("", na_value):
                    widths[at] = max(widths[at], _narrowest(row[at]))
        kinds = [_WIDENING[width] for width in widths.values()]
        column_defaults = [convert_to_tensor(["" if k is dtypes.string else 0], k) for k in kinds]
    selected = None if select_columns is None else chosen
    syntax = header, field_delim, use_quote_delim, na_value, selected

    def label(*columns: Any) -> Any:
        features = collections.OrderedDict(zip((names[at] for at in chosen), columns, strict=True))
        return features if label_name is None else (features, features.pop(label_name))

    dataset = Dataset.from_tensor_slices(paths)
    dataset = (dataset.shuffle(len(paths), shuffle_seed) if shuffle else dataset).interleave(
        lambda path: CsvDataset(path, column_defaults, compression_type, None, *syntax),
        num_parallel_reads or 1,
        num_parallel_calls=AUTOTUNE,
    )
    if ignore_errors:
        dataset = dataset.ignore_errors()
    if shuffle:
        dataset = dataset.shuffle(shuffle_buffer_size, shuffle_seed)
    batches = dataset.repeat(num_epochs).batch(batch_size, num_epochs is None)
    return batches.map(label).prefetch(prefetch_buffer_size)
