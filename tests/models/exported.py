"""A model to export and what it must answer, written for either library."""

import collections

import numpy as np

Pair = collections.namedtuple("Pair", "first second")


def build(tf, folder):
    (folder / "words.txt").write_text("a\nb\n")
    (folder / "note.txt").write_text("hello")
    lookup, spec = tf.lookup, tf.TensorSpec

    class Model(tf.Module):
        def __init__(self):
            super().__init__()
            self.layers = [{"w": tf.Variable([[1.0, 2.0], [3.0, 4.0]], name="w")}]
            self.calls = tf.Variable(0, trainable=False)
            self.note = tf.saved_model.Asset(str(folder / "note.txt"))
            words = lookup.TextFileInitializer(
                str(folder / "words.txt"), tf.string, -2, tf.int64, -1
            )
            self.words = lookup.StaticVocabularyTable(words, 1)
            self.signs = lookup.StaticHashTable(lookup.KeyValueTensorInitializer([1], [b"+"]), b"?")
            self.counts = lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
            self.dense = lookup.experimental.DenseHashTable(tf.int64, tf.int64, 0, -1, -2, 8)
            self.counts.insert(["a"], tf.constant([5], tf.int64))
            self.dense.insert(tf.constant([0], tf.int64), tf.constant([9], tf.int64))

        @tf.function
        def __call__(self, x, training=False, *, z=1.0, scale=1.0):
            self.calls.assign_add(1)
            for _ in tf.range(2):
                if tf.reduce_sum(x) > 0:
                    x = tf.matmul(x, self.layers[0]["w"])
            return Pair((x - z) * scale, None) if training else x

        @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.string)])
        def ids(self, text):
            ids = self.words.lookup(text)
            return {
                "ids": ids,
                "counts": self.counts.lookup(text.values) + self.dense.lookup(ids.values),
                "signs": self.signs.lookup(tf.cast(ids.values, tf.int32)),
                "note": tf.io.read_file(self.note.asset_path),
            }

    model = Model()
    model.pair = [tf.Variable(1), tf.Variable(2)]
    model.first = tf.function(lambda: model.pair[0] + 0, input_signature=[])
    model.second = tf.function(lambda: model.pair[1] + 0, input_signature=[])
    matrix = spec([None, 2], name="rows")
    model.__call__.get_concrete_function(matrix, True, z=spec([]), scale=spec([]))
    return model, {
        "serving_default": model.__call__.get_concrete_function(matrix),
        "ids": model.ids,
    }


def export(tf, folder):
    model, signatures = build(tf, folder)
    tf.saved_model.save(model, str(folder / "model"), signatures)
    (folder / "words.txt").unlink()
    (folder / "note.txt").unlink()
    return str(folder / "model")


def check_ids(found):
    assert np.asarray(found["counts"]).tolist() == [0, 14, 0]
    assert np.asarray(found["signs"]).tolist() == [b"+", b"?", b"?"]
    assert np.asarray(found["note"]).item() == b"hello"


def check_session(tf, path):
    v1 = tf.compat.v1
    with v1.Session(graph=tf.Graph()) as session:
        signatures = v1.saved_model.loader.load(session, ["serve"], path).signature_def

        def run(key, names, **inputs):
            feeds = {signatures[key].inputs[name].name: value for name, value in inputs.items()}
            return session.run({n: signatures[key].outputs[n].name for n in names}, feeds)

        assert run("serving_default", ["output_0"], rows=[[1, 0]])["output_0"].tolist() == [[7, 10]]
        check_ids(run("ids", ["counts", "signs", "note"], text=["b", "a", "c"], text_1=[0, 3]))


def check_objects(tf, loaded):
    x, two, three = tf.constant([[1.0, 0.0]]), tf.constant(2.0), tf.constant(3.0)
    assert loaded.signatures["serving_default"](rows=x)["output_0"].numpy().tolist() == [[7, 10]]
    assert loaded(x, True, scale=three, z=two).first.numpy().tolist() == [[15, 24]]
    loaded.layers[0]["w"].assign(np.eye(2, dtype=np.float32))
    assert loaded(x).numpy().tolist() == [[1, 0]] and loaded.calls.numpy() == 3
    assert (loaded.first().numpy(), loaded.second().numpy()) == (1, 2)
    check_ids(found := loaded.ids(tf.ragged.constant([["b"], ["a", "c"]])))
    assert found["ids"].to_list() == [[1], [0, 2]]
