"""What a release offered keeps working, and what it wrote keeps opening.

Each folder here is one release. To add one, run this file with the new folder as its argument.
Use Python 3.11 and the oldest NumPy, which cannot open the pickles of newer ones. A folder is never
written again.
"""

import inspect
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from tfcompat_conformance import api

import tfcompat as tf
from tfcompat import _cli

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/api.tsv"))
MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)
WORDS = [b"", "é".encode(), b"\xff\0"]
FEATURES = {"id": tf.io.FixedLenFeature([], tf.int64), "word": tf.io.FixedLenFeature([], tf.string)}
COMPRESSIONS = ["", "GZIP", "ZLIB"]

for_releases = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def public_api():
    """Each public name's form, with the plugin contract and the command line's options."""
    offered = {**dict(api.walk()), **dict(api.walk(tf.plugin, "plugin"))}
    forms = {path: api.our_form(offered, path) for path in offered}
    for name in _cli.COMMANDS:
        module, parser = _cli.load(name)
        flags = [flag for action in parser._actions for flag in action.option_strings]
        flags += inspect.signature(module.command).parameters  # With the positional ones.
        forms |= {f"tfcompat {name} {flag}": "flag" for flag in flags}
    return forms


def values():
    """One of each kind of value that a program may have pickled."""
    ragged, sparse = tf.ragged.constant([[1, 2], [], [3]]), tf.SparseTensor([[0, 1]], ["a"], [2, 2])
    v1, entries = tf.compat.v1, tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2])
    return {
        "tensors": [tf.constant(MATRIX), tf.constant(WORDS), tf.io.serialize_tensor(1)],
        "types": [tf.bfloat16, tf.TensorShape([None, 2]), tf.TensorSpec([2], tf.int8)],
        "ragged": [ragged, tf.type_spec_from_value(ragged), v1.ragged.constant_value([[1], []])],
        "sparse": [sparse, tf.type_spec_from_value(sparse), v1.SparseTensorValue([[0]], [1], [2])],
        "tuples": [tf.math.top_k([1, 3, 2], 2), tf.unique([1, 1, 2])],
        "features": [FEATURES, tf.io.VarLenFeature(tf.int64), tf.io.RaggedFeature(tf.int64)],
        "variables": [tf.Variable(MATRIX, name="scale"), v1.Variable(1, name="step")],
        "table": tf.lookup.StaticHashTable(entries, -1),
        "entries": entries,
        "initializers": [tf.constant_initializer(2), v1.ones_initializer()],
        "layout": tf.linearized(tf.raw_ops.Prelinearize(input=MATRIX, shape=[2, 3], layout=[0, 1])),
    }


def random_initializers():
    v1 = tf.compat.v1
    kinds = [tf.random_normal_initializer, tf.random_uniform_initializer]
    kinds_v1 = [v1.random_normal_initializer, v1.random_uniform_initializer]
    kinds_v1 += [v1.truncated_normal_initializer]
    return [kind(1, 2, 3) for kind in kinds] + [kind(1, 2, 3, tf.float64) for kind in kinds_v1]


def rows(count):
    return tf.data.Dataset.range(count).map(lambda x: {"id": x, "row": tf.fill([x], "a")})


def write(folder):
    folder.mkdir()
    forms = public_api()
    names = [
        (p, f)
        for p, f in forms.items()
        if p == api.without_v1(p) or f != forms.get(api.without_v1(p))
    ]
    (folder / "api.tsv").write_text("".join(f"{p}\t{f}\n" for p, f in names), encoding="utf-8")
    tf.io.write_file(folder / "matrix.tensor", tf.io.serialize_tensor(MATRIX))
    for compression in COMPRESSIONS:
        with tf.io.TFRecordWriter(
            folder / f"examples{compression}.tfrecord", compression
        ) as writer:
            for number, word in enumerate(WORDS):
                example = tf.train.Example()
                example.features.feature["id"].int64_list.value.append(number)
                example.features.feature["word"].bytes_list.value.append(word)
                writer.write(example.SerializeToString(deterministic=True))
    (folder / "values.pickle").write_bytes(pickle.dumps(values(), protocol=4))
    (folder / "initializers.pickle").write_bytes(pickle.dumps(random_initializers(), protocol=4))
    list(rows(3).cache(str(folder / "cache")))
    weights = {"matrix": MATRIX, "words": WORDS, "half": tf.constant(1.5, tf.bfloat16)}
    tf.train.write_checkpoint(folder / "weights", weights)
    with tf.summary.create_file_writer(str(folder / "log")).as_default():
        tf.summary.scalar("loss", 0.25, step=3)
        tf.summary.flush()
    next((folder / "log").iterdir()).rename(folder / "events")
    (folder / "log").rmdir()
    with tf.Session(graph=tf.Graph()) as session:
        x, scale = tf.placeholder(tf.float32, []), tf.Variable(MATRIX, name="scale")
        session.run(scale.initializer)
        tf.saved_model.simple_save(session, folder / "model", {"x": x}, {"y": x * scale})


