import numpy as np
import pytest

import tfcompat as tf
from tfcompat._data import tracing


def test_function_converts_arrays_and_results():
    @tf.function
    def describe(x, factor):
        assert isinstance(x, tf.Tensor) and factor == 2
        return {"scaled": x * factor, "label": "a", "nothing": None}

    result = describe(np.ones(1), factor=2)
    assert describe.__name__ == "describe"
    assert result["scaled"].numpy() == [2]
    assert (result["label"].numpy(), result["nothing"]) == (b"a", None)


def test_a_method_with_an_input_signature():
    class Scale:
        factor = 3

        @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
        def __call__(self, x):
            return x * self.factor

    assert Scale()(x=[1, 2]).numpy().tolist() == [3.0, 6.0]
    (mapped,) = tf.data.Dataset.from_tensors([1.0]).map(Scale())
    assert mapped.numpy() == [3.0]
    for wrong in tf.constant([1]), [[1.0]]:
        with pytest.raises(TypeError, match="input_signature"):
            Scale()(wrong)


def test_py_function_takes_and_gives_tensors():
    @tf.py_function(Tout=tf.int32)
    def length(text):
        return len(text.numpy())

    lengths = tf.data.Dataset.from_tensor_slices(["a", "bcd"]).map(length)
    assert lengths.element_spec == tf.TensorSpec(None, tf.int32)
    assert list(lengths.as_numpy_iterator()) == [1, 3]
    ragged = tf.ragged.constant([[1], [2, 3]])
    spec = tf.RaggedTensorSpec([2, None], tf.int32)
    assert tf.py_function(lambda r: r * 2, [ragged], spec).to_list() == [[2], [4, 6]]


def test_numpy_function_in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.int64)
        good = tf.numpy_function(lambda x: (x + 1, b"a\0"), [x], [tf.int64, tf.string])
        assert session.run(good, {x: 1}) == [2, b"a\0"]
        with pytest.raises(tf.errors.InvalidArgumentError, match="float64"):
            session.run(tf.numpy_function(lambda x: 1.5, [x], tf.float32), {x: 1})
        with pytest.raises(tf.errors.UnknownError, match="KeyError"):
            session.run(tf.compat.v1.py_func(lambda x: {}[x], [x], tf.int64), {x: 1})


def test_a_slow_function_does_not_read_a_generator_ahead(monkeypatch):
    monkeypatch.setattr(tracing, "_SLOW_SECONDS", -1)
    made = []

    def numbers():
        for number in range(40):
            made.append(number)
            yield number

    inner = lambda _: tf.data.Dataset.from_generator(numbers, tf.int64)  # noqa: E731
    for source in inner(0), tf.data.Dataset.range(1).flat_map(inner):
        made.clear()
        assert [len(made) for _ in source.map(lambda x: x + 1)] == list(range(1, 41))
