import collections
import gc
import gzip
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tfcompat as tf

Dataset = tf.data.Dataset
Range = Dataset.range


def outcomes(dataset):
    """The elements as lists, and the names of the errors between them."""
    found, iterator = [], dataset.as_numpy_iterator()
    while True:
        try:
            found.append(tf.nest.map_structure(lambda x: np.asarray(x).tolist(), next(iterator)))
        except StopIteration:
            return found
        except tf.errors.OpError as error:
            found.append(type(error).__name__)


def failing():
    return Range(8).map(lambda x: x + 0 * (1 // (x - 3)))


BAD = "InvalidArgumentError"


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: Range(5, -5, -4), [5, 1, -3]),
        (
            lambda: Dataset.zip({"a": Range(2), "b": Dataset.counter(7)}),
            [{"a": 0, "b": 7}, {"a": 1, "b": 8}],
        ),
        (
            lambda: Range(4).flat_map(lambda x: Range(x).map(lambda y: y + 10 * x)),
            [10, 20, 21, 30, 31, 32],
        ),
        (
            lambda: Range(5).map(tf.range).padded_batch(3),
            [[[0, 0], [0, 0], [0, 1]], [[0, 1, 2, 0], [0, 1, 2, 3]]],
        ),
        (
            lambda: Range(7).window(3, 2, 2).flat_map(lambda w: w.batch(3)),
            [[0, 2, 4], [2, 4, 6], [4, 6], [6]],
        ),
        (lambda: Range(4).scan(np.int64(0), lambda total, x: (total + x, total)), [0, 0, 1, 3]),
        (
            lambda: Range(5).group_by_window(lambda x: x % 2, lambda _, w: w.batch(9), 2),
            [[0, 2], [1, 3], [4]],
        ),
        (lambda: Range(50).take_while(lambda x: x < 25).skip(23), [23, 24]),
        (lambda: Range(0).repeat(), []),
        (failing, [0, 1, 2, BAD, 4, 5, 6, 7]),
        (lambda: failing().batch(3), [[0, 1, 2], BAD, [6, 7]]),
        (lambda: failing().padded_batch(3).ignore_errors(), [[0, 1, 2], [4, 5, 6], [7]]),
        (lambda: failing().shard(2, 1).prefetch(1), [1, BAD, 4, 6]),
        (lambda: failing().enumerate().skip(3).take(1), [BAD, (4, 4)]),
        (lambda: Range(3).map(tf.range).batch(2), [BAD, [[0, 1]]]),
        (
            lambda: Dataset.from_generator(lambda: (1 // i for i in (1, 0)), tf.int32),
            [1, "UnknownError"],
        ),
        (
            lambda: Range(3).apply(tf.data.experimental.assert_cardinality(2)),
            [0, 1, "FailedPreconditionError"],
        ),
    ],
)
def test_elements(make, expected):
    assert outcomes(make()) == expected


def interleaved(lengths, cycle, block):
    pending = collections.deque(iter(range(100 * i, 100 * i + n)) for i, n in enumerate(lengths))
    slots = [None] * cycle
    while pending or any(slots):
        for index in range(cycle):
            slots[index] = slots[index] or (pending.popleft() if pending else None)
            taken = [x for _, x in zip(range(block), slots[index] or (), strict=False)]
            yield from taken
            if len(taken) < block:
                slots[index] = None


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 30), min_size=1, max_size=7), st.integers(1, 4), st.integers(1, 4))
def test_interleave_order(lengths, cycle, block):
    source = Dataset.from_tensor_slices(np.array(lengths)).enumerate()
    dataset = source.interleave(lambda i, n: Range(100 * i, 100 * i + n), cycle, block)
    assert outcomes(dataset) == list(interleaved(lengths, cycle, block))


def test_spec_and_cardinality():
    dataset = Range(10).map(lambda x: {"x": [x, x], "none": None}).batch(4, drop_remainder=True)
    assert repr(dataset) == (
        "<_BatchDataset element_spec={'x': TensorSpec(shape=(4, 2), dtype=tf.int64, name=None), "
        "'none': NoneTensorSpec()}>"
    )
    assert (len(dataset), len(dataset.unbatch()), len(Range(10).shard(3, 1))) == (2, 8, 3)
    assert dataset.repeat().cardinality() == tf.data.INFINITE_CARDINALITY
    with pytest.raises(TypeError, match="unknown"):
        len(Range(3).filter(lambda x: x > 1))


