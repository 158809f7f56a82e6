"""TensorFlow writes models and checkpoints for tfcompat to read, and the other way round."""

import numpy as np
import pytest
import tensorflow

import tfcompat as tf
from tfcompat._models import table
from tfcompat._models.bundle import Checkpoint

real = tensorflow.compat.v1
ours = tf.compat.v1
NUMBERS = [
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128", "bool"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
]
VALUES = {
    name: np.arange(6).reshape(2, 3).astype(tf.as_dtype(name).as_numpy_dtype) for name in NUMBERS
}
VALUES |= {"string": np.array([b"", b"\0\xff", b"x" * 200], object), "empty": np.zeros((0, 2))}


def assert_same(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert found.tolist() == expected.tolist()


def save(prefix, values, slices=None):
    names, tensors = zip(*values, strict=True)
    tensorflow.raw_ops.SaveV2(
        prefix=str(prefix),
        tensor_names=names,
        shape_and_slices=slices or [""] * len(names),
        tensors=tensors,
    )


def test_checkpoints_of_every_dtype_go_both_ways(tmp_path):
    save(tmp_path / "real", VALUES.items())
    tf.train.write_checkpoint(tmp_path / "ours", VALUES)
    theirs = tensorflow.train.load_checkpoint(tmp_path / "ours")
    mine = tf.train.load_checkpoint(tmp_path / "real")
    for name, value in VALUES.items():
        assert_same(theirs.get_tensor(name), value)
        assert_same(mine.get_tensor(name), value)
    assert mine.debug_string() == theirs.debug_string()
    real_data, our_data = sorted(tmp_path.glob("*.data-*"))
    assert real_data.read_bytes() == our_data.read_bytes()


def test_indexes_of_many_blocks_go_both_ways(tmp_path):
    values = {f"{n:04d}/" + f"{n * 7919:x}" * 60: np.int32(n) for n in range(2500)}
    save(tmp_path / "real", values.items())
    tf.train.write_checkpoint(tmp_path / "ours", values)
    for name, module in ("real", tf), ("ours", tensorflow):
        assert len(table.Table((tmp_path / f"{name}.index").read_bytes())._blocks) > 1
        reader = module.train.load_checkpoint(tmp_path / name)
        assert {key: reader.get_tensor(key) for key in values} == values
        assert sorted(reader.get_variable_to_shape_map()) == list(values)


def test_slices_across_shards_are_joined(tmp_path):
    whole = np.arange(40000, dtype=np.float32).reshape(20000, 2)
    words = np.array([b"a", b"bc", b"def"], object)
    save(tmp_path / "a", [("v", whole[:70]), ("s", words[:1])], ["20000 2 0,70:-", "3 0,1"])
    save(
        tmp_path / "b", [("v", whole[70:, :1]), ("s", words[1:])], ["20000 2 70,19930:0,1", "3 1,2"]
    )
    save(tmp_path / "c", [("v", whole[70:, 1:])], ["20000 2 70,19930:1,1"])
    tensorflow.raw_ops.MergeV2Checkpoints(
        checkpoint_prefixes=[str(tmp_path / name) for name in "abc"],
        destination_prefix=str(tmp_path / "all"),
        delete_old_dirs=False,
    )
    assert tf.train.list_variables(tmp_path / "all") == [("s", [3]), ("v", [20000, 2])]
    assert_same(tf.train.load_variable(tmp_path / "all", "v"), whole)
    assert_same(tf.train.load_variable(tmp_path / "all", "s"), words)


@pytest.mark.parametrize("resource", [True, False])
def test_a_partitioned_variable_survives_a_new_export(tmp_path, resource):
    value = np.arange(20, dtype=np.float32).reshape(10, 2)
    with real.Session(graph=real.Graph()) as sess:
        parts = real.fixed_size_partitioner(3)
        variable = real.get_variable(
            "v", [10, 2], initializer=real.constant(value), partitioner=parts, use_resource=resource
        )
        real.identity(variable, name="y")
        sess.run(real.global_variables_initializer())
        prefix = real.train.Saver(sharded=True).save(sess, str(tmp_path / "c"))
    with ours.Session(graph=ours.Graph()) as sess:
        ours.train.import_meta_graph(f"{prefix}.meta").restore(sess, prefix)
        y = sess.graph.get_tensor_by_name("y:0")
        assert_same(sess.run(y), value)
        ours.saved_model.simple_save(sess, tmp_path / "m", {"y": y}, {"y": y})
    assert_same(tensorflow.train.load_variable(tmp_path / "m/variables/variables", "v"), value)
    with real.Session(graph=real.Graph()) as sess:
        real.saved_model.load(sess, ["serve"], str(tmp_path / "m"))
        assert_same(sess.run("y:0"), value)


def test_a_v1_checkpoint_is_read(tmp_path):
    with real.Session(graph=real.Graph()) as sess:
        sess.run(real.Variable(1, use_resource=False).initializer)
        real.train.Saver(write_version=1).save(sess, str(tmp_path / "old"))
    for path in tmp_path, tmp_path / "old":
        assert tf.train.load_variable(path, "Variable") == 1


def test_a_name_based_saver_restores_an_object_based_checkpoint(tmp_path):
    prefix = tensorflow.train.Checkpoint(a=tensorflow.Variable(5, name="v")).save(tmp_path / "c")
    assert "a/.ATTRIBUTES/VARIABLE_VALUE" in Checkpoint(prefix)
    with ours.Session(graph=ours.Graph()) as sess:
        variable = ours.Variable(0, name="v")
        ours.train.Saver().restore(sess, prefix)
        assert sess.run(variable) == 5


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("resource", [True, False])
def test_tensorflow_runs_our_export(tmp_path, resource, as_text):
    (asset_path := tmp_path / "words.txt").write_text("tea")
    with ours.Session(graph=ours.Graph()) as sess:
        x = ours.placeholder(tf.float32, [None, 3])
        variables = {k: ours.Variable(v, name=k, use_resource=resource) for k, v in VALUES.items()}
        outputs = {key: tf.identity(each) for key, each in variables.items()}
        asset = tf.constant(str(asset_path))
        words = ours.Variable(tf.io.read_file(asset), collections=["local_variables"])
        outputs |= {"y": x + variables["float32"], "words": tf.identity(words)}
        sess.run(ours.global_variables_initializer())
        prefix = ours.train.Saver().save(sess, tmp_path / "c")
        frozen = ours.graph_util.convert_variables_to_constants(
            sess, sess.graph_def, [outputs["y"].op.name]
        )
        builder = ours.saved_model.Builder(tmp_path / "m")
        builder.add_meta_graph_and_variables(
            sess,
            ["serve"],
            {"f": ours.saved_model.predict_signature_def({"x": x}, outputs)},
            [asset],
            main_op=ours.local_variables_initializer(),
            strip_default_attrs=as_text,
        )
        builder.save(as_text)
    asset_path.unlink()
    feed, expected = {x.name: [[1, 1, 1]]}, VALUES["float32"] + 1
    with real.Session(graph=real.Graph()) as sess:
        real.saved_model.load(sess, ["serve"], str(tmp_path / "m"))
        results = sess.run({key: each.name for key, each in outputs.items()}, feed)
    assert results.pop("words") == b"tea"
    for name, value in results.items():
        assert_same(value, VALUES.get(name, expected))
    loaded = tensorflow.saved_model.load(str(tmp_path / "m"))
    assert_same(loaded.signatures["f"](x=tensorflow.ones([1, 3]))["y"].numpy(), expected)
    with real.Session(graph=real.Graph()) as sess:
        saver = real.train.import_meta_graph(f"{prefix}.meta")
        saver.restore(sess, prefix)
        assert_same(tf.train.load_variable(saver.save(sess, prefix, 1), "int8"), VALUES["int8"])
    with real.Session(graph=real.Graph()) as sess:
        real.import_graph_def(frozen, name="")
        assert_same(sess.run(outputs["y"].name, feed), expected)


@pytest.mark.parametrize("functional", [False, True])
def test_a_frozen_graph_with_a_loop_becomes_a_model(tmp_path, functional):
    (real.enable_control_flow_v2 if functional else real.disable_control_flow_v2)()
    try:
        with real.Graph().as_default() as graph:
            x = real.placeholder("float32", [2], name="x")
            loop = real.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, real.tanh(y)), (0, x))
            real.identity(loop[1], name="y")
            for name, value in VALUES.items():
                real.constant(value, name=name)
    finally:
        real.enable_control_flow_v2()
    with ours.Session(graph=ours.Graph()) as sess:
        x, y = tf.import_graph_def(graph.as_graph_def(add_shapes=True), None, ["x:0", "y:0"])
        for op in graph.get_operations():
            mine = sess.graph.get_operation_by_name(f"import/{op.name}").outputs
            assert [(t.dtype.name, str(t.shape)) for t in mine] == [
                (t.dtype.name, str(t.shape)) for t in op.outputs
            ]
        for name, value in VALUES.items():
            assert_same(sess.run(f"import/{name}:0"), value)
        ours.saved_model.simple_save(sess, tmp_path / "m", {"x": x}, {"y": y})
    function = tensorflow.saved_model.load(str(tmp_path / "m")).signatures["serving_default"]
    expected = np.tanh(np.tanh(np.tanh([1, 2])))
    np.testing.assert_allclose(function(x=tensorflow.constant([1.0, 2]))["y"], expected, 1e-5)


