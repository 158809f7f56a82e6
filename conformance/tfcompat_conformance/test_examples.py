"""The kernels that parse Examples and SequenceExamples, on encodings built field by field."""

import random
import struct

import numpy as np
import pytest

from tfcompat.plugin import MISSING, NO_KIND, Rejected
from tfcompat_conformance.wire import field, tag, varint

BYTES, FLOAT, INT64 = 1, 2, 3
DTYPES = {BYTES: object, FLOAT: np.float32, INT64: np.int64}
A = ((b"a", INT64),)


def ints(*values):
    return field(INT64, field(1, b"".join(map(varint, values))))


def entry(key, value):
    return field(1, field(1, key) + field(2, value))


def example(**features):
    return field(1, b"".join(entry(key.encode(), value) for key, value in features.items()))


def sequence(**lists):
    encoded = {key: b"".join(field(1, step) for step in steps) for key, steps in lists.items()}
    return field(2, b"".join(entry(key.encode(), value) for key, value in encoded.items()))


def as_lists(columns, features):
    for (values, *counts), (_, kind) in zip(columns, features, strict=True):
        assert [each.dtype for each in (values, *counts)] == [DTYPES[kind]] + [np.int64] * len(
            counts
        )
    return [[array.tolist() for array in column] for column in columns]


def as_spans(records):
    """Up to three records in each buffer, between bytes that would continue a varint."""
    spans = []
    for start in range(0, len(records), 3):
        data, bounds = b"", []
        for record in records[start : start + 3]:
            bounds.append((len(data), len(data) + len(record)))
            data += record + b"\xff\xff"
        spans.append((data, np.int64(bounds)))
    return spans


@pytest.fixture(params=["parse_examples", "parse_example_spans"])
def parse(request, kernel):
    own = kernel(f"tfcompat_{request.param}")
    given = list if request.param == "parse_examples" else as_spans
    return lambda records, features=A: as_lists(own(given(records), features), features)


@pytest.fixture
def parse_lists(kernel):
    own = kernel("tfcompat_parse_feature_lists")
    return lambda records, features=A: as_lists(own(records, features), features)


def rejection(parse, *args):
    with pytest.raises(Rejected) as caught:
        parse(*args)
    return caught.value.args


def test_one_column_for_each_feature(parse):
    strings = field(BYTES, field(1, b"") + field(1, b"\xff\0"))
    floats = field(FLOAT, field(1, struct.pack("<2f", 1.5, -2)))
    records = [example(s=strings, f=floats, other=ints(9)), example(i=ints(-1, 300), f=floats)]
    assert parse(records, ((b"i", INT64), (b"s", BYTES), (b"f", FLOAT))) == [
        [[-1, 300], [MISSING, 2]],
        [[b"", b"\xff\0"], [2, MISSING]],
        [[1.5, -2, 1.5, -2], [2, 2]],
    ]


def test_no_records_and_no_features(parse):
    assert parse([], ((b"s", BYTES), (b"f", FLOAT), (b"i", INT64))) == [[[], []]] * 3
    assert parse([example(a=ints(1))], ()) == []


def test_floats_keep_their_bits(kernel):
    bits = struct.pack("<4I", 0x7F800001, 0xFFC12345, 0x80000000, 1)
    record = example(f=field(FLOAT, field(1, bits[:12]) + tag(1, 5) + bits[12:]))
    ((values, _),) = kernel("tfcompat_parse_examples")([record], ((b"f", FLOAT),))
    assert values.tobytes() == bits


def test_integers_of_every_width(parse):
    rng = random.Random(0)
    rows = [[rng.getrandbits(rng.randint(1, 63)) for _ in range(size)] for size in range(70)]
    rows.append([-(2**63), 2**63 - 1, -1, 0])
    values = [value for row in rows for value in row]
    records = [example(a=ints(*row)) for row in rows]
    assert parse(records * 20) == [[values * 20, list(map(len, rows)) * 20]]


def test_keys_are_compared_whole(parse):
    keys = [b"k" * size for size in range(20)]
    keys += [key[:at] + b"\0" + key[at + 1 :] for key in keys for at in range(len(key))]
    record = field(1, b"".join(entry(key, ints(n)) for n, key in enumerate(keys)))
    found = parse([record], tuple((key, INT64) for key in keys[::2]))
    assert found == [[[n], [1]] for n in range(0, len(keys), 2)]


