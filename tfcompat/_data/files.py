"""The sources that read files: TFRecords, lines of text and records of a fixed length."""

from __future__ import annotations

import codecs
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tfcompat import errors
from tfcompat._data import blocks
from tfcompat._data.blocks import Block, Stream
from tfcompat._data.nodes import Node
from tfcompat._data.runs import Run
from tfcompat._files import system
from tfcompat._graph.apply import invalid
from tfcompat._records import compression, reader
from tfcompat._values.uncut import Uncut

_PIECE_BYTES = 256 << 10


def compression_name(compression_type: Any) -> str:
    if hasattr(compression_type, "numpy"):
        compression_type = compression_type.numpy()
    return os.fsdecode(compression_type or "")


def _data_loss(message: str) -> errors.OpError:
    return errors.DataLossError(None, None, message)


def pieces(path: str, compression_type: str) -> Iterator[bytes]:
    """A file's bytes, inflated if need be."""
    if compression_type not in ("", "GZIP", "ZLIB"):
        raise invalid(
            f'Unsupported compression_type {compression_type!r}. Use "GZIP", "ZLIB" or "".'
        )
    with system.open_stream(path) as file:  # Its exit runs no Python, which could lose a Ctrl-C.
        inflater = compression.Inflater(file.read, compression.window_bits(compression_type))
        try:
            while piece := (inflater if compression_type else file).read(_PIECE_BYTES):
                yield piece
        except OSError as error:
            raise system.translate(error, path) from error
        except zlib.error as error:
            raise _data_loss(f"{path} does not inflate as {compression_type}: {error}") from None
        if inflater.is_cut:
            raise _data_loss(f"{path} ends in the middle of its {compression_type} stream.")


def text_pieces(path: str, compression_type: str) -> Iterator[bytes]:
    """The same, without a byte order mark."""
    rest, start = pieces(path, compression_type), b""
    while len(start) < len(codecs.BOM_UTF8) and (piece := next(rest, b"")):
        start += piece
    yield start.removeprefix(codecs.BOM_UTF8)
    yield from rest


class Records(NamedTuple):
    buffer_size: int | None

    def __call__(self, path: str, compression_type: str) -> Iterator[Uncut | list[bytes]]:
        file = reader.RecordReader(path, compression_type, self.buffer_size)
        return file.chunks(reader.RecordReader.read_uncut)


def lines(path: str, compression_type: str) -> Iterator[list[bytes]]:
    """TensorFlow drops every CR. So do we, unless they are the only line ends in the file."""
    unfinished: list[bytes] = []
    has_ends = False
    for piece in text_pieces(path, compression_type):
        unfinished.append(piece)
        if b"\n" in piece:
            *whole, rest = b"".join(unfinished).replace(b"\r", b"").split(b"\n")
            unfinished, has_ends = [rest], True
            yield whole
    last = b"".join(unfinished)
    if rest_lines := (last.replace(b"\r", b"") if has_ends else last).splitlines():
        yield rest_lines


class FixedLength(NamedTuple):
    length: int
    header: int
    footer: int

    def __call__(self, path: str, compression_type: str) -> Iterator[list[bytes]]:
        if not compression_type:
            with system.translated(path):
                self._check(
                    path, system.system_of(path).stat(path).length, errors.InvalidArgumentError
                )
        pending, total = bytearray(), 0
        for piece in pieces(path, compression_type):
            pending += piece[max(self.header - total, 0) :]
            total += len(piece)
            end = max(len(pending) - self.footer, 0) // self.length * self.length
            if end:
                data = bytes(pending[:end])
                del pending[:end]
                yield [data[start : start + self.length] for start in range(0, end, self.length)]
        self._check(path, total, errors.DataLossError)

    def _check(self, path: str, size: int, error: Callable[..., Exception]) -> None:
        body = size - self.header - self.footer
        if body < 0 or body % self.length:
            raise error(
                None,
                None,
                f"Without its header ({self.header} bytes) and footer ({self.footer}), {path} has "
                f"{body} bytes, which is not a multiple of record_bytes ({self.length}).",
            )


@dataclass(eq=False)
class File(Node):
    """The strings in one file. An error ends it."""

    path: Any
    compression_type: Any
    read: Any
    """A function of the path and the compression type that yields runs of records."""

    def stream(self, run: Run) -> Stream:
        at = run.state(done=0)
        try:
            if self.path.ndim:
                raise invalid(f"Expected one file name, but got the shape {self.path.shape}.")
            path, kind = system.as_path(self.path.item()), os.fsdecode(self.compression_type.item())
            skipped = at.done
            for item in self.items(path, kind):
                count = item.count if isinstance(item, Block) else 1
                if skipped < count:
                    at.done += count - skipped
                    yield item.cut(skipped) if isinstance(item, Block) else item
                skipped = max(skipped - count, 0)
            return
        except errors.OpError as error:
            failure = error
        run.end()
        yield blocks.detached(failure)

    def items(self, path: str, compression_type: str) -> Stream:
        return map(blocks.of_strings, self.read(path, compression_type))
