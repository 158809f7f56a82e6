"""What the conformance suite cannot see: where the device backend's results live."""

import numpy as np
import pytest

import tfcompat as tf

jax = pytest.importorskip("jax")

MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


def on_device(array):
    serialized = tf.io.serialize_tensor(array)
    with tf.device("/GPU:0"):
        return tf.io.parse_tensor(serialized, tf.as_dtype(array.dtype))


def column_major(value):
    with tf.device("/GPU:0"):
        result = tf.raw_ops.Prelinearize(input=value, shape=value.shape, layout=[0, 1])
    return tf.linearized(result).buffers[0]


def test_tf_device_selects_the_backend():
    host = tf.backends.current()
    with tf.device("/GPU:0"):
        assert tf.backends.current() == "device"
        with tf.device("/CPU:0"):
            assert tf.backends.current() in ("c", "numpy")
    assert tf.backends.current() == host


def test_a_parsed_tensor_passes_to_jax_without_a_copy():
    tensor = on_device(MATRIX)
    assert tensor.device.endswith("GPU:0")
    array = jax.dlpack.from_dlpack(tensor)
    assert array.unsafe_buffer_pointer() == tensor._resident.unsafe_buffer_pointer()
    assert array.tolist() == tensor.numpy().tolist() == MATRIX.tolist()


def test_results_pass_to_pytorch_without_a_copy():
    torch = pytest.importorskip("torch")
    tensor = on_device(np.int64([[2**62 + 1, -3]]))
    shared, buffer = torch.from_dlpack(tensor), column_major(tensor)
    assert shared.tolist() == [[2**62 + 1, -3]]
    assert shared.data_ptr() == tensor._resident.unsafe_buffer_pointer()
    assert torch.from_dlpack(buffer).data_ptr() == buffer.unsafe_buffer_pointer()
    assert torch.from_dlpack(on_device(MATRIX.astype("bfloat16"))).dtype == torch.bfloat16


@pytest.mark.parametrize("make", [on_device, jax.numpy.asarray])
def test_prelinearize_stays_on_the_device(make, monkeypatch):
    value = make(MATRIX)
    with monkeypatch.context() as patch:
        for name in "linearize_host", "put":
            patch.delattr(f"tfcompat_device._xla.{name}")
        buffer = column_major(value)
    assert isinstance(buffer, jax.Array)
    assert np.asarray(buffer).tobytes() == MATRIX.tobytes("F")


@pytest.mark.parametrize("dtype", ["int64", "uint64", "float64", "complex128"])
def test_64_bit_values_stay_exact_and_jax_keeps_its_settings(dtype):
    array = np.frombuffer(np.random.default_rng(0).bytes(96), dtype).reshape(2, -1)
    before = jax.config.jax_enable_x64
    tensor = on_device(array)
    assert tensor.numpy().tobytes() == array.tobytes()
    assert np.asarray(column_major(tensor)).tobytes() == array.tobytes("F")
    assert jax.config.jax_enable_x64 == before


@pytest.mark.parametrize(
    ("dtype", "nan"),
    [
        ("float16", "017c"),
        ("bfloat16", "817f"),
        ("float8_e5m2", "7d"),
        ("complex64", "0100807f" * 2),
    ],
)
def test_signalling_nans_survive_a_transposition(dtype, nan):
    array = np.frombuffer(bytes.fromhex(nan * 6), dtype).reshape(2, 3)
    assert np.asarray(column_major(on_device(array))).tobytes().hex() == nan * 6


def test_the_device_never_adopts_the_serialized_bytes():
    serialized = tf.io.serialize_tensor(np.zeros(64, np.uint8)).numpy()
    for padding in range(64):  # One of these puts the elements where XLA would take them over.
        padded = b"\x9a\x06" + bytes([padding]) + bytes(padding) + serialized
        with tf.device("/GPU:0"):
            address = tf.io.parse_tensor(padded, tf.uint8)._resident.unsafe_buffer_pointer()
        assert not 0 <= address - np.frombuffer(padded, np.uint8).ctypes.data < len(padded)


def test_strings_and_sub_byte_types_stay_on_the_host():
    assert on_device(np.array([b"a"], object)).device.endswith("CPU:0")
    nibbles = np.array([[1, -2], [3, 4]], "int4")
    assert on_device(nibbles).device.endswith("CPU:0")
    laid_out = np.asarray(column_major(jax.numpy.asarray(nibbles)))
    assert laid_out.view("int4").tolist() == [1, 3, -2, 4]


def test_a_device_tensor_works_on_the_host():
    tensor = on_device(MATRIX)
    result = tf.raw_ops.Prelinearize(input=tensor, shape=[2, 3], layout=[0, 1])
    assert tf.linearized(result).buffers[0].tobytes() == MATRIX.tobytes("F")
    assert (tensor[1] + 1).numpy().tolist() == [4, 5, 6]
    assert tensor.numpy().flags.writeable


def layer():
    weights = tf.Variable(np.arange(60, dtype=np.float32).reshape(3, 20))
    return weights, tf.function(lambda x: tf.nn.relu(x @ weights - 5))


def test_a_models_results_stay_on_the_device_and_follow_its_variables():
    weights, model = layer()
    for _ in range(4):
        with tf.device("/GPU:0"):
            result = model(on_device(MATRIX))
        assert "GPU" in result.device
        np.testing.assert_array_equal(result, np.maximum(MATRIX @ weights.numpy() - 5, 0))
        weights.assign(weights + 1)


def test_it_works_inside_a_callers_jit():
    (weights, model), serialized = layer(), tf.io.serialize_tensor(MATRIX)

    @jax.jit
    def scored(x):
        with tf.device("/GPU:0"):
            parsed = jax.numpy.asarray(tf.io.parse_tensor(serialized, tf.float32))
            return jax.numpy.asarray(model(x + parsed)).sum(1)

    wanted = np.maximum(2 * MATRIX @ weights.numpy() - 5, 0).sum(1)
    np.testing.assert_array_equal(scored(MATRIX), wanted)
    with tf.device("/GPU:0"):  # Nothing of that trace may have been kept.
        np.testing.assert_array_equal(model(2 * MATRIX).numpy().sum(1), wanted)


def test_a_shape_may_follow_from_values():
    @tf.function(input_signature=[tf.TensorSpec([None])])
    def mask(x):
        return tf.sequence_mask(tf.cast(x * 2, tf.int32))

    with tf.device("/GPU:0"):
        results = [mask([0.5, 1.0]), mask([1.5, 0.0])]
    assert all("GPU" in each.device for each in results)
    assert [each.numpy().tolist() for each in results] == [[[1, 0], [1, 1]], [[1, 1, 1], [0, 0, 0]]]