def test_sparse_and_ragged_elements_survive_batching():
    rows = [[[1], []], [], [[2, 3], [4], [5]]]
    ragged = Dataset.from_tensor_slices(tf.ragged.constant(rows))
    assert [batch.to_list() for batch in ragged.batch(2)] == [rows[:2], rows[2:]]
    assert [row.to_list() for row in ragged.batch(2).unbatch()] == rows
    dense = [[1, 0], [0, 0], [2, 3]]
    sparse = Dataset.from_tensor_slices(tf.sparse.from_dense(dense))
    assert outcomes(sparse.batch(2).unbatch().map(tf.sparse.to_dense)) == dense


def test_map_traces_once():
    calls = []
    dataset = Range(3).flat_map(lambda x: Range(3).map(lambda y: calls.append(y) or x + y))
    assert len(outcomes(dataset)) == 9
    assert len(calls) == 1


def test_functions_that_branch_run_on_each_element():
    def triangle(n):
        total = tf.constant(0, tf.int64)
        for i in tf.range(n + 1):
            total += i
        return total

    signed = Range(4).map(lambda x: tf.fill([2], x) if x % 2 == 0 else tf.fill([2], -x))
    assert signed.element_spec == tf.TensorSpec([2], tf.int64)
    assert outcomes(signed) == [[0, 0], [-1, -1], [2, 2], [-3, -3]]
    assert outcomes(Range(4).map(triangle).batch(4)) == [[0, 1, 3, 6]]
    assert outcomes(Range(4).map(lambda x: 0 if x < 2 else x)) == [0, 0, 2, 3]
    closure = Range(3).flat_map(lambda x: Range(3).filter(lambda y: y > 0 and y != x))
    assert outcomes(closure) == [1, 2, 2, 1]


def test_effects_happen_once_and_only_when_asked_for():
    seen, counter = [], tf.Variable(0)

    def note(x):
        counter.assign_add(1)
        tf.numpy_function(lambda x: seen.append(int(x)), [x], [])
        return x

    assert outcomes(Range(100).map(note).take(3)) == [0, 1, 2]
    assert (seen, counter.numpy()) == ([0, 1, 2], 3)


def test_shuffle():
    def order(dataset):
        return [int(x) for x in dataset]

    seeded = Range(3000).shuffle(100, seed=1)
    first, second = order(seeded), order(seeded)
    assert sorted(first) == sorted(second) == list(range(3000))
    assert first != second
    assert all(value < place + 100 for place, value in enumerate(first))
    one_by_one = Dataset.from_generator(lambda: range(3000), tf.int64, [])
    assert order(one_by_one.shuffle(100, seed=1)) == first
    fixed = order(Range(50).shuffle(50, reshuffle_each_iteration=False).repeat(2))
    assert fixed[:50] == fixed[50:] != list(range(50))


def test_the_global_seed_repeats_shuffles_and_tells_them_apart():
    def orders():
        tf.random.set_seed(5)
        return [outcomes(Range(30).shuffle(30)) for _ in range(2)]

    try:
        first, again = orders(), orders()
    finally:
        tf.random.set_seed(None)
    assert first == again
    assert first[0] != first[1]


def test_random_ops_draw_for_each_element():
    draws = outcomes(Range(20).map(lambda x: tf.random.uniform([], seed=1)).repeat(2))
    assert len(set(draws)) == 40


