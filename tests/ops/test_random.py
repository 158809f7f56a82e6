import numpy as np
import pytest

import tfcompat as tf


@pytest.fixture(autouse=True)
def unseeded():
    yield
    tf.random.set_seed(None)


def draws():
    return [tf.random.uniform([4]).numpy().tolist() for _ in range(2)]


def test_a_seed_repeats_a_run_but_not_a_call():
    assert draws() != draws()
    tf.random.set_seed(0)
    first = draws()
    tf.random.set_seed(0)
    assert draws() == first and first[0] != first[1]


def test_a_seeded_node_restarts_in_each_session():
    with tf.Graph().as_default():
        node = tf.random.normal([3], seed=1)
        runs = [[s.run(node).tolist() for _ in range(2)] for s in (tf.Session(), tf.Session())]
    assert runs[0] == runs[1] and runs[0][0] != runs[0][1]


def test_the_distributions():
    tf.random.set_seed(1)
    halves = tf.random.uniform([20_000], dtype=tf.float16).numpy()
    assert halves.min() >= 0 and halves.max() < 1
    assert set(tf.random.uniform([200], 2, 5, tf.int64).numpy()) == {2, 3, 4}
    normal = tf.random.normal([20_000], 3, 2).numpy()
    assert np.allclose([normal.mean(), normal.std()], [3, 2], atol=0.1)
    shuffled = tf.random.shuffle(tf.range(50)).numpy().tolist()
    assert shuffled != sorted(shuffled) == list(range(50))


def test_random_crops_and_flips_reach_every_outcome():
    tf.random.set_seed(2)
    image = np.arange(3).reshape(1, 3, 1)
    assert {int(tf.image.random_crop(image, [1, 2, 1])[0, 0, 0]) for _ in range(30)} == {0, 1}
    flipped = tf.image.random_flip_left_right(np.stack([image] * 30)).numpy()
    assert set(map(tuple, flipped.reshape(30, 3).tolist())) == {(0, 1, 2), (2, 1, 0)}


def test_a_graph_has_a_seed_of_its_own():
    def repeats():
        node = tf.random.uniform([4])
        return np.array_equal(tf.Session().run(node), tf.Session().run(node))

    with tf.Graph().as_default() as graph:
        tf.set_random_seed(1)
        assert repeats() and graph.seed == 1
    with tf.Graph().as_default() as graph:
        assert not repeats()
        graph.seed = 2
        assert repeats()
