"""Lowers graphs to programs: inlines calls, resolves resources, folds constants and prunes."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcompat import _protos, errors, limits
from tfcompat._graph import confinement, frames, library, registry, resources
from tfcompat._graph.frames import Guard, role
from tfcompat._graph.function import CALLS, Function, needed
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.program import Node, Program, Value, is_pure, new_node, prune
from tfcompat._values import arrays, dtypes
from tfcompat._values.shape import SCALAR, TensorShape
from tfcompat._values.tensor_proto import Stored
from tfcompat.plugin import Array

MOST_DEPTH = 64
"""How deeply calls, branches and loops may nest."""
_NODE_BYTES = 1 << 10  # what a node takes by the time it runs, at the least
_FEW_NODES = 1 << 14
_FOLDED_ELEMENTS = 1 << 16

_PASSING = {"Identity", "IdentityN", "StopGradient", "PreventGradient", "Snapshot", "NoOp"}
_PASSING |= {"PlaceholderWithDefault", "Enter", "NextIteration", "LoopCond", "ControlTrigger"}
_OPAQUE = (dtypes.variant, dtypes.resource)


class Folder:
    """Computes nodes whose inputs are constants, until its results take `fill_bytes` in all."""

    def __init__(self) -> None:
        self._room = limits.get().fill_bytes

    def _spend(self, values: list[Value]) -> list[Value]:
        self._room -= sum(v.array.nbytes for v in values if v.array is not None)
        return values

    def fold(self, node: Node) -> list[Value] | None:
        if self._room > 0 and node.outputs and _is_worth_folding(node):
            with contextlib.suppress(errors.OpError):  # It is reported if the node ever runs.
                return self._spend(_run(node))
        return None

    def constant(self, node: Node) -> list[Value]:
        """A Const's value. In a file, a few bytes can stand for a large one."""
        stored = node.attrs["value"]
        size = (
            0 if isinstance(stored, Stored) else math.prod(d.size for d in stored.tensor_shape.dim)
        )
        if size <= _FOLDED_ELEMENTS or not _is_repeated(stored, size):
            return _run(node)
        if size * (node.outputs[0].dtype.size or 8) > self._room:
            message = f"Its constants repeat values past {limits._describe('fill_bytes')}"
            raise errors.InvalidArgumentError(None, node.op, message)
        return self._spend(_run(node))


class _Context(NamedTuple):
    store: resources.Store
    folder: Folder
    counter: Iterator[int]
    """Counts the ops met so far, since a few calls can stand for very many."""
    calls: tuple[Operation, ...] = ()

    def inside(self, op: Operation, store: resources.Store | None = None) -> _Context:
        if len(self.calls) >= MOST_DEPTH:
            message = f"Calls, branches and loops nest more than {MOST_DEPTH} deep, or recurse."
            raise errors.ResourceExhaustedError(None, op, message)
        return _Context(store or self.store, self.folder, self.counter, (*self.calls, op))


def constant(dtype: dtypes.DType, array: Array) -> Value:
    return Value(dtype, TensorShape(array.shape), arrays.aligned(array))


def cell_of(store: resources.Store, op: Operation) -> registry.Cell:
    """The resource that a graph's node names."""
    return op._held or store.cell(op.type, op._attrs, op.name, op)


def is_true(value: Array) -> bool:
    """What a tensor counts as when it is a predicate."""
    return bool(value.size if value.ndim else value.item())


def _is_worth_folding(node: Node) -> bool:
    if any(value.array is None for value in node.inputs) or not is_pure(node):
        return False
    sizes = [None if v.dtype in _OPAQUE else v.shape.num_elements() for v in node.outputs]
    given = sum(value.array.size for value in node.inputs if value.array is not None)
    return None not in sizes and sum(filter(None, sizes)) <= max(_FOLDED_ELEMENTS, given)


def _is_repeated(proto: _protos.TensorProto, wanted: int) -> bool:
    """Whether it lists fewer values than its shape has."""
    fields = (field for field in proto.DESCRIPTOR.fields if field.name.endswith("_val"))
    listed = sum(len(getattr(proto, field.name)) for field in fields)
    return listed < wanted and (listed > 0 or not proto.tensor_content)


def _run(node: Node) -> list[Value]:
    run = registry.bind(node.signature, registry.settings(node.signature, node.attrs, node.op))
    with np.errstate(all="ignore"):
        results = run(*(value.array for value in node.inputs))
    return list(map(constant, (value.dtype for value in node.outputs), results))


