"""What the conformance suite cannot see of the onnx backend."""

import importlib.util
import os

import numpy as np
import pytest
from tfcompat_conformance import op_cases, op_runs
from tfcompat_conformance._witness import EngineWitness

import tfcompat as tf
from tfcompat.backends import _selection

if not importlib.util.find_spec("onnxruntime"):
    pytest.skip("needs the extra `models`", allow_module_level=True)

from tfcompat_onnx import _graph, _runtime

PRODUCT = "tf.function(lambda x: x @ x)(tf.eye(2))"
WATCHED = f"""
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "0"
events = []

class Watch:
    def find_spec(self, name, *others):
        if name == "onnxruntime":
            events.append("import")
            if os.environ["ORT_DISABLE_TELEMETRY"] != "1":
                os._exit(3)  # before it could report anything

def note(frame, event, function):
    name = function.__name__ if event == "c_call" else frame.f_code.co_name * (event == "call")
    if name in ("disable_telemetry_events", "_create_inference_session"):
        events.append(name)

import tfcompat as tf
tf.function(tf.square)(2.0)
sys.meta_path.insert(0, Watch())
sys.setprofile(note)
{PRODUCT}
print(*events)
"""


@pytest.mark.slow
def test_telemetry_is_off_before_onnxruntime_loads(run_python, tmp_path):
    (home := tmp_path / "home").mkdir()
    done = run_python("-c", WATCHED, HOME=str(home), XDG_CACHE_HOME=str(home))
    assert done.stdout.split() == [
        "import",
        "disable_telemetry_events",
        "_create_inference_session",
    ]
    assert not list(home.rglob("*"))  # Its queue of reports would be there.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "backend", "loads"),
    [(PRODUCT, "", True), (PRODUCT, "numpy", False), ("tf.function(tf.square)(2.0)", "", False)],
)
def test_models_use_it_unless_another_backend_is_selected(run_python, code, backend, loads):
    program = f"import sys, tfcompat as tf; {code}; print('onnxruntime' in sys.modules)"
    assert run_python("-c", program, TFCOMPAT_BACKEND=backend).stdout.strip() == str(loads)


@pytest.fixture
def witness(monkeypatch):
    with tf.backends.use("onnx"):
        kernels = _selection.kernels()
        monkeypatch.setattr(kernels, "compile_region", EngineWitness(kernels.compile_region))
        yield kernels.compile_region


@pytest.mark.slow
def test_every_rule_is_checked_against_tensorflow(witness):
    for group in op_cases.groups():
        assert not list(op_runs.faults(tf, group, ("unknown_sizes", "traced")))
    assert not _graph._RULES.keys() - witness.computed


def network():
    """Its weights are large enough to be handed over, and not written into the model."""
    filters = [tf.Variable(op_cases.noise(3, 3, 8, 8, seed=n) / 16) for n in range(4)]
    dense, ones = tf.Variable(op_cases.noise(8, 300)), tf.Variable(np.ones(8, np.float32))

    @tf.function
    def model(x):
        for each in filters:
            x = x + tf.nn.relu(tf.nn.conv2d(x, each, 1, "SAME") * (ones / 2) + ones)
        return tf.reduce_mean(x, [1, 2]) @ dense

    return model, [*filters, dense, ones]


@pytest.mark.parametrize("most", [1 << 20, 2000])
def test_weights_are_left_as_they_are_in_one_piece_or_several(witness, monkeypatch, most):
    monkeypatch.setattr(_runtime, "_PIECE_BYTES", most)
    (model, variables), x = network(), op_cases.noise(2, 5, 5, 8)
    before, result = [each.numpy() for each in variables], model(x)
    assert witness.computed >= {"Conv2D", "MatMul"}
    with tf.backends.use("numpy"):
        np.testing.assert_allclose(result, model(x), atol=1e-3)
    np.testing.assert_equal([each.numpy() for each in variables], before)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_call_a_model_and_drop_it(witness):
    model, x = network()[0], op_cases.noise(2, 32, 32, 8)
    wanted = model(x).numpy()
    if not (child := os.fork()):
        try:
            os._exit(int(not np.allclose(model(x), wanted, atol=1e-3)))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