@pytest.fixture(scope="module")
def module_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tf2")
    (folder / "words.txt").write_text("tea\nmate\n")
    module = tensorflow.Module()
    module.weights = [tensorflow.Variable([2.0, 3.0], name="w")]
    module.words = tensorflow.saved_model.Asset(str(folder / "words.txt"))
    module.counts = tensorflow.lookup.experimental.MutableHashTable("string", "int32", 0)
    module.counts.insert("tea", 4)
    vector = tensorflow.TensorSpec([2])
    functions = {
        "scale": (lambda x: {"y": x * module.weights[0], "z": x - module.weights[0]}, vector),
        "split": (
            lambda x: {"rows": tensorflow.RaggedTensor.from_row_splits(x, [0, 2, 2])},
            vector,
        ),
        "count": (lambda x: {"n": module.counts.lookup(x)}, tensorflow.TensorSpec([], "string")),
    }
    signatures = {
        k: tensorflow.function(f).get_concrete_function(s) for k, (f, s) in functions.items()
    }
    tensorflow.saved_model.save(module, str(folder / "m"), signatures)
    return folder / "m"


def test_a_tensorflow_2_model_loads(module_path):
    rows = tf.saved_model.read(module_path).signatures["split"].outputs["rows"]
    assert (rows.kind, rows.dtype, len(rows.components)) == ("composite", tf.float32, 2)
    model = tf.saved_model.load(module_path)
    assert tf.io.read_file(model.words.asset_path).numpy() == b"tea\nmate\n"
    assert model.signatures["scale"](x=[1.0, 2.0])["y"].numpy().tolist() == [2, 6]
    model.weights[0].assign([1.0, 1.0])
    assert model.signatures["scale"](x=[1.0, 2.0])["y"].numpy().tolist() == [1, 2]
    assert model.signatures["split"](x=[1.0, 2.0])["rows"].to_list() == [[1, 2], []]
    assert model.signatures["count"](x="tea")["n"].numpy() == 4


