"""Dataset.save and load. tests/live exchanges their folders with TensorFlow."""

import collections

import pytest

import tfcompat as tf

Dataset = tf.data.Dataset
Pair = collections.namedtuple("Pair", "x y")
# Of `Dataset.range(4).snapshot()` in TensorFlow 2.22: the odd elements, each after its index.
SNAPPY = (
    b'\0\0\08x\4\x0e\0\t\1(\xc5\xe5i?\x08\t\x12\0"\x08\1\t\x11\x10\0\xa0\xbd\xdfT\xbe\x1e\0\0\3\r<'
    b"\x10\x11\xe1D\xe9\x0e\r\x0c\x19Z,\3\0\0\0\0\0\0\0\x11\xe1D\xe9"
)


def values(dataset):
    return [x.tolist() for x in dataset.as_numpy_iterator()]


@pytest.mark.parametrize("compression", [None, "GZIP", "SNAPPY"])
def test_every_kind_of_element_comes_back(tmp_path, compression):
    def element(x):
        ragged = tf.RaggedTensor.from_row_lengths(tf.range(x), [x, 0])
        sparse = tf.SparseTensor([[x]], [1.5], [9])
        return {"pair": Pair(ragged, sparse), "none": None, "text": tf.fill([40_000], "ab")}

    dataset = Dataset.range(3).map(element)
    dataset.save(tmp_path, compression)
    loaded = Dataset.load(tmp_path, compression=compression)
    assert len(loaded) == 3 and str(loaded.element_spec["pair"]) == str(
        dataset.element_spec["pair"]
    )
    *_, last = loaded
    assert last["pair"].x.to_list() == [[0, 1], []] and last["none"] is None
    assert last["pair"].y.indices.numpy().tolist() == [[2]] and last["text"][-1] == b"ab"


def test_shards_and_their_reader(tmp_path):
    Dataset.range(4).save(tmp_path, shard_func=lambda x: x % 2 * 7)
    assert sorted(each.name for each in tmp_path.glob("*/*.shard"))[1] == "00000007.shard"
    one_by_one = Dataset.load(tmp_path, reader_func=lambda shards: shards.flat_map(lambda x: x))
    assert values(one_by_one) == [0, 2, 1, 3]
    next(tmp_path.glob("*/00000007.shard/*")).unlink()
    with pytest.raises(tf.errors.FailedPreconditionError, match="4 elements, but has 2"):
        list(Dataset.load(tmp_path))


def test_a_failed_save_leaves_the_dataset_before_it(tmp_path):
    Dataset.range(2).save(tmp_path)
    before = sorted(tmp_path.iterdir())
    with pytest.raises(tf.errors.InvalidArgumentError):
        Dataset.from_tensor_slices(["1", "x"]).map(tf.strings.to_number).save(tmp_path)
    assert sorted(tmp_path.iterdir()) == before
    Dataset.load(tmp_path).map(lambda x: x + 5).save(tmp_path)
    assert values(Dataset.load(tmp_path)) == [5, 6]


def test_a_wrong_spec_or_compression_is_named(tmp_path):
    with pytest.raises(tf.errors.NotFoundError):
        Dataset.load(tmp_path)
    Dataset.range(2).save(tmp_path, "GZIP")
    with pytest.raises(tf.errors.DataLossError, match="GZIP"):
        list(Dataset.load(tmp_path))
    with pytest.raises(tf.errors.InvalidArgumentError, match="int64"):
        Dataset.load(tmp_path, tf.TensorSpec([], tf.int32), "GZIP")
    with pytest.raises(tf.errors.InvalidArgumentError, match="shape"):
        list(Dataset.load(tmp_path, tf.TensorSpec([2], tf.int64), "GZIP"))


def test_snappy_records_are_read_and_every_cut_is_noticed(tmp_path):
    (path := tmp_path / "records").write_bytes(SNAPPY * 2)
    records = tf.data.TFRecordDataset(path, "SNAPPY")
    assert values(records.map(lambda x: tf.io.parse_tensor(x, tf.int64))) == [1, 1, 3, 3] * 2
    for damaged in [SNAPPY[:size] for size in range(1, len(SNAPPY))] + [b"\0\0\0\2\xff\x7f"]:
        path.write_bytes(damaged)
        with pytest.raises(tf.errors.DataLossError):
            list(records)


def test_a_snapshot_is_read_until_its_pipeline_changes(tmp_path):
    (text := tmp_path / "text").write_text("a\nb")

    def build(number):
        entries = tf.lookup.KeyValueTensorInitializer(["a"], [number])
        table = tf.lookup.StaticHashTable(entries, 0)
        return tf.data.TextLineDataset(text).map(table.lookup).snapshot(tmp_path / "kept")

    assert values(build(1).take(1)) == [1] and not list(tmp_path.glob("kept/*/*"))
    assert values(build(1)) == [1, 0]
    text.write_text("b\na\na")
    assert (values(build(1)), values(build(2))) == ([1, 0], [0, 2, 2])
    assert build(1).fingerprint() == build(1).fingerprint() != build(2).fingerprint()
    next(iterator := build(2).as_numpy_iterator())
    (resumed := build(2).as_numpy_iterator()).restore(iterator.save())
    assert list(resumed) == [2, 2]
