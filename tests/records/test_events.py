import threading

import numpy as np
import pytest

import tfcompat as tf
from tfcompat import _protos
from tfcompat.python.summary.summary_iterator import summary_iterator


def events_in(folder):
    (path,) = folder.glob("events.out.tfevents.*")
    return list(summary_iterator(path))


def values_in(folder):
    return [
        (event.step, value.tag, tf.make_ndarray(value.tensor).tolist())
        for event in events_in(folder)
        for value in event.summary.value
    ]


@pytest.fixture
def writer(tmp_path):
    writer = tf.summary.create_file_writer(tmp_path)
    with writer.as_default():
        yield writer
    writer.close()


def test_a_scalar_is_on_disk_at_once_with_tensorflows_bytes(writer, tmp_path):
    assert tf.summary.scalar("é b", 1, step=7, description="d").numpy()
    first, event = events_in(tmp_path)
    assert (first.file_version, event.step, event.wall_time > 0) == ("brain.Event:2", 7, True)
    (value,) = event.summary.value
    assert (value.tag, value.tensor.tensor_content) == ("é b", b"\0\0\x80?")
    assert value.metadata.SerializeToString() == b"\n\t\n\x07scalars\x1a\x01d"


def test_name_scopes_prefix_tags(writer, tmp_path):
    with tf.name_scope("a"), tf.name_scope("b"):
        tf.summary.scalar("x", np.float64(1.5), np.int32(1))
    tf.summary.scalar("x", tf.constant(2), tf.constant(2, tf.int64))
    assert values_in(tmp_path) == [(1, "a/b/x", 1.5), (2, "x", 2.0)]


def test_the_default_step_follows_a_variable_and_ends_with_its_block(writer, tmp_path):
    step = tf.Variable(3, dtype=tf.int64)
    with writer.as_default(step):
        tf.summary.scalar("x", 0)
        step.assign_add(1)
        tf.summary.scalar("x", step)
    assert values_in(tmp_path) == [(3, "x", 0), (4, "x", 4)]
    with pytest.raises(ValueError, match="No step set"):
        tf.summary.scalar("x", 0)


def test_nothing_is_written_by_another_thread_or_under_a_false_condition(writer, tmp_path):
    results = []
    thread = threading.Thread(target=lambda: results.append(tf.summary.scalar("x", 1, 1)))
    thread.start()
    thread.join()
    with tf.summary.record_if(lambda: False):
        results += [tf.summary.scalar("x", 1, 1), tf.summary.should_record_summaries()]
    assert [bool(result) for result in results] == [False] * 3
    assert values_in(tmp_path) == []


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ([1, 2, 2, 5], [[1, 3, 3], [3, 5, 1]]),
        ([2, 2], [[2, 2, 0], [2, 2, 2]]),
        ([], [[0, 0, 0], [0, 0, 0]]),
        ([1, np.nan], [[np.nan, np.nan, 0]] * 2),
    ],
)
def test_histogram_buckets(writer, tmp_path, data, rows):
    tf.summary.histogram("h", data, 1, buckets=2)
    np.testing.assert_array_equal(values_in(tmp_path)[0][2], rows)


def test_an_image_is_its_width_height_and_pngs(writer, tmp_path):
    tf.summary.image("i", np.full((2, 1, 3, 1), 2.0), 1, max_outputs=1)
    width, height, png = values_in(tmp_path)[0][2]
    assert (width, height) == (b"3", b"1")
    assert tf.io.decode_image(png).numpy().tolist() == [[[255]] * 3]


@pytest.mark.parametrize(
    ("function", "data", "step", "error"),
    [
        (tf.summary.scalar, [1], 1, ValueError),
        (tf.summary.scalar, "1", 1, TypeError),
        (tf.summary.scalar, 1, 1.5, TypeError),
        (tf.summary.text, 1, 1, TypeError),
        (tf.summary.image, np.zeros((2, 2, 3)), 1, ValueError),
    ],
)
def test_bad_arguments_write_nothing(writer, tmp_path, function, data, step, error):
    with pytest.raises(error):
        function("x", data, step)
    assert values_in(tmp_path) == []


def test_a_closed_writer_is_refused(writer):
    writer.close()
    with pytest.raises(RuntimeError, match="closed"):
        tf.summary.scalar("x", 1, 1)


def test_a_tag_need_not_be_a_valid_scope():
    with tf.Graph().as_default(), tf.summary.experimental.summary_scope("a b:é") as names:
        assert names == ("a b:é", "ab/")


