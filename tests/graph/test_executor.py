"""Lowering and running: TensorFlow 1's frames, large and hostile graphs, and threads."""

import signal
import threading

import numpy as np
import pytest

import tfcompat as tf
import tfcompat.compat.v1 as v1
from tfcompat._graph import executor, spreading

INT, BOOL = {"type": tf.int32._enum}, {"type": tf.bool._enum}


def node(name, op, *inputs, **attrs):
    attrs = {key: v1.AttrValue(**value) for key, value in (attrs or {"T": INT}).items()}
    return v1.NodeDef(name=name, op=op, input=inputs, attr=attrs)


def number(name, value, *after):
    return node(name, "Const", *after, dtype=INT, value={"tensor": tf.make_tensor_proto(value)})


def session_for(nodes, functions=()):
    nodes = [node("x", "Placeholder", dtype=INT), *nodes]
    with tf.Graph().as_default():
        tf.import_graph_def(v1.GraphDef(node=nodes, library={"function": functions}), name="")
        return v1.Session()


BRANCH = [
    number("zero", 0),
    node("positive", "Greater", "x", "zero"),
    node("switch", "Switch", "x", "positive"),
    node("quotient", "FloorDiv", "switch:1", "switch:1"),
    node("negated", "Neg", "switch:0"),
    node("merge", "Merge", "negated", "quotient", T=INT, N={"i": 2}),
]
LOOP = [
    node("enter", "Enter", "x", T=INT, frame_name={"s": b"loop"}),
    node("merge", "Merge", "enter", "next", T=INT, N={"i": 2}),
    number("limit", 100, "^merge"),
    node("less", "Less", "merge", "limit"),
    node("test", "LoopCond", "less", _unused=BOOL),
    node("switch", "Switch", "merge", "test"),
    node("double", "AddV2", "switch:1", "switch:1"),
    node("next", "NextIteration", "double"),
    node("exit", "Exit", "switch"),
]


def test_only_the_live_side_of_a_switch_runs():
    session = session_for(BRANCH)
    results = [session.run(["merge:0", "merge:1"], {"x:0": x}) for x in (5, 0, -3)]
    assert results == [[1, 1], [0, 0], [3, 0]]
    assert session.run("negated:0", {"x:0": -3}) == 3
    with pytest.raises(tf.errors.InvalidArgumentError, match="not taken"):
        session.run("negated:0", {"x:0": 3})


def test_a_frame_is_a_loop():
    session = session_for(LOOP)
    assert [session.run("exit:0", {"x:0": x}) for x in (3, 200)] == [192, 200]
    with pytest.raises(tf.errors.InvalidArgumentError, match="control flow is damaged"):
        session.run("double:0", {"x:0": 1})


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_a_loop_that_never_ends_can_be_interrupted():
    session = session_for(LOOP)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            session.run("exit:0", {"x:0": 0})
    finally:
        signal.signal(signal.SIGALRM, before)


def call(name, argument, function):
    types = {"list": {"type": [tf.int32._enum]}}
    return node(
        name, "PartitionedCall", argument, Tin=types, Tout=types, f={"func": {"name": function}}
    )


def calling_twice(name, callee):
    signature = {
        "name": name,
        "input_arg": [{"name": "x", **INT}],
        "output_arg": [{"name": "y", **INT}],
    }
    calls = [call("a", "x", callee), call("b", "a:output:0", callee)] if callee else []
    return {
        "signature": signature,
        "node_def": calls,
        "ret": {"y": "b:output:0" if callee else "x"},
    }


def test_a_function_that_calls_itself_is_refused():
    session = session_for([call("y", "x", "f")], [calling_twice("f", "f")])
    with pytest.raises(tf.errors.ResourceExhaustedError, match="recurse"):
        session.run("y:0", {"x:0": 1})


@pytest.mark.slow
def test_calls_that_double_at_each_level_are_refused():
    functions = [calling_twice(f"f{n}", f"f{n - 1}" if n else "") for n in range(40)]
    session = session_for([call("few", "x", "f3"), call("many", "x", "f39")], functions)
    assert session.run("few:0", {"x:0": 1}) == 1
    with (
        tf.limits.override(fill_bytes=1 << 20),
        pytest.raises(tf.errors.ResourceExhaustedError, match="fill_bytes"),
    ):
        session.run("many:0", {"x:0": 1})


def test_all_missing_ops_are_named_before_anything_runs():
    floats = {"T": {"type": tf.float32._enum}}
    session = session_for(
        [
            node("f", "Cast", "x", SrcT=INT, DstT=floats["T"]),
            node("a", "ReluGrad", "f", "f", **floats),
            node("b", "TanhGrad", "a", "f", **floats),
        ]
    )
    with pytest.raises(tf.errors.UnimplementedError, match="ReluGrad, TanhGrad"):
        session.run("b:0", {"x:0": 1})


def test_a_long_chain_needs_no_recursion():
    chain = [node(f"n{i + 1}", "AddV2", f"n{i}", "x") for i in range(3000)]
    assert session_for([number("n0", 0), *chain]).run("n3000:0", {"x:0": 1}) == 3000


def noisy(x):
    noise = tf.random.uniform([], seed=1)
    if noise > 0.5:
        noise += tf.random.uniform([], maxval=tf.cast(x, tf.float32) + 1, seed=2)
    return tf.gather(tf.range(90.0), x % 97) + noise, tf.range(x % 3)


def elements(dataset):
    dataset = dataset.map(noisy).ignore_errors()
    return [(float(a), b.tolist()) for a, b in dataset.as_numpy_iterator()]


def test_threads_pieces_and_failures_change_no_element(monkeypatch):
    spec = tf.TensorSpec([], tf.int64)
    wanted = elements(tf.data.Dataset.from_generator(lambda: range(300), output_signature=spec))
    assert len(wanted) == 279
    started = []
    monkeypatch.setattr(spreading, "_HEAVY_SECONDS", 0)
    monkeypatch.setattr(spreading, "_TRIAL_EVERY", 2)
    monkeypatch.setattr(spreading, "PIECE_BYTES", 256)
    monkeypatch.setattr(spreading, "get_threads", lambda: 3)
    start = threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: started.append(self) or start(self))
    assert elements(tf.data.Dataset.from_tensor_slices(np.arange(300))) == wanted
    assert started and not any(thread.is_alive() for thread in started)


def test_taking_each_element_through_the_bulky_steps_changes_none(monkeypatch):
    def bulky(x):
        image = tf.fill([40 + x % 7, 30, 3], tf.cast(x, tf.float32))
        scale = tf.reduce_sum(tf.ones([2]) * weight)
        image = tf.image.random_crop(image * scale + tf.random.uniform([3], seed=1), [9, 30, 3], 2)
        if x % 3 > 0:
            image = image[::-1] + tf.cast(1 // (x % 50 - 4), tf.float32)
        return image, tf.shape(image)[0] + 1, scale

    def results():
        dataset = tf.data.Dataset.range(200).map(bulky).ignore_errors()
        return [[x.tolist() for x in each] for each in dataset.as_numpy_iterator()]

    weight, spans, each_alone = tf.constant(2.0), [], executor.Plan._each_alone
    wanted = results()
    monkeypatch.setattr(executor, "_BULKY_BYTES", 2000)
    monkeypatch.setattr(executor.Plan, "_each_alone", lambda *x: spans.append(x) or each_alone(*x))
    assert results() == wanted
    assert spans and len(wanted) == 197
