"""Checkpoints that one library writes and the other reads."""

import os

import numpy as np
import pytest
import tensorflow as real

import tfcompat as ours


def test_tensorflow_opens_a_checkpoint_at_each_moment_of_its_replacement(tmp_path, monkeypatch):
    prefix, seen, replace = ours.train.write_checkpoint(tmp_path / "c", {"w": [1]}), [], os.replace

    def look_after(*paths):
        replace(*paths)
        restored = real.raw_ops.RestoreV2(
            prefix=prefix, tensor_names=["w"], shape_and_slices=[""], dtypes=[real.int32]
        )
        seen.append([real.train.load_variable(prefix, "w").tolist(), restored[0].numpy().tolist()])

    monkeypatch.setattr(os, "replace", look_after)
    ours.train.write_checkpoint(prefix, {"w": [2, 3]}, overwrite=True)
    assert seen == [[[2, 3], [2, 3]]] * 3


def objects(tf, n):
    class Note(tf.train.experimental.PythonState):
        text = b"%d" % n

        def serialize(self):
            return self.text

        def deserialize(self, string_value):
            self.text = string_value

    net = tf.Module()
    net.z = tf.Variable([n, n], name="z")
    net.items = [1, tf.Variable(str(n)), [], (1, 2), (tf.Variable(n / 2), 3), net.z]
    net.named = {"a.b/c": tf.Variable(n, dtype=tf.bfloat16), "note": Note(), "n": 1}
    net.random = tf.random.Generator(state=tf.Variable([n, 0, 0], dtype=tf.int64), alg="philox")
    return tf.train.Checkpoint(net, step=tf.Variable(n))


def contents(prefix):
    reader = real.train.load_checkpoint(prefix)
    return {name: repr(reader.get_tensor(name)) for name in reader.get_variable_to_shape_map()}


@pytest.mark.parametrize(("writer", "reader"), [(ours, real), (real, ours)])
def test_objects(tmp_path, writer, reader):
    first = writer.train.CheckpointManager(objects(writer, 1), tmp_path, 1)
    expected = contents(first.save())
    manager = reader.train.CheckpointManager(root := objects(reader, 2), tmp_path, 1)
    root.restore(manager.latest_checkpoint).assert_consumed()
    root.save_counter.assign(0)
    assert contents(manager.save(7)) == expected  # The graph's bytes are the same too.
    assert len(os.listdir(tmp_path)) == 3


@pytest.mark.parametrize(("writer", "reader"), [(ours, real), (real, ours)])
def test_single_file_checkpoints(tmp_path, writer, reader):
    kinds = "bool int8 uint8 int16 uint16 int32 int64 float16 float32 float64 complex64 complex128"
    tensors = {kind: np.arange(-2, 4).reshape(2, 3).astype(kind) for kind in kinds.split()}
    tensors |= {"text": np.array([b"a", b""], object), "scalar": np.float32(1)}
    path = str(tmp_path / "c")
    writer.raw_ops.Save(filename=path, tensor_names=list(tensors), data=list(tensors.values()))
    for name, array in tensors.items():
        found = reader.raw_ops.Restore(file_pattern=path, tensor_name=name, dt=array.dtype)
        assert np.array_equal(found.numpy(), array), name


@pytest.mark.parametrize(("writer", "reader"), [(ours, real), (real, ours)])
def test_mutable_tables(tmp_path, writer, reader):
    def table(tf):
        return tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0, name="t")

    (filled := table(writer)).insert("a", 1.0)
    prefix = writer.train.Checkpoint(t=filled).write(tmp_path / "objects")
    reader.train.Checkpoint(t=(empty := table(reader))).read(prefix).assert_consumed()
    assert empty.lookup("a").numpy() == 1
    with writer.Graph().as_default(), writer.compat.v1.Session() as session:
        session.run(table(writer).insert("a", 2.0))
        prefix = writer.compat.v1.train.Saver().save(session, str(tmp_path / "names"))
    with reader.Graph().as_default(), reader.compat.v1.Session() as session:
        found = table(reader).lookup("a")
        reader.compat.v1.train.Saver().restore(session, prefix)
        assert session.run(found) == 2
