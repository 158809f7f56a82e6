"""The functions in a graph's library, as graphs that can be run."""

from __future__ import annotations

from typing import NamedTuple

from tfcompat import _protos, errors
from tfcompat._graph import signatures
from tfcompat._graph.graph import Graph
from tfcompat._graph.importer import NodeAttrs, import_graph_def
from tfcompat._graph.operation import Operation, SymbolicTensor

CALLS = ("PartitionedCall", "StatefulPartitionedCall")
BRANCHES = ("If", "StatelessIf")
LOOPS = ("While", "StatelessWhile")


class Body(NamedTuple):
    """A function as a graph of its own."""

    graph: Graph
    inputs: list[SymbolicTensor]
    outputs: list[SymbolicTensor]
    effects: list[Operation]


def _tensor_names(function: _protos.FunctionDef, inner: Graph) -> dict[str, str]:
    """A function calls a tensor "node:argument:index", and a graph "node:index"."""
    names = {}
    for node in function.node_def:
        signature = signatures.find(node.op) or inner._imported_signatures.get(node.op)
        if signature is None:
            raise ValueError(f"tfcompat cannot run its op {node.op}.")
        attrs = NodeAttrs(node, signature)
        outputs = [(a.name, i) for a in signature.outputs for i in range(len(a.dtypes(attrs)))]
        for flat, (argument, index) in enumerate(outputs):
            names[f"{node.name}:{argument}:{index}"] = f"{node.name}:{flat}"
    return names


def _build(function: _protos.FunctionDef, outer: Graph) -> Body:
    graph, arguments = Graph(), function.signature.input_arg
    graph._functions = outer._functions
    custom = {name: signatures.from_op_def(each) for name, each in outer._custom_ops.items()}
    graph._imported_signatures = custom
    names = _tensor_names(function, graph)
    graph_def = _protos.GraphDef(versions=graph.graph_def_versions)
    for argument in arguments:
        graph_def.node.add(name=argument.name, op="Placeholder").attr["dtype"].type = argument.type
    graph_def.node.extend(function.node_def)
    for node in graph_def.node:
        node.input[:] = [names.get(each, each) for each in node.input]
    with graph.as_default():
        import_graph_def(graph_def, name="")
    graph._custom_ops = outer._custom_ops

    def tensor(name: str) -> SymbolicTensor:
        return graph.get_tensor_by_name(names.get(name, f"{name}:0"))

    return Body(
        graph,
        [tensor(argument.name) for argument in arguments],
        [tensor(function.ret.get(each.name, "")) for each in function.signature.output_arg],
        [graph.get_operation_by_name(name) for _, name in sorted(function.control_ret.items())],
    )


def body_of(call: Operation, attr: str = "f") -> Body:
    """The function that an op names in an attr."""
    if attr in call._bodies:
        return call._bodies[attr]
    name, graph = call._attrs[attr].name, call.graph
    function = graph._functions.get(name)
    if function is None:
        message = f"The graph has no function named {name!r}."
        raise errors.NotFoundError(None, call, message)
    try:
        return _build(function, graph)
    except (KeyError, ValueError) as error:
        message = f"Cannot call the function {name!r}: {error.args[0]}"
        raise errors.UnimplementedError(None, call, message) from None
