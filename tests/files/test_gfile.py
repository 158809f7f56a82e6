"""tf.io.gfile on local files. The results and error classes are TensorFlow 2.22's."""

import os
import pathlib

import numpy as np
import pytest

import tfcompat as tf
from tfcompat import errors
from tfcompat.io import gfile


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.makedirs("d/s")
    for name in "d/a", "d/.b", "d/s/c":
        pathlib.Path(name).touch()
    pathlib.Path("t.txt").write_bytes("aé\r\nb\n\nc".encode())


def test_text():
    assert gfile.GFile("t.txt").read() == "aé\r\nb\n\nc"
    assert gfile.GFile("t.txt").readlines() == ["aé\n", "b\n", "\n", "c"]
    assert gfile.GFile("t.txt", "a+").read(1) == "a"


def test_reading_starts_again_after_close():
    file = gfile.GFile("t.txt", "rb")
    file.seek(-2, 2)
    assert (file.read(), file.tell(), file.size()) == (b"\nc", 9, 9)
    file.close()
    assert file.read(1) == b"a"


@pytest.mark.parametrize(
    ("name", "mode", "size"), [("new", "w", 0), ("t.txt", "wb", 0), ("t.txt", "a", 9)]
)
def test_closing_an_unwritten_file(name, mode, size):
    gfile.GFile(name, mode).close()
    assert gfile.stat(name).length == size


def test_numpy_takes_a_gfile():
    with gfile.GFile("a.npy", "wb") as file:
        np.save(file, np.arange(3))
    assert np.load(gfile.GFile("a.npy", "rb")).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("d/*", ["d/.b", "d/a", "d/s"]),
        ("*/?/*", ["./d/s/c"]),
        ("*.txt", ["./t.txt"]),
        (["d/a", "d/[^a]"], ["d/a", "d/s"]),
        ("missing/*", []),
        ({"d/a"}, ["d/a"]),
    ],
)
def test_glob(pattern, expected):
    assert [pathlib.Path(path) for path in gfile.glob(pattern)] == list(map(pathlib.Path, expected))


def test_glob_keeps_the_scheme(tmp_path):
    assert gfile.glob(f"file://{tmp_path / '*.txt'}") == [f"file://{tmp_path / 't.txt'}"]


def test_walk_copy_rename_and_remove():
    gfile.copy("t.txt", "d/a", overwrite=True)
    gfile.rename("d", "e")
    gfile.remove("e/.b")
    assert list(gfile.walk("e", topdown=False)) == [
        (os.path.join("e", "s"), [], ["c"]),
        ("e", ["s"], ["a"]),
    ]
    assert gfile.stat("e/a").length == 9
    tf.compat.v1.gfile.DeleteRecursively("e")
    assert gfile.listdir(".") == ["t.txt"]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: gfile.GFile("t.txt", "rt"), errors.InvalidArgumentError),
        (lambda: gfile.GFile("missing").read(), errors.NotFoundError),
        (lambda: gfile.GFile("missing/a", "w").write("a"), errors.NotFoundError),
        (lambda: gfile.GFile("t.txt").write("a"), errors.PermissionDeniedError),
        (lambda: gfile.GFile("t.txt").seek(0, 3), errors.InvalidArgumentError),
        (lambda: gfile.listdir("t.txt"), errors.NotFoundError),
        (lambda: gfile.makedirs("t.txt"), errors.FailedPreconditionError),
        (lambda: gfile.mkdir("a/b"), errors.NotFoundError),
        (lambda: gfile.copy("t.txt", "d/a"), errors.AlreadyExistsError),
        (lambda: gfile.copy("d", "e"), errors.InvalidArgumentError),
        (lambda: gfile.rename("missing", "e"), errors.NotFoundError),
        (lambda: gfile.rmtree("missing"), errors.NotFoundError),
    ],
)
def test_errors(call, error):
    with pytest.raises(error):
        call()


def test_the_internal_names(tmp_path):
    from tfcompat.python.lib.io import file_io

    file_io.write_string_to_file(tmp_path / "a", "old")
    file_io.atomic_write_string_to_file(tmp_path / "a", "é")
    assert file_io.file_exists(tmp_path / "a")
    with file_io.FileIO(tmp_path / "a", "r", "UTF8") as file:
        assert file.read() == "é"
    with pytest.raises(NotImplementedError, match="UTF-8"):
        file_io.FileIO(tmp_path / "a", "r", "latin-1")
    assert file_io.read_file_to_string(tmp_path / "a") == "é"
    assert file_io.read_file_to_string(tmp_path / "a", binary_mode=True) == "é".encode()


@pytest.mark.parametrize("name", ["loop", "a" * 300, "a\0b", "run::1"], ids=ascii)
def test_a_path_that_leads_nowhere_does_not_exist(name):
    os.symlink("loop", "loop")
    assert (gfile.exists(name), gfile.isdir(name)) == (False, False)
    assert "loop" in next(gfile.walk("."))[2]


@pytest.mark.skipif(os.name == "nt", reason="POSIX names and permissions")
def test_a_copy_has_the_permissions_of_its_source():
    os.chmod("t.txt", 0o700)
    gfile.copy("t.txt", "copy::1")
    assert os.stat("copy::1").st_mode & 0o777 == 0o700