def keeps(now, then):
    """A parameter that had no default may have gained one."""
    for name in re.findall(r"(?<=[( ])\w+(?=[,)])", then):
        now = re.sub(rf"(?<=[( ]){name}=None", name, now)
    return api.agrees(now, then)


def test_there_is_a_release():
    assert RELEASES


@for_releases
def test_every_name_keeps_its_signature(release):
    now = public_api()
    then = dict(line.split("\t") for line in (release / "api.tsv").read_text("utf-8").splitlines())
    assert not then.keys() - now.keys()
    made_for_you = ("tf.data.Iterator", "tf.data.NumpyIterator", "tf.data.experimental.Optional")
    then = {p: form for p, form in then.items() if form.startswith("(") and p not in made_for_you}
    assert not {
        path: (form, now[path]) for path, form in then.items() if not keeps(now[path], form)
    }


@for_releases
def test_tensors_and_checkpoints_open(release):
    tensor = tf.io.parse_tensor(tf.io.read_file(release / "matrix.tensor"), tf.float32)
    reader = tf.train.load_checkpoint(release / "weights")
    assert np.array_equal(tensor, MATRIX) and np.array_equal(reader.get_tensor("matrix"), MATRIX)
    assert (reader.get_tensor("words").tolist(), float(reader.get_tensor("half"))) == (WORDS, 1.5)


@for_releases
@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_records_open(release, compression):
    records = tf.data.TFRecordDataset(release / f"examples{compression}.tfrecord", compression)
    parsed = tf.io.parse_example(list(records.as_numpy_iterator()), FEATURES)
    assert (parsed["id"].numpy().tolist(), parsed["word"].numpy().tolist()) == ([0, 1, 2], WORDS)


@for_releases
def test_a_cache_opens(release):
    cached = rows(0).cache(str(release / "cache")).as_numpy_iterator()
    assert [(x["id"], x["row"].tolist()) for x in cached] == [(n, [b"a"] * n) for n in range(3)]


@for_releases
def test_events_open(release):
    *_, event = tf.compat.v1.train.summary_iterator(release / "events")
    (value,) = event.summary.value
    assert (event.step, value.tag, tf.make_ndarray(value.tensor)) == (3, "loss", 0.25)


@for_releases
def test_a_saved_model_opens_and_runs(release):
    signature = tf.saved_model.load(release / "model").signatures["serving_default"]
    assert np.array_equal(signature(x=2.0)["y"], 2 * MATRIX)


@for_releases
def test_pickled_values_open(release):
    then, now = pickle.loads((release / "values.pickle").read_bytes()), values()
    for key in ("tensors", "types", "ragged", "sparse", "tuples", "features", "variables"):
        assert repr(then[key]) == repr(now[key])
    assert (then["ragged"][0] + 1).to_list() == [[2, 3], [], [4]]
    assert tf.sparse.to_dense(then["sparse"][0]).numpy().tolist() == [[b"", b"a"], [b"", b""]]
    assert np.array_equal(then["variables"][0].assign_add(MATRIX), 2 * MATRIX)
    for table in (then["table"], tf.lookup.StaticHashTable(then["entries"], -1)):
        assert table.lookup(tf.constant(["b", "c"])).numpy().tolist() == [2, -1]
    assert [make([1]).numpy().tolist() for make in then["initializers"]] == [[2], [1]]
    assert np.array_equal(then["layout"].tensors()[0], MATRIX)


@for_releases
def test_pickled_random_initializers_open(release):
    stored = pickle.loads((release / "initializers.pickle").read_bytes())
    for then, now in zip(stored, random_initializers(), strict=True):
        assert (type(then), then.get_config()) == (type(now), now.get_config())
        assert then([2]).dtype == now([2]).dtype


if __name__ == "__main__":
    write(Path(sys.argv[1]))
