"""Every writer that replaces something is stopped at each of its file operations in turn."""

import contextlib
import itertools
import os
import stat
import sys
import threading

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._cli import main
from tfcompat._files import atomic, local, memory, remote, system
from tfcompat.io import gfile

CHECKPOINT = ["c.data-00000-of-00001", "c.index"]


@contextlib.contextmanager
def at_each_operation(action):
    """Calls `action` before and after each operation that changes a file system."""
    busy = threading.local()

    def watched(function):
        def call(*arguments, **options):
            if vars(busy) or "rb" in arguments:
                return function(*arguments, **options)
            try:
                busy.now = True
                action()
                result = function(*arguments, **options)
                try:
                    action()
                except BaseException:
                    getattr(result, "close", int)()
                    raise
                return result
            finally:
                vars(busy).clear()

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", watched(os.replace))
        patch.setattr(atomic, "open", watched(open), raising=False)
        for cls in local.Local, remote.Remote, remote.Store, memory.Memory:
            for name in {"open", "rename", "remove", "duplicate"}.intersection(vars(cls)):
                patch.setattr(cls, name, watched(vars(cls)[name]))
        yield


def write_checkpoint(root, n):
    tf.train.write_checkpoint(f"{root}/c", {"w": np.full(n + 1, n)}, overwrite=True)


def read_checkpoint(root):
    return int(tf.train.load_variable(f"{root}/c", "w")[0])


def save(root, n):
    tf.compat.v1.train.Saver({"w": tf.Variable([n])}).save(None, f"{root}/c")


def copy(root, n):
    tf.io.write_file(f"ram://sources/{n}", str(n))
    gfile.copy(f"ram://sources/{n}", f"{root}/f", overwrite=True)


def convert(root, n):
    tf.io.write_file(f"ram://sources/{n}.pb", tf.io.serialize_tensor(n))
    if main(["convert", "-f", f"ram://sources/{n}.pb", f"{root}/f.npy"]):
        raise KeyboardInterrupt


def read_file(root):
    return int(tf.io.read_file(f"{root}/f").numpy())


