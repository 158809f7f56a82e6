"""Reading and parsing TFRecords beside tf.data, and peak memory as the file grows.

    python benchmarks/records.py [--tf-python PYTHON] [--megabytes 200 2000]

PYTHON has TensorFlow. Each side runs in its own process, on the same files in the page cache, and
must deliver the same values. A time is the best of several passes, with or without tuning
(a 1 MiB buffer, parallel calls and prefetching), whichever is faster for that side.
"""

import argparse
import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

RECORDS = 20_000
TURNS = 3


def examples(tf, count):
    """Records of about 350 bytes."""
    random = np.random.default_rng(0)
    for index in range(count):
        example = tf.train.Example()
        feature = example.features.feature
        feature["label"].int64_list.value.append(index)
        feature["embedding"].float_list.value.extend(random.random(32))
        feature["tokens"].int64_list.value.extend(random.integers(30_000, size=2 + index % 20))
        patch = tf.io.serialize_tensor(random.integers(256, size=(8, 8), dtype=np.uint8))
        feature["patch"].bytes_list.value.append(patch.numpy())
        yield example.SerializeToString()


def pipelines(tf, folder, tuned):
    calls = tf.data.AUTOTUNE if tuned else None
    dense = {
        "label": tf.io.FixedLenFeature([], tf.int64),
        "embedding": tf.io.FixedLenFeature([32], tf.float32),
    }

    def read(name="plain", compression=None):
        return tf.data.TFRecordDataset(f"{folder}/{name}", compression, 1 << 20 if tuned else None)

    def with_tensor(record):
        parsed = tf.io.parse_single_example(
            record, {**dense, "patch": tf.io.FixedLenFeature([], tf.string)}
        )
        patch = tf.reshape(tf.io.parse_tensor(parsed["patch"], tf.uint8), [8, 8])
        return parsed["label"], tf.cast(patch, tf.float32) / 256

    def tokens(record):
        parsed = tf.io.parse_single_example(record, {"tokens": tf.io.VarLenFeature(tf.int64)})
        return tf.sparse.to_dense(parsed["tokens"])

    found = {
        "read, batch": read().batch(512),
        "read gzip, batch": read("gzip", "GZIP").batch(512),
        "batch, parse": read().batch(512).map(lambda b: tf.io.parse_example(b, dense), calls),
        "parse each with a tensor, batch": read().map(with_tensor, calls).batch(512),
        "shuffle, parse each, batch": read().shuffle(4096).map(with_tensor, calls).batch(512),
        "parse each list, padded batch": read().map(tokens, calls).padded_batch(512),
    }
    return {
        name: each.prefetch(tf.data.AUTOTUNE) if tuned else each for name, each in found.items()
    }


def drain(dataset):
    for _ in dataset.as_numpy_iterator():
        pass


def checksum(tf, dataset):
    """A sum of all values, whatever their order."""
    arrays = (array for batch in dataset.as_numpy_iterator() for array in tf.nest.flatten(batch))
    return sum(sum(map(len, a)) if a.dtype == object else a.sum(dtype=float) for a in arrays)


def measure_times(tf, folder):
    plain, tuned = (pipelines(tf, folder, tuned) for tuned in (False, True))
    results = {}
    for name in plain:
        timers = [timeit.Timer(lambda d=way[name]: drain(d)) for way in (plain, tuned)]
        best = min(min(timer.repeat(3, 1)) for timer in timers)
        if best < 0.1:
            best = min(best, *(min(timer.repeat(10, 1)) for timer in timers))
        results[name] = best, float(checksum(tf, plain[name]))
    return results


def measure_memory(tf, folder):
    batches = pipelines(tf, folder, tuned=True)["shuffle, parse each, batch"]
    count = sum(len(labels) for labels, _ in batches.as_numpy_iterator())
    unit = 1 if sys.platform == "darwin" else 1024
    return count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def write_inputs(tf, folder):
    records = list(examples(tf, RECORDS))
    for name, compression in ("plain", None), ("gzip", "GZIP"):
        with tf.io.TFRecordWriter(f"{folder}/{name}", compression) as writer:
            for record in records:
                writer.write(record)


JOBS = {"write": write_inputs, "times": measure_times, "memory": measure_memory}


def in_process(python, module, job, folder):
    command = [python, __file__, "--job", module, job, folder]
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3", "CUDA_VISIBLE_DEVICES": ""}
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tf-python", help="a Python that has TensorFlow")
    parser.add_argument("--megabytes", type=int, nargs="*", default=[200, 2000])
    parser.add_argument("--job", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.job:
        module, job, folder = args.job
        return print(json.dumps(JOBS[job](importlib.import_module(module), folder)))

    with tempfile.TemporaryDirectory() as folder:
        in_process(sys.executable, "tfcompat", "write", folder)
        ours, theirs = {}, {}
        sides = [(sys.executable, "tfcompat", ours), (args.tf_python, "tensorflow", theirs)]
        for python, module, best in sides[: 2 if args.tf_python else 1] * TURNS:
            for name, result in in_process(python, module, "times", folder).items():
                best[name] = min(result, best.get(name, result))
        print(f"{f'{RECORDS} records':34}{'tfcompat':>11}{'tf.data':>11}{'ratio':>8}")
        for name, (seconds, total) in ours.items():
            line = f"{name:34}{seconds * 1000:8.1f} ms"
            if theirs:
                peer, expected = theirs[name]
                assert np.isclose(total, expected, rtol=1e-9), f"{name}: the values differ"
                line += f"{peer * 1000:8.1f} ms{peer / seconds:8.1f}"
            print(line, flush=True)

        path = Path(folder, "plain")
        piece = path.read_bytes()  # TFRecord files may be joined end to end.
        for megabytes in sorted(args.megabytes):
            with path.open("ab") as file:
                while file.tell() < megabytes * 10**6:
                    file.write(piece)
            size = path.stat().st_size
            count, peak = in_process(sys.executable, "tfcompat", "memory", folder)
            assert count == size // len(piece) * RECORDS
            print(f"{size / 1e6:6.0f} MB, {count:8} records: peak memory {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
