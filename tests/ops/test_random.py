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


def test_a_truncated_normal_stays_within_two_deviations():
    drawn = tf.random.truncated_normal([5000], 10, 3, seed=1).numpy()
    assert 4 <= drawn.min() < 4.2 and 15.8 < drawn.max() <= 16
    assert drawn.std() == pytest.approx(3 * 0.8796, rel=0.05)
    assert tf.random.truncated_normal([], dtype=tf.float64).numpy().dtype == np.float64


def test_brightness_and_contrast_draw_one_number_for_an_image():
    image = np.float32([[[0], [1]]])
    bright, sharp = np.transpose(
        [
            [
                tf.image.random_brightness(image, 0.25).numpy().ravel(),
                tf.image.random_contrast(image, 2, 3).numpy().ravel(),
            ]
            for _ in range(20)
        ],
        (1, 2, 0),
    )
    assert np.allclose(bright[1] - bright[0], 1) and 0 < abs(bright[0]).max() <= 0.25
    factors = sharp[1] - sharp[0]
    assert np.allclose(sharp.mean(0), 0.5) and 1.99 < factors.min() < factors.max() < 3.01


@pytest.mark.parametrize(
    ("initializer", "mean", "deviation"),
    [
        (tf.random_normal_initializer(seed=1), 0, 0.05),
        (tf.random_uniform_initializer(seed=1), 0, 0.1 / 12**0.5),
        (tf.compat.v1.random_normal_initializer(3, seed=1), 3, 1),
        (tf.compat.v1.random_uniform_initializer(seed=1), 0.5, 1 / 12**0.5),
        (tf.compat.v1.truncated_normal_initializer(stddev=2, seed=1), 0, 2 * 0.8796),
    ],
)
def test_random_initializers(initializer, mean, deviation):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        weights = tf.compat.v1.get_variable("w", [50, 100], tf.float64, initializer)
        session.run(weights.initializer)
        drawn = session.run(weights)
    assert drawn.dtype == np.float64
    assert (drawn.mean(), drawn.std()) == pytest.approx((mean, deviation), abs=deviation / 15)


def test_seeds_in_a_graph_are_tensorflows():
    with tf.Graph().as_default():
        tf.set_random_seed(2)
        node, session = tf.random.uniform([]), tf.Session()
    assert [session.run(node), session.run(node)] == pytest.approx([0.829, 0.304], abs=1e-3)


def test_a_function_goes_on_until_the_seed_is_set_again():
    tf.random.set_seed(1)
    draw = tf.function(lambda: tf.random.uniform([]))
    first, second = float(draw()), float(draw())
    tf.random.set_seed(2)
    assert float(draw()) == first == pytest.approx(0.81269646) != second


def test_a_map_goes_on_through_repeats_and_restarts_with_each_iterator():
    tf.random.set_seed(2)
    dataset = tf.data.Dataset.range(2).map(lambda _: tf.random.uniform([])).repeat(2)
    for _ in range(2):
        assert list(map(float, dataset)) == pytest.approx([0.829, 0.304, 0.897, 0.201], abs=1e-3)


@pytest.mark.parametrize(
    "draw",
    [
        lambda n: tf.random.normal([3], seed=1),
        lambda n: tf.random.truncated_normal([5], seed=1),
        lambda n: tf.random.uniform([2], 0, n + 1, tf.int64, seed=1),
        lambda n: tf.random.uniform([n % 3], seed=1),
        lambda n: tf.random.shuffle(tf.range(6), seed=1),
        lambda n: tf.random.categorical([[0.0, 1, 2]], 3, seed=1),
        lambda n: tf.random.gamma([2], [0.5, 3], seed=1),
        lambda n: tf.random.poisson([2], [4, 50], seed=1),
    ],
)
def test_a_batch_draws_what_its_elements_would_one_by_one(draw):
    tf.random.set_seed(1)
    mapped = [each.numpy().tolist() for each in tf.data.Dataset.range(40).map(draw)]
    assert mapped == [draw(tf.constant(n, tf.int64)).numpy().tolist() for n in range(40)]


def test_a_generator_is_kept_in_a_checkpoint_and_moves_on_in_a_function(tmp_path):
    generator, other = tf.random.Generator.from_seed(1), tf.random.Generator.from_seed(2)
    tf.train.Checkpoint(g=other).restore(tf.train.Checkpoint(g=generator).save(str(tmp_path / "c")))
    draw = tf.function(lambda: generator.normal([]))
    assert [float(draw()), float(draw())] == [float(other.normal([])), float(other.normal([]))]
