"""The functions that users give to a dataset: traced once, and run on blocks of elements."""

from __future__ import annotations

import copy
import functools
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tfcompat._api.control import autograph
from tfcompat._data import blocks, structure, threads
from tfcompat._data.blocks import Block, Cursor, Row, UncutBlock
from tfcompat._data.nodes import AUTOTUNE, Deferred, Node, cores
from tfcompat._data.runs import Run
from tfcompat._graph import executor, function, lowering, tracing
from tfcompat._graph.batches import Column, Same
from tfcompat._graph.executor import Plan
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.program import Program
from tfcompat._graph.running import as_one_step
from tfcompat._graph.spreading import Spreader
from tfcompat._values import nest
from tfcompat.errors import OpError
from tfcompat.plugin import Array

_PARSERS = ("ParseExampleV2", "ParseTensor")
_BLOCK_SECONDS = 0.04
_BLOCK_BYTES = 32 << 20
# An element that takes longer is in code that is likely to release the GIL.
_SLOW_SECONDS = 0.0005

Adapter = Callable[[Callable[..., Any], Any], Any]
"""Calls a user's function on an element, and gives its result as an element."""
Outcome = tuple[Block, Block] | OpError
"""Some elements with their results, or the error of one."""


def spread(function: Callable[..., Any], element: Any) -> Any:
    result = function(*structure.as_arguments(element))
    return tuple(result) if isinstance(result, list) else result


def _are_separate(parts: Sequence[Column]) -> bool:
    """Whether they are arrays that are fit to write to, each in its own memory."""
    fit = (each for each in parts if not isinstance(each, list) and each.flags.carray)
    return len({id(each if each.base is None else each.base) for each in fit}) == len(parts)


def _gathered(first: Block | OpError, cursor: Cursor, count: int) -> list[Block | OpError]:
    """One block of at least `count` elements, unless the end or an error comes before."""
    pieces: list[Block] = []
    item: Block | OpError | None = first
    while isinstance(item, Block):
        pieces.append(item)
        count -= item.count
        item = cursor.take(count) if count > 0 else None
    return [*([blocks.join(pieces)] if pieces else []), *([item] if item else [])]


def _calls_python(traced: function.Function) -> bool:
    for op in traced.graph.get_operations():
        built = getattr(op._held and op._held.value, "args", ())[:1]  # a dataset's node
        if op.type == "PyFunc" or any(getattr(each, "calls_python", False) for each in built):
            return True
        if any(map(_calls_python, function.traced_in(op))):
            return True
    return False


class _Compiled:
    """What all passes share of some traces that each feed the next."""

    def __init__(self, traces: Sequence[function.Function]) -> None:
        self.program: Program = as_one_step(lowering.lower(*traces))
        executor.refuse_missing(self.program)
        self.plan = Plan(self.program, {})
        self.spreader = Spreader(self.plan)
        nodes, outputs = self.program.nodes, self.program.outputs
        parsed = {value for n in nodes if n.type in _PARSERS for value in n.outputs}
        self.only_parses = parsed.issuperset(outputs)
        """Whether its results come straight from a parser, which keeps no hold on them."""
        others = (n.inputs[1:] if n.type == "ParseExampleV2" else n.inputs for n in nodes)
        seen = {*outputs, *(value for inputs in others for value in inputs)}
        self.takes_uncut = len(self.program.parameters) == 1 and seen.isdisjoint(
            self.program.parameters
        )
        """Whether only the parser sees its argument."""
        self.orderly = any(
            node.attrs.get("seed") or node.attrs.get("seed2") or node.type.startswith("Assign")
            for node in self.program.walk()
        )
        """Whether its calls must follow one another."""
        self.length = 2 if self.plan.batchable else 1
        """How many elements to run at once."""
        self.slow = 0
        """How many of the last blocks had slow elements."""


