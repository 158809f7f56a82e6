"""Traces Python functions into `Function`s."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tfcompat._graph import registry
from tfcompat._graph.apply import apply, build, eager_value
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import building, state
from tfcompat._graph.function import Function, traced_in
from tfcompat._graph.graph import Graph, _Scopes
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._values import dtypes, nest
from tfcompat._values.dtypes import DType
from tfcompat._values.specs import CompositeTensor, TypeSpec, assemble, components_of, spec_of
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array

_NOT_PICKLED = ("_scopes", "_lock", "_read_by", "outer", "handles", "examples", "_variables")


def _state_of(op: Operation) -> tuple[bool, bool]:
    """Whether an op has effects, and whether it may see those of others."""
    if functions := list(traced_in(op)):
        return any(f.effects for f in functions), any(f.stateful for f in functions)
    if (definition := registry.find(op.type)) is None or any(op._callees()):
        return False, True  # It was imported, and runs if something needs it.
    handles = any(tensor.dtype is dtypes.resource for tensor in op._inputs)
    return definition.effects, bool(op._inputs and definition.stateful) or handles


class FunctionGraph(Graph):
    """The trace of a function. Its ops may take tensors of the graphs around it as inputs.

    That of a branch or a loop's body is `inline`: it is a part of the function around it.
    """

    building_function = ordered = True
    outer: Graph | None = None
    examples: dict[int, Any] | None = None
    """While it may make variables: the arguments of the call, by the ids of its parameters."""
    made_variables = False

    def __init__(self, title: str, inline: bool = False, exportable: bool = True) -> None:
        super().__init__()
        self.name, self.inline, self.outer = title, inline, state.graph
        self.exportable: bool = exportable and (
            not inline or getattr(self.outer, "exportable", True)
        )
        """False if it only ever runs here, so that its nodes need not suit other runtimes."""
        self.seed = state.graph.seed if state.graph else state.seed
        self.parameters: list[SymbolicTensor] = []
        self.handles: dict[registry.Cell, tuple[Tensor, SymbolicTensor]] = {}
        """The eager resources that it uses: the handle of each, and what stands for it here."""
        self._variables: dict[int, Any] = {}
        self.awaited: list[Any] = []
        """Control inputs from the graphs around it. The node that calls it must wait for them."""

    @property
    def variables(self) -> tuple[Any, ...]:
        """Those that it uses."""
        return tuple(self._variables.values())

    def _sees(self, graph: Graph) -> bool:
        around: Graph | None = self
        while isinstance(around, FunctionGraph) and around is not graph:
            around = around.outer
        return around is graph or not graph.building_function

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> contextlib.AbstractContextManager[None]:
        own: list[Any] = []
        for each in control_inputs or ():
            if (graph := getattr(each, "graph", None)) is not None:  # Eager ops have run.
                (own if graph is self else self.awaited).append(each)
        return super().control_dependencies(None if control_inputs is None else own)

    def parameter(self, spec: Any, name: str = "args") -> Any:
        """Add the inputs for a value of `spec`, and return that value. Anything else stays."""
        if not isinstance(spec, TypeSpec):
            return spec
        name = getattr(spec, "name", None) or name
        with self.as_default():
            parts: list[Any] = [
                apply("Placeholder", dtype=part.dtype, shape=part.shape, name=name)
                for part in spec._component_specs
            ]
            self.parameters += parts
            return spec._from_components(parts)

    def finish(self, results: Iterable[Any]) -> Function:
        """The function that returns these tensors and composites, with its effects in order."""
        with self.as_default():
            values = [
                v if isinstance(v, CompositeTensor) else convert_to_tensor(v) for v in results
            ]
            parts = [part for value in values for part in components_of(value)]
            outputs: list[Any] = [apply("Identity", part) for part in parts]
        effects: list[Operation] = []
        readers: list[Operation] = []
        stateful = False
        for op in self.get_operations():
            changes, reads = _state_of(op)
            stateful = stateful or changes or reads
            if changes or reads:
                before = [*effects[-1:], *(readers if changes else ())]
                op.control_inputs = list(dict.fromkeys([*op.control_inputs, *before]))
                (effects if changes else readers).append(op)
                readers = [] if changes else readers
        used = (tensor for op in self.get_operations() for tensor in op._inputs)
        captures = list({id(each): each for each in used if each.graph is not self}.values())
        return Function(self, self.name, self.parameters, outputs, effects, captures, stateful)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in _NOT_PICKLED}

    def __setstate__(self, kept: dict[str, Any]) -> None:
        vars(self).update(
            kept, _scopes=_Scopes(), _lock=threading.RLock(), handles={}, _variables={}
        )


class Trace(NamedTuple):
    function: Function
    results: Any
    """The nest that the Python function returned. Each leaf is a tensor, a composite or None."""


def as_result(leaf: Any) -> Any:
    """What a traced function returns for a leaf: an op, which is an effect, gives None."""
    if leaf is None or isinstance(leaf, Operation):
        return None
    if isinstance(leaf, CompositeTensor):
        return leaf
    try:
        return convert_to_tensor(leaf)
    except (TypeError, ValueError) as error:
        raise TypeError(
            "A traced function must return tensors, or values that convert to them, but it "
            f"returned a {type(leaf).__name__}: {error}"
        ) from None


def trace(function: Callable[..., Any], specs: Sequence[Any], graph: FunctionGraph) -> Trace:
    """Call `function` in `graph`, with a symbolic value for each spec in the nests `specs`."""
    arguments = [nest.map_structure(graph.parameter, each) for each in specs]
    with graph.as_default():
        results = nest.map_structure(as_result, function(*arguments))
        leaves = [leaf for leaf in nest.flatten(results) if leaf is not None]
        traced = graph.finish(leaves)
        returned = iter(assemble(list(map(spec_of, leaves)), traced.outputs))
    return Trace(traced, nest.map_structure(lambda x: x if x is None else next(returned), results))


def share_captures(*functions: Function) -> list[SymbolicTensor]:
    """Make the functions of one op all take the same captures, and return these."""
    found = {id(tensor): tensor for function in functions for tensor in function.captures}
    for function in functions:
        function.captures = list(found.values())
    return list(found.values())


def call_op(op_type: str, *inputs: Any, name: str | None = None, **attrs: Any) -> Operation:
    """Add an op with traced functions as attrs, after whatever these wait for."""
    given = nest.flatten([each for each in attrs.values() if isinstance(each, Function | list)])
    graphs = [each.graph for each in given if isinstance(each, Function)]
    assert state.graph is not None
    awaited = [each for graph in graphs for each in getattr(graph, "awaited", ())]
    with state.graph.control_dependencies(awaited):
        return build(op_type, *inputs, name=name, **attrs)


def home_graph() -> Graph | None:
    """The default graph, or the one that it is a branch or a loop of."""
    graph = state.graph
    while isinstance(graph, FunctionGraph) and graph.inline:
        graph = graph.outer
    return graph


def capture(handle: Tensor, op_type: str, **attrs: Any) -> Tensor:
    """A resource's handle. A graph gets an eager one as an `op_type` node that holds it."""
    if state.graph is None or not isinstance(handle, EagerTensor):
        return handle
    home, cell = home_graph() or state.graph, handle._array.item()
    known = home.handles if isinstance(home, FunctionGraph) else {}
    if cell not in known:
        with home.as_default(), home.control_dependencies(None), home.name_scope(None):
            op = build(op_type, **attrs)
        op._held, known[cell] = cell, (handle, op.outputs[0])
    return known[cell][1]


