"""What holds for every op's definition."""

import subprocess
import sys

import pytest
import tfcompat_conformance

from tfcompat import _ops
from tfcompat._graph import registry, signatures

WITHOUT_CASES = {
    "BatchNormWithGlobalNormalization": "TensorFlow runs it only in graphs older than version 9",
    "ImageSummary": "TensorFlow cannot call it eagerly; tests/records has it in a graph",
    "PrelinearizeTuple": "TensorFlow has no CPU kernel; tests/ops/test_layout.py has it",
    "IteratorV2": "a handle, which compiling a graph replaces",
    "VarHandleOp": "the same",
    "Variable": "the same",
    "VariableV2": "the same",
}

WATCH = """
import sys, pytest
from tfcompat import _ops
from tfcompat._graph import registry

class Watched:
    def __init__(self, op_type, compute):
        self.op_type, self.compute = op_type, compute
    def __getattr__(self, name):
        return getattr(self.compute, name)
    def __call__(self, *inputs, **attrs):
        unseen.discard(self.op_type)
        return self.compute(*inputs, **attrs)

unseen = set(_ops.modules())
for name in unseen:
    found = registry.find(name)
    registry.DEFINITIONS[name] = found._replace(compute=Watched(name, found.compute))
pytest.main([sys.argv[1], "-qq", "-m", "not slow", "-k", "numpy and (test_op or test_programs)"])
print("\\nunseen:", *sorted(unseen))
"""


def dropped(op_type, definition):
    """The attrs that a definition says nothing of. The inputs imply their dtypes and counts."""
    signature = signatures.find(op_type)
    implied = {name for each in signature.inputs for name in (each.type_attr, each.count_attr)}
    known = {*registry.keywords(definition.compute), *definition.only, *definition.ignores}
    return sorted(signature.attrs.keys() - implied - known)


def test_no_attr_is_dropped_in_silence():
    found = {name: dropped(name, registry.find(name)) for name in _ops.modules()}
    assert not {name: attrs for name, attrs in found.items() if attrs}


def test_a_dropped_attr_is_found():
    forgetful = registry.find("Cumsum")._replace(compute=lambda x, axis, *, reverse: x)
    assert dropped("Cumsum", forgetful) == ["exclusive"]
    assert not dropped("Cumsum", forgetful._replace(only={"exclusive": [False]}))


@pytest.mark.slow
def test_every_op_has_a_case():
    command = [sys.executable, "-c", WATCH, *tfcompat_conformance.__path__]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not set(done.stdout.rpartition("unseen:")[2].split()) - set(WITHOUT_CASES)
