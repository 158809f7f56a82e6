"""Models that real TensorFlow saved give its answers, on the host and on onnxruntime."""

import collections
import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tfcompat

MODELS = runpy.run_path(str(Path(__file__).with_name("designs.py")))["MODELS"]
BACKENDS = ["numpy", "onnx"]


def opened(module, path, outputs):
    """A function from feeds to named arrays."""
    if not outputs:
        model = module.saved_model.load(str(path))
        return lambda feeds: {
            key: value.numpy()
            for key, value in model.signatures["serving_default"](
                **{name: module.constant(array) for name, array in feeds.items()}
            ).items()
        }
    with module.Graph().as_default():
        module.import_graph_def(module.compat.v1.GraphDef.FromString(path.read_bytes()), name="")
        session = module.compat.v1.Session()
    return lambda feeds: session.run({name: name for name in outputs}, feeds)


@pytest.mark.parametrize("name", MODELS)
def test_a_design_gives_the_same_answers(name, tmp_path):
    design, path, rng = MODELS[name], tmp_path / name, np.random.default_rng(1)
    design.build(path)
    batches = [design.feeds(rng, n) for n in (1, 3, 2)]
    answers = list(map(opened(tf, path, design.outputs), batches))
    for backend in BACKENDS:
        with tfcompat.backends.use(backend):
            results = list(map(opened(tfcompat, path, design.outputs), batches))
        for got, wanted in zip(results, answers, strict=True):
            assert got.keys() == wanted.keys()
            for key, array in wanted.items():
                assert (got[key].shape, got[key].dtype) == (array.shape, array.dtype)
                bound = design.tolerance * np.abs(array).max(initial=0)
                np.testing.assert_allclose(got[key], array, rtol=0, atol=bound)


Pair = collections.namedtuple("Pair", "low high")


class Everything(tf.Module):
    def __init__(self, words):
        self.weights, self.count = tf.Variable([[1.0, 2.0], [3.0, 4.0]]), tf.Variable(0)
        self.offset, self.words = tf.constant([0.5, 0.25]), tf.saved_model.Asset(str(words))
        lines = tf.lookup.TextFileInitializer(self.words, tf.string, -2, tf.int64, -1)
        self.ids = tf.lookup.StaticVocabularyTable(lines, 2)
        self.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, -1.0)
        self.seen.insert(["a"], [7.0])
        self.dense = tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, 0.0, -1, -2)
        self.dense.insert(tf.constant([5], tf.int64), [2.5])
        self.parts = {"inner": [tf.Variable(2.0), tf.function(lambda x: -x, [tf.TensorSpec([])])]}

    @tf.function
    def __call__(self, x, training=False, *, scale=1.0):
        return (x @ self.weights + self.offset) * scale * (0.0 if training else 1.0)

    @tf.function
    def either(self, x):
        return {"dtype": x.dtype.name, "rows": x.shape[0] or -1, "pair": Pair(x - 1, None)}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def look_up(self, keys, unused=3):
        found = self.ids.lookup(keys), self.seen.lookup(keys)
        self.seen.insert(keys, tf.cast(found[0], tf.float32))
        return *found, self.dense.lookup(found[0] + 4), self.count.assign_add(1)

    @tf.function(input_signature=[{"r": tf.RaggedTensorSpec([None, None]), "k": tf.TensorSpec([])}])
    def composite(self, given):
        return given["r"] * given["k"]

    @tf.function(input_signature=[])
    def text(self):
        return tf.io.read_file(self.words)


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value).__name__, *map(plain, value)
    if hasattr(value, "to_list"):
        return value.to_list()
    return np.asarray(value.numpy()).tolist() if hasattr(value, "numpy") else value


