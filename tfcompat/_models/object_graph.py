"""The graph of the objects that a root owns, and the keys of their tensors in a checkpoint."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tfcompat import _protos
from tfcompat._api.state.trackable import children_of, plain
from tfcompat._api.state.variables import Variable
from tfcompat._models.bundle import OBJECT_GRAPH_KEY

ATTRIBUTES = "/.ATTRIBUTES/"
VALUE = "VARIABLE_VALUE"
# TensorFlow lists the tensors "table-keys" and "table-values" as the one attribute "table".
_GROUPED = re.compile(r"table(?=-(keys|values)$)|ITERATOR(?=_STATE$)")


def escape(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


def unescape(name: str) -> str:
    return re.sub(r"\.([.S])", lambda match: match[1].replace("S", "/"), name)


def has_state(value: Any) -> bool:
    return isinstance(value, Variable) or hasattr(type(value), "_serialize_to_tensors")


class Node(NamedTuple):
    value: Any
    path: str
    children: dict[str, int]


def walk(
    root: Any,
    attached: Mapping[str, Any] | None = None,
    owned: Callable[[Any], Mapping[str, Any]] = children_of,
) -> list[Node]:
    """Every object once, breadth first, under its first path. `attached` are more children."""
    nodes, numbers = [Node(root, "", {})], {id(plain(root)): 0}
    for number, (value, path, children) in enumerate(nodes):  # It grows.
        more = attached if attached and not number else {}
        for name, child in {**owned(value), **more}.items():
            children[name] = numbers.setdefault(id(plain(child)), len(nodes))
            if children[name] == len(nodes):
                nodes.append(Node(child, f"{path}{'/' * bool(number)}{escape(name)}", {}))
    return nodes


def describe(nodes: list[Node]) -> dict[str, Any]:
    """What a checkpoint of these objects holds, by key: variables, tensors and the graph."""
    graph, values = _protos.TrackableObjectGraph(), dict[str, Any]()
    parents: list[list[int]] = [[] for _ in nodes]
    for number, (value, path, children) in enumerate(nodes):
        node = graph.nodes.add(has_checkpoint_values={})
        for name, child in children.items():
            node.children.add(node_id=child, local_name=name)
            parents[child].append(number)
        if isinstance(value, Variable):
            values[key := path + ATTRIBUTES + VALUE] = value
            name = value.name.removesuffix(":0")
            node.attributes.add(name=VALUE, full_name=name, checkpoint_key=key)
        elif has_state(value):
            tensors = {escape(name): each for name, each in value._serialize_to_tensors().items()}
            values.update((path + ATTRIBUTES + name, each) for name, each in tensors.items())
            listed = (found[0] if (found := _GROUPED.match(n)) else n for n in tensors)
            for name in dict.fromkeys(listed):
                node.attributes.add(name=name, checkpoint_key=path + ATTRIBUTES + name)
    pending = [number for number, node in enumerate(graph.nodes) if node.attributes]
    for number in pending:  # It grows.
        if not graph.nodes[number].has_checkpoint_values.value:
            graph.nodes[number].has_checkpoint_values.value = True
            pending += parents[number]
    return {**values, OBJECT_GRAPH_KEY: graph.SerializeToString()}
