import json

import pytest

TF = "import tensorflow as tf\n"


@pytest.fixture
def check(command, tmp_path, monkeypatch):
    """`check(files, *arguments)` writes the files, and runs the command on their folder."""
    monkeypatch.chdir(tmp_path)

    def check(files, *arguments):
        for name, content in files.items():
            path = tmp_path / "src" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("check", "src", *arguments)

    return check


def missing(result):
    return [
        each["name"].removeprefix("tensorflow.") for each in json.loads(result.output)["missing"]
    ]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (TF + "tf.io.parse_tensor(tf.gradients(a, b).numpy(), tf.float32.name)", ["gradients"]),
        (TF + "tf.data.Dataset.zip, tf.data.Dataset.nothing", ["data.Dataset.nothing"]),
        (TF + "tf.raw_ops.ParseTensor, tf.raw_ops.ApplyAdam, tf.newaxis", ["raw_ops.ApplyAdam"]),
        (TF + "tf.train.Example.FromString, tf.__version__.split, tf.app.flags.FLAGS.size", []),
        ("import tensorflow.compat.v1 as tf\ntf.Session, tf.layers", ["compat.v1.layers"]),
        ("import tensorflow.io\ntensorflow.tpu", ["tpu"]),
        ("import tensorflow.tpu as k\nk.X", ["tpu", "tpu.X"]),
        (TF + "class A(tf.keras.Model): ...\nm = tf.keras.Model()\nm.fit()", ["keras.Model()"]),
        (TF + "d = tf.data.Dataset.range(1)\nd = d.take(1)\nd.no", ["data.Dataset.range().no"]),
        (TF + "d = tf.data.Dataset.range(1)\nd = wrapped(d)\nd.no", []),
        (TF + "def f(d: tf.data.Dataset): d.batch(1).no(), d.map", ["data.Dataset().batch().no"]),
        (TF + "tf.constant(1).numpy().tolist(), tf.io.gfile.GFile('a').read().split()", []),
        (TF + "getattr(tf, 'tpu'), getattr(tf, 'layers', None), getattr(tf, x).y", ["tpu"]),
        ("tf = LazyLoader('tf', globals(), 'tensorflow')\ntf.tpu", ["tpu"]),
        ("def get():\n  import tensorflow\n  return tensorflow\nget().tpu", ["tpu"]),
        (TF + "class A:\n  def f(self): self.tf = tf\n  def g(self): self.tf.tpu", ["tpu"]),
        (
            "from tensorflow import io as i, keras\ni.gfile.GFile, i.nothing",
            ["io.nothing"],
        ),
        ("from tensorflow.core.framework import types_pb2 as t\nt.DT_FLOAT", []),
        ("from tensorflow import *\nx = constant(1)\nprint(gradients(x, x))", ["gradients"]),
        ("from tensorflow import *\nfrom other import *\nanything", []),
        ("from tensorflow_serving.apis import predict_pb2, no", ["tensorflow_serving.apis.no"]),
        ("from tflite_runtime import interpreter as i\ni.Interpreter", []),
        ("import tflite_runtime.no", ["tflite_runtime.no"]),
        ("import tfcompat as tf\ntf.tpu", ["tfcompat.tpu"]),
        (
            TF + "def f():\n  g = v1.gfile\n  g.Open, g.No\nv1 = tf.compat.v1",
            ["compat.v1.gfile.No"],
        ),
        (TF + "def f(tf, a=tf.tpu): tf.no\n[tf.no for tf in x]\nlambda tf: tf.no", ["tpu"]),
        (TF + "class A:\n  tf = 1\n  def f(self): tf.tpu", ["tpu"]),
        ("tf = None\ndef f():\n  global tf\n  import tensorflow as tf\ndef g(): tf.tpu", ["tpu"]),
        ("def f():\n  import tensorflow as tf\ndef g(): tf.tpu", []),
        ("try:\n  import tensorflow as tf\nexcept ImportError:\n  tf = None\ntf.tpu", ["tpu"]),
        (TF + "tf = tf.compat.v1\ntf.where_v2", []),
        ("tf = importlib.import_module('tensorflow')\ntf.tpu", ["tpu"]),
        (TF + "tf.mine = tf.io.gfile\ntf.tpu.mine = 1", ["tpu"]),
        (
            TF + "@tf.recompute_grad\ndef f(x: tf.No): f'{tf.tpu}'",
            ["recompute_grad", "No", "tpu"],
        ),
        (
            "from .tensorflow import keras\nimport tensorflow_hub as tf\ntf.tpu  # tensorflow.tpu",
            [],
        ),
    ],
)
def test_names(check, source, names):
    result = check({"a.py": source}, "--json")
    assert sorted(missing(result)) == sorted(names)
    assert result.exit_code == bool(names)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"# é\n{TF}tf.tpu".encode("utf-8-sig"), id="bom"),
        pytest.param(f"# coding: latin-1\n{TF}tf.tpu, 'é\\d'".encode("latin-1"), id="latin-1"),
        pytest.param(f"\n{TF}tf.tpu\n".replace("\n", "\r\n").encode(), id="crlf"),
    ],
)
def test_files_as_people_save_them(check, content):
    (found,) = json.loads(check({"a.py": content}, "--json").output)["missing"]
    assert (found["line"], found["name"]) == (3, "tensorflow.tpu")


