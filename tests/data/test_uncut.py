"""Records that reach the parser in their read buffers behave as those in memory do."""

import gc
import random
import tracemalloc

import numpy as np
import pytest

import tfcompat as tf
from tfcompat.backends._selection import kernels

Dataset = tf.data.Dataset
FEATURES = {
    "number": tf.io.FixedLenFeature([], tf.int64),
    "words": tf.io.FixedLenSequenceFeature([], tf.string, allow_missing=True),
    "ids": tf.io.VarLenFeature(tf.int64),
}


def example(number, size=0):
    message = tf.train.Example()
    features = message.features.feature
    features["number"].int64_list.value.append(number)
    features["ids"].int64_list.value.extend(range(number % 4))
    features["words"].bytes_list.value.extend([b"w%d" % number] * (number % 3))
    features["unread"].bytes_list.value.append(bytes(size))
    return message.SerializeToString()


def parse(records):
    return tf.io.parse_example(records, FEATURES)


def write(path, records):
    with tf.io.TFRecordWriter(path) as writer:
        for record in records:
            writer.write(record)
    return path


def outcomes(dataset):
    """Each element, or its error."""
    found, elements = [], iter(dataset)
    while True:
        try:
            parts = tf.nest.flatten(next(elements), expand_composites=True)
            found.append([np.asarray(part).tolist() for part in parts])
        except StopIteration:
            return found
        except tf.errors.InvalidArgumentError as error:
            found.append(error.message)


BEFORE = [
    lambda d: d.skip(7),
    lambda d: d.take(150),
    lambda d: d.shard(3, 1),
    lambda d: d.repeat(2),
    lambda d: d.cache(),
    lambda d: d.prefetch(2),
    lambda d: d.shuffle(20, seed=1, reshuffle_each_iteration=False),
    lambda d: d.filter(lambda record: tf.strings.length(record) > 0),
    lambda d: d.batch(6).unbatch(),
    lambda d: Dataset.range(2).interleave(lambda _: d, 2, 5),
]
ENDS = [
    lambda d: d.batch(50),
    lambda d: d.batch(50).map(parse),
    lambda d: d.batch(9, drop_remainder=True).prefetch(1).map(parse, tf.data.AUTOTUNE),
    lambda d: d.batch(4).batch(3, drop_remainder=True),
    lambda d: d.batch(8).map(lambda records: (records, parse(records))),
    lambda d: d.batch(8).map(lambda records: tf.io.parse_example(records, FEATURES, records)),
    lambda d: d.batch(8).filter(lambda records: parse(records)["number"][0] % 2 == 0),
    lambda d: d.map(parse),
    lambda d: d.map(lambda record: parse(record)["number"]).batch(16),
    lambda d: d.map(lambda record: tf.io.parse_single_example(record, FEATURES, "name")),
    lambda d: Dataset.zip(d, d.map(parse)),
]


@pytest.mark.parametrize("end", range(len(ENDS)))
def test_a_file_gives_what_its_records_in_memory_give(tmp_path, end):
    rng = random.Random(end)
    records = [example(n, 40_000 if n in (60, 61) else rng.randrange(200)) for n in range(200)]
    records[rng.randrange(200)] = b"not an Example"
    path = write(tmp_path / "file", records)
    for steps in [], *(rng.sample(BEFORE, 2) for _ in range(4)):
        pair = tf.data.TFRecordDataset(path, buffer_size=4096), Dataset.from_tensor_slices(records)
        for step in *steps, ENDS[end]:
            pair = list(map(step, pair))
        assert outcomes(pair[0]) == outcomes(pair[1])


def test_parsed_records_are_never_cut_out(tmp_path, monkeypatch):
    records = tf.data.TFRecordDataset(write(tmp_path / "file", map(example, range(100))))
    monkeypatch.setattr(kernels(), "cut_spans", lambda spans: pytest.fail("they were cut"))
    assert [len(batch["number"]) for batch in records.batch(50).map(parse)] == [50, 50]
    assert [each["number"] for each in records.map(parse).as_numpy_iterator()] == list(range(100))


def test_a_backend_without_spans_still_parses_every_record(tmp_path, install_backend):
    install_backend(
        "negating",
        """
        @hookimpl(wrapper=True)
        def tfcompat_parse_examples():
            return [(-values, counts) for values, counts in (yield)]
        """,
    )
    records = tf.data.TFRecordDataset(write(tmp_path / "file", map(example, range(3))))
    numbers = records.batch(3).map(lambda r: tf.io.parse_example(r, {"number": FEATURES["number"]}))
    with tf.backends.use("negating"):
        assert next(numbers.as_numpy_iterator())["number"].tolist() == [0, -1, -2]


@pytest.mark.parametrize("few", [lambda d: d.take(2), lambda d: d.shard(250, 0)])
def test_a_few_records_do_not_keep_their_buffers(tmp_path, few):
    records = few(tf.data.TFRecordDataset(write(tmp_path / "file", [bytes(1000)] * 500)))
    batches = records.repeat(40).batch(80)
    gc.collect()
    tracemalloc.start()
    try:
        assert len(next(batches.as_numpy_iterator())) == 80
        assert tracemalloc.get_traced_memory()[1] < 5_000_000  # All 40 buffers would be 20 MB.
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "keep",
    [Dataset.cache, lambda d: d.window(8, 4).flat_map(lambda *x: Dataset.zip(x)), lambda d: d],
)
def test_parsed_batches_are_the_callers_own(tmp_path, keep):
    def twice(record):
        number = tf.io.parse_single_example(record, {"number": FEATURES["number"]})["number"]
        return number, number

    records = tf.data.TFRecordDataset(write(tmp_path / "file", map(example, range(300))))
    for function in twice, lambda record: twice(record)[:1]:
        dataset = keep(records.map(function)).batch(4)
        wanted = [batch[0].numpy().tolist() for batch in dataset]
        for _ in range(2):
            for batch, numbers in zip(dataset.as_numpy_iterator(), wanted, strict=True):
                for array in batch:
                    assert array.tolist() == numbers
                    array[:] = -1
