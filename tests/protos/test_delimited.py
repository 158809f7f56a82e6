import io
import tracemalloc

import pytest

from tfcompat import _protos, errors
from tfcompat._protos.delimited import parse_delimited, write_delimited


class Trickle(io.RawIOBase):
    """Moves at most three bytes a call, as a pipe or a socket may."""

    def __init__(self, data=b""):
        self.inner = io.BytesIO(data)

    def read(self, size):
        return self.inner.read(min(size, 3))

    def write(self, data):
        return self.inner.write(data[:3])


class NotReady(io.RawIOBase):
    def read(self, size):
        return None

    def write(self, data):
        return None


def encode(*names):
    stream = io.BytesIO()
    for name in names:
        write_delimited(_protos.TensorInfo(name=name), stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "start"),
    [(None, "00"), ("x", "030a0178"), ("x" * 125, "7f0a7d"), ("x" * 126, "80010a7e")],
)
def test_the_length_comes_first_as_a_varint(name, start):
    assert encode(name).hex().startswith(start)


@pytest.mark.parametrize("stream_type", [io.BytesIO, Trickle])
def test_messages_come_back_and_then_none(stream_type):
    names = ["a", None, "b" * 70_000, "c"]
    stream = stream_type(encode(*names))
    for name in names:
        assert parse_delimited(_protos.TensorInfo, stream) == _protos.TensorInfo(name=name)
    assert parse_delimited(_protos.TensorInfo, stream) is None


def test_nothing_past_the_message_is_read():
    stream = io.BytesIO(encode("a") + b"rest")
    parse_delimited(_protos.TensorInfo, stream)
    assert stream.read() == b"rest"


def test_short_writes_are_continued():
    stream = Trickle()
    write_delimited(_protos.TensorInfo(name="x" * 200), stream)
    assert stream.inner.getvalue() == encode("x" * 200)


def test_a_file_that_reports_no_count_is_written_once():
    chunks = []

    class File:
        write = chunks.append

    write_delimited(_protos.TensorInfo(name="x"), File())
    assert chunks == [encode("x")]


def test_every_cut_is_data_loss():
    data = encode("x" * 200)
    for end in range(1, len(data)):
        with pytest.raises(errors.DataLossError, match="Truncated"):
            parse_delimited(_protos.TensorInfo, io.BytesIO(data[:end]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("8080808008", "2 GiB"),
        ("80" * 11, "varint"),
        ("020a05", "not a valid tensorflow.TensorInfo"),
    ],
)
def test_other_bytes_are_data_loss(data, message):
    with pytest.raises(errors.DataLossError, match=message):
        parse_delimited(_protos.TensorInfo, io.BytesIO(bytes.fromhex(data)))


def test_a_huge_length_allocates_nothing(tmp_path):
    path = tmp_path / "stream"
    path.write_bytes(bytes.fromhex("ffffffff07") + b"abc")
    message_type = _protos.TensorInfo
    tracemalloc.start()
    try:
        with path.open("rb") as stream, pytest.raises(errors.DataLossError, match="but got 3"):
            parse_delimited(message_type, stream)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1 << 20


def test_a_text_stream_is_named_as_the_cause():
    with pytest.raises(TypeError, match="binary stream"):
        parse_delimited(_protos.TensorInfo, io.StringIO("\x00"))


def test_a_stream_that_is_not_ready_is_not_taken_for_finished():
    with pytest.raises(BlockingIOError):
        parse_delimited(_protos.TensorInfo, NotReady())
    with pytest.raises(BlockingIOError):
        write_delimited(_protos.TensorInfo(), NotReady())
