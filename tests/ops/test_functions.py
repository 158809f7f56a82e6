import pytest

import tfcompat as tf


@tf.function(input_signature=[tf.TensorSpec([None, None], tf.int32)])
def double(x):
    return x * 2


def test_an_argument_must_fit_the_input_signature():
    assert double([[1]]).numpy().tolist() == [[2]]
    assert double.get_concrete_function(tf.TensorSpec([1, 2], tf.int32)).inputs[0].shape[0] is None
    with pytest.raises(TypeError, match="input_signature"):
        double(tf.ragged.constant([[1], []]))
    with pytest.raises(TypeError, match="input_signature"):
        double.get_concrete_function(tf.TensorSpec([1, 2], tf.float32))


def test_a_returned_variable_is_read():
    variable = tf.Variable(1)
    result = tf.function(lambda: variable)()
    variable.assign(2)
    assert result.numpy() == 1


def test_a_function_that_needs_a_graph_is_traced():
    infos, calls = [], tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int32)])
    def describe(x, scale=3):
        infos.append(tf.compat.v1.saved_model.build_tensor_info(x))
        calls.assign_add(1)
        return {"y": x * scale, "calls": calls, "nothing": None}

    result = describe([1, 2])
    assert (result["y"].numpy().tolist(), result["calls"].numpy()) == ([3, 6], 1)
    assert [(info.name, info.tensor_shape.dim[0].size) for info in infos] == [("x:0", -1)]
