"""What is inside a pipeline's functions and elements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tfcompat._data.nodes import Node
from tfcompat._data.sources import Single
from tfcompat._data.tracing import Function
from tfcompat._graph import registry
from tfcompat._graph.function import traced_in
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation


def _in_arrays(arrays: Iterable[Any]) -> Iterator[Node]:
    for array in arrays:
        first = array.flat[0] if isinstance(array, np.ndarray) and array.size else None
        if isinstance(first, Node):
            yield from array.flat


def _operations(traced: Any) -> Iterator[Operation]:
    """The ops of a trace, and of its branches, loops and calls."""
    pending = [traced]
    for each in pending:
        for op in each.operations():
            pending += traced_in(op)
            yield op


def contents(node: Node) -> tuple[bool, list[Node]]:
    """Whether a node's functions only compute, and the datasets that they build or it holds."""
    pure, found = True, list(_in_arrays(node.row if isinstance(node, Single) else ()))
    for function in node.parts:
        for traced in function.traces if isinstance(function, Function) else ():
            for op in _operations(traced):
                given = getattr(op._held and op._held.value, "args", ())
                if given and isinstance(given[0], Node):
                    found.append(given[0])
                elif op.type == "Const":
                    found += _in_arrays([static_value(op.outputs[0])])
                elif not any(traced_in(op)) and op.type not in ("Assert", "ReadFile"):
                    pure = (
                        pure
                        and not any(op._callees())
                        and not getattr(registry.find(op.type), "stateful", False)
                    )
    return pure, found
