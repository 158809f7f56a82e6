"""Calling models: which backend runs what, variables that change, and a model as mere data."""

import collections
import concurrent.futures
import importlib.util
import os
from types import SimpleNamespace

import numpy as np
import pytest

import tfcompat as tf
from tfcompat.backends import _discovery, _selection
from tfcompat.plugin import Backend, hookimpl

v1 = tf.compat.v1
ENGINES = ["numpy", *["onnx"] * bool(importlib.util.find_spec("onnxruntime"))]
X = np.float32([[1, -2], [3, 4]])


@pytest.fixture
def export(tmp_path):
    """`export(build)` saves the graph whose inputs and outputs `build()` returns."""

    def save(build, **options):
        path = str(tmp_path / "model")
        with tf.Session(graph=tf.Graph()) as session:
            inputs, outputs = build()
            session.run(v1.global_variables_initializer())
            options = {name: make() for name, make in options.items()}
            tf.saved_model.simple_save(session, path, inputs, outputs, **options)
        return path

    return save


def dense():
    x = tf.placeholder(tf.float32, [None, 2], name="x")
    return {"x": x}, {"y": tf.nn.relu(tf.matmul(x, tf.Variable([[1.0], [2.0]])), name="y")}


def signature(path):
    return tf.saved_model.load(path).signatures["serving_default"]


@pytest.fixture
def spy(monkeypatch):
    """Selects a backend that takes the ops in `spy.ops`, notes its regions and declines calls."""
    seen = SimpleNamespace(ops={"MatMul", "Relu"}, regions=[], calls=[])

    def compile_region(region):
        seen.regions.append(region)
        return lambda *arrays: seen.calls.append(arrays)

    hooks = SimpleNamespace(
        tfcompat_backend=hookimpl(lambda: Backend(1)),
        tfcompat_takes_node=hookimpl(lambda node: node.op in seen.ops),
        tfcompat_compile_region=hookimpl(compile_region),
    )
    monkeypatch.setattr(_discovery, "_registered", {"spy": hooks})
    with tf.backends.use("spy"):
        yield seen
    _selection._named.cache_clear()


def ops_of(regions):
    return [[node.op for node in region.nodes] for region in regions]


def test_a_backend_gets_plain_regions_and_the_host_what_it_declines(export, spy):
    assert signature(export(dense))(X)["y"].numpy().tolist() == [[0], [11]]
    ((region,), ((given,),)) = spy.regions, spy.calls
    assert ops_of([region]) == [["MatMul", "Relu"]]
    assert [(each.dtype, each.shape) for each in region.inputs] == [("float32", (None, 2))]
    assert region.nodes[0].inputs[1].constant.tolist() == [[1], [2]]
    assert region.nodes[0].attrs["T"] == "float32"
    assert given.tolist() == X.tolist()


def test_regions_are_as_few_as_the_hosts_ops_allow(spy):
    @tf.function
    def branches(x):
        return tf.nn.relu(tf.abs(x @ x)), tf.nn.relu(x) @ x, tf.nn.relu(-x)

    branches(X)
    assert sorted(map(sorted, ops_of(spy.regions))) == [
        ["MatMul", "MatMul", "Relu", "Relu"],
        ["Relu"],
    ]


def test_a_list_never_leaves_a_region(spy):
    spy.ops = {"TensorListFromTensor", "TensorListGetItem", "Relu"}

    @tf.function
    def rows(x, count):
        items = tf.TensorArray(tf.float32, 2).unstack(tf.nn.relu(x))
        return items.read(0), items.write(count, x[0]).stack()

    assert rows(X, tf.constant(1))[1].numpy().tolist() == [[1, 0], [1, -2]]
    assert ops_of(spy.regions) == [["Relu"]]


def test_a_variable_that_keeps_changing_becomes_an_input(export, spy):
    model = tf.saved_model.load(export(dense))
    for step in range(5):
        model.variables[0].assign([[step], [0]])
        assert model.signatures["serving_default"](X)["y"].numpy().tolist() == [[step], [3 * step]]
    assert [len(region.inputs) for region in spy.regions] == [1, 1, 2]


