import contextlib
import os
import struct
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tfcompat as tf
from tfcompat._models import table
from tfcompat._models.bundle_writer import Piece, write_pieces
from tfcompat._models.slices import WHOLE, Slice
from tfcompat._records import framing
from tfcompat.core.protobuf.tensor_bundle_pb2 import BundleEntryProto, BundleHeaderProto

DATA = ".data-00000-of-00001"
VALUES = {
    "matrix": np.arange(6, dtype=np.float32).reshape(2, 3),
    "transposed": np.arange(6).reshape(2, 3).T,
    "swapped": np.arange(3, dtype=">i4"),
    "brain": np.array([1.5, -2], ml_dtypes.bfloat16),
    "complex": np.array([1 + 2j]),
    "flags": np.array([True, False]),
    "empty": np.zeros((0, 4), np.uint8),
    "no words": np.zeros(0, object),
    "wörter": np.array([[b"", b"\0\xff"], [b"x" * 300, b"y"]], object),
    "step": np.int64(7),
    "title": b"tea",
}


@pytest.fixture
def prefix(tmp_path):
    return tf.train.write_checkpoint(tmp_path / "model.ckpt", VALUES)


def entries(prefix):
    return dict(table.Table(Path(f"{prefix}.index").read_bytes()).items())


def change_entry(prefix, key, kind=BundleEntryProto, **fields):
    stored = entries(prefix)
    message = kind.FromString(stored[key])
    for name in fields:
        message.ClearField(name)
    message.MergeFrom(kind(**fields))
    stored[key] = message.SerializeToString()
    Path(f"{prefix}.index").write_bytes(table.encode(stored.items()))


def index_around(block, compression):
    """A table with sound checksums around any one data block."""
    file = b""

    def append(data, kind):
        nonlocal file
        handle = table.varint(len(file)) + table.varint(len(data))
        data += bytes([kind])
        file += data + framing.checksum(data)
        return handle

    handle = append(table._pack([(b"\xff", append(block, compression))], 1), 0)
    return file + (handle + handle).ljust(40, b"\0") + table.MAGIC


@pytest.mark.parametrize("name", VALUES)
def test_a_value_comes_back(prefix, name):
    value = tf.train.load_variable(prefix, f"{name}:0")
    assert type(value) is type(VALUES[name])
    np.testing.assert_array_equal(value, VALUES[name])
    if isinstance(value, np.ndarray):
        assert value.dtype == VALUES[name].dtype.newbyteorder("=")
        assert value.flags.writeable


def test_the_reader_describes_the_variables(prefix):
    reader = tf.train.load_checkpoint(prefix)
    assert reader.has_tensor(b"step") and not reader.has_tensor("ste") and not reader.has_tensor("")
    assert tf.train.list_variables(prefix) == [
        (k, list(np.shape(VALUES[k]))) for k in sorted(VALUES)
    ]
    assert reader.get_variable_to_dtype_map()["brain"] is tf.bfloat16
    assert b"matrix (DT_FLOAT) [2,3]\n" in reader.debug_string()
    with pytest.raises(tf.errors.NotFoundError, match="Similar names: matrix"):
        reader.get_tensor("matrices")


@pytest.mark.parametrize("path", ["model.ckpt.index", f"model.ckpt{DATA}", "."])
def test_any_path_of_a_checkpoint_opens_it(prefix, tmp_path, path):
    assert tf.train.load_variable(tmp_path / path, "step") == 7


def test_a_url_works():
    prefix = tf.train.write_checkpoint("ram://checkpoints/a", VALUES, overwrite=True)
    assert tf.train.load_variable(prefix, "title") == b"tea"
    assert tf.train.load_variable(prefix, "matrix").sum() == 15


def test_writing_never_replaces_by_accident(prefix, tmp_path):
    with pytest.raises(tf.errors.AlreadyExistsError):
        tf.train.write_checkpoint(prefix, {"a": 1})
    with pytest.raises(ValueError):
        tf.train.write_checkpoint(prefix, {"a": 1, "b": None}, overwrite=True)
    assert tf.train.load_variable(prefix, "step") == 7
    assert len(os.listdir(tmp_path)) == 2


def test_the_state_file_names_the_latest(tmp_path):
    assert tf.train.latest_checkpoint(tmp_path) is None
    folder = tmp_path / "run [1]"
    paths = [tf.train.write_checkpoint(folder / f"c-{n}", {"n": n}) for n in (1, 2)]
    with pytest.raises(ValueError, match="one of its 2 checkpoints"):
        tf.train.load_checkpoint(folder)
    tf.train.update_checkpoint_state(folder, paths[1], paths)
    assert tf.train.latest_checkpoint(folder) == paths[1]
    assert tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths == paths
    moved = folder.rename(tmp_path / "moved")
    assert tf.train.latest_checkpoint(moved) is None
    assert tf.train.load_variable(moved, "n") == 2
    (moved / "checkpoint").write_bytes(b'\xef\xbb\xbfmodel_checkpoint_path: "c-1"\r\n')
    assert tf.train.load_variable(moved / "checkpoint", "n") == 1


