"""The datasets that read files."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._data import files, recipes, structure
from tfcompat._data.dataset import Dataset
from tfcompat._data.nodes import AUTOTUNE, Deferred, Node, array_of, integer, positive
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor


def _size(value: Any, name: str) -> int:
    size = integer(0 if value is None else value, name)
    if isinstance(size, Deferred):
        raise NotImplementedError(f"tfcompat needs `{name}` as a number, not a symbolic tensor.")
    if size < 0 and (name, size) != ("buffer_size", AUTOTUNE):
        raise invalid(f"`{name}` must be >= 0, not {size}.")
    return max(int(size), 0)


def _strings(read: Any) -> Callable[[Any, Any], Node]:
    return lambda path, kind: files.File(TensorSpec((), dtypes.string), path, kind, read)


class FileDataset(Dataset):
    """The elements of `source(path, compression_type)`, for each file."""

    def __init__(
        self,
        filenames: Any,
        source: Callable[[Any, Any], Node],
        compression_type: Any,
        num_parallel_reads: Any = None,
    ) -> None:
        if not isinstance(compression_type, Tensor):
            compression_type = files.compression_name(compression_type)
        kind = array_of(convert_to_tensor(compression_type, dtypes.string))
        names = filenames
        if not isinstance(names, Dataset):
            names = Dataset.from_tensor_slices(recipes.file_names(filenames))
        if not structure.is_scalar(names.element_spec, "string"):
            raise TypeError(f"Expected a dataset of scalar strings, not {names.element_spec}.")
        reads = (
            1 if num_parallel_reads is None else integer(num_parallel_reads, "num_parallel_reads")
        )
        calls = None if num_parallel_reads is None else AUTOTUNE
        strings = names.interleave(
            lambda path: Dataset(source(array_of(path), kind)), reads, 1, calls
        )
        super().__init__(strings._node, strings)


class TFRecordDataset(FileDataset):
    """The records of TFRecord files. Every checksum is verified.

    With `num_parallel_reads`, the records come in turn from so many files.
    """

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        read = files.Records(_size(buffer_size, "buffer_size") or None)
        super().__init__(filenames, _strings(read), compression_type, num_parallel_reads)


class TextLineDataset(FileDataset):
    """The lines of text files, as bytes without their line ends."""

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        _size(buffer_size, "buffer_size")
        super().__init__(filenames, _strings(files.lines), compression_type, num_parallel_reads)


class FixedLengthRecordDataset(FileDataset):
    """The records of files that hold a header, records of one length, and a footer."""

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        _size(buffer_size, "buffer_size")
        length = _size(record_bytes, "record_bytes")
        positive(record_bytes=length)
        margins = _size(header_bytes, "header_bytes"), _size(footer_bytes, "footer_bytes")
        read = files.FixedLength(length, *margins)
        super().__init__(filenames, _strings(read), compression_type, num_parallel_reads)
