"""Input past a limit is refused within a memory cap, and below it the cost grows linearly."""

import gzip
import io
import multiprocessing
import re
import struct
import sys
import time
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from tfcompat_conformance.wire import field, shape, tag, varint

import tfcompat as tf
from tfcompat._models import bundle, bundle_writer, table
from tfcompat._protos import BundleEntryProto, TensorProto
from tfcompat._records import framing

INVALID, LOST = tf.errors.InvalidArgumentError, tf.errors.DataLossError
SPARE_BYTES, CPU_SECONDS = 192 << 20, 20


@pytest.fixture(params=["c", "numpy"], autouse=True)
def backend(request, tmp_path, monkeypatch):
    if request.param == "c":
        pytest.importorskip("tfcompat_c", exc_type=ImportError)
    monkeypatch.chdir(tmp_path)
    with tf.backends.use(request.param):
        yield


def capped(job):
    """Run `job` in a child that has little memory to spare, and that dies if it loops."""
    if sys.platform != "linux":
        pytest.skip("RLIMIT_AS is enforced only on Linux")
    import resource

    def child():
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + SPARE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + CPU_SECONDS,) * 2)
        job()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode


def ones(*dims):
    return field(1, tf.float32.as_datatype_enum) + shape(dims) + field(5, struct.pack("<f", 1))


def words(count):
    return field(1, tf.string.as_datatype_enum) + shape([count]) + field(8, bytes(1000))


def groups(depth):
    return ones() + tag(30, 3) * depth + tag(30, 4) * depth


def variants(depth):
    inner = b""
    for _ in range(depth // 2):
        inner = field(15, field(3, inner))
    return ones() + inner


def nested(leaf, depth, width=1):
    for _ in range(depth):
        leaf = [leaf] * width
    return leaf


def cycle():
    loop = []
    loop += loop, loop
    return loop


def run_const(tensor):
    graph_def = tf.GraphDef()
    node = graph_def.node.add(name="c", op="Const")
    node.attr["dtype"].type = tf.float32.as_datatype_enum
    node.attr["value"].tensor.ParseFromString(tensor)
    with tf.Graph().as_default():
        tf.import_graph_def(graph_def, name="")
        return tf.Session().run("c:0")


def feed(value):
    with tf.Graph().as_default():
        placeholder = tf.placeholder(tf.int32)
        return tf.Session().run(placeholder, {placeholder: value})


def entry(value):
    return field(1, field(1, b"a") + field(2, value))


def zeros_feature(count):
    return field(3, field(1, bytes(count)))


def lopsided(count):
    """One Example of `count` values, and as many that are empty."""
    return [field(1, entry(zeros_feature(count))), *[b""] * count]


PADDED = {"a": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True)}


def pad_steps(count):
    record = field(2, entry(field(1, zeros_feature(1)) * count))
    return tf.io.parse_sequence_example([record, *[b""] * count], None, PADDED)


def parse_lopsided(count, kind):
    return tf.io.parse_example(lopsided(count), {"a": kind(tf.int64)})["a"]


def padded_batch(count):
    records = tf.data.Dataset.from_tensor_slices(lopsided(count))
    parsed = records.map(lambda record: tf.io.parse_single_example(record, PADDED))
    return list(parsed.padded_batch(count + 1))


def last_row(row):
    """A ragged tensor whose one value is in the row `row`."""
    feature = tf.io.RaggedFeature(tf.int64, "a", [tf.io.RaggedFeature.ValueRowIds("a")])
    record = field(1, entry(field(3, field(1, row))))
    return tf.io.parse_example([record], {"rows": feature})


def one_of(rows):
    return tf.SparseTensor([[0, 0]], [1], [rows, 1])


def animation(side):
    """A GIF of one square frame, then 400 that each draw one pixel."""
    file = io.BytesIO()
    pytest.importorskip("PIL.Image").new("P", (side, side)).save(file, "GIF")
    return file.getvalue()[:-1] + b",\0\0\0\0\1\0\1\0\0\2\2D\1\0" * 400 + b";"