WRITERS = {
    "write_checkpoint": (write_checkpoint, read_checkpoint),
    "Saver": (save, lambda root: int(tf.train.load_variable(root, "w")[0])),
    "write_file": (lambda root, n: tf.io.write_file(f"{root}/f", str(n)), read_file),
    "copy": (copy, read_file),
    "convert": (convert, lambda root: int(np.load(gfile.GFile(f"{root}/f.npy", "rb")))),
    "update_checkpoint_state": (
        lambda root, n: tf.train.update_checkpoint_state(root, f"{root}/{n}"),
        lambda root: int(tf.train.get_checkpoint_state(root).model_checkpoint_path[-1]),
    ),
    "write_graph": (
        lambda root, n: tf.io.write_graph(tf.GraphDef(version=n), root, "g"),
        lambda root: int(tf.io.read_file(f"{root}/g").numpy().split()[1]),
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_kill_at_any_moment_would_leave_the_old_or_the_new(root, name):
    write, read = WRITERS[name]
    write(root, 1)
    before, seen = gfile.listdir(root), []
    with at_each_operation(lambda: seen.append(read(root))):
        write(root, 2)
    assert seen[0] == 1 and read(root) == 2 and seen == sorted(seen)
    assert gfile.listdir(root) == before


def interrupting(after):
    count = itertools.count()

    def action():
        if next(count) == after:
            raise KeyboardInterrupt

    return at_each_operation(action)


@pytest.mark.parametrize("root", ["local", "ram"], indirect=True)
@pytest.mark.parametrize("name", WRITERS)
def test_ctrl_c_at_any_moment_leaves_the_old_or_the_new(root, name):
    write, read = WRITERS[name]
    for after in itertools.count():
        write(root, 1)
        with contextlib.suppress(KeyboardInterrupt), interrupting(after):
            write(root, 2)
            break
        assert read(root) in (1, 2)
    assert after > 1 and read(root) == 2
    assert len([name for name in gfile.listdir(root) if "tmp" not in name]) <= 3


@pytest.mark.parametrize("root", ["local", "ram"], indirect=True)
def test_an_interrupted_export_can_be_repeated(root):
    with tf.Session(graph=tf.Graph()) as sess:
        x = tf.Variable(2.0, name="x")
        sess.run(x.initializer)
        for after in itertools.count():
            with contextlib.suppress(KeyboardInterrupt), interrupting(after):
                tf.saved_model.simple_save(sess, root, {"x": x * 1}, {"y": x * 2})
            if tf.saved_model.contains_saved_model(root):
                break
    assert after > 5 and tf.saved_model.read(root).variables["x"] == 2


@pytest.mark.parametrize("exists", [False, True])
def test_a_second_writer_without_locks_may_come_at_any_moment(tmp_path, monkeypatch, exists):
    """As on an object store. The prefix is read after each operation of either writer."""
    monkeypatch.setattr(local.Local, "lock", remote.Remote.lock)
    for moment in itertools.count():
        root, count, seen = tmp_path / str(moment), itertools.count(), set()

        def look(root=root, seen=seen):
            if gfile.exists(f"{root}/c.index"):
                seen.add(read_checkpoint(root))

        def action(root=root, count=count, moment=moment):
            look()
            if next(count) == moment:
                thread = threading.Thread(target=write_checkpoint, args=(root, 3))
                thread.start()
                thread.join()

        if exists:
            write_checkpoint(root, 1)
        with at_each_operation(action):
            write_checkpoint(root, 2)
        assert read_checkpoint(root) in (2, 3)
        write_checkpoint(root, 4)
        assert gfile.listdir(root) == CHECKPOINT
        if 3 not in seen:
            break
    assert moment > 10


def test_writers_and_a_reader_at_once(root):
    write_checkpoint(root, 0)
    rounds = 2 if root.startswith("s3") else 20

    def write(n):
        for _ in range(rounds):
            write_checkpoint(root, n)

    threads = [threading.Thread(target=write, args=[n]) for n in (1, 2)]
    for thread in threads:
        thread.start()
    while not system.is_url(root) and any(thread.is_alive() for thread in threads):
        assert read_checkpoint(root) in (0, 1, 2)
    for thread in threads:
        thread.join()
    assert read_checkpoint(root) in (1, 2)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot replace a file that is open")
def test_an_open_checkpoint_stays_as_it_was(tmp_path):
    write_checkpoint(tmp_path, 1)
    reader = tf.train.load_checkpoint(tmp_path / "c")
    write_checkpoint(tmp_path, 2)
    assert reader.get_tensor("w").tolist() == [1, 1]


@pytest.mark.skipif(os.name == "nt", reason="POSIX links and permissions")
def test_write_file_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    (tmp_path / "soft").symlink_to(real)
    tf.io.write_file(tmp_path / "soft", "new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)
    os.link(real, tmp_path / "hard")
    tf.io.write_file(tmp_path / "hard", "newer")
    assert real.read_text() == "newer"


def export(root, n):
    module = tf.Module()
    setattr(module, f"v{n}", tf.Variable(n))
    tf.saved_model.save(module, root)


def read_export(root):
    if not tf.saved_model.contains_saved_model(root):
        return None
    (variable,) = (v for v in vars(tf.saved_model.load(root)).values() if hasattr(v, "assign"))
    return int(variable)


@pytest.mark.parametrize("root", ["local", "ram"], indirect=True)
@pytest.mark.parametrize("others", [[], ["log.txt"]])
def test_replacing_a_model_never_mixes_two_and_keeps_other_files(root, others):
    export(root, 1)
    for name in "assets/own.txt", *others:
        tf.io.write_file(f"{root}/{name}", "")
    seen = set()
    with at_each_operation(lambda: seen.add(read_export(root))):
        export(root, 2)
    at_once = sys.platform == "linux" and not (others or system.is_url(root))
    assert seen == ({1} if at_once else {1, None, 2}) and read_export(root) == 2
    assert gfile.listdir(root) == ["assets", *others, "saved_model.pb", "variables"]
    assert gfile.listdir(f"{root}/assets") == ["own.txt"]


@pytest.mark.parametrize("root", ["local", "ram"], indirect=True)
def test_ctrl_c_while_a_model_is_replaced_puts_the_old_one_back(root):
    tf.io.write_file(f"{root}/log.txt", "")
    export(root, 1)
    for after in itertools.count():
        with contextlib.suppress(KeyboardInterrupt), interrupting(after):
            export(root, 2)
        if read_export(root) != 1:
            break
    assert after > 10 and read_export(root) == 2


@pytest.mark.skipif(os.name == "nt", reason="needs flock")
def test_a_folder_that_another_program_has_locked(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_LOCK_SECONDS", 0.01)
    with local.Local().lock(str(tmp_path)) as locked:
        for n in 1, 2:
            write_checkpoint(tmp_path, n)
    assert locked and (read_checkpoint(tmp_path), gfile.listdir(tmp_path)) == (2, CHECKPOINT)
