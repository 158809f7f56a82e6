"""CSV files, caches in files, and datasets that write records."""

import contextlib
import gc
import gzip
import itertools
import os
import threading
from pathlib import Path

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._data import files

Dataset, experimental = tf.data.Dataset, tf.data.experimental


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(dataset):
    return [
        tf.nest.map_structure(lambda x: np.asarray(x, object).tolist(), element)
        for element in dataset.as_numpy_iterator()
    ]


@pytest.mark.parametrize("piece", [3, 4, 5, 1 << 10])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_csv_records_span_lines_only_inside_quotes(piece, end, mark, monkeypatch):
    monkeypatch.setattr(files, "_PIECE_BYTES", piece)
    Path("a.csv").write_bytes(mark + end.join([b'1,"a\r\n""b"",\n\nc",2', b"3,,4", b'5,"",6']))
    dataset = experimental.CsvDataset("a.csv", [0, "none", tf.float32])
    assert values(dataset) == [(1, b'a\r\n"b",\n\nc', 2), (3, b"none", 4), (5, b"none", 6)]


@pytest.mark.parametrize("text", [b"h\n1\n", b"h\n1,\n", b'h\n1,"2\n', b'h\n1,2"\n', b""])
def test_bad_csv_is_refused(text):
    Path("a.csv").write_bytes(text)
    with pytest.raises(tf.errors.InvalidArgumentError):
        list(experimental.CsvDataset("a.csv", [0, tf.string], header=True))


def test_csv_columns_are_chosen():
    Path("a.gz").write_bytes(gzip.compress(b"1;2;3\n"))
    for choice in {"select_cols": [0, 2]}, {"exclude_cols": [1]}:
        dataset = experimental.CsvDataset("a.gz", [0, 0], "GZIP", field_delim=";", **choice)
        assert values(dataset) == [(1, 3)]


def test_csv_names_and_dtypes_are_inferred():
    text = 'n,é,big,f,empty\r\n1,"x, y",3000000000,1,\r\n,z,1,2.5,\r\n'
    Path("a b.csv").write_bytes(text.encode("utf-8-sig"))
    options = {"label_name": "f", "num_epochs": 1, "shuffle": False}
    dataset = experimental.make_csv_dataset("*.csv", 2, **options)
    features = {"n": [1, 0], "é": [b"x, y", b"z"], "big": [3000000000, 1], "empty": [b"", b""]}
    assert values(dataset) == [(features, [1, 2.5])]
    dtypes = [spec.dtype.name for spec in dataset.element_spec[0].values()]
    assert dtypes == ["int32", "string", "int64", "string"]
    with pytest.raises(ValueError, match="label_name"):
        experimental.make_csv_dataset("*.csv", 2, select_columns=["n", 1], **options)


def test_a_file_cache_is_a_checkpoint_that_only_a_whole_pass_leaves():
    dataset = Dataset.range(3).map(lambda x: (tf.strings.as_string(x), tf.range(x)))
    expected = [(b"0", []), (b"1", [0]), (b"2", [0, 1])]
    assert values(dataset.cache("c").take(2)) == expected[:2]
    assert os.listdir() == []
    assert values(dataset.cache(Path("c"))) == expected
    assert tf.train.load_variable("c", "      2_1").tolist() == [0, 1]
    assert values(dataset.take(0).cache("c").repeat(2)) == expected * 2
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"c\.index is not a cache"):
        list(Dataset.range(3).cache("c"))


def test_shards_are_written_inside_a_pipeline():
    def write(key, window):
        name = tf.strings.join(["shard", tf.strings.as_string(key)])
        experimental.TFRecordWriter(name, "GZIP").write(window.map(tf.strings.as_string))
        return Dataset.from_tensors(name)

    names = values(Dataset.range(5).group_by_window(lambda x: x % 2, write, tf.int64.max))
    assert values(tf.data.TFRecordDataset(names, "GZIP")) == [b"0", b"2", b"4", b"1", b"3"]


def test_a_session_writes_records_and_is_fed_their_compression():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        kind = tf.compat.v1.placeholder(tf.string, [])
        write = experimental.TFRecordWriter("a", kind).write(Dataset.from_tensors("record"))
        iterator = tf.data.TFRecordDataset("a", kind).make_initializable_iterator()
        assert os.listdir() == []
        for op in write, iterator.initializer:
            session.run(op, {kind: "ZLIB"})
        assert session.run(iterator.get_next()) == b"record"


def test_batched_features_come_with_their_labels():
    with tf.io.TFRecordWriter("a.gz", "GZIP") as writer:
        for number in range(3):
            example = tf.train.Example()
            example.features.feature["x"].int64_list.value.append(number)
            writer.write(example.SerializeToString())
    features = {key: tf.io.FixedLenFeature([], tf.int64, 7) for key in "xy"}
    dataset = experimental.make_batched_features_dataset(
        "*.gz", 2, features, label_key="y", reader_args=["GZIP"], shuffle=False
    )
    assert values(dataset.take(2)) == [({"x": [0, 1]}, [7, 7]), ({"x": [2, 0]}, [7, 7])]


