"""tf.Module, tf.train.Checkpoint and its manager. The keys and errors are TensorFlow 2.22's."""

import collections
import copy
import gc
import os
import random

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._models import table

Pair = collections.namedtuple("Pair", "x y")
VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Note(tf.train.experimental.PythonState):
    def __init__(self, text):
        self.text = text

    def serialize(self):
        return self.text

    def deserialize(self, string_value):
        self.text = string_value


class DenseNet2D(tf.Module):
    def __init__(self, n, name=None):
        super().__init__(name)
        with self.name_scope:
            self.w = tf.Variable([n, n], name="w")
        self.layers = [1, tf.Variable(n + 1, trainable=False), Pair(tf.Variable(n + 2), 3)]
        self.table = {"a.b/c": tf.Variable(n + 3), "note": Note(b"%d" % n)}
        self.again = self.w


def values(module):
    return [each.numpy().tolist() for each in module.variables]


def test_a_module_finds_its_parts():
    outer = tf.Module("outer")
    outer.b, outer.a, outer.z, outer.me = (
        DenseNet2D(0),
        DenseNet2D(10, "first"),
        tf.Variable(7),
        outer,
    )
    assert [each.name for each in outer.submodules] == ["first", "dense_net2_d"]
    assert values(outer) == [7, [10, 10], 11, 12, 13, [0, 0], 1, 2, 3]
    assert (outer.a.w.name, len(outer.a.non_trainable_variables)) == ("first/w:0", 1)
    with pytest.raises(ValueError, match="not a valid module name"):
        tf.Module("a b")


def test_keys_and_a_round_trip():
    prefix = tf.train.Checkpoint(net=DenseNet2D(1)).save("run/c")
    assert prefix == tf.train.latest_checkpoint("run") == os.path.join("run", "c-1")
    assert [name.removesuffix(VALUE) for name, _ in tf.train.list_variables(prefix)] == [
        "_CHECKPOINTABLE_OBJECT_GRAPH",
        "net/layers/1",
        "net/layers/2/x",
        "net/table/a..b.Sc",
        "net/table/note/.ATTRIBUTES/py_state",
        "net/w",
        "save_counter",
    ]
    root = tf.train.Checkpoint(net=DenseNet2D(50))
    root.restore(prefix).assert_consumed()
    assert (values(root.net), root.net.table["note"].text) == ([[1, 1], 2, 3, 4], b"1")
    assert type(root.net.layers) is list and root.save("run/c").endswith("c-2")


def test_what_is_created_later_is_restored_then():
    prefix = tf.train.Checkpoint(DenseNet2D(1)).save("c")
    net, layers = tf.Module(), [0]
    net.layers = layers
    root = tf.train.Checkpoint(net)
    status = root.restore(prefix).assert_existing_objects_matched()
    with pytest.raises(AssertionError, match="layers/1"):
        status.assert_consumed()
    net.w = tf.Variable([0, 0])
    net.layers.append(tf.Variable(0))
    net.layers += [Pair(tf.Variable(0), 0)]
    net.table = {}
    net.table.update({"a.b/c": tf.Variable(0), "note": Note(b"")})
    status.assert_consumed()
    assert values(net) == [2, 3, 4, [1, 1]] and root.save_counter.numpy() == 1
    assert isinstance(net.layers, list) and len(layers) == 3
    assert type(copy.deepcopy(net).table) is dict
    assert len(tf.train.list_variables(root.save("c"))) == 7


def test_statuses(caplog):
    prefix = tf.train.Checkpoint(a=tf.Variable(1)).write("c")
    other = tf.train.Checkpoint(b=tf.Variable(2))
    for status in other.read(prefix).expect_partial(), other.restore(None):
        for check in "consumed", "existing_objects_matched", "nontrivial_match":
            with pytest.raises(AssertionError):
                getattr(status, f"assert_{check}")()
    tf.train.Checkpoint().read(prefix)
    gc.collect()
    assert caplog.text.count("never restored: a/") == 1


@pytest.mark.parametrize(
    ("wrong", "error"), [([0, 0], ValueError), (0.0, tf.errors.InvalidArgumentError)]
)
def test_a_failed_restore_changes_nothing(wrong, error):
    prefix = tf.train.Checkpoint(a=tf.Variable(1), b=tf.Variable(1)).write("c")
    root = tf.train.Checkpoint(a=tf.Variable(0), b=tf.Variable(wrong))
    with pytest.raises(error, match="b/"):
        root.read(prefix)
    assert root.a.numpy() == 0