def write_slices(tmp_path, *boxes):
    whole = np.arange(400, dtype=np.int32).reshape(200, 2)
    parts = [Slice(whole.shape, box) for box in boxes]
    write_pieces(str(tmp_path / "p"), [Piece("v", p.of(whole), tf.int32, p) for p in parts])
    return whole


def test_slices_are_joined(tmp_path):
    whole = write_slices(tmp_path, ((0, 70), (0, WHOLE)), ((70, 130), (0, 1)), ((70, 130), (1, 1)))
    assert tf.train.list_variables(tmp_path) == [("v", [200, 2])]
    np.testing.assert_array_equal(tf.train.load_variable(tmp_path, "v"), whole)


@pytest.mark.parametrize("second", [(100, 99), (99, 100)])
def test_slices_must_cover_the_tensor_once(tmp_path, second):
    write_slices(tmp_path, ((0, 100), (0, 2)), (second, (0, 2)))
    with pytest.raises(tf.errors.DataLossError, match="gaps or overlap"):
        tf.train.load_variable(tmp_path, "v")


def test_a_table_of_many_blocks_finds_every_key():
    stored = {b"layer/%04d" % n: b"%d" % n * 50 for n in range(0, 600, 2)}
    found = table.Table(table.encode(stored.items(), block_bytes=4000))
    assert len(found._blocks) > 5
    assert dict(found.items()) == stored
    for n in range(602):
        assert found.get(b"layer/%04d" % n) == stored.get(b"layer/%04d" % n)


def test_a_snappy_block_is_inflated_within_bounds(prefix):
    block = table._pack(list(entries(prefix).items()), 16)
    index = Path(f"{prefix}.index")
    one_literal = table.varint(len(block)) + struct.pack("<BH", 61 << 2, len(block) - 1) + block
    index.write_bytes(index_around(one_literal, 1))
    assert tf.train.load_variable(prefix, "step") == 7
    index.write_bytes(index_around(table.varint(2**32 - 1) + b"\0a", 1))
    with pytest.raises(tf.errors.DataLossError, match="claims to hold"):
        tf.train.load_checkpoint(prefix)


def test_keys_cannot_grow_quadratically():
    block = b"".join(table.varint(n) + b"\1\0a" for n in range(5000)) + struct.pack("<2I", 0, 1)
    with pytest.raises(table.Damaged):
        list(table.Table(index_around(block, 0)).items())


def test_a_big_endian_checkpoint_is_swapped(tmp_path):
    prefix = tf.train.write_checkpoint(tmp_path / "c", {"v": np.int16([1, 2]).byteswap()})
    change_entry(prefix, b"", BundleHeaderProto, endianness=1)
    assert tf.train.load_variable(prefix, "v").tolist() == [1, 2]


def test_a_missing_shard_spoils_only_its_own_variables(prefix):
    change_entry(prefix, b"", BundleHeaderProto, num_shards=2)
    change_entry(prefix, b"step", shard_id=1)
    os.rename(prefix + DATA, f"{prefix}.data-00001-of-00002")
    assert tf.train.load_variable(prefix, "step") == 7
    with pytest.raises(tf.errors.NotFoundError, match="00000-of-00002 is missing"):
        tf.train.load_variable(prefix, "matrix")


def read_all(prefix):
    reader = tf.train.load_checkpoint(prefix)
    return [reader.get_tensor(name) for name in reader.get_variable_to_shape_map()]


@pytest.mark.parametrize("suffix", [".index", DATA])
def test_every_flipped_byte_is_found(tmp_path, suffix):
    prefix = tf.train.write_checkpoint(tmp_path / "c", {"a": [1, 2], "b": ["x", "yz"]})
    data = Path(prefix + suffix).read_bytes()
    for at in range(len(data)):
        Path(prefix + suffix).write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        with pytest.raises(tf.errors.DataLossError):
            read_all(prefix)


def test_a_mutated_index_with_sound_checksums_fails_cleanly(prefix):
    random = np.random.default_rng(0)
    block, refused = table._pack(list(entries(prefix).items()), 4), 0
    for _ in range(400):
        mutated = np.frombuffer(block, np.uint8).copy()
        mutated[random.integers(len(block), size=2)] = random.integers(256, size=2)
        Path(f"{prefix}.index").write_bytes(index_around(mutated.tobytes(), 0))
        with contextlib.suppress(tf.errors.NotFoundError, tf.errors.UnimplementedError):
            try:
                tf.train.load_checkpoint(prefix).has_tensor("step")
                read_all(prefix)
            except tf.errors.DataLossError:
                refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("key", "sizes", "size"),
    [
        (b"matrix", [2**40], 2**42),
        (b"matrix", [2**40], 24),
        (b"matrix", [0, 2**62, 2**62], 0),
        (b"matrix", [-1], -4),
        (b"title", [2**40], 8),
        (b"title", [], 2**40),
    ],
)
def test_a_declared_size_allocates_nothing(prefix, key, sizes, size):
    change_entry(prefix, key, shape={"dim": [{"size": n} for n in sizes]}, size=size)
    with pytest.raises(tf.errors.DataLossError):
        tf.train.load_variable(prefix, key)