def test_an_export_keeps_a_mutable_table(module_path, tmp_path):
    with ours.Session(graph=ours.Graph()) as sess:
        count = ours.saved_model.load(sess, ["serve"], module_path).signature_def["count"]
        builder = ours.saved_model.Builder(tmp_path)
        builder.add_meta_graph_and_variables(sess, ["serve"], {"count": count})
        builder.save()
    with real.Session(graph=real.Graph()) as sess:
        real.saved_model.load(sess, ["serve"], str(tmp_path))
        assert sess.run(count.outputs["n"].name, {count.inputs["x"].name: "tea"}) == 4


def test_both_loaders_see_the_edits_of_a_tensorflow_2_model(module_path, tmp_path):
    stored = tf.saved_model.read(module_path).signatures
    scale, count = stored["scale"].proto, stored["count"].proto
    both = tf.saved_model.build_signature_def(
        {"Vector": scale.inputs["x"], "word": count.inputs["x"]},
        {"less": scale.outputs["z"], "n": count.outputs["n"]},
        scale.method_name,
    )
    path = str(tmp_path / "m")
    tf.saved_model.edit_signatures(
        module_path,
        path,
        add={"both": both, "same": scale},
        rename={"scale": "times"},
        drop=["split", "count"],
    )
    model = tensorflow.saved_model.load(path)
    assert sorted(model.signatures) == ["both", "same", "times"]
    x = tensorflow.constant([1.0, 2.0])
    for key in "same", "times":
        assert model.signatures[key](x=x)["y"].numpy().tolist() == [2, 6]
    result = model.signatures["both"](Vector=x, word=tensorflow.constant("tea"))
    assert {key: each.numpy().tolist() for key, each in result.items()} == {
        "less": [-1, -1],
        "n": 4,
    }
    tensorflow.saved_model.save(model, str(tmp_path / "again"), model.signatures)
    with real.Session(graph=real.Graph()) as sess:
        signature = real.saved_model.load(sess, ["serve"], path).signature_def["both"]
        assert sess.run(signature.outputs["n"].name, {signature.inputs["word"].name: "tea"}) == 4


def test_two_loaded_models_keep_their_own_variables_in_an_export(tmp_path):
    for scope, value in ("a", 1), ("b", 2):
        with ours.Session(graph=ours.Graph()) as sess:
            y = tf.identity(tf.Variable(value, name="w"), name="y")
            sess.run(ours.global_variables_initializer())
            ours.saved_model.simple_save(sess, tmp_path / scope, {"y": y}, {"y": y})
    with ours.Session(graph=ours.Graph()) as sess:
        for scope in "ab":
            ours.saved_model.load(sess, ["serve"], tmp_path / scope, import_scope=scope)
        builder = ours.saved_model.Builder(tmp_path / "both")
        builder.add_meta_graph_and_variables(sess, ["serve"])
        builder.save()
    with real.Session(graph=real.Graph()) as sess:
        real.saved_model.load(sess, ["serve"], str(tmp_path / "both"))
        assert sess.run(["a/y:0", "b/y:0"]) == [1, 2]