def read(data, compression=""):
    Path("records").write_bytes(data)
    return sum(1 for _ in tf.data.TFRecordDataset("records", compression))


def framed(record):
    return framing.header(len(record)) + record + framing.checksum(record)


def bomb(start, compress=gzip.compress):
    """`start` and 8 GiB of zeros, in 8 MB."""
    return compress(start) + compress(bytes(1 << 20)) * (8 << 10)


def delimited(size, data=b""):
    return tf.io.parse_delimited(TensorProto, io.BytesIO(varint(size) + data))


def read_declared(dims, dtype=tf.float32, **fields):
    """Read a tensor from a checkpoint whose index was edited to declare `dims`."""
    bundle_writer.write_checkpoint("model", {"x": np.ones(2, np.float32)})
    entries = dict(table.Table(Path("model.index").read_bytes()).items())
    dims = tf.TensorShape(dims).as_proto()
    declared = BundleEntryProto(dtype=dtype.as_datatype_enum, shape=dims, **fields)
    Path("model.index").write_bytes(
        table.encode((entries | {b"x": declared.SerializeToString()}).items())
    )
    return bundle.Checkpoint("model")["x"]


def read_snappy_index(size):
    block = varint(size) + b"\0a" + b"\xfe\1\0" * 100
    block += b"\1" + framing.checksum(block + b"\1")
    handles = (b"\0" + varint(len(block) - 5)) * 2
    Path("model.index").write_bytes(block + handles.ljust(40, b"\0") + table.MAGIC)
    return bundle.Checkpoint("model")


def parse(serialized, dtype=tf.float32):
    return tf.io.parse_tensor(serialized, dtype)


def to_array(serialized):
    return tf.make_ndarray(TensorProto.FromString(serialized))


