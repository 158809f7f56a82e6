import pickle

import pytest

import tfcompat as tf
import tfcompat.compat.v1 as v1


def vocabulary(keys=("a", "b"), values=(1, 2)):
    entries = tf.lookup.KeyValueTensorInitializer(keys, values, value_dtype=tf.int64)
    return tf.lookup.StaticHashTable(entries, default_value=-1)


def test_dense_sparse_and_ragged_keys_are_looked_up():
    table = vocabulary()
    assert table[tf.constant([["b"], ["?"]])].numpy().tolist() == [[2], [-1]]
    assert table.lookup(tf.strings.split(["a b", ""])).to_list() == [[1, 2], []]
    assert table.lookup(tf.sparse.from_dense(["", "b"])).values.numpy().tolist() == [2]
    assert table.size().numpy() == 2
    with pytest.raises(TypeError, match="string"):
        table.lookup(tf.constant(1))


def test_bad_entries_are_refused():
    with pytest.raises(tf.errors.FailedPreconditionError, match="two values"):
        vocabulary(["a", "a"])
    with pytest.raises(tf.errors.InvalidArgumentError, match="one length"):
        vocabulary(["a"])


def test_a_table_serves_a_dataset_wherever_it_is_made():
    words, table = tf.data.Dataset.from_tensor_slices(["b", "x", "a"]), vocabulary()
    for numbers in words.map(table.lookup), words.map(lambda word: vocabulary().lookup(word)):
        assert list(pickle.loads(pickle.dumps(numbers)).as_numpy_iterator()) == [2, -1, 1]


def test_a_table_is_filled_in_each_session_and_when_its_model_is_loaded(tmp_path):
    with tf.Graph().as_default(), v1.Session() as session:
        words = v1.placeholder(tf.string, [None])
        numbers = vocabulary().lookup(words)
        with pytest.raises(tf.errors.FailedPreconditionError, match="tables_initializer"):
            session.run(numbers, {words: ["b"]})
        session.run(v1.tables_initializer())
        assert session.run(numbers, {words: ["b"]}).tolist() == [2]
        v1.saved_model.simple_save(
            session, tmp_path / "m", {"words": words}, {"numbers": numbers}, v1.tables_initializer()
        )
    serve = tf.saved_model.load(tmp_path / "m").signatures["serving_default"]
    assert serve(words=["a", "?"])["numbers"].numpy().tolist() == [1, -1]
