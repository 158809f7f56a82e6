"""TFRecord files. An input is a byte of choices, a byte that places a cut, and the file."""

import functools
import gzip
import pathlib
import tempfile
import zlib
from unittest import mock

import tfcompat_numpy

import tfcompat as tf
from targets._compare import backends_agree, fenced, kernels_agree, rewrite
from tfcompat._records import compression, framing, reader

COVERS = (
    "tfcompat_numpy/_records.py",
    "_records/reader.py",
    "_records/compression.py",
    "record.c",
    "record_file.c",
    "crc32c.c",
    "glue_records.c",
)
COMPRESSIONS = ["", "GZIP", "ZLIB", ""]  # By the two low bits. The next four are these:
REPAIR, COMPRESS, CUT, LOW_LIMIT = 4, 8, 16, 32
_COMPRESSORS = {"": bytes, "GZIP": functools.partial(gzip.compress, mtime=0), "ZLIB": zlib.compress}
_FOLDER = tempfile.TemporaryDirectory()
_PATH = pathlib.Path(_FOLDER.name, "records")


def _repaired(data):
    """`data` with the checksums that its lengths call for, which no fuzzer would guess."""
    file, position = bytearray(data), 0
    while position + 12 <= len(file):
        length = int.from_bytes(file[position : position + 8], "little")
        file[position : position + 12] = framing.header(length)
        start, position = position + 12, position + 16 + length
        if position <= len(file):
            file[position - 4 : position] = framing.checksum(file[start : position - 4])
    return bytes(file)


def _read(kind):
    """The records, and the error that follows them."""
    records = []
    try:
        for chunk in reader.read_chunks(_PATH, kind):
            records += chunk
    except tf.errors.DataLossError as error:
        return records, [error.message]
    return records, []


def _check_kernels(file, limits):
    records, used = kernels_agree("split_records", fenced(file), limits)
    assert kernels_agree("frame_records", [fenced(record) for record in records]) == file[:used]
    bounds, found = kernels_agree("find_records", fenced(file), limits)
    assert (kernels_agree("cut_spans", [(fenced(file), bounds)]).tolist(), found) == (records, used)
    kernels_agree("crc32c", fenced(file), used)
    rewrite(_PATH, file)
    if len(records) <= 256:  # A kernel may stop sooner than it was asked to.
        with _PATH.open("rb") as opened:
            read = kernels_agree("read_records", opened.fileno(), 0, len(file), limits)
        assert read == (records, used)
    return records, used


def check(data):
    if len(data) < 2:
        return False
    choices, file = data[0], _repaired(data[2:]) if data[0] & REPAIR else data[2:]
    kind = COMPRESSIONS[choices & 3]
    stored = _COMPRESSORS[kind](file) if choices & COMPRESS else file
    if choices & CUT:
        stored = stored[: len(stored) * data[1] // 256]
    # Small buffers put their boundaries, and the path for long records, within a short input.
    with (
        mock.patch.multiple(reader, _BUFFER_BYTES=96, _LARGE_BYTES=40, _RUN_BYTES=200),
        mock.patch.object(compression, "_INPUT_BYTES", 50),
        tf.limits.override(**{"record_bytes": 60} if choices & LOW_LIMIT else {}),
    ):
        expected, used = _check_kernels(file, tf.limits.get())
        rewrite(_PATH, stored)
        records, complaints = backends_agree(_read, kind)
    if choices & COMPRESS or not kind:  # Then it is known what the file holds.
        assert records == (expected[: len(records)] if choices & CUT else expected)
        assert choices & CUT or bool(complaints) == (used < len(file))
    return not complaints


def seeds(rng):
    for choices in range(64):
        sizes = rng.choices([0, 1, 7, 8, 30, 45, 100, 800], k=rng.randrange(1, 5))
        records = [bytes(rng.choices(b"abc", k=size)) for size in sizes]
        file = tfcompat_numpy.tfcompat_frame_records(records)
        if not choices & COMPRESS:
            compress = _COMPRESSORS[COMPRESSIONS[choices & 3]]
            file = compress(file[:20]) + compress(file[20:])
        yield bytes([choices, rng.randrange(256)]) + file
    many = [rng.randbytes(rng.randrange(8, 30)) for _ in range(40)]
    yield bytes([REPAIR, 0]) + tfcompat_numpy.tfcompat_frame_records(many)
    yield bytes([REPAIR, 0]) + tfcompat_numpy.tfcompat_frame_records([rng.randbytes(12_400)])
