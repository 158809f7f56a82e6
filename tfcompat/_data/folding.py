"""Functions that carry a state from element to element, and values made of a whole dataset."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._data import blocks, runs, structure, tracing
from tfcompat._data.blocks import Row
from tfcompat._data.nodes import Node, Run, array_of
from tfcompat._data.transforms import Scan
from tfcompat._graph.apply import invalid
from tfcompat._values import arrays


def _step(function: Callable[..., Any], pair: Any) -> Any:
    result = function(*pair)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise TypeError(f"Expected a pair of the new state and an element, but got {result!r}.")
    return tuple(result)


def _reduce_step(function: Callable[..., Any], pair: Any) -> Any:
    return function(*pair), None


def scan(source: Node, initial_state: Any, function: Any, reducing: bool = False) -> Scan:
    """Trace a function of a state and an element until the state's spec no longer widens."""
    state, parts = structure.take_apart(initial_state)
    initial = list(map(array_of, parts))
    adapter = _reduce_step if reducing else _step
    while True:
        step = tracing.trace(function, (state, source.spec), adapter)
        wider = structure.merged(state, step.spec[0])
        if wider is None:
            raise TypeError(f"The new state, {step.spec[0]}, must be like the old one, {state}.")
        if wider == state:
            return Scan(step.spec[1], source, step, initial, state)
        state = wider


def final_state(node: Node) -> Row:
    assert isinstance(node, Scan)
    run = Run()
    call = node.function.caller(run)
    rows = blocks.raising(run.read(node.source))
    state: Row = node.initial
    return functools.reduce(lambda state, row: call(*state, *row), rows, state)


def only_element(node: Node) -> Row:
    rows = list(itertools.islice(blocks.raising(runs.read(node)), 2))
    if len(rows) != 1:
        raise invalid("Dataset had more than one element." if rows else "Dataset was empty.")
    return rows[0]


def cardinality(node: Node) -> Row:
    return [np.array(node.cardinality, np.int64)]


def handle(node: Node) -> Row:
    return [arrays.box(node)]
