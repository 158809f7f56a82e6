import io
import json
import os
from pathlib import Path

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._cli import _output


def flip(path, position):
    data = bytearray(Path(path).read_bytes())
    data[position] ^= 0x10
    Path(path).write_bytes(data)


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_records_cut_anywhere_but_between_two_fail(cli, write_records, compression):
    write_records("data", [b"first", b"other"], compression)
    assert cli.text("verify", "data") == "ok      data: 2 records\n"
    for size in range(Path("data").stat().st_size - 1, 0, -1):
        os.truncate("data", size)
        whole = not compression and size == 12 + len(b"first") + 4
        assert cli.run("verify", "data").exit_code == (0 if whole else 1), size


@pytest.mark.parametrize(("compression", "start"), [("", 0), ("GZIP", -8), ("ZLIB", -4)])
def test_every_checksum_of_a_record_file_is_checked(cli, write_records, compression, start):
    write_records("data", [b"first", b"other"], compression)
    for position in range(start, 0 if start else Path("data").stat().st_size):
        flip("data", position)
        cli.error("verify", "data")
        flip("data", position)


def test_every_byte_of_a_checkpoints_data_is_checked(cli):
    tf.train.write_checkpoint("c", {"a": np.int16([1, 2]), "s": np.array([b"xy"], object)})
    assert "2 variables" in cli.text("verify", "c")
    data = Path("c.data-00000-of-00001")
    for position in range(data.stat().st_size):
        flip(data, position)
        assert "damaged" in cli.error("verify", "c")
        flip(data, position)
    os.truncate(data, data.stat().st_size - 1)
    assert "truncated" in cli.error("verify", "c")


@pytest.mark.parametrize(
    "part",
    [
        "saved_model.pb",
        "assets/vocab.txt",
        "variables/variables.index",
        "variables/variables.data-00000-of-00001",
    ],
)
def test_a_saved_model_needs_all_its_parts(cli, saved_model, part):
    assert "2 graphs, 1 variable, 1 asset" in cli.text("verify", saved_model)
    path = Path(saved_model, part)
    if part.startswith("assets"):
        path.unlink()
    else:
        os.truncate(path, path.stat().st_size - 1)
    assert path.name in cli.error("verify", saved_model)


def test_a_graph_that_parses_but_lacks_a_node(cli, graph_def):
    tf.io.write_graph(graph_def, ".", "g.pb", as_text=False)
    assert "3 nodes; the format has no checksums" in cli.text("verify", "g.pb")
    del graph_def.node[0]
    tf.io.write_graph(graph_def, ".", "g.pb", as_text=False)
    assert "lacks 'x', an input of 'y'" in cli.error("verify", "g.pb")


def test_a_tensor_cut_anywhere_fails(cli):
    Path("t.pb").write_bytes(tf.io.serialize_tensor(np.int16([1, 2])).numpy())
    assert "int16 [2]" in cli.text("verify", "t.pb")
    for size in reversed(range(Path("t.pb").stat().st_size)):
        os.truncate("t.pb", size)
        cli.error("verify", "t.pb")


def test_a_failure_does_not_stop_the_others(cli, write_records):
    write_records("good", [b"x"])
    result = cli.run("verify", "absent", "good")
    assert result.exit_code == 1
    assert result.output.splitlines() == [
        "FAILED  absent does not exist.",
        "ok      good: 1 record",
        "Error: 1 of 2 failed.",
    ]
    printed = cli.run("verify", "absent", "good", "--json").output.partition("Error: ")[0]
    assert [each["ok"] for each in json.loads(printed)] == [False, True]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_only_a_terminal_gets_a_progress_bar(monkeypatch, is_terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setattr(_output, "_BAR_DELAY", 0)
    with _output.progress(10) as advance:
        advance(10)
    assert "100%" in stderr.getvalue() if is_terminal else not stderr.getvalue()


def test_ok_is_said_only_of_what_was_checked(cli, saved_model, graph_def):
    Path("empty").touch()
    assert "nothing to check" in cli.error("verify", "empty")

    for name in "run/a", "run/b":
        tf.train.write_checkpoint(name, {"w": 1})
    tf.train.update_checkpoint_state("run", "run/b")
    assert "1 variable in b, and 1 other checkpoint" in cli.text("verify", "run")
    flip("run/a.data-00000-of-00001", 0)
    assert "run/a.data" in cli.error("verify", "run")
    Path("run/b.data-00001-of-00002").write_bytes(b"stray")
    assert "not one of the files" in cli.error("verify", "run/b.data-00001-of-00002")

    assert "only variables have checksums" in cli.text("verify", saved_model)
    Path("model/assets/vocab.txt").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "Git LFS" in cli.error("verify", saved_model)

    tf.io.write_graph(graph_def, ".", "g.pb", as_text=False)
    with tf.limits.override(fill_bytes=4):
        assert "1 constant could not be read" in cli.text("verify", "g.pb")
    graph_def.node.add(name="call", op="PartitionedCall").attr["f"].func.name = "gone"
    tf.io.write_graph(graph_def, ".", "g.pb", as_text=False)
    assert "lacks the function 'gone'" in cli.error("verify", "g.pb")
