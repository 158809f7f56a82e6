"""ParseTensor beside real TensorFlow, on the fuzzer's seeds and on seeded mutations of them."""

import collections
import importlib
import random
from pathlib import Path

import pytest
import tensorflow
from tfcompat_conformance.wire import field

import tfcompat

ROUNDS = 3000
# Past these, tfcompat refuses what TensorFlow would try to build.
DELIBERATE = ("over the limit fill_bytes", "over the limit rank", "too large for an array")


def mutated(rng, message):
    wire = bytearray(message)
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        at = rng.randrange(len(wire) + 1)
        start = rng.randrange(len(wire) + 1)
        new = [b"", rng.randbytes(1), b"\x80" * rng.randint(1, 11), wire[start : start + 8]]
        wire[at : at + rng.choice([0, 1, 1, 1, 1000])] = rng.choice(new)
    return bytes(wire)


def outcome(tf, wire, name):
    """The shape and the bits of the elements, or the error."""
    try:
        array = tf.io.parse_tensor(wire, tf.as_dtype(name))
    except tf.errors.InvalidArgumentError as error:
        return error
    values = array.numpy()
    if name == "string":
        return array.shape.as_list(), [values] if not array.shape.rank else values.ravel().tolist()
    return array.shape.as_list(), values.tobytes()


@pytest.mark.parametrize("backend", ["c", "numpy"])
def test_mutated_protos(backend, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "fuzz")
    target, rng = importlib.import_module("targets.tensor"), random.Random(backend)
    seen = collections.Counter()
    for seed in rng.choices(list(target.seeds(rng)), k=ROUNDS):
        dtype = target.DTYPES[seed[0]]
        wire = field(1, dtype.as_datatype_enum) + mutated(rng, seed[2:])
        with tfcompat.backends.use(backend), tfcompat.limits.override(fill_bytes=1 << 20):
            ours = outcome(tfcompat, wire, dtype.name)
        refused = isinstance(ours, Exception)
        if refused and any(words in ours.message for words in DELIBERATE):
            continue
        theirs = outcome(tensorflow, wire, dtype.name)
        agree = isinstance(theirs, Exception) if refused else ours == theirs
        assert agree, f"{dtype.name} {wire.hex()}: {ours}, but TensorFlow gives {theirs}"
        seen[refused] += 1
    assert min(seen[True], seen[False]) > ROUNDS / 5
