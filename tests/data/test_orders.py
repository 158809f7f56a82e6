"""Seeded orders and cardinalities, as TensorFlow 2.22 gave them, and long pipelines."""

import pickle

import pytest

import tfcompat as tf

Dataset = tf.data.Dataset
Range = Dataset.range


def digits(dataset):
    return "".join(str(x) for x in dataset.as_numpy_iterator())


def five(**options):
    return Range(5).shuffle(5, seed=3, **options)


def three():
    return [Range(4), Range(4, 8), Range(8, 10).concatenate(Range(1))]


@pytest.mark.parametrize(
    ("make", "epochs"),
    [
        (five, "43210 34120 31042"),
        (lambda: Range(9).shuffle(3, seed=3), "012356478 034521786"),
        (lambda: Range(7).shuffle(tf.data.UNKNOWN_CARDINALITY, seed=3), "5143026 1624350"),
        (lambda: five(reshuffle_each_iteration=False).repeat(2), "2430124301 2430124301"),
        (lambda: five().repeat(2), "4321034120 3104201423"),
        (lambda: five().map(lambda x: x + 0).repeat(2), "4321034120 0142331204"),
        (lambda: five().repeat().take(7), "4321034 3104201"),
        (lambda: five().cache(), "43210 43210"),
        (lambda: Range(2).flat_map(lambda _: five()), "4321043210 4321043210"),
        (lambda: Range(2).flat_map(lambda x: Range(5).shuffle(5, x)), "2314004312 2314004312"),
        (lambda: Dataset.random(4).take(1), "3128586565 3128586565"),
        (lambda: Dataset.random(4, True).take(1), "1905554911 1683472663"),
        (lambda: Dataset.sample_from_datasets(three(), seed=1), "80123904567 80123904567"),
        (
            lambda: Dataset.sample_from_datasets(three(), [0.5, 0.0, 0.2], 1, False, True),
            "8901230 0891230",
        ),
        (
            lambda: Dataset.sample_from_datasets(
                three(), Dataset.from_tensors([0.5, 0.3, 0.2]).repeat(8), seed=1
            ),
            "8012394 8012394",
        ),
    ],
)
def test_a_seed_gives_tensorflow_s_orders(make, epochs):
    dataset = make()
    assert [digits(dataset) for _ in epochs.split()] == epochs.split()


def test_the_global_seed_and_unread_iterators_count():
    tf.random.set_seed(7)
    dataset = Range(5).shuffle(5)
    tf.random.set_seed(None)
    assert digits(dataset) == "32041"
    iter(dataset.batch(2))
    assert digits(dataset) == "34120"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda d: d.skip(-1), [0, -2, -1]),
        (lambda d: d.batch(2).unbatch(), [-2, -2, -1]),
        (lambda d: d.interleave(Range, 2, 1, 2), [-2, -2, -1]),
        (lambda d: d.group_by_window(lambda x: x % 2, lambda _, w: w, 2), [-2, -2, -1]),
        (lambda d: Dataset.sample_from_datasets([d, Range(1)]), [-2, -2, -1]),
    ],
)
def test_cardinalities(step, expected):
    sources = Range(5), Range(5).filter(lambda x: x > 1), Range(5).repeat()
    assert [step(source).cardinality() for source in sources] == expected


def test_a_pipeline_of_a_thousand_steps():
    steps = [
        lambda d: d.take(9).skip(0).repeat(1).shard(1, 0),
        lambda d: d.batch(2).unbatch().cache().shuffle(1),
        lambda d: d.concatenate(Range(0)).ignore_errors().unique().prefetch(0),
    ]
    dataset = Range(3)
    for step in steps * 84:
        dataset = step(dataset)
    assert digits(pickle.loads(pickle.dumps(dataset))) == "012"


@pytest.mark.parametrize(
    ("initial", "expected"),
    [([0.75, 0.25], [0, 0, 1, 2, 3, 4, 5, 4, 8, 6, 7, 12]), (None, [0, *range(10), 4])],
)
def test_rejection_resample(initial, expected):
    pairs = Range(40).rejection_resample(
        lambda x: tf.cast(x % 4 == 0, tf.int32), [0.5, 0.5], initial, seed=2
    )
    assert list(pairs.take(12).as_numpy_iterator()) == [(x % 4 == 0, x) for x in expected]


@pytest.mark.parametrize(
    "make",
    [
        lambda noisy: noisy.take(2).repeat(3),
        lambda noisy: Range(3).map(lambda _: noisy.take(2).batch(2).get_single_element()).unbatch(),
        lambda noisy: Range(3).flat_map(lambda _: noisy.take(2)),
        lambda noisy: Range(2).interleave(lambda _: noisy.take(3), 2),
    ],
)
def test_a_seeded_op_draws_nothing_for_elements_that_are_never_read(make):
    noisy = Range(99).map(lambda _: tf.random.uniform([], 0, 10, tf.int64, seed=1))
    assert digits(make(noisy)) == digits(noisy.take(6))


def test_a_seeded_step_that_is_used_twice_or_zipped():
    noisy = Range(99).map(lambda _: tf.random.uniform([], 0, 10, tf.int64, seed=1))
    assert digits(noisy.take(3).concatenate(noisy.take(3))) == "114114"
    assert digits(Dataset.zip(Range(2), noisy).map(lambda _, x: x).repeat(3)) == "116967"


def test_slow_single_elements_are_gathered_in_order(monkeypatch):
    monkeypatch.setattr("tfcompat._data.tracing._SLOW_SECONDS", 0)
    words = Dataset.from_generator(lambda: "0123x45x6", tf.string, [])
    numbers = words.map(lambda x: tf.strings.to_number(x, tf.int32), num_parallel_calls=3)
    assert digits(numbers.ignore_errors()) == "0123456"
