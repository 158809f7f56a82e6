"""Real packages under the alias. The expected values are those that they give on TensorFlow."""

import re
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import tfcompat

tfcompat.install_alias()
for _compiled in "tensorflow_text", "reverb":
    sys.modules[_compiled] = mock.MagicMock()

import tensorflow as tf  # noqa: E402
import tensorflow_datasets as tfds  # noqa: E402

tfds.core.utils.gcs_utils._is_gcs_disabled = True
features = tfds.features
LENGTHS = [4, 1, 3, 2, 5, 2]


def step(number):
    image = np.full((4, 4, 3), number, np.uint8)
    return {"observation": {"image": image}, "action": np.float32([number, 1])}


class Episodes(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")

    def _info(self):
        action = features.Tensor(shape=(2,), dtype=np.float32, encoding="zlib")
        steps = {"observation": {"image": features.Image(shape=(4, 4, 3))}, "action": action}
        whole = features.FeaturesDict({"id": np.int64, "steps": features.Dataset(steps)})
        return tfds.core.DatasetInfo(builder=self, features=whole)

    def _split_generators(self, dl_manager):
        return {"train": self._generate_examples()}

    def _generate_examples(self):
        for number, length in enumerate(LENGTHS):
            yield number, {"id": number, "steps": [step(10 * number + t) for t in range(length)]}


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    builder = Episodes(data_dir=tmp_path_factory.mktemp("tfds"))
    config = tfds.download.DownloadConfig(try_download_gcs=False, num_shards=3)
    builder.download_and_prepare(download_config=config)
    return builder


def test_the_guide_reads_each_step_once_and_resumes(builder):
    page = (Path(__file__).parents[2] / "docs" / "packages.md").read_text("utf-8")
    exec(re.search(r"```python\n(import tensorflow as tf.*?)```", page, re.DOTALL)[1], names := {})
    iterator = names["batches"](builder.data_dir).repeat().as_numpy_iterator()
    images, actions = next(iterator)
    steps = [10 * number + t for number, length in enumerate(LENGTHS) for t in range(length)]
    assert sorted(actions[:, 0]) == steps
    assert np.allclose(images[:, 0, 0, 0] * 255, actions[:, 0])
    resumed = names["batches"](builder.data_dir).repeat().as_numpy_iterator()
    resumed.restore(iterator.save())
    assert np.array_equal(next(resumed)[1], next(iterator)[1])


def test_a_seeded_order_of_files(builder):
    config = tfds.ReadConfig(shuffle_seed=3)
    episodes = builder.as_dataset("train", shuffle_files=True, read_config=config)
    assert [int(episode["id"]) for episode in episodes] == [5, 4, 0, 3, 1, 2]


def test_rlds_windows(builder):
    from rlds import transformations

    (episode,) = builder.as_dataset("train").filter(lambda episode: episode["id"] == 2)
    windows = transformations.batch(episode["steps"], 2, 1, drop_remainder=True)
    assert [each["action"][:, 0].numpy().tolist() for each in windows] == [[20, 21], [21, 22]]


def test_clu_shuffles_by_a_key(builder):
    import jax
    from clu import deterministic_data

    dataset = deterministic_data.create_dataset(
        builder,
        split="train",
        batch_dims=[6],
        rng=jax.random.PRNGKey(1),
        num_epochs=1,
        preprocess_fn=lambda episode: {"id": episode["id"]},
    )
    assert next(dataset.as_numpy_iterator())["id"].tolist() == [4, 1, 2, 5, 3, 0]


def test_seqio_packs():
    import seqio

    rows = tf.data.Dataset.from_tensor_slices(["ab", "c", "defg"])
    tokens = rows.map(lambda row: {"targets": seqio.ByteVocabulary().encode_tf(row)})
    packed = seqio.LMFeatureConverter(pack=True)(tokens, {"targets": 4})
    segments = [each["decoder_segment_ids"].tolist() for each in packed.as_numpy_iterator()]
    assert segments == [[1, 1, 2, 0], [1, 1, 1, 1]]
