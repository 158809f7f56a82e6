"""Graphs and tensors."""

from tfcompat import _namespace
from tfcompat._graph.graph import (
    Graph,
    GraphKeys,
    add_to_collection,
    disable_eager_execution,
    get_collection,
    get_default_graph,
    reset_default_graph,
)
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import control_dependencies
from tfcompat._values.tensor import EagerTensor

__all__ = [
    "EagerTensor",
    "Graph",
    "GraphKeys",
    "Operation",
    "add_to_collection",
    "control_dependencies",
    "disable_eager_execution",
    "get_collection",
    "get_default_graph",
    "reset_default_graph",
]

_namespace.install(__name__, fallback=_namespace.internal(""))
