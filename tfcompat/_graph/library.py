"""The functions that an op names, read from its graph's library when they are first needed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tfcompat import _protos, errors
from tfcompat._graph import attrs as attr_values
from tfcompat._graph import importer, signatures
from tfcompat._graph.function import Function
from tfcompat._graph.graph import Graph
from tfcompat._graph.operation import Operation


def _read(definition: _protos.FunctionDef, outer: Graph) -> Function:
    graph, signature = Graph(), definition.signature
    graph._functions, graph._read_functions = outer._functions, outer._read_functions
    graph._custom_ops, graph._home = outer._custom_ops, outer._home
    graph_def = _protos.GraphDef(versions=graph.graph_def_versions)
    for index, argument in enumerate(signature.input_arg):
        node = graph_def.node.add(name=argument.name, op="Placeholder")
        node.attr["dtype"].type = argument.type
        if index in definition.arg_attr and "_output_shapes" in definition.arg_attr[index].attr:
            node.attr["_output_shapes"].CopyFrom(definition.arg_attr[index].attr["_output_shapes"])
    graph_def.node.extend(definition.node_def)
    find = importer.import_body(graph, graph_def)
    return Function(
        graph,
        signature.name,
        [find(argument.name) for argument in signature.input_arg],
        [find(definition.ret.get(each.name, "")) for each in signature.output_arg],
        [find(f"^{name}") for _, name in sorted(definition.control_ret.items())],
        stateful=signature.is_stateful,
    )


def adopt(graph: Graph, graph_def: _protos.GraphDef, op_defs: Iterable[_protos.OpDef]) -> None:
    """Give a new graph the functions of a GraphDef that nobody changes, without its nodes."""
    graph._functions.update({each.signature.name: each for each in graph_def.library.function})
    graph._custom_ops.update(
        {each.name: each for each in op_defs if not signatures.find(each.name)}
    )


def function_named(graph: Graph, name: str, op: Operation | None = None) -> Function:
    """A function of a graph's library. Errors are those of `op`."""
    if name not in graph._read_functions:
        if name not in graph._functions:
            raise errors.NotFoundError(None, op, f"The graph has no function named {name!r}.")
        try:
            graph._read_functions[name] = _read(graph._functions[name], graph)
        except (KeyError, ValueError) as error:
            message = f"Cannot call the function {name!r}: {error.args[0]}"
            raise errors.InvalidArgumentError(None, op, message) from None
    function: Function = graph._read_functions[name]
    return function


def resolve(op: Operation, attr: Any) -> Function:
    """The function that one of an op's attrs holds or names."""
    if isinstance(attr, attr_values.Callee):
        assert isinstance(attr, Function)
        return attr
    return function_named(op.graph, attr.name, op)
