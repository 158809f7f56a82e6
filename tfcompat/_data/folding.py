"""Functions that carry a state from element to element, and values made of a whole dataset."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfcompat._data import blocks, runs, structure, tracing
from tfcompat._data.blocks import Block, Row, Stream
from tfcompat._data.nodes import Node, Step, array_of
from tfcompat._data.runs import Run
from tfcompat._data.transforms import Scan
from tfcompat._graph.apply import invalid
from tfcompat._values import arrays
from tfcompat.errors import OpError


def _step(function: Callable[..., Any], pair: Any) -> Any:
    result = function(*pair)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise TypeError(f"Expected a pair of the new state and an element, but got {result!r}.")
    return tuple(result)


def _reduce_step(function: Callable[..., Any], pair: Any) -> Any:
    return function(*pair), None


def _stable(state: Any, element: Any, function: Any, adapter: Any) -> tuple[tracing.Function, Any]:
    """Trace a function of a state and an element until the state's spec no longer widens."""
    while True:
        step = tracing.trace(function, (state, element), adapter)
        wider = structure.merged(state, step.spec[0])
        if wider is None:
            raise TypeError(f"The new state, {step.spec[0]}, must be like the old one, {state}.")
        if wider == state:
            return step, state
        state = wider


def scan(source: Node, initial_state: Any, function: Any, reducing: bool = False) -> Scan:
    state, parts = structure.take_apart(initial_state)
    step, state = _stable(state, source.spec, function, _reduce_step if reducing else _step)
    return Scan(step.spec[1], source, step, list(map(array_of, parts)), state)


@dataclass(eq=False)
class Reduced(Step):
    """The last state for each key, in the keys' order. `source` gives pairs of key and element."""

    first: tracing.Function
    step: tracing.Function

    def stream(self, run: Run) -> Stream:
        first, step = self.first.caller(run), self.step.caller(run)
        source, states = run.read(self.source), run.state(states={}).states
        while item := source.take(1):
            if isinstance(item, Block):
                key, *row = next(item.rows())
                try:
                    states[key.item()] = list(step(*states.get(key.item()) or first(key), *row))
                    continue
                except OpError as error:
                    item = blocks.detached(error)
            yield item
        for key in sorted(states):
            yield blocks.of_row(states.pop(key))


def reduce_by_key(keyed: Node, init_func: Any, reduce_func: Any) -> Node:
    first = tracing.trace(init_func, keyed.spec[0])
    step, state = _stable(first.spec, keyed.spec[1], reduce_func, _reduce_step)
    return Reduced(state, keyed, first, step)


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