def call_python(
    function: Callable[..., Sequence[Array]],
    inputs: Sequence[Tensor],
    dtypes: Sequence[DType],
    name: str | None = None,
    stateful: bool = True,
) -> list[Tensor] | Operation:
    """Apply a function from arrays to arrays: now, or as an op, returned if it has no outputs."""
    if state.graph is None:
        return list(map(EagerTensor, function(*map(eager_value, inputs)), dtypes))
    op_type = "PyFunc" if stateful else "PyFuncStateless"
    op = build(op_type, list(inputs), token="pyfunc", Tout=list(dtypes), name=name)
    op._held = registry.Cell(op.name, function)
    return list(op.outputs) or op


def eagerly() -> contextlib.AbstractContextManager[None]:
    """Run the block's ops at once, whichever graph is the default."""
    return contextlib.nullcontext() if state.graph is None else building(None)


@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Take the block's ops out of all traced functions: they run at once, or join the tf.Graph."""
    graph = state.graph
    while isinstance(graph, FunctionGraph):
        graph = graph.outer
    with building(graph), graph.control_dependencies(None) if graph else contextlib.nullcontext():
        yield


def executing_eagerly_outside_functions() -> bool:
    """Whether ops run at once here, or would but for the functions that are being traced."""
    graph = state.graph
    while isinstance(graph, FunctionGraph):
        graph = graph.outer
    return graph is None
