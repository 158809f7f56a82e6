"""Runs a case eagerly, in a graph or on a batch, with tfcompat or TensorFlow as `tf`."""

from __future__ import annotations

import functools
import importlib.util
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfcompat_conformance import op_cases
from tfcompat_conformance.op_cases import Case
from tfcompat_conformance.op_results import agree, as_exact, describe, failed, outcome

GRAPHS = ("traced", "unknown_sizes", "unknown_ranks")


def eagerly(tf: Any, case: Case, inputs: dict[str, Any]) -> Any:
    try:
        return case(tf, {name: tf.constant(array) for name, array in inputs.items()})
    finally:
        if "set_seed" in case.code.co_names:
            tf.random.set_seed(None)


def build(tf: Any, case: Case, mode: str) -> tuple[Any, Any, dict[str, Any]]:
    """A new graph, the case's result in it, and the feeds for that."""
    with tf.Graph().as_default() as graph:
        fed = {}
        for name, array in case.inputs.items():
            shape = (array.shape, [None] * array.ndim, None)[GRAPHS.index(mode)]
            fed[name] = tf.compat.v1.placeholder(array.dtype, shape, name)
        return graph, case(tf, fed), {f"{name}:0": array for name, array in case.inputs.items()}


def _tensors(tf: Any, result: Any) -> list[Any]:
    return [leaf for leaf in tf.nest.flatten(result) if tf.is_tensor(leaf)]


def _with_values(tf: Any, result: Any, values: Any) -> Any:
    rest = iter(values)
    leaves = [next(rest) if tf.is_tensor(leaf) else leaf for leaf in tf.nest.flatten(result)]
    return describe(tf.nest.pack_sequence_as(result, leaves))


def static_shapes(tf: Any, result: Any) -> list[Any]:
    shapes = [tensor.shape for tensor in _tensors(tf, result)]
    return [None if shape.rank is None else shape.as_list() for shape in shapes]


def fetch(tf: Any, graph: Any, result: Any, feeds: dict[str, Any]) -> list[Any]:
    if not _tensors(tf, result):
        return []
    with tf.compat.v1.Session(graph=graph) as session:
        for initializer in graph.get_collection("table_initializer"):
            session.run(initializer, feeds)
        for variable in graph.get_collection("variables"):
            session.run(variable.initializer, feeds)
        values: list[Any] = session.run(_tensors(tf, result), feeds)
        return values


def _in_graph(tf: Any, case: Case, mode: str, shapes: list[Any]) -> Any:
    graph, result, feeds = build(tf, case, mode)
    values, ours = fetch(tf, graph, result, feeds), static_shapes(tf, result)
    real = [v.dense_shape if hasattr(v, "dense_shape") else np.shape(v) for v in values]
    known = [
        own if hasattr(v, "row_splits") else list(r)
        for v, r, own in zip(values, real, ours, strict=True)
    ]
    assert as_exact(known, ours), f"the static shapes {ours} are false"
    assert not shapes or as_exact(ours, shapes), f"the static shapes are {ours}, not {shapes}"
    return _with_values(tf, result, values)


def _batched(tf: Any, case: Case, wanted: Any) -> tuple[Any, Any]:
    """What a map gives, and should give. Between the case's own inputs go reversed ones."""
    other = {name: np.flip(array) for name, array in case.inputs.items()}
    second = outcome(lambda: describe(eagerly(tf, case, other)))
    if failed(second) or failed(wanted):
        other, second = case.inputs, wanted
    traced = []

    def function(tensors: dict[str, Any]) -> Any:
        traced.append(case(tf, tensors))
        return (0, *_tensors(tf, traced[-1]))

    def run() -> Any:
        columns = {
            name: np.stack([array, np.asarray(other[name], array.dtype), array])
            for name, array in case.inputs.items()
        }
        rows = tf.data.Dataset.from_tensor_slices(columns).map(function)
        return [_with_values(tf, traced[-1], row[1:]) for row in rows]

    return outcome(run), [wanted, second, wanted]


def fault(tf: Any, case: Case, mode: str, answer: list[Any]) -> str | None:
    """What is wrong with a case in one mode, if anything."""
    wanted, *graphs = answer
    shapes = graphs[GRAPHS.index(mode) if mode in GRAPHS else 0]
    if mode == "eager":
        got = outcome(lambda: describe(eagerly(tf, case, case.inputs)))
    elif shapes is None or (mode != "traced" and not case.inputs):
        return None
    else:
        should_fail = failed(wanted)
        if mode == "batched":
            got, wanted = _batched(tf, case, wanted)
        else:
            got = outcome(lambda: _in_graph(tf, case, mode, shapes if case.exact_shapes else []))
        if should_fail:  # A graph finds some faults as it is built, and raises Python's errors.
            classes = {"ValueError", "TypeError", "OpError", answer[0]["raises"][0][0]}
            if failed(got) and classes & {*got["raises"][0]}:
                return None
    if agree(got, wanted, case.tolerance):
        return None
    got, wanted = (
        f"{x['raises'][0][0]}: {x['raises'][1:]}" if failed(x) else x for x in (got, wanted)
    )
    return f"{case.text}\n  {mode}: got {got!s:.600}\n  wanted {wanted!s:.600}"


@functools.cache
def _installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def faults(tf: Any, group: str, modes: tuple[str, ...]) -> Iterator[str]:
    """The first fault of each case of a file."""
    answers = op_cases.answers(group)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for case in op_cases.cases(group):
            if case.key not in answers:
                yield f"{case.text}\n  has no answer: run `record_ops {group}` beside TensorFlow"
            elif all(map(_installed, case.needs)):
                found = (fault(tf, case, m, answers[case.key]) for m in modes if m in case.modes)
                if first := next(filter(None, found), None):
                    yield first
