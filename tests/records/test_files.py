"""Writing and reading TFRecord files, sound and damaged."""

import contextlib
import gzip
import itertools
import os
import random
import subprocess
import sys
import threading
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import tfcompat as tf
from tfcompat._records import framing
from tfcompat._records.reader import read_chunks

KINDS = ["", "GZIP", "ZLIB"]
COMPRESS = {"": bytes, "GZIP": gzip.compress, "ZLIB": zlib.compress}
SIZES = [0, 5, 600_000, 40_000, 40_000, 3, 33_000, *range(900)]
RECORDS = [random.Random(index).randbytes(size) for index, size in enumerate(SIZES)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données.tfrecord"


def write(path, records, options=None):
    with tf.io.TFRecordWriter(path, options) as writer:
        for record in records:
            writer.write(record)


def framed(records):
    return b"".join(framing.header(len(r)) + r + framing.checksum(r) for r in records)


def read(path, kind="", buffer_size=None):
    if buffer_size:
        return list(tf.data.TFRecordDataset(path, kind, buffer_size).as_numpy_iterator())
    return [record for chunk in read_chunks(path, kind) for record in chunk]


def read_to_error(path, kind=""):
    records = []
    with pytest.raises(tf.errors.DataLossError) as caught:
        for chunk in read_chunks(path, kind):
            records += chunk
    return records, caught.value.message


@pytest.fixture
def pipe(tmp_path):
    if not hasattr(os, "mkfifo"):
        pytest.skip("no named pipes")
    name = tmp_path / "pipe"
    os.mkfifo(name)

    def feed(data):
        threading.Thread(target=name.write_bytes, args=[data], daemon=True).start()
        return name

    return feed


@pytest.mark.parametrize("kind", KINDS)
def test_round_trip(path, kind):
    write(path, RECORDS, kind)
    stored = path.read_bytes()
    assert (zlib.decompress(stored, 47) if kind else stored) == framed(RECORDS)
    assert read(path, kind) == read(path, kind, 1) == RECORDS
    assert list(tf.python_io.tf_record_iterator(path, tf.io.TFRecordOptions(kind))) == RECORDS


@pytest.mark.parametrize("kind", KINDS)
def test_no_records(path, kind):
    write(path, [], kind)
    assert read(path, kind) == []


@pytest.mark.parametrize(
    "spell", [str, os.fsencode, lambda p: tf.constant(str(p)), "file://{}".format]
)
def test_ways_to_spell_a_path(path, spell):
    write(spell(path), ["é", bytearray(b"x")])
    assert read(spell(path)) == ["é".encode(), b"x"]


def test_options_reach_zlib(path):
    def size(**options):
        write(path, [b"abc" * 5000], tf.io.TFRecordOptions(2, **options))
        assert read(path, "GZIP") == [b"abc" * 5000]
        return path.stat().st_size

    assert size(compression_level=0) > size(compression_strategy=zlib.Z_HUFFMAN_ONLY) > size()


def test_bad_options_leave_the_file_alone(path):
    path.write_bytes(b"precious")
    with pytest.raises(ValueError, match="compression_type"):
        tf.io.TFRecordWriter(path, "gzip")
    with pytest.raises(tf.errors.InvalidArgumentError, match="TFRecordOptions"):
        tf.io.TFRecordWriter(path, tf.io.TFRecordOptions("GZIP", compression_level=20))
    with pytest.raises(tf.errors.InvalidArgumentError, match='"GZIP"'):
        read(path, "gzip")
    assert path.read_bytes() == b"precious"


def test_writer_refuses_misuse(path):
    with tf.io.TFRecordWriter(path) as writer, pytest.raises(TypeError, match="SerializeToString"):
        writer.write(tf.train.Example())
    writer.close()
    for call in lambda: writer.write(b""), writer.flush:
        with pytest.raises(tf.errors.FailedPreconditionError, match="closed"):
            call()
    with pytest.raises(tf.errors.NotFoundError):
        tf.io.TFRecordWriter(path.parent / "missing" / "file")


def test_a_forgotten_writer_loses_nothing(path):
    tf.io.TFRecordWriter(path, "GZIP").write(b"collected")
    assert read(path, "GZIP") == [b"collected"]
    code = "import sys, tfcompat as tf; w = tf.io.TFRecordWriter(sys.argv[1]); w.write(b'at exit')"
    subprocess.run([sys.executable, "-c", code, path], check=True)
    assert read(path) == [b"at exit"]


def test_a_write_method_keeps_its_file_open(path):
    add = tf.io.TFRecordWriter(path).write
    add(b"one")
    add(record=b"two")
    for arguments, keywords in ((), {}), ((b"a", b"b"), {}), ((), {"data": b"a"}):
        with pytest.raises(TypeError):
            add(*arguments, **keywords)
    del add
    assert read(path) == [b"one", b"two"]


def test_a_subclass_may_override_write(path):
    class Shouting(tf.io.TFRecordWriter):
        def write(self, record):
            super().write(record.upper())

    with Shouting(path) as writer:
        for record in b"one", b"two", "three":
            writer.write(record)
    assert read(path) == [b"ONE", b"TWO", b"THREE"]


def test_closing_under_a_writing_thread_loses_no_accepted_record(path):
    writer, accepted, started = tf.io.TFRecordWriter(path), [], threading.Event()

    def keep_writing():
        with pytest.raises(tf.errors.FailedPreconditionError):
            for number in itertools.count():
                writer.write(record := b"%d" % number)
                accepted.append(record)
                started.set()

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(keep_writing)
        started.wait()
        writer.close()
        writing.result()
    assert read(path) == accepted


def test_threads_share_a_writer(path):
    records = [b"%d" % number * 50 for number in range(8000)]
    with tf.io.TFRecordWriter(path) as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda start: list(map(writer.write, records[start::4])), range(4)))
    assert sorted(read(path)) == sorted(records)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
