import os

import pytest

import tfcompat.compat.v1 as tf


@pytest.fixture
def sess():
    with tf.Session(graph=tf.Graph()) as session:
        yield session


@pytest.mark.parametrize("resource", [True, False])
def test_a_meta_graph_and_its_variables_come_back(sess, tmp_path, resource):
    weights = tf.Variable([1.0, 2.0], name="w", use_resource=resource)
    tf.add_to_collection("outputs", tf.identity(weights, name="y"))
    tf.add_to_collection("sizes", 3)
    sess.run(weights.assign([3.0, 4.0]))
    prefix = tf.train.Saver().save(sess, tmp_path / "new" / "m", global_step=5)
    assert prefix == tf.train.latest_checkpoint(tmp_path / "new") == str(tmp_path / "new" / "m-5")
    with tf.Session(graph=tf.Graph()) as other:
        tf.train.import_meta_graph(f"{prefix}.meta", import_scope="old").restore(other, prefix)
        assert [each.name for each in tf.global_variables()] == ["old/w:0"]
        assert tf.trainable_variables() == tf.global_variables()
        assert other.run(tf.get_collection("outputs")[0]).tolist() == [3, 4]
        assert tf.get_collection("sizes") == [3]


def test_only_the_newest_checkpoints_are_kept(sess, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sess.run(tf.Variable(1).initializer)
    saver = tf.train.Saver(max_to_keep=2)
    for step in range(4):
        saver.save(sess, "run/m", step)
    assert saver.last_checkpoints == ["run/m-2", "run/m-3"]
    assert tf.train.get_checkpoint_state("run").all_model_checkpoint_paths == ["run/m-2", "run/m-3"]
    assert {name.partition(".")[0] for name in os.listdir("run")} == {"checkpoint", "m-2", "m-3"}


@pytest.mark.parametrize(
    ("stored", "error"),
    [
        ({"a": 5}, tf.errors.NotFoundError),
        ({"a": 5, "b": [1, 2]}, tf.errors.InvalidArgumentError),
        ({"a": 5, "b": 1.5}, tf.errors.InvalidArgumentError),
    ],
)
def test_a_failed_restore_changes_nothing(sess, tmp_path, stored, error):
    variables = {"a": tf.Variable(1), "b": tf.Variable(2)}
    sess.run(tf.global_variables_initializer())
    with tf.Graph().as_default():
        prefix = tf.train.write_checkpoint(tmp_path / "c", stored)
    with pytest.raises(error, match="b"):
        tf.train.Saver(variables).restore(sess, prefix)
    assert sess.run(variables) == {"a": 1, "b": 2}


def test_eager_variables_are_saved_by_name(tmp_path):
    variable = tf.Variable([1, 2])
    saver = tf.train.Saver({"v": variable})
    prefix = saver.save(None, tmp_path / "c")
    variable.assign([0, 0])
    saver.restore(None, prefix)
    assert variable.numpy().tolist() == [1, 2]


def test_a_saver_needs_initialized_variables(sess, tmp_path):
    with pytest.raises(ValueError, match="No variables"):
        tf.train.Saver()
    tf.Variable(1)
    with pytest.raises(tf.errors.FailedPreconditionError):
        tf.train.Saver().save(sess, tmp_path / "c")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("resource", [True, False])
def test_freezing_keeps_only_what_the_outputs_need(sess, resource):
    weights = tf.Variable([1, 2], name="w", use_resource=resource)
    tf.add(tf.placeholder(tf.int32, name="x"), weights, name="y")
    tf.Variable(0, name="unused")
    sess.run(weights.assign([3, 4]))
    frozen = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, ["y"])
    assert {node.op for node in frozen.node} - {"Identity", "Add"} <= {
        "Const",
        "Placeholder",
        "AddV2",
    }
    with tf.Session(graph=tf.Graph()) as other:
        tf.import_graph_def(frozen, name="")
        assert other.run("y:0", {"x:0": 10}).tolist() == [13, 14]
    with pytest.raises(AssertionError, match="without its colon"):
        tf.graph_util.extract_sub_graph(frozen, ["y:0"])
