"""Records and Examples, beside real TensorFlow."""

import random
import struct

import numpy as np
import pytest
import tensorflow
from google.protobuf.message import DecodeError
from tfcompat_conformance.wire import field, tag, varint

import tfcompat

KINDS = {"string": 1, "float32": 2, "int64": 3}
KEYS = {"s": "string", "f": "float32", "i": "int64", "a/long/key/of/é": "int64"}
ROUNDS = 150


@pytest.fixture(params=["c", "numpy"])
def backend(request):
    with tfcompat.backends.use(request.param):
        yield


def write(tf, path, records, options):
    with tf.io.TFRecordWriter(str(path), tf.io.TFRecordOptions(**options)) as writer:
        for record in records:
            writer.write(record)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression_type": "GZIP"},
        {"compression_type": "ZLIB"},
        {"compression_type": "GZIP", "compression_level": 1, "mem_level": 3, "flush_mode": 2},
        {"compression_type": "ZLIB", "window_bits": 10, "compression_strategy": 1},
    ],
    ids=str,
)
def test_each_reads_what_the_other_wrote(backend, tmp_path, options):
    rng = random.Random(0)
    sizes = [0, 1, 300_000, 40_000, 40_000, *range(0, 2000, 3)]
    records = [rng.randbytes(size) for size in sizes]
    kind = options.get("compression_type", "")
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    write(tfcompat, ours, records, options)
    write(tensorflow, theirs, records, options)
    assert list(tensorflow.data.TFRecordDataset(str(ours), kind).as_numpy_iterator()) == records
    assert list(tfcompat.compat.v1.io.tf_record_iterator(theirs, kind)) == records
    assert kind or ours.read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize("kind", ["", "GZIP", "ZLIB"])
def test_a_cut_file_ends_alike(backend, tmp_path, kind):
    def read(tf):
        found = []
        try:
            for record in tf.compat.v1.io.tf_record_iterator(str(path), kind):
                found.append(record)
        except tf.errors.DataLossError:
            found.append("DataLossError")
        return found

    path = tmp_path / "file"
    write(tensorflow, path, [b"first", b"", b"the third record"], {"compression_type": kind})
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        theirs = read(tensorflow)  # It overlooks a cut inside a header, or after a record.
        assert read(tfcompat) in (theirs, [*theirs, "DataLossError"]), size


def encode_feature(rng, dtype, count):
    if dtype == "string":
        body = b"".join(field(1, rng.randbytes(rng.choice([0, 3, 200]))) for _ in range(count))
        return field(1, body)
    if dtype == "float32":
        items, wire_type = [struct.pack("<f", rng.uniform(-9, 9)) for _ in range(count)], 5
    else:
        items, wire_type = [varint(rng.getrandbits(rng.randint(1, 64))) for _ in range(count)], 0
    if rng.random() < 0.2 or not count:
        return field(KINDS[dtype], b"".join(tag(1, wire_type) + item for item in items))
    return field(KINDS[dtype], field(1, b"".join(items)))


def random_feature(rng, dtype):
    if rng.random() < 0.03:
        return b""
    dtype = rng.choice(list(KINDS)) if rng.random() < 0.02 else dtype
    return encode_feature(rng, dtype, 2 if rng.random() < 0.85 else rng.choice([0, 1, 4, 40]))


def encode_map(number, items):
    return field(number, b"".join(field(1, field(1, k.encode()) + field(2, v)) for k, v in items))


def random_record(rng, sequence):
    def keys():
        return [(key, dtype) for key, dtype in KEYS.items() if rng.random() < 0.9]

    def steps(dtype):
        return b"".join(field(1, random_feature(rng, dtype)) for _ in range(rng.randrange(4)))

    record = encode_map(1, [(key, random_feature(rng, dtype)) for key, dtype in keys()])
    if sequence:
        record += encode_map(2, [(key, steps(dtype)) for key, dtype in keys()])
    return record


def random_features(tf, seed, place):
    rng, io = random.Random(seed), tf.io
    features = {}
    for key in rng.sample(list(KEYS), rng.randint(1, 3)):
        dtype = tf.as_dtype(KEYS[key])
        value = b"x" if KEYS[key] == "string" else 7
        shape = rng.choice([[2], [2], [1, 2]])
        ways = [io.VarLenFeature(dtype), io.RaggedFeature(dtype, row_splits_dtype=tf.int64)]
        ways.append(io.RaggedFeature(dtype))
        if place != "lists":
            ways += [
                io.FixedLenFeature(shape, dtype),
                io.FixedLenFeature(shape, dtype, [value] * 2),
            ]
        if place == "lists":
            ways += [io.FixedLenSequenceFeature(shape, dtype, allow) for allow in (False, True)]
        if place == "example":
            ways.append(io.FixedLenSequenceFeature(shape, dtype, True))
            ways.append(io.FixedLenSequenceFeature([], dtype, True, value))
        features[key] = rng.choice(ways)
    return features


