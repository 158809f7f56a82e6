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
    with pytest.raises(tf.errors.InvalidArgumentError, match="one for each key"):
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


def test_a_vocabulary_file_goes_with_its_model(tmp_path):
    (tmp_path / "words.txt").write_text("oak\nelm\n")
    with tf.Graph().as_default(), v1.Session() as session:
        lines = tf.lookup.TextFileInitializer(tmp_path / "words.txt", tf.string, -2, tf.int64, -1)
        words = v1.placeholder(tf.string, [None])
        ids = tf.lookup.StaticVocabularyTable(lines, 1).lookup(words)
        v1.saved_model.simple_save(
            session, tmp_path / "m", {"words": words}, {"ids": ids}, v1.tables_initializer()
        )
    (tmp_path / "words.txt").unlink()
    serve = tf.saved_model.load(tmp_path / "m").signatures["serving_default"]
    assert serve(words=["elm", "?"])["ids"].numpy().tolist() == [1, 2]


def test_a_byte_order_mark_in_a_vocabulary_is_named(tmp_path):
    (tmp_path / "words.txt").write_text("oak\n", "utf-8-sig")
    lines = tf.lookup.TextFileInitializer(tmp_path / "words.txt", tf.string, -2, tf.int64, -1)
    with pytest.warns(RuntimeWarning, match="byte order mark"):
        table = tf.lookup.StaticHashTable(lines, -1)
    assert table.lookup(["\ufeffoak"]).numpy().tolist() == [0]


@pytest.mark.parametrize("reserved", [(), ("", "$", 4)])
def test_a_mutable_table_is_restored_from_what_it_stores(reserved):
    kind = getattr(tf.lookup.experimental, "DenseHashTable" if reserved else "MutableHashTable")
    table, other = (kind(tf.string, tf.int64, -1, *reserved) for _ in range(2))
    table.insert(list("abcde"), range(5))
    other.insert(["z"], [9])
    other._restore_from_tensors(table._serialize_to_tensors())
    assert other.lookup(list("eaz")).numpy().tolist() == [4, 0, -1]


def test_a_dataset_and_a_function_see_a_table_change():
    table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int32, 0)

    @tf.function
    def count(word):
        before = table.lookup(word)
        table.insert(word, before + 1)
        return before, table.lookup(word)

    seen = []
    for number in tf.data.Dataset.from_tensor_slices(["a"] * 3).map(table.lookup):
        seen.append([int(each) for each in (number, *count(tf.constant("a")))])
    assert seen == [[0, 0, 1], [1, 1, 2], [2, 2, 3]]