class Function(Deferred):
    """A function from elements to elements of `spec`."""

    def __init__(self, traced: function.Function, spec: Any) -> None:
        self.traces, self.spec = (traced,), spec
        self._captures = traced.captures
        self._captured: list[Array] = []
        self.calls_python = _calls_python(traced)
        self._shared: dict[Any, _Compiled] = {}  # with its copies

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_shared": {}}

    def _copy(self, **changes: Any) -> Function:
        other = copy.copy(self)
        vars(other).update(changes, _shared=self._shared)
        return other

    @property
    def captures(self) -> list[SymbolicTensor]:
        return self._captures

    def bind(self, values: dict[int, Array]) -> Function:
        captured = self._captured or [values[id(tensor)] for tensor in self._captures]
        return self._copy(_captured=captured, _captures=[])

    def after(self, earlier: Sequence[Function]) -> Function:
        """One function that applies these, and then this. All must be bound."""
        chain = [*earlier, self]
        traces = tuple(traced for each in chain for traced in each.traces)
        return self._copy(traces=traces, _captured=[x for each in chain for x in each._captured])

    @property
    def _compiled(self) -> _Compiled:
        if self.traces not in self._shared:
            self._shared[self.traces] = _Compiled(self.traces)
        return self._shared[self.traces]

    @property
    def batchable(self) -> bool:
        """Whether it may run ahead of need, on many elements at once."""
        return self._compiled.plan.batchable

    @property
    def repeatable(self) -> bool:
        """Whether, besides, it gives the same result each time."""
        return self.batchable and not self._compiled.plan.cells

    def _spreader(self, run: Run) -> Spreader:
        """Random ops start over with each iterator, and so have a plan for each."""
        compiled = self._compiled
        if not compiled.plan.cells:
            return compiled.spreader
        branch = run.branch if compiled.orderly else ()
        if (key := (self.traces, branch)) not in run.memo:
            plan = Plan(compiled.program, run.cells.setdefault(branch, {}))
            run.memo[key] = Spreader(plan, compiled.spreader.pace)
        spreader: Spreader = run.memo[key]
        return spreader

    def must_wait(self, run: Run) -> bool:
        """Whether running ahead of need would change numbers that a seed or a checkpoint fixes."""
        compiled = self._compiled
        return run.strict and (compiled.orderly or bool(compiled.plan.cells and run.is_saved))

    def caller(self, run: Run) -> Callable[..., Row]:
        """The function from the arrays of one element to those of its result."""
        plan, captured = self._spreader(run).plan, self._captured
        return lambda *row: plan.run(*row, *captured)

    def outcomes(self, source: Node, run: Run, parallel: int | None = None) -> Iterator[Outcome]:
        """Apply it to a node's elements. With `parallel`, Python that is slow gets threads too."""
        compiled = self._compiled
        apply = functools.partial(self._apply, compiled, self._spreader(run))
        cursor = run.read(source)
        batchable, strict = compiled.plan.batchable, self.must_wait(run)
        workers = 1 if strict or not parallel else cores() if parallel == AUTOTUNE else parallel
        slow = compiled.slow if batchable else 0

        def take() -> Block | OpError | None:
            return cursor.take(1 if strict else compiled.length)

        while piece := take():
            # Slow elements that come a few at a time are gathered, for the spreader's threads.
            wanted = 1 if run.strict else workers if source.calls_python else compiled.length
            uncut = isinstance(piece, UncutBlock) and piece.is_batch
            gathers = slow > 1 and batchable and not uncut
            gathered = _gathered(piece, cursor, wanted) if gathers else [piece]
            start = time.perf_counter()
            done = [outcome for each in gathered for outcome in apply(each)]
            seconds = (time.perf_counter() - start) / getattr(gathered[0], "count", 1)
            slow = slow + 1 if seconds > _SLOW_SECONDS / (10 if batchable else 1) else 0
            compiled.slow = slow
            yield from done
            if workers > 1 and slow > 1 and not (batchable or compiled.orderly):
                for done in threads.in_parallel(apply, iter(take, None), workers):
                    yield from done

    def _apply_to_one(self, compiled: _Compiled, plan: Plan, piece: Block) -> Outcome:
        if compiled.takes_uncut and isinstance(piece, UncutBlock) and piece.is_batch:
            given: list[Any] = [piece.strings]
        else:
            given = piece.first()
        try:
            row = plan.run(*given, *self._captured)
        except OpError as error:
            return blocks.detached(error)
        return piece, blocks.of_row(row, compiled.only_parses and _are_separate(row))

    def _apply(
        self, compiled: _Compiled, spreader: Spreader, piece: Block | OpError
    ) -> list[Outcome]:
        if isinstance(piece, OpError):
            return [piece]
        if piece.count == 1:
            return [self._apply_to_one(compiled, spreader.plan, piece)]
        start = time.perf_counter()
        uncut = compiled.takes_uncut and isinstance(piece, UncutBlock) and [piece.strings]
        inputs = [*(uncut or piece.columns), *map(Same, self._captured)]
        if (results := spreader.attempt(piece.count, inputs)) is None:
            halves = piece.cut(0, piece.count // 2), piece.cut(piece.count // 2)
            # Halving finds the elements that fail, and their own errors.
            return [each for half in halves for each in self._apply(compiled, spreader, half)]
        seconds = time.perf_counter() - start
        fitting = _BLOCK_BYTES / (spreader.pace.widest * piece.count + 1)
        room = min(fitting, _BLOCK_SECONDS / (seconds + 1e-9))
        wanted = int(piece.count * min(room, 16))
        if room < 1 or wanted > compiled.length:
            compiled.length = min(max(wanted, 2), blocks.MOST_ELEMENTS)
        ends = itertools.accumulate(count for count, _ in results)
        return [
            (piece.cut(end - n, end), Block(n, made, compiled.only_parses and _are_separate(made)))
            for end, (n, made) in zip(ends, results, strict=True)
        ]


def trace(
    user_function: Callable[..., Any], input_spec: Any, adapter: Adapter = spread
) -> Function:
    """Trace a function of elements of `input_spec`."""
    if not callable(user_function):
        raise TypeError(f"Expected a function, but got {user_function!r}.")

    def call(element: Any) -> Any:
        result = adapter(autograph.convert(user_function), element)
        return structure.map_leaves(structure.as_value, result)

    name = getattr(user_function, "__name__", "function")
    traced, results = tracing.trace(
        call, [input_spec], tracing.FunctionGraph(name, exportable=False)
    )
    return Function(traced, nest.map_structure(structure.spec_of_leaf, results))
