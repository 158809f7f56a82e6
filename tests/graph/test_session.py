import tracemalloc

import numpy as np
import pytest

import tfcompat as tf
import tfcompat.compat.v1 as v1


@pytest.fixture(autouse=True)
def session():
    with tf.Graph().as_default(), v1.Session() as session:
        yield session


def test_fetches_keep_their_structure(session):
    x = v1.placeholder(tf.string, name="x")
    got = session.run({"a": (x, x.op), "b": ["x:0"]}, {"x:0": "é"})
    assert got == {"a": ("é".encode(), None), "b": ["é".encode()]}


def test_sparse_and_ragged_tensors_are_fed_and_fetched(session):
    sparse, ragged = v1.sparse_placeholder(tf.int32), v1.ragged.placeholder(tf.int32, 1, [])
    feeds = {sparse: ([[1]], [7], [3]), ragged: v1.ragged.constant_value([[1, 2], []])}
    dense, rows, value = session.run([tf.sparse.to_dense(sparse), ragged + 1, sparse], feeds)
    assert (dense.tolist(), rows.to_list()) == ([0, 7, 0], [[2, 3], []])
    assert value.dense_shape.tolist() == [3]


def test_a_failure_names_its_node(session):
    x = v1.placeholder(tf.float32, [2], "x")
    with pytest.raises(tf.errors.InvalidArgumentError, match="must feed") as caught:
        session.run(x + 1)
    assert caught.value.op is x.op
    with pytest.raises(ValueError, match=r"shape \(3,\)"):
        session.run(x, {x: [1, 2, 3]})


def test_a_long_chain_needs_no_recursion(session):
    total = tf.constant(0.0)
    for _ in range(1500):
        total = tf.identity(total)
    assert session.run(total + 1) == 1


@pytest.mark.parametrize("use_resource", [True, False])
def test_a_variable_lives_in_each_session(session, use_resource):
    variable = v1.Variable([1, 2], name="v", use_resource=use_resource)
    with pytest.raises(tf.errors.FailedPreconditionError, match="uninitialized"):
        session.run(variable)
    other = v1.Session()
    for each in session, other:
        each.run(v1.global_variables_initializer())
    assert session.run(v1.assign_add(variable, [10, 10])).tolist() == [11, 12]
    assert (variable * 2).eval().tolist() == [22, 24]
    assert other.run(variable).tolist() == [1, 2]
    restored = tf.Variable.from_proto(variable.to_proto())
    assert (restored.name, restored.dtype) == ("v:0", variable.dtype)
    assert restored.eval().tolist() == [11, 12]


def test_get_variable_creates_or_reuses(session):
    with v1.variable_scope("layer"):
        weights = v1.get_variable("w", [30, 20])
        bias = v1.get_variable("b", [2], initializer=tf.constant_initializer(0.5))
        with pytest.raises(ValueError, match="already exists"):
            v1.get_variable("w", [30, 20])
    with v1.variable_scope("layer", reuse=True):
        assert v1.get_variable("w") is weights
        with pytest.raises(ValueError, match="does not exist"):
            v1.get_variable("c", [1])
    session.run(v1.global_variables_initializer())
    assert (weights.name, bias.eval().tolist()) == ("layer/w:0", [0.5, 0.5])
    assert 0.3 < np.abs(weights.eval()).max() <= np.sqrt(6 / 50)


def test_an_option_for_training_is_refused():
    with pytest.raises(NotImplementedError, match="constraint"):
        tf.Variable(1.0, constraint=abs)


def test_a_closed_session_runs_nothing(session):
    session.close()
    with pytest.raises(RuntimeError, match="closed"):
        session.run(tf.constant(1))


def test_an_empty_graph_is_the_first_complaint():
    with pytest.raises(RuntimeError, match="disable_eager_execution"):
        v1.Session(graph=tf.Graph()).run(tf.constant(1))


def test_a_value_is_freed_after_its_last_use(session):
    total = x = v1.placeholder(tf.float64)
    for _ in range(50):
        total += 1
    fed = np.zeros(100_000)
    tracemalloc.start()
    try:
        assert session.run(total, {x: fed})[0] == 50
        assert tracemalloc.get_traced_memory()[1] < 10 * fed.nbytes
    finally:
        tracemalloc.stop()


def test_the_values_of_a_dict_can_be_fetched(session):
    assert session.run({"a": tf.constant(1), "b": tf.constant(2)}.values()) == [1, 2]


def test_a_scope_can_turn_to_reusing():
    with v1.variable_scope("m") as scope:
        weights = v1.get_variable("w", [2])
        scope.reuse_variables()
        assert v1.get_variable("w") is weights
        with tf.Graph().as_default():
            assert v1.get_variable("w", [2]).name == "w:0"
    assert (v1.get_variable_scope().reuse, scope.original_name_scope) == (False, "m/")


def test_default_scope_names_count_variable_scopes_alone():
    names = []
    for _ in range(2):
        with tf.name_scope("n"), v1.variable_scope(None, "dense") as scope:
            names.append(scope.name)
        with v1.variable_scope("a"), v1.variable_scope(None, "dense") as scope:
            names.append(scope.name)
    assert names == ["dense", "a/dense", "dense_1", "a/dense"]


def test_assignments_take_their_options(session):
    filled = v1.constant_initializer([1, 2])
    variable = v1.get_variable("v", [3], initializer=filled, use_resource=False)
    session.run(variable.initializer)
    assert session.run(v1.assign_add(variable, [1, 1, 1], use_locking=True)).tolist() == [2, 3, 3]
    assert session.run(v1.assign(variable, [7.0], validate_shape=False)).tolist() == [7]


def test_a_graph_has_one_global_step():
    graph, train = tf.Graph(), tf.compat.v1.train
    assert train.get_global_step(graph) is None
    with graph.as_default(), tf.name_scope("inner"):
        step = train.get_or_create_global_step()
        assert tf.compat.v1.global_variables() == [step] and not step.trainable
    assert train.get_or_create_global_step(graph) is step
    with tf.compat.v1.Session(graph=graph) as session:
        session.run(step.initializer)
        assert (step.name, step.dtype.name, session.run(step)) == ("global_step:0", "int64", 0)
