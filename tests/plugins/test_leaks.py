"""No C kernel keeps memory or references, whether it succeeds or fails."""

import contextlib
import ctypes
import functools
import gc
import sys

import numpy as np
import pytest
import tfcompat_numpy
from tfcompat_conformance.wire import field, header, tag

from tfcompat.plugin import ElementType, Hooks, Limits, Rejected

INT32 = ElementType(3, np.dtype("i4"), 7, "int32")
STRING = ElementType(7, np.dtype(object), 8, "string")
BOOL = ElementType(10, np.dtype(bool), 11, "bool")
LIMITS = Limits(fill_bytes=1000, rank=32, proto_depth=20, record_bytes=100)
WORD, NUMBERS, DATES = bytes(10), np.ones((9, 9), "i4"), np.ones(2, "M8[s]")
FRAMED = tfcompat_numpy.tfcompat_frame_records([WORD, b"", WORD])
FILE = object()  # Stands for the descriptor of a file whose last record is damaged.
KEYS = ((b"bytes", 1), (b"floats", 2), (b"ints", 3))
FAILURES = (Rejected, TypeError, ValueError)


def example_calls(section, wrap):
    entries = (field(1, key) + field(2, wrap(field(kind, field(1, b"abcd")))) for key, kind in KEYS)
    record = field(section, b"".join(field(1, entry) for entry in entries))
    return [([record, b""], KEYS), ([], ())], [
        ([record, record[:-1]], KEYS),
        ([record], (*KEYS[:2], (b"ints", 1))),
        ([record], (*KEYS[:2], (b"ints", 4))),
        ([record, "text"], KEYS),
    ]


def spans_of(*strings):
    return [(string, np.int64([[0, len(string)]])) for string in strings]


def with_spans(calls):
    return [[(spans_of(*records), keys) for records, keys in group] for group in calls]


def append_each(make, *records):
    """Stands for the appender's kernel, so that what it returns is called too."""
    pending = [WORD]
    write = make(pending, lambda record, room: 1000 + len(record))
    for record in records:
        write(record)


def groups(depth):
    return header(INT32, []) + tag(30, 3) * depth + tag(30, 4) * depth


PIXELS, FLOATS = np.ones((1, 2, 2, 3), np.float32), np.float32([0, 0.5])
TAPS = np.int64([[0, 1]]), FLOATS[None]
# For each kernel, the arguments of calls that succeed, and of calls that fail.
CALLS = {
    "parse_tensor": (
        [
            (header(INT32, []) + field(4, bytes(4)), INT32, LIMITS),
            (header(INT32, [3]) + field(7, 1), INT32, LIMITS),
            (header(STRING, [3]) + field(8, WORD), STRING, LIMITS),
            (header(STRING, [2]) + field(4, b"\2\2abcd"), STRING, LIMITS),
            (groups(20), INT32, LIMITS),
        ],
        [
            (header(STRING, [999]) + field(8, WORD), STRING, LIMITS),
            (header(INT32, [999]) + field(4, WORD), INT32, LIMITS),
            (header(INT32, [999, -999]), INT32, LIMITS),
            (header(BOOL, []) + field(4, b"\2"), BOOL, LIMITS),
            (groups(21), INT32, LIMITS),
            (b"\x08\x01", INT32, LIMITS),
            (b"\x08", INT32, LIMITS),
        ],
    ),
    "serialize_tensor": (
        [(NUMBERS, INT32), (np.array([WORD, WORD], object), STRING)],
        [(np.array([WORD, None], object), STRING), (WORD, INT32)],
    ),
    "linearize": ([(NUMBERS, (0, 1)), (np.ones((2, 1024)), (1, 0))], [(NUMBERS, (0, 0))]),
    "copy": ([(NUMBERS.T,), (DATES,)], [(WORD,)]),
    "crc32c": ([(WORD, 2**31), (NUMBERS, 0)], [(NUMBERS.T, 0), (WORD, None)]),
    "split_records": ([(FRAMED, LIMITS), (memoryview(FRAMED)[:-1], LIMITS)], [("text", LIMITS)]),
    "find_records": ([(FRAMED, LIMITS), (FRAMED[:-1], LIMITS)], [("text", LIMITS)]),
    "cut_spans": (
        [(spans_of(WORD, FRAMED),), ([],)],
        [(spans_of(WORD, "text"),), ([(WORD, NUMBERS)],), ([(WORD, np.int64([[0, 11]]))],)],
    ),
    "record_appender": ([(WORD, WORD, "text")], [(WORD, 1.5)]),
    "read_records": ([(FILE, 26, 99, LIMITS), (-1, 0, 99, LIMITS)], [(None, 0, 99, LIMITS)]),
    "frame_records": ([([WORD, b""],)], [([WORD, "text"],), (None,)]),
    "parse_examples": example_calls(1, lambda feature: feature),
    "parse_example_spans": with_spans(example_calls(1, lambda feature: feature)),
    "parse_feature_lists": example_calls(2, lambda feature: field(1, feature)),
    "sparse_indices": ([(np.int64([2, -1, 1]),)], [(NUMBERS,), (WORD,)]),
    "interpolate": (
        [(PIXELS, FLOATS, FLOATS)],
        [(PIXELS, FLOATS, NUMBERS), (WORD, FLOATS, FLOATS)],
    ),
    "resample": ([(PIXELS, *TAPS, *TAPS)], [(PIXELS, *TAPS, TAPS[0][:, :1], TAPS[1])]),
    "adjust_hue": ([(PIXELS[0], FLOATS)], [(PIXELS[0], FLOATS[:1])]),
    "adjust_saturation": ([(PIXELS[0], FLOATS)], [(PIXELS, FLOATS)]),
    "unfilter_png": ([(np.ones((4, 2, 2), np.uint8).T, 3)], [(np.ones((2, 2, 4), np.uint8), 2)]),
    "permute": ([(np.uint32([7, 9]),)], [(NUMBERS,)]),
    "philox": ([(np.uint64([[1, 2, 3]]), 2)], [(NUMBERS, 1), (np.uint64([[1, 2, 3]]), -1)]),
    "hash_strings": (
        [([WORD], method, (2**63, 1000)) for method in ("farm", "sip", "murmur")],
        [([WORD, 1000], "farm", (0, 0)), ([WORD], "md5", (0, 0)), ([WORD], "sip", (WORD, 0))],
    ),
    "measure_strings": (
        [(np.array([WORD], object),)],
        [(np.array([WORD, 1000], object),), (NUMBERS,)],
    ),
    "pack_numbers": (
        [([[1.5], [2.5]], LIMITS), ([1000, 2**64], LIMITS), ([[1000], []], LIMITS), ([], LIMITS)],
        [([1], (None,))],
    ),
}


