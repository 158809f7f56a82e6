"""The functions that users give to a dataset, traced once or else run element by element."""

from __future__ import annotations

import copy
import functools
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tfcompat._data import blocks, structure, threads
from tfcompat._data.blocks import Block, Cursor, Row, Stream, UncutBlock
from tfcompat._data.nodes import AUTOTUNE, Deferred, Node, Run, cores
from tfcompat._data.vectorized import BlockPlan, TooLarge
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.executor import Plan
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.tracing import FunctionGraph, eagerly
from tfcompat._values import nest
from tfcompat._values.specs import is_tensor
from tfcompat.errors import OperatorNotAllowedInGraphError, OpError
from tfcompat.plugin import Array

_MOST_PATHS = 64
_BLOCK_SECONDS = 0.02
# An element that takes longer is in code that is likely to release the GIL.
_SLOW_SECONDS = 0.0005
# Ops that have state, but may run early, or twice.
_REPEATABLE = {"Assert", "ReadFile", "MatchingFiles"}

Adapter = Callable[[Callable[..., Any], Any], Any]
"""Calls a user's function on an element, and gives its result as an element."""
Outcome = tuple[Block, Block] | OpError
"""Some elements with their results, or the error of one."""


def spread(function: Callable[..., Any], element: Any) -> Any:
    result = function(*structure.as_arguments(element))
    return tuple(result) if isinstance(result, list) else result


def _are_separate(row: Row) -> bool:
    """Whether the arrays are fit to write to, each in its own memory."""
    owners = {id(a if a.base is None else a.base) for a in row if a.flags.carray}
    return len(owners) == len(row)


def _goes_only_to_parser(tensor: Any, outputs: Sequence[Any]) -> bool:
    readers = tensor.consumers()
    others = [*outputs, *(each for op in readers for each in op.inputs[1:])]
    parsed = all(op.type == "ParseExampleV2" for op in readers)
    return parsed and not any(each is tensor for each in others)


class Function(Deferred):
    """A function from elements to elements of `spec`."""

    spec: Any
    repeatable = False
    """Whether it may run ahead of need, and again on the same element."""
    orderly = True
    """Whether its calls must follow one another."""
    only_parses = False
    """Whether its results come straight from the parser, which keeps no hold on them."""
    takes_uncut = False
    """Whether only the parser sees its argument."""

    @property
    def captures(self) -> list[SymbolicTensor]:
        return []

    def bind(self, values: dict[int, Array]) -> Function:
        return self

    def caller(self, run: Run) -> Callable[..., Row]:
        """The function from the arrays of one element to those of its result."""
        raise NotImplementedError

    def outcomes(self, stream: Stream, run: Run, parallel: int | None = None) -> Iterator[Outcome]:
        """Apply it to a stream. With `parallel`, threads take over once it has proved slow."""
        call = self.caller(run)
        cursor = Cursor(stream)
        pieces = iter(lambda: cursor.take(self._block_length()), None)
        workers = (
            1 if self.orderly or not parallel else cores() if parallel == AUTOTUNE else parallel
        )
        slow = 0
        for piece in pieces:
            start = time.perf_counter()
            done = self._apply(call, piece)
            if workers > 1 and isinstance(piece, Block):
                slow = slow + 1 if time.perf_counter() - start > piece.count * _SLOW_SECONDS else 0
            yield from done
            if slow > 1:
                for done in threads.in_parallel(
                    functools.partial(self._apply, call), pieces, workers
                ):
                    yield from done

    def _block_length(self) -> int:
        return 1

    def _apply(self, call: Callable[..., Row], piece: Block | OpError) -> list[Outcome]:
        if isinstance(piece, OpError):
            return [piece]
        try:
            if self.takes_uncut and isinstance(piece, UncutBlock) and piece.is_batch:
                row = call(piece.strings)
            else:
                row = call(*[c[0] if isinstance(c, list) else c[0, ...] for c in piece.columns])
            return [(piece, blocks.of_row(row, self.only_parses and _are_separate(row)))]
        except OpError as error:
            return [blocks.detached(error)]


