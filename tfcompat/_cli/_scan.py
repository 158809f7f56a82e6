"""Reads record files to their end, and fails where the reader would only warn."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Generator, Sequence

from tfcompat import errors
from tfcompat._cli._detect import Found
from tfcompat._cli._output import progress
from tfcompat._files import gfile
from tfcompat._records.reader import RecordReader


def scan(files: Sequence[Found]) -> Generator[list[bytes], None, None]:
    """Yield the files' records a list at a time, every checksum checked."""
    with progress(sum(gfile.stat(file.path).length for file in files)) as advance:
        for file in files:
            with contextlib.closing(RecordReader(file.path, file.compression)) as reader:
                done = 0
                while records := _read(reader):
                    yield records
                    advance((position := reader._file.tell()) - done)
                    done = position


def _read(reader: RecordReader) -> list[bytes]:
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        try:
            return reader.read()
        except RuntimeWarning as warning:
            raise errors.DataLossError(None, None, str(warning)) from None
