import json

import numpy as np
import pytest

import tfcompat as tf
from tfcompat import _protos


class Cli:
    """Runs the command in this process. A traceback fails the test."""

    def __init__(self, command):
        self.run = command

    def text(self, *arguments):
        result = self.run(*arguments)
        assert result.exit_code == 0, result.output
        return result.output

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"), parse_constant=pytest.fail)

    def error(self, *arguments):
        """The single line that a failure prints."""
        result = self.run(*arguments)
        assert (result.exit_code, result.output.count("\n")) == (1, 1), result.output
        assert result.output.startswith("Error: ")
        return result.output


@pytest.fixture
def cli(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli(command)


@pytest.fixture
def write_records(cli):
    def write(name, records, compression=""):
        with tf.io.TFRecordWriter(name, compression) as writer:
            for record in records:
                writer.write(record if isinstance(record, bytes) else record.SerializeToString())
        return name

    return write


@pytest.fixture
def graph_def():
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None, 2], name="x")
        tf.add(x, tf.constant(np.float32([1, 2]), name="layer/bias"), name="y")
    return graph.as_graph_def()


@pytest.fixture
def saved_model(cli, tmp_path, graph_def):
    """A model with two graphs, sparse and ragged tensors, a variable and an asset."""
    info = tf.compat.v1.saved_model.build_tensor_info
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, [None, 2], name="x")
        sparse = tf.sparse_placeholder(tf.string, [None, 5], name="words")
        splits = tf.placeholder(tf.int64, [None], name="splits")
        values = tf.placeholder(tf.int32, [None], name="values")
        ragged = tf.RaggedTensor.from_row_splits(values, splits, validate=False)
        build = tf.compat.v1.saved_model.build_signature_def
        signatures = {
            "serving_default": build({"x": info(x)}, {"y\x1b[2J": info(x)}, "predict"),
            "lists": build({"words": info(sparse)}, {"ids": info(ragged)}),
            "__saved_model_init_op": build({}, {"op": _protos.TensorInfo(name="NoOp")}),
        }
    model = _protos.SavedModel(saved_model_schema_version=1)
    serve = model.meta_graphs.add(graph_def=graph_def, signature_def=signatures)
    serve.meta_info_def.tags.append("serve")
    serve.asset_file_def.add(filename="vocab.txt")
    model.meta_graphs.add(graph_def=graph_def).meta_info_def.tags.extend(["train", "gpu"])
    tf.train.write_checkpoint("model/variables/variables", {"w": np.ones((2, 3), np.float32)})
    (tmp_path / "model/assets").mkdir()
    (tmp_path / "model/assets/vocab.txt").write_text("a\n")
    (tmp_path / "model/saved_model.pb").write_bytes(model.SerializeToString())
    return "model"