def uses(tf, path):
    model, x = tf.saved_model.load(path), tf.constant([[1.0, -1.0]])
    yield model(x), model(x, True), model(x, training=False, scale=2.0), model([[2.0, 0.0]])
    yield model.either(tf.constant([1, 2])), model.either(x[0]), model.either(tf.ones(3))
    yield model.look_up(["a", "oak", "fir"]), model.look_up(keys=tf.constant(["a"])), model.count
    yield model.composite({"r": tf.ragged.constant([[1.0], []]), "k": 3.0}), model.text()
    yield model.parts["inner"][1](model.parts["inner"][0]), model.bare(x)
    yield model.signatures["odd"](**{"in-put": x}), model.signatures["odd"](x)
    yield str(model.signatures["odd"].structured_input_signature), len(model.bare.variables)
    model.weights.assign(model.weights * 2)
    yield model(x), tf.function(lambda x: model(x) + model.look_up(["a"])[1])(x)
    yield model.__call__.get_concrete_function(tf.TensorSpec([1, 2]))(x)
    yield list(tf.data.Dataset.from_tensor_slices([[[1.0, 2.0]], [[0.0, 1.0]]]).map(model))
    for call in (lambda: model(x, scale=5.0), lambda: model.either(tf.constant(["a"]))):
        with pytest.raises(ValueError, match="Could not find matching concrete function"):
            call()


@pytest.mark.parametrize("backend", BACKENDS)
def test_restored_objects_behave_alike(backend, tmp_path):
    (tmp_path / "words").write_text("ash\noak\n")
    model, spec, path = (
        Everything(tmp_path / "words"),
        tf.TensorSpec([None, 2]),
        str(tmp_path / "m"),
    )
    for options in ({}, {"training": True}, {"scale": 2.0}):
        model.bare = model.__call__.get_concrete_function(spec, **options)
    for given in (tf.TensorSpec([None], tf.int32), tf.TensorSpec([None]), tf.TensorSpec([3])):
        model.either.get_concrete_function(given)
    odd = tf.function(lambda x: {"y": model(x)}, [tf.TensorSpec([None, 2], name="in-put")])
    tf.saved_model.save(model, path, {"odd": odd})
    with tfcompat.backends.use(backend):
        assert plain(list(uses(tfcompat, path))) == plain(list(uses(tf, path)))


def test_a_session_gets_a_models_mutable_tables(tmp_path):
    (tmp_path / "words").write_text("ash\n")
    model = Everything(tmp_path / "words")
    serve = tf.function(lambda x: {"y": model.seen.lookup(x)}, [tf.TensorSpec([2], tf.string)])
    tf.saved_model.save(model, str(tmp_path / "m"), serve)
    with tfcompat.Session(graph=tfcompat.Graph()) as session:
        meta = tfcompat.compat.v1.saved_model.load(session, ["serve"], str(tmp_path / "m"))
        info = meta.signature_def["serving_default"]
        found = session.run(info.outputs["y"].name, {info.inputs["x"].name: ["a", "b"]})
    assert found.tolist() == [7, -1]


def test_a_keras_2_model_can_be_called(tmp_path):
    MODELS["mobile_keras2"].build(tmp_path)
    x = MODELS["mobile_keras2"].feeds(np.random.default_rng(0), 2)["x"]
    ours, theirs = (module.saved_model.load(str(tmp_path)) for module in (tfcompat, tf))
    np.testing.assert_allclose(ours(x), theirs(x), atol=1e-5)
    np.testing.assert_allclose(ours(x, training=False), theirs(x), atol=1e-5)
    assert [each.name for each in ours.variables] == [each.name for each in theirs.variables]


def test_a_tensorflow_1_model_can_be_pruned(tmp_path):
    MODELS["dynamic_rnn"].build(tmp_path / "m")
    x, results = MODELS["dynamic_rnn"].feeds(np.random.default_rng(0), 2)["x"], []
    for module in (tfcompat, tf):
        model = module.saved_model.load(str(tmp_path / "m"))
        results.append(model.prune("x:0", {"steps": "concat:0"})(module.constant(x))["steps"])
    np.testing.assert_allclose(*results, atol=1e-5)
