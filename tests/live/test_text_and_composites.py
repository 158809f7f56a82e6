"""Strings, ragged and sparse tensors on seeded random inputs, against the installed TensorFlow."""

import random

import numpy as np
import pytest
from tfcompat_conformance.op_results import agree, describe, outcome

import tfcompat

tensorflow = pytest.importorskip("tensorflow")
PATTERN = r"""a b é . \. \s \w \W \pL \b [ab] [^a] [[:punct:]] + * ? +? {2,} | ( ) (?: ^ $ (?i)"""
LETTERS = [*map(str.encode, "aabAB  .,\n\t1é日😀"), b"\xff", b"\xe2\x82"]


def text(rng, most=12):
    return b"".join(rng.choices(LETTERS, k=rng.randrange(most)))


def ragged(tf, rng, rank=None):
    """It has two or three rows, and perhaps a dense inner axis."""
    lengths = [[rng.randrange(4) for _ in range(rng.choice([2, 3]))]]
    for _ in range((rank or rng.choice([2, 3])) - 2):
        lengths.append([rng.randrange(4) for _ in range(sum(lengths[-1]))])
    shape = [sum(lengths[-1])] + [2] * (not rank and rng.random() < 0.3)
    values = np.random.default_rng(rng.randrange(99)).integers(0, 9, shape)
    return tf.RaggedTensor.from_nested_row_lengths(values, [np.int64(n) for n in lengths])


def sparse(tf, rng, shape=(3, 2, 4)):
    return tf.sparse.from_dense(
        np.random.default_rng(rng.randrange(99)).integers(-4, 4, shape).clip(0)
    )


def cut(rng):
    return slice(*rng.choices([None, -3, -1, 0, 1, 2], k=2), rng.choice([None, 1, 2, -1, -2]))


def replace(tf, rng):
    pattern = "".join(rng.choices(PATTERN.split(), k=rng.randrange(1, 5)))
    rewrite = rng.choice(["", "-", r"<\0>", r"\1\1"])
    strings = [text(rng) for _ in range(6)]
    found = tf.strings.regex_full_match(strings, pattern)
    return found, tf.strings.regex_replace(strings, pattern, rewrite, rng.random() < 0.8)


def hashes(tf, rng):
    strings = [rng.randbytes(rng.randrange(300)) for _ in range(20)]
    return (
        tf.fingerprint(strings),
        tf.strings.to_hash_bucket(strings, 2**62),
        tf.strings.to_hash_bucket_strong(strings, 2**62, [rng.getrandbits(63), 5]),
    )


def characters(tf, rng):
    strings, errors = [text(rng) for _ in range(4)], rng.choice(["replace", "ignore"])
    return (
        tf.strings.unicode_split_with_offsets(strings, "UTF-8", errors),
        tf.strings.length(strings, "UTF8_CHAR"),
        tf.strings.upper(strings, "utf-8"),
        tf.strings.substr(strings, rng.choice([0, 1, -1]), rng.randrange(4), "UTF8_CHAR"),
    )


def words(tf, rng):
    parts = tf.strings.split(
        [text(rng, 20) for _ in range(4)], rng.choice([None, "a", "  "]), rng.randrange(-1, 3)
    )
    padding = rng.choice([(None, None), ("_", None), (("<", ">"), 1)])
    grams = tf.strings.ngrams(parts, rng.sample(range(1, 5), 2), "+", *padding, rng.random() < 0.5)
    return parts, grams, tf.strings.reduce_join(parts, rng.choice([0, 1]), separator="|")


def broadcasts(tf, rng):
    x = ragged(tf, rng)
    return x - tf.reduce_max(x, rng.randrange(1, len(x.shape)), keepdims=True)


def joins(tf, rng):
    x, join = ragged(tf, rng), rng.choice([tf.concat, tf.stack])
    return join([x, x + 1], rng.randrange(len(x.shape))), tf.tile(
        x, rng.choices([1, 2], k=len(x.shape))
    )


JOBS = {
    "replace": replace,
    "hashes": hashes,
    "characters": characters,
    "words": words,
    "slices": lambda tf, rng: ragged(tf, rng, 3)[cut(rng), cut(rng), cut(rng)],
    "reductions": lambda tf, rng: tf.reduce_sum(ragged(tf, rng), rng.choice([0, 1, -1, [0, 1]])),
    "broadcasts": broadcasts,
    "joins": joins,
    "gathers": lambda tf, rng: tf.gather(ragged(tf, rng), ragged(tf, rng, 2) % 2),
    "masks": lambda tf, rng: tf.ragged.boolean_mask(x := ragged(tf, rng), x > 3),
    "crosses": lambda tf, rng: tf.ragged.cross_hashed(
        [ragged(tf, rng, 2)[:2], sparse(tf, rng, (2, 3))]
    ),
    "sums": lambda tf, rng: tf.sparse.add(sparse(tf, rng), tf.negative(sparse(tf, rng)), 1),
    "maxima": lambda tf, rng: tf.sparse.reduce_max(sparse(tf, rng), rng.randrange(3), True, True),
    "splits": lambda tf, rng: tf.sparse.split(sparse(tf, rng), 2, rng.randrange(3)),
    "sets": lambda tf, rng: tf.sets.difference(sparse(tf, rng), sparse(tf, rng)),
}


@pytest.mark.parametrize("name", JOBS)
def test_random_inputs_give_the_same(name):
    for seed in range(300 if name == "replace" else 40):
        got, wanted = (
            outcome(lambda tf=tf, seed=seed: describe(JOBS[name](tf, random.Random(seed))))
            for tf in (tfcompat, tensorflow)
        )
        assert agree(got, wanted, 1), f"seed {seed}: {got} is not {wanted}"


def test_every_code_point_has_its_script():
    points = np.arange(-1, 0x110002, dtype=np.int32)
    assert np.array_equal(*(tf.strings.unicode_script(points) for tf in (tfcompat, tensorflow)))


@pytest.mark.parametrize("reserved", [(), ("", "$", 8)])
def test_each_reads_the_others_mutable_table(reserved, tmp_path):
    def table(tf):
        kind = getattr(tf.lookup.experimental, "DenseHashTable" if reserved else "MutableHashTable")
        return kind(tf.string, tf.int64, -1, *reserved)

    keys = [f"key{number}" for number in range(50)]
    for writer, reader in (tfcompat, tensorflow), (tensorflow, tfcompat):
        written, read = table(writer), table(reader)
        written.insert(keys, list(range(50)))
        written.remove(writer.constant(keys[:1]))
        path = writer.train.Checkpoint(table=written).write(str(tmp_path / writer.__name__))
        reader.train.Checkpoint(table=read).read(path).assert_consumed()
        assert read.lookup(keys).numpy().tolist() == [-1, *range(1, 50)]
