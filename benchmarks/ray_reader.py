"""tfcompat.data.ray.read_tfrecords beside Ray's own read_tfrecords, on a cluster on loopback.

    python benchmarks/ray_reader.py

Needs Ray, and TensorFlow for Ray's reader. Both parse every feature of the same shards into Ray's
object store. A time is the best of three runs, after one that starts the workers.
"""

import importlib.util
import logging
import os
import tempfile
import timeit
from unittest import mock

from records import examples

import tfcompat as tf

SHARDS, RECORDS = 4, 10_000
FEATURES = {
    "label": tf.io.FixedLenFeature([], tf.int64),
    "embedding": tf.io.FixedLenFeature([32], tf.float32),
    "tokens": tf.io.VarLenFeature(tf.int64),
    "patch": tf.io.FixedLenFeature([], tf.string),
}


def start_cluster():
    """Start Ray so that it talks to nothing but 127.0.0.1."""
    os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
    import ray.data

    # Even with the dashboard and statistics off, this process asks cloud metadata servers.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init("local", resources={"TPU": 0}, include_dashboard=False, log_to_driver=False)
    ray.data.DataContext.get_current().enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    return ray


def seconds(read):
    table = read().materialize()
    labels = sum(int(batch["label"].sum()) for batch in table.iter_batches(batch_size=None))
    assert (table.count(), labels) == (SHARDS * RECORDS, SHARDS * sum(range(RECORDS)))
    return min(timeit.repeat(lambda: read().materialize(), number=1, repeat=3))


def main():
    ray = start_cluster()
    with tempfile.TemporaryDirectory() as folder:
        records = list(examples(tf, RECORDS))
        for shard in range(SHARDS):
            with tf.io.TFRecordWriter(f"{folder}/{shard}.tfrecords") as writer:
                for record in records:
                    writer.write(record)
        ours = seconds(lambda: tf.data.ray.read_tfrecords(folder, FEATURES))
        print(f"{SHARDS * RECORDS} records in {SHARDS} shards\ntfcompat {ours:8.2f} s", flush=True)
        if importlib.util.find_spec("tensorflow"):
            theirs = seconds(lambda: ray.data.read_tfrecords(folder))
            print(f"Ray      {theirs:8.2f} s\nratio    {theirs / ours:8.1f}")
        else:
            print("Ray's own reader needs TensorFlow, which is not installed.")
    ray.shutdown()


if __name__ == "__main__":
    main()
