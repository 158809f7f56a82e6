"""How a pipeline is shared out among workers. test_torch.py does it in a real DataLoader."""

import collections
import copy
import itertools
import random
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import tfcompat as tf
from tfcompat._data import loader

Dataset = tf.data.Dataset
Range = Dataset.range
COUNT = 36
pytestmark = pytest.mark.filterwarnings("ignore:One DataLoader worker")


@pytest.fixture
def load(monkeypatch):
    """Gives each worker's elements in each epoch, with a stand-in for PyTorch's persistent ones."""
    state = SimpleNamespace(_worker_info=None)
    data = SimpleNamespace(
        get_worker_info=lambda: state._worker_info, IterableDataset=Dataset, ChainDataset=None
    )
    monkeypatch.setitem(sys.modules, "torch.utils.data", data)
    monkeypatch.setitem(sys.modules, "torch.utils.data._utils.worker", state)
    monkeypatch.setattr(loader, "register", lambda cls: None)

    def load(dataset, workers, epochs=1, seed=7, most=None):
        shares = []
        for worker, own in enumerate([copy.deepcopy(dataset) for _ in range(workers)]):
            monkeypatch.setattr(loader, "_turns", collections.Counter())
            state._worker_info = SimpleNamespace(
                id=worker, num_workers=workers, seed=seed + worker, dataset=own
            )
            shares.append(
                [
                    [x.tolist() for x in itertools.islice(own.as_numpy_iterator(), most)]
                    for _ in range(epochs)
                ]
            )
            state._worker_info = None
        return list(zip(*shares, strict=True))

    return load


def flat(shares):
    return sorted(value for share in shares for x in share for value in np.ravel(x).tolist())


def files(folder):
    for number in range(4):
        (folder / f"{number}.txt").write_text("".join(f"{x}\n" for x in range(number, COUNT, 4)))
    lines = Dataset.list_files(str(folder / "*.txt")).interleave(tf.data.TextLineDataset, 2)
    return lines.map(lambda line: tf.strings.to_number(line, tf.int64))


def in_python(x):
    return tf.ensure_shape(tf.numpy_function(np.random.permutation, [x], tf.int64), [None])


# Each gives the numbers below COUNT, in some order, and each step keeps them.
SOURCES = [
    files,
    lambda _: Range(COUNT),
    lambda _: Dataset.from_tensors(np.arange(COUNT)).map(tf.random.shuffle).unbatch(),
    lambda _: Dataset.from_generator(lambda: np.random.permutation(COUNT), tf.int64, []),
    lambda _: Range(1).flat_map(lambda _: Range(COUNT).shuffle(COUNT)),
    lambda _: Range(1).flat_map(lambda _: Range(COUNT).shuffle(COUNT, None, False)),
    lambda _: Dataset.sample_from_datasets([Range(9), Range(9, COUNT)], None, None, False, True),
    lambda _: Range(9).shuffle(9).concatenate(Range(9, COUNT).batch(99).map(in_python).unbatch()),
]
STEPS = [
    lambda d: d.shuffle(7),
    lambda d: d.shuffle(99, seed=1),
    lambda d: d.shuffle(9, reshuffle_each_iteration=False),
    lambda d: d.batch(4).map(tf.random.shuffle).unbatch(),
    lambda d: d.batch(5).map(in_python).unbatch(),
    lambda d: d.batch(4, drop_remainder=True).unbatch(),
    lambda d: d.filter(lambda x: x >= 0),
    lambda d: d.take(COUNT),
    lambda d: d.concatenate(Range(99, 105)).take(COUNT),
    lambda d: d.repeat().take(COUNT),
    lambda d: Range(99, 104).concatenate(d).skip(5),
    lambda d: d.repeat(2).unique(),
    lambda d: d.enumerate().map(lambda i, x: x),
    lambda d: d.window(5).interleave(lambda window: window.shuffle(3), 2),
    lambda d: d.group_by_window(lambda x: x % 3, lambda key, window: window, 4),
    lambda d: d.cache(),
    lambda d: d.prefetch(2),
    lambda d: d.shard(1, 0),
]


@pytest.mark.parametrize("seed", range(60))
def test_each_element_comes_once_an_epoch(load, tmp_path, seed):
    rng = random.Random(seed)
    dataset = rng.choice(SOURCES)(tmp_path)
    for step in rng.choices(STEPS, k=rng.randrange(5)):
        dataset = step(dataset)
    for shares in load(dataset, rng.choice([2, 3, 5]), epochs=2):
        assert flat(shares) == list(range(COUNT))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Range(50).shuffle(9).map(lambda x: x + tf.random.uniform([], 0, 1, tf.int64)),
        lambda: Range(50).filter(lambda x: x % 3 > 0).batch(4, drop_remainder=True),
        lambda: Range(25).repeat().map(lambda x: tf.random.shuffle([x])).batch(4).take(11),
        lambda: Range(1).flat_map(lambda x: Range(50).shuffle(50)).batch(4),
    ],
)
def test_all_workers_have_work_and_the_length_holds(load, make):
    (shares,) = load(dataset := make(), 3)
    assert all(shares) and flat(shares) == flat([dataset.as_numpy_iterator()])
    assert dataset.cardinality() in (sum(map(len, shares)), tf.data.UNKNOWN_CARDINALITY)


def test_a_held_out_set_is_the_same_in_workers(load):
    shuffled = Range(50).shuffle(50, seed=1, reshuffle_each_iteration=False)
    for part in shuffled.take(10), shuffled.skip(10):
        first, second = load(part, 3, epochs=2)
        assert first == second and flat(first) == flat([part.as_numpy_iterator()])


def test_two_loaders_agree_on_a_seeded_shuffle_before_their_shards(load):
    ranks = [load(Range(50).shuffle(50, seed=1).shard(2, r), 3, 2, seed=9 * r) for r in (0, 1)]
    for one, other in zip(*ranks, strict=True):
        assert flat([*one, *other]) == list(range(50))


def test_shuffles_coincide_only_if_they_have_one_seed(load):
    def same(seed):
        pairs = Dataset.zip(Range(99).shuffle(99, seed), Range(99).shuffle(99, seed))
        return sum(flat(load(pairs.map(lambda a, b: tf.cast(a == b, tf.int64)), 2)[0]))

    assert same(None) < 20 and same(1) == 99


def test_one_worker_writes_a_file_cache_and_all_read_it(load, tmp_path):
    ((first, second),) = load(Range(9).cache(tmp_path / "c"), 2)
    assert (first, second) == (list(range(9)), [])
    assert load(Range(9).cache(tmp_path / "c"), 2) == [([0, 2, 4, 6, 8], [1, 3, 5, 7])]


def test_without_end_all_elements_come_equally_often(load):
    files = Range(3).shuffle(3).flat_map(lambda x: Range(4 * x, 4 * x + 4))
    (shares,) = load(files.repeat(), 2, most=24)
    assert flat(shares) == sorted([*range(12)] * 4)
