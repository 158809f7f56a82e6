"""tf.saved_model.save. tests/live gives the same model to TensorFlow."""

import runpy
from pathlib import Path

import pytest

import tfcompat as tf

MODEL = runpy.run_path(str(Path(__file__).with_name("exported.py")))
SCALAR = tf.TensorSpec([])


def test_a_model_is_loaded_and_exported_again(tmp_path):
    path = MODEL["export"](tf, tmp_path)
    assert tf.io.gfile.listdir(f"{path}/assets") == ["note.txt", "words.txt"]
    tf.saved_model.save(tf.saved_model.load(path), tmp_path / "again")
    with tf.Session(graph=tf.Graph()) as session:
        meta_graph = tf.compat.v1.saved_model.load(session, ["serve"], path)
        builder = tf.saved_model.Builder(tmp_path / "rebuilt")
        signatures = {key: meta_graph.signature_def[key] for key in ("serving_default", "ids")}
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.save()
    tf.io.gfile.rmtree(path)
    for name in "again", "rebuilt":
        MODEL["check_session"](tf, tmp_path / name)
    MODEL["check_objects"](tf, loaded := tf.saved_model.load(tmp_path / "again"))
    prefix = tf.train.Checkpoint(loaded).write(tmp_path / "c")
    assert tf.train.load_variable(prefix, "counts/.ATTRIBUTES/table-values").tolist() == [5]


def test_the_only_function_with_an_input_signature_is_served(tmp_path):
    module = tf.Module()

    def scaled(x):
        if not hasattr(module, "w"):
            module.w = tf.Variable(2.0)
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([1], [3.0]), 0.0)
        return x * module.w, table.lookup(tf.constant(1))

    module.f, module.untraced = tf.function(scaled, [SCALAR]), tf.function(lambda x: x)
    tf.saved_model.save(module, tmp_path / "a")
    found = tf.saved_model.load(tmp_path / "a").signatures["serving_default"](x=4.0)
    assert {key: value.numpy() for key, value in found.items()} == {"output_0": 8, "output_1": 3}
    module.g = tf.function(lambda x: x, [SCALAR])
    tf.saved_model.save(module, tmp_path / "a")
    options = tf.saved_model.LoadOptions(experimental_io_device="/job:localhost")
    assert not tf.saved_model.load(tmp_path / "a", options=options).signatures


def test_what_cannot_be_exported_leaves_nothing(tmp_path):
    stray = tf.Variable(1.0)
    for function, error, complaint in [
        (lambda x: x * stray, AssertionError, "untracked"),
        (lambda x: {"a": [x]}, ValueError, "under the key 'a'"),
        (lambda x: tf.py_function(abs, [x], tf.float32), NotImplementedError, "PyFunc"),
        (lambda x: tf.saved_model.Asset("gone").asset_path, tf.errors.NotFoundError, "gone"),
    ]:
        with pytest.raises(error, match=complaint):
            tf.saved_model.save(tf.Module(), tmp_path / "a", tf.function(function, [SCALAR]))
    with pytest.raises(ValueError, match="input_signature"):
        tf.saved_model.save(tf.Module(), tmp_path / "a", tf.function(abs))
    with pytest.raises(ValueError, match="trackable"):
        tf.saved_model.save(object(), tmp_path / "a")
    assert not list(tmp_path.iterdir())
