import itertools

import numpy as np
import pytest

import tfcompat as tf

CUBE = np.arange(12, dtype=np.uint8).reshape(2, 3, 2)
MATRIX = CUBE[..., 0] // 2


def prelinearize(value, layout, shape=None):
    shape = tuple(value.shape) if shape is None else shape
    return tf.linearized(tf.raw_ops.Prelinearize(input=value, shape=shape, layout=layout))


@pytest.mark.parametrize("convert", [np.asarray, tf.constant])
@pytest.mark.parametrize("layout", [list(p) for p in itertools.permutations(range(3))])
def test_the_result_describes_itself_and_gives_the_tensor_back(convert, layout):
    array = CUBE.astype(np.complex64)
    result = prelinearize(convert(array), layout)
    (buffer,) = result.buffers
    assert buffer.tobytes() == array.transpose(layout[::-1]).tobytes()
    assert (buffer.dtype, buffer.ndim, buffer.flags.writeable) == (np.uint8, 1, False)
    assert (result.dtypes, result.shapes) == ((tf.complex64,), (tf.TensorShape([2, 3, 2]),))
    assert result.layouts == (tuple(layout),)
    assert np.array_equal(result.tensors()[0].numpy(), array)


@pytest.mark.parametrize(
    ("shape", "layout"), [((2, 3), []), ((2, 3), [-1, -1]), ((2, 3), [1, 0]), ((1, 6), [0, 1])]
)
def test_a_layout_that_moves_nothing_shares_a_tensor_but_not_an_array(shape, layout):
    array = np.arange(6.0).reshape(shape)
    tensor = tf.constant(array)
    assert np.shares_memory(prelinearize(tensor, layout).buffers[0], np.asarray(tensor))
    assert not np.shares_memory(prelinearize(array, layout).buffers[0], array)


def test_other_byte_orders_become_little_endian():
    tf.constant(np.zeros(1, ">u2"))  # Whatever has been seen before.
    array = np.array([[1, 2]], ">u2")
    assert prelinearize(array, [0, 1]).buffers[0].tobytes() == b"\1\0\2\0"


def test_a_tuple_slices_one_list_of_layouts():
    result = tf.raw_ops.PrelinearizeTuple(
        inputs=[MATRIX, np.uint8(9), MATRIX[0]], shapes=[[2, 3], [], [3]], layouts=[0, 1, -1]
    )
    opened = tf.linearized(result)
    assert (result.dtype, result.shape) == (tf.variant, [])
    assert [buffer.tolist() for buffer in opened.buffers] == [[0, 3, 1, 4, 2, 5], [9], [0, 1, 2]]
    assert opened.layouts == ((0, 1), (), (0,))
    assert opened.tensors()[1].numpy() == 9


def test_a_session_returns_a_result_that_can_be_opened():
    fed = MATRIX.copy()
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.uint8)
        result = session.run(tf.raw_ops.Prelinearize(input=x, shape=[2, 3]), {x: fed})
    fed[:] = 0
    assert tf.linearized(result).buffers[0].tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"shape": [None, 3]}, "fully known"),
        ({"input": [["a"]], "layout": [5]}, "Unsupported type string"),
        ({"layout": [0, 1]}, "default shape"),
        ({}, "default shape"),
        ({"shape": [2, 3], "layout": [-1]}, "has rank 2"),
        ({"shape": (2, 3), "layout": [0, 0]}, "each axis"),
        ({"shape": (2, 3), "layout": [-1, 0]}, "each axis"),
        ({"shape": (3, 2), "layout": [0, 1]}, "not the declared"),
    ],
)
def test_the_first_failing_check_is_reported(arguments, complaint):
    with pytest.raises(tf.errors.InvalidArgumentError, match=complaint):
        tf.raw_ops.Prelinearize(**{"input": MATRIX, **arguments})


@pytest.mark.parametrize("layout", [0, np.array([0, 1]), [0.0, 1.0], ["a", "b"]])
def test_a_layout_is_a_list_of_ints(layout):
    with pytest.raises(TypeError, match="layout"):
        prelinearize(MATRIX, layout)


def test_only_a_result_can_be_opened():
    with pytest.raises(TypeError, match="Prelinearize"):
        tf.linearized(tf.constant(1))
