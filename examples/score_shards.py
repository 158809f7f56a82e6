"""Scores TFRecord shards on Ray Data, with a model that takes serialized Examples.

python score_shards.py MODEL SHARDS RESULTS
"""

import sys

import numpy as np
import ray

import tfcompat as tf


class Scorer:
    """Ray makes one in each worker, so each loads the model once."""

    def __init__(self, path):
        tf.backends.set_threads(1)  # Ray gives each worker one core.
        self.signature = tf.saved_model.load(path).signatures["serving_default"]

    def __call__(self, batch):
        results = self.signature(tf.constant(list(batch["record"])))
        return {name: np.asarray(tensor) for name, tensor in results.items()}


def score(model, shards, workers=2):
    return tf.data.ray.read_tfrecords(shards).map_batches(
        Scorer,
        fn_constructor_args=[model],
        batch_size=256,
        compute=ray.data.ActorPoolStrategy(size=workers),
    )


if __name__ == "__main__":
    score(*sys.argv[1:3]).write_parquet(sys.argv[3])
