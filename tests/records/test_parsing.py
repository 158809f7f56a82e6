"""tf.io.parse_example and its kin. tests/live compares them with TensorFlow's at large."""

import pickle

import numpy as np
import pytest

import tfcompat as tf
from tfcompat.io import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    SparseFeature,
    VarLenFeature,
)


def feature(values):
    kinds = {bytes: "bytes_list", float: "float_list", int: "int64_list"}
    return tf.train.Feature(**{kinds[type(values[0]) if values else int]: {"value": values}})


def example(**features):
    stored = {key: feature(values) for key, values in features.items()}
    return tf.train.Example(features={"feature": stored}).SerializeToString()


def sequence(**lists):
    stored = {
        key: tf.train.FeatureList(feature=list(map(feature, steps))) for key, steps in lists.items()
    }
    return tf.train.SequenceExample(feature_lists={"feature_list": stored}).SerializeToString()


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "dense_shape"):
        return tuple(map(plain, (value.indices, value.values, value.dense_shape)))
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    return value.to_list() if hasattr(value, "to_list") else np.asarray(value).tolist()


@pytest.fixture(params=["eager", "graph"])
def run(request):
    """Calls a parsing function, eagerly or on a placeholder, and returns lists."""

    def in_graph(function, serialized, *features):
        with tf.Graph().as_default(), tf.Session() as session:
            fed = tf.placeholder(tf.string, [None] if isinstance(serialized, list) else [])
            return session.run(function(fed, *features), {fed: serialized})

    if request.param == "graph":
        return lambda *arguments: plain(in_graph(*arguments))
    return lambda function, *arguments: plain(function(*arguments))


RECORDS = [example(a=[1, 2, 3, 4], s=[b"x"]), b"", example(a=[5, 6], s=[b"y", b"z"])]


@pytest.mark.parametrize(
    ("key", "declared", "batch", "last"),
    [
        ("f", FixedLenFeature([1, 2], tf.float32, [1, 2]), [[[1, 2]]] * 3, [[1, 2]]),
        (
            "s",
            VarLenFeature(tf.string),
            ([[0, 0], [2, 0], [2, 1]], [b"x", b"y", b"z"], [3, 2]),
            ([[0], [1]], [b"y", b"z"], [2]),
        ),
        (
            "a",
            FixedLenSequenceFeature([2], tf.int64, True, -1),
            [[[1, 2], [3, 4]], [[-1, -1], [-1, -1]], [[5, 6], [-1, -1]]],
            [[5, 6]],
        ),
        (
            "s",
            FixedLenSequenceFeature([], tf.string, True),
            [[b"x", b""], [b"", b""], [b"y", b"z"]],
            [b"y", b"z"],
        ),
        ("b", RaggedFeature(tf.int64, "a"), [[1, 2, 3, 4], [], [5, 6]], [5, 6]),
    ],
)
def test_each_declaration(run, key, declared, batch, last):
    assert run(tf.io.parse_example, RECORDS, {key: declared}) == {key: batch}
    assert run(tf.io.parse_single_example, RECORDS[-1], {key: declared}) == {key: last}
    assert pickle.loads(pickle.dumps(declared)) == declared


def test_defaults_fill_only_the_gaps(run):
    records = [example(s=[b"a\0"]), b"", example(s=[b"b"])]
    features = {"s": FixedLenFeature([], tf.string, b"none\0")}
    assert run(tf.io.parse_example, records, features) == {"s": [b"a\0", b"none\0", b"b"]}


def test_padding_keeps_its_trailing_zero_bytes(run):
    features = {"s": FixedLenSequenceFeature([], tf.string, True, b"\0")}
    assert run(tf.io.parse_example, RECORDS[:2], features) == {"s": [[b"x"], [b"\0"]]}


def test_sparse_features_are_sorted(run):
    records = [b"", example(i=[7, 2], j=[0, 3], v=[0.5, 1.5])]
    features = {"x": SparseFeature(["i", "j"], "v", tf.float32, [10, 4])}
    expected = [[1, 2, 3], [1, 7, 0]], [1.5, 0.5], [2, 10, 4]
    assert run(tf.io.parse_example, records, features) == {"x": expected}


@pytest.mark.parametrize(
    ("kind", "stored", "none"),
    [
        (RaggedFeature.RowSplits, [0, 1, 1, 3], [0]),
        (RaggedFeature.RowLengths, [1, 0, 2], []),
        (RaggedFeature.RowStarts, [0, 1, 1], []),
        (RaggedFeature.RowLimits, [1, 1, 3], []),
        (RaggedFeature.ValueRowIds, [0, 2, 2], []),
    ],
)
def test_partitions(run, kind, stored, none):
    partitions = [kind("p"), RaggedFeature.UniformRowLength(2)]
    features = {"v": RaggedFeature(tf.int64, partitions=partitions, validate=True)}
    values, rows = [1, 2, 3, 4, 5, 6], [[[1, 2]], [], [[3, 4], [5, 6]]]
    record, steps = example(v=values, p=stored), sequence(v=[[], values], p=[none, stored])
    batch = [record, example(p=none), record]
    assert run(tf.io.parse_single_example, record, features) == {"v": rows}
    assert run(tf.io.parse_example, batch, features) == {"v": [rows, [], rows]}
    assert run(tf.io.parse_sequence_example, [steps], None, features)[1] == {"v": [[[], rows]]}


