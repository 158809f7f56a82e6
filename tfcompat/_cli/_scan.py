"""Reads record files to their end."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Sequence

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
                while records := reader.read():
                    yield records
                    advance((position := reader._file.tell()) - done)
                    done = position
