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


@pytest.fixture(params=["split_records", "read_records"])
def split(request, kernel, tmp_path):
    """Either kernel, as a function of bytes that goes on until the kernel stops."""
    own = kernel(f"tfcompat_{request.param}")
    if request.param == "split_records":
        return lambda data, limits=LIMITS: own(data, limits)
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
