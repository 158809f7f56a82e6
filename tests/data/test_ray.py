"""Shards on a real Ray cluster, which these tests start on loopback."""

import os
import runpy
import signal
from pathlib import Path

import numpy as np
import pytest

import tfcompat as tf

# Ray reads these on import. The first keeps it on 127.0.0.1, without looking for a route out.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
ray = pytest.importorskip("ray")
pytest.importorskip("ray.data")

ID = {"id": tf.io.FixedLenFeature([], tf.int64)}


@pytest.fixture(scope="module", autouse=True)
def cluster():
    from ray._private import ray_constants
    from ray._private.node import Node

    assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before it was confined."
    with pytest.MonkeyPatch.context() as patch:
        # Even with the dashboard and statistics off, this process asks cloud metadata servers.
        patch.setattr(Node, "start_api_server", lambda *args, **kwargs: None)
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            resources={"TPU": 0},  # Looking for TPUs asks a metadata server too.
            include_dashboard=False,
            object_store_memory=300 << 20,
            log_to_driver=False,
        )
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    ray.data.DataContext.get_current().enable_progress_bars = False
    yield
    ray.shutdown()


def by_id(dataset):
    return sorted(dataset.take_all(), key=lambda row: row["id"])


@pytest.mark.parametrize("compression", [None, "GZIP"])
def test_examples_and_tensors_round_trip(tmp_path, compression):
    rows = [
        {
            "id": i,
            "name": b"row\0%d\0" % i,
            "tags": list(range(i % 3)),
            "box": np.full((2, 2), i, np.float32),
            "image": np.full((1 + i % 4, 3), i, np.uint8),
        }
        for i in range(12)
    ]
    options = {"tensors": {"image": tf.uint8}, "compression_type": compression}
    tf.data.ray.write_tfrecords(
        ray.data.from_items(rows, override_num_blocks=3), tmp_path, **options
    )
    shards = sorted(tmp_path.iterdir())
    assert len(shards) == 3
    assert sum(1 for _ in tf.data.TFRecordDataset(shards, compression)) == 12

    features = {
        **ID,
        "name": tf.io.FixedLenFeature([], tf.string),
        "tags": tf.io.VarLenFeature(tf.int64),
        "box": tf.io.FixedLenFeature([2, 2], tf.float32),
    }
    found = by_id(tf.data.ray.read_tfrecords(tmp_path, features, **options))
    np.testing.assert_equal(found, rows)
    assert found[0]["image"].dtype == np.uint8


def test_sequence_examples_round_trip(tmp_path):
    rows = [
        {
            "id": i,
            "frames": [[t, t + 0.5] for t in range(i + 1)],
            "words": [[b"w"] * (t + 1) for t in range(i + 1)],
        }
        for i in range(4)
    ]
    source = ray.data.from_items(rows, override_num_blocks=1)
    tf.data.ray.write_tfrecords(source, tmp_path, sequence_columns=["frames", "words"])
    lists = {
        "frames": tf.io.FixedLenSequenceFeature([2], tf.float32),
        "words": tf.io.VarLenFeature(tf.string),
    }
    found = tf.data.ray.read_tfrecords(tmp_path / "*.tfrecord", ID, sequence_features=lists)
    assert by_id(found) == rows


def write_shard(path, numbers, filler=b""):
    with tf.io.TFRecordWriter(path) as writer:
        for number in numbers:
            example = tf.train.Example()
            example.features.feature["id"].int64_list.value.append(number)
            example.features.feature["filler"].bytes_list.value.append(filler)
            writer.write(example.SerializeToString())


def test_without_features_a_row_is_the_record(tmp_path):
    write_shard(tmp_path / "shard", range(3))
    found = [row["record"] for row in tf.data.ray.read_tfrecords(tmp_path).take_all()]
    assert sorted(found) == sorted(tf.compat.v1.io.tf_record_iterator(tmp_path / "shard"))


def test_a_killed_worker_loses_and_repeats_nothing(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    for shard in range(2):  # Each is several tables long.
        write_shard(
            tmp_path / "data" / str(shard), range(shard * 600, shard * 600 + 600), bytes(50_000)
        )
    monkeypatch.setattr(ray.data.DataContext.get_current(), "target_max_block_size", 4 << 20)
    marker = tmp_path / "killed"

    def die_once(batch):  # Ray fuses this into the read task, so the reader dies with it.
        if 400 in batch["id"] and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return {"id": batch["id"]}

    features = {**ID, "filler": tf.io.FixedLenFeature([], tf.string)}
    dataset = tf.data.ray.read_tfrecords(tmp_path / "data", features, override_num_blocks=2)
    done = dataset.map_batches(die_once, batch_size=None).materialize()
    assert [row["id"] for row in by_id(done)] == list(range(1200))
    assert marker.exists()
    assert "->MapBatches(die_once)" in done.stats()


def test_errors_name_the_file(tmp_path):
    with pytest.raises(tf.errors.NotFoundError, match="nothing"):
        tf.data.ray.read_tfrecords(tmp_path / "nothing*")
    write_shard(path := tmp_path / "shard", range(3))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(tf.errors.DataLossError, match="shard"):
        tf.data.ray.read_tfrecords(path, ID).take_all()


def test_a_local_path_stays_on_the_drivers_machine(tmp_path, monkeypatch):
    url, sinks, sources = f"local://{tmp_path}", [], []
    tf.data.ray.write_tfrecords(ray.data.range(3), url)
    assert by_id(tf.data.ray.read_tfrecords(url, ID)) == [{"id": 0}, {"id": 1}, {"id": 2}]
    monkeypatch.setattr(ray.data, "read_datasource", sources.append)
    monkeypatch.setattr(ray.data.Dataset, "write_datasink", lambda _, sink: sinks.append(sink))
    for path in url, tmp_path:
        tf.data.ray.read_tfrecords(path)
        tf.data.ray.write_tfrecords(ray.data.range(3), path)
    assert [each.supports_distributed_reads for each in sources] == [False, True]
    assert [each.supports_distributed_writes for each in sinks] == [False, True]
    with pytest.raises(ValueError, match="all paths or none"):
        tf.data.ray.read_tfrecords([url, tmp_path])


def test_the_example_scores_shards_with_a_model(tmp_path):
    with tf.Session(graph=tf.Graph()) as session:
        records = tf.placeholder(tf.string, [None])
        ids = tf.io.parse_example(records, ID)["id"]
        scores = tf.cast(ids, tf.float32)[:, None] @ tf.constant([[0.5, 2.0]])
        outputs = {"id": ids, "scores": scores}
        tf.saved_model.simple_save(session, str(tmp_path / "model"), {"x": records}, outputs)
    tf.data.ray.write_tfrecords(ray.data.range(20), str(tmp_path / "shards"))
    score = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "score_shards.py"))["score"]
    rows = by_id(score(str(tmp_path / "model"), str(tmp_path / "shards"), workers=1))
    assert [row["scores"].tolist() for row in rows] == [[n / 2, n * 2] for n in range(20)]