def test_threads_may_share_an_iterator():
    iterator, found = iter(Dataset.zip(Range(5000), Range(5000))), []
    threads = [threading.Thread(target=found.extend, args=[iterator]) for _ in range(3)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    sys.setswitchinterval(interval)
    assert sorted((int(a), int(b)) for a, b in found) == [(i, i) for i in range(5000)]


def test_cache_is_filled_by_a_whole_pass_only():
    passes = []
    dataset = Dataset.from_generator(lambda: passes.append(1) or range(3), tf.int32).cache()
    next(iter(dataset))
    assert outcomes(dataset.repeat(3)) == [0, 1, 2] * 3
    assert len(passes) == 2


def test_numpy_elements_are_the_callers_own():
    for dataset in Range(4).batch(2).cache(), Dataset.from_tensor_slices([[0, 1], [2, 3]]):
        for batch in dataset.as_numpy_iterator():
            batch[:] = -1
        assert outcomes(dataset) == [[0, 1], [2, 3]]
    for first, second in Range(4).batch(2).map(lambda x: (x, x)).as_numpy_iterator():
        assert not np.shares_memory(first, second)


def test_text_and_fixed_length_files(tmp_path):
    (tmp_path / "text").write_bytes(b"a\r\n" + b"b" * 600_000 + b"\n\nend")
    (tmp_path / "fixed").write_bytes(gzip.compress(b"HHabcdF"))
    lines = tf.data.TextLineDataset(tmp_path / "text")
    assert list(lines.as_numpy_iterator()) == [b"a", b"b" * 600_000, b"", b"end"]
    fixed = tf.data.FixedLengthRecordDataset(tmp_path / "fixed", 2, 2, 1, compression_type="GZIP")
    assert outcomes(fixed) == [b"ab", b"cd"]
    assert outcomes(tf.data.FixedLengthRecordDataset(tmp_path / "text", 5)) == [BAD]


def test_a_bad_file_costs_only_its_rest(tmp_path):
    with tf.io.TFRecordWriter(tmp_path / "whole") as writer:
        for record in b"a", b"b":
            writer.write(record)
    (tmp_path / "cut").write_bytes((tmp_path / "whole").read_bytes()[:-1])
    dataset = tf.data.TFRecordDataset([tmp_path / name for name in ("cut", "absent", "whole")])
    assert outcomes(dataset) == [b"a", "DataLossError", "NotFoundError", b"a", b"b"]


def test_memory_is_bounded_when_a_map_inflates_its_elements():
    dataset = Range(300).map(lambda x: tf.fill([1 << 17], x)).shuffle(4)  # 1 MiB each
    tracemalloc.start()
    assert sum(1 for _ in dataset) == 300
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 << 20


def test_a_traced_lambda_can_be_pickled():
    dataset = Range(3).flat_map(lambda x: Range(2).map(lambda y: y + 10 * x)).batch(6)
    assert outcomes(pickle.loads(pickle.dumps(dataset))) == outcomes(dataset)


def test_iterators():
    iterator = iter(Range(2))
    assert iterator.get_next() == 0
    assert iterator.get_next_as_optional().get_value() == 1
    assert not iterator.get_next_as_optional().has_value()
    with pytest.raises(tf.errors.OutOfRangeError):
        iterator.get_next()


def test_iterators_in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        limit = tf.compat.v1.placeholder(tf.int64, [])
        one_shot = tf.compat.v1.data.make_one_shot_iterator(Range(3).batch(2)).get_next()
        assert one_shot.shape.as_list() == [None]
        assert [session.run(one_shot).tolist() for _ in range(2)] == [[0, 1], [2]]
        with pytest.raises(tf.errors.OutOfRangeError):
            session.run(one_shot)
        fed = tf.compat.v1.data.make_initializable_iterator(Range(limit).map(lambda x: x * limit))
        element = fed.get_next()
        with pytest.raises(tf.errors.FailedPreconditionError):
            session.run(element)
        for size in 2, 3:
            session.run(fed.initializer, {limit: size})
            assert [session.run(element) for _ in range(2)] == [0, size]


def test_options():
    options = tf.data.Options()
    options.experimental_deterministic = False
    options.threading.private_threadpool_size = 3
    merged = Range(1).with_options(options).batch(1).options()
    assert (merged.deterministic, merged.threading.private_threadpool_size) == (False, 3)
    with pytest.raises(AttributeError, match="determinstic"):
        options.determinstic = True


def test_a_save_cannot_be_resumed(tmp_path):
    with pytest.raises(NotImplementedError, match="checkpoint_args"):
        tf.data.Dataset.range(1).save(tmp_path, checkpoint_args={"max_to_keep": 1})


def test_a_missing_ray_names_the_package():
    code = "import sys, tfcompat; sys.modules['ray'] = None; tfcompat.data.ray"
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'ray[data]'" in failed.stderr


def slow_map(function):
    def slow(x):
        time.sleep(0.002)
        return function(x)

    return Range(20).map(lambda x: tf.numpy_function(slow, [x], tf.int64), num_parallel_calls=3)


def test_threads_keep_the_order_and_the_backend():
    seen = set()

    def note(x):
        seen.add((threading.get_ident(), tf.backends.current()))
        return x

    with tf.backends.use("numpy"):
        assert outcomes(slow_map(note).prefetch(2)) == list(range(20))
    assert len(seen) > 2
    assert {backend for _, backend in seen} == {"numpy"}


def test_threads_end_with_their_iterator():
    before = set(threading.enumerate())
    iterator = iter(slow_map(lambda x: x).repeat().prefetch(2))
    for _ in range(6):
        next(iterator)
    started = set(threading.enumerate()) - before
    gc.disable()  # Dropping it must be enough.
    try:
        del iterator
        for thread in started:
            thread.join(10)
    finally:
        gc.enable()
    assert len(started) == 4
    assert not any(thread.is_alive() for thread in started)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_anew_and_never_hangs():
    dataset = Range(40).batch(2).prefetch(2)
    started = iter(dataset)
    next(started)
    if not (child := os.fork()):
        try:
            signal.alarm(20)
            assert len(list(dataset)) == 20
            next(started)
        except tf.errors.FailedPreconditionError:
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert len(list(started)) == 19


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_a_wait_for_a_thread():
    release = threading.Event()

    def stuck():
        time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        release.wait(20)
        yield 1

    iterator = iter(Dataset.from_generator(stuck, tf.int32).prefetch(1))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        next(iterator)
    signal.signal(signal.SIGINT, before)
    release.set()
    with pytest.raises(tf.errors.FailedPreconditionError):  # not a silent end
        next(iterator)


def test_a_dataset_is_written_as_records(tmp_path):
    writer = tf.data.experimental.TFRecordWriter(tmp_path / "a", "GZIP")
    writer.write(Range(3).map(tf.as_string))
    with pytest.raises(TypeError, match="scalar strings"):
        writer.write(Range(3))
    records = tf.data.TFRecordDataset(tmp_path / "a", "GZIP")
    assert list(records.as_numpy_iterator()) == [b"0", b"1", b"2"]


@pytest.mark.parametrize("block", [1, 4, 30])
@pytest.mark.parametrize(("size", "shift", "stride"), [(3, 1, 1), (2, 9, 1), (3, 2, 3), (7, 7, 1)])
@pytest.mark.parametrize("drop", [False, True])
def test_windows_do_not_depend_on_the_blocks(block, size, shift, stride, drop):
    windows = Range(23).batch(block).unbatch().window(size, shift, stride, drop)
    expected = [list(range(start, 23, stride))[:size] for start in range(0, 23, shift)]
    found = outcomes(windows.flat_map(lambda window: window.batch(size)))
    assert found == [each for each in expected if len(each) == size or not drop]


def test_one_element_repeats_any_number_of_times():
    one = Dataset.from_tensors("a")
    assert [len(outcomes(one.repeat(count))) for count in (0, 1, 2500)] == [0, 1, 2500]
    assert outcomes(one.repeat().skip(3000).take(1)) == [b"a"]


def test_a_fed_handle_chooses_the_iterator():
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        first, second = (Range(n, 9).map(lambda x: tf.sparse.from_dense([x])) for n in (1, 5))
        iterators = first.make_one_shot_iterator(), second.make_initializable_iterator()
        handle = v1.placeholder(tf.string, [])
        element = v1.data.Iterator.from_string_handle(
            handle, first.output_types, first.output_shapes, first.output_classes
        ).get_next()
        handles = session.run([each.string_handle() for each in iterators])
        session.run(iterators[1].initializer)
        found = [session.run(element, {handle: each}).values[0] for each in handles * 2]
        assert found == [1, 5, 2, 6]
        with pytest.raises(tf.errors.InvalidArgumentError, match="string_handle"):
            session.run(element, {handle: "other"})


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: tf.data.TFRecordDataset([]), "TFRecordDatasetV2"),
        (lambda: Dataset.from_tensor_slices([1]), "_TensorSliceDataset"),
        (lambda: Range(1).map(abs, 2), "_ParallelMapDataset"),
        (lambda: Range(1).flat_map(Range), "_FlatMapDataset"),
        (lambda: Range(1).cache(), "CacheDataset"),
    ],
)
def test_datasets_print_as_in_tensorflow(make, name):
    assert repr(make()).startswith(f"<{name} element_spec=")


