import doctest
import importlib
import re
from pathlib import Path

import pytest

import tfcompat as tf

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "tfcompat").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def test_a_parse_imports_nothing_heavy(run_python):
    parse = "tf.io.parse_tensor(bytes([8, 1]), tf.float32)"
    code = f"import sys, tfcompat as tf; {parse}; print(*sys.modules)"
    loaded = set(run_python("-c", code).stdout.split())
    assert "tfcompat" in loaded
    assert not loaded & {"google.protobuf", "ml_dtypes", "fsspec", "jax", "importlib.metadata"}


def test_compat_v1_offers_every_module_as_the_same_object():
    assert importlib.import_module("tfcompat.compat.v1.errors") is tf.errors
    assert importlib.import_module("tfcompat.compat.v2.io") is tf.io
    assert tf.compat.v1.raw_ops.Prelinearize is tf.raw_ops.Prelinearize
    assert tf.Session is tf.compat.v1.Session


@pytest.mark.parametrize(
    "name", ["feature_column", "compat.v1.layers", "raw_ops.ApplyAdam", "io.nothing"]
)
def test_a_name_that_is_lacking_says_why(name):
    with pytest.raises(AttributeError, match="outside tfcompat's scope"):
        eval(f"tf.{name}")


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_docstrings(name):
    result = doctest.testmod(importlib.import_module(name))
    assert not result.failed


@pytest.mark.parametrize("page", ["README.md", "docs/tensors.md", "docs/text.md", "docs/graphs.md"])
def test_the_examples_in_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub("^```.*", "", (ROOT / page).read_text(encoding="utf-8"), flags=re.MULTILINE)
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    )
    assert result.attempted and not result.failed


def test_the_example_program(run_python):
    done = run_python(str(ROOT / "examples" / "three_operations.py"))
    assert "[0, 3, 1, 4, 2, 5]" in done.stdout, done.stderr
    done = run_python(str(ROOT / "examples" / "run_a_model.py"))
    assert "upright 0.99, level 0.01" in done.stdout, done.stderr


def test_a_class_that_is_out_of_scope_can_only_be_mentioned():
    @tf.keras.utils.register_keras_serializable()
    class Mine(tf.keras.callbacks.Callback):
        pass

    assert not isinstance(1, tf.keras.Model | tf.distribute.Strategy | Mine)
    for cls in Mine, tf.GradientTape:
        with pytest.raises(NotImplementedError, match="outside tfcompat's scope"):
            cls()


def test_an_input_context():
    context = tf.distribute.InputContext(2, 1, num_replicas_in_sync=4)
    assert (context.input_pipeline_id, context.get_per_replica_batch_size(8)) == (1, 2)
    with pytest.raises(ValueError, match="not divisible"):
        context.get_per_replica_batch_size(6)
