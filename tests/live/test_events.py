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
        tf.summary.audio("sound", np.float32(random.uniform(-1, 1, (4, 9, 2))), 8000)
        tf.summary.audio("silence", np.zeros((0, 9, 1), np.float32), 8000)
        tf.compat.v1.summary.scalar("old", 1, family="kin")

        def log(step):
            with tf.name_scope("inner"), tf.summary.record_if(step > 4):
                tf.summary.scalar("traced", step * 2, step)
                tf.summary.histogram("steps", [step, 1], step)

        traced = tf.function(log).get_concrete_function(tf.TensorSpec([], tf.int64))
        for step in 4, 5:
            traced(tf.constant(step, tf.int64))
    writer.close()
    (path,) = folder.iterdir()
    return list(tensorflow.compat.v1.train.summary_iterator(str(path)))


def test_events_equal_tensorflows_and_tensorboard_loads_them(tmp_path):
    pairs = zip(write(tfcompat, tmp_path / "a"), write(tensorflow, tmp_path / "b"), strict=True)
    for ours, theirs in pairs:
        ours.wall_time = theirs.wall_time
        assert ours == theirs
    loaded = EventAccumulator(str(tmp_path / "a")).Reload()
    assert sorted(loaded.ActivePlugins()) == ["audio", "histograms", "scalars", "text"]
    assert loaded.Tensors("run/loss é")[0].step == 2


def merged(tf):
    v1, numbers = tf.compat.v1, np.float32(np.random.default_rng(0).normal(size=(2, 5, 4, 3)))
    with tf.Graph().as_default(), v1.Session() as session, v1.name_scope("outer"):
        for _ in range(2):
            v1.summary.scalar("a loss", 3)
        v1.summary.histogram("values", np.round(numbers * 4), family="kin")
        v1.summary.histogram("nothing", np.zeros(0))
        v1.summary.image("signed", np.where(numbers > 2, np.nan, numbers))
        v1.summary.image("plain", np.abs(numbers), 1)
        v1.summary.image("single", np.uint8(numbers[:1] > 0))
        v1.summary.audio("sound", numbers[:, :, 0, 0], 8000)
        v1.summary.text("note", tf.constant(["a"]))
        v1.summary.tensor_summary("any", [1, 2], "Two numbers.")
        summary = tensorflow.compat.v1.Summary.FromString(session.run(v1.summary.merge_all()))
    for value in summary.value:
        if png := value.image.encoded_image_string:
            value.image.encoded_image_string = tensorflow.io.decode_png(png).numpy().tobytes()
    return list(summary.value)


def test_tensorflow_1s_summary_ops():
    for ours, theirs in zip(merged(tfcompat), merged(tensorflow), strict=True):
        assert ours == theirs
