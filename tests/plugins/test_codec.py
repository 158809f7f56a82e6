"""The two backends' TensorProto codecs: known answers, and agreement on mutated input."""

import random

import ml_dtypes
import numpy as np
import pytest
import tfcompat_numpy

from tfcompat.plugin import ElementType, Limits, Rejected

VARINT, FIXED64, LEN, GROUP, END_GROUP, FIXED32 = range(6)
LIMITS = Limits(fill_bytes=1 << 16, rank=32, proto_depth=100, record_bytes=0)
ELEMENTS = {
    name: ElementType(enum, np.dtype(getattr(ml_dtypes, name, numpy)), field, name)
    for name, enum, numpy, field in [
        ("float32", 1, "f4", 5),
        ("float64", 2, "f8", 6),
        ("int32", 3, "i4", 7),
        ("uint8", 4, "u1", 7),
        ("int16", 5, "i2", 7),
        ("string", 7, "O", 8),
        ("complex64", 8, "c8", 9),
        ("int64", 9, "i8", 10),
        ("bool", 10, "?", 11),
        ("bfloat16", 14, None, 13),
        ("complex128", 18, "c16", 12),
        ("uint32", 22, "u4", 16),
        ("uint64", 23, "u8", 17),
        ("float8_e5m2", 24, None, 18),
        ("int4", 29, None, 7),
    ]
}
TEXTS = [b"", b"name", "é€😀\uffff".encode(), b"\xff", b"\xc0\x80", b"\xed\xa0\x80", b"\xe2\x82"]


def varint(value):
    value %= 2**64
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def field(number, wire_type, payload=b""):
    if wire_type == LEN:
        payload = varint(len(payload)) + payload
    if wire_type == GROUP:
        payload += varint(number << 3 | END_GROUP)
    return varint(number << 3 | wire_type) + payload


def head(name, dims):
    shape = b"".join(field(2, LEN, field(1, VARINT, varint(dim))) for dim in dims)
    return field(1, VARINT, varint(ELEMENTS[name].enum)) + field(2, LEN, shape)


def outcome(backend, wire, name, limits=LIMITS):
    """The rejection, or the shape and the elements' bytes."""
    try:
        array = backend.tfcompat_parse_tensor(wire, ELEMENTS[name], limits)
    except Rejected as rejected:
        return rejected.args
    assert array.dtype == ELEMENTS[name].numpy
    assert array.flags.c_contiguous
    return array.shape, array.ravel().tolist() if name == "string" else array.tobytes().hex()


MALFORMED = ("malformed",)
CASES = {
    "last value repeats": ("uint8", [3], "3a020102", ((3,), "010202")),
    "extra values": ("uint8", [1], "3a020102", ((1,), "01")),
    "packed and unpacked": ("uint8", [3], "38093a020102", ((3,), "090102")),
    "int4 keeps a byte": ("int4", [2], "3a0364ac02", ((2,), "642c")),
    "bool from high bits": ("bool", [1], "58808080808001", ((1,), "01")),
    "bits past 64": ("uint64", [1], "8801" + "80" * 9 + "7e", ((1,), "00" * 8)),
    "complex across runs": ("complex64", [], "4d010000004d02000000", ((), "0100000002000000")),
    "last float8_val wins": ("float8_e5m2", [2], "920102010292010103", ((2,), "0303")),
    "values in a group": ("uint8", [1], "3801f3013802f401", ((1,), "01")),
    "tag past 32 bits": ("uint8", [1], "b88080801005", ((1,), "05")),
    "string content": ("string", [2], "22050201616263", ((2,), [b"ab", b"c"])),
    "length past 32 bits": ("string", [], "2206818080801061", ((), [b"a"])),
    "no elements": ("bool", [0, 2**62], "220102", ((0, 2**62), "")),
    "11-byte varint": ("int32", [], "38" + "80" * 10 + "00", MALFORMED),
    "6-byte tag": ("int32", [], "b8808080800001", MALFORMED),
    "field 0": ("int32", [], "0001", MALFORMED),
    "open group": ("int32", [], "f301", MALFORMED),
    "wrong group closed": ("int32", [], "f301fc01", MALFORMED),
    "unused field cut short": ("int32", [], "2a03000000", MALFORMED),
    "handle not UTF-8": ("int32", [], "72031a01ff", MALFORMED),
    "damage in a variant": ("int32", [], "7a051a033a0180", MALFORMED),
    "other dtype": ("int32", [], "08ffffffff0f", ("dtype", -1)),
    "negative size": ("int32", [0, -1], "", ("shape", (0, -1))),
    "too many bytes": ("int32", [0, 2**61], "", ("shape", (0, 2**61))),
    "rank": ("int32", [1] * 300, "", ("shape", (1,) * 255)),
    "short content": ("int16", [2], "2203010203", ("content_size", (2,), 3)),
    "too few lengths": ("string", [2**40], "220100", ("content_size", (2**40,), 1)),
    "bool content": ("bool", [600], "22d804" + "01" * 300 + "02" * 300, ("bool", 300)),
    "fill": ("int32", [2**14 + 2], "3801", ("fill_limit", (2**14 + 2,), 2**16 + 4)),
    "string fill": ("string", [2**59], "4238" + "00" * 56, ("fill_limit", (2**59,), 2**65 - 64)),
}


