"""Variables, tables and iterators, shared by name as TensorFlow shares them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from tfcompat._graph.registry import Cell
from tfcompat._graph.signatures import Signature
from tfcompat._values import dtypes

_ANONYMOUS = b"cd2c89b7-88b7-44c8-ad83-06c2a9158347"  # TensorFlow's shared name for "not shared"
_SHARED_BY_NODE_NAME = ("Variable", "VariableV2")


def makes_handle(signature: Signature) -> bool:
    """Whether the op does nothing but name a resource."""
    if signature.inputs or len(signature.outputs) != 1 or "shared_name" not in signature.attrs:
        return False
    return signature.outputs[0].is_ref or signature.outputs[0].dtype is dtypes.resource


class Store:
    """The resources of one session, or those of eager execution."""

    def __init__(self) -> None:
        self._cells: dict[Hashable, Cell] = {}

    def cell(self, op_type: str, attrs: Mapping[str, Any], name: str, node: Hashable) -> Cell:
        """The resource that a node names. One without a shared name belongs to `node` alone.

        An eager op has None for `node`.
        """
        shared = attrs["shared_name"]
        by_node_name = op_type in _SHARED_BY_NODE_NAME or attrs.get("use_node_name_sharing")
        if not shared and by_node_name and node is not None:
            shared = name.encode()
        if shared and shared != _ANONYMOUS:
            node = op_type.removesuffix("V2"), attrs["container"] or b"localhost", shared
        return Cell(name) if node is None else self._cells.setdefault(node, Cell(name))

    def clear(self) -> None:
        self._cells.clear()


EAGER = Store()
