import numpy as np
import pytest

import tfcompat as tf
import tfcompat.compat.v1 as v1


@pytest.fixture
def session():
    with tf.Graph().as_default(), v1.Session() as session:
        yield session


def test_only_the_chosen_branch_has_effects_and_they_are_in_order(session):
    flag, count = v1.placeholder(tf.bool), tf.Variable(1)

    def grow():
        count.assign(count * 3)
        return count.assign_add(1, read_value=False)

    done = tf.cond(flag, grow, tf.no_op)
    session.run(count.initializer)
    for fed, wanted in (False, 1), (True, 4), (True, 13):
        assert session.run(done, {flag: fed})
        assert session.run(count) == wanted


def test_a_branch_can_wait_for_an_op_outside_it(session):
    flag, x = v1.placeholder(tf.bool, []), v1.placeholder(tf.int32, [])
    check = tf.debugging.assert_equal(x, 1)
    done = tf.cond(flag, lambda: tf.cond(flag, lambda: check, tf.no_op), tf.no_op)
    assert session.run(done, {flag: True, x: 1})
    with pytest.raises(tf.errors.InvalidArgumentError, match="did not hold"):
        session.run(done, {flag: True, x: 2})


def test_branches_share_the_variables_of_their_graph(session):
    flag = v1.placeholder(tf.bool, [])
    with v1.variable_scope("m", reuse=v1.AUTO_REUSE):
        result = tf.cond(
            flag, lambda: v1.get_variable("w", initializer=2) + 1, lambda: v1.get_variable("w")
        )
    session.run(v1.global_variables_initializer())
    assert [each.name for each in v1.global_variables()] == ["m/w:0"]
    assert [session.run(result, {flag: fed}) for fed in (True, False)] == [3, 2]


def test_a_branch_can_call_python(session):
    flag = v1.placeholder(tf.bool, [])
    results = [
        tf.cond(flag, lambda n=n: v1.py_func(lambda: np.int32(n), [], tf.int32), lambda: 0)
        for n in (1, 2)
    ]
    assert session.run(results, {flag: True}) == [1, 2]


@pytest.mark.parametrize(
    ("other", "error"), [(1.0, TypeError), ((1, 1), ValueError), (None, ValueError)]
)
def test_branches_must_agree(session, other, error):
    with pytest.raises(error):
        tf.cond(v1.placeholder(tf.bool, []), lambda: 1, lambda: other)


def test_a_branch_reads_a_reference_variable_and_assigns_it_but_cannot_be_exported_so(session):
    flag, old = v1.placeholder(tf.bool, []), v1.Variable(5, use_resource=False)
    session.run(old.initializer)
    assert session.run(tf.cond(flag, lambda: old + 1, lambda: old), {flag: True}) == 6
    assigned = tf.cond(flag, lambda: old.assign(1), lambda: old)
    assert [session.run(assigned, {flag: fed}) for fed in (False, True, False)] == [5, 1, 1]
    with pytest.raises(NotImplementedError, match="use_resource"):
        session.graph.as_graph_def()


def test_a_graph_with_branches_and_loops_runs_after_an_import(session):
    x = v1.placeholder(tf.int32, [None, 2], "x")
    y = tf.map_fn(lambda row: tf.cond(row[0] > 1, lambda: row * x[0], lambda: -row), x)
    assert y.shape == [None, 2]
    graph_def = session.graph.as_graph_def()
    for graph in session.graph, tf.Graph():
        with graph.as_default():
            (copy,) = tf.import_graph_def(graph_def, return_elements=[y.name])
        result = v1.Session(graph=graph).run(copy, {"import/x:0": [[1, 2], [3, 4]]})
        assert result.tolist() == [[-1, -2], [3, 8]]
        assert graph.as_graph_def().library == graph_def.library


def test_a_long_loop_needs_no_recursion(session):
    x = v1.placeholder(tf.int32, [None])
    assert session.run(tf.map_fn(tf.negative, x), {x: range(3000)}).tolist()[-1] == -2999


def test_a_concrete_function_can_branch():
    absolute = tf.function(lambda x: tf.cond(x > 0, lambda: x, lambda: -x))
    concrete = absolute.get_concrete_function(tf.TensorSpec([], tf.float32))
    assert "StatelessIf" in [op.type for op in concrete.graph.get_operations()]
    assert concrete(tf.constant(-2.0)).numpy() == 2
