import gc
import pickle
import weakref

import numpy as np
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


def test_a_function_is_traced_once_for_each_kind_of_arguments():
    seen = []

    @tf.function
    def scaled(x, factor=2):
        seen.append(factor)
        return x * factor

    one, two = tf.constant(1), tf.constant(2)
    results = [scaled(one), scaled(two, 2), scaled(factor=2, x=np.int32(3)), scaled(one, 3)]
    assert ([int(each) for each in results], seen) == ([2, 4, 6, 3], [2, 3])
    scaled(tf.constant([1]))
    assert scaled.experimental_get_tracing_count() == 3


def test_keywords_reach_their_own_parameters():
    difference, x, y = tf.function(lambda b, a: b - a), tf.constant(5), tf.constant(1)
    results = [difference(a=x, b=x), difference(a=y, b=x), difference(b=y, a=x), difference(x, y)]
    assert list(map(int, results)) == [0, 4, -4, 4]


def test_shapes_are_relaxed_on_request():
    function = tf.function(tf.reduce_sum, reduce_retracing=True)
    assert [int(function(tf.ones([n, 2]))) for n in range(1, 5)] == [2, 4, 6, 8]
    assert function.experimental_get_tracing_count() == 2


def test_a_concrete_function_checks_its_arguments():
    power = tf.function(lambda a, b: a**b).get_concrete_function(tf.TensorSpec([], name="base"), 2)
    assert power(3.0) == power(a=3.0, b=2) == power(base=tf.constant(3.0)) == 9
    with pytest.raises(TypeError, match="traced with 2, but got 3"):
        power(3.0, 3)
    with pytest.raises(tf.errors.InvalidArgumentError, match="float32, not int32"):
        power(tf.constant(3))


def test_each_object_makes_its_variables_on_its_first_call():
    class Total:
        value = None

        @tf.function
        def add(self, x):
            if self.value is None:
                self.value = tf.Variable(x * 2)
            return self.value.assign_add(x)

    first, second = Total(), Total()
    calls = (first, 1), (first, 5), (second, 10)
    assert [int(total.add(tf.constant(x))) for total, x in calls] == [3, 8, 30]
    assert first.add.get_concrete_function(tf.constant(0)).variables == (first.value,)
    dropped = weakref.ref(first)
    del first, calls
    gc.collect()
    assert dropped() is None
    with pytest.raises(ValueError, match="only on its first call"):
        tf.function(lambda: tf.Variable(1) + 1)()


def test_effects_run_in_order_through_calls_branches_and_loops():
    value = tf.Variable(1)
    triple = tf.function(lambda: value.assign(value * 3, read_value=False))

    @tf.function
    def job():
        first = value.read_value()
        triple()
        if value > 0:
            value.assign_add(1)
        for _ in tf.range(2):
            triple()
        return first, value + 0

    assert [list(map(int, job())) for _ in range(2)] == [[1, 36], [36, 981]]


def test_init_scope_runs_once_and_eagerly():
    seen = []

    @tf.function
    def job():
        with tf.init_scope():
            seen.append((tf.constant(1) + 1).numpy())

    job(), job()
    assert seen == [2]


def test_functions_can_run_eagerly():
    function = tf.function(lambda x: x.numpy())
    with pytest.raises(AttributeError, match="py_function"):
        function(tf.constant(1))
    tf.config.run_functions_eagerly(True)
    try:
        assert function(tf.constant(1)) == 1
    finally:
        tf.config.run_functions_eagerly(False)


def test_an_iterator_moves_on_with_each_call():
    numbers = iter(tf.data.Dataset.range(5))

    @tf.function
    def until_odd(iterator):
        total = next(iterator)
        for number in iterator:
            total += number
            if number % 2 == 1:
                break
        return total, iterator.get_next_as_optional().has_value()

    assert [(int(a), bool(b)) for a, b in (until_odd(numbers), until_odd(numbers))] == [
        (1, True),
        (7, False),
    ]


def test_a_wrapped_graph_is_pruned():
    with tf.Graph().as_default() as graph:
        tf.identity(tf.compat.v1.placeholder(tf.float32, [], "x") * 2, "y") + 1
    graph_def = graph.as_graph_def()
    wrapped = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    double = wrapped.prune("x:0", {"y": "y:0"})
    assert double(x=tf.constant(2.0)) == tf.function(double)(tf.constant(2.0)) == {"y": 4}


def test_a_function_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(double)) is double