def plain(value):
    if isinstance(value, dict):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if hasattr(value, "row_splits"):
        return "ragged", plain([value.values, value.row_splits])
    if hasattr(value, "dense_shape"):
        return "sparse", plain([value.indices, value.values, value.dense_shape])
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    return array.dtype, array.shape, array.tolist() if array.dtype == object else array.tobytes()


def outcome(tf, call):
    try:
        return plain(call(tf))
    except (tf.errors.InvalidArgumentError, UnicodeDecodeError):  # The second hides the first.
        return "refused"


def parser(seed, serialized, sequence):
    def parse(tf):
        if not sequence:
            return tf.io.parse_example(serialized(tf), random_features(tf, seed, "example"))
        context, lists = random_features(tf, seed, "context"), random_features(tf, ~seed, "lists")
        return tf.io.parse_sequence_example(serialized(tf), context, lists)

    return parse


@pytest.mark.parametrize("sequence", [False, True])
def test_random_records_parse_alike(backend, sequence):
    refusals = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        records = [random_record(rng, sequence) for _ in range(rng.randint(sequence, 3))]
        data = records[0] if len(records) == 1 and seed % 3 else records
        parse = parser(seed, lambda tf, data=data: tf.constant(data, tf.string), sequence)
        expected = outcome(tensorflow, parse)
        assert outcome(tfcompat, parse) == expected, seed
        refusals += expected == "refused"
    assert 0 < refusals < ROUNDS * 0.7


def is_canonical(record):
    """Whether protobuf reads the record, with nothing unknown, repeated or left over in it."""
    try:
        message = tensorflow.train.SequenceExample.FromString(record)
    except DecodeError:
        return False
    size = message.ByteSize()
    message.DiscardUnknownFields()
    return message.ByteSize() == size == len(record)


@pytest.mark.parametrize("sequence", [False, True])
def test_mutated_records_parse_alike(backend, sequence):
    """TensorFlow ignores what follows a packed run, damaged or not. Only there may we differ."""
    differences = 0
    for seed in range(2 * ROUNDS):
        rng = random.Random(seed)
        record = bytearray(random_record(rng, sequence))
        at = rng.randrange(min(len(record), rng.choice([40, 1000])))
        record[at : at + rng.choice([0, 1, 1, 1])] = rng.choice([b"", *[rng.randbytes(1)] * 4])
        parse = parser(seed, lambda tf, record=record: [bytes(record)], sequence)
        expected = outcome(tensorflow, parse)
        if outcome(tfcompat, parse) != expected:
            assert expected != "refused" and not is_canonical(bytes(record)), (seed, record.hex())
            differences += 1
    assert differences < ROUNDS / 20


PARTITIONS = {
    "RowSplits": [[0, 2, 2, 4], [0], [0, 2]],
    "RowLengths": [[2, 0, 2], [], [2]],
    "RowStarts": [[0, 2, 2], [], [0]],
    "RowLimits": [[2, 2, 4], [], [2]],
    "ValueRowIds": [[0, 0, 2, 2], [], [0, 0]],
}


def ints(values):
    return field(3, field(1, b"".join(map(varint, values))))


def run_everywhere(build):
    """`build(tf)` gives the same eagerly, and in each one's graphs on the other's session."""
    expected = plain(build(tensorflow))
    assert plain(build(tfcompat)) == expected
    with tensorflow.Graph().as_default():
        theirs = tensorflow.nest.flatten(build(tensorflow), expand_composites=True)
        values = tensorflow.compat.v1.Session().run(theirs)
    with tfcompat.Graph().as_default() as graph:
        ours = tfcompat.nest.flatten(build(tfcompat), expand_composites=True)
        assert plain(tfcompat.Session().run(ours)) == plain(values)
    with tensorflow.Graph().as_default():
        graph_def = tensorflow.compat.v1.GraphDef.FromString(
            graph.as_graph_def().SerializeToString()
        )
        tensorflow.import_graph_def(graph_def, name="")
        assert plain(tensorflow.compat.v1.Session().run([t.name for t in ours])) == plain(values)


