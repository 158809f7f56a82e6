import copy
import pickle

import ml_dtypes
import numpy as np
import pytest

import tfcompat as tf


class Exposes:
    """Hands NumPy its own memory, as PyTorch and pandas do."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@pytest.mark.parametrize("size", [3, 200_000])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: x[::-1][::-1], Exposes, lambda x: [x]])
def test_a_tensor_never_shares_writable_memory(size, wrap):
    source = np.ones(size, np.float32)
    tensor = tf.constant(wrap(source))
    source[:] = 2
    tensor.numpy()[:] = 3
    assert (tensor.numpy() == 1).all()


def test_a_graph_constant_and_a_variable_keep_their_own_values():
    source = np.ones(3, np.float32)
    with tf.Graph().as_default(), tf.Session() as session:
        constant, variable = tf.constant(source), tf.Variable([0.0] * 3)
        variable.load(source)
        source[:] = 2
        for fetched in session.run([constant, variable]):
            fetched[:] = 3
        assert np.array_equal(session.run([constant, variable]), np.ones((2, 3)))


def test_the_array_view_is_read_only_aligned_and_shared():
    tensor = tf.io.parse_tensor(tf.io.serialize_tensor(np.arange(5.0)).numpy(), tf.float64)
    view = np.asarray(tensor)
    assert view.flags.aligned and not view.flags.writeable
    assert np.shares_memory(view, np.asarray(tensor))
    assert np.array(tensor).flags.writeable


def test_dlpack_never_lets_a_consumer_change_the_tensor():
    tensor = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    for exported in tensor, tensor[:, ::-1]:
        array = np.from_dlpack(exported)
        assert np.array_equal(array, exported.numpy())
        assert not (array.flags.writeable and np.shares_memory(array, np.asarray(tensor)))
    with pytest.raises(BufferError, match="string"):
        tf.constant("a").__dlpack__()
    with pytest.raises(BufferError, match="could write"):
        tensor.__dlpack__(copy=False)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_dlpack_carries_the_types_that_numpy_lacks(name):
    jnp = pytest.importorskip("jax.numpy")
    array = np.array([0.5, -2], getattr(ml_dtypes, name))
    received = jnp.from_dlpack(tf.constant(array))
    assert (received.dtype, received.tolist()) == (array.dtype, [0.5, -2])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_values_can_be_copied_and_pickled(clone):
    assert clone(tf.qint8) is tf.qint8
    assert clone(tf.TensorSpec([None, 2], tf.int8, "x")) == tf.TensorSpec([None, 2], tf.int8, "x")
    assert clone(tf.constant([1, 2], tf.qint8)).dtype is tf.qint8
    assert clone(tf.io.serialize_tensor(1)).numpy() == tf.io.serialize_tensor(1).numpy()
    assert clone(tf.ragged.constant([[1], []])).to_list() == [[1], []]
    assert clone(tf.SparseTensor([[1]], ["a"], [2])).values.numpy().tolist() == [b"a"]
    error = clone(tf.errors.DataLossError(None, None, "cut"))
    assert (type(error), error.message, error.error_code) == (tf.errors.DataLossError, "cut", 15)


def nested(depth):
    value = 1
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize("convert", [tf.constant, tf.make_tensor_proto, tf.ragged.constant])
def test_cyclic_and_deep_lists_are_refused(convert):
    cyclic = []
    cyclic += [cyclic, cyclic]
    for value in cyclic, nested(100_000):
        with pytest.raises(ValueError, match="limit rank"):
            convert(value)
    with pytest.raises(ValueError):
        convert([[1, 2], cyclic])


def test_rows_that_would_be_dropped_are_refused():
    with pytest.raises(ValueError, match="non-rectangular"):
        tf.constant([[], [1]])


def test_numpy_bytes_keep_their_trailing_nuls():
    wire = tf.io.serialize_tensor(1).numpy()
    assert tf.io.parse_tensor(np.bytes_(wire), tf.int32).numpy() == 1


def test_a_negative_uint64_wraps():
    assert tf.constant(-1, tf.uint64).numpy() == 2**64 - 1


def test_a_dtype_compares_with_what_converts_to_it():
    assert tf.float32 == np.float32 and tf.float32 != "int32" and tf.float32 != object()
    assert {tf.as_dtype("half"): 1}[tf.float16] == 1
    assert tf.float32.is_compatible_with(tf.as_dtype("float32_ref"))
    assert not tf.as_dtype("float32_ref").is_compatible_with(tf.float32)


def test_shapes_merge_compare_and_stop_at_rank_254():
    assert tf.TensorShape([2, None]).merge_with([None, 3]) == [2, 3]
    assert tf.TensorShape([2, 3]).most_specific_compatible_shape([2, 4]) == [2, None]
    assert tf.TensorShape(tf.TensorShape([None, 0]).as_proto()) == [None, 0]
    assert tf.TensorShape([2]).is_subtype_of(tf.TensorShape([None]))
    assert not tf.TensorShape([None]).is_subtype_of(tf.TensorShape([2]))
    assert tf.TensorShape([1] * 254).rank == 254
    for dims in [1] * 255, [-1]:
        with pytest.raises(ValueError):
            tf.TensorShape(dims)


def test_a_registered_type_converts(monkeypatch):
    class Lazy:
        pass

    monkeypatch.setattr("tfcompat._graph.constants._CONVERTERS", [])
    tf.register_tensor_conversion_function(Lazy, lambda value, **options: tf.constant(2))
    tf.register_tensor_conversion_function(Lazy, lambda value, **options: NotImplemented, 0)
    assert (tf.constant(1) + Lazy()).numpy() == 3
