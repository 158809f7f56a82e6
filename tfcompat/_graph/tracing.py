"""Traces of Python functions, and Python functions as ops."""

from __future__ import annotations

import contextlib
import importlib
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tfcompat._graph import registry
from tfcompat._graph.apply import apply, build, eager_value
from tfcompat._graph.context import building, state
from tfcompat._graph.graph import Graph, _Scopes
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.registry import Cell
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array

_MOST_DECISIONS = 16
_NOT_PICKLED = ("_scopes", "_lock", "_read_by")


class FunctionGraph(Graph):
    """The trace of a function. Its ops may take tensors of the graphs around it as inputs.

    With `decisions`, the function may branch on tensors: it gets these answers, and then False.
    """

    building_function = True
    _has_control_flow = False

    def __init__(self, decisions: Sequence[bool] | None = None) -> None:
        super().__init__()
        self.seed = state.graph.seed if state.graph else state.seed
        self._planned = decisions
        self.decisions: list[bool] = []

    def decide(self) -> bool | None:
        """What the next tensor counts as when it is used as a bool; None if that is refused."""
        asked = len(self.decisions)
        if self._planned is None or asked >= _MOST_DECISIONS:
            return None
        self.decisions.append(asked < len(self._planned) and self._planned[asked])
        return self.decisions[-1]

    def placeholders(self, spec: TypeSpec, name: str = "args") -> list[Tensor]:
        """Add the inputs for the dense parts of one value."""
        parts: list[TensorSpec] = spec._component_specs
        with self.as_default():
            return [apply("Placeholder", dtype=p.dtype, shape=p.shape, name=name) for p in parts]

    def captures(self, outputs: Sequence[Any]) -> list[SymbolicTensor]:
        """The tensors of other graphs that its ops, or `outputs`, need."""
        used = [*(tensor for op in self.get_operations() for tensor in op.inputs), *outputs]
        return list({id(tensor): tensor for tensor in used if tensor.graph is not self}.values())

    def effects(self) -> list[Operation]:
        """The ops that run even if no output needs them, in the order of the Python code."""
        known = (op for op in self.get_operations() if op.type in registry.DEFINITIONS)
        return [op for op in known if registry.DEFINITIONS[op.type].stateful]

    def __getstate__(self) -> dict[str, Any]:
        # A new process has only the ops of the modules that it has imported.
        known = (registry.DEFINITIONS.get(op.type) for op in self.get_operations())
        modules = {getattr(each.compute, "__module__", None) for each in known if each}
        kept = {key: value for key, value in vars(self).items() if key not in _NOT_PICKLED}
        return {**kept, "modules": sorted(filter(None, modules))}

    def __setstate__(self, kept: dict[str, Any]) -> None:
        for module in kept.pop("modules"):
            importlib.import_module(module)
        vars(self).update(kept, _scopes=_Scopes(), _lock=threading.RLock())


class Subgraph(FunctionGraph):
    """A trace that needs no tensor's value: a branch, a loop's body or a concrete function."""

    _has_control_flow = True

    def __init__(self) -> None:
        super().__init__()
        self.outer = state.graph
        self.awaited: list[Any] = []
        """Control inputs from the graphs around it. The node that calls it must wait for them."""

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> contextlib.AbstractContextManager[None]:
        own: list[Any] = []
        for each in control_inputs or ():
            (own if getattr(each, "graph", self) is self else self.awaited).append(each)
        return super().control_dependencies(None if control_inputs is None else own)


def capture(handle: Tensor, op_type: str, **attrs: Any) -> Tensor:
    """A resource's handle. A graph gets an eager one as an `op_type` node that shares its value."""
    if state.graph is None or not isinstance(handle, EagerTensor):
        return handle
    op = build(op_type, **attrs)
    op.graph._captured[op] = handle._array.item()
    return op.outputs[0]


def eagerly() -> contextlib.AbstractContextManager[None]:
    """Run the block's ops at once, whichever graph is the default."""
    return contextlib.nullcontext() if state.graph is None else building(None)


@registry.op("PyFunc")
def _call(input: list[Array], *, cell: Cell) -> Any:
    if cell.value is None:
        raise ValueError("Its Python function is not in this process: a GraphDef cannot hold one")
    with eagerly():
        return cell.value(*input)


def call_python(
    function: Callable[..., Sequence[Array]],
    inputs: Sequence[Tensor],
    dtypes: Sequence[DType],
    name: str | None = None,
) -> list[Tensor] | Operation:
    """Apply a function from arrays to arrays: now, or as an op, returned if it has no outputs."""
    if state.graph is None:
        state.effects += 1
        return list(map(EagerTensor, function(*map(eager_value, inputs)), dtypes))
    op = build("PyFunc", list(inputs), token="pyfunc", Tout=list(dtypes), name=name)
    op.graph._captured[op] = Cell(op.name, function)
    return list(op.outputs) or op
