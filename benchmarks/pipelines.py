"""Everyday input pipelines beside tf.data: their time, and their peak memory.

    python benchmarks/pipelines.py [--tf-python PYTHON] [NAME ...]

PYTHON has TensorFlow. Each side runs in its own process, on the same files, and must deliver the
same values. A time is the best of several passes, plain or with parallel calls and prefetching.
Memory is that of the second kind, on the files listed once and ten times.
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

TURNS = 2
VOCABULARY = [f"term{number}" for number in range(8000)]


def picture(tf, random, height, width):
    coarse = random.uniform(0, 255, (height // 10 + 2, width // 10 + 2, 3))
    return tf.cast(tf.image.resize(coarse, [height, width]), tf.uint8)


def write_inputs(tf, folder, name):
    random = np.random.default_rng(1)

    def records(rows):
        with tf.io.TFRecordWriter(f"{folder}/{name}") as writer:
            for row in rows:
                example = tf.train.Example()
                example.features.feature["data"].bytes_list.value.extend(x.numpy() for x in row)
                writer.write(example.SerializeToString())

    if name == "photos":
        records([tf.io.encode_jpeg(picture(tf, random, 360, 420 + n % 60))] for n in range(320))
    elif name == "icons":
        records([tf.io.encode_png(picture(tf, random, 32, 32))] for _ in range(3000))
    elif name == "clips":
        frames = [tf.io.encode_jpeg(picture(tf, random, 48, 48)) for _ in range(64)]
        records(frames[n % 32 : n % 32 + 8 + n % 24] for n in range(200))
    elif name == "audio":
        sounds = (random.uniform(-1, 1, (16000, 1)).astype(np.float32) for _ in range(600))
        records([tf.audio.encode_wav(sound, 16000)] for sound in sounds)
    elif name == "text":
        numbers = (random.integers(9000, size=4 + n % 40) for n in range(10_000))
        lines = (" ".join(f"Term{number};" for number in row) for row in numbers)
        Path(folder, name).write_text("\n".join(lines))
    else:
        rows = (f"{n},{random.normal():.4f},{n % 90},town{n % 700},{n % 2}" for n in range(30_000))
        Path(folder, name).write_text("\n".join(rows))


def photos(tf, files, calls):
    def augment(data):
        image = tf.image.random_crop(tf.io.decode_jpeg(data[0], 3), [300, 300, 3], seed=5)
        image = tf.image.random_flip_left_right(image, seed=6)
        return tf.image.resize(image, [192, 192]) / 127.5 - 1

    return parsed(tf, files).map(augment, calls).batch(32)


def icons(tf, files, calls):
    def augment(data):
        image = tf.image.convert_image_dtype(tf.io.decode_png(data[0], 3), tf.float32)
        image = tf.image.random_crop(tf.pad(image, [[2, 2], [2, 2], [0, 0]]), [32, 32, 3], seed=5)
        if tf.random.uniform([], seed=6) < 0.3:
            image = tf.image.random_brightness(image, 0.2, seed=7)
        return tf.image.per_image_standardization(image)

    return parsed(tf, files).map(augment, calls).batch(128)


def clips(tf, files, calls):
    def frames(data):
        decoded = tf.map_fn(lambda x: tf.io.decode_jpeg(x, 3), data, fn_output_signature=tf.uint8)
        return tf.image.resize(decoded, [32, 32])

    return parsed(tf, files).map(frames, calls).unbatch().batch(64)


def audio(tf, files, calls):
    def log_mel(data):
        samples = tf.audio.decode_wav(data[0], 1, 16000).audio[:, 0]
        spectrum = tf.abs(tf.signal.stft(samples, 400, 160))
        bands = tf.signal.linear_to_mel_weight_matrix(40, 257, 16000)
        return tf.math.log(tf.matmul(spectrum, bands) + 1e-3)

    return parsed(tf, files).map(log_mel, calls).batch(32)


def text(tf, files, calls):
    ids = np.arange(len(VOCABULARY))
    table = tf.lookup.StaticVocabularyTable(
        tf.lookup.KeyValueTensorInitializer(VOCABULARY, ids), 50
    )

    def encode(line):
        words = tf.strings.split(tf.strings.regex_replace(tf.strings.lower(line), "[;:]", " "))
        return tf.concat([[1], table.lookup(words)[:32]], 0)

    lines = tf.data.TextLineDataset(files).filter(lambda line: tf.strings.length(line) > 50)
    return lines.map(encode, calls).padded_batch(64)


def csv(tf, files, calls):
    def features(line):
        _, score, age, town, label = tf.io.decode_csv(line, [0, 0.0, 0, "", 0])
        bucket = tf.one_hot(tf.strings.to_hash_bucket_fast(town, 16), 16)
        return tf.concat([[score, tf.cast(age, tf.float32) / 90], bucket], 0), label

    return tf.data.TextLineDataset(files).map(features, calls).shuffle(2000, seed=5).batch(256)


def parsed(tf, files):
    features = {"data": tf.io.FixedLenSequenceFeature([], tf.string, allow_missing=True)}
    records = tf.data.TFRecordDataset(files)
    return records.map(lambda record: tf.io.parse_single_example(record, features)["data"])


PIPELINES = {each.__name__: each for each in (photos, icons, clips, audio, text, csv)}


def drain(dataset):
    for _ in dataset.as_numpy_iterator():
        pass


def tuned(tf, name, files):
    return PIPELINES[name](tf, files, tf.data.AUTOTUNE).prefetch(tf.data.AUTOTUNE)


def measure_time(tf, folder, name):
    files = [f"{folder}/{name}"]
    plain = PIPELINES[name](tf, files, None)
    leaves = (x for batch in plain.as_numpy_iterator() for x in tf.nest.flatten(batch))
    # Each value counts by its place, so that another order or crop shows.
    total = sum(float(np.abs(x.ravel()) @ (np.arange(x.size) % 7.0)) for x in leaves)
    ways = plain, tuned(tf, name, files)
    return min(
        min(timeit.repeat(lambda d=way: drain(d), number=1, repeat=2)) for way in ways
    ), total


def measure_memory(tf, folder, name):
    peaks = []
    for copies in 1, 10:
        drain(tuned(tf, name, [f"{folder}/{name}"] * copies))
        unit = 1 if sys.platform == "darwin" else 1024
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 10**6)
    return peaks


JOBS = {"write": write_inputs, "time": measure_time, "memory": measure_memory}


def in_process(python, module, *job):
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3", "CUDA_VISIBLE_DEVICES": ""}
    output = subprocess.check_output([python, __file__, "--job", module, *job], env=environment)
    return json.loads(output.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tf-python", help="a Python that has TensorFlow")
    parser.add_argument("--job", nargs=4, help=argparse.SUPPRESS)
    parser.add_argument("names", nargs="*", default=list(PIPELINES))
    args = parser.parse_args()
    if args.job:
        module, job, *rest = args.job
        return print(json.dumps(JOBS[job](importlib.import_module(module), *rest)))
    sides = [(sys.executable, "tfcompat"), (args.tf_python, "tensorflow")][
        : 1 + bool(args.tf_python)
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name in args.names:
            in_process(*sides[0], "write", folder, name)
            turns = [
                [in_process(*side, "time", folder, name) for side in sides] for _ in range(TURNS)
            ]
            times, totals = zip(*map(min, zip(*turns, strict=True)), strict=True)
            assert np.isclose(totals[0], totals[-1], rtol=1e-5), f"{name}: the values differ"
            peaks = [in_process(*side, "memory", folder, name) for side in sides]
            cells = [name, *(f"{seconds * 1000:.0f} ms" for seconds in times)]
            cells += [f"{times[-1] / times[0]:.1f}", *(f"{a} MB, {b} MB" for a, b in peaks)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