def test_sizes_that_tensorflow_knows():
    assert Range(4).batch(np.float32(2), True).rebatch(1).element_spec.shape == [1]
    mixed = Dataset.sample_from_datasets([Range(1).repeat()] * 2)
    assert mixed.cardinality() == tf.data.INFINITE_CARDINALITY


def test_optionals_hold_a_value_or_none():
    experimental = tf.data.experimental
    iterator = iter(Range(1).apply(experimental.prefetch_to_device("/cpu:0")))
    assert [bool(experimental.get_next_as_optional(iterator).has_value()) for _ in "ab"] == [1, 0]
    assert experimental.Optional.from_value(3).get_value() == 3
    assert not experimental.Optional.empty(tf.TensorSpec([])).has_value()


def test_batches_give_their_memory_as_jax_pipelines_ask_for_it():
    array = next(iter(Range(3).batch(2)))._numpy()
    assert (array.tolist(), array.flags.writeable) == ([0, 1], False)


def test_rebatch_refuses_scalars_and_a_size_of_zero():
    with pytest.raises(ValueError, match="scalar"):
        Range(9).rebatch(2)
    with pytest.raises(tf.errors.InvalidArgumentError, match="greater than zero"):
        Range(9).batch(3, True).rebatch(0)


def test_rebatch_takes_several_sizes_in_turn():
    batches = tf.data.Dataset.range(9).batch(4).rebatch([3, 0, 2], drop_remainder=True)
    assert [len(batch) for batch in batches] == [3, 0, 2, 3, 0]


