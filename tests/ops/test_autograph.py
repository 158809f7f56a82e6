"""A converted function gives what Python gives for it on eager tensors."""

import collections
import contextlib
import functools
import traceback

import pytest

import tfcompat as tf

Pair = collections.namedtuple("Pair", "first second")
SAME = []
TOTAL = 0


def same(function):
    SAME.append(function)
    return function


def plain(value):
    return tf.nest.map_structure(lambda x: tf.convert_to_tensor(x).numpy().tolist(), value)


@same
def chain_of_branches(x):
    if x > 10:
        y = 1
    elif 2 < x < 6:
        y = x
    else:
        y = -x
    return y


@same
def early_returns(x):
    if x > 10:
        return x * 2
    y = x + 1
    if y > 3:
        if y > 6:
            return y
        z = y * 3
    else:
        z = y
    return z - 1


@same
def a_name_that_is_dead_may_differ(x):
    if x > 1:
        y = tf.cast(x, tf.float32)
        x = tf.cast(y, tf.int32) + 1
    y = x * 2
    return y


@same
def items_and_attributes(x):
    features, holder = {"a": x, "b": x}, type("Holder", (), {"value": x})()
    for step in tf.range(3):
        holder.value += step
    if x > 1:
        features["a"] = x * 5
    else:
        features["b"] = -x
    return features, holder.value


@same
def loop_with_else(x):
    for item in tf.range(x):
        if item == 4:
            break
    else:
        x = -x
    return x


@same
def return_from_nested_loops(x):
    while True:
        for item in tf.range(3):
            if x + item > 12:
                return Pair(x, item)
        x += 5


@same
def python_loops_stay_python(x):
    parts = []
    for index in range(5):
        if index == 1:
            continue
        if index == 4:
            break
        parts.append(x + index)
    return parts


@same
def handlers_and_blocks(x):
    try:
        if x > 0:
            x += 1
        raise KeyError("key")
    except KeyError as error:
        if x > 3:
            x *= len(error.args[0])
    finally:
        x += 100
    with contextlib.nullcontext(5) as step:
        if x > 110:
            return x + step
    return -x


@same
def newer_syntax(x):
    match [x, "text"]:
        case [value, str()]:
            if (doubled := value * 2) > 6:
                x = doubled
    total: int = x
    if x > 9:
        total = sum([item + 1 for item in (x, x)])
    return total


@same
def closures_and_nonlocal(x):
    total = x

    def bump():
        nonlocal total
        if total > 2:
            total += 5

    if x > 4:
        scale = 2
        x = (lambda: x * scale)()
    bump()
    bump()
    return total, x


@same
def lambdas_on_one_line(x):
    first, second = (lambda x: x + 1 if x > 2 else x), (lambda x: x - 1 if x > 2 else x)
    return first(x), second(x)


@same
def builtins(x):
    total = 0
    for index in range(x):
        total += index
    return total, len(tf.range(x)), max(x, 3), min(x, 3), abs(-x), int(float(x) * 1.5)


@same
def over_a_dataset(x):
    total = tf.constant(0, tf.int64)
    for index, item in enumerate(tf.data.Dataset.range(tf.cast(x, tf.int64))):
        if item > 5:
            break
        total += index * item
    return total


@same
def collected_in_a_tensor_array(x):
    rows = tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[2])
    for index in tf.range(x):
        if index % 2 == 0:
            rows = rows.write(rows.size(), [index, x])
    return rows.stack()


@same
def a_growing_tensor(x):
    grown = tf.zeros([1])
    for _ in tf.range(x % 4):
        tf.autograph.experimental.set_loop_options(shape_invariants=[(grown, [None])])
        grown = tf.concat([grown, grown + 1], 0)
    return grown


class Base:
    def __call__(self, x):
        return x if x > 0 else -x


class Derived(Base):
    __factor = 2

    def __call__(self, x):
        if x > 5:
            x = super().__call__(x - 20)
        return x * self.__factor


def choose(low, x, *, high):
    return low if x < 3 else high


SAME += [Derived(), Derived().__call__, functools.partial(choose, 7, high=9)]
SAME += [first for first, _ in [((lambda x: x > 1 and x < 7), (lambda x: x > 1 or x < 7))]]


