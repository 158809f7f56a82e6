"""Runs one job on both backends, and makes the results comparable."""

import ctypes
import sys

import numpy as np
import tfcompat_c
import tfcompat_numpy

import tfcompat as tf
from tfcompat.plugin import Rejected

_SIMD_LEVELS = tfcompat_c._native.simd_levels()
_HEADER_BYTES = sys.getsizeof(b"") - 1
_poison = (
    None
    if sys.platform == "win32"
    else getattr(ctypes.PyDLL(None), "__asan_poison_memory_region", None)
)


def fenced(data):
    """A copy whose object header and final NUL are out of bounds to AddressSanitizer."""
    if not _poison or len(data) < 2:  # Python shares the shorter ones.
        return data
    copy = bytes(memoryview(data))
    _poison(ctypes.c_void_p(id(copy)), ctypes.c_size_t(_HEADER_BYTES))
    _poison(ctypes.c_void_p(id(copy) + _HEADER_BYTES + len(copy)), ctypes.c_size_t(1))
    return copy


def rewrite(path, data):
    path.unlink(missing_ok=True)  # Truncating it would make some file systems wait for the disk.
    path.write_bytes(data)


def plain(value):
    """`value`, with each array in it as its dtype, shape and bits."""
    if isinstance(value, np.ndarray):
        content = value.ravel().tolist() if value.dtype == object else value.tobytes()
        return value.dtype, value.shape, content
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def _outcome(kernel, arguments):
    try:
        return kernel(*arguments)
    except Rejected as rejected:
        return rejected


def comparable(outcome):
    return outcome.args if isinstance(outcome, Rejected) else plain(outcome)


def kernels_agree(hook, *arguments):
    """Return what a kernel returns or raises, which is the same at each of C's SIMD levels."""
    outcome = _outcome(getattr(tfcompat_numpy, f"tfcompat_{hook}"), arguments)
    expected, kernel = comparable(outcome), getattr(tfcompat_c, f"tfcompat_{hook}")
    for level in _SIMD_LEVELS:  # The last is the default.
        tfcompat_c._native.set_simd(level)
        got = comparable(_outcome(kernel, arguments))
        assert got == expected, f"{hook} at {level} gives {got}, and numpy {expected}"
    return outcome


def backends_agree(job, *arguments):
    """Return what `job` returns, which is the same whichever backend is selected."""
    with tf.backends.use("numpy"):
        expected = job(*arguments)
    with tf.backends.use("c"):
        got = job(*arguments)
    assert got == expected, f"C gives {got}, and numpy {expected}"
    return got