def test_switches_for_training_and_dropout_are_built_in(spy):
    spy.ops = {"BatchMatMulV2", "Mul", "RealDiv", "Shape", "Fill"}
    with tf.Session(graph=tf.Graph()) as session:
        x, keep, training = (tf.placeholder(t) for t in (tf.float32, tf.float32, tf.bool))
        y = tf.cond(training, lambda: -x, lambda: x @ x)
        y = y / keep * tf.floor(keep + tf.random.uniform(tf.shape(y)))
        kept = session.run(y, {x: X, keep: 1, training: False})
        assert ops_of(spy.regions) == [["BatchMatMulV2"]]
        dropped = session.run(y, {x: np.ones((9, 9)), keep: 0.5, training: True})
    assert kept.tolist() == (X @ X).tolist()
    assert {*dropped.flat} == {0, -2}


@pytest.mark.parametrize("backend", ENGINES)
def test_calls_from_several_threads_with_any_batch(export, backend):
    call = signature(export(dense))

    def run(rows):
        with tf.backends.use(backend):
            return call(np.ones((rows, 2), np.float32))["y"].numpy().tolist()

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(24))) == [[[3]] * rows for rows in range(24)]


@pytest.mark.parametrize("backend", ENGINES)
def test_a_model_runs_inside_traces_and_in_parts(export, backend):
    model = tf.saved_model.load(export(dense))
    call = model.signatures["serving_default"]
    with tf.backends.use(backend):
        assert tf.function(lambda x: call(x)["y"] + 1)(X).numpy().tolist() == [[1], [12]]
        rows = tf.data.Dataset.from_tensor_slices(X).batch(1).map(call)
        assert [row["y"].numpy().item() for row in rows] == [0, 11]
        assert model.prune("x:0", "MatMul:0")(X).numpy().tolist() == [[-3], [11]]


@pytest.mark.parametrize(
    "given", [{"z": X}, {}, {"x": X[0]}, {"x": tf.constant([[1, 2]])}, {"x": X, "more": X}]
)
def test_a_wrong_input_is_shown_the_signature(export, given):
    with pytest.raises(TypeError, match=r"x \(KEYWORD_ONLY\): TensorSpec\(shape=\(None, 2\)"):
        signature(export(dense))(**given)


def test_a_restored_function_picks_its_tightest_trace(tmp_path):
    module = tf.Module()
    module.rows = tf.function(lambda x, scale=1: (x * scale, x.shape[0] or -1))
    for shape in ([None], [2]):
        module.rows.get_concrete_function(tf.TensorSpec(shape))
    tf.saved_model.save(module, str(tmp_path))
    rows = tf.saved_model.load(str(tmp_path)).rows
    assert [int(rows(x)[1]) for x in (X[0], [1.0], tf.ones(3))] == [2, -1, -1]
    with pytest.raises(ValueError, match=r"(?s)saved with 2.*traced with 1, but got 2"):
        rows(X[0], scale=2)


def test_all_missing_ops_are_named_before_any_runs(export):
    def build():
        count, x = tf.Variable(0.0), tf.placeholder(tf.float32, name="x")
        unknown = v1.GraphDef()
        unknown.node.add(name="in", op="Placeholder").attr["dtype"].type = 1
        for name, op, source in (("a", "ReluGrad", "in"), ("b", "EluGrad", "a")):
            unknown.node.add(name=name, op=op, input=[source] * 2).attr["T"].type = 1
        tf.import_graph_def(unknown, name="")
        given, result = map(v1.get_default_graph().get_tensor_by_name, ["in:0", "b:0"])
        return {"x": x, "in": given}, {"count": count.assign_add(x), "y": result}

    model = tf.saved_model.load(export(build))
    with pytest.raises(tf.errors.UnimplementedError, match="ops EluGrad, ReluGrad"):
        model.signatures["serving_default"](**{"x": 1.0, "in": 1.0})
    assert model.variables[0].numpy() == 0


