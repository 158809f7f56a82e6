"""Each line of recorded/*.txt gives what TensorFlow gave, eagerly and in a graph.

To record the answers again, run this file with a Python that has TensorFlow.
"""

import importlib
import json
import warnings
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).parent / "recorded"
EAGER_ONLY = {"conversion"}
CASES = [
    (path.stem, code)
    for path in sorted(FOLDER.glob("*.txt"))
    for code in path.read_text(encoding="utf-8").splitlines()
]
INPUTS = {
    "F": np.float32([[1.5, -2, 0], [4, 0.5, -6.25]]),
    "V": np.int32([2, 1, 0]),
    "B": np.array([True, False, True]),
    "S": np.array([b"a", b"b c", "né!".encode()], object),
    "IMAGE": (np.arange(60) ** 2 % 256).astype(np.uint8).reshape(4, 5, 3),
}


def evaluate(tf, code, tensors):
    ragged = tf.RaggedTensor.from_row_splits(tensors["V"], [0, 2, 2, 3], validate=False)
    nested = tf.RaggedTensor.from_row_splits(ragged, [0, 2, 3], validate=False)
    return eval(code, {"tf": tf, "np": np, "R": ragged, "RR": nested, **tensors})


def describe(value):
    if hasattr(value, "dense_shape"):
        return {"sparse": describe([value.indices, value.values, value.dense_shape])}
    if hasattr(value, "row_splits"):
        return {"ragged": describe([value.values, value.row_splits])}
    if hasattr(value, "SerializeToString"):
        return value.SerializeToString().hex()
    if hasattr(value, "numpy"):
        value = value.numpy()
    if isinstance(value, bytes | np.ndarray | np.generic):
        array = np.array(value, object) if isinstance(value, bytes) else np.asarray(value)
        items = array.ravel().tolist()
        items = [x.hex() if isinstance(x, bytes) else x for x in items]
        items = [[x.real, x.imag] if isinstance(x, complex) else x for x in items]
        return {"dtype": array.dtype.name, "shape": list(array.shape), "items": items}
    if isinstance(value, dict):
        return {key: describe(item) for key, item in value.items()}
    return [describe(item) for item in value] if isinstance(value, list | tuple) else value


def eagerly(tf, code):
    return describe(evaluate(tf, code, {key: tf.constant(x) for key, x in INPUTS.items()}))


def build(tf, code):
    """The expression's result in a new graph, and the feeds for it."""
    with tf.Graph().as_default() as graph:
        fed = {key: tf.compat.v1.placeholder(x.dtype, x.shape, key) for key, x in INPUTS.items()}
        return graph, evaluate(tf, code, fed), {f"{key}:0": x for key, x in INPUTS.items()}


def in_graph(tf, code):
    graph, result, feeds = build(tf, code)
    values = tf.compat.v1.Session(graph=graph).run(result, feeds)
    return describe(values), [getattr(x, "shape", None) for x in tf.nest.flatten(result)]


def outcome(function, tf, code):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(tf, code)
        except Exception as error:
            if isinstance(error, ImportError):
                raise
            return {"raises": [cls.__name__ for cls in type(error).__mro__]}


def assert_same(got, wanted):
    if isinstance(wanted, dict) and "raises" in wanted:
        assert isinstance(got, dict) and wanted["raises"] in got.get("raises", ()), got
    elif isinstance(wanted, dict) and str(wanted.get("dtype")).startswith("float"):
        assert (got.get("dtype"), got.get("shape")) == (wanted["dtype"], wanted["shape"]), got
        scale = max(1.0, *(abs(x) for x in wanted["items"] if np.isfinite(x)), 1.0)
        tolerance = 2e-6 * scale if wanted["dtype"] == "float32" else 0
        np.testing.assert_allclose(got["items"], wanted["items"], rtol=0, atol=tolerance)
    elif isinstance(wanted, list) and wanted and isinstance(wanted[0], dict | list):
        assert isinstance(got, list) and len(got) == len(wanted), got
        for pair in zip(got, wanted, strict=True):
            assert_same(*pair)
    else:
        assert got == wanted


def answers(group):
    lines = (FOLDER / f"{group}.jsonl").read_text(encoding="utf-8").splitlines()
    return dict(map(json.loads, lines))


@pytest.fixture
def tf(code):
    if "code_" in code and "base64" not in code and "_raw" not in code:
        pytest.importorskip("PIL")
    return importlib.import_module("tfcompat")


@pytest.mark.parametrize(("group", "code"), CASES)
def test_eagerly(tf, group, code):
    assert_same(outcome(eagerly, tf, code), answers(group)[code])


@pytest.mark.parametrize(("group", "code"), [c for c in CASES if c[0] not in EAGER_ONLY])
def test_in_a_graph(tf, group, code):
    got, wanted = outcome(in_graph, tf, code), answers(group)[code]
    if isinstance(wanted, dict) and "raises" in wanted:
        # A graph finds some faults while it is built, and then raises Python's own errors.
        assert {"ValueError", "TypeError", "OpError"} & set(got["raises"])
        return
    assert not isinstance(got, dict), got
    assert_same(got[0], wanted)
    leaves = wanted if isinstance(wanted, list) else [wanted]
    leaves = [leaf for each in leaves for leaf in (each if isinstance(each, list) else [each])]
    for shape, leaf in zip(got[1], leaves, strict=True):
        assert shape.is_compatible_with(leaf.get("shape"))


def test_the_comparison_can_fail():
    array = {"dtype": "float32", "shape": [1], "items": [1.0]}
    for other in {"items": [1.001]}, {"dtype": "float64"}, {"shape": [1, 1]}:
        with pytest.raises(AssertionError):
            assert_same([{**array, **other}], [array])
    with pytest.raises(AssertionError):
        assert_same({"raises": ["TypeError"]}, {"raises": "ValueError"})


def record(tf, code):
    answer = outcome(eagerly, tf, code)
    failed = isinstance(answer, dict) and "raises" in answer
    return {"raises": answer["raises"][0]} if failed else answer


if __name__ == "__main__":
    tensorflow = importlib.import_module("tensorflow")
    for name in {group for group, _ in CASES}:
        rows = [[code, record(tensorflow, code)] for group, code in CASES if group == name]
        text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        (FOLDER / f"{name}.jsonl").write_text(text, encoding="utf-8")
