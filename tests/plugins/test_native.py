"""The C backend as a guest in a process: threads, forks and misuse."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tfcompat.plugin import ElementType, Limits

INT32 = ElementType(3, np.dtype("i4"), 7, "int32")
STRING = ElementType(7, np.dtype(object), 8, "string")
LIMITS = Limits(fill_bytes=1000, rank=32, proto_depth=100, record_bytes=0)


def run(code, **environment):
    command = [sys.executable, "-c", code]
    env = {**os.environ, **environment}
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)


@pytest.fixture(scope="module")
def matrix():
    return np.arange(1001 * 1300, dtype="i4").reshape(1001, 1300)


@pytest.mark.parametrize("threads", [1, 2, 3, 1000])
def test_concurrent_callers(c, matrix, threads):
    c.tfcompat_set_threads(threads)
    assert 1 <= c._native.get_threads() <= threads

    def agrees(start):
        view = matrix[start:]
        moved = c.tfcompat_linearize(view, (0, 1)).view("i4").reshape(view.T.shape)
        return np.array_equal(moved, view.T) and np.array_equal(c.tfcompat_copy(view), view)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(agrees, range(16)))


@pytest.mark.skipif(sys.platform != "linux", reason="reads affinity and /proc")
def test_threads_follow_affinity_and_survive_a_fork(c):
    done = run("""
import os, signal, threading, numpy as np, tfcompat_c as c
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
assert c._native.get_threads() == 1
c.tfcompat_set_threads(3)
x = np.arange(1 << 20)
def keep_busy():
    while not stop.is_set():
        c.tfcompat_copy(x)
stop = threading.Event()
threading.Thread(target=keep_busy).start()
statuses = []
for _ in range(10):
    if not os.fork():
        signal.alarm(30)
        good = (c.tfcompat_copy(x) == x).all() and len(os.listdir("/proc/self/task")) >= 3
        os._exit(0 if good else 1)
    statuses.append(os.wait()[1])
stop.set()
assert not any(statuses), statuses
""")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("function", "args"),
    [
        ("parse_tensor", ()),
        ("parse_tensor", (bytearray(2), INT32, LIMITS)),
        ("parse_tensor", (b"", INT32._replace(numpy="i4"), LIMITS)),
        ("parse_tensor", (b"", INT32._replace(field=8), LIMITS)),
        ("parse_tensor", (b"", STRING._replace(field=10), LIMITS)),
        ("parse_tensor", (b"", INT32._replace(numpy=np.dtype("c16")), LIMITS)),
        ("serialize_tensor", ([1], INT32)),
        ("serialize_tensor", (np.ones(2, "i8"), STRING)),
        ("serialize_tensor", (np.ones(2, "i2"), INT32)),
        ("linearize", (np.ones((2, 2)), (0, 0))),
        ("linearize", (np.ones((2, 2)), (0, 2))),
        ("linearize", (np.ones((2, 2)), (0,))),
        ("copy", (np.ones(2, object),)),
        ("copy", (np.ones(2, [("name", object)]),)),
        ("set_threads", (-1,)),
        ("set_simd", ("mmx",)),
    ],
)
def test_misuse_is_an_exception(c, function, args):
    with pytest.raises((TypeError, ValueError)):
        getattr(c._native, function)(*args)


def test_the_environment_chooses_the_simd_level(c):
    code = "import tfcompat_c as c; print(c._native.get_simd())"
    assert run(code, TFCOMPAT_SIMD="portable").stdout.strip() == "portable"
    assert "TFCOMPAT_SIMD is 'mmx'" in run(code, TFCOMPAT_SIMD="mmx").stderr


def test_a_missing_extension_says_what_to_do():
    done = run("import sys; sys.modules['tfcompat_c._native'] = None; import tfcompat_c")
    assert "ImportError: tfcompat's C extension was not compiled" in done.stderr
