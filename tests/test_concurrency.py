"""Threads, worker processes and Ctrl-C, through the public interface."""

import gc
import glob
import inspect
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcompat as tf

FEATURES = {
    "id": tf.io.FixedLenFeature([], tf.int64),
    "tensor": tf.io.FixedLenFeature([], tf.string),
}


@pytest.fixture(params=["c", "numpy"])
def backend(request):
    if request.param == "c":
        pytest.importorskip("tfcompat_c", exc_type=ImportError)
    return request.param


def round_trip(backend, folder, seed):
    """Write, read and parse a file, so large that C lets go of the GIL and uses threads."""
    arrays = [np.random.default_rng(seed).random((side, 600)).T for side in (500, 1, 60)]
    path, kind = f"{folder}/{seed}", ["", "", "", "GZIP"][seed % 4]
    with tf.backends.use(backend):
        with tf.io.TFRecordWriter(path, tf.io.TFRecordOptions(kind, compression_level=0)) as writer:
            for array in arrays:
                example = tf.train.Example()
                example.features.feature["id"].int64_list.value.append(seed)
                serialized = tf.io.serialize_tensor(array).numpy()
                example.features.feature["tensor"].bytes_list.value.append(serialized)
                writer.write(example.SerializeToString())
        records = tf.data.TFRecordDataset(path, kind)
        parsed = records.map(lambda record: tf.io.parse_single_example(record, FEATURES))
        for row, array in zip(parsed.prefetch(2), arrays, strict=True):
            assert row["id"].numpy() == seed
            assert np.array_equal(tf.io.parse_tensor(row["tensor"], tf.float64).numpy(), array)
            with pytest.raises(tf.errors.InvalidArgumentError, match="Type mismatch"):
                tf.io.parse_tensor(row["tensor"], tf.int32)
        assert tf.backends.current() == backend


@pytest.fixture
def eager_switching():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def on_eight_threads(job):
    start = threading.Barrier(8)

    def together(index):
        start.wait()
        return job(index)

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(together, range(8)))


def test_eight_threads_keep_their_own_data_and_backend(backend, tmp_path, eager_switching):
    on_eight_threads(lambda index: round_trip([backend, "numpy"][index // 4], tmp_path, index))


def test_eight_threads_share_a_writer_and_an_iterator(backend, tmp_path, eager_switching):
    records = [b"%d" % number * (number % 50) + b"." for number in range(4000)]
    with tf.backends.use(backend), tf.io.TFRecordWriter(str(tmp_path / "file")) as writer:
        on_eight_threads(lambda index: list(map(writer.write, records[index::8])))
    with tf.backends.use(backend):
        iterator = tf.data.TFRecordDataset(str(tmp_path / "file")).as_numpy_iterator()
    shares = on_eight_threads(lambda _: list(iterator))
    assert sorted(record for share in shares for record in share) == sorted(records)


@pytest.mark.slow
def test_eight_threads_may_all_be_the_first_to_use_it(backend, run_python):
    script = """
        import threading, tfcompat as tf
        start, done = threading.Barrier(8), []
        jobs = [
            lambda: tf.io.parse_tensor(tf.io.serialize_tensor([1, 2]), tf.int32),
            lambda: tf.make_ndarray(tf.make_tensor_proto([1.0])),
            lambda: tf.io.parse_example([b""], {"a": tf.io.VarLenFeature(tf.int64)}),
            lambda: list(tf.data.Dataset.range(3).map(lambda x: x + 1)),
            lambda: tf.train.Example().SerializeToString(),
            lambda: tf.ragged.constant([[1], []]).to_tensor(),
            lambda: tf.compat.v1.Session(),
            lambda: tf.saved_model.build_signature_def(),
        ]
        threads = [
            threading.Thread(target=lambda job=job: (start.wait(), done.append(job())))
            for job in jobs
        ]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert len(done) == 8
    """
    for _ in range(3):
        done = run_python("-c", textwrap.dedent(script), TFCOMPAT_BACKEND=backend)
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_start_while_the_parent_is_busy(backend, tmp_path, method):
    round_trip(backend, tmp_path, 3)  # No fork is safe in the middle of an import.
    stop = threading.Event()

    def keep_busy():
        while not stop.is_set():
            round_trip(backend, tmp_path, 0)

    # A spawned worker could not import this module by its name.
    arguments = [(__file__, {"JOB": (backend, tmp_path, seed)}, "worker") for seed in (1, 2, 3)]
    context = multiprocessing.get_context(method)
    workers = [context.Process(target=runpy.run_path, args=each, daemon=True) for each in arguments]
    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            for worker in workers:
                worker.start()
        finally:
            stop.set()
        busy.result()
    for worker in workers:
        worker.join(60)
    assert [worker.exitcode for worker in workers] == [0, 0, 0]


ENDLESS = {
    "iterator": "(r for _ in itertools.count() for r in tf.io.tf_record_iterator('file'))",
    "compressed": "tf.data.TFRecordDataset('file.gz', 'GZIP').repeat()",
    "one step": "tf.data.TFRecordDataset('file').repeat().skip(2**60)",
    "threads": "tf.data.TFRecordDataset(['file'] * 2, num_parallel_reads=2).repeat()"
    ".map(tf.strings.length, num_parallel_calls=2).skip(2**60).prefetch(2)",
    "silent pipe": "tf.data.TFRecordDataset('pipe')",
    "silent pipe, prefetched": "tf.data.TFRecordDataset('pipe').prefetch(1)",
}


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX signals and pipes")
@pytest.mark.parametrize("source", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_ends_a_long_read(backend, tmp_path, source):
    for name, kind in ("file", ""), ("file.gz", "GZIP"):
        with tf.io.TFRecordWriter(str(tmp_path / name), kind) as writer:
            for size in [10] * 1000 + [1 << 20] * 8:
                writer.write(bytes(size))
    os.mkfifo(tmp_path / "pipe")
    script = f"""
        import itertools, os, signal, threading, tfcompat as tf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        held_open, source = os.open("pipe", os.O_RDWR), {source}
        count = lambda: sum(1 for _ in tf.data.TFRecordDataset("file").prefetch(1))
        count()
        try:
            threading.Timer(0.2, os.kill, (os.getpid(), {int(signal.SIGINT)})).start()
            for _ in source:
                pass
        except KeyboardInterrupt:
            print("then", count())
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        cwd=tmp_path,
        env=os.environ | {"TFCOMPAT_BACKEND": backend},
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "then 1008\n", "")


OPENED = {
    "iterator": lambda path: tf.io.tf_record_iterator(path, "GZIP"),
    "records": lambda path: iter(tf.data.TFRecordDataset(path, "GZIP").batch(2)),
    "lines": lambda path: iter(tf.data.TextLineDataset(path, "GZIP")),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("start", OPENED.values(), ids=OPENED)
def test_a_dropped_reader_closes_without_code_that_could_swallow_ctrl_c(tmp_path, start):
    """Python handles a signal in a function, or after a call, and a finalizer discards errors."""
    with tf.io.TFRecordWriter(path := str(tmp_path / "file"), "GZIP") as writer:
        for _ in range(9):
            writer.write(b"line\n")

    def is_open():
        return path in map(os.path.realpath, glob.glob("/proc/self/fd/*"))

    def note(frame, event, argument):
        if event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            called.append(frame.f_code.co_name)

    reader, called = start(path), []
    next(reader)
    assert is_open()
    gc.collect()
    sys.setprofile(note)
    del reader
    sys.setprofile(None)
    assert not called and not is_open()


if __name__ == "worker":
    round_trip(*globals()["JOB"])