def test_what_cannot_be_saved_is_refused():
    with pytest.raises(ValueError, match="trackable"):
        tf.train.Checkpoint(step=1)
    with pytest.raises(ValueError, match="keys must be strings"):
        tf.train.Checkpoint(d={1: tf.Variable(1), 2: [3]}).write("c")
    with pytest.raises(tf.errors.NotFoundError):
        tf.train.Checkpoint().restore("c")


def test_a_checkpoint_of_names():
    tf.train.write_checkpoint("c", {"n/w": [5, 6], "late": 7})
    net = DenseNet2D(0, "n")
    status = tf.train.Checkpoint(net=net).restore("c")
    net.more = tf.Variable(0, name="late")
    assert (net.w.numpy().tolist(), net.more.numpy()) == ([5, 6], 7)
    with pytest.raises(AssertionError, match="net/layers/1"):
        status.assert_consumed()


def test_in_a_session():
    for start in 1, 0:
        with tf.Graph().as_default(), tf.Session() as session:
            root = tf.compat.v1.train.Checkpoint(v=tf.Variable(start))
            root.restore(tf.train.latest_checkpoint(".")).initialize_or_restore()
            assert (session.run(root.v), root.save("c")) == (1, f"c-{2 - start}")


def test_in_a_traced_function():
    root = tf.train.Checkpoint(v=tf.Variable(1))
    write = tf.function(lambda: root.write("c")).get_concrete_function()
    write()
    read = tf.function(lambda: root.read("c") and None).get_concrete_function()
    root.v.assign(2), write(), root.v.assign(3), read()
    assert root.v.numpy() == 2


def test_a_manager_takes_over_and_survives_a_move():
    step = tf.Variable(0)
    options = {"step_counter": step, "checkpoint_interval": 2}
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(step=step), "a", 2, **options)
    assert manager.restore_or_initialize() is None
    assert [bool(manager.save(step.assign(n))) for n in (0, 1, 2, 4)] == [True, False, True, True]
    os.rename("a", "b")
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(step=step.assign(0)), "b", 2)
    assert manager.restore_or_initialize() == os.path.join("b", "ckpt-4") and step.numpy() == 4
    manager.save(9)
    assert {name.partition(".")[0] for name in os.listdir("b")} == {
        "checkpoint",
        "ckpt-4",
        "ckpt-9",
    }


def test_a_manager_keeps_one_for_good_every_so_often(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.time", lambda: now[0])
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(), ".", 1, 1)
    for now[0] in 1000, 4000, 5000, 6000:
        manager.save()
    assert [os.path.basename(path) for path in tf.io.gfile.glob("*.index")] == [
        "ckpt-2.index",
        "ckpt-4.index",
    ]


def test_waiting_for_checkpoints():
    root, seen = tf.train.Checkpoint(), []
    root.save("c")
    for prefix in tf.train.checkpoints_iterator(".", timeout=0):
        seen.append(os.path.basename(prefix))
        if len(seen) < 2:
            root.save("c")
    assert seen == ["c-1", "c-2"]


def test_views():
    root = tf.train.Checkpoint(a=tf.Variable(1), b=[tf.Variable(2)])
    view, other = tf.train.CheckpointView(root.write("c")), tf.train.Checkpoint(b=[], z=[])
    assert (view.children(0), view.descendants()) == ({"a": 1, "b": 2}, [0, 1, 2, 3])
    assert view.diff(other) == ({0: other, 2: []}, [1, 3], [[]])
    assert len(tf.train.TrackableView(root).descendants()) == 4


def restore(path, name, spec=""):
    return tf.raw_ops.RestoreV2(
        prefix=path, tensor_names=[name], shape_and_slices=[spec], dtypes=[tf.int32]
    )[0].numpy()


