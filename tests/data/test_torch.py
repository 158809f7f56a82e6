import subprocess
import sys

import pytest

import tfcompat as tf

torch = pytest.importorskip("torch")
DataLoader = torch.utils.data.DataLoader
pytestmark = pytest.mark.filterwarnings("ignore:.*(fork|worker processes in total)")

COUNT = 90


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


@pytest.mark.filterwarnings("ignore:A dataset that is read in")
@pytest.mark.parametrize("wrapper", [Plain, Sharding, SlicingFiles])
def test_a_wrapped_dataset_is_split_exactly_once(shards, wrapper):
    loader = DataLoader(wrapper(shards), 8, num_workers=2, multiprocessing_context="fork")
    assert sorted(numbers(loader)) == list(range(COUNT))


@pytest.mark.filterwarnings("error:A dataset that is read in")
def test_only_a_guess_warns(shards):
    def read(wrapper):
        return numbers(
            DataLoader(wrapper(shards), 8, num_workers=2, multiprocessing_context="fork")
        )

    assert len(read(Sharding)) == COUNT
    for wrapper, message in (Plain, "is split"), (SlicingFiles, "is not split"):
        with pytest.raises(RuntimeWarning, match=message):
            read(wrapper)


def test_splitting_can_be_turned_off():
    options = tf.data.Options()
    options.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.OFF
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
