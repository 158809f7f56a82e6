import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tfcompat as tf
from tfcompat import _protos

LISTS = {int: "int64_list", float: "float_list", bytes: "bytes_list"}


def feature(values):
    return tf.train.Feature(**{LISTS[type(values[0])]: {"value": values}} if values else {})


def example(**features):
    return tf.train.Example(features={"feature": {k: feature(v) for k, v in features.items()}})


def sequence_example(context, lists):
    steps = {
        key: tf.train.FeatureList(feature=list(map(feature, values)))
        for key, values in lists.items()
    }
    return tf.train.SequenceExample(
        context=example(**context).features, feature_lists={"feature_list": steps}
    )


def paste(code):
    namespace = {}
    exec(code, namespace)
    return list(namespace["dataset"])


def test_examples(cli, write_records):
    png = b"\x89PNG\r\n\x1a\n" + bytes(2000)
    tensor = tf.io.serialize_tensor(np.ones((2, 3), np.uint8)).numpy()
    first = example(id=[1], xy=[0.5, 2.0], ids=list(range(9)), png=[png], t=[tensor], odd=[1])
    write_records("data", [first, example(id=[2], xy=[0.0, 0.0], ids=[], odd=[b"a"])], "GZIP")
    text = cli.text("show", "data", "-n", "1")
    assert text == (
        """\
TFRecords data (GZIP)
2 Example records, 2.2 kB

import tfcompat as tf

features = {
    "id": tf.io.FixedLenFeature([], tf.int64),
    "ids": tf.io.VarLenFeature(tf.int64),  # 0 to 9 values
    # "odd" is left out: it mixes int64 and string.
    "png": tf.io.VarLenFeature(tf.string),  # missing from 1 record
    "t": tf.io.VarLenFeature(tf.string),  # missing from 1 record
    "xy": tf.io.FixedLenFeature([2], tf.float32),
}
dataset = tf.data.TFRecordDataset("data", compression_type="GZIP")
dataset = dataset.map(lambda record: tf.io.parse_single_example(record, features))

Record 0
  id   [1]
  ids  [0, 1, 2, 3, 4, 5, ...] (9 values)
  odd  [1]
  png  [<PNG, 2.0 kB>]
  t    [<serialized uint8 tensor [2, 3]>]
  xy   [0.5, 2]
"""
    )
    parsed = paste(text[text.index("import") : text.index("Record 0")])
    assert [int(each["id"]) for each in parsed] == [1, 2]


def test_sequence_examples(cli, write_records):
    records = [
        sequence_example({"id": [1]}, {}),
        sequence_example({"id": [2]}, {"xy": [[1.0, 2.0], [3.0, 4.0]], "w": [[b"a"], []]}),
    ]
    report = cli.json("show", write_records("data", records))
    assert {key: each["spec"] for key, each in report["feature_lists"].items()} == {
        "w": "tf.io.VarLenFeature(tf.string)",
        "xy": "tf.io.FixedLenSequenceFeature([2], tf.float32, allow_missing=True)",
    }
    assert paste(report["code"])[1][1]["xy"].numpy().tolist() == [[1, 2], [3, 4]]
    assert "xy  2 steps: [1, 2], [3, 4]" in cli.text("show", "data")


KEYS = st.sampled_from(["a", "b", "\"'\\", "\n\x1b", "é😀"])
VALUES = st.sampled_from([[], [1], [1], [1, 2], [0.5], [b"x"]])
CONTEXTS = st.dictionaries(KEYS, VALUES, max_size=3)
FEATURE_LISTS = st.dictionaries(KEYS, st.lists(VALUES, max_size=2), max_size=2)


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(CONTEXTS, FEATURE_LISTS | st.none()), min_size=1, max_size=3))
def test_the_code_parses_any_file(cli, write_records, rows):
    records = [example(**c) if s is None else sequence_example(c, s) for c, s in rows]
    code = cli.json("show", write_records("data", [b"", *records][len(rows) % 2 :]))["code"]
    assert code.replace("\n", "").isprintable()
    assert len(paste(code)) == len(rows) + 1 - len(rows) % 2


