"""The same pipelines on TensorFlow and on tfcompat: specs, lengths, elements and errors agree."""

import gzip

import numpy as np
import pytest

import tfcompat

tensorflow = pytest.importorskip("tensorflow")

# Each is an expression over the names in `scope`. `bad` counts to 8, and fails at 3.
PIPELINES = """
R(2, 20, 3)
R(5, -5, -2, output_type=tf.float32)
R(1, 2, 0)
R()
D.counter(3, -2).take(4)
D.from_tensors(([1, 2], {"b": "x", "a": 1.5}))
D.from_tensor_slices(([1, 2], [[3], [4]])).batch(2)
D.from_tensor_slices([(1, 2), (3, 4)])
D.from_tensor_slices(np.zeros((0, 2)))
D.from_tensor_slices(1)
D.from_tensor_slices(([1], [1, 2]))
D.from_tensor_slices([R(2), R(3)]).flat_map(lambda d: d)
D.from_tensor_slices(ragged)
D.from_tensor_slices(ragged).batch(2)
D.from_tensor_slices(ragged).batch(2).unbatch()
D.from_tensor_slices(ragged).map(lambda x: x).padded_batch(2)
D.from_tensor_slices(ragged).padded_batch(2)
D.from_tensors(ragged).repeat(3).batch(2).map(lambda x: x * 2)
D.from_tensor_slices(sparse)
D.from_tensor_slices(sparse).batch(2).unbatch().map(tf.sparse.to_dense)
D.from_tensors(sparse).repeat(3).batch(2)
D.from_generator(lambda: [1, [2], "a", 3], output_signature=tf.TensorSpec([], tf.int32))
D.from_generator(lambda n: ((i, "a") for i in range(n)), (tf.int64, tf.string), args=[2])
D.from_generator(lambda: (1 // i for i in (1, 0, 1)), tf.int32)
D.from_generator(lambda: [{"a": [1, 2]}], {"a": tf.float32}, {"a": [None]})
D.from_generator(lambda: [1], tf.int32).padded_batch(2)
D.from_generator(lambda: [ragged], output_signature=tf.RaggedTensorSpec([3, None], tf.int32))
D.from_generator(lambda: [sparse] * 2, output_signature=tf.SparseTensorSpec([3, 2], "int32"))
D.from_generator(lambda: [1.5, np.float64(2), True], tf.int32)
D.from_generator(lambda: [("é", [b"a"]), ("b", [])], (tf.string, tf.string))
D.from_tensor_slices(["1,a", "2,b c"]).map(lambda s: tf.strings.split(s, ",")).batch(2)
D.from_tensor_slices(["1", "2", "x", "4"]).map(tf.strings.to_number)
R(9).map(lambda x: tf.strings.join(["n", tf.strings.as_string(x)])).batch(4)
R(9).map(lambda x: tf.one_hot(x % 3, 3)).batch(4)
R(9).map(lambda x: tf.cond(x > 4, lambda: x * 2, lambda: -x)).batch(4)
R(9).map(lambda x: tf.gather(tf.constant([5, 6, 7]), x % 4))
R(9).rebatch(2)
R(9).batch(4).rebatch(3)
R(3).flat_map(lambda n: D.from_generator(range, tf.int64, [], args=[n]))
D.list_files(folder + "/*.rec", shuffle=False)
D.list_files([folder + "/b.rec", folder + "/a.*"], shuffle=False)
D.list_files(folder + "/nothing*")
D.zip(R(3), {"a": R(4), "b": R(9).batch(2)})
D.zip([R(1), R(2)])
R(3).map(lambda x: [x, x])
R(3).map(lambda x: {"a": [x, x], "b": None, "c": ([1, 2], "s")}).batch(2)
R(3).map(lambda x: None)
R(3).map(lambda x, y: x)
R(3).filter(lambda x: x)
R(40).filter(lambda x: x % 3 == 0).batch(5, drop_remainder=True)
R(40).take_while(lambda x: x < 25).skip(20)
R(3).map(lambda x: tf.py_function(lambda y: y.numpy() * 2, [x], tf.int64))
R(3).map(lambda x: tf.py_function(lambda y: 1.0, [x], [tf.float32]))
R(3).map(lambda x: tf.py_function(lambda y: 1 / 0, [x], tf.int32))
R(3).map(lambda x: tf.numpy_function(lambda y: (y + 1, b"a"), [x], [tf.int64, tf.string]))
R(3).map(lambda x: tf.numpy_function(lambda y: int("a"), [x], tf.int32))
R(3).map(lambda x: tf.numpy_function(lambda y: 1.0, [x], tf.float32))
R(3).map(tf.function(lambda x: (x + 1, 2)))
R(4).flat_map(lambda x: R(x).map(lambda y: y + 10 * x).batch(2))
R(4).flat_map(lambda x: D.from_tensors(x).repeat(x))
R(3).flat_map(lambda x: R(2).flat_map(lambda y: R(2).map(lambda z: (x, y, z))))
R(6).interleave(lambda x: R(x % 4).map(lambda y: y + 10 * x), 3, 2)
R(7).interleave(lambda x: R(100 * x, 100 * x + (x * 7) % 11), 3, 2, 2)
R(7).interleave(lambda x: R(100 * x, 100 * x + (x * 7) % 11), 4)
R(6).interleave(lambda x: R(10 * x, 10 * x + 2))
R(6).interleave(lambda x: R(10 * x, 10 * x + 2), num_parallel_calls=tf.data.AUTOTUNE)
R(3).interleave(lambda x: bad.take(5).map(lambda y: y + 10 * x), 2)
R(3).interleave(lambda x: bad.take(5).map(lambda y: y + 10 * x), 2, 2, 2)
R(5).scan(np.int64(0), lambda total, x: (total + x, total))
D.from_tensors(R(5).reduce(np.int64(0), lambda total, x: total + x))
D.from_tensors(R(3).reduce(np.zeros(0, np.int64), lambda s, x: tf.concat([s, [x]], 0)))
R(4).map(lambda x: R(x).reduce(x, lambda total, y: total + y))
D.from_tensors(R(3).batch(3).get_single_element())
R(3).get_single_element()
R(0).get_single_element()
R(3).map(lambda x: tf.range(x)).batch(2)
R(5).map(lambda x: tf.range(x)).padded_batch(2, padding_values=np.int64(-1))
R(4).map(lambda x: tf.range(x)).padded_batch(2, [2])
R(3).map(lambda x: {"a": tf.fill([x, 2], "s"), "b": x}).padded_batch(2, {"a": [-1, 3], "b": []})
R(3).padded_batch(2, padding_values=1.5)
R(3).padded_batch(2, [None])
R(3).map(lambda x: (x, tf.range(x), tf.zeros([2, x]), tf.zeros([x, 2]))).ragged_batch(2)
R(4).batch(2, True).unbatch()
R(3).unbatch()
R(3).batch(0)
R(3).batch(2, True).concatenate(R(3).batch(3, True))
R(3).concatenate(D.from_tensors(1))
R(7).window(3, 2, 2).flat_map(lambda w: w.batch(3))
R(9).window(2, 4, 1, True).flat_map(lambda w: w.batch(3))
D.zip(R(5), R(9)).window(2).flat_map(lambda a, b: D.zip(a, b).batch(2))
R(10).group_by_window(lambda x: x % 3, lambda key, w: w.batch(5), 2)
R(1, 9).map(tf.range).bucket_by_sequence_length(tf.size, [3, 6], [2, 2, 2])
R(1, 6).map(tf.range).bucket_by_sequence_length(tf.size, [3, 7], [2] * 3, None, None, True)
D.choose_from_datasets([R(2), R(5, 9)], R(2).repeat())
D.from_tensor_slices([1, 2, 1, 3]).unique()
R(10).shard(3, 1).enumerate(5)
R(3).shard(2, 2)
R(3).shuffle(0)
R(3).shuffle(1).repeat(2).cache().prefetch(2)
R(0).repeat()
R(3).repeat().take(7).skip(-1)
R(3).take(-1)
R(3).take(1.5)
R(3).filter(lambda x: x > 5).repeat()
R(3).apply(tf.data.experimental.assert_cardinality(3))
bad
bad.batch(2)
bad.batch(3).ignore_errors()
bad.padded_batch(3).apply(tf.data.experimental.ignore_errors())
bad.take(5)
bad.skip(2)
bad.shard(2, 1)
bad.enumerate()
D.zip(bad, R(8))
bad.shuffle(1)
bad.ignore_errors().cache().repeat(2)
bad.prefetch(2)
records(["a.rec", "b.rec"]).batch(4)
records([])
records(["cut.rec", "b.rec"])
records(["cut.rec", "b.rec"]).batch(3).ignore_errors()
records(["b.rec", "a.rec", "b.rec", "a.rec", "b.rec"], num_parallel_reads=2)
records(["b.rec", "a.rec", "a.rec", "b.rec", "a.rec"], num_parallel_reads=3)
records(["b.rec", "a.rec", "b.rec"], num_parallel_reads=tf.data.AUTOTUNE)
tf.data.TFRecordDataset(D.list_files(folder + "/?.rec", shuffle=False))
tf.data.TFRecordDataset(1)
tf.data.TextLineDataset(folder + "/text")
tf.data.TextLineDataset(folder + "/text.gz", "GZIP")
tf.data.FixedLengthRecordDataset(folder + "/text", 2, 2, 1)
tf.data.FixedLengthRecordDataset(folder + "/text.gz", 2, 1, 1, compression_type="GZIP")
parsed(id=io.FixedLenFeature([], tf.int64), ids=io.VarLenFeature(tf.int64)).batch(4)
parsed(ids=io.RaggedFeature(tf.int64)).batch(4)
parsed(ids=io.FixedLenSequenceFeature([], tf.int64, True)).padded_batch(4)
parsed(ids=io.FixedLenFeature([2], tf.int64, [7, 7])).batch(2)
parsed(ids=io.VarLenFeature(tf.int64)).map(lambda e: tf.sparse.to_dense(e["ids"])).ragged_batch(4)
parsed(t=io.FixedLenFeature([], tf.string)).map(lambda e: io.parse_tensor(e["t"], "int32")).batch(4)
""".strip().splitlines()

