"""The C backend as a guest in a process: threads, forks and misuse."""

import ctypes
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tfcompat_conformance.wire import field

from tfcompat.plugin import ElementType, Limits, Rejected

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
@pytest.mark.skipif(
    "libasan" in os.environ.get("LD_PRELOAD", ""),
    reason="ASan's allocator is not safe to fork: a child can inherit another thread's lock",
)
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


def test_another_thread_may_change_a_list_or_a_buffer_during_a_call(c):
    size, stop = 1 << 16, threading.Event()
    example = field(1, field(1, field(1, b"k") + field(2, field(1, field(1, bytes(size))))))
    records, buffer = [], bytearray(c.tfcompat_frame_records([example] * 4))

    def meddle():
        while not stop.wait(1e-5):
            records[:] = [bytes(bytearray(example)) for _ in range(4)]  # Frees the old ones.
            buffer[2] ^= 1

    with ThreadPoolExecutor(1) as pool:
        meddling = pool.submit(meddle)
        try:
            for _ in range(200):
                [(values, _)] = c.tfcompat_parse_examples(records, ((b"k", 1),))
                assert set(values) <= {bytes(size)}
                framed = c.tfcompat_frame_records(records)
                limits = LIMITS._replace(record_bytes=2 * size)
                assert set(c.tfcompat_split_records(framed, limits)[0]) <= {example}
                assert c.tfcompat_split_records(memoryview(buffer), limits)[1] <= len(buffer)
        finally:
            stop.set()
        meddling.result()


@pytest.mark.parametrize("row", [(-1, 2), (2, 1), (0, 5), (5, 5), (0, -1), (-(2**63), 2**63 - 1)])
def test_spans_outside_their_data_are_refused(c, row):
    spans = [(b"data", np.int64([(0, 4), row]))]
    with pytest.raises(ValueError, match="row 1 of the bounds"):
        c.tfcompat_cut_spans(spans)
    with pytest.raises(ValueError, match="row 1 of the bounds"):
        c.tfcompat_parse_example_spans(spans, ())


def test_an_object_array_may_hold_null(c):
    strings = np.array([b"", None], object)
    ctypes.memset(strings[1:].ctypes.data, 0, strings.itemsize)  # As NumPy's C interface leaves it.
    with pytest.raises(Rejected, match="not_bytes"):
        c.tfcompat_serialize_tensor(strings, STRING)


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
