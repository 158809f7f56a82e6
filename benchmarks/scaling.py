"""Time and peak memory at ten times an input's usual size, as ratios. Linear growth gives 10.

    python benchmarks/scaling.py [--backend NAME] [--size COUNT]

A time is the least CPU time of five runs. Memory is what tracemalloc sees: Python's and NumPy's.
"""

import argparse
import gzip
import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

import numpy as np

import tfcompat as tf
from tfcompat._models import bundle, bundle_writer


def jobs(count, folder):
    """Jobs on inputs of about `count` records or strings, or of 100 numbers for each."""
    numbers = np.arange(100 * count)
    proto = tf.make_tensor_proto(0, tf.int64, numbers.shape)
    proto.int64_val.extend(numbers[1:].tolist())
    varints = proto.SerializeToString()
    strings = tf.io.serialize_tensor([b"word %d" % i for i in range(count)])
    rows = numbers.reshape(-1, 100).tolist()
    example = tf.train.Example()
    example.features.feature["tokens"].int64_list.value.extend(range(100, 120))
    examples = tf.constant([example.SerializeToString()] * count)
    features = {"tokens": tf.io.VarLenFeature(tf.int64)}
    for name, records in ("many", [bytes(300)] * count), ("long", [bytes(1000 * count)]):
        with tf.io.TFRecordWriter(f"{folder}/{name}") as writer:
            for record in records:
                writer.write(record)
        Path(f"{folder}/{name}.gz").write_bytes(gzip.compress(Path(folder, name).read_bytes(), 1))
    variables = {f"layer_{i}/bias": np.ones(4) for i in range(count // 20)}
    prefix = bundle_writer.write_checkpoint(f"{folder}/model", variables)

    def read(name, compression=""):
        return sum(map(len, tf.io.tf_record_iterator(f"{folder}/{name}", compression)))

    return {
        "parse_tensor, varints": lambda: tf.io.parse_tensor(varints, tf.int64),
        "parse_tensor, strings": lambda: tf.io.parse_tensor(strings, tf.string),
        "constant, nested lists": lambda: tf.constant(rows),
        "parse_example": lambda: tf.io.parse_example(examples, features),
        "records": lambda: read("many"),
        "records, GZIP": lambda: read("many.gz", "GZIP"),
        "one long record, GZIP": lambda: read("long.gz", "GZIP"),
        "checkpoint": lambda: dict(bundle.Checkpoint(prefix)),
    }


def measure(job):
    seconds = min(timeit.repeat(job, timer=time.process_time, number=1, repeat=5))
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def costs(count):
    with tempfile.TemporaryDirectory() as folder:
        return {name: measure(job) for name, job in jobs(count, folder).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--backend", default="c")
    parser.add_argument("--size", type=int, default=10_000)
    options = parser.parse_args()
    tf.backends.set_default(options.backend)
    usual, large = costs(options.size), costs(10 * options.size)
    print("| Job | Usual ms | Time ratio | Usual MB | Memory ratio |\n" + "| --- " * 5 + "|")
    for name, (seconds, peak) in usual.items():
        longer, higher = large[name][0] / seconds, large[name][1] / peak
        print(f"| {name} | {1e3 * seconds:.1f} | {longer:.1f} | {peak / 1e6:.1f} | {higher:.1f} |")


if __name__ == "__main__":
    main()