@pytest.mark.parametrize(("name", "dims", "rest", "expected"), CASES.values(), ids=CASES)
def test_known_answers(backend, name, dims, rest, expected):
    assert outcome(backend, head(name, dims) + bytes.fromhex(rest), name) == expected


@pytest.mark.parametrize("depth", [2, 100, 20_000])
def test_nesting_stops_exactly_at_the_limit(backend, depth):
    limits = LIMITS._replace(proto_depth=depth)
    for groups, expected in (depth, ((), "00")), (depth + 1, ("depth_limit",)):
        wire = head("uint8", []) + b"\xf3\x01" * groups + b"\xf4\x01" * groups
        assert outcome(backend, wire, "uint8", limits) == expected


def test_content_is_a_read_only_view(backend):
    wire = head("uint8", [2]) + field(4, LEN, b"ab")
    array = backend.tfcompat_parse_tensor(wire, ELEMENTS["uint8"], LIMITS)
    assert np.shares_memory(array, np.frombuffer(wire, np.uint8))
    with pytest.raises(ValueError, match="WRITEABLE"):
        array.setflags(write=True)


@pytest.mark.parametrize("most_bits", [7, 14, 56, 64])
def test_packed_varints_around_block_edges(simd, most_bits):
    rng = random.Random(most_bits)
    for count in [*range(1, 140), 1023, 1024, 1025, 3000]:
        values = [rng.getrandbits(rng.randint(1, most_bits)) for _ in range(count + count % 3)]
        packed = b"".join(map(varint, values))
        for name in "uint64", "uint32", "int16", "uint8", "bool":
            element = ELEMENTS[name]
            expected = np.array(values[:count], np.uint64).astype(element.numpy).tobytes().hex()
            wire = head(name, [count]) + field(element.field, LEN, packed)
            assert outcome(simd, wire, name) == ((count,), expected)


def test_an_overlong_varint_is_found_at_any_offset(simd):
    for offset in range(200):
        for length, valid in (10, True), (11, False):
            packed = bytes(offset) + b"\x80" * (length - 1) + bytes(200 - offset)
            result = outcome(simd, head("int64", []) + field(10, LEN, packed), "int64")
            assert (result != MALFORMED) == valid


def random_payload(rng, wire_type):
    if wire_type == VARINT:
        return varint(rng.choice([1, 1, -1]) * rng.getrandbits(rng.choice([1, 7, 20, 64])))
    return rng.randbytes({FIXED32: 4, FIXED64: 8, LEN: rng.randrange(4)}[wire_type])


