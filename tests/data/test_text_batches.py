"""Maps over values of varying length give what their functions give eagerly for each element."""

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._graph import executor

S = tf.strings
RANDOM = np.random.default_rng(0)
WORDS = ["Oak,", "elm", "yéw!", "7", "ash"]
LINES = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(0, 4))) for _ in range(150)]
ENTRIES = tf.lookup.KeyValueTensorInitializer(["oak", "elm"], np.int64([0, 1]))
VOCABULARY = tf.lookup.StaticVocabularyTable(ENTRIES, 3)


def ids(line):
    return VOCABULARY.lookup(S.split(S.regex_replace(S.lower(line), "[,!]", "")))


WHOLE = {
    "ids": ids,
    "marks": lambda x: (tf.concat([[9], ids(x)[:2], ids(x)], 0), tf.size(ids(x)), ids(x)[::-1]),
    "scaled": lambda x: ids(x) * tf.cast(S.length(x), tf.int64) + 1,
    "ngrams": lambda x: S.to_hash_bucket_fast(S.ngrams(S.split(x), [1, 2], pad_values="_"), 99),
    "joined": lambda x: S.reduce_join(S.join([S.substr(S.split(x), 0, 2), x]), separator="+"),
    "numbers": lambda x: S.to_number(S.as_string(ids(x))),
    "spaced": lambda x: S.regex_replace(S.split(x), "([,!])", r" \1"),
    "points": lambda x: S.unicode_decode_with_offsets(x, "UTF-8"),
    "sparse": lambda x: tf.compat.v1.string_split([x, "a"]),
}
IN_GROUPS = {
    "padded": lambda x: tf.pad(ids(x), [[0, 3 - tf.size(ids(x))]]),
    "total": lambda x: tf.reduce_sum(ids(x)),
    "places": lambda x: tf.range(tf.size(ids(x))),
    "characters": lambda x: S.unicode_split(x, "UTF-8"),
    "nested": lambda x: S.bytes_split(S.split(x)),
    "faulty": lambda x: (S.split(x)[1], S.substr(x, 5, 2)),
    "unequal": lambda x: ids(x) + ids(x)[:2],
}


def describe(call):
    try:
        parts = tf.nest.flatten(call(), expand_composites=True)
    except tf.errors.OpError as error:
        return type(error)
    return [(part.dtype, part.shape, np.asarray(part).tolist()) for part in parts]


@pytest.mark.parametrize("name", [*WHOLE, *IN_GROUPS])
def test_blocks_agree_with_single_elements(name):
    function = {**WHOLE, **IN_GROUPS}[name]
    wanted = {line: describe(lambda x=line: function(tf.constant(x))) for line in set(LINES)}
    iterator = iter(tf.data.Dataset.from_tensor_slices(LINES).map(function))
    assert [describe(iterator.get_next) for _ in LINES] == [wanted[line] for line in LINES]


@pytest.mark.parametrize("name", [*WHOLE, "padded", "total", "places"])
def test_rules_leave_no_large_block_to_the_loop(name, monkeypatch):
    def refuse_large(run, length, *rest):
        assert length < 40, "an op looped"
        return loop(run, length, *rest)

    loop = executor.one_by_one
    monkeypatch.setattr(executor, "one_by_one", refuse_large)
    dataset = tf.data.Dataset.from_tensor_slices(LINES).map({**WHOLE, **IN_GROUPS}[name])
    assert len(list(dataset)) == len(LINES)
