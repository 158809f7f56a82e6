import numpy as np
import pytest

import tfcompat as tf
from tfcompat.backends import use
from tfcompat.plugin import hookimpl

FORTY_TWO = bytes.fromhex("0803120022042a000000")


def serialized(value):
    return tf.io.serialize_tensor(value).numpy()


def test_what_is_declined_or_lacking_falls_to_the_bundled_backends(register):
    only_floats = hookimpl(lambda element: b"mine" if element.name == "float32" else None)
    register("partial", tfcompat_serialize_tensor=only_floats)
    with use("partial"):
        assert (serialized(1.0), serialized(42)) == (b"mine", FORTY_TWO)
        assert tf.io.parse_tensor(FORTY_TWO, tf.int32).numpy() == 42


def test_a_wrapper_surrounds_the_backends_own_kernel_and_the_fallback(register):
    @hookimpl(wrapper=True, specname="tfcompat_serialize_tensor")
    def bracket():
        return b"[" + (yield) + b"]"

    only_floats = hookimpl(lambda element: b"mine" if element.name == "float32" else None)
    register("both", bracket=bracket, tfcompat_serialize_tensor=only_floats)
    with use("both"):
        assert (serialized(1.0), serialized(42)) == (b"[mine]", b"[" + FORTY_TWO + b"]")


class Resident:
    def __init__(self, array):
        self._array, self.shape, self.dtype = array, array.shape, array.dtype

    def __array__(self, dtype=None, copy=None):
        return self._array


@pytest.mark.parametrize("hooks", [{}, {"tfcompat_linearize": hookimpl(lambda: None)}])
def test_the_fallback_gets_device_arrays_on_the_host(register, hooks):
    @hookimpl(wrapper=True)
    def parse():
        return Resident((yield))

    register("far", Resident, tfcompat_parse_tensor=parse, **hooks)
    with use("far"):
        tensor = tf.io.parse_tensor(serialized(np.uint8([[0, 1], [2, 3]])), tf.uint8)
        assert "GPU" in tensor.device
        result = tf.raw_ops.Prelinearize(input=tensor, shape=[2, 2], layout=[0, 1])
    assert tf.linearized(result).buffers[0].tolist() == [0, 2, 1, 3]


def test_a_backend_hears_of_the_thread_count(register):
    heard = []
    register("threaded", tfcompat_set_threads=hookimpl(lambda count: heard.append(count)))
    tf.backends.set_threads(3)
    with use("threaded"):
        tf.backends.set_threads(1)
    assert (heard, tf.backends.get_threads()) == ([3, 1], 1)
    with pytest.raises(ValueError, match="from 0 up"):
        tf.backends.set_threads(-1)