@pytest.mark.parametrize("suffix", [".x", b".x", tf.constant(".x")])
def test_a_suffix_of_any_kind_and_a_summary_without_a_name(tmp_path, suffix):
    writer = tf.summary.create_file_writer(tmp_path, filename_suffix=suffix)
    with writer.as_default():
        tf.summary.scalar("", 2, 1)
    writer.close()
    assert [path.suffix for path in tmp_path.iterdir()] == [".x"]
    assert values_in(tmp_path) == [(1, "scalar_summary", 2)]


def test_reading_goes_on_when_a_cut_file_grows(writer, tmp_path):
    tf.summary.text("t", "words", 5)
    whole = next(tmp_path.iterdir()).read_bytes()
    path = tmp_path / "growing"
    path.write_bytes(whole[:-3])
    events = tf.compat.v1.train.summary_iterator(path)
    with pytest.raises(tf.errors.DataLossError):
        list(events)
    with path.open("ab") as file:
        file.write(whole[-3:])
    assert [event.step for event in events] == [5]


def test_version_1_writer(tmp_path):
    summary = tf.Summary(value=[{"tag": "a", "simple_value": 1, "metadata": {"display_name": "A"}}])
    with tf.Graph().as_default() as graph:
        tf.placeholder(tf.float32, name="x")
    with tf.compat.v1.summary.FileWriter(tmp_path, graph) as writer:
        writer.add_summary(summary, 3)
        writer.add_summary(summary.SerializeToString(), 4.0)
    with pytest.warns(UserWarning, match="closed"):
        writer.add_summary(summary, 5)
    _, drawn, first, second = events_in(tmp_path)
    assert tf.GraphDef.FromString(drawn.graph_def).node[0].name == "x"
    assert (first.step, first.summary) == (3, summary)
    assert (second.step, second.summary.value[0].HasField("metadata")) == (4, False)
    writer.reopen()
    writer.close()
    assert len(list(tmp_path.iterdir())) == 2


def test_events_are_records_under_the_internal_path_too(writer, tmp_path):
    (record,) = tf.python.lib.io.tf_record.tf_record_iterator(next(tmp_path.iterdir()))
    assert tf.Event.FromString(record).file_version == "brain.Event:2"


def test_summaries_in_a_traced_function_and_in_a_graph(writer, tmp_path):
    step = tf.Variable(0, dtype=tf.int64)

    def log(x):
        with tf.summary.record_if(x > 0):
            tf.summary.scalar("x", x, step)

    traced = tf.function(log).get_concrete_function(tf.TensorSpec([]))
    for x in 1.0, -1.0, 2.0:
        step.assign_add(1)
        traced(tf.constant(x))
    with tf.Graph().as_default(), tf.Session() as session:
        tf.summary.text("y", "a", 9)
        session.run([tf.compat.v1.summary.all_v2_summary_ops(), writer.flush()])
    assert values_in(tmp_path) == [(1, "x", 1), (3, "x", 2), (9, "y", b"a")]


def test_audio(writer, tmp_path):
    tf.summary.audio("a", np.ones((4, 2, 1)), 8000, 0, max_outputs=1)
    (((wav, label),),) = [value for _, _, value in values_in(tmp_path)]
    assert (wav[:4], wav[-4:], label) == (b"RIFF", b"\xff\x7f" * 2, b"")


def test_tensorflow_1s_summary_ops():
    v1 = tf.compat.v1
    with tf.Graph().as_default(), tf.Session() as session:
        loss = v1.summary.scalar("a loss", 2)
        v1.summary.histogram("h", [0.0, 1, 1], family="kin")
        first, second = v1.Summary.FromString(session.run(v1.summary.merge_all())).value
        assert (first.tag, first.simple_value) == ("a_loss", 2)
        assert (second.tag, second.histo.bucket) == ("kin/kin/h", [0, 1, 0, 2, 0])
        with pytest.raises(tf.errors.InvalidArgumentError, match="Duplicate tag"):
            session.run(v1.summary.merge([loss, loss]))


def test_the_graph_of_a_traced_call(writer, tmp_path):
    tf.summary.trace_on()
    tf.function(lambda x: -x)(tf.constant(1))
    tf.summary.trace_export("call", 0)
    ((_, tag, stored),) = values_in(tmp_path)
    (graphs,) = _protos.RunMetadata.FromString(stored).function_graphs
    assert tag == "call" and "Neg" in [node.op for node in graphs.pre_optimization_graph.node]
    with pytest.raises(ValueError, match="trace_on"):
        tf.summary.trace_export("call", 0)