def after(op, x):
    with tf.control_dependencies([op]):
        return tf.identity(x)


FILE_OPS = {
    "read": tf.io.read_file,
    "read_in_a_branch": lambda path: tf.cond(
        path != "", lambda: tf.io.read_file(path), lambda: path
    ),
    "list": lambda path: tf.io.matching_files(path),
    "write": lambda path: after(tf.io.write_file(path, "changed"), path),
    "save": lambda path: after(
        tf.raw_ops.SaveV2(prefix=path, tensor_names=["a"], shape_and_slices=[""], tensors=[1]), path
    ),
}


@pytest.mark.parametrize("name", FILE_OPS)
def test_a_model_touches_no_file_outside_its_directory(export, tmp_path, name):
    def build():
        path = tf.placeholder(tf.string, [], name="path")
        return {"path": path}, {"y": tf.identity(FILE_OPS[name](path), "y")}

    (secret := tmp_path / "secret").write_text("private")
    model = export(build)
    os.symlink(secret, f"{model}/link")
    before = sorted(tmp_path.rglob("*"))
    with tf.Session(graph=tf.Graph()) as session:
        v1.saved_model.load(session, ["serve"], model)
        for path in (str(secret), f"{model}/../secret", f"{model}/link", "memory://secret"):
            with pytest.raises(tf.errors.PermissionDeniedError, match="its own directory"):
                session.run("y:0", {"path:0": path})
        assert session.run(tf.io.read_file(str(secret))) == b"private"
    with pytest.raises(tf.errors.PermissionDeniedError):
        signature(model)(str(secret))
    assert (sorted(tmp_path.rglob("*")), secret.read_text()) == (before, "private")


def test_a_model_reads_its_own_files(export):
    def build():
        path = tf.placeholder(tf.string, [])
        return {"path": path}, {"y": tf.io.read_file(path)}

    model = export(build)
    assert signature(model)(f"{model}/saved_model.pb")["y"].numpy()


def test_loading_reads_no_vocabulary_from_elsewhere(export, tmp_path):
    (secret := tmp_path / "secret").write_text("private\n")

    def fill():
        table = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64)
        return tf.raw_ops.InitializeTableFromTextFileV2(
            table_handle=table, filename=str(secret), key_index=-2, value_index=-1
        )

    with pytest.raises(tf.errors.PermissionDeniedError, match="lies outside"):
        tf.saved_model.load(export(dense, legacy_init_op=fill))


def test_a_frozen_graph_reads_only_what_its_caller_names(tmp_path):
    (file := tmp_path / "file").write_text("text")
    with tf.Graph().as_default() as graph:
        path = v1.placeholder_with_default(str(file), [], "path")
        tf.io.read_file(path, "read"), tf.io.write_file(path, "changed", "write")
    with tf.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph.as_graph_def(), name="")
        assert session.run("read:0", {"path:0": str(file)}) == b"text"
        for fetch, feeds in (("read:0", {}), ("write", {"path:0": str(file)})):
            with pytest.raises(tf.errors.PermissionDeniedError):
                session.run(fetch, feeds)
    assert file.read_text() == "text"


def test_a_model_runs_no_python(export):
    calls = collections.Counter()

    def build():
        x = tf.placeholder(tf.float32)
        return {"x": x}, {"y": v1.py_func(lambda x: calls.update("x") or x, [x], tf.float32)}

    with pytest.raises(tf.errors.OpError, match="Python function"):
        signature(export(build))(1.0)
    assert not calls


def test_constants_fall_under_the_limit_together():
    with tf.Graph().as_default() as graph:
        parts = [tf.constant(float(n), shape=[100_000]) for n in range(1, 30)]
        tf.add_n(parts, name="total")
    with tf.Session(graph=tf.Graph()) as session, tf.limits.override(fill_bytes=1 << 20):
        tf.import_graph_def(graph.as_graph_def(), name="")
        with pytest.raises(tf.errors.InvalidArgumentError, match="fill_bytes"):
            session.run("total:0")