class Traced(Function):
    """A function as a graph."""

    def __init__(self, call: Callable[[Any], Any], spec: Any, graph: FunctionGraph) -> None:
        self._graph = graph  # First, so that pickle meets the ops in order, without recursing.
        feeds = [part for leaf in nest.flatten(spec) for part in graph.placeholders(leaf)]
        with graph.as_default():
            self.spec, outputs = structure.take_apart(call(structure.put_together(spec, feeds)))
            self._outputs: list[Any] = [structure.as_value(output) for output in outputs]
        self._captures = graph.captures(self._outputs)
        self._feeds: list[Any] = [*feeds, *self._captures]
        self._captured: list[Array] = []
        self._effects = graph.effects()
        lasting = [op for op in self._effects if op.type not in _REPEATABLE]
        self.repeatable = not lasting
        self.only_parses = not lasting and all(
            each.graph is graph and each.op.type == "ParseExampleV2" for each in self._outputs
        )
        self.takes_uncut = len(feeds) == 1 and _goes_only_to_parser(feeds[0], self._outputs)
        self.orderly = any(
            op._attrs.get("seed") or op._attrs.get("seed2") or op.type.startswith("Assign")
            for op in lasting
        )
        self._shared: dict[Any, Any] = {}  # with its bound copies

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_shared": {}}

    @property
    def captures(self) -> list[SymbolicTensor]:
        return self._captures

    def bind(self, values: dict[int, Array]) -> Traced:
        bound = copy.copy(self)
        bound._captured = self._captured or [values[id(tensor)] for tensor in self._captures]
        bound._captures, bound._shared = [], self._shared
        return bound

    def caller(self, run: Run) -> Callable[..., Row]:
        plans, key = (self._shared, "plan") if self.repeatable else (run.memo, self._graph)
        if key not in plans:
            plans[key] = Plan(self._feeds, [*self._effects, *self._outputs], run.cells)
        plan, captured, skipped = plans[key], self._captured, len(self._effects)
        return lambda *row: plan(*row, *captured)[skipped:]

    def _block_length(self) -> int:
        length: int = self._shared.get("length", 2 if self.repeatable else 1)
        return length

    def _apply(self, call: Callable[..., Row], piece: Block | OpError) -> list[Outcome]:
        if isinstance(piece, OpError) or piece.count == 1:
            return super()._apply(call, piece)
        if "block plan" not in self._shared:
            self._shared["block plan"] = BlockPlan(self._feeds, self._outputs, self._effects)
        start = time.perf_counter()
        uncut = self.takes_uncut and isinstance(piece, UncutBlock) and [piece.strings]
        try:
            plan = self._shared["block plan"]
            results, largest = plan(uncut or piece.columns, piece.count, self._captured)
        except (OpError, TooLarge):
            results = None
        if results is None:  # Halving finds the elements that fail, and their own errors.
            half = piece.count // 2
            return self._apply(call, piece.cut(0, half)) + self._apply(call, piece.cut(half))
        seconds = time.perf_counter() - start
        room = min(blocks.BLOCK_BYTES / (largest + 1), _BLOCK_SECONDS / (seconds + 1e-9))
        wanted = int(piece.count * min(room, 16))
        if room < 1 or wanted > self._block_length():
            self._shared["length"] = min(max(wanted, 2), blocks.MOST_ELEMENTS)
        return [(piece, results)]


class Eager(Function):
    """A function that needs the values of tensors, and so runs on each element as Python."""

    def __init__(self, call: Callable[[Any], Any], input_spec: Any, spec: Any) -> None:
        self._call, self._input_spec, self.spec = call, input_spec, spec

    def caller(self, run: Run) -> Callable[..., Row]:
        return self._on_row

    def _on_row(self, *row: Array) -> Row:
        with eagerly():
            result = self._call(structure.element_of(self._input_spec, row))
            try:
                return structure.row_like(self.spec, result)
            except (TypeError, ValueError) as error:
                raise invalid(f"The function's results differ between elements. {error}") from None


def _branch_specs(call: Callable[[Any], Any], input_spec: Any) -> list[Any]:
    """The spec of what a function returns down each of its branches; none if traces cannot tell."""
    specs = []
    pending: list[Sequence[bool]] = [()]
    for _ in range(_MOST_PATHS):
        graph = FunctionGraph(planned := pending.pop(0))
        try:
            traced = Traced(call, input_spec, graph)
        except OperatorNotAllowedInGraphError:
            return []
        except Exception:  # The branch raises. It will again if an element takes it.
            pass
        else:
            if traced.captures:
                return []
            specs.append(traced.spec)
        asked = graph.decisions
        pending += [(*asked[:i], True) for i in range(len(planned), len(asked))]
        if not pending:
            return specs
    return list(map(structure.loosened, specs))


def _hinted(call: Callable[[Any], Any], spec: Any, element: Any) -> Any:
    """The function's result, with its Python numbers in the dtypes of `spec`."""
    pairs = zip(nest.flatten(spec), structure.leaves_like(spec, call(element)), strict=True)
    leaves = [
        leaf if leaf is None or is_tensor(leaf) else convert_to_tensor(leaf, None, hint.dtype)
        for hint, leaf in pairs
    ]
    return nest.pack_sequence_as(spec, leaves)


def _explore(call: Callable[[Any], Any], input_spec: Any) -> Any:
    """One spec for all of a function's branches, or None."""
    specs = _branch_specs(call, input_spec)
    distinct = [spec for index, spec in enumerate(specs) if spec not in specs[:index]]
    hinted = (_branch_specs(functools.partial(_hinted, call, s), input_spec) for s in distinct)
    for attempt in filter(None, itertools.chain([specs], hinted)):
        spec = functools.reduce(lambda a, b: a and structure.merged(a, b), attempt)
        if spec is not None and len(attempt) == len(specs):
            return spec
    return None


def _sample(call: Callable[[Any], Any], source: Node) -> Any:
    """The spec of a function's result for the first element that has one, without its sizes."""
    failure: OpError | None = None
    with eagerly():
        for row in blocks.rows_of(source.stream(Run())):
            try:
                if isinstance(row, OpError):
                    raise row
                result = call(structure.element_of(source.spec, row))
                return structure.loosened(structure.take_apart(result)[0])
            except OpError as error:
                failure = failure or error
    if failure:
        raise failure
    return source.spec  # There is no element to describe.


def trace(
    function: Callable[..., Any],
    input_spec: Any,
    *,
    adapter: Adapter = spread,
    source: Node | None = None,
    spec: Any = None,
) -> Function:
    """Trace a function of elements of `input_spec`.

    One that cannot be traced runs eagerly. Its results then have `spec` if that is given, and
    otherwise what traces of its branches, or a trial on an element of `source`, show.
    """
    if not callable(function):
        raise TypeError(f"Expected a function, but got {function!r}.")
    call = functools.partial(adapter, function)
    try:
        return Traced(call, input_spec, FunctionGraph())
    except OperatorNotAllowedInGraphError:
        if state.graph is not None and state.graph.building_function:
            raise  # It may close over the outer function's tensors, so that runs eagerly too.
        if spec is None:
            spec = _explore(call, input_spec)
        if spec is None and (source is None or source.captures):
            raise
    if spec is None and source is not None:
        spec = _sample(call, source)
    return Eager(call, input_spec, spec)
