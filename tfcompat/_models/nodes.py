"""Small questions about the nodes of a GraphDef."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

from tfcompat import _protos

VARIABLE_OPS = ("VarHandleOp", "VariableV2", "Variable")


def node_name(reference: str) -> str:
    """The node that an input or a tensor's name refers to."""
    return reference.lstrip("^").partition(":")[0]


def all_nodes(graph_def: _protos.GraphDef) -> Iterable[_protos.NodeDef]:
    """The nodes of a graph and of its functions."""
    return itertools.chain(graph_def.node, *(f.node_def for f in graph_def.library.function))


def has_variables(graph_def: _protos.GraphDef) -> bool:
    return any(node.op in VARIABLE_OPS for node in graph_def.node)
