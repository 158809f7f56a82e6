"""An iterator that is saved and restored goes on exactly."""

import itertools
import random

import numpy as np
import pytest

import tfcompat as tf

Dataset = tf.data.Dataset
Range = Dataset.range


def noisy(x):
    return x + tf.random.uniform([], 0, 99, tf.int64)


def lines(folder):
    for number in range(3):
        (folder / f"{number}.csv").write_text("".join(f"{x}\n" for x in [*range(number + 4), "x"]))
    names = Dataset.list_files(str(folder / "*.csv"))
    return names.interleave(lambda name: tf.data.experimental.CsvDataset(name, [tf.int64]), 2).map(
        abs
    )


SOURCES = [
    lines,
    lambda _: Range(20),
    lambda _: Dataset.random().map(lambda x: x % 50),
    lambda _: Dataset.from_tensor_slices(np.arange(30)),
    lambda _: Dataset.from_tensors(np.int64(3)).repeat(20),
    lambda _: Dataset.from_tensor_slices([Range(5), Range(9).shuffle(9)]).interleave(
        lambda d: d, 2
    ),
]
STEPS = [
    lambda d: d.shuffle(5),
    lambda d: d.shuffle(99, reshuffle_each_iteration=False).take(25),
    lambda d: d.repeat(3),
    lambda d: d.map(noisy),
    lambda d: d.map(lambda x: Dataset.from_tensors(x).map(noisy).get_single_element()),
    lambda d: d.map(lambda x: x + tf.random.uniform([], 0, 9, x.dtype, 1)).take(3).concatenate(d),
    lambda d: d.filter(lambda x: noisy(x) % 4 > 0),
    lambda d: d.map(lambda x: tf.numpy_function(np.abs, [x], tf.int64)).map(
        lambda x: tf.reshape(x, [])
    ),
    lambda d: d.map(lambda x: x // (x % 7)),
    lambda d: d.ignore_errors().prefetch(3),
    lambda d: d.batch(3).shuffle(3).unbatch(),
    lambda d: d.batch(4).rebatch([1, 2]).map(tf.reduce_sum),
    lambda d: d.skip(2).shard(2, 1),
    lambda d: d.take(15).cache().repeat(2),
    lambda d: d.take(30).unique(),
    lambda d: d.take_while(lambda x: x != 17),
    lambda d: d.enumerate().map(tf.add),
    lambda d: d.concatenate(Range(4)),
    lambda d: d.scan(np.int64(0), lambda total, x: (total + x, total)),
    lambda d: d.window(3, 2).shuffle(3).flat_map(lambda w: w),
    lambda d: d.group_by_window(lambda x: x % 3, lambda _, w: w.shuffle(2), 3),
    lambda d: (
        d.map(lambda x: Range(x % 4).shuffle(3).map(lambda y: noisy(x + y)))
        .shuffle(2)
        .interleave(lambda e: e, 3, 2)
    ),
    lambda d: Dataset.sample_from_datasets([d, Range(100, 110)]),
]


def read(iterator, count):
    found = []
    for _ in range(count):
        try:
            found.append(next(iterator, None))
        except tf.errors.InvalidArgumentError:
            found.append("error")
    return found


@pytest.mark.parametrize("seed", range(60))
def test_a_pipeline_that_is_built_again_goes_on_exactly(tmp_path, seed):
    def build():
        rng = random.Random(seed)
        dataset = rng.choice(SOURCES)(tmp_path)
        for step in rng.choices(STEPS, k=rng.randrange(1, 5)):
            dataset = step(dataset)
        return dataset.as_numpy_iterator()

    iterator, rng = build(), random.Random(seed)
    for _ in range(2):
        read(iterator, rng.randrange(1, 8))
        state, (iterator, before) = iterator.save(), (build(), iterator)
        iterator.restore(state)
        twin = build()
        twin.restore(state)
        assert read(twin, 12) == read(before, 12)


def test_saving_changes_nothing():
    def build():
        noise = (
            Range(40).shuffle(9, seed=1).map(lambda x: tf.random.uniform([], 0, x + 1, x.dtype, 2))
        )
        return noise.repeat(2).prefetch(5).as_numpy_iterator()

    iterator = build()
    assert [x for x in iterator if iterator.save() is not None] == list(build())


def test_it_resumes_in_another_process(run_python, tmp_path):
    steps = "range(99).shuffle(9).repeat().map(tf.as_string).batch(2).prefetch(2)"
    iterator = eval(build := f"tf.data.Dataset.{steps}.as_numpy_iterator()")
    list(itertools.islice(iterator, 45))
    tf.io.write_file(path := str(tmp_path / "place"), iterator.save())
    code = f"""
import tfcompat as tf
(iterator := {build}).restore(tf.io.read_file({path!r}))
print([next(iterator).tolist() for _ in range(20)])
"""
    expected = [next(iterator).tolist() for _ in range(20)]
    assert run_python("-c", code).stdout == f"{expected}\n"


@pytest.mark.parametrize(
    "other",
    [
        lambda: Range(8).map(lambda x: x + 1).shuffle(3, 1),
        lambda: Range(9).map(lambda x: x + 2).shuffle(3, 1),
        lambda: Range(9).map(lambda x: x - 1).shuffle(3, 1),
        lambda: Range(9).map(lambda x: x + 1).shuffle(3, 2),
    ],
)
def test_a_changed_pipeline_is_refused(other):
    state = Range(9).map(lambda x: x + 1).shuffle(3, 1).as_numpy_iterator().save()
    with pytest.raises(tf.errors.FailedPreconditionError, match="another pipeline"):
        other().as_numpy_iterator().restore(state)


def test_what_cannot_be_resumed_says_so():
    iterator = Dataset.from_generator(lambda: range(3), tf.int32).as_numpy_iterator()
    state = iterator.save().numpy()
    next(iterator)
    with pytest.raises(tf.errors.FailedPreconditionError, match="generator"):
        iterator.save()
    with pytest.raises(tf.errors.UnimplementedError, match="iterator 2; version 1"):
        iterator.restore(state.replace(b"1", b"2", 1))
    with pytest.raises(tf.errors.DataLossError):
        iterator.restore(state[:40])
    assert list(iterator) == [1, 2]


def test_an_iterator_in_a_checkpoint(tmp_path):
    next(iterator := iter(Range(6).batch(2)))
    prefix = tf.train.Checkpoint(data=iterator).write(str(tmp_path / "place"))
    tf.train.Checkpoint(data=(resumed := iter(Range(6).batch(2)))).read(prefix).assert_consumed()
    assert [batch.numpy().tolist() for batch in resumed] == [[2, 3], [4, 5]]
