import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfcompat as tf
from tfcompat import _protos

LITE_MODEL = Path(__file__).parents[1] / "serving" / "double.tflite"


def test_a_saved_models_signatures(cli, saved_model):
    assert cli.text("show", saved_model, "--tag_set", "serve") == (
        """\
SavedModel model
Tag set: serve

Signature lists
          key             dtype   shape         tensor
  input   words           string  [None, 5]     (sparse)
            indices       int64   [None, 2]     words/indices:0
            values        string  [None]        words/values:0
            dense_shape   int64   [2]           words/shape:0
  output  ids             int32   [None, None]  (ragged)
            flat_values   int32   [None]        values:0
            row_splits_0  int64   [None]        splits:0
  Does not run: The graph has no operation named 'words/indices'.

Signature serving_default (predict)
          key       dtype    shape      tensor
  input   x         float32  [None, 2]  x:0
  output  y\\x1b[2J  float32  [None, 2]  x:0
  Runs: nothing is left to compute.

Assets: vocab.txt

Variables: 1 (6 numbers, 24 bytes)
"""
    )


def test_saved_model_clis_flags(cli, saved_model):
    def graphs(*flags):
        report = cli.json("show", "--dir", saved_model, *flags)
        return [(each["tags"], list(each["signatures"])) for each in report["meta_graphs"]]

    assert graphs() == [(["serve"], ["lists", "serving_default"]), (["gpu", "train"], [])]
    assert graphs("--all")[0][1] == ["__saved_model_init_op", "lists", "serving_default"]
    assert graphs("--tag_set", "train,gpu") == [(["gpu", "train"], [])]
    assert graphs("--tag_set=serve", "--signature_def=lists") == [(["serve"], ["lists"])]
    assert "Ops: AddV2, Const, Placeholder" in cli.text("show", saved_model, "--list_ops")
    assert "w     float32  [2, 3]  24 bytes" in cli.text("show", saved_model, "--all")
    assert "it has 'serve', 'gpu,train'" in cli.error("show", saved_model, "--tag_set", "gpu")
    assert "'lists', 'serving_default'" in cli.error("show", saved_model, "--signature_def", "f")


def test_signatures_are_shown_although_the_variables_are_damaged(cli, saved_model):
    Path("model/variables/variables.index").write_bytes(b"cut")
    result = cli.run("show", saved_model)
    assert (result.exit_code, "Signature lists" in result.output) == (1, True)
    assert "variables.index is damaged" in result.output.splitlines()[-1]


@pytest.mark.parametrize("path", ["run", "run/c", "run/c.index", "run/c.data-00000-of-00001"])
def test_a_checkpoint_by_any_of_its_names(cli, path):
    looks_like_gzip = np.frombuffer(gzip.compress(b"")[:20], np.uint8)
    tf.train.write_checkpoint("run/c", {"a": looks_like_gzip, "s": np.array([b"x"], object)})
    assert cli.json("show", path)["variables"] == {
        "a": {"dtype": "uint8", "shape": [20], "bytes": 20},
        "s": {"dtype": "string", "shape": [1], "bytes": None},
    }


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("kind", ["graph", "meta_graph"])
def test_a_graph_is_known_by_its_content(cli, graph_def, kind, as_text):
    message = graph_def if kind == "graph" else _protos.MetaGraphDef(graph_def=graph_def)
    text = b"\xef\xbb\xbf# Edited.\r\n" + str(message).replace("\n", "\r\n").encode()
    Path("file").write_bytes(text if as_text else message.SerializeToString())
    report = cli.json("show", "file")
    assert (report["kind"], list(report["outputs"])) == (kind, ["y"])
    assert report["inputs"] == {"x": {"op": "Placeholder", "dtype": "float32", "shape": [None, 2]}}
    assert "layer/bias  float32  [2]" in cli.text("show", "file", "--all")


def test_a_renamed_saved_model(cli, saved_model):
    os.rename("model/saved_model.pb", "model/copy")
    assert cli.json("show", "model/copy")["kind"] == "saved_model"


@pytest.mark.parametrize(
    ("value", "first", "printed"),
    [
        (np.float32([[1.5, np.nan]]), [1.5, "nan"], "[[1.5 nan]]"),
        (np.array([b"a\x1b", "é".encode()], object), ["a\x1b", "é"], "[b'a\\x1b' \"é\"]"),
        (np.int64(7), [7], "7"),
        (np.zeros((0, 3), bool), [], "[]"),
    ],
)
def test_a_serialized_tensor(cli, value, first, printed):
    Path("t").write_bytes(tf.io.serialize_tensor(value).numpy())
    report = cli.json("show", "t")
    assert (report["shape"], report["first"]) == (list(value.shape), first)
    assert cli.text("show", "t").splitlines()[-1] == printed


@pytest.mark.slow
def test_a_lite_model(cli):
    pytest.importorskip("ai_edge_litert")
    report = cli.json("show", LITE_MODEL)
    (signature,) = report["signatures"].values()
    assert [each["dtype"] for each in signature["inputs"].values()] == ["float32"]
    assert sum(report["ops"].values()) == 1
    assert "LiteRT loads it" in cli.text("verify", LITE_MODEL)
    Path("cut").write_bytes(LITE_MODEL.read_bytes()[:-40])
    assert "truncated" in cli.error("verify", "cut")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pb", b"", "is empty"),
        ("a.pb", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.gz", gzip.compress(b"not records, but long enough"), "gzip archive"),
        ("a.txt", b"hello\nworld\n", "none of these"),
        ("a.pbtxt", b'node {\n  name: "a"\n  opp: "b"\n}', "3:3"),
        ("a.npy", b"\x93NUMPY\x01", "Cannot read a tensor"),
        ("a.npy", b"\x93NUMPY\x01\x00\x02\x00{\n", "Cannot read a tensor"),
        ("fingerprint.pb", b"\x08\x81\x82\x03", "part of a SavedModel"),
    ],
)
def test_other_files_get_their_cause(cli, name, content, cause):
    Path(name).write_bytes(content)
    assert cause in cli.error("show", name)


@pytest.mark.parametrize("option", ["-n5", "--list_ops"])
def test_an_option_that_does_nothing_says_so(cli, saved_model, option):
    assert "has no effect here" in cli.text("show", "model/variables", option)


def test_paths_that_hold_nothing_to_show(cli, saved_model):
    assert "a\\nb does not exist" in cli.error("show", "a\nb")
    assert "Name the files in it" in cli.error("show", "model/assets")
    assert cli.run("show").exit_code == 2
    assert cli.run("show", "model/variables", "--tag_set", "serve").exit_code == 2
    os.renames("model", "base/1")
    assert "Serving base directory" in cli.error("show", "base")


def test_a_closed_pipe_is_quiet(cli):
    tf.train.write_checkpoint("c", {"a": np.ones(1)})
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "tfcompat", "show", "c"]
    environment = {**os.environ, "TFCOMPAT_BACKEND": tf.backends.current()}
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert done.stderr == b""
