"""Streams of messages, each after its length as a varint, as Java's protobuf writes them."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from tfcompat import errors, limits

if TYPE_CHECKING:
    from google.protobuf.message import Message

_M = TypeVar("_M", bound="Message")

_MAX_MESSAGE_BYTES = 2**31 - 1  # protobuf's own limit
_MAX_VARINT_BYTES = 10
_FIRST_READ_BYTES = 1 << 16


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class _Writable(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


def write_delimited(message: Message, stream: _Writable) -> None:
    """Write `message` to a binary stream, as Java's `writeDelimitedTo` does."""
    payload = message.SerializeToString(deterministic=True)
    prefix = bytearray()
    size = len(payload)
    while size > 0x7F:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    prefix.append(size)
    data: Any = bytes(prefix) + payload
    while data:
        # An unbuffered pipe or socket may take only a part. Some files, like GFile, give no count.
        written = stream.write(data)
        if written is None and isinstance(stream, io.RawIOBase):
            raise BlockingIOError("write_delimited needs a blocking stream; this one is full.")
        data = b"" if written is None else memoryview(data)[written:]


def parse_delimited(message_type: type[_M], stream: _Readable) -> _M | None:
    """Read the next message from a binary stream, as Java's `parseDelimitedFrom` does.

    Returns None at the end of the stream. Nothing past the message is read.

    Raises:
        tf.errors.DataLossError: The stream ends inside a message, or holds something else.
    """
    from google.protobuf.message import DecodeError

    size = _read_length(stream)
    if size is None:
        return None
    if size > limits.get().record_bytes:
        limit = limits._describe("record_bytes")
        raise _data_loss(f"The next message declares {size} bytes, over {limit}")
    chunks = []
    received = 0
    while received < size:
        # The length is only a claim: ask for little more than the stream has already delivered.
        chunk = _read(stream, min(size - received, max(received, _FIRST_READ_BYTES)))
        if not chunk:
            raise _data_loss(f"Truncated message: expected {size} bytes, but got {received}.")
        chunks.append(chunk)
        received += len(chunk)
    try:
        return message_type.FromString(b"".join(chunks))
    except DecodeError as error:
        name = message_type.DESCRIPTOR.full_name
        raise _data_loss(f"The next {size} bytes are not a valid {name}.") from error


def _read_length(stream: _Readable) -> int | None:
    size = 0
    for position in range(_MAX_VARINT_BYTES):
        byte = _read(stream, 1)
        if not byte:
            if position == 0:
                return None
            raise _data_loss("Truncated message: the stream ends inside its length.")
        size |= (byte[0] & 0x7F) << (7 * position)
        if size > _MAX_MESSAGE_BYTES:
            break
        if byte[0] < 0x80:
            return size
    raise _data_loss(
        "Expected a message's length, a varint below protobuf's limit of 2 GiB. "
        "Was this stream written by write_delimited or writeDelimitedTo?"
    )


def _read(stream: _Readable, size: int) -> bytes:
    data = stream.read(size)
    if data is None:
        raise BlockingIOError("parse_delimited needs a blocking stream; this one has no data yet.")
    if isinstance(data, str):
        raise TypeError("parse_delimited needs a binary stream, but got text. Open it with 'rb'.")
    return data


def _data_loss(message: str) -> errors.DataLossError:
    return errors.DataLossError(None, None, message)