def test_an_empty_array_of_names_is_an_empty_dataset():
    assert values(tf.data.TFRecordDataset(np.array([]))) == []


def inferred(data, **options):
    Path("a.csv").write_bytes(data)
    (batch,) = values(experimental.make_csv_dataset("a.csv", 9, None, **options, **ONCE))
    return batch


ONCE = {"num_epochs": 1, "shuffle": False}


def test_empty_csv_rows_are_no_records():
    assert inferred(b"\nn\n1\n\n2\n \r\n\n") == {"n": [1, 2]}
    assert inferred(b"a,b\n1,x\n\n,\n2,\n,\n") == {"a": [1, 2], "b": [b"x", b""]}
    assert inferred(b"a,b\n\n,\n", column_defaults=[7, "-"]) == {"a": [7], "b": [b"-"]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (b"12345678901234567890", [b"12345678901234567890"]),
        (b"9007199254740993\n0.5", [b"9007199254740993", b"0.5"]),
        (b"16777217.0\n16777216.0", [16777217, 16777216]),
        (b"1_000\n2", [b"1_000", b"2"]),
    ],
)
def test_inference_keeps_ids_apart(fields, expected):
    assert inferred(b"id\n" + fields) == {"id": expected}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a;b\n1,5;2\n", "a.csv, line 1: .*field_delim=';'"),
        (b"a\tb\n", r"field_delim='\\t'"),
        (b"sep=;\na;b\n", "line 1 .*field_delim"),
        (b'a,b\n"x\ny",1\n\n2\n', "a.csv, line 5: Expected 2 fields"),
        (b"a,\xe9\n1,2\n", "line 1: .*not utf-8"),
    ],
)
def test_a_csv_error_names_the_line_and_the_cause(data, message):
    with pytest.raises(ValueError, match=message):
        inferred(data)


def test_a_bad_csv_row_fails_alone():
    Path("a.csv").write_bytes(b"1,2\n\n3,x\n5,6\n7,8,9\n")
    rows = experimental.CsvDataset("a.csv", [0], exclude_cols=[0])
    assert values(rows.ignore_errors()) == [(2,), (6,)]
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"a\.csv, line 3: .*'x'"):
        list(rows)


def test_text_loses_its_byte_order_mark(monkeypatch):
    monkeypatch.setattr(files, "_PIECE_BYTES", 2)
    Path("a.txt").write_bytes("the\r\n\ufeffcat".encode("utf-8-sig"))
    assert values(tf.data.TextLineDataset("a.txt")) == [b"the", "\ufeffcat".encode()]


def test_text_whose_lines_end_in_carriage_returns_alone():
    Path("a.txt").write_bytes(b"the\r\rcat\r")
    assert values(tf.data.TextLineDataset("a.txt")) == [b"the", b"", b"cat"]


@pytest.mark.parametrize("name", ["", "cache"])
def test_a_pass_with_an_error_is_not_cached(name):
    Path("a").write_text("1")
    dataset = tf.data.TextLineDataset(["b", "a"]).cache(name).prefetch(4)
    assert values(dataset.ignore_errors()) == [b"1"] and os.listdir() == ["a"]
    Path("b").write_text("0")
    assert values(dataset) == [b"0", b"1"]


def test_a_cache_has_one_live_writer():
    Path("c_0.lockfile").write_text("of a process that was killed")
    dataset = Dataset.counter().batch(1).cache("c").prefetch(1)
    next(first := iter(dataset))
    with pytest.raises(tf.errors.AlreadyExistsError, match="concurrent"):
        list(Dataset.range(2).cache("c"))
    with open("c_0.lockfile") as file, pytest.raises(BlockingIOError):
        fcntl = pytest.importorskip("fcntl")
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    del first
    assert values(Dataset.range(2).cache("c")) == [0, 1]


@pytest.mark.parametrize(
    "fail",
    [
        lambda d: d.map(tf.strings.to_number).prefetch(2),
        lambda d: d.map(lambda x: tf.numpy_function(int, [x], tf.int64)).batch(2).prefetch(2),
    ],
)
def test_a_failed_pass_ends_at_once(fail):
    ended = threading.Event()

    def words():
        try:
            yield from itertools.repeat("x")
        finally:
            ended.set()

    gc.disable()
    try:
        with contextlib.suppress(tf.errors.InvalidArgumentError):
            list(fail(Dataset.from_generator(words, tf.string, [])))
        assert ended.wait(5)
    finally:
        gc.enable()


def test_a_file_caches_ragged_tensors_but_no_datasets():
    rows = Dataset.range(3).map(tf.range).ragged_batch(3).cache("c")
    assert [batch.to_list() for batch in rows.repeat(2)] == [[[], [0], [0, 1]]] * 2
    with pytest.raises(NotImplementedError, match="nested"):
        Dataset.range(3).window(2).cache("d")
