"""What holds for every op's definition."""

import subprocess
import sys

import pytest
import tfcompat_conformance

from tfcompat import _ops
from tfcompat._graph import registry, signatures

# Ops that these tests do not hold for yet.
DROP_ATTRS = """
ParseExampleV2
ParseSequenceExample ParseSequenceExampleV2 ParseSingleExample


"""
LACK_CASES = """
BatchNormWithGlobalNormalization
BitwiseXor IdentityN

MatchingFiles NoOp ParseExample ParseExampleV2 ParseSequenceExample ParseSequenceExampleV2
ParseSingleExample ParseSingleSequenceExample
Prelinearize PrelinearizeTuple PrintV2 ReadFile
SerializeTensor Snapshot StopGradient
WriteFile ZerosLike
AudioSummaryV2 HistogramSummary ImageSummary MergeSummary MergeV2Checkpoints Restore RestoreSlice
RestoreV2 Save SaveSlices SaveV2 ScalarSummary ShardedFilename ShardedFilespec TensorSummaryV2
"""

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
pytest.main([sys.argv[1], "-qq", "-m", "not slow", "-k", "numpy and (test_ops or test_graphs)"])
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
    assert not {
        name: attrs for name, attrs in found.items() if attrs and name not in DROP_ATTRS.split()
    }


def test_a_dropped_attr_is_found():
    forgetful = registry.find("Cumsum")._replace(compute=lambda x, axis, *, reverse: x)
    assert dropped("Cumsum", forgetful) == ["exclusive"]
    assert not dropped("Cumsum", forgetful._replace(only={"exclusive": [False]}))


@pytest.mark.slow
def test_every_op_has_a_case():
    command = [sys.executable, "-c", WATCH, *tfcompat_conformance.__path__]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not set(done.stdout.rpartition("unseen:")[2].split()) - set(LACK_CASES.split())
