import itertools
import subprocess
import sys
import warnings

import pytest

import tfcompat as tf

torch = pytest.importorskip("torch")
DataLoader = torch.utils.data.DataLoader
pytestmark = pytest.mark.filterwarnings("ignore:.*(fork|worker processes in total)")

COUNT = 90
Policy = tf.data.experimental.AutoShardPolicy


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    for shard in range(3):
        with tf.io.TFRecordWriter(folder / f"part-{shard}") as writer:
            for number in range(shard, COUNT, 3):
                example = tf.train.Example()
                example.features.feature["id"].int64_list.value.append(number)
                writer.write(example.SerializeToString())
    return str(folder / "part-*")


def pipeline(pattern):
    spec = {"id": tf.io.FixedLenFeature([], tf.int64)}
    records = tf.data.Dataset.list_files(pattern).interleave(tf.data.TFRecordDataset, 2).shuffle(20)
    return records.map(lambda record: tf.io.parse_single_example(record, spec)["id"]).prefetch(4)


def numbers(loader):
    return torch.cat([batch.reshape(-1) for batch in loader]).tolist()


@pytest.mark.parametrize(("workers", "start"), [(0, None), (2, "fork"), (4, "fork"), (2, "spawn")])
def test_a_dataset_handed_straight_to_the_loader(shards, workers, start):
    loader = DataLoader(pipeline(shards), 8, num_workers=workers, multiprocessing_context=start)
    assert sorted(numbers(loader)) == list(range(COUNT))


@pytest.mark.parametrize("persistent", [False, True])
def test_workers_shuffle_alike_and_anew_for_each_epoch(shards, persistent):
    dataset = pipeline(shards).take(COUNT).batch(8)
    options = {"persistent_workers": persistent, "multiprocessing_context": "fork"}
    loader = DataLoader(dataset, None, num_workers=2, **options)
    first, second = numbers(loader), numbers(loader)
    assert sorted(first) == sorted(second) == list(range(COUNT))
    assert first != second


class Plain(torch.utils.data.IterableDataset):
    def __init__(self, pattern):
        self.pattern = pattern

    def __iter__(self):
        yield from self.build().as_numpy_iterator()

    def build(self):
        return pipeline(self.pattern)


class Sharding(Plain):
    def build(self):
        info = torch.utils.data.get_worker_info()
        return pipeline(self.pattern).shard(info.num_workers, info.id)


def my_part(items):
    info = torch.utils.data.get_worker_info()
    return items[info.id :: info.num_workers]


class SlicingFiles(Plain):
    def build(self):
        return pipeline(my_part(tf.io.gfile.glob(self.pattern)))


class Asking(Plain):
    def build(self):
        options = tf.data.Options()
        options.experimental_distribute.auto_shard_policy = Policy.DATA
        return pipeline(self.pattern).with_options(options)


class SlicingElements(Plain):
    def __iter__(self):
        info = torch.utils.data.get_worker_info()
        shuffled = tf.data.Dataset.range(COUNT).shuffle(COUNT, seed=1).as_numpy_iterator()
        yield from itertools.islice(shuffled, info.id, None, info.num_workers)


def forked(dataset, batch_size=None):
    return DataLoader(dataset, batch_size, num_workers=2, multiprocessing_context="fork")


@pytest.mark.filterwarnings("ignore:Each DataLoader worker")
@pytest.mark.parametrize("wrapper", [Asking, Sharding, SlicingFiles, SlicingElements])
def test_a_wrapped_dataset_is_split_only_as_its_user_says(shards, wrapper):
    assert sorted(numbers(forked(wrapper(shards), 8))) == list(range(COUNT))


def test_a_wrapped_dataset_is_left_whole_with_a_warning(shards):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Each DataLoader worker")
        assert sorted(numbers(forked(Plain(shards), 8))) == sorted([*range(COUNT)] * 2)
        warnings.filterwarnings("error", "Each DataLoader worker")
        assert len(numbers(forked(Sharding(shards), 8))) == COUNT
        with pytest.raises(RuntimeWarning, match="reads the whole"):
            numbers(forked(Plain(shards), 8))


@pytest.mark.filterwarnings("ignore:One DataLoader worker")
def test_a_generator_that_splits_itself_gives_everything():
    dataset = tf.data.Dataset.from_generator(lambda: my_part(range(9)), tf.int64, [])
    assert numbers(forked(dataset.prefetch(2))) == list(range(9))


@pytest.mark.parametrize("seed", [None, 1])
def test_random_ops_follow_the_loader_s_seed(seed):
    def noise():
        draw = tf.random.uniform
        ones = tf.data.Dataset.from_tensors(1).repeat(4)
        return forked(ones.map(lambda _: draw([2], 0, 2**60, tf.int64, seed)))

    torch.manual_seed(0)
    loader = noise()
    first, second = numbers(loader), numbers(loader)
    assert len({*first, *second}) == 16
    torch.manual_seed(0)
    assert numbers(noise()) == first


def test_errors_keep_their_class_and_bfloat16_arrives():
    with pytest.raises(tf.errors.NotFoundError, match="no-such-file"):
        list(forked(tf.data.TFRecordDataset("no-such-file")))
    halves = tf.data.Dataset.range(2).map(lambda x: {"x": tf.cast(x, tf.bfloat16) / 2})
    (batch,) = DataLoader(halves, 2)
    assert batch["x"].dtype == torch.bfloat16 and batch["x"].tolist() == [0, 0.5]


def test_splitting_can_be_turned_off():
    options = tf.data.Options()
    options.experimental_distribute.auto_shard_policy = Policy.OFF
    dataset = tf.data.Dataset.range(2).with_options(options)
    loader = DataLoader(dataset, num_workers=2, multiprocessing_context="fork")
    assert numbers(loader) == [0, 0, 1, 1]


def test_torch_may_be_imported_after_the_dataset_is_made():
    code = """
import sys, tfcompat as tf
dataset = tf.data.Dataset.range(3)
assert len(list(dataset)) == 3 and "torch" not in sys.modules
import torch
assert next(iter(torch.utils.data.DataLoader(dataset, 3))).tolist() == [0, 1, 2]
"""
    subprocess.run([sys.executable, "-c", code], check=True)
