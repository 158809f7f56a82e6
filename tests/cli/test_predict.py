"""`tfcompat predict`, and what `convert` and `show` do with a model that runs."""

import codecs
import importlib.util
import json
from pathlib import Path

import numpy as np
import pytest

import tfcompat as tf

X = np.float32([[1, 2], [3, 4], [5, 6]])
ROWS = [{"y": [3.5]}, {"y": [7.5]}, {"y": [11.5]}]
needs_onnx = pytest.mark.skipif(not importlib.util.find_spec("onnxruntime"), reason="no extra")


def export(build, path="model"):
    with tf.Session(graph=tf.Graph()) as session:
        inputs, outputs = build()
        session.run(tf.global_variables_initializer())
        tf.saved_model.simple_save(session, path, inputs, outputs)
        ends = [each.op.name for each in outputs.values()]
        frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, ends)
    Path(f"{path}.pb").write_bytes(frozen.SerializeToString())


@pytest.fixture
def model(cli):
    def build():
        x = tf.placeholder(tf.float32, [None, 2], name="x")
        with tf.control_dependencies([tf.debugging.assert_less(x, 99.0)]):
            return {"x": x}, {"y": tf.add(x @ tf.Variable([[1.0], [1.0]]), 0.5, name="y")}

    export(build)
    np.save("x.npy", X.astype(np.float64))
    return "model"


@pytest.fixture
def text_model(cli):
    def build():
        text, scale = tf.placeholder(tf.string, [None]), tf.placeholder(tf.int32, [])
        return {"text": text, "scale": scale}, {
            "n": tf.strings.length(text) * scale,
            "t": text + "",
        }

    export(build, "text")
    Path("scale.json").write_text("2")
    return "text"


def lines(text):
    return [json.loads(line, parse_constant=pytest.fail) for line in text.splitlines()]


def test_every_kind_of_input_gives_the_same_rows(cli, model, write_records):
    rows, named = X.tolist(), [{"x": row} for row in X.tolist()]
    np.savez_compressed("x.npz", X)
    for name, value in {"a": rows, "b": {"x": rows}, "c": {"instances": named}}.items():
        Path(f"{name}.json").write_bytes(codecs.BOM_UTF8 + json.dumps(value).encode())
    Path("x.jsonl").write_text("\r\n".join(map(json.dumps, named)) + "\n\n")
    examples = [{"feature": {"x": tf.train.Feature(float_list={"value": row})}} for row in rows]
    write_records("x.gz", [tf.train.Example(features=each) for each in examples], "GZIP")
    for source in ("x.npy", "x=x.npy", "x.npz", "a.json", "b.json", "c.json", "x.jsonl", "x.gz"):
        assert lines(cli.text("predict", model, source, "--batch-size", 2)) == ROWS
    assert lines(cli.text("predict", "model.pb", "x.npy")) == ROWS


def test_results_go_to_a_file_that_is_not_replaced(cli, model):
    for name in ("y.npy", "y.npz", "y.jsonl"):
        cli.text("predict", model, "x.npy", "--batch-size", 2, "-o", name)
    assert np.load("y.npy").tolist() == np.load("y.npz")["y"].tolist() == [[3.5], [7.5], [11.5]]
    assert lines(Path("y.jsonl").read_text()) == ROWS
    assert "--force" in cli.error("predict", model, "x.npy", "-o", "y.npy")
    np.save("bad.npy", X * 20)
    assert "x < y" in cli.error("predict", model, "bad.npy", "--batch-size", 1, "-fo", "y.jsonl")
    assert lines(Path("y.jsonl").read_text()) == ROWS


def test_records_bytes_and_scalars(cli, text_model, write_records):
    rows = lines(
        cli.text("predict", text_model, write_records("r", [b"ab", b"\xff"]), "scale=scale.json")
    )
    assert rows == [{"n": 4, "t": "ab"}, {"n": 2, "t": {"b64": "/w=="}}]
    Path("text.json").write_text(json.dumps([row["t"] for row in rows]))
    assert lines(cli.text("predict", text_model, "text=text.json", "scale=scale.json")) == rows


def test_wrong_inputs_are_explained(cli, model, text_model):
    np.save("wide.npy", np.ones((1, 3)))
    np.save("half.npy", 0.5)
    np.save("objects.npy", np.array([{}]), allow_pickle=True)
    Path("cut.json").write_text("[[1,")
    assert "shape=(None, 2)" in cli.error("predict", model, "wide.npy")
    assert "no input 'z'" in cli.error("predict", model, "z=x.npy")
    assert "NAME=x.npy" in cli.error("predict", text_model, "x.npy")
    assert "must be int32" in cli.error("predict", text_model, "scale=half.npy")
    assert "allow_pickle" in cli.error("predict", model, "objects.npy")
    assert "not JSON" in cli.error("predict", model, "cut.json")
    assert "'serving_default'" in cli.error("predict", model, "x.npy", "--signature", "other")


@needs_onnx
@pytest.mark.parametrize("source", ["model", "model.pb"])
def test_a_converted_model_needs_only_onnxruntime(cli, model, source):
    assert cli.json("convert", source, "out.onnx")["inputs"] == ["x"]
    import onnxruntime  # tfcompat has turned its telemetry off by now.

    (y,) = onnxruntime.InferenceSession("out.onnx").run(["y"], {"x": X})
    assert y.tolist() == [row["y"] for row in ROWS]


@needs_onnx
def test_the_ops_that_prevent_a_conversion_are_listed(cli, text_model):
    assert "prevent it: Add, StringLength." in cli.error("convert", text_model, "out.onnx")
    assert not Path("out.onnx").exists()


@needs_onnx
def test_show_says_what_runs_where(cli, model):
    with tf.backends.use("onnx"):
        (graph,) = cli.json("show", model)["meta_graphs"]
    placement = graph["signatures"]["serving_default"]["placement"]
    assert "MatMul" in placement["onnx"]
    assert "Assert" in placement["host"]