def test_a_broken_file_hides_no_other_and_nothing_runs(check, tmp_path):
    result = check(
        {
            "a.py": "\ndef (",
            "b.py": TF.encode("utf-16"),
            "c.ipynb": "[]",
            "d.py": TF + "open('ran', 'w')\ntf.tpu",
            ".#d.py": "(",
            "env/pyvenv.cfg": "",
            "env/e.py": TF + "tf.no",
        }
    )
    lines = result.output.replace("\\", "/").splitlines()
    assert lines[0].startswith("src/a.py:2: not checked: ")
    assert lines[3:] == [
        "src/d.py:3: tensorflow.tpu",
        "1 name missing in 4 files; 3 not fully checked.",
    ]
    assert (result.exit_code, (tmp_path / "ran").exists()) == (1, False)


def test_a_notebook(check):
    cells = [
        ("markdown", "tf.keras"),
        ("code", f"!pip install \\\n  x\n%matplotlib inline\n{TF}files = !ls\ntf.io?"),
        ("code", "%%bash\necho tf.keras ("),
        ("code", "%%time\nif x:\n  !ls\n  %time tf.tpu"),
        ("code", "\n\ny = (1\n  % tf.gradients)"),
        ("code", "pip install tensorflow==2.22\n"),
        ("code", "  x = 1\n  tf.tpu"),
    ]
    cells = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    found = json.loads(check({"a.ipynb": json.dumps({"cells": cells})}, "--json").output)
    assert [(each["cell"], each["line"]) for each in found["missing"]] == [(4, 4), (5, 4), (7, 2)]
    assert found["errors"] == []


def test_a_folder_without_sources_is_no_success(check):
    result = check({"notes.txt": TF})
    assert (result.exit_code, "no .py or .ipynb" in result.output) == (1, True)


def test_it_follows_a_program_s_modules_and_dependencies(command, check, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    files = {
        "a.py": "import helper, absent, uses_tf.lazy\nfrom uses_tf.lazy import tf\ntf.tpu",
        "../helper.py": TF + "getattr(tf, name)",
        "../site-packages/uses_tf/__init__.py": TF + "class A(tf.Base): ...\ndef f(): tf.later",
        "../site-packages/uses_tf/lazy.py": "with lazily():\n  import tensorflow as tf",
        "../site-packages/uses_tf/other.py": "from .lazy import tf\ntf.unreached",
        "../site-packages/uses_tf/other_test.py": TF + "tf.in_a_test",
    }
    result = check(files, "--json")
    assert missing(result) == ["tpu", "Base"]
    absent, computed, dependency = (each["note"] for each in json.loads(result.output)["notes"])
    assert "absent" in absent and "computed" in computed and "tensorflow.later" in dependency
    by_name = command("check", "uses_tf", "--json")
    assert missing(by_name) == ["Base", "later", "unreached"]
    assert "no file, folder or installed" in command("check", "absent").output
