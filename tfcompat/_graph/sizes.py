"""The arithmetic of shapes in a model. Sizes repeat, and a look-up is quicker than the kernels."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.executor import Plan
from tfcompat._graph.program import Node, Program, is_pure, new_node, with_bodies
from tfcompat._values import dtypes

_MOST_KEPT = 64
_MOST_KEY_BYTES = 1024  # A graph may declare a shape that its values lack.


def is_on_sizes(node: Node) -> bool:
    """Whether it makes a few integers from a few, as the arithmetic of shapes does."""
    varying = [value for value in node.inputs if value.array is None]
    if not varying or node.bodies or node.run or not is_pure(node):
        return False
    return all(
        (value.dtype.is_integer or value.dtype is dtypes.bool)
        and (value.shape.num_elements() or 99) <= 8
        for value in varying + node.outputs
    )


def _as_one(nodes: list[Node]) -> Node:
    part = Program([], nodes, [value for node in nodes for value in node.outputs])
    part.parameters = list(dict.fromkeys(part.free_values()))
    plan, known = Plan(part, {}), dict[Any, Sequence[Any]]()

    def remembered(*arrays: Any) -> Sequence[Any]:
        key = tuple(map(np.ndarray.tobytes, arrays))
        if (results := known.get(key)) is None:
            results = [each.copy() for each in plan(*arrays)]
            if len(known) < _MOST_KEPT and sum(map(len, key)) < _MOST_KEY_BYTES:
                known[key] = results
        return results

    node = new_node("IdentityN", part.parameters, part.outputs, nodes[0].op)
    node.run = remembered
    return node


def remembering(program: Program) -> Program:
    """The program with one node for each run of nodes on sizes, which keeps its results."""
    nodes = []
    for on_sizes, run in itertools.groupby(program.nodes, is_on_sizes):
        if on_sizes:
            nodes.append(_as_one(list(run)))
        else:
            nodes += (
                with_bodies(x, remembering) if x.bodies and x.type != "MapDefun" else x for x in run
            )
    return dataclasses.replace(program, nodes=nodes)