def test_sparse_batch():
    rows = tf.data.Dataset.range(3).map(tf.range)
    (batch,) = rows.sparse_batch(3, [4])
    assert batch.indices.numpy().tolist() == [[1, 0], [2, 0], [2, 1]]
    assert (batch.values.numpy().tolist(), batch.shape) == ([0, 0, 1], [3, 4])
    with pytest.raises(tf.errors.InvalidArgumentError, match="row shape"):
        list(rows.sparse_batch(3, [1]))


def test_an_element_by_index_and_padding_to_a_count():
    dataset = tf.data.Dataset.from_tensor_slices({"a": [4, 5]})
    padded = dataset.apply(tf.data.experimental.pad_to_cardinality(3))
    assert [tf.data.experimental.at(padded, i) for i in (1, 2)] == [
        {"a": 5, "valid": True},
        {"a": 0, "valid": False},
    ]
    with pytest.raises(tf.errors.OutOfRangeError):
        tf.data.experimental.at(padded, 3)


def test_a_dataset_may_be_given_a_subclass():
    class Chatty(tf.data.Dataset):
        def map(self, function, *, note):
            return super().map(function)

    dataset = tf.data.Dataset.range(3)
    dataset.__class__ = type("Mixed", (Chatty, type(dataset)), {})
    assert isinstance(dataset, Chatty) and list(dataset.map(abs, note="")) == [0, 1, 2]
    assert list(dataset.flat_map(tf.data.Dataset.range)) == [0, 0, 1]


def test_group_by_reducer_and_a_table_of_its_results():
    experimental = tf.data.experimental
    sums = experimental.Reducer(
        lambda key: (key, key * 0), lambda state, x: (state[0], state[1] + x), lambda *pair: pair
    )
    pairs = Range(7, 0, -1).apply(experimental.group_by_reducer(lambda x: x % 2, sums))
    assert list(pairs.as_numpy_iterator()) == [(0, 12), (1, 16)]
    table = tf.lookup.StaticHashTable(experimental.DatasetInitializer(pairs), -1)
    assert table.lookup(tf.constant([1, 2], tf.int64)).numpy().tolist() == [16, -1]


def test_a_subclass_may_pass_on_a_variant_tensor():
    from tfcompat.python.data.ops import dataset_ops

    from tfcompat.python.ops import gen_experimental_dataset_ops as generated

    class Pairs(dataset_ops.UnaryDataset):
        element_spec = property(lambda self: {"x": tf.TensorSpec([], tf.int64)._batch(None)})

        def __init__(self, dataset):
            given = dataset._variant_tensor, 2, 1, 1
            super().__init__(
                dataset, generated.sliding_window_dataset(*given, **self._flat_structure)
            )

    for pairs in Pairs(Range(3)), Range(3, 4).flat_map(lambda n: Pairs(Range(n))):
        assert [each["x"].numpy().tolist() for each in pairs] == [[0, 1], [1, 2]]