def random_field(rng, depth=0):
    number = rng.choice([rng.randint(1, 20), rng.randint(1, 6), 14, 15])
    wire_type = rng.choice([VARINT, FIXED64, FIXED32, GROUP, LEN, LEN, LEN])
    if wire_type not in (GROUP, LEN):
        return field(number, wire_type, random_payload(rng, wire_type))
    if depth > 4 or rng.random() < 0.3:
        return field(number, LEN, rng.choice(TEXTS))
    inner = [random_field(rng, depth + 1) for _ in range(rng.randrange(3))]
    return field(number, wire_type, b"".join(inner))


def random_proto(rng, element):
    dims = [rng.choice([0, 1, 1, 2, 3, 5, 20, 20, 2**20, -1]) for _ in range(rng.randrange(3))]
    count = min(abs(int(np.prod(dims))), 50)
    parts = [head(element.name, dims)]
    if rng.random() < 0.3:
        content = bytes(rng.choices([0, 1, 2], [9, 9, 1], k=count * element.numpy.itemsize))
        if element.name == "string":
            content = content[:count] + rng.randbytes(sum(content[:count]))
        parts.append(field(4, LEN, content))
    unpacked = {5: FIXED32, 9: FIXED32, 6: FIXED64, 12: FIXED64, 8: LEN, 18: LEN}
    wire_type = unpacked.get(element.field, VARINT)
    for _ in range(rng.randrange(3)):
        values = [random_payload(rng, wire_type) for _ in range(rng.randrange(count + 2))]
        if rng.random() < 0.5:
            parts.append(field(element.field, LEN, b"".join(values)))
        else:
            parts += [field(element.field, wire_type, value) for value in values[:4]]
    while rng.random() < 0.4:
        parts.append(random_field(rng))
    rng.shuffle(parts)
    wire = bytearray(b"".join(parts))
    while rng.random() < 0.3:
        start = rng.randrange(len(wire) + 1)
        wire[start : start + rng.choice([0, 1, 1, 1000])] = rng.randbytes(rng.randrange(2))
    return bytes(wire)


def test_backends_agree_on_mutated_protos(simd):
    rng, seen = random.Random(simd._native.get_simd()), set()
    for _ in range(3000):
        element = rng.choice(list(ELEMENTS.values()))
        wire, limits = random_proto(rng, element), LIMITS._replace(proto_depth=rng.randint(1, 6))
        expected = outcome(tfcompat_numpy, wire, element.name, limits)
        assert outcome(simd, wire, element.name, limits) == expected, wire.hex()
        seen.add(expected[0] if isinstance(expected[0], str) else "accepted")
    assert len(seen) == 8, f"the inputs reached only {seen}"


@pytest.mark.parametrize("shape", [(), (0, 3), (3, 200), (2, 1, 130)])
@pytest.mark.parametrize("name", ELEMENTS)
def test_serialize_writes_c_order(backend, name, shape):
    element, count = ELEMENTS[name], int(np.prod(shape))
    if name == "string":
        array = np.array([bytes(i % 140) for i in range(count)], object).reshape(shape[::-1]).T
        body = b"".join(field(8, LEN, string) for string in array.flat)
    else:
        raw = np.arange(count * element.numpy.itemsize).astype(np.uint8)
        array = raw.view(element.numpy).reshape(shape[::-1]).T
        body = field(4, LEN, array.tobytes()) if count else b""
    start = head(name, shape) if count else field(1, VARINT, varint(element.enum))
    if not count:  # a size of zero is left out of its dimension
        start += bytes.fromhex("1206120012020803")
    assert backend.tfcompat_serialize_tensor(array, element) == start + body


@pytest.mark.parametrize("stranger", ["text", None, 7, bytearray(b"a")])
def test_serialize_takes_only_bytes(backend, stranger):
    array = np.array([np.bytes_(b"a"), b"b"], object)
    assert backend.tfcompat_serialize_tensor(array, ELEMENTS["string"]).endswith(b"B\x01aB\x01b")
    array[1] = stranger
    with pytest.raises(Rejected, match="not_bytes"):
        backend.tfcompat_serialize_tensor(array, ELEMENTS["string"])
