"""Files that a dataset decodes together give what each gives alone, and so do large batches."""

import random

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._graph import spreading


def eagerly(function, files):
    for data in files:
        try:
            yield function(data).numpy().tolist()
        except tf.errors.InvalidArgumentError:
            yield None


def mapped(function, files):
    elements = tf.data.Dataset.from_tensor_slices(files).map(function).as_numpy_iterator()
    for _ in files:
        try:
            yield next(elements).tolist()
        except tf.errors.InvalidArgumentError:
            yield None


def damaged(files):
    """Every seventh with a byte changed, or cut short."""
    chance = random.Random(0)
    for index, data in enumerate(files):
        at = chance.randrange(len(data))
        changed = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] if index % 2 else data[:at]
        yield data if index % 7 else changed


def test_pngs_with_one_header():
    noise = np.random.default_rng(0).integers(0, 256, (400, 3, 4, 3), np.uint8)
    files = [tf.io.encode_png(x[: 2 + n // 150 % 2]).numpy() for n, x in enumerate(noise)]
    for given in files, list(damaged(files)):
        assert list(mapped(tf.io.decode_png, given)) == list(eagerly(tf.io.decode_png, given))


@pytest.mark.parametrize("wanted", [(-1, -1), (1, 4), (3, 9)])
def test_sounds(wanted):
    def decode(data):
        audio, rate = tf.audio.decode_wav(data, *wanted)
        return audio + tf.cast(rate, tf.float32)

    noise = np.random.default_rng(0).uniform(-1, 1, (200, 6, 2)).astype(np.float32)
    files = [tf.audio.encode_wav(x[: 6 - n // 120], 1 + n).numpy() for n, x in enumerate(noise)]
    for given in files, list(damaged(files)):
        assert list(mapped(decode, given)) == list(eagerly(decode, given))


@pytest.mark.parametrize("shape", [(50,), (5, 4, 3)])
def test_a_large_batch_is_joined_on_threads(monkeypatch, shape):
    monkeypatch.setattr(spreading, "PIECE_BYTES", 512)
    monkeypatch.setattr(spreading, "get_threads", lambda: 3)
    monkeypatch.setattr(spreading.batches, "stack", lambda _: pytest.fail("on one thread"))
    rows = np.random.default_rng(0).random((11, *shape))[..., ::-1]
    spec = tf.TensorSpec(shape, tf.float64)
    dataset = tf.data.Dataset.from_generator(lambda: rows, output_signature=spec).batch(11)
    assert np.array_equal(next(dataset.as_numpy_iterator()), rows)
