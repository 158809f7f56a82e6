"""tfcompat_crc32c, and the kernels that frame, split and read TFRecords."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tfcompat_conformance.helpers import LIMITS

# What TensorFlow 2.22 wrote for these records.
RECORDS = [b"", b"a", b"tensor\x00\xff"]
FRAMES = [
    bytes.fromhex(text)
    for text in (
        "000000000000000029039807d8ea82a2",
        "01000000000000000175de4161786ee428",
        "0800000000000000ff86240f74656e736f7200ffd3df60e5",
    )
]
FILE = b"".join(FRAMES)


def step(crc):
    for _ in range(8):
        crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc


TABLE = [step(byte) for byte in range(256)]


def running_crcs(data):
    """The CRC-32C of each prefix of `data`, by its definition."""
    crcs = [0]
    for byte in data:
        register = crcs[-1] ^ 0xFFFFFFFF
        crcs.append(register >> 8 ^ TABLE[register & 255 ^ byte] ^ 0xFFFFFFFF)
    return crcs


def framed(record, length=None):
    def checked(data):
        crc = running_crcs(data)[-1]
        return data + (((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32).to_bytes(4, "little")

    return checked((len(record) if length is None else length).to_bytes(8, "little")) + checked(
        record
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        pytest.param(b"", 0, id="empty"),
        pytest.param(b"123456789", 0xE3069283, id="check-value"),
        # RFC 3720, appendix B.4.
        pytest.param(bytes(32), 0x8A9136AA, id="zeros"),
        pytest.param(b"\xff" * 32, 0x62A8AB43, id="ones"),
        pytest.param(bytes(range(32)), 0x46DD794E, id="rising"),
        pytest.param(bytes(range(31, -1, -1)), 0x113FDB5C, id="falling"),
    ],
)
def test_crc32c_of_published_vectors(kernel, data, expected):
    assert kernel("tfcompat_crc32c")(data, 0) == running_crcs(data)[-1] == expected


def test_crc32c_continues_at_any_length_and_alignment(kernel):
    crc32c, data = kernel("tfcompat_crc32c"), random.Random(0).randbytes(40_000)
    crcs = running_crcs(data)
    near_blocks = [3 * 2**power + extra for power in range(6, 14) for extra in (-1, 0, 1, 8, 9)]
    for start in range(9):
        for size in [*range(70), *near_blocks, 39_000]:
            piece = memoryview(data)[start : start + size]
            assert crc32c(piece, crcs[start]) == crcs[start + size], (start, size)


def test_crc32c_takes_any_contiguous_buffer(kernel):
    crc32c, data = kernel("tfcompat_crc32c"), random.Random(1).randbytes(300_000)
    expected = running_crcs(data)[-1]
    matrix = np.frombuffer(data, np.float32).reshape(-1, 5)
    for buffer in data, bytearray(data), matrix, matrix.data, matrix.copy().view(np.int16):
        assert crc32c(buffer, 0) == expected, type(buffer)
    assert crc32c(np.zeros((0, 3)), 7) == 7
    assert crc32c(np.array(1, np.int16), 0) == running_crcs(b"\1\0")[-1]


def test_frames_as_tensorflow_does(kernel):
    frame = kernel("tfcompat_frame_records")
    assert frame(RECORDS) == FILE == b"".join(map(framed, RECORDS))
    assert frame([]) == b""


def test_frames_records_of_many_lengths(kernel):
    records = [random.Random(size).randbytes(size) for size in (*range(40), 769, 140_000)]
    assert kernel("tfcompat_frame_records")(records) == b"".join(map(framed, records))


@pytest.fixture
def writer(kernel):
    """An appender, its list, and the calls that it handed on. Each of those leaves room for 40."""
    pending, handed = [], []

    def otherwise(record, room):
        if record is None:
            raise KeyError("refused")
        handed.append((record, room))
        return 40

    return kernel("tfcompat_record_appender")(pending, otherwise), pending, handed


def test_appends_while_there_is_room(writer):
    write, pending, handed = writer
    pending.append(b"first")
    for record in b"", b"1234", b"12345", b"", b"12345678", b"":
        assert write(record) is None
    assert pending == [b"first", b"1234", b"", b"12345678"]
    assert handed == [(b"", 0), (b"12345", 20), (b"", 0)]


def test_appender_hands_on_what_is_not_plain(writer):
    write, pending, handed = writer
    write(b"a")
    write(b"b")  # Nothing is pending yet.
    pending.append(b"first")
    others = ["text", bytearray(b"c"), np.bytes_(b"d")]
    for record in others:
        write(record)
    with pytest.raises(KeyError, match="refused"):
        write(None)
    write(record=b"e")
    assert handed == [(b"a", 0), *((record, 40) for record in [b"b", *others])]
    assert pending == [b"first", b"e"]


def test_cuts_spans_from_several_buffers(kernel):
    cut = kernel("tfcompat_cut_spans")
    strided = np.int64([[4, 9, 0], [7, 9, 2]]).T[::2]
    spans = [(b"tensors", strided), (b"", np.zeros((0, 2), np.int64)), (b"a\0", np.int64([[0, 2]]))]
    strings = cut([*spans, (b"xy", np.int64([[2, 2]]))])
    assert (strings.dtype, strings.tolist()) == (object, [b"ors", b"te", b"a\0", b""])
    assert strings.flags.writeable and {type(each) for each in strings} == {bytes}
    assert (cut([]).dtype, cut([]).shape) == (object, (0,))


@pytest.fixture(params=["split_records", "find_records", "read_records"])
def split(request, kernel, tmp_path):
    """Each kernel, as a function of bytes that goes on until the kernel stops."""
    own = kernel(f"tfcompat_{request.param}")
    if request.param == "split_records":
        return lambda data, limits=LIMITS: own(data, limits)

    def find(data, limits=LIMITS):
        bounds, used = own(data, limits)
        assert (bounds.dtype, bounds.shape[1:]) == (np.int64, (2,))
        return [data[start:stop] for start, stop in bounds.tolist()], used

    if request.param == "find_records":
        return find
    if not hasattr(os, "pread"):
        pytest.skip("the core does not call it on this platform")

    def read(data, limits=LIMITS):
        (tmp_path / "file").write_bytes(b"odd" + data)
        records, total = [], 0
        with open(tmp_path / "file", "rb", buffering=0) as file:
            while (result := own(file.fileno(), 3 + total, 8 << 20, limits)) != ([], 0):
                records, total = records + result[0], total + result[1]
            assert file.tell() == 0
        return records, total

    return read


def test_splits_what_tensorflow_wrote(split):
    records, used = split(FILE)
    assert (records, used) == (RECORDS, len(FILE))
    assert {type(record) for record in records} == {bytes}


def before(position):
    """The result for FILE if the byte at `position` is lost."""
    count = sum(len(b"".join(FRAMES[: n + 1])) <= position for n in range(len(FRAMES)))
    return RECORDS[:count], len(b"".join(FRAMES[:count]))


def test_stops_before_an_incomplete_record(split):
    for size in range(len(FILE)):
        assert split(FILE[:size]) == before(size), size


def test_stops_before_any_wrong_byte(split):
    for at in range(len(FILE)):
        damaged = FILE[:at] + bytes([FILE[at] ^ 1 << at % 8]) + FILE[at + 1 :]
        assert split(damaged) == before(at), at


@pytest.mark.parametrize("shortest", [0, 7, 8, 9, 2040])
def test_neighbours_of_unlike_lengths(split, shortest):
    """A kernel may sum several records side by side."""
    rng = random.Random(shortest)
    records = [rng.randbytes(shortest + rng.randrange(18)) for _ in range(70)]
    frames = list(map(framed, records))
    assert split(b"".join(frames)) == (records, sum(map(len, frames)))
    for index, frame in enumerate(frames):
        damaged = bytearray(frame)
        damaged[rng.choice([9, -5, rng.randrange(len(frame))])] ^= 0x10
        file = b"".join([*frames[:index], damaged, *frames[index + 1 :]])
        assert split(file) == (records[:index], sum(map(len, frames[:index]))), index


@pytest.mark.parametrize("count", [1023, 1024, 1025, 5120, 5121])
def test_many_records(split, count):
    assert split(FRAMES[2] * count) == (RECORDS[2:] * count, len(FRAMES[2]) * count)


@pytest.mark.parametrize("length", [2**31, 2**62, 2**63, 2**64 - 16, 2**64 - 1])
def test_stops_at_a_huge_length(split, length):
    limits = LIMITS._replace(record_bytes=2**62)
    assert split(FILE + framed(b"data", length), limits) == (RECORDS, len(FILE))


def test_stops_at_the_limit(split):
    assert split(FILE, LIMITS._replace(record_bytes=7)) == before(len(FILE) - 1)
    assert split(FILE, LIMITS._replace(record_bytes=8)) == (RECORDS, len(FILE))


def test_enough_for_threads(split):
    record = random.Random(2).randbytes(50_001)
    frame = framed(record)
    assert split(frame * 100) == ([record] * 100, 100 * len(frame))
    damaged = frame[:-9] + bytes([frame[-9] ^ 1]) + frame[-8:]
    assert split(frame * 70 + damaged + frame * 29) == ([record] * 70, 70 * len(frame))


@pytest.mark.skipif(not hasattr(os, "pread"), reason="the core does not call it on this platform")
def test_reads_no_more_than_asked(kernel, tmp_path):
    read = kernel("tfcompat_read_records")
    (tmp_path / "file").write_bytes(FILE)
    with open(tmp_path / "file", "rb") as file:
        assert read(file.fileno(), 16, 1, LIMITS) == ([b"a"], 17)


def test_splits_on_several_threads(kernel):
    split = kernel("tfcompat_split_records")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: split(memoryview(FILE * n), LIMITS), [3000] * 4))
    assert results == [(RECORDS * 3000, len(FILE) * 3000)] * 4
