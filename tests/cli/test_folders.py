import json
import os
from pathlib import Path

import pytest

import tfcompat as tf

FOLDER = "data/toy/1.0.0"
SHARD = FOLDER + "/toy-train.tfrecord-0000{}-of-00002"


@pytest.fixture
def dataset(write_records):
    os.makedirs(FOLDER)
    info = {
        "name": "toy",
        "version": "1.0.0",
        "splits": [{"name": "train", "shardLengths": ["2", "1"]}],
    }
    tensor = {"tensor": {"dtype": "int64", "shape": {"dimensions": ["2"]}}}
    steps = {"sequence": {"feature": {"featuresDict": {"features": {"x": tensor}}}}}
    features = {"pythonClassName": "a.FeaturesDict", "featuresDict": {"features": {"steps": steps}}}
    Path(FOLDER, "dataset_info.json").write_text(json.dumps(info))
    Path(FOLDER, "features.json").write_text(json.dumps(features))
    example = tf.train.Example()
    example.features.feature["steps/x"].int64_list.value.extend([1, 2])
    for index, count in enumerate([2, 1]):
        write_records(SHARD.format(index), [example] * count)


def test_a_dataset(cli, dataset):
    report = cli.json("show", "data")
    assert report["splits"]["train"]["examples"] == 3 and len(report["first"]) == 2
    assert report["features"]["steps/x"]["shape"] == [None, 2]
    assert "Dataset toy 1.0.0" in cli.text("show", FOLDER)
    assert "1 split, 2 shards, 3 examples" in cli.text("verify", FOLDER)


def test_a_dataset_that_lacks_records(cli, dataset):
    os.truncate(SHARD.format(0), os.path.getsize(SHARD.format(1)))
    assert "has 1 records, where 2 are listed" in cli.error("verify", FOLDER)
    os.remove(SHARD.format(0))
    assert "is missing" in cli.error("verify", FOLDER)
    assert "2 (1 missing)" in cli.text("show", FOLDER)
    Path(FOLDER, "dataset_info.json").write_text("[]")
    assert "is damaged" in cli.error("show", FOLDER)


def test_event_logs(cli):
    for step, run in enumerate(["logs/a/train", "logs/a/train", "logs/b"]):
        with tf.summary.create_file_writer(run).as_default():
            tf.summary.scalar("loss", step / 2, step)
    runs = cli.json("show", "logs")["runs"]
    assert [run["tags"]["loss"]["last_value"] for run in runs.values()] == [0.5, 1]
    assert "Run b (1 file, 2 events)" in cli.text("show", "logs")
    assert "6 events in 3 files" in cli.text("verify", "logs")
    tf.train.write_checkpoint("logs/c", {"w": 1})
    os.truncate(runs["b"]["files"][0], 30)
    assert "truncated" in cli.error("verify", "logs")
