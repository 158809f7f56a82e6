"""Function: a graph with inputs, outputs and effects, whether it was traced or loaded."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._graph import attrs as attr_values
from tfcompat._graph.graph import Graph
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.resources import Store

CALLS = ("PartitionedCall", "StatefulPartitionedCall")


@dataclasses.dataclass(eq=False)
class Function(attr_values.Callee):
    graph: Graph  # First, so that pickle meets the ops in order, without recursing.
    title: str
    parameters: list[SymbolicTensor]
    outputs: list[SymbolicTensor]
    effects: list[Operation]
    """The ops that run even if no output needs them."""
    captures: list[SymbolicTensor] = dataclasses.field(default_factory=list)
    """What a caller passes after the arguments, for the tensors that it uses from outside."""
    stateful: bool = True
    store: Store | None = None
    """Where the resources that its graph names are, if not in its caller's store."""

    @property
    def inputs(self) -> list[SymbolicTensor]:
        return self.parameters + self.captures

    def operations(self) -> list[Operation]:
        """The ops that a call runs, each after its inputs."""
        return needed(self.inputs, [*self.effects, *self.outputs])

    @functools.cached_property
    def definition(self) -> _protos.FunctionDef:
        """It is named by its content, so that two exports cannot clash in one graph."""
        import hashlib

        definition = _definition(self)
        digest = hashlib.sha256(definition.SerializeToString(deterministic=True)).hexdigest()
        title = re.sub(r"\W", "", self.title, flags=re.ASCII)
        definition.signature.name = f"__inference_{title}_{digest[:16]}"
        return definition

    @property
    def name(self) -> str:
        return self.definition.signature.name

    def definitions(self) -> dict[str, _protos.FunctionDef]:
        """Its FunctionDef, and all that it may call, by name."""
        found, pending, seen = {}, [self], set()
        while pending:
            if (function := pending.pop()) not in seen:
                seen.add(function)
                found.update({**function.graph._functions, function.name: function.definition})
                pending += (each for op in function.operations() for each in traced_in(op))
        return found

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "definition"}


def traced_in(op: Operation) -> Iterator[Function]:
    """The functions that an op holds in its attrs. An imported op only names its functions."""
    return (each for each in op._callees() if isinstance(each, Function))


def needed(
    feeds: Iterable[SymbolicTensor],
    fetches: Iterable[SymbolicTensor | Operation],
    waits_for: Mapping[Operation, list[Any]] | None = None,
) -> list[Operation]:
    """The ops to run for `fetches`, each after its inputs or else what `waits_for` gives it."""
    fed, waits_for = set(map(id, feeds)), waits_for or {}

    def sources(elements: Iterable[SymbolicTensor | Operation]) -> list[Operation]:
        ops = (e if isinstance(e, Operation) else e.op for e in elements if id(e) not in fed)
        return [op for op in ops if not (op.outputs and fed.issuperset(map(id, op.outputs)))]

    order: list[Operation] = []
    seen: set[Operation] = set()
    stack = [(op, False) for op in reversed(sources(fetches))]
    while stack:
        op, ready = stack.pop()
        if ready:
            order.append(op)
        elif op not in seen:
            seen.add(op)
            stack.append((op, True))
            before: Any = waits_for.get(op) or [*op.control_inputs, *op._inputs]
            stack += [(each, False) for each in reversed(sources(before))]
    return order


def _tensor_names(function: Function, ops: list[Operation]) -> dict[int, str]:
    """What a FunctionDef calls each tensor, by its id."""
    numbered = (f"input_{number}" for number in itertools.count())
    free = (name for name in numbered if name not in function.graph._names)
    names = dict(zip(map(id, function.inputs), free, strict=False))
    for op in ops:
        outputs = op._signature.outputs
        places = [f"{a.name}:{i}" for a in outputs for i in range(len(a.dtypes(op._attrs)))]
        for tensor, place in zip(op.outputs, places, strict=True):
            names.setdefault(id(tensor), f"{op.name}:{place}")
    return names


def _definition(function: Function) -> _protos.FunctionDef:
    ops = function.operations()
    names, definition = _tensor_names(function, ops), _protos.FunctionDef()
    signature = definition.signature
    signature.is_stateful = function.stateful
    for index, tensor in enumerate(function.inputs):
        signature.input_arg.add(name=names[id(tensor)], type=tensor.dtype.base_dtype._enum)
        shapes = definition.arg_attr[index].attr["_output_shapes"]
        attr_values.write(shapes, "list(shape)", [tensor.shape])
    for index, tensor in enumerate(function.outputs):
        signature.output_arg.add(name=f"output_{index}", type=tensor.dtype.base_dtype._enum)
        definition.ret[f"output_{index}"] = names[id(tensor)]
    for index, op in enumerate(function.effects):
        signature.control_output.append(f"effect_{index}")
        definition.control_ret[f"effect_{index}"] = op.name
    present = set(ops)
    for op in ops:
        if any(argument.is_ref for argument in op._signature.inputs):
            raise NotImplementedError(
                f"A GraphDef cannot hold a branch or a loop that applies {op.type} to a reference "
                "variable; create the variable with use_resource=True."
            )
        op._write(node := definition.node_def.add())
        node.input[:] = [names[id(tensor)] for tensor in op._inputs]
        node.input.extend(f"^{each.name}" for each in op.control_inputs if each in present)
    return definition
