"""Example and SequenceExample. An input is records, between separators."""

import zlib

import numpy as np
from tfcompat_conformance.wire import field, tag, varint

import tfcompat as tf
from targets._compare import backends_agree, comparable, fenced, kernels_agree, plain
from tfcompat.plugin import Rejected

COVERS = ("tfcompat_numpy/_examples.py", "_ops/parsing/columns.py", "example.c", "glue_examples.c")
SEPARATOR = b"\xfe\xfd\xfc"
# The C parser treats keys of under four, up to eight and more bytes differently.
FEATURES = ((b"s", 1), (b"floats", 2), (b"a key of some length", 3), (b"", 3), (b"int", 3))
_DTYPES = {1: tf.string, 2: tf.float32, 3: tf.int64}
_NAMED = {key.decode(): _DTYPES[kind] for key, kind in FEATURES if key}


def _specs(make):
    return {key: make(dtype) for key, dtype in _NAMED.items()}


_SPARSE, _RAGGED = _specs(tf.io.VarLenFeature), _specs(tf.io.RaggedFeature)
_FIXED = _specs(lambda d: tf.io.FixedLenFeature([1], d, [b"" if d is tf.string else 0]))
_PADDED = _specs(lambda d: tf.io.FixedLenSequenceFeature([], d, allow_missing=True))
_CALLS = [
    *[(tf.io.parse_example, specs) for specs in (_SPARSE, _RAGGED, _FIXED, _PADDED)],
    (tf.io.parse_sequence_example, _FIXED, _PADDED),
    (tf.io.parse_sequence_example, _SPARSE, _SPARSE),
    (tf.io.parse_sequence_example, _RAGGED, _RAGGED),
]


def _parse(records, function, *specs):
    try:
        parsed = function(records, *specs)
    except tf.errors.InvalidArgumentError as error:
        return error.message
    return plain([part.numpy() for part in tf.nest.flatten(parsed, expand_composites=True)])


def check(data):
    records = data.split(SEPARATOR)
    guarded = [fenced(record) for record in records]
    outcomes = [
        kernels_agree(hook, guarded, FEATURES) for hook in ("parse_examples", "parse_feature_lists")
    ]
    spans = [(record, np.int64([[0, len(record)]])) for record in guarded]
    spanned = kernels_agree("parse_example_spans", spans, FEATURES)
    assert comparable(spanned) == comparable(outcomes[0])
    draw = zlib.crc32(data) % (12 * len(_CALLS))
    if draw < len(_CALLS):  # The public functions are slow, so they see a share of the inputs.
        backends_agree(_parse, records, *_CALLS[draw])
    return not any(isinstance(outcome, Rejected) for outcome in outcomes)


def _feature(rng, kind):
    count = rng.choice([0, 1, 1, 1, 2, 5, 20])
    if kind == 1:
        return field(1, b"".join(field(1, rng.randbytes(3)) for _ in range(count)))
    bits = rng.choice([7, 21, 64])
    items = [rng.randbytes(4) if kind == 2 else varint(rng.getrandbits(bits)) for _ in range(count)]
    unpacked = b"".join(tag(1, 5 if kind == 2 else 0) + item for item in items)
    return rng.choice([b"", field(kind, unpacked), *[field(kind, field(1, b"".join(items)))] * 4])


def _steps(rng, kind):
    return b"".join(field(1, _feature(rng, kind)) for _ in range(rng.randrange(3)))


def _map(rng, value):
    chosen = rng.sample([*FEATURES, (b"unwanted", 1)], rng.randrange(4))
    entries = (rng.sample([field(1, key), field(2, value(rng, kind))], 2) for key, kind in chosen)
    return b"".join(field(1, b"".join(entry)) for entry in entries)


def seeds(rng):
    for _ in range(120):
        count = rng.choice([1, 1, 2, 3])
        records = [
            field(1, _map(rng, _feature)) + field(2, _map(rng, _steps)) for _ in range(count)
        ]
        yield SEPARATOR.join(records)
