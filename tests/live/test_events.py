import numpy as np
import tensorflow
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import tfcompat


def write(tf, folder):
    writer = tf.summary.create_file_writer(str(folder))
    random = np.random.default_rng(0)
    with writer.as_default(step=2), tf.name_scope("run"):
        tf.summary.scalar("loss é", 0.1, description="Falls.")
        tf.summary.text("notes", [["a", "b"]], 3)
        tf.summary.histogram("normal", random.normal(size=(20, 20)))
        tf.summary.histogram("whole", np.arange(31), buckets=10)
        tf.summary.histogram("none", [1.0], buckets=0)
        tf.summary.write("raw", [1, 2])
    writer.close()
    (path,) = folder.iterdir()
    return list(tensorflow.compat.v1.train.summary_iterator(str(path)))


def test_events_equal_tensorflows_and_tensorboard_loads_them(tmp_path):
    pairs = zip(write(tfcompat, tmp_path / "a"), write(tensorflow, tmp_path / "b"), strict=True)
    for ours, theirs in pairs:
        ours.wall_time = theirs.wall_time
        assert ours == theirs
    loaded = EventAccumulator(str(tmp_path / "a")).Reload()
    assert sorted(loaded.ActivePlugins()) == ["histograms", "scalars", "text"]
    assert loaded.Tensors("run/loss é")[0].step == 2
