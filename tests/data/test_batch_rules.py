"""A map that runs a block at a time gives what its function gives, eagerly, for each element."""

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._graph import executor

io = tf.io


def make_records(damage):
    random = np.random.default_rng(0)
    for index in range(60):
        example = tf.train.SequenceExample()  # Its context is also an Example.
        feature = example.context.feature
        odd = damage and index % 17 == 11
        feature["id"].int64_list.value.extend([index] * (1 + odd))
        feature["grid"].float_list.value.extend(random.random(6))
        feature["ids"].int64_list.value.extend(random.integers(0, 9, 2 * (index % 3)))
        feature["raw"].bytes_list.value.append(random.bytes(8 + odd))
        tensor = random.random((3, 2) if odd else (2, 3)).astype(np.float32)
        tensor = tensor.view(np.int32) if damage and index == 40 else tensor
        feature["tensor"].bytes_list.value.append(io.serialize_tensor(tensor).numpy())
        for step in range(1 + index % 4):
            example.feature_lists.feature_list["steps"].feature.add().int64_list.value.append(step)
        yield b"\xff" if damage and index == 30 else example.SerializeToString()


def one(record, key, feature):
    return io.parse_single_example(record, {key: feature})[key]


def grid(record):
    return one(record, "grid", io.FixedLenFeature([2, 3], tf.float32))


def number(record):
    return one(record, "id", io.FixedLenFeature([], tf.int64))


def string(record, key):
    return one(record, key, io.FixedLenFeature([], tf.string))


WITH_RULES = {
    "sparse": lambda r: one(r, "ids", io.VarLenFeature(tf.int64)),
    "to_dense": lambda r: tf.sparse.to_dense(one(r, "ids", io.VarLenFeature(tf.int64))),
    "ragged": lambda r: one(r, "ids", io.RaggedFeature(tf.int64)),
    "unpadded": lambda r: one(r, "ids", io.FixedLenSequenceFeature([2], tf.int64, True)),
    "default": lambda r: one(r, "absent", io.FixedLenFeature([2], tf.int64, [4, 5])),
    "sequence": lambda r: io.parse_single_sequence_example(
        r,
        {"ids": io.VarLenFeature(tf.int64)},
        {"steps": io.FixedLenSequenceFeature([], tf.int64)},
    ),
    "tensor": lambda r: io.parse_tensor(string(r, "tensor"), tf.float32),
    "raw": lambda r: tf.reshape(io.decode_raw(string(r, "raw"), tf.int16), [2, -1]),
    "broadcast": lambda r: grid(r) * tf.cast(number(r), tf.float32) + [[[1.0]], [[2.0]]],
    "one_hot": lambda r: tf.one_hot(number(r) % 5, 4),
    "text": lambda r: tf.strings.length(tf.strings.as_string(number(r))),
    "csv": lambda r: io.decode_csv(
        tf.strings.regex_replace(tf.strings.as_string(number(r)), "$", ",a,"), [0, "", 1.5]
    ),
    "select": lambda r: tf.where(grid(r) > 0.5, grid(r), 0.0),
    "shapes": lambda r: (tf.shape(grid(r)), tf.squeeze(tf.expand_dims(grid(r), 0)), tf.constant(1)),
    "moves": lambda r: tf.concat([tf.transpose(grid(r))[::-1, 1], [9.0]], 0),
    "stack": lambda r: tuple(tf.unstack(tf.stack([number(r), 7]))),
}
LOOPED = {
    "reduce": lambda r: tf.reduce_sum(grid(r), 0),
    "gather": lambda r: tf.gather(grid(r), number(r) % 3),
    "unlike": lambda r: (number(r) + tf.range(number(r) % 3 + 2)) == [1, 2],
    "divide": lambda r: 100 // (number(r) % 7),
}


def describe(call):
    try:
        parts = tf.nest.flatten(call(), expand_composites=True)
    except tf.errors.OpError as error:
        return type(error), error.message
    return [(part.dtype, part.shape, np.asarray(part).tolist()) for part in parts]


@pytest.mark.parametrize("damage", [False, True])
@pytest.mark.parametrize("name", [*WITH_RULES, *LOOPED])
def test_blocks_agree_with_single_elements(name, damage):
    function, records = {**WITH_RULES, **LOOPED}[name], list(make_records(damage))
    iterator = iter(tf.data.Dataset.from_tensor_slices(records).map(function))
    for record in records:
        assert describe(iterator.get_next) == describe(lambda r=record: function(tf.constant(r)))
    assert next(iterator, None) is None


@pytest.mark.parametrize("name", WITH_RULES)
def test_rules_leave_nothing_to_the_loop(name, monkeypatch):
    monkeypatch.setattr(executor, "one_by_one", lambda *_: pytest.fail("an op looped"))
    dataset = tf.data.Dataset.from_tensor_slices(list(make_records(False)))
    assert len(list(dataset.map(WITH_RULES[name]))) == 60


def test_parsed_batches_are_the_callers_own():
    def parse(records):
        absent = io.FixedLenFeature([], tf.int64, 4)
        parsed = io.parse_example(records, {"id": absent, "absent": absent})
        return parsed["absent"], parsed["id"]

    batches = tf.data.Dataset.from_tensor_slices(list(make_records(False))).batch(1).map(parse)
    for dataset in batches, batches.cache().repeat(2):
        for index, (absent, ids) in enumerate(dataset.as_numpy_iterator()):
            assert (absent[0], ids[0]) == (4, index % 60)
            absent[0] = ids[0] = -1


def test_earlier_batches_come_before_an_error_through_several_maps():
    records = tf.data.Dataset.from_tensor_slices(list(make_records(True)))
    batches = records.map(number).map(lambda x: x + 1).batch(5)
    iterator = batches.as_numpy_iterator()
    assert [next(iterator)[0] for _ in range(2)] == [1, 6]
    with pytest.raises(tf.errors.InvalidArgumentError, match="id"):
        next(iterator)
    firsts = [batch[0] for batch in batches.ignore_errors().as_numpy_iterator()]
    assert firsts == [1, 6, 16, 21, 36, 41, 51, 56]
