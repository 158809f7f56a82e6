"""Checkpoints. An input is a byte of choices, the data file, and parts of the index, with
separators between. By the choice's low bits, those parts are the index itself, one block, or keys
and values in turn: the last two let a mutation change a length without breaking every offset."""

import itertools
import pathlib
import tempfile
from unittest import mock

import numpy as np

import tfcompat as tf
from targets._compare import backends_agree, plain, rewrite
from tfcompat._models import bundle, bundle_writer, shards, slices, table
from tfcompat._protos import BundleEntryProto, BundleHeaderProto
from tfcompat._records import framing
from tfcompat._values import dtypes

COVERS = ("_models/table.py", "_records/snappy.py", "_models/bundle.py", "_models/slices.py")
SEPARATOR = b"\xfe\xfd\xfc"
WHOLE, BLOCK, SNAPPY_BLOCK, ENTRIES = range(4)
CHECKSUMS = 4  # Without this bit every checksum passes, as if it had been repaired.
_FOLDER = tempfile.TemporaryDirectory()
_PREFIX = f"{_FOLDER.name}/model"
_INDEX, _DATA = pathlib.Path(f"{_PREFIX}.index"), pathlib.Path(shards.path_of(_PREFIX, 0, 1))
_REFUSALS = (tf.errors.DataLossError, tf.errors.NotFoundError, tf.errors.UnimplementedError)


def _file_around(block, compression):
    def sealed(data):
        return data + framing.checksum(data)

    first = sealed(block + bytes([compression]))
    index = table._pack([(b"\xff" * 4, b"\0" + table.varint(len(block)))], 1)
    handle = table.varint(len(first)) + table.varint(len(index))
    return first + sealed(index + b"\0") + (handle * 2).ljust(40, b"\0") + table.MAGIC


def _index(form, parts):
    if form == ENTRIES:
        return table.encode(dict(zip(parts[::2], parts[1::2], strict=False)).items(), 100)
    data = SEPARATOR.join(parts)
    return data if form == WHOLE else _file_around(data, form == SNAPPY_BLOCK)


def _attempt(function, *arguments):
    try:
        return function(*arguments)
    except _REFUSALS as error:
        return error.message


def _read(verify):
    """Each tensor, or why it was refused."""
    with mock.patch.object(framing, "mask", framing.mask if verify else lambda crc: mock.ANY):
        checkpoint = _attempt(bundle.Checkpoint, _PREFIX)
        if isinstance(checkpoint, str):
            return [checkpoint]
        if tf.backends.current() != "c":  # So the short cut is compared too.
            checkpoint._span = lambda entry: None
        found = [_attempt(checkpoint.get, "parts")]  # A look-up before listing is a search.
        specs = _attempt(getattr, checkpoint, "specs")
        if isinstance(specs, str):
            return [specs]
        for name, spec in specs.items():
            read = checkpoint.get if spec.dtype.is_numpy_compatible else checkpoint.verify
            found.append(_attempt(read, name))
        return plain(found)


def check(data):
    if not data:
        return False
    shard, *parts = data[1:].split(SEPARATOR)
    rewrite(_DATA, shard)
    rewrite(_INDEX, _index(data[0] & 3, parts))
    outcomes = backends_agree(_read, data[0] & CHECKSUMS)
    return not any(isinstance(outcome, str) for outcome in outcomes)


def _snappy(rng, data):
    """Compress greedily, with each kind of element."""
    out, position = table.varint(len(data)), 0
    while position < len(data):
        source = data.rfind(data[position : position + 4], 0, position + 3)
        if position + 4 <= len(data) and source >= 0:
            back, length = position - source, 4
            out += rng.choice(
                [
                    bytes([1 | back >> 8 << 5, back & 255]),
                    b"\x0e" + back.to_bytes(2, "little"),
                    b"\x0f" + back.to_bytes(4, "little"),
                ]
            )
        else:
            length = min(rng.randint(1, 9), len(data) - position)
            out += rng.choice([bytes([length - 1 << 2])] * 5 + [bytes([60 << 2, length - 1])])
            out += data[position : position + length]
        position += length
    return out


def _pieces(rng):
    for dtype in rng.sample([tf.float32, tf.int64, tf.bool, tf.complex64, tf.bfloat16], 2):
        shape = rng.choice([(), (3,), (2, 0), (2, 2)])
        yield bundle_writer.Piece(f"layer/{dtype.name}", np.ones(shape, dtype._numpy), dtype)
    if rng.random() < 0.5:
        strings = np.array([b"", bytes(rng.choice([2, 130]))], object)
        yield bundle_writer.Piece("words", strings, dtypes.string)
    for text in rng.choice([[], ["2 3 0,1:-", "2 3 1,1:-"], ["2 3 -:0,2", "2 3 -:2,1"]]):
        where = slices.Slice.from_text(text)
        yield bundle_writer.Piece("parts", np.ones(where.shape, np.uint8), dtypes.uint8, where)


def _entry(dtype, dims, **fields):
    shape = {"dim": [{"size": size} for size in dims]}
    proto = BundleEntryProto(dtype=dtype.as_datatype_enum, shape=shape, **fields)
    return proto.SerializeToString()


def _unusual():
    """Entries that tfcompat does not write."""
    half = slices.Slice.from_text("2 0,1")
    for dtype, dims, fields in [
        (tf.variant, [2], {"size": 12}),
        (tf.resource, [], {"size": 3}),
        (tf.complex64, [1], {"size": 8, "offset": 1}),
        (tf.uint8, [1] * 64, {"size": 1}),
        (tf.uint8, [1] * 65, {"size": 1}),
        (tf.int16, [0, 2**62], {}),
        (tf.int16, [-1], {}),
        (tf.uint8, [1], {"size": 1, "offset": -1}),
        (tf.uint8, [1], {"size": 1, "shard_id": 1}),
        (tf.uint8, [2], {"slices": [{"extent": [{"length": 1}]}] * 2}),
        (tf.uint8, [2], {"slices": [{"extent": [{"length": 1}]}] * 20}),
    ]:
        yield [
            b"parts",
            _entry(dtype, dims, **fields),
            half.key(b"parts"),
            _entry(dtype, [1], size=1),
        ]


def seeds(rng):
    for endianness, entries in itertools.product([0, 1], _unusual()):
        header = BundleHeaderProto(num_shards=1, endianness=endianness).SerializeToString()
        yield bytes([ENTRIES]) + SEPARATOR.join([b"\1a...." * 4, b"", header, *entries])
    for choices in list(range(8)) * 6:
        bundle_writer.write_pieces(_PREFIX, _pieces(rng))
        entries = list(table.Table(_INDEX.read_bytes()).items())
        block = table._pack(entries, 2)
        parts = {
            WHOLE: [table.encode(entries, 60)],
            BLOCK: [block],
            SNAPPY_BLOCK: [_snappy(rng, block)],
            ENTRIES: itertools.chain(*entries),
        }[choices & 3]
        yield bytes([choices]) + SEPARATOR.join([_DATA.read_bytes(), *parts])