class MallocInfo(ctypes.Structure):
    _fields_ = [("members", ctypes.c_size_t * 10)]


def malloc_bytes():
    """What C's allocator has handed out, where glibc can tell."""
    info = getattr(ctypes.CDLL(None), "mallinfo2", None) if sys.platform == "linux" else None
    if info is None:
        return 0
    info.restype = MallocInfo
    members = info().members
    return members[4] + members[7]  # hblkhd and uordblks


def parts(value):
    """The objects in `value` that the rest of the program leaves alone."""
    if isinstance(value, list | tuple):
        return [value] * bool(value) + [part for item in value for part in parts(item)]
    if isinstance(value, int | bytes | None) and (not value or value in range(-5, 257)):
        return []
    return [value]


def test_every_kernel_is_listed():
    hooks = {name.removeprefix("tfcompat_") for name in vars(Hooks) if name.startswith("tfcompat_")}
    assert hooks - {"backend", "set_threads", "takes_node", "compile_region"} == set(CALLS)


@pytest.mark.parametrize("count", [5000, pytest.param(1_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", CALLS)
def test_calls_leak_neither_references_nor_memory(c, tmp_path, name, count):
    kernel = getattr(c._native, name)
    if name == "record_appender":
        kernel = functools.partial(append_each, kernel)
    (tmp_path / "file").write_bytes(FRAMED[:-1] + b"?")
    with (tmp_path / "file").open("rb") as file:
        good, bad = (
            [tuple(file.fileno() if each is FILE else each for each in call) for call in calls]
            for calls in CALLS[name]
        )
        for arguments in bad:
            with pytest.raises(FAILURES):
                kernel(*arguments)
        watched = [*parts(good + bad), Rejected, *map(np.dtype, ["u1", "i8", "f4", "f8", "O"])]
        failing = contextlib.suppress(*FAILURES)

        def exercise(rounds):
            for _ in range(rounds):
                for arguments in good:
                    kernel(*arguments)
                for arguments in bad:
                    with failing:
                        kernel(*arguments)
            gc.collect()
            # Python's cache of attributes keeps up to thousands of the names that C looks up.
            (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
            return sys.getallocatedblocks(), malloc_bytes(), sys.getrefcount(False)

        exercise(20)
        references, rounds = list(map(sys.getrefcount, watched)), count // len(good + bad) + 1
        before = exercise(0)
        blocks, heap, falses = np.subtract(exercise(rounds), before)
    assert list(map(sys.getrefcount, watched)) == references
    assert blocks < 100 and heap < 10_000 and abs(falses) < 100  # There are 400 rounds or more.
