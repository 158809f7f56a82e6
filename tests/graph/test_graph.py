import threading

import pytest

import tfcompat as tf
import tfcompat.compat.v1 as v1


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def test_names_are_unique_without_regard_to_case_and_shared_with_scopes():
    with tf.name_scope("s") as scope:
        inner = tf.constant(0, name="_x")
    names = [tf.constant(0, name=name).name for name in ["a", "A", "a_2", "a", "S"]]
    assert (scope, inner.name) == ("s/", "s/_x:0")
    assert names == ["a:0", "A_1:0", "a_2:0", "a_3:0", "S_1:0"]
    with pytest.raises(ValueError, match="not a valid name"):
        tf.constant(0, name="_x")


def test_python_values_become_named_constants(graph):
    tf.reshape([1, 2], [2, 1], name="r")
    nodes = [(node.name, node.op, node.input[:]) for node in graph.as_graph_def().node]
    assert nodes == [
        ("r/tensor", "Const", []),
        ("r/shape", "Const", []),
        ("r", "Reshape", ["r/tensor", "r/shape"]),
    ]


def test_partly_known_sizes_flow_through_shape_arithmetic():
    x = v1.placeholder(tf.float32, [None, 4, 6])
    sizes = tf.shape(x)
    assert tf.reshape(x, [sizes[0], sizes[1] * sizes[2]]).shape == [None, 24]
    assert tf.zeros(tf.concat([sizes[:2], [3]], 0)).shape == [None, 4, 3]
    assert tf.reshape(x, v1.placeholder_with_default([2, 12], [2])).shape == [None, None]


def test_clashing_inputs_are_refused_while_building(graph):
    x = v1.placeholder(tf.float32, [2])
    with pytest.raises(ValueError, match=r"input shapes: \(2,\), \(3,\)"):
        tf.add(x, [1.0, 2.0, 3.0])
    with pytest.raises(TypeError, match=r"tf\.cast"):
        tf.add(x, tf.constant(1))
    with tf.Graph().as_default(), pytest.raises(ValueError, match="same graph"):
        tf.add(x, tf.constant(1.0))


def test_an_op_joins_the_graph_of_its_inputs(graph):
    x = v1.placeholder(tf.int32)
    with tf.Graph().as_default():
        assert (x + 1).graph is graph


def test_a_symbolic_tensor_has_no_value():
    x = v1.placeholder(tf.bool, [])
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError):
        bool(x)
    assert not hasattr(x, "numpy")
    assert {x: 1}[x] == 1


def test_the_default_graph_belongs_to_one_thread():
    seen = []
    thread = threading.Thread(target=lambda: seen.append(tf.executing_eagerly()))
    thread.start()
    thread.join()
    assert (seen, tf.executing_eagerly()) == ([True], False)


def test_devices_and_control_inputs_are_recorded():
    first = tf.no_op("first")
    with tf.device("/job:a"), tf.device("/gpu:1"), tf.control_dependencies([first]):
        node = tf.constant(1).op.node_def
    assert (node.device, node.input[:]) == ("/job:a/device:GPU:1", ["^first"])


def test_a_missing_name_is_shown_similar_ones(graph):
    v1.placeholder(tf.int32, name="images")
    with pytest.raises(KeyError, match="Similar names: images"):
        graph.get_tensor_by_name("image:0")


def test_a_finalized_graph_takes_no_more_ops(graph):
    graph.finalize()
    with pytest.raises(RuntimeError, match="finalized"):
        tf.constant(1)


def test_an_input_is_not_also_a_control_input():
    with tf.Graph().as_default():
        first, second = tf.constant(1, name="a"), tf.constant(2, name="b")
        with tf.control_dependencies([first, second]):
            assert tf.identity(first).op.node_def.input == ["a", "^b"]


def test_consumers_follow_the_growing_graph():
    x = v1.placeholder(tf.float32)
    assert x.consumers() == []
    square = x * x
    assert x.consumers() == [square.op]
    negated = -x
    assert (x.consumers(), square.consumers()) == ([square.op, negated.op], [])