class _Scope:
    """Lowers some ops of one graph, given values for some of its tensors."""

    def __init__(self, context: _Context, feeds: Sequence[Any], values: Sequence[Value]) -> None:
        self.context, self.feeds = context, feeds
        self.values = dict(zip(map(id, feeds), values, strict=True))
        self.nodes: list[tuple[Guard, Node]] = []
        self.guards: dict[int, Guard | None] = {}  # of tensors and ops by id; None if never alive
        self.guard: Guard = ()
        self.loops: dict[Operation, frames.Loop] = {}
        self.awaited: set[Operation] = set()

    def lower(self, fetches: Sequence[SymbolicTensor | Operation]) -> Program:
        """A program without parameters. Its outputs are the tensors among `fetches`."""
        ops = needed(self.feeds, fetches)
        if any(role(op) == "Exit" for op in ops):
            self.loops = frames.loops_by_exit(ops)
            waits_for = {op: loop.enters for op, loop in self.loops.items()}
            ops = needed(self.feeds, fetches, waits_for)
        self.awaited = {each for op in ops for each in op.control_inputs}
        self.awaited.update(each for each in fetches if isinstance(each, Operation))
        most = max(limits.get().fill_bytes // _NODE_BYTES, _FEW_NODES)
        for op in ops:
            if self.context.calls and next(self.context.counter) > most:
                size = limits._describe("fill_bytes")
                message = f"With its calls inlined, the graph would take more than {size}"
                raise errors.ResourceExhaustedError(None, op, message)
            self.add(op)
        outputs = [self.result(each) for each in fetches if not isinstance(each, Operation)]
        return Program([], frames.nested(self.nodes), outputs)

    def emit(self, guard: Guard, node: Node) -> None:
        self.nodes.append((guard, node))

    def value(self, tensor: SymbolicTensor, as_ref: bool = False) -> Value:
        """A reference is followed now, unless it is wanted as one."""
        if (value := self.values.get(id(tensor))) is None:
            raise frames.malformed(tensor.op, "a tensor of a loop is used outside it")
        if as_ref or not value.dtype._is_ref_dtype:
            return value
        read = Value(value.dtype.base_dtype, tensor.shape)
        node = new_node("ReadVariableOp", [value], [read], tensor.op, dtype=read.dtype)
        self.emit(self.guard, node)
        return read

    def result(self, tensor: SymbolicTensor) -> Value:
        guard = self.guards.get(id(tensor), ())
        if guard is None:
            self.emit((), frames.failure(tensor.op))
            return constant(tensor.dtype, np.array(0))
        for depth, (predicate, side) in enumerate(guard):
            self.emit((*guard[:depth], (predicate, not side)), frames.failure(tensor.op))
        self.guard = guard
        return self.value(tensor)

    def give(self, op: Operation, values: Sequence[Value]) -> None:
        if len(values) != len(op.outputs):
            message = f"Its function has {len(values)} results, not {len(op.outputs)}."
            raise errors.InvalidArgumentError(None, op, message)
        for tensor, value in zip(op.outputs, values, strict=True):
            self.values.setdefault(id(tensor), value)

    def add(self, op: Operation) -> None:
        kind = role(op)
        if (self.guards or kind in ("Switch", "Merge")) and not self.find_guard(op, kind):
            return
        if kind in _PASSING:
            self.give(op, [self.value(tensor, as_ref=op.type != kind) for tensor in op._inputs])
        elif op.type in op.graph._functions:  # TensorFlow 1 calls a function by its name.
            self.inline(op, _protos.NameAttrList(name=op.type), self.arguments(op))
        elif resources.makes_handle(op._signature) and registry.find(op.type):
            cell = cell_of(self.context.store, op)
            if "key_dtype" in op._attrs:  # Its kernel puts an empty table in a new cell.
                settings = registry.settings(op._signature, op._attrs, op, cell)
                registry.bind(op._signature, settings)()
            self.give(op, [Value(op.outputs[0].dtype, SCALAR, arrays.box(cell))])
        else:
            _SPECIAL.get(kind.removeprefix("Stateless"), _Scope.plain)(self, op)

    def plain(self, op: Operation) -> None:
        signature, definition = op._signature, registry.find(op.type)
        if any(argument.is_ref for argument in signature.inputs):
            refs = [a.is_ref for a in signature.inputs for _ in a.dtypes(op._attrs)]
            inputs = list(map(self.value, op._inputs, refs))
        else:
            inputs = list(map(self.value, op._inputs))
        outputs = [Value(tensor.dtype, tensor.shape) for tensor in op.outputs]
        if signature.outputs and signature.outputs[-1].name in ("flow", "flow_out"):
            outputs[-1].dtype = dtypes.variant  # A TensorArray's flow carries its elements.
        node = Node(signature, definition, op._attrs, inputs, outputs, op, self.context.calls)
        node.kept = op in self.awaited or bool(definition and definition.effects)
        if op.type in confinement.PATHS:
            confinement.confine(node, () if self.context.calls else set(map(id, self.feeds)))
        if op.type == "Const":
            return self.give(op, self.context.folder.constant(node))
        if folded := self.context.folder.fold(node):
            return self.give(op, folded)
        self.emit(self.guard, node)
        self.give(op, outputs)

    # Functions

    def body(self, op: Operation, attr: Any, arguments: Sequence[Value]) -> Program:
        return _lower(library.resolve(op, attr), arguments, self.context, op)

    def inline(self, op: Operation, attr: Any, arguments: Sequence[Value]) -> None:
        program = self.body(op, attr, arguments)
        self.nodes += zip(itertools.repeat(self.guard), program.nodes, strict=False)
        self.give(op, program.outputs)

    def arguments(self, op: Operation) -> list[Value]:
        return [self.value(tensor, as_ref=True) for tensor in op._inputs]

    def call(self, op: Operation) -> None:
        self.inline(op, op._attrs["f"], self.arguments(op))

    def compound(self, op_type: str, op: Operation, operands: list[Value], **attrs: Any) -> None:
        outputs = [Value(tensor.dtype, tensor.shape) for tensor in op.outputs]
        node = new_node(op_type, operands, outputs, op, **attrs)
        if any(len(body.outputs) != len(outputs) for body in node.bodies):
            raise errors.InvalidArgumentError(None, op, "Its function has other results than it.")
        self.emit(self.guard, node)
        self.give(op, outputs)

    def if_(self, op: Operation) -> None:
        test, arguments = self.value(op._inputs[0]), self.arguments(op)[1:]
        names = "else_branch", "then_branch"
        if test.array is not None:
            return self.inline(op, op._attrs[names[is_true(test.array)]], arguments)
        bodies = {name: self.body(op, op._attrs[name], arguments) for name in names[::-1]}
        self.compound("If", op, [test], **bodies)

    def case(self, op: Operation) -> None:
        index, arguments = self.value(op._inputs[0]), self.arguments(op)[1:]
        if not (branches := op._attrs["branches"]):
            raise errors.InvalidArgumentError(None, op, "It has no branches.")
        if index.array is not None and not index.array.ndim:
            chosen = int(index.array) if 0 <= index.array < len(branches) else -1
            return self.inline(op, branches[chosen], arguments)
        self.compound("Case", op, [index], branches=[self.body(op, b, arguments) for b in branches])

    def map_(self, op: Operation) -> None:
        inputs, count = self.arguments(op), len(op._attrs["Targuments"])
        rows = [Value(value.dtype, value.shape[1:]) for value in inputs[:count]]
        body = self.body(op, op._attrs["f"], rows + inputs[count:])
        body.parameters = rows
        self.compound("MapDefun", op, inputs[:count], **{**op._attrs, "f": body})

    def loop(
        self,
        op: Operation,
        start: list[Value],
        shapes: list[TensorShape],
        test: Callable[[list[Value]], Program],
        step: Callable[[list[Value]], Program],
        fixed: set[int],
    ) -> list[Value]:
        """Add a While. The variables at the places `fixed` never change, and are not carried."""
        places = [index for index in range(len(start)) if index not in fixed]

        def fresh() -> list[Value]:
            return [v if i in fixed else Value(v.dtype, shapes[i]) for i, v in enumerate(start)]

        def carried(values: list[Value]) -> list[Value]:
            return [values[index] for index in places]

        tested, stepped, results = fresh(), fresh(), fresh()
        cond, body = test(tested), step(stepped)
        if len(cond.outputs) != 1 or len(body.outputs) != len(start):
            raise errors.InvalidArgumentError(None, op, "Its functions have other results than it.")
        cond.parameters, body.parameters = carried(tested), carried(stepped)
        body.outputs = carried(body.outputs)
        node = new_node("While", carried(start), carried(results), op, cond=cond, body=body)
        node.kept = node.kept or op in self.awaited
        self.emit(self.guard, node)
        return results

    def while_(self, op: Operation) -> None:
        function = library.resolve(op, op._attrs["body"])
        pairs = zip(function.inputs, map(_source, function.outputs), strict=False)
        results = self.loop(
            op,
            self.arguments(op),
            [tensor.shape for tensor in op.outputs],
            lambda values: self.body(op, op._attrs["cond"], values),
            lambda values: self.body(op, function, values),
            {index for index, (given, returned) in enumerate(pairs) if given is returned},
        )
        self.give(op, results)

    # TensorFlow 1's control flow

    def find_guard(self, op: Operation, kind: str) -> bool:
        """Work out when an op and its outputs are alive. Returns False if they never are."""
        sources: list[Any] = self.loops[op].enters if op in self.loops else op._inputs
        guards = [self.guards.get(id(each), ()) for each in sources]
        if kind == "Merge":
            alive = [each for each in guards if each is not None]
            guards = [frames.common(alive) if alive else None]
        guards += (self.guards.get(id(each), ()) for each in op.control_inputs)
        guard = None if None in guards else frames.joined(filter(None, guards))
        if len(guard or ()) > MOST_DEPTH:
            raise frames.malformed(op, f"its branches nest more than {MOST_DEPTH} deep")
        fed = [] if kind == "ControlTrigger" else [op, *op.outputs]
        self.guards.update({id(each): guard for each in fed if id(each) not in self.values})
        self.guard = guard or ()
        return guard is not None

    def switch(self, op: Operation) -> None:
        data, predicate = self.value(op._inputs[0], op.type != "Switch"), self.value(op._inputs[1])
        self.give(op, [data, data])
        for side, tensor in zip((False, True), op.outputs, strict=True):
            if predicate.array is None:
                self.guards[id(tensor)] = frames.joined([self.guard, ((predicate, side),)])
            elif is_true(predicate.array) != side:
                self.guards[id(tensor)] = None

    def merge(self, op: Operation) -> None:
        values, places = [], []
        for index, tensor in enumerate(op._inputs):
            if (guard := self.guards.get(id(tensor), ())) is not None:
                self.guard = guard
                values.append((guard, self.value(tensor, op.type != "Merge")))
                places.append((guard, constant(dtypes.int32, np.array(index, np.int32))))
        self.give(op, [frames.select(op, each, self.emit) for each in (values, places)])

    def exit(self, op: Operation) -> None:
        if id(op.outputs[0]) in self.values:
            return
        loop = self.loops[op]
        assert loop.test is not None

        def part(fetches: list[Any], values: list[Value]) -> Program:
            given = [(each.outputs[0], self.values[id(each.outputs[0])]) for each in loop.constants]
            for variable, value in zip(loop.variables, values, strict=True):
                ops = filter(None, (variable.merge, variable.switch))
                given += [(tensor, value) for each in ops for tensor in each.outputs]
            feeds, fed = zip(*given, strict=True)
            return _Scope(self.context.inside(op), feeds, fed).lower(fetches)

        results = self.loop(
            op,
            [self.value(variable.enter.outputs[0]) for variable in loop.variables],
            [variable.merge.outputs[0].shape for variable in loop.variables],
            lambda values: part([loop.test], values),
            lambda values: part([variable.following for variable in loop.variables], values),
            set(),
        )
        by_variable = dict(zip(loop.variables, results, strict=True))
        for each, variable in loop.exits.items():
            self.guards[id(each)] = self.guards[id(each.outputs[0])] = self.guard
            self.give(each, [by_variable[variable]])


_SPECIAL: dict[str, Callable[[_Scope, Operation], None]] = {
    **dict.fromkeys(CALLS, _Scope.call),
    "BatchFunction": _Scope.call,  # A server gathers requests for it, which changes no answer.
    "If": _Scope.if_,
    "Case": _Scope.case,
    "While": _Scope.while_,
    "MapDefun": _Scope.map_,
    "Switch": _Scope.switch,
    "Merge": _Scope.merge,
    "Exit": _Scope.exit,
}


def _source(tensor: SymbolicTensor) -> SymbolicTensor:
    while tensor.op.type == "Identity":
        tensor = tensor.op._inputs[0]
    return tensor


def _lower(
    function: Function, arguments: Sequence[Value], context: _Context, call: Operation | None
) -> Program:
    if len(arguments) != len(function.inputs):
        message = f"Its function takes {len(function.inputs)} inputs, not {len(arguments)}."
        raise errors.InvalidArgumentError(None, call, message)
    if call:
        context = context.inside(call, function.store)
    elif function.store:
        context = context._replace(store=function.store)
    return _Scope(context, function.inputs, arguments).lower([*function.effects, *function.outputs])


def lower(
    *functions: Function,
    store: resources.Store = resources.EAGER,
    captured: Sequence[Array] | None = None,
) -> Program:
    """The program that passes the results of each function to the next.

    It takes the first one's parameters, and then the captures of each, unless `captured` has
    their values.
    """
    context, known = _Context(store, Folder(), itertools.count()), iter(captured or ())
    program = Program([Value(t.dtype.base_dtype, t.shape) for t in functions[0].parameters], [], [])
    program.outputs = list(program.parameters)
    for function in functions:
        captures = [Value(tensor.dtype.base_dtype, tensor.shape) for tensor in function.captures]
        if captured is None:
            program.captures += captures
        else:
            captures = [constant(value.dtype, next(known)) for value in captures]
        part = _lower(function, program.outputs + captures, context, None)
        program.nodes += part.nodes
        program.outputs = part.outputs
    return prune(program)
