import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tfcompat as tf
from tfcompat.backends import BackendError, current, set_default, use


def test_use_beats_the_default_which_beats_the_environment(register, monkeypatch):
    for name in "variable", "default", "block":
        register(name)
    monkeypatch.setenv("TFCOMPAT_BACKEND", " variable ")
    assert current() == "variable"
    set_default("default")
    with pytest.raises(ZeroDivisionError), use("block"):
        assert current() == "block"
        raise ZeroDivisionError
    assert current() == "default"
    set_default(None)
    assert current() == "variable"


def test_a_bad_name_never_falls_back(monkeypatch):
    monkeypatch.setenv("TFCOMPAT_BACKEND", "fortran")
    for _ in range(2):
        with pytest.raises(BackendError, match="Unknown backend 'fortran'"):
            tf.io.serialize_tensor(1)
    set_default("numpy")
    with pytest.raises(BackendError):
        set_default("fortran")
    assert current() == "numpy"


def test_threads_keep_their_own_selection(register):
    names, together = ["one", "two", "three"], threading.Barrier(3, timeout=30)
    for name in names:
        register(name)

    def work(name):
        with use(name):
            together.wait()
            seen = current()
            together.wait()
        return seen

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, names)) == names


def test_tasks_keep_their_own_selection(register):
    register("one")
    register("two")

    async def work(name):
        with use(name):
            await asyncio.sleep(0)
            return current()

    async def both():
        return await asyncio.gather(work("one"), work("two"))

    assert asyncio.run(both()) == ["one", "two"]


def test_without_the_extension_the_first_use_says_so_once(run_python):
    code = (
        "import sys; sys.modules['tfcompat_c._native'] = None; import tfcompat as tf\n"
        "tf.io.serialize_tensor(1); tf.io.serialize_tensor(2); print(tf.backends.current())"
    )
    done = run_python("-W", "always", "-c", code)
    assert (done.stdout, done.stderr.count("RuntimeWarning")) == ("numpy\n", 1)
    assert run_python("-c", code, TFCOMPAT_BACKEND="numpy").stderr == ""
    assert "Install a C compiler" in run_python("-c", code, TFCOMPAT_BACKEND="c").stderr
