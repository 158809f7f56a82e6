"""What is inside a pipeline's functions and elements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tfcompat._data.nodes import Node
from tfcompat._data.sources import Single
from tfcompat._data.tracing import Function, Traced
from tfcompat._graph.inference import static_value


def _in_arrays(arrays: Iterable[Any]) -> Iterator[Node]:
    for array in arrays:
        first = array.flat[0] if isinstance(array, np.ndarray) and array.size else None
        if isinstance(first, Node):
            yield from array.flat


def contents(node: Node) -> tuple[bool, list[Node]]:
    """Whether a node's functions only compute, and the datasets that they build or it holds."""
    pure, found = True, list(_in_arrays(node.row if isinstance(node, Single) else ()))
    for function in node.parts:
        if isinstance(function, Traced):
            for op in function._graph.get_operations():
                cell = op.graph._captured.get(op)
                given = getattr(getattr(cell, "value", None), "args", ())
                if given and isinstance(given[0], Node):
                    found.append(given[0])
                elif op.type == "Const":
                    found += _in_arrays([static_value(op.outputs[0])])
                elif op in function._effects and op.type not in ("Assert", "ReadFile"):
                    pure = False
        elif isinstance(function, Function):
            pure = False
    return pure, found