UNPACKED = tag(1, 0) + varint(3)
UNKNOWN = field(9, 1) + field(9, b"x") + tag(9, 5) + bytes(4) + tag(9, 1) + bytes(8) + field(1, 5)
ACCEPTED = {
    "empty-record": (b"", [], MISSING),
    "no-kind": (example(a=b""), [], NO_KIND),
    "empty-list": (example(a=field(INT64, b"")), [], 0),
    "empty-run": (example(a=ints()), [], 0),
    "unpacked": (example(a=field(INT64, UNPACKED * 2)), [3, 3], 2),
    "runs-add-up": (example(a=field(INT64, field(1, b"\1\2") + UNPACKED)), [1, 2, 3], 3),
    "last-key-wins": (field(1, entry(b"a", field(FLOAT, b"")) + entry(b"a", ints(2))), [2], 1),
    "concatenated": (example(a=ints(1)) + example(a=ints(2)) + example(b=ints(3)), [2], 1),
    "value-before-key": (field(1, field(1, field(2, ints(4)) + field(1, b"a"))), [4], 1),
    "unknown-fields": (UNKNOWN + example(a=ints(5)) + UNKNOWN, [5], 1),
    "feature-lists": (sequence(a=[ints(1)]) + example(a=ints(6)), [6], 1),
    "unwanted-damage": (example(a=ints(7), b=b"\xff"), [7], 1),
    "padded-lengths": (b"\x0a\x8c\x00" + example(a=ints(8))[2:], [8], 1),
}


@pytest.mark.parametrize(("record", "values", "count"), ACCEPTED.values(), ids=ACCEPTED)
def test_accepts(parse, record, values, count):
    assert parse([record]) == [[values, [count]]]


MALFORMED = {
    "text": b"hello world",
    "group": tag(9, 3) + tag(9, 4),
    "field-zero": b"\x02\x00",
    "huge-length": b"\x0a\xff\xff\xff\xff\x0f",
    "unknown-in-map": field(1, field(2, b"")),
    "empty-entry": field(1, field(1, b"")),
    "no-value": field(1, field(1, field(1, b"b"))),
    "two-keys": field(1, field(1, field(1, b"b") * 2)),
    "third-field": field(1, field(1, field(1, b"b") + field(2, b"") * 2)),
    "unknown-kind": example(a=field(4, b"")),
    "unknown-in-list": example(a=field(INT64, field(2, 1))),
    "wrong-wire-type": example(a=field(INT64, tag(1, 5) + bytes(4))),
    "cut-varint": example(a=field(INT64, field(1, b"\1\x80"))),
    "cut-varint-in-long-run": example(a=field(INT64, field(1, b"\1" * 99 + b"\x80"))),
    "long-varint": example(a=field(INT64, field(1, b"\x80" * 10 + b"\1"))),
}


@pytest.mark.parametrize("record", MALFORMED.values(), ids=MALFORMED)
def test_rejects(parse, record):
    assert rejection(parse, [b"", record, record]) == ("malformed", 1)


def test_rejects_every_cut(parse):
    record = example(a=ints(1, 2**40), b=ints(2))
    for size in range(1, len(record)):
        assert rejection(parse, [record[:size]]) == ("malformed", 0), size


def test_rejects_part_of_a_float(parse):
    record = example(f=field(FLOAT, field(1, bytes(5))))
    assert rejection(parse, [record], ((b"f", FLOAT),)) == ("malformed", 0)


def test_reports_the_first_wrong_kind(parse):
    wrong = example(b=field(BYTES, b""), a=field(FLOAT, b""))
    features = ((b"c", INT64), (b"a", INT64), (b"b", INT64))
    assert rejection(parse, [b"", wrong, b"\xff"], features) == ("kind", 1, 1, FLOAT)
    assert rejection(parse, [wrong + b"\xff"], features) == ("malformed", 0)


def test_feature_lists_have_steps(parse_lists):
    records = [
        example(a=ints(9)) + sequence(a=[ints(1, 2), b"", ints(), ints(3)], b=[ints(9)]),
        example(a=ints(9)),
        sequence(a=[ints(9)]) + sequence(a=[]),
        sequence(a=[ints(4)]),
    ]
    assert parse_lists(records) == [[[1, 2, 3, 4], [2, NO_KIND, 0, 1, 1], [4, MISSING, 0, 1]]]
    assert parse_lists([]) == [[[], [], []]]


def test_feature_lists_of_each_kind(parse_lists):
    record = sequence(
        s=[field(BYTES, field(1, b"x"))] * 40, f=[field(FLOAT, field(1, struct.pack("<f", 2)))]
    )
    assert parse_lists([record], ((b"f", FLOAT), (b"s", BYTES))) == [
        [[2], [1], [1]],
        [[b"x"] * 40, [1] * 40, [40]],
    ]


def test_feature_lists_are_checked(parse_lists):
    wrong = sequence(a=[ints(1), field(BYTES, b"")])
    assert rejection(parse_lists, [b"", wrong]) == ("kind", 1, 0, BYTES)
    for record in field(2, entry(b"a", field(2, b""))), sequence(a=[b"\x1a"]), wrong[:-1]:
        assert rejection(parse_lists, [record]) == ("malformed", 0)


@pytest.mark.parametrize("key", [b"", b"a", b"k" * 121, b"k" * 122, b"k" * 128])
def test_lengths_around_the_largest_of_one_byte(parse, key):
    strings = [bytes(size) for size in (0, 1, *range(112, 131))]
    records = [field(1, entry(key, field(BYTES, field(1, string)))) for string in strings]
    assert parse(records, ((key, BYTES),)) == [[strings, [1] * len(strings)]]
