"""TensorProto. An input is a byte for the dtype, a byte for the limits, and the message."""

import math

from tfcompat_conformance.wire import field, tag, varint

from targets._compare import fenced, kernels_agree, plain
from tfcompat._values import codec, dtypes
from tfcompat.plugin import Limits, Rejected

COVERS = ("tfcompat_numpy/_tensor.py", "tfcompat_numpy/_wire.py", "tensor.c", "wire.c")
DTYPES = [d for d in dtypes._BY_ENUM.values() if d.is_numpy_compatible and not d._is_ref_dtype]
LIMITS = [
    Limits(1 << 12, 32, 100, 0),
    Limits(16, 3, 3, 0),
    Limits(0, 0, 0, 0),
    Limits(99, 8, 20, 0),
]
_FIXED = {5: (5, 4), 6: (1, 8), 9: (5, 4), 12: (1, 8)}  # A field's wire type and width.


def check(data):
    if len(data) < 2:
        return False
    dtype, limits = DTYPES[data[0] % len(DTYPES)], LIMITS[data[1] % len(LIMITS)]
    element = dtype._element
    # The right dtype comes first, so that a change of dtype keeps an input useful.
    wire = tag(1, 0) + varint(element.enum) + data[2:]
    array = kernels_agree("parse_tensor", fenced(wire), element, limits)
    if isinstance(array, Rejected):
        assert codec.explain(array, wire, dtype).message
        return False
    again = kernels_agree("serialize_tensor", array, element)
    assert plain(codec.parse(again, dtype)) == plain(array)
    return True


def _values(rng, number, count):
    if number in (8, 18):
        return b"".join(field(number, rng.randbytes(rng.randrange(4))) for _ in range(count))
    wire_type, width = _FIXED.get(number, (0, 0))
    bits = rng.choice([1, 7, 21, 56, 64])
    items = [rng.randbytes(width) or varint(rng.getrandbits(bits)) for _ in range(count)]
    unpacked = b"".join(tag(number, wire_type) + item for item in items[:9])
    return rng.choice([unpacked, field(number, b"".join(items))])


def _content(rng, dtype, count):
    if dtype is dtypes.string:
        return field(4, b"\2" * count + rng.randbytes(2 * count))
    return field(4, bytes(rng.randrange(2) for _ in range(count * dtype.size)))


def seeds(rng):
    named = field(2, field(2, field(2, "é€😀".encode())))
    unused = [
        b"",
        field(14, field(1, b"device") + field(6, named)),
        field(15, field(1, b"type") + field(3, named + field(7, b"\x81\x01"))),
        tag(30, 3) * 12 + field(7, b"\1") + tag(30, 4) * 12,
    ]
    for index, dtype in enumerate(DTYPES):
        for dims in [], [3], [2, 0], [2, 1, 2], [rng.choice([70, 130, 300])]:
            shape = field(2, b"".join(field(2, tag(1, 0) + varint(dim)) for dim in dims))
            count = math.prod(dims)
            given = rng.choice([count, count, count // 2, count + 1])
            for body in _content(rng, dtype, count), _values(rng, dtype._element.field, given):
                yield bytes([index, 0]) + shape + body + rng.choice(unused)