def test_one_variable_costs_its_own_size(tmp_path):
    prefix = tf.train.write_checkpoint(tmp_path / "c", {"big": np.zeros(1 << 20), "small": [1]})
    tf.train.load_variable(prefix, "small")
    tracemalloc.start()
    tf.train.load_variable(prefix, "small")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


@pytest.mark.parametrize("suffix", [".index", DATA])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-9], "truncated"),
        (lambda data: b"", "is empty"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
)
def test_a_spoiled_file_names_the_cause(prefix, suffix, damage, cause):
    file = Path(prefix + suffix)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(tf.errors.DataLossError, match=cause):
        read_all(prefix)


@pytest.mark.parametrize(
    ("name", "content", "error", "cause"),
    [
        ("old.ckpt", table.encode([(b"a", b"")]), tf.errors.DataLossError, "no list of tensors"),
        ("weights.h5", b"\x89HDF\r\n\x1a\n", tf.errors.DataLossError, "HDF5"),
        ("model.keras", b"PK\3\4", tf.errors.DataLossError, "Keras archive"),
        (f"lone{DATA}", b"1234", tf.errors.NotFoundError, r"lone\.index is missing"),
    ],
    ids=["v1", "hdf5", "keras", "no-index"],
)
def test_another_kind_of_file_names_the_cause(tmp_path, name, content, error, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(error, match=cause):
        tf.train.load_checkpoint(tmp_path / name)


def test_the_index_has_tensorflows_bytes(tmp_path):
    tf.train.write_checkpoint(tmp_path / "m", {"a/w": np.float32([1, 2])})
    assert (tmp_path / "m.index").read_bytes().hex() == (
        "00000608011a02080100030f612f770801120412020802280835593ce5350000000001000000006faeed0200"
        "0000000100000000c0f2a1b0000102620026000000000100000000db7222342b08380e000000000000000000"
        "00000000000000000000000000000000000000000000000000000057fb808b247547db"
    )


def test_a_prefix_that_ends_in_a_slash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variable = tf.Variable(3)
    assert tf.train.Saver({"v": variable}).save(None, "run/") == "run/"
    for path in "run/", "run", "run/.index", tf.train.latest_checkpoint("run"):
        assert tf.train.load_variable(path, "v") == 3
    monkeypatch.chdir("run")
    assert tf.train.list_variables(".index") == [("v", [])]


def test_a_path_goes_up_from_where_its_link_leads(prefix, tmp_path):
    for name in "real", "other":
        (tmp_path / name).mkdir()
    (tmp_path / "other/link").symlink_to(tmp_path / "real")
    assert tf.train.load_variable(f"{tmp_path}/other/link/../model.ckpt", "step") == 7


def test_many_look_ups_list_the_index_once(tmp_path, monkeypatch):
    values = {f"layer/{n}": n for n in range(500)}
    reader = tf.train.load_checkpoint(tf.train.write_checkpoint(tmp_path / "c", values))
    searches, search = [], table.Table.get
    monkeypatch.setattr(table.Table, "get", lambda *args: searches.append(1) or search(*args))
    assert {name: reader.get_tensor(name) for name in values} == values
    assert 0 < len(searches) < 50


def test_each_read_is_a_new_array_and_is_verified_again(prefix):
    reader = tf.train.load_checkpoint(prefix)
    reader.get_tensor("matrix")[:] = 0
    assert reader.get_tensor("matrix").sum() == 15
    with open(prefix + DATA, "r+b") as file:
        file.write(b"!")
    with pytest.raises(tf.errors.DataLossError, match="checksum"):
        reader.get_tensor("matrix")


@pytest.mark.parametrize("cores", [2, 3, 8])
def test_a_large_tensor_is_read_and_checked_on_threads(tmp_path, monkeypatch, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(cores), raising=False)
    monkeypatch.setattr("tfcompat._models.shards._SHARE_BYTES", 64)
    monkeypatch.setattr("tfcompat._models.shards.PIECE_BYTES", 48)
    array = np.random.default_rng(0).integers(0, 256, 1001, np.uint8)
    prefix = tf.train.write_checkpoint(tmp_path / "c", {"a": 1, "w": array})
    assert np.array_equal(tf.train.load_variable(prefix, "w"), array)
    data = tmp_path / "c.data-00000-of-00001"
    data.write_bytes(data.read_bytes()[:-1] + bytes([array[-1] ^ 1]))
    with pytest.raises(tf.errors.DataLossError, match="checksum"):
        tf.train.load_variable(prefix, "w")