@pytest.mark.parametrize("function", SAME, ids=lambda f: getattr(f, "__name__", "callable"))
def test_traced_and_batched_runs_agree_with_python(function):
    inputs = [0, 3, 5, 7, 11]
    wanted = [plain(function(tf.constant(x))) for x in inputs]
    traced = tf.function(function)
    assert [plain(traced(tf.constant(x))) for x in inputs] == wanted
    assert traced.experimental_get_tracing_count() == 1
    mapped = tf.data.Dataset.from_tensor_slices(inputs).map(traced)
    assert [tf.nest.flatten(plain(x)) for x in mapped] == list(map(tf.nest.flatten, wanted))


def only_one_branch(x):
    if x > 0:
        y = x
    return y


def only_one_return(x):
    if x > 0:
        return x


def two_dtypes(x):
    return x if x > 0 else tf.cast(x, tf.float32)


def changing_shape(x):
    for _ in tf.range(x):
        x = tf.stack([x, x])
    return x


def a_vector_as_condition(x):
    if tf.stack([x, x]) > 0:
        x += 1
    return x


def a_python_list_in_a_loop(x):
    found = []
    for item in tf.range(x):
        found.append(item)
    return tf.stack(found)


def break_from_python(x):
    for item in range(3):
        if x > item:
            break
    return x


@pytest.mark.parametrize(
    ("function", "error", "words"),
    [
        (only_one_branch, ValueError, "'y'.* must also be initialized in the else branch"),
        (only_one_return, ValueError, "returned value is None in one branch"),
        (two_dtypes, TypeError, "same type in every branch"),
        (changing_shape, ValueError, "'x' has the shape .* shape_invariants|`shape_invariants`"),
        (a_vector_as_condition, ValueError, "scalar tf.bool"),
        (a_python_list_in_a_loop, ValueError, "out of scope.*TensorArray"),
        (break_from_python, NotImplementedError, "tf.range"),
    ],
)
def test_a_mistake_is_named_on_its_own_line(function, error, words):
    with pytest.raises(error, match=words) as caught:
        tf.function(function)(tf.constant(1))
    own = [f for f in traceback.extract_tb(caught.tb) if f.filename == __file__][-1]
    assert 0 <= own.lineno - function.__code__.co_firstlineno < 6


def test_an_error_at_run_time_names_the_line():
    def checked(x):
        assert x < 2, "too large"
        return x

    results = iter(tf.data.Dataset.range(4).map(checked))
    assert [int(next(results)), int(next(results))] == [0, 1]
    line = checked.__code__.co_firstlineno + 1
    # pytest rewrites this file's asserts, but AutoGraph reads the source.
    with pytest.raises(tf.errors.InvalidArgumentError, match=rf"too large.*autograph.py:{line}"):
        next(results)


def test_a_variable_that_only_a_loop_sets_needs_one_iteration():
    @tf.function
    def last(count):
        for index in tf.range(count):
            found = index * 2
        return found

    assert last(tf.constant(3)) == 4
    with pytest.raises(tf.errors.InvalidArgumentError, match="at least once, to initialize found"):
        last(tf.constant(0))


def test_a_global_is_assigned_by_python_branches():
    def count(x, flag):
        global TOTAL
        if flag:
            TOTAL += 1
        return x

    before = TOTAL
    tf.function(count)(tf.constant(1), True)
    assert before + 1 == TOTAL


def test_what_is_not_converted_says_so():
    scope = {}
    exec("def hidden(x):\n  return 1 if x > 0 else 2", scope)
    kept = tf.autograph.experimental.do_not_convert(chain_of_branches)
    for function in (
        tf.function(scope["hidden"]),
        tf.function(lambda x: kept(x)),
        tf.function(chain_of_branches, autograph=False),
    ):
        with pytest.raises(tf.errors.OperatorNotAllowedInGraphError, match="AutoGraph"):
            function(tf.constant(1))


def test_shape_invariants_may_be_given_for_a_nest():
    @tf.function
    def grow(count):
        grown = {"a": tf.zeros([0], tf.int32)}
        for index in tf.range(count):
            tf.autograph.experimental.set_loop_options(shape_invariants=[(grown, {"a": [None]})])
            grown = {"a": tf.concat([grown["a"], [index]], 0)}
        return grown["a"]

    assert grow(tf.constant(3)).numpy().tolist() == [0, 1, 2]
