import os
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tfcompat as tf

NUMBERS = {
    "flag": np.array([True, False, True]),
    "dense/kernel": np.arange(6, dtype=np.float32).reshape(2, 3),
    "empty": np.zeros((0, 2), np.float16),
    "step": np.array(2**40),
    "é": np.uint16([7]),
}
STRINGS = np.array([[b"a\0b", b""]], object)


def assert_same(got, wanted):
    assert sorted(got) == sorted(wanted)
    for name in wanted:
        np.testing.assert_array_equal(got[name], wanted[name], strict=True)


def load_npz(path):
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def test_a_checkpoint_to_npz(cli):
    brain = np.array([1.5, -3e38], ml_dtypes.bfloat16)
    graph = {"_CHECKPOINTABLE_OBJECT_GRAPH": np.array(b"\0", object)}
    tf.train.write_checkpoint("c", {**NUMBERS, **graph, "s": STRINGS, "brain": brain})
    text = cli.text("convert", "c", "out.npz")
    assert "Stored 1 bfloat16 variable as float32, exactly." in text
    assert "Left out _CHECKPOINTABLE_OBJECT_GRAPH" in text
    changed = {"s": STRINGS.astype("S"), "brain": brain.astype(np.float32)}
    assert_same(load_npz("out.npz"), NUMBERS | changed)


def test_a_checkpoint_to_safetensors(cli):
    safetensors = pytest.importorskip("safetensors")
    from safetensors.numpy import load_file

    tf.train.write_checkpoint("c", NUMBERS)
    cli.text("convert", "c", "out.safetensors")
    assert_same(load_file("out.safetensors"), NUMBERS)
    tf.train.write_checkpoint("b", {"w": np.array([1.5], ml_dtypes.bfloat16)})
    cli.text("convert", "b", "b.safetensors")
    assert safetensors.deserialize(Path("b.safetensors").read_bytes()) == [
        ("w", {"dtype": "BF16", "shape": [1], "data": b"\xc0\x3f"})
    ]


@pytest.mark.parametrize(
    ("target", "name", "value", "why"),
    [
        ("o.safetensors", "s", STRINGS, "has no string dtype"),
        ("o.safetensors", "z", np.complex128([1j]), "has no complex128 dtype"),
        ("o.safetensors", "__metadata__", np.ones(1), "cannot have that name"),
        ("o.npz", "s", np.array([b"a\0"], object), "drops the zero byte"),
        ("o.npz", "a\0b", np.ones(1), "cannot have that name"),
        ("o.npz", "s", np.array([b"a" * 2000, b""], object), "fill_bytes"),
    ],
)
def test_what_the_format_cannot_hold_is_refused_or_listed(cli, target, name, value, why):
    tf.train.write_checkpoint("c", {"w": np.ones(2), name: value})
    with tf.limits.override(fill_bytes=1000):
        assert why in cli.error("convert", "c", target)
        assert not Path(target).exists()
        report = cli.json("convert", "c", target, "--skip-unsupported")
    assert (list(report["tensors"]), list(report["left_out"])) == (["w"], [name])


def test_a_saved_models_variables_and_a_graphs_constants(cli, saved_model, graph_def):
    cli.text("convert", saved_model, "model.npz")
    assert_same(load_npz("model.npz"), {"w": np.ones((2, 3), np.float32)})
    function = graph_def.library.function.add(signature={"name": "f"})
    function.node_def.add(name="q", op="Const").attr["value"].tensor.CopyFrom(
        tf.make_tensor_proto([(1,), (2,)], tf.qint8)
    )
    cli.text("convert", tf.io.write_graph(graph_def, ".", "g.pbtxt"), "g.npz")
    assert_same(load_npz("g.npz"), {"layer/bias": np.float32([1, 2]), "f/q": np.int8([1, 2])})


@pytest.mark.parametrize(
    "array",
    [*NUMBERS.values(), np.arange(6.0).reshape(2, 3).T, np.array([1, 2], ">i4"), np.array([b"ab"])],
    ids=lambda array: str(array.dtype),
)
def test_a_tensor_to_and_from_npy(cli, array):
    np.save("in.npy", array)
    cli.text("convert", "in.npy", "t.pb")
    native = array.astype(array.dtype.newbyteorder("="))
    assert Path("t.pb").read_bytes() == tf.io.serialize_tensor(native).numpy()
    cli.text("convert", "t.pb", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), native, strict=True)


def test_a_pickle_is_not_loaded(cli):
    np.save("in.npy", STRINGS, allow_pickle=True)
    assert "allow_pickle" in cli.error("convert", "in.npy", "t.pb")


def test_only_force_replaces_a_file_and_only_with_a_whole_one(cli):
    tf.train.write_checkpoint("c", {"a": np.ones(2), "b": np.ones(2)})
    Path("out.npz").write_text("mine")
    assert "--force" in cli.error("convert", "c", "out.npz")
    data, before = Path("c.data-00000-of-00001"), sorted(os.listdir())
    whole = data.read_bytes()
    data.write_bytes(whole[:-1] + b"!")
    assert "checksum" in cli.error("convert", "c", "out.npz", "--force")
    assert (Path("out.npz").read_text(), sorted(os.listdir())) == ("mine", before)
    data.write_bytes(whole)
    cli.text("convert", "c", "out.npz", "--force")
    assert list(load_npz("out.npz")) == ["a", "b"]


def test_conversions_that_make_no_sense(cli, write_records):
    tf.train.write_checkpoint("c", {"a": np.ones(2)})
    tf.train.write_checkpoint("none", {})
    assert "NAME.safetensors or NAME.onnx" in cli.error("convert", "c", "out.pt")
    assert "folder absent does not exist" in cli.error("convert", "c", "absent/out.npz")
    assert "no variables" in cli.error("convert", "none", "out.npz")
    assert "holds TFRecords" in cli.error("convert", write_records("data", [b"x"]), "out.npz")


@pytest.mark.parametrize("target", ["out.npz", "out.safetensors"])
def test_memory_holds_one_variable_at_a_time(cli, target):
    tf.train.write_checkpoint("c", {f"w{n}": np.ones(1 << 20, np.uint8) for n in range(16)})
    cli.text("convert", "c", target)
    tracemalloc.start()
    try:
        cli.text("convert", "c", target, "--force")
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()
