"""Adds If and While nodes to a graph, and their traced functions to its library."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfcompat import _protos
from tfcompat._graph.apply import build
from tfcompat._graph.library import Body
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.scopes import control_dependencies
from tfcompat._graph.tracing import Subgraph
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor


def _names(body: Body) -> dict[int, str]:
    """What a FunctionDef calls each tensor, by its id."""
    numbered = (f"input_{number}" for number in itertools.count())
    free = (name for name in numbered if name not in body.graph._names)
    names = dict(zip(map(id, body.inputs), free, strict=False))
    for op in body.graph.get_operations():
        outputs = op._signature.outputs
        places = [f"{a.name}:{i}" for a in outputs for i in range(len(a.dtypes(op._attrs)))]
        for tensor, place in zip(op.outputs, places, strict=True):
            names.setdefault(id(tensor), f"{op.name}:{place}")
    return names


def _function_def(body: Body, kind: str) -> _protos.FunctionDef:
    import hashlib

    names, function = _names(body), _protos.FunctionDef()
    signature = function.signature
    for tensor in body.inputs:
        signature.input_arg.add(name=names[id(tensor)], type=tensor.dtype.base_dtype._enum)
    for index, tensor in enumerate(body.outputs):
        signature.output_arg.add(name=f"output_{index}", type=tensor.dtype.base_dtype._enum)
        function.ret[f"output_{index}"] = names[id(tensor)]
    for index, op in enumerate(body.effects):
        signature.control_output.append(f"effect_{index}")
        function.control_ret[f"effect_{index}"] = op.name
    signature.is_stateful = bool(body.effects)
    parameters = {tensor.op for tensor in body.inputs}
    for op in body.graph.get_operations():
        if any(argument.is_ref for argument in op._signature.inputs):
            raise NotImplementedError(
                f"A branch or a loop cannot apply {op.type} to a reference variable; create the "
                "variable with use_resource=True."
            )
        if op not in parameters:
            op._write(node := function.node_def.add())
            node.input[: len(op.inputs)] = [names[id(tensor)] for tensor in op.inputs]
    # Named by its content, it cannot clash when two exports are imported into one graph.
    digest = hashlib.sha256(function.SerializeToString(deterministic=True)).hexdigest()
    signature.name = f"{kind}_{digest[:16]}"
    return function


def _body(graph: Subgraph, inputs: Sequence[Any], outputs: Sequence[Any]) -> Body:
    effects = graph.effects()
    for earlier, later in itertools.pairwise(effects):
        later.control_inputs.append(earlier)
    return Body(graph, list(inputs), list(outputs), effects)


def _call(op_type: str, *inputs: Any, bodies: Mapping[str, Body], **attrs: Any) -> list[Tensor]:
    functions = {attr: _function_def(body, attr) for attr, body in bodies.items()}
    attrs |= {attr: _protos.NameAttrList(name=f.signature.name) for attr, f in functions.items()}
    graphs: list[Any] = [body.graph for body in bodies.values()]
    with control_dependencies([each for graph in graphs for each in graph.awaited]):
        op = build(op_type, *inputs, **attrs)
    op._bodies = bodies
    for attr, body in bodies.items():
        nested = body.graph._functions.values()
        op.graph._add_library(_protos.FunctionDefLibrary(function=[*nested, functions[attr]]))
    return list(op.outputs)


def _captures(*traces: tuple[Subgraph, Sequence[Any]]) -> list[SymbolicTensor]:
    found = (tensor for graph, outputs in traces for tensor in graph.captures(outputs))
    return list({id(tensor): tensor for tensor in found}.values())


def choose(
    pred: Tensor,
    if_true: tuple[Subgraph, Sequence[Tensor]],
    if_false: tuple[Subgraph, Sequence[Tensor]],
    name: str,
) -> list[Tensor]:
    """Add an If. Each branch is a graph and its outputs, which agree in their dtypes."""
    inputs = _captures(if_true, if_false)
    pairs = list(zip(if_true[1], if_false[1], strict=True))
    return _call(
        "If",
        pred,
        inputs,
        bodies={
            "then_branch": _body(if_true[0], inputs, if_true[1]),
            "else_branch": _body(if_false[0], inputs, if_false[1]),
        },
        Tout=[first.dtype for first, _ in pairs],
        output_shapes=[a.shape.most_specific_compatible_shape(b.shape) for a, b in pairs],
        name=name,
    )


def loop(
    goes_on: Callable[..., Tensor], step: Callable[..., Sequence[Tensor]], start: Sequence[Tensor]
) -> list[Tensor]:
    """Add a While, which applies `step` to its values, from `start`, as long as `goes_on`."""

    def trace(function: Callable[..., Any]) -> tuple[Subgraph, list[Tensor], Any]:
        graph = Subgraph()
        values = [graph.placeholders(TensorSpec(each.shape, each.dtype))[0] for each in start]
        with graph.as_default():
            return graph, values, function(*values)

    test, tested, verdict = trace(goes_on)
    body, values, results = trace(step)
    carried = _captures((test, [verdict]), (body, results))  # They go round the loop unchanged.
    bodies = {
        "cond": _body(test, [*tested, *carried], [verdict]),
        "body": _body(body, [*values, *carried], [*results, *carried]),
    }
    return _call("While", [*start, *carried], bodies=bodies)[: len(start)]