# The limit, the error, a job, a size that is just past a low limit, and one past the default.
LIMITED = {
    "numbers": ("fill_bytes", INVALID, lambda n: parse(ones(n)), 99, 2**28 + 2),
    "strings": ("fill_bytes", INVALID, lambda n: parse(words(n), tf.string), 3, 2**21),
    "make_ndarray": ("fill_bytes", ValueError, lambda n: to_array(ones(n, n)), 9, 2**20),
    "Const": ("fill_bytes", INVALID, lambda n: run_const(ones(n, n)), 9, 2**20),
    "padded feature": (
        "fill_bytes", INVALID, lambda n: tf.io.parse_example(lopsided(n), PADDED), 9, 2**14,
    ),
    "padded steps": ("fill_bytes", INVALID, pad_steps, 9, 2**14),
    "padded_batch": ("fill_bytes", INVALID, padded_batch, 9, 12_000),
    "to_dense": (
        "fill_bytes", INVALID,
        lambda n: tf.sparse.to_dense(parse_lopsided(n, tf.io.VarLenFeature)), 9, 2**14,
    ),
    "to_tensor": (
        "fill_bytes", INVALID,
        lambda n: parse_lopsided(n, tf.io.RaggedFeature).to_tensor(), 9, 2**14,
    ),
    "row ids": ("fill_bytes", INVALID, last_row, 40, 2**30),
    "ragged ranges": ("fill_bytes", INVALID, lambda n: tf.ragged.range([n]), 99, 2**30),
    "ragged gather": (
        "fill_bytes", INVALID, lambda n: tf.gather(tf.ragged.range([n]), [0] * n), 9, 2**14,
    ),
    "empty rows": (
        "fill_bytes", INVALID, lambda n: tf.sparse.fill_empty_rows(one_of(n), 0), 99, 2**40,
    ),
    "sparse sums": ("fill_bytes", INVALID, lambda n: tf.sparse.reduce_sum(one_of(n), 1), 99, 2**40),
    "set sizes": ("fill_bytes", INVALID, lambda n: tf.sets.size(one_of(n)), 99, 2**40),
    "crosses": ("fill_bytes", INVALID, lambda n: tf.ragged.cross([[["a", "b"]]] * n), 4, 70),
    "n-grams": (
        "fill_bytes", INVALID, lambda n: tf.strings.ngrams(["a"], n, pad_values="_"), 9, 2**20,
    ),
    "rewrites": (
        "fill_bytes", INVALID, lambda n: tf.strings.regex_replace("a" * n, "a", "b" * n), 20, 2**16,
    ),
    "widths": ("fill_bytes", INVALID, lambda n: tf.as_string([1, 2], width=n), 99, 2**30),
    "separators": (
        "fill_bytes", INVALID, lambda n: tf.strings.reduce_join([""] * n, None, False, "-" * n),
        20, 2**16,
    ),
    "GIF": ("fill_bytes", INVALID, lambda n: tf.io.decode_gif(animation(n)), 3, 2000),
    "shared numbers": ("fill_bytes", ValueError, lambda n: tf.constant(nested(1, n, 2)), 4, 31),
    "shared strings": ("fill_bytes", ValueError, lambda n: tf.constant(nested("a", n, 2)), 4, 31),
    "shared nothing": ("fill_bytes", ValueError, lambda n: tf.constant(nested([], n, 2)), 4, 31),
    "shared feed": ("fill_bytes", ValueError, lambda n: feed(nested(1, 3, n)), 3, 2000),
    "shared ragged": (
        "fill_bytes", ValueError, lambda n: tf.ragged.constant(nested(1, n, 2)), 4, 31,
    ),
    "dimensions": ("rank", INVALID, lambda n: parse(ones(*[1] * n)), 4, 10_000),
    "lists": ("rank", ValueError, lambda n: tf.constant(nested(1, n)), 4, 10_000),
    "ragged lists": ("rank", ValueError, lambda n: tf.ragged.constant(nested(1, n)), 4, 10_000),
    "groups": ("proto_depth", INVALID, lambda n: parse(groups(n)), 4, 1_000_000),
    "messages": ("proto_depth", INVALID, lambda n: parse(variants(n)), 4, 5000),
}  # fmt: skip
GROWING = {
    "range": tf.range,
    "eye": tf.eye,
    "linspace": lambda n: tf.linspace(0.0, 1.0, n),
    "meshgrid": lambda n: tf.meshgrid(*[tf.range(int(n**0.5) + 9)] * 2),
    "one_hot": lambda n: tf.one_hot([0], n),
    "pad": lambda n: tf.pad([1], [[0, n]]),
    "repeat": lambda n: tf.repeat([[1, 2]], [n], 0),
    "sequence_mask": lambda n: tf.sequence_mask([n, 0, 0, 0]),
    "scatter_nd": lambda n: tf.scatter_nd([[0]], [1], [n]),
    "dynamic_stitch": lambda n: tf.dynamic_stitch([[n]], [[1]]),
    "bincount": lambda n: tf.math.bincount([n]),
    "histogram": lambda n: tf.histogram_fixed_width([1], [0, 9], n),
    "confusion_matrix": lambda n: tf.math.confusion_matrix([n], [0]),
    "segment_sum": lambda n: tf.math.segment_sum([1], [n]),
    "diag": lambda n: tf.linalg.diag([1], k=n),
    "qr": lambda n: tf.linalg.qr(tf.ones([int(n**0.5) + 9, 1]), full_matrices=True),
    "rfft": lambda n: tf.signal.rfft([1.0], [n]),
    "frame": lambda n: tf.signal.frame(tf.ones([2 * (side := int(n**0.5) + 9)]), side, 1),
    "wav": lambda n: tf.audio.decode_wav(tf.audio.encode_wav([[0.0]], 8000), desired_samples=n),
}
LIMITED |= {name: ("fill_bytes", INVALID, job, 50, 2**30) for name, job in GROWING.items()}
LOW = {"fill_bytes": 100, "rank": 3, "proto_depth": 3, "record_bytes": 3}


