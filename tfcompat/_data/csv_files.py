"""The datasets that read CSV files."""

from __future__ import annotations

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tfcompat._data import files, readers, recipes
from tfcompat._data.csv_rows import CsvFile, Syntax
from tfcompat._data.dataset import Dataset
from tfcompat._data.nodes import AUTOTUNE, array_of
from tfcompat._files import gfile
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.tracing import eagerly
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import TensorSpec
from tfcompat.errors import InvalidArgumentError

_WIDENING = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64, dtypes.string]
_WHOLE = re.compile(rb"\s*([+-]?[0-9]{1,400})(\.0*)?\s*")


def _syntax(delimiter: str | bytes, quotes: bool, header: bool, filler: bytes) -> Syntax:
    encoded = delimiter.encode() if isinstance(delimiter, str) else delimiter
    if len(encoded) != 1:
        raise invalid(f"field_delim should be only 1 char, not {delimiter!r}.")
    return Syntax(encoded, bool(quotes), bool(header), filler.replace(b",", encoded))


def _indices(given: Any, name: str) -> list[int]:
    indices: list[int] = [] if given is None else np.ravel(given).tolist()
    if any(first >= second for first, second in itertools.pairwise([-1, *indices])):
        raise invalid(f"{name} should be strictly increasing non-negative indices: {indices}.")
    return indices


class CsvDataset(readers.FileDataset):
    """Tuples of the fields of CSV files. A default that is a dtype makes its column required."""

    _is_inferred = False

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
        selected = _indices(select_cols, "select_cols")
        excluded = _indices(exclude_cols, "exclude_cols")
        if selected and excluded:
            raise invalid("Either select_cols or exclude_cols should be empty.")
        if not defaults or len(selected) not in (0, len(defaults)):
            raise invalid(f"Expected a default for each column, but there are {len(defaults)}.")
        sizes = [each.shape.num_elements() for each in defaults]
        for each, size in zip(defaults, sizes, strict=True):
            if each.dtype not in _WIDENING or (size or 0) > 1 or (each.shape.rank or 0) > 1:
                raise invalid(f"A default is at most one int, float or string, not {each!r}.")
        # Only the user's own defaults make a record of a row that has nothing but separators.
        filler = b" ," if self._is_inferred or 0 in sizes else b" "
        if len(defaults) == 1 and defaults[0].dtype is dtypes.string and not selected + excluded:
            filler = b""
        syntax = _syntax(field_delim, use_quote_delim, header, filler)
        spec = tuple(TensorSpec((), each.dtype) for each in defaults)
        missing = na_value.encode() if isinstance(na_value, str) else na_value
        rest = syntax, list(map(array_of, defaults)), missing, selected, excluded
        super().__init__(
            filenames, lambda at, kind: CsvFile(spec, at, kind, *rest), compression_type
        )


class _InferredCsvDataset(CsvDataset):
    _is_inferred = True


