"""tfcompat_pack_numbers."""

import collections
import enum
import struct

import numpy as np
import pytest

from tfcompat_conformance.helpers import LIMITS

PACKED = {
    "ints": ([1, -2, 2**63 - 1, -(2**63)], (4,), "q", [1, -2, 2**63 - 1, -(2**63)]),
    "floats": ((0.1, -0.0, 1e300, np.inf), (4,), "d", [0.1, -0.0, 1e300, np.inf]),
    "lists-and-tuples": ([[(1, 2)], ([3, 4],)], (2, 1, 2), "q", [1, 2, 3, 4]),
    "shared-rows": ([[1.5, 2.5]] * 3, (3, 2), "d", [1.5, 2.5] * 3),
}


@pytest.mark.parametrize(("values", "shape", "code", "flat"), PACKED.values(), ids=PACKED)
def test_packs(kernel, values, shape, code, flat):
    array = kernel("tfcompat_pack_numbers")(values, LIMITS)
    assert (array.dtype, array.shape) == ({"q": np.int64, "d": np.float64}[code], shape)
    assert array.tobytes() == struct.pack(f"={len(flat)}{code}", *flat)


LOOP = []
LOOP.append(LOOP)
UNUSUAL = {
    "scalar": 1,
    "empty": [],
    "empty-rows": [[], []],
    "int-then-float": [1, 2.0],
    "float-then-int": [1.0, 2],
    "bool": [1, True],
    "numpy-float": [1.0, np.float64(2)],
    "int-subclass": [1, enum.IntEnum("Color", "RED").RED],
    "tuple-subclass": [(1,), collections.namedtuple("Row", "x")(2)],
    "huge": [1, 2**63],
    "very-negative": [-(2**63) - 1],
    "text": ["a"],
    "none": [1, None],
    "short-row": [[1, 2], [3]],
    "long-row": [[1], [2, 3]],
    "leaf-for-row": [[1], 2],
    "row-for-leaf": [1, [2]],
    "range": [[0], range(1)],
    "contains-itself": LOOP,
}


@pytest.mark.parametrize("values", UNUSUAL.values(), ids=UNUSUAL)
def test_leaves_the_rest_to_the_core(kernel, values):
    assert kernel("tfcompat_pack_numbers")(values, LIMITS) is False


def test_stops_at_the_fill_limit(kernel):
    pack, rows = kernel("tfcompat_pack_numbers"), [[1, 2]] * 3
    assert pack(rows, LIMITS._replace(fill_bytes=48)).shape == (3, 2)
    assert pack(rows, LIMITS._replace(fill_bytes=47)) is False


def test_stops_at_the_rank_limit(kernel):
    pack, limits = kernel("tfcompat_pack_numbers"), LIMITS._replace(rank=2)
    assert pack([[1]], limits).shape == (1, 1)
    assert pack([[[1]]], limits) is False