@pytest.mark.parametrize("validate", [False, True])
@pytest.mark.parametrize("kind", PARTITIONS)
def test_partitions(kind, validate):
    rows = list(zip([range(8), [], range(4)], PARTITIONS[kind], strict=True))
    outer = [[1, 2], [], [1]]
    records = [
        encode_map(1, [("v", ints(v)), ("p", ints(p)), ("o", ints(o))])
        for (v, p), o in zip(rows, outer, strict=True)
    ]
    lists = zip("vp", zip(*rows, strict=True), strict=True)
    sequence = encode_map(2, [(k, b"".join(field(1, ints(s)) for s in v)) for k, v in lists])

    def build(tf):
        ragged = tf.io.RaggedFeature
        partition, pairs = getattr(ragged, kind)("p"), ragged.UniformRowLength(2)
        one = {"x": ragged(tf.int64, "v", [partition, pairs], validate=validate)}
        more = [ragged.UniformRowLength(1), ragged.RowLengths("o"), partition, pairs]
        two = {**one, "y": ragged(tf.int64, "v", more, validate=validate)}
        return (
            tf.io.parse_example(records, two),
            tf.io.parse_single_example(records[0], two),
            tf.io.parse_sequence_example([sequence, b"", sequence], None, one),
            tf.io.parse_single_sequence_example(sequence, None, one),
        )

    run_everywhere(build)


@pytest.mark.parametrize("already_sorted", [False, True])
def test_sparse_features(already_sorted):
    record = encode_map(1, [("i", ints([7, 2])), ("j", ints([0, 3])), ("v", ints([5, 6]))])

    def build(tf):
        features = {
            "one": tf.io.SparseFeature("i", "v", tf.int64, 10, already_sorted),
            "two": tf.io.SparseFeature(["j", "i"], "v", tf.int64, [4, 10], already_sorted),
            "v": tf.io.VarLenFeature(tf.int64),
        }
        return [tf.io.parse_example(data, features) for data in (record, [record, b"", record])]

    run_everywhere(build)


@pytest.mark.parametrize("shape", [[], [3], [None]], ids=str)
@pytest.mark.parametrize("sequence", [False, True])
def test_graphs_have_the_same_op_and_shapes(shape, sequence):
    def describe(tf, seed):
        with tf.Graph().as_default() as graph:
            parsed = parser(seed, lambda tf: tf.compat.v1.placeholder(tf.string, shape), sequence)(
                tf
            )
        (op,) = (op for op in graph.get_operations() if op.type.startswith("Parse"))
        attrs = {key: str(value) for key, value in op.node_def.attr.items()}
        shapes = [str(t.shape) for t in (*op.outputs, *tf.nest.flatten(parsed))]
        return op.name, attrs, shapes

    for seed in range(12):
        assert describe(tfcompat, seed) == describe(tensorflow, seed), seed


def test_the_ops_of_tensorflow_1():
    steps = field(1, ints([1, 2])) + field(1, ints([3, 4]))
    record = encode_map(1, [("a", ints([1, 2, 3])), ("b", ints([4]))])
    record += encode_map(2, [("c", steps), ("d", steps)])

    def build(tf):
        default, types = [tf.constant([9], tf.int64)], [tf.int64]
        flat = {"sparse_keys": ["a"], "dense_keys": ["b"], "dense_defaults": default}
        flat |= {"sparse_types": types, "dense_shapes": [[1]]}
        nested = {f"context_{key}": value for key, value in flat.items()}
        nested |= {"feature_list_sparse_keys": ["c"], "feature_list_dense_keys": ["d"]}
        nested |= {"feature_list_sparse_types": types, "feature_list_dense_types": types}
        nested |= {"feature_list_dense_shapes": [[2]]}
        nested |= {"feature_list_dense_missing_assumed_empty": ["d"]}
        counts = {
            f"N{part}_{kind}": 1
            for part in ("context", "feature_list")
            for kind in ("sparse", "dense")
        }
        ops, batch = tf.raw_ops, [record, b""]
        results = (
            ops.ParseExample(serialized=batch, names=[], **flat),
            ops.ParseSingleExample(serialized=record, num_sparse=1, **flat),
            ops.ParseSequenceExample(serialized=batch, debug_name=[], **nested, **counts),
            ops.ParseSingleSequenceExample(serialized=record, debug_name="name", **nested),
        )
        return list(map(list, results))

    run_everywhere(build)