@pytest.mark.parametrize("version", [1, 2])
def test_the_ops_save_and_restore_slices(version):
    whole = np.arange(6, dtype=np.int32).reshape(3, 2)
    for shard, (spec, part) in enumerate([("3 2 0,1:-", whole[:1]), ("3 2 1,2:-", whole[1:])]):
        if version == 1:
            name = tf.raw_ops.ShardedFilename(basename="c", shard=shard, num_shards=2)
            tf.raw_ops.SaveSlices(
                filename=name, tensor_names=["w"], shapes_and_slices=[spec], data=[part]
            )
        else:
            tf.raw_ops.SaveV2(
                prefix=f"parts/{shard}", tensor_names=["w"], shape_and_slices=[spec], tensors=[part]
            )
    if version == 2:
        parts = ["parts/0", "parts/1"]
        tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=parts, destination_prefix="c")
    assert len(os.listdir()) == 2
    for path in "c", ".", os.listdir()[0]:
        assert tf.train.load_variable(path, "w").tolist() == whole.tolist()
    assert restore("c", "w", "3 2 -:1,1").tolist() == [[1], [3], [5]]
    with pytest.raises(tf.errors.NotFoundError):
        restore("c", "v")
    with pytest.raises(tf.errors.InvalidArgumentError):
        restore("c", "w", "4 2 -:-")


def test_every_flipped_byte_of_a_single_file_checkpoint_is_found(tmp_path):
    tf.raw_ops.Save(filename="c", tensor_names=["s", "z"], data=[[b"a"], np.complex64(2j)])
    reader, data = tf.train.load_checkpoint("c"), (tmp_path / "c").read_bytes()
    assert (reader.get_tensor("s").tolist(), reader.get_tensor("z")) == ([b"a"], 2j)
    for position, byte in enumerate(data):
        (tmp_path / "d").write_bytes(data[:position] + bytes([byte ^ 4]) + data[position + 1 :])
        with pytest.raises(tf.errors.DataLossError):
            tf.train.load_variable("d", "z")


def test_inspect_checkpoint(capsys):
    from tfcompat.python.tools import inspect_checkpoint

    tf.train.write_checkpoint("c", {"a": [1, 2], "b": 3})
    inspect_checkpoint.main(["--file_name=c", "--tensor_name=a"])
    assert capsys.readouterr().out == "tensor: a (int32) [2]\n[1 2]\n# Total number of params: 3\n"


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        data[chance.randrange(len(data))] = chance.choice([0, 1, 2, 7, 20, 127, 255])
    return bytes(data)


def test_mutants_with_sound_checksums_fail_cleanly(tmp_path):
    tf.raw_ops.Save(filename="v1", tensor_names=["a", "s"], data=[np.eye(2), [b"x"]])
    rows = dict(table.Table((tmp_path / "v1").read_bytes()).items())
    stored = tf.train.load_checkpoint(tf.train.Checkpoint(net=DenseNet2D(1)).write("v2"))
    tensors = {name: stored.get_tensor(name) for name in stored.get_variable_to_shape_map()}
    chance, refused, graph = random.Random(0), 0, "_CHECKPOINTABLE_OBJECT_GRAPH"
    for _ in range(150):
        key = chance.choice(list(rows))
        changed = {**rows, key: mutated(rows[key], chance)}
        (tmp_path / "v1").write_bytes(table.encode(changed.items()))
        try:
            reader = tf.train.load_checkpoint("v1")
            list(map(reader.get_tensor, reader.get_variable_to_shape_map()))
        except tf.errors.DataLossError:
            refused += 1
    for _ in range(50):
        changed = {**tensors, graph: mutated(tensors[graph], chance)}
        tf.train.write_checkpoint("v2", changed, overwrite=True)
        try:
            tf.train.Checkpoint(net=DenseNet2D(0)).read("v2").expect_partial()
        except tf.errors.OpError:
            refused += 1
    assert refused > 100


def test_init_from_checkpoint():
    v1 = tf.compat.v1
    tf.train.write_checkpoint("c", {"old/a": 1.0, "b": 2.0, "c": 3.0})
    with tf.Graph().as_default(), tf.Session() as session:
        found = [v1.get_variable(name, []) for name in ("new/a", "named", "given")]
        v1.train.init_from_checkpoint("c", {"old/": "new/", "b": "named", "c": found[2]})
        session.run(v1.global_variables_initializer())
        assert session.run(found) == [1, 2, 3]
        with pytest.raises(ValueError, match="given is not found"):
            v1.train.init_from_checkpoint("c", {"/": "/"})