def test_a_partition_must_fit_its_own_record(run):
    features = {"v": RaggedFeature(tf.int64, None, [RaggedFeature.RowLengths("p")], validate=True)}
    records = [example(v=[1, 2], p=[1]), example(v=[3], p=[2])]
    with pytest.raises(tf.errors.InvalidArgumentError, match="not aligned"):
        run(tf.io.parse_example, records, features)


def test_sequence_examples(run):
    steps = [[1, 2], [3, 4]]
    records = [example(n=[7]) + sequence(d=steps, s=[[], [5]], r=steps), b""]
    context = {"n": FixedLenFeature([], tf.int64, 0)}
    lists = {
        "d": FixedLenSequenceFeature([2], tf.int64, allow_missing=True),
        "s": VarLenFeature(tf.int64),
        "r": RaggedFeature(tf.int64),
    }
    assert run(tf.io.parse_sequence_example, records, context, lists) == (
        {"n": [7, 0]},
        {"d": [steps, [[0, 0], [0, 0]]], "s": ([[0, 1, 0]], [5], [2, 2, 1]), "r": [steps, []]},
        {"d": [2, 0]},
    )
    assert run(tf.io.parse_single_sequence_example, records[0], context, lists) == (
        {"n": 7},
        {"d": steps, "s": ([[1, 0]], [5], [2, 1]), "r": steps},
    )


@pytest.mark.parametrize(
    ("record", "declared", "facts"),
    [
        (example(k=[1.0]), VarLenFeature(tf.int64), "'k'.*as int64.*float_list"),
        (example(k=[1, 2, 3]), FixedLenFeature([2], tf.int64), r"'k'.*shape \[2\].*holds 3"),
        (example(k=[]), FixedLenFeature([2], tf.int64, [0, 0]), "'k'.*needs 2.*holds 0"),
        (example(k=[1]), FixedLenSequenceFeature([2], tf.int64, True), "multiple of 2.*holds 1"),
        (b"", FixedLenFeature([2], tf.int64), "'k'.*required.*default_value"),
        (b"\xff{record}", VarLenFeature(tf.int64), r"not a serialized Example.*\\xff\{record\}"),
    ],
)
def test_errors_say_what_was_declared_and_what_was_found(record, declared, facts):
    with pytest.raises(tf.errors.InvalidArgumentError, match=facts) as caught:
        tf.io.parse_example([example(k=[1, 2]), record], {"k": declared}, ["good", "bad"])
    assert "record 1 of the batch (bad)" in caught.value.message


def test_errors_in_feature_lists():
    lists = {"k": FixedLenSequenceFeature([2], tf.int64)}
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"step 1 of record 1 .* holds 1"):
        tf.io.parse_sequence_example([sequence(k=[[1, 2]]), sequence(k=[[1, 2], [3]])], {}, lists)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"'k'.*allow_missing"):
        tf.io.parse_single_sequence_example(b"", {}, lists)


@pytest.mark.parametrize(
    ("features", "error", "message"),
    [
        ({}, ValueError, "at least one"),
        ({"k": tf.int64}, ValueError, "Unsupported"),
        ({"k": FixedLenFeature([None], tf.int64)}, ValueError, "FixedLenSequenceFeature"),
        ({"k": FixedLenSequenceFeature([], tf.int64)}, ValueError, "allow_missing"),
        ({"k": VarLenFeature(tf.int32)}, tf.errors.InvalidArgumentError, "tf.cast"),
        ({"k": FixedLenFeature([2], tf.int64, 0)}, tf.errors.InvalidArgumentError, "broadcast"),
        ({"k": VarLenFeature(tf.int64), "r": RaggedFeature(tf.int64, "k")}, ValueError, "only one"),
    ],
)
def test_bad_declarations(features, error, message):
    with pytest.raises(error, match=message):
        tf.io.parse_single_example(b"", features)


def test_padding_is_limited():
    records = [example(k=[0] * 100), *[b""] * 100]
    with tf.limits.override(fill_bytes=1000), pytest.raises(tf.errors.OpError, match="fill_bytes"):
        tf.io.parse_example(records, {"k": FixedLenSequenceFeature([], tf.int64, True)})


def test_one_record_means_a_scalar():
    features = {"k": VarLenFeature(tf.int64)}
    with pytest.raises(ValueError, match="parse_example"):
        tf.io.parse_single_example([b""], features)
    with tf.Graph().as_default(), tf.Session() as session:
        fed = tf.placeholder(tf.string)
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(tf.io.parse_single_example(fed, features), {fed: [b""]})


def test_a_node_follows_keys_that_are_fed():
    with tf.Graph().as_default(), tf.Session() as session:
        parsed = tf.io.parse_single_example(example(a=[1], b=[2]), {"a": RaggedFeature(tf.int64)})
        keys = parsed["a"].op.inputs[4]
        assert [session.run(parsed["a"], {keys: [key]})[0] for key in "aba"] == [1, 2, 1]


def test_tensorflow_1_takes_the_name_third():
    with tf.Graph().as_default():
        for index, module in enumerate([tf, tf.compat.v1, tf.compat.v1.io]):
            features = {"k": module.FixedLenFeature([], tf.int64)}
            assert module.parse_example([b""], features, f"n{index}")["k"].name.startswith("n")
    assert tf.compat.v1.io.gfile is tf.io.gfile
