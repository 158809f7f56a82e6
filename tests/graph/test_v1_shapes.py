import pickle

import numpy as np
import pytest

import tfcompat.compat.v1 as tf


@pytest.fixture
def x():
    tf.disable_v2_tensorshape()
    with tf.Graph().as_default():
        yield tf.placeholder(tf.float32, [None, 4, 3], "x")
    tf.enable_v2_tensorshape()


def test_shapes_yield_dimensions(x):
    assert [size.value for size in x.shape] == x.shape.as_list() == [None, 4, 3]
    assert (x.shape[0].value, x.shape[-1].value) == (None, 3)
    assert str(x) == 'Tensor("x:0", shape=(?, 4, 3), dtype=float32)'
    assert repr(x.shape[:2]) == "TensorShape([Dimension(None), Dimension(4)])"


def test_dimensions_serve_as_sizes(x):
    batch, height, width = x.shape
    assert tf.reshape(x, [-1, height * width]).shape.as_list() == [None, 12]
    assert tf.placeholder(tf.int32, [batch * 2, height // 2]).shape.as_list() == [None, 2]
    assert tf.concat([x, x], 0).shape.as_list() == [None, 4, 3]
    assert np.zeros(x.shape[1:]).size == np.prod(x.shape[1:]) == 12
    assert (height * 0.5, 1 - height, pickle.loads(pickle.dumps(width)).value) == (2.0, -3, 3)


def test_dims_serve_as_sizes_in_tensorflow_2():
    matrix = tf.ones([2, 3])
    assert type(matrix.shape[0]) is int
    assert tf.reshape(matrix, [matrix.shape.dims[1], -1]).shape == [3, 2]