@pytest.mark.parametrize("case", LIMITED)
def test_a_limit_is_adjustable_and_named(case):
    limit, error, job, size, _ = LIMITED[case]
    job(size)
    message = f"the limit {limit}={LOW[limit]}. If the input is trusted"
    with tf.limits.override(**{limit: LOW[limit]}), pytest.raises(error, match=re.escape(message)):
        job(size)


@pytest.mark.parametrize(
    "job",
    [
        pytest.param(lambda: read(framed(b"four")), id="plain"),
        pytest.param(lambda: read(framed(bytes(1 << 20))), id="long"),
        pytest.param(lambda: read(gzip.compress(framed(b"four")), "GZIP"), id="GZIP"),
        pytest.param(lambda: delimited(4, b"\x08\x01\x08\x01"), id="delimited"),
    ],
)
def test_the_record_limit_is_adjustable_and_named(job):
    job()
    with tf.limits.override(record_bytes=3), pytest.raises(LOST, match="limit record_bytes=3"):
        job()


def test_limits_are_exact():
    with tf.limits.override(fill_bytes=96, rank=3, proto_depth=3, record_bytes=4):
        assert parse(ones(25)).shape == [25]
        assert tf.constant(nested(1, 3)).shape == [1, 1, 1]
        assert tf.constant([[1, 2, 3]] * 5).shape == [5, 3]
        assert parse(groups(3)).shape == []
        assert read(framed(b"four")) == 1
        with pytest.raises(INVALID, match="add 100 bytes"):
            parse(ones(26))
        with pytest.raises(ValueError, match="add 120 bytes"):
            tf.constant([[1, 2, 3]] * 6)


def test_rows_that_are_really_there_gain_nothing():
    rows = np.arange(600).reshape(10, 20, 3).tolist()
    with tf.limits.override(fill_bytes=0):
        assert tf.constant(rows).numpy().tolist() == rows
        assert tf.ragged.constant(rows).to_list() == rows


@pytest.mark.parametrize(
    ("limits", "error"),
    [({"rank": 65}, ValueError), ({"fill_bytes": -1}, ValueError), ({"depth": 1}, TypeError)],
)
def test_a_bad_update_changes_nothing(limits, error):
    before = tf.limits.get()
    with pytest.raises(error):
        tf.limits.update(record_bytes=5, **limits)
    assert tf.limits.get() == before


def refuses(error, message, job, *arguments):
    def check():
        with pytest.raises(error, match=message):
            job(*arguments)

    return capped(check) == 0