@pytest.mark.parametrize("kind", KINDS)
def test_a_full_disk_raises_on_close(kind):
    with pytest.raises(tf.errors.ResourceExhaustedError, match="/dev/full"):
        write("/dev/full", [b"small"], kind)
    writer = tf.io.TFRecordWriter("/dev/full", kind)
    for call in lambda: writer.write(RECORDS[2]), writer.close:
        with pytest.raises(tf.errors.ResourceExhaustedError):
            call()


def test_an_interrupted_write_is_not_forgotten(path, monkeypatch):
    def interrupt(length):
        raise KeyboardInterrupt

    writer = tf.io.TFRecordWriter(path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(framing, "header", interrupt)
        writer.write(RECORDS[2])
    with pytest.raises(tf.errors.DataLossError, match="interrupted"):
        writer.close()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("number", [1, 2, 4, 500])
@pytest.mark.parametrize(("at", "what"), [(3, "length"), (13, "data")])
def test_a_wrong_byte_is_located(path, kind, number, at, what):
    records = RECORDS[: number + 2]
    data, offset = bytearray(framed(records)), len(framed(records[:number]))
    data[offset + at] ^= 4
    path.write_bytes(zlib.compress(data, 0) if kind == "ZLIB" else COMPRESS[kind](data))
    found, message = read_to_error(path, kind)
    assert found == records[:number]
    for fact in str(path), f"record {number},", f"byte offset {offset}", f"its {what} does not":
        assert fact in message


@pytest.mark.parametrize("number", [1, 2, 4, 500])
@pytest.mark.parametrize("lost", [1, 6])
def test_a_cut_record_is_located(path, number, lost):
    path.write_bytes(framed(RECORDS[: number + 1])[:-lost])
    found, message = read_to_error(path)
    assert found == RECORDS[:number]
    assert f"truncated record at {len(framed(found))} (record {number}," in message


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("", framed([b"a", b"b"])[:-6]),
        ("GZIP", gzip.compress(framed([b"a"]))[:-8]),
        ("GZIP", gzip.compress(framed([b"a"]))[:-1]),
        ("ZLIB", zlib.compress(framed([b"a"]))[:-2]),
    ],
    ids=["header", "gzip-trailer", "gzip-last-byte", "zlib-trailer"],
)
def test_a_cut_that_tensorflow_overlooks_is_data_loss(path, kind, data):
    path.write_bytes(data)
    records, message = read_to_error(path, kind)
    assert records == [b"a"] and f"{path}: truncated record" in message
    dataset = tf.data.TFRecordDataset([path, path], kind).ignore_errors()
    assert list(dataset.as_numpy_iterator()) == [b"a", b"a"]


