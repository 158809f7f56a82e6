"""The C kernels beside the NumPy ones, on mutated input and at every SIMD level."""

import random

import pytest
import tfcompat_numpy
from tfcompat_conformance.wire import field, tag, varint

from tfcompat import limits
from tfcompat.plugin import Rejected

c = pytest.importorskip("tfcompat_c", exc_type=ImportError)

FEATURES = ((b"s", 1), (b"floats", 2), (b"a longer key", 3))
ROUNDS = 400


@pytest.fixture(params=c._native.simd_levels(), autouse=True)
def backend(request):
    before = c._native.get_simd()
    c._native.set_simd(request.param)
    yield
    c._native.set_simd(before)


def random_feature(rng, kind):
    count = rng.choice([0, 1, 2, 5, 30])
    if kind == 1:
        return field(1, b"".join(field(1, rng.randbytes(3)) for _ in range(count)))
    bits = rng.choice([7, 21, 64])
    items = [rng.randbytes(4) if kind == 2 else varint(rng.getrandbits(bits)) for _ in range(count)]
    unpacked = b"".join(tag(1, 5 if kind == 2 else 0) + item for item in items)
    return field(kind, rng.choice([unpacked, *[field(1, b"".join(items))] * 3]))


def random_record(rng):
    def section(number, value):
        entries = (field(1, field(1, key) + field(2, value(kind))) for key, kind in FEATURES)
        return field(number, b"".join(entries))

    def steps(kind):
        return b"".join(field(1, random_feature(rng, kind)) for _ in range(rng.randrange(3)))

    record = bytearray(section(1, lambda kind: random_feature(rng, kind)) + section(2, steps))
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(record))
        damage = rng.choice([rng.randbytes(1), b"\x80" * rng.randint(1, 11), b"\0"])
        record[at : at + len(damage)] = damage
    return bytes(record)


def outcome(kernel, records):
    try:
        columns = kernel(records, FEATURES)
    except Rejected as rejected:
        return rejected.args
    return [[a.tolist() if a.dtype == object else a.tobytes() for a in each] for each in columns]


@pytest.mark.parametrize("hook", ["tfcompat_parse_examples", "tfcompat_parse_feature_lists"])
def test_mutated_examples(hook):
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        records = [random_record(rng)]
        expected = outcome(getattr(tfcompat_numpy, hook), records)
        assert outcome(getattr(c, hook), records) == expected, records[0].hex()
        refused += isinstance(expected, tuple)
    assert 0 < refused < ROUNDS


def test_checksums_and_frames():
    rng = random.Random(1)
    records = [
        rng.randbytes(size) for size in (*range(30), *range(760, 790), 12_288, 12_289, 99_999)
    ]
    data = tfcompat_numpy.tfcompat_frame_records(records)
    assert c.tfcompat_frame_records(records) == data
    assert c.tfcompat_split_records(data, limits.get()) == (records, len(data))