@pytest.mark.slow
def test_the_cap_holds():
    assert refuses(MemoryError, None, np.empty, SPARE_BYTES * 2, np.uint8)
    assert not refuses(MemoryError, None, np.empty, SPARE_BYTES // 2, np.uint8)


@pytest.mark.slow
@pytest.mark.parametrize("case", LIMITED)
def test_input_past_a_default_limit_is_refused_under_the_cap(case):
    limit, error, job, small, size = LIMITED[case]
    job(small)
    assert refuses(error, f"the limit {limit}=", job, size)


@pytest.mark.slow
@pytest.mark.parametrize(
    "convert",
    [
        tf.constant,
        tf.make_tensor_proto,
        tf.io.serialize_tensor,
        tf.ragged.constant,
        tf.stack,
        tf.data.Dataset.from_tensor_slices,
        feed,
    ],
)
def test_cyclic_and_shared_lists_are_refused_under_the_cap(convert):
    assert refuses(ValueError, "contains itself", convert, cycle())
    assert refuses(ValueError, "same rows many times", convert, nested(1, 31, 2))


FALSE_CLAIMS = {
    "record": ("file has only", lambda: read(framing.header(2**62) + bytes(24))),
    "record under the limit": ("file has only", lambda: read(framing.header(2**31) + bytes(24))),
    "compressed record": ("truncated", lambda: read(gzip.compress(framing.header(2**31)), "GZIP")),
    "GZIP bomb": ("limit record_bytes", lambda: read(bomb(framing.header(2**32)), "GZIP")),
    "ZLIB bomb": (
        "limit record_bytes", lambda: read(bomb(framing.header(2**32), zlib.compress), "ZLIB"),
    ),
    "bomb of no records": ("corrupted record", lambda: read(bomb(b""), "GZIP")),
    "delimited": ("Truncated message", lambda: delimited(2**31 - 1, bytes(99))),
    "delimited, past protobuf's limit": ("2 GiB", lambda: delimited(2**40)),
    "checkpoint shape": ("cannot hold", lambda: read_declared([2**40], size=8)),
    "checkpoint size": ("truncated", lambda: read_declared([2**40], size=2**42)),
    "checkpoint strings": ("cannot hold", lambda: read_declared([2**40], tf.string, size=8)),
    "checkpoint slices": ("missing", lambda: read_declared([2**40], slices=[{"extent": [{}]}])),
    "checkpoint rank": ("limit rank", lambda: read_declared([1] * 200, size=4)),
    "Snappy block": ("claims to hold", lambda: read_snappy_index(2**32 - 1)),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("message", "job"), FALSE_CLAIMS.values(), ids=FALSE_CLAIMS)
def test_false_claims_and_bombs_are_refused_under_the_cap(message, job):
    assert refuses(LOST, message, job)


@pytest.mark.slow
def test_a_compressed_file_larger_than_the_cap_streams():
    def check():
        member = gzip.compress(framed(bytes(1 << 16)) * 16)
        assert read(member * 400, "GZIP") == 6400

    assert capped(check) == 0


def checkpoint_of(count):
    bundle_writer.write_checkpoint(f"{count}", {f"v{i}": np.ones(2) for i in range(count)})
    return f"{count}"


VARIABLE = {"a": tf.io.VarLenFeature(tf.int64)}
# How to make an input of a size, and the job.
SCALED = {
    "unpacked values": (lambda n: ones(n) + (tag(5, 5) + bytes(4)) * n, parse),
    "strings": (lambda n: words(n) + field(8, b"word") * n, lambda x: parse(x, tf.string)),
    "unknown fields": (lambda n: ones() + groups(50) * (n // 50), parse),
    "lists": (lambda n: [[str(i), "b"] for i in range(n)], tf.constant),
    "records": (lambda n: framed(bytes(100)) * n, read),
    "one long record": (lambda n: gzip.compress(framed(bytes(n << 10))), lambda x: read(x, "GZIP")),
    "gzip members": (lambda n: gzip.compress(framed(b"a")) * n, lambda x: read(x, "GZIP")),
    "Examples": (lambda n: lopsided(3)[:1] * n, lambda x: tf.io.parse_example(x, VARIABLE)),
    "repeated keys": (lambda n: lopsided(3)[0] * n, lambda x: tf.io.parse_example(x, VARIABLE)),
    "steps": (
        lambda n: [field(2, entry(field(1, zeros_feature(2)) * n))],
        lambda x: tf.io.parse_sequence_example(x, None, VARIABLE),
    ),
    "checkpoint": (lambda n: checkpoint_of(n // 20), lambda x: dict(bundle.Checkpoint(x))),
}


def cost(job, argument):
    """How many calls and returns the job takes, and its peak of Python's and NumPy's memory."""
    events = 0

    def count(*_):
        nonlocal events
        events += 1

    tracemalloc.start()
    sys.setprofile(count)
    try:
        job(argument)
        return events, tracemalloc.get_traced_memory()[1]
    finally:
        sys.setprofile(None)
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize(("make", "job"), SCALED.values(), ids=SCALED)
def test_ten_times_the_input_costs_ten_times_as_much(make, job):
    usual, large = make(1000), make(10_000)
    job(usual)  # Imports and caches.
    (calls, peak), (more_calls, higher_peak) = cost(job, usual), cost(job, large)
    assert more_calls <= 11 * calls
    assert higher_peak <= 13 * peak  # Lists and buffers grow in steps.