def test_a_log_may_end_inside_a_header(path):
    whole = framed([tf.compat.v1.Event(step=step).SerializeToString() for step in (1, 2)])
    path.write_bytes(whole[: len(whole) // 2 + 5])
    events = tf.compat.v1.train.summary_iterator(path)
    assert [event.step for event in events] == [1]
    with path.open("ab") as file:
        file.write(whole[len(whole) // 2 + 5 :])
    assert [event.step for event in events] == [2]


@pytest.mark.parametrize(("kind", "given"), [(a, b) for a in KINDS for b in KINDS if a != b])
def test_a_wrong_compression_names_the_right_one(path, kind, given):
    write(path, [b"record"] * 3, kind)
    _, message = read_to_error(path, given)
    assert str(path) in message and f'compression_type="{kind}"' in message


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("data", [b"label,text\n1,hello\n", bytes(100)], ids=["text", "zeros"])
def test_another_format_is_suspected(path, kind, data):
    path.write_bytes(data)
    assert "Is this a TFRecord file?" in read_to_error(path, kind)[1]


@pytest.mark.parametrize("through_pipe", [False, True])
@pytest.mark.parametrize("damage", ["trailer", "block"])
def test_records_before_a_damaged_stream_are_delivered(path, pipe, through_pipe, damage):
    records, deflater = RECORDS[7:], zlib.compressobj(wbits=31)
    data = deflater.compress(framed(records)) + deflater.flush(zlib.Z_SYNC_FLUSH)
    data += deflater.flush()[:-8] + bytes(8) if damage == "trailer" else b"\xff" * 9
    path.write_bytes(data)
    found, message = read_to_error(pipe(data) if through_pipe else path, "GZIP")
    assert found == records and "does not inflate" in message


@pytest.mark.parametrize("kind", ["GZIP", "ZLIB"])
def test_concatenated_and_padded_streams(path, kind):
    data = framed(RECORDS[3:])
    members = data[:20], b"", data[20:90_000], data[90_000:]
    path.write_bytes(b"".join(map(COMPRESS[kind], members)) + bytes(100))
    assert read(path, kind) == RECORDS[3:]


@pytest.mark.parametrize("kind", KINDS)
def test_pipes(pipe, kind):
    assert read(pipe(COMPRESS[kind](framed(RECORDS))), kind) == RECORDS


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("length", [2**30, 2**40, 2**64 - 1])
def test_a_false_length_allocates_nothing(path, kind, length):
    path.write_bytes(COMPRESS[kind](framed([b"a"]) + framing.header(length) + bytes(100)))
    read_to_error(path, kind)  # Imports are not to be counted.
    tracemalloc.start()
    found, message = read_to_error(path, kind)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [b"a"] and peak < 8 << 20
    assert ("record_bytes" if kind and length > 2**31 else "truncated") in message


@pytest.mark.parametrize("size", [100, 50_000])
def test_the_limit_on_a_record(path, size):
    write(path, [bytes(size), bytes(size + 1)])
    with tf.limits.override(record_bytes=size):
        found, message = read_to_error(path)
    assert found == [bytes(size)] and f"record_bytes={size}" in message


def test_a_compressed_file_is_read_in_pieces(path):
    path.write_bytes(gzip.compress(framed([bytes(1000)] * 8000), 1))
    assert max(map(len, read_chunks(path, "GZIP"))) < 1000


@pytest.mark.parametrize("kind", KINDS)
def test_an_iterator_follows_a_writer(path, kind):
    with tf.io.TFRecordWriter(path, kind) as writer:
        records = tf.compat.v1.io.tf_record_iterator(path, kind)
        for record in RECORDS[:8]:
            with contextlib.suppress(*[tf.errors.DataLossError] * bool(kind)):  # It has no end yet.
                assert list(records) == []
            writer.write(record)
            writer.flush()
            assert next(records) == record


@pytest.mark.parametrize("size", [100, 50_000])
def test_an_iterator_waits_for_half_a_record(path, size):
    data = framed([b"a", bytes(size)])
    path.write_bytes(data[:-20])
    records = tf.compat.v1.io.tf_record_iterator(path)
    assert next(records) == b"a"
    with pytest.raises(tf.errors.DataLossError, match="truncated"):
        next(records)
    with path.open("ab") as file:
        file.write(data[-20:])
    assert list(records) == [bytes(size)]


def test_an_iterator_reopens_at_the_same_record(path):
    write(path, [b"a", b"b"])
    records = tf.compat.v1.io.tf_record_iterator(path)
    assert next(records) == b"a"
    records.close()
    assert list(records) == []
    write(path, [b"a", b"c"])
    records.reopen()
    assert list(records) == [b"c"]