class _Column:
    """Finds the first dtype of `_WIDENING` that holds all of a column's fields."""

    def __init__(self) -> None:
        self._width = -1  # A column that has no values is text.
        self._float_width = 2
        """The first that keeps its whole numbers apart, should it need a float."""

    def add(self, field: bytes) -> None:
        if whole := _WHOLE.fullmatch(field):
            integer = int(whole[1])
            bits = (abs(integer) // (integer & -integer or 1)).bit_length()
            self._float_width = max(self._float_width, 2 if bits <= 24 else 3 if bits <= 53 else 4)
            if whole[2] is None:
                size = abs(2 * integer + 1)
                self._width = max(self._width, 0 if size < 2**32 else 1 if size < 2**64 else 4)
                return
        try:
            number = np.nan if b"_" in field else float(field)
        except ValueError:
            number = np.nan
        fits = number == -np.inf or abs(number) <= float(np.finfo(np.float32).max)
        self._width = max(self._width, 2 if fits else 3 if number < np.inf else 4)

    def default(self) -> Any:
        dtype = _WIDENING[max(self._width, self._float_width) if self._width > 1 else self._width]
        return convert_to_tensor(["" if dtype is dtypes.string else 0], dtype)


def _rows(path: str, syntax: Syntax, compression_type: Any) -> Iterator[tuple[str, bytes]]:
    """A file's records, each with its place for an error's message."""
    try:
        for records in syntax(path, files.compression_name(compression_type)):
            yield from ((f"{path}, line {number}", record) for number, record in records)
    except InvalidArgumentError as error:
        raise ValueError(error.message) from None


def _fields(place: str, record: bytes, syntax: Syntax, count: int | None = None) -> list[bytes]:
    try:
        fields = syntax.fields(record, [])
        if count not in (None, len(fields)):
            raise ValueError(f"Expected {count} fields, one for each column, not {len(fields)}")
    except ValueError as error:
        raise ValueError(f"{place}: {error}.{syntax.other_separator(record)}") from None
    return fields


def _header(path: str, syntax: Syntax, compression_type: Any, encoding: str) -> list[str]:
    first = list(itertools.islice(_rows(path, syntax._replace(header=False), compression_type), 2))
    if not first:
        raise ValueError(f"{path} is empty, and has no header.")
    place, record = first[0]
    fields = _fields(place, record, syntax)
    if record.lower().startswith(b"sep=") and len(record) == 5:
        raise ValueError(f"{place} is no header. Remove it, and pass its separator as field_delim.")
    advice = syntax.other_separator(*(record for _, record in first))
    if advice and len(fields) == 1:
        raise ValueError(f"{place}: the header is one field.{advice} If not, give column_names.")
    try:
        names = [field.decode(encoding) for field in fields]
    except UnicodeDecodeError as error:
        raise ValueError(f"{place}: the header is not {encoding} text: {error}.") from None
    if len(set(names)) < len(names):
        raise ValueError(f"{place} must be a header, whose column names differ: {names}.")
    return names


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

    syntax = _syntax(field_delim, use_quote_delim, header, b" ,")
    if column_names is None:
        if not header:
            raise ValueError("Cannot infer column names without a header line.")
        column_names = _header(paths[0], syntax, compression_type, encoding)
        for path in paths[1:]:
            if (other := _header(path, syntax, compression_type, encoding)) != column_names:
                raise ValueError(f"{path} has the columns {other}, but {paths[0]} {column_names}.")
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
    reader = CsvDataset
    if column_defaults is None:
        reader, columns = _InferredCsvDataset, {at: _Column() for at in chosen}
        sample = (row for path in paths for row in _rows(path, syntax, compression_type))
        for place, record in itertools.islice(sample, num_rows_for_inference):
            fields = _fields(place, record, syntax, len(names))
            for at, column in columns.items():
                if fields[at] not in (b"", na_value.encode()):
                    column.add(fields[at])
        column_defaults = [column.default() for column in columns.values()]
    selected = None if select_columns is None else chosen
    rest = header, field_delim, use_quote_delim, na_value, selected

    def label(*columns: Any) -> Any:
        features = collections.OrderedDict(zip((names[at] for at in chosen), columns, strict=True))
        return features if label_name is None else (features, features.pop(label_name))

    dataset = Dataset.from_tensor_slices(paths)
    dataset = (dataset.shuffle(len(paths), shuffle_seed) if shuffle else dataset).interleave(
        lambda path: reader(path, column_defaults, compression_type, None, *rest),
        num_parallel_reads or 1,
        num_parallel_calls=AUTOTUNE,
    )
    if ignore_errors:
        dataset = dataset.ignore_errors()
    if shuffle:
        dataset = dataset.shuffle(shuffle_buffer_size, shuffle_seed)
    batches = dataset.repeat(num_epochs).batch(batch_size, num_epochs is None)
    return batches.map(label).prefetch(prefetch_buffer_size)