# TensorFlow needs the source of a function that branches, so these cannot be text.
BRANCHING = [
    lambda tf: tf.data.Dataset.range(6).map(lambda x: x if x % 2 == 0 else -x),
    lambda tf: tf.data.Dataset.range(6).map(lambda x: tf.zeros([2]) if x > 2 else tf.ones([3])),
    lambda tf: tf.data.Dataset.range(9).filter(lambda x: x > 1 and x < 5),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("datasets")
    for name, numbers in ("a.rec", range(7)), ("b.rec", range(7, 9)):
        with tfcompat.io.TFRecordWriter(folder / name) as writer:
            for number in numbers:
                example = tfcompat.train.Example()
                feature = example.features.feature
                feature["id"].int64_list.value.append(number)
                feature["ids"].int64_list.value.extend(range(number % 3))
                tensor = tfcompat.io.serialize_tensor([number, 1])
                feature["t"].bytes_list.value.append(tensor.numpy())
                writer.write(example.SerializeToString())
    (folder / "cut.rec").write_bytes((folder / "a.rec").read_bytes()[:-2])
    (folder / "text").write_bytes(text := b"a\r\nb\rc\n\nd")
    (folder / "text.gz").write_bytes(gzip.compress(text))
    return str(folder)


def scope(tf, folder):
    def records(names, **options):
        return tf.data.TFRecordDataset([f"{folder}/{name}" for name in names], **options)

    def parsed(**features):
        return records(["a.rec", "b.rec"]).map(lambda r: tf.io.parse_single_example(r, features))

    return {
        "tf": tf,
        "io": tf.io,
        "np": np,
        "D": tf.data.Dataset,
        "R": tf.data.Dataset.range,
        "bad": tf.data.Dataset.range(8).map(lambda x: x + 0 * (1 // (x - 3))),
        "ragged": tf.ragged.constant([[1], [], [2, 3]]),
        "sparse": tf.sparse.from_dense([[1, 0], [0, 0], [2, 3]]),
        "folder": folder,
        "records": records,
        "parsed": parsed,
    }


def plain(value):
    if hasattr(value, "dense_shape"):
        return [plain(value.indices), plain(value.values), plain(value.dense_shape)]
    if hasattr(value, "to_list"):
        return value.to_list(), value.ragged_rank
    return None if value is None else (np.asarray(value).tolist(), str(value.shape))


def observe(tf, folder, pipeline):
    try:
        dataset = pipeline(tf) if callable(pipeline) else eval(pipeline, scope(tf, folder))
    except Exception as error:
        return type(error).__name__
    seen, iterator = [repr(dataset.element_spec), int(dataset.cardinality())], iter(dataset)
    for _ in range(60):
        try:
            seen.append(tf.nest.map_structure(plain, next(iterator)))
        except StopIteration:
            break
        except tf.errors.OpError as error:
            seen.append(type(error).__name__)
    return seen


@pytest.mark.parametrize("pipeline", PIPELINES + BRANCHING)
def test_pipeline_matches_tensorflow(folder, pipeline):
    assert observe(tfcompat, folder, pipeline) == observe(tensorflow, folder, pipeline)


@pytest.mark.parametrize("compression", [None, "GZIP", "SNAPPY"])
@pytest.mark.parametrize("pair", [(tensorflow, tfcompat), (tfcompat, tensorflow)])
def test_each_loads_what_the_other_saved(tmp_path, compression, pair):
    def make(tf):
        def element(x):
            ragged = tf.RaggedTensor.from_row_lengths(tf.range(x), [x, 0])
            sparse = tf.SparseTensor([[x]], [1.5], [9])
            return {"x": x, "rest": (ragged, sparse, None, tf.fill([50_000], "text"))}

        return tf.data.Dataset.range(4).map(element)

    def shown(dataset):
        return [repr(sorted(each.items())) for each in dataset.as_numpy_iterator()]

    writer, reader = pair
    make(writer).save(str(tmp_path), compression, lambda element: element["x"] // 2)
    loaded = reader.data.Dataset.load(
        str(tmp_path), None, compression, lambda shards: shards.flat_map(lambda shard: shard)
    )
    assert loaded.element_spec == make(reader).element_spec and len(loaded) == 4
    assert shown(loaded) == shown(make(reader))
