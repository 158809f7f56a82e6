import sys

import pytest

import tfcompat as tf


def test_a_missing_runtime_names_the_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    with pytest.raises(ImportError, match="pip install ai-edge-litert"):
        tf.lite.Interpreter("model.tflite")