def test_shards_are_one_dataset(cli, write_records):
    for name, compression in ("s0", ""), ("s1", "ZLIB"), ("s2", "ZLIB"):
        write_records(name, [example(a=[1] * len(compression) + [0])], compression)
    write_records("s3", [], "GZIP")
    report = cli.json("show", "s?")
    assert list(report["files"].values()) == ["", "ZLIB", "ZLIB", "GZIP"]
    assert report["count"] == len(paste(report["code"])) == 3


def test_the_last_record_counts_unless_there_is_a_limit(cli, write_records):
    write_records("data", [example(a=[1])] * 5 + [example(a=[1, 2]), b"\xff"])
    whole, start = cli.json("show", "data"), cli.json("show", "data", "--limit", "5")
    assert (whole["features"]["a"]["max_values"], whole["unparsed"]) == (2, 1)
    assert (start["features"]["a"]["max_values"], start["complete"]) == (1, False)
    assert "The first 5 Example records" in cli.text("show", "data", "--limit", "5")


def test_events(cli, write_records):
    events = [_protos.Event(wall_time=1, file_version="brain.Event:2")]
    for step, loss in (1, 0.5), (9, np.nan):
        scalar = {"tag": "rate", "tensor": tf.make_tensor_proto(0.25)}
        summary = {"value": [{"tag": "loss", "simple_value": loss}, scalar]}
        events.append(_protos.Event(wall_time=2, step=step, summary=summary))
    tags = cli.json("show", write_records("log", events))["tags"]
    assert (tags["loss"]["last_value"], tags["rate"]["last_value"]) == ("nan", 0.25)
    assert "loss  scalars  2      1 to 9  nan" in cli.text("show", "log")


@pytest.mark.parametrize(
    ("record", "name", "printed"),
    [
        (b"plain text", "bytes", '"plain text"'),
        (b"\xff\x1b", "bytes", "b'\\xff\\x1b'"),
        (tf.io.serialize_tensor([1, 2]).numpy(), "TensorProto", "int32 tensor [2]> [1, 2]"),
        (b"\x32\x07\x0a\x05\x0a\x03\x0a\x01m", "PredictionLog", 'model_spec { name: "m" }'),
    ],
)
def test_other_records(cli, write_records, record, name, printed):
    assert cli.json("show", write_records("data", [record]))["type"] == name
    assert printed in cli.text("show", "data")


def test_an_empty_file_has_no_records(cli, write_records):
    assert cli.json("show", write_records("data", []))["count"] == 0


def test_a_cut_file_is_shown_as_far_as_it_goes_and_fails(cli, write_records):
    write_records("data", [example(a=[1])] * 3)
    os.truncate("data", Path("data").stat().st_size - 1)
    result = cli.run("show", "data")
    assert (result.exit_code, "The first 2 Example records" in result.output) == (1, True)
    assert "truncated record" in result.output.splitlines()[-1]


def test_memory_does_not_grow_with_the_file(cli, write_records):
    cli.text("show", write_records("small", [example(a=[b"x"])]))
    write_records("data", [example(a=[bytes(20_000)]).SerializeToString()] * 1500)
    tracemalloc.start()
    try:
        assert "1,500 Example records, 30.0 MB" in cli.text("show", "data")
        assert tracemalloc.get_traced_memory()[1] < 8e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("has_context", [False, True])
def test_a_list_of_examples_is_not_a_sequence_example(cli, write_records, count, has_context):
    inner = tf.train.Example()
    inner.features.feature["a"].int64_list.value.append(1)
    field = bytes([inner.ByteSize()]) + inner.SerializeToString()
    write_records("data", [(b"\x0a" + field) * count + (b"\x12" + field) * has_context])
    assert cli.json("show", "data")["type"] == "bytes"


def test_every_record_is_held_to_the_type(cli, write_records):
    write_records("data", [tf.io.serialize_tensor([1]).numpy(), b"\x08\x01\x12\x00\x22\x01a"])
    assert "2 records, " in (text := cli.text("show", "data"))
    assert "Not parsable as TensorProto: 1 of them" in text
