"""AutoGraph's statements. On a tensor of a graph they add an If or a While; otherwise they run."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.control import branches, checks, loops
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph import jumps, tracing
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.tracing import FunctionGraph
from tfcompat._values import conversion, dtypes, nest
from tfcompat._values.specs import CompositeTensor, spec_of
from tfcompat._values.tensor import Tensor, TensorLike

UNSET: Any = type("Unset", (), {})()
"""What a place holds before anything is assigned to it."""
Block = Callable[..., Any]
_VALUES = (Tensor, TensorLike, CompositeTensor)


class Name:
    """A variable that a block assigns.

    Its `use` after the block is "never", "later", "maybe" (a closure reads it), or "outside" (it
    outlives the call). `needed_after` tells a loop's results from what only its next round reads.
    """

    def __init__(self, label: str, use: str, needed_after: bool, read: Any) -> None:
        self.label, self.use, self.needed_after, self.read = label, use, needed_after, read

    def get(self) -> Any:
        try:
            return self.read()
        except NameError:
            return UNSET

    def set(self, value: Any) -> None:
        if not self.read.__closure__:
            self.read.__globals__[self.label] = value
            if value is UNSET:
                del self.read.__globals__[self.label]
        elif value is not UNSET or self.label == jumps.RESULT:
            self.read.__closure__[0].cell_contents = value
        else:
            del self.read.__closure__[0].cell_contents


class Part(Name):
    """An attribute or an item that a block assigns. `read` gives its owner and its key."""

    def __init__(self, label: str, is_item: bool, read: Any) -> None:
        super().__init__(label, "outside", True, read)
        self.is_item = is_item

    def get(self) -> Any:
        try:
            owner, key = self.read()
            return owner[key] if self.is_item else getattr(owner, key)
        except (AttributeError, LookupError, NameError):
            return UNSET

    def set(self, value: Any) -> None:
        if self.get() is not value:
            owner, key = self.read()
            if value is UNSET:
                owner.__delitem__(key) if self.is_item else delattr(owner, key)
            else:
                owner.__setitem__(key, value) if self.is_item else setattr(owner, key, value)


def _set(places: Sequence[Name], values: Sequence[Any]) -> None:
    for place, value in zip(places, values, strict=True):
        place.set(value)


def _called(place: Name) -> str:
    return "The returned value" if place.label == jumps.RESULT else repr(place.label)


def is_staged(value: Any) -> bool:
    return state.graph is not None and isinstance(value, Tensor | TensorLike)


def as_test(value: Any, what: str = "The condition") -> Tensor:
    tensor = convert_to_tensor(value)
    if tensor.dtype is not dtypes.bool or tensor.shape.num_elements() not in (1, None):
        raise ValueError(
            f"{what} must be a scalar tf.bool, not {tensor.dtype.name} of shape {tensor.shape}."
            " To test for None, write `is None`; for many elements, use tf.reduce_any or tf.where."
        )
    return tensor if tensor.shape.rank == 0 else shapes.reshape(tensor, [])


def _leaves(label: str, graphs: Sequence[FunctionGraph], values: list[Any]) -> list[list[Any]]:
    """One value's tensors in each branch. A Python number takes the other branch's dtype."""
    like = next(value for value in values if value is not UNSET)
    if not any(value is UNSET for value in values):
        if any(value is None for value in values):
            raise ValueError(f"{label} is None in one branch, so it must be None in the other too.")
        try:
            nest.assert_same_structure(values[0], values[1], check_types=False)
        except (TypeError, ValueError) as error:
            raise TypeError(f"{label} must have one structure in both branches. {error}") from None
    count = len(nest.flatten(like))
    flat = [[branches.UNUSED] * count if v is UNSET else nest.flatten(v) for v in values]
    for graph, ours, theirs in zip(graphs, flat, flat[::-1], strict=True):
        with graph.as_default():
            for index, (leaf, other) in enumerate(zip(ours, theirs, strict=True)):
                if conversion.is_plain(leaf) and isinstance(other, Tensor):
                    ours[index] = convert_to_tensor(leaf, dtype_hint=other.dtype)
    for graph, ours in zip(graphs, flat, strict=True):
        with graph.as_default():
            ours[:] = [x if x is branches.UNUSED else tracing.as_result(x) for x in ours]
    return flat


def _outcomes(places: Sequence[Name]) -> tuple[list[Any], bool]:
    """What a branch has left in each place, and whether it has surely jumped."""
    values = [place.get() for place in places]
    raised = {p.label for p, v in zip(places, values, strict=True) if v is True}
    if jumps.RETURNED in raised:  # Its local variables have ended.
        ended = (p.use != "outside" and not p.label.startswith("ag__") for p in places)
        values = [UNSET if gone else value for gone, value in zip(ended, values, strict=True)]
    return values, any(label.startswith(jumps.FLAG) for label in raised)


def _staged_if(test: Any, blocks: Sequence[Block], places: Sequence[Name]) -> None:
    test, before = as_test(test), [place.get() for place in places]
    graphs, outcomes = [], []
    for block in blocks:
        graphs.append(graph := FunctionGraph("branch", inline=True))
        with graph.as_default():
            block()
        outcomes.append(_outcomes(places))
        _set(places, before)
    results: list[list[Any]] = [[], []]
    labels, after, staged = [], [], []
    for index, place in enumerate(places):
        values = [each[index] for each, _ in outcomes]
        one, other = values
        after.append(like := other if one is UNSET else one)
        is_flag = place.label.startswith(jumps.FLAG)
        if one is other and (is_flag or one is None or not conversion.is_plain(one)):
            continue
        excused = place.label == jumps.RESULT or outcomes[one is not UNSET][1]
        if place.use == "never" or (place.use == "maybe" and not _alike(one, other)):
            after[-1] = UNSET
        elif (one is UNSET or other is UNSET) and not excused:
            raise ValueError(
                f"{_called(place)} is used after an `if` on a tensor, so it must also be "
                f"initialized in the {'main' if one is UNSET else 'else'} branch, or before."
            )
        elif _is_tensors(like) or not (one is UNSET or other is UNSET):
            for found, leaves in zip(results, _leaves(_called(place), graphs, values), strict=True):
                found += leaves
            labels += [_called(place)] * len(nest.flatten(like))
            staged.append(index)
    chosen = iter(branches.choose(test, graphs, results, labels, "cond"))
    for index in staged:
        after[index] = nest.map_structure(lambda _: next(chosen), after[index])
    _set(places, after)


def _is_tensors(value: Any) -> bool:
    """Whether a graph can carry all of a nest."""
    leaves = nest.flatten(value)
    return all(x is None or conversion.is_plain(x) or isinstance(x, _VALUES) for x in leaves)


def _alike(one: Any, other: Any) -> bool:
    return all(x is not UNSET and x is not None and _is_tensors(x) for x in (one, other))


def if_(test: Any, body: Block, orelse: Block, places: Callable[[], list[Name]]) -> None:
    if is_staged(test):
        _staged_if(test, (body, orelse), places())
    else:
        (body if test else orelse)()


def if_else(test: Any, body: Block, orelse: Block) -> Any:
    if not is_staged(test):
        return body() if test else orelse()
    if test.dtype.is_integer or test.dtype.is_floating:
        test = apply("Cast", test, DstT=dtypes.bool)
    box: dict[str, Any] = {}
    blocks = lambda: box.update(value=body()), lambda: box.update(value=orelse())
    _staged_if(test, blocks, [Part("the expression", True, lambda: (box, "value"))])
    return box["value"]


def _first_values(probe: Block, places: Sequence[Name], missing: list[Name]) -> None:
    """Give the variables that only a loop's body assigns some value of the right kind."""
    before = [place.get() for place in places]
    with FunctionGraph("probe", inline=True).as_default():
        probe()
        found = [place.get() for place in missing]
        found = [x if x is UNSET else nest.map_structure(tracing.as_result, x) for x in found]
    _set(places, before)

    def some(leaf: Any) -> Any:
        if leaf is None:
            return None
        spec = spec_of(leaf)
        parts = [branches.filler(part) for part in spec._component_specs]
        shaped = zip(parts, spec._component_specs, strict=True)
        return spec._from_components([_as_vague(part, like.shape) for part, like in shaped])

    _set(missing, [x if x is UNSET else nest.map_structure(some, x) for x in found])


def _as_vague(tensor: Tensor, shape: Any) -> Tensor:
    return apply("PlaceholderWithDefault", tensor, shape=shape)


def _staged_loop(
    test: Block,
    body: Block,
    places: Sequence[Name],
    options: Callable[[], Any] | None,
    own: Sequence[Any] = (),
    probe: Block | None = None,
) -> None:
    """`test` and `body` take the loop's `own` variables, and `body` returns their next values."""
    settings = (options and options()) or {}
    usable = [p for p in places if p.use != "maybe" or _alike(p.get(), p.get())]
    carried = [place for place in usable if place.use != "never"]
    missing = [place for place in carried if place.get() is UNSET or place.get() is None]
    if missing:
        _first_values(probe or (lambda: body(*own)), places, missing)
        carried = [place for place in carried if place.get() is not UNSET]
    before = [place.get() for place in carried]
    given = [leaf for leaf in nest.flatten(before) if leaf is not None]
    labels = [_called(p) for p in carried for leaf in nest.flatten(p.get()) if leaf is not None]
    stated = {
        id(leaf): shape
        for value, shapes in settings.get("shape_invariants", ())
        for leaf, shape in zip(nest.flatten(value), loops._up_to(value, shapes), strict=True)
    }
    start = [*map(tracing.as_result, given), constant(0), *map(convert_to_tensor, own)]
    invariants = [stated.get(id(leaf)) for leaf in given] + [None] * (1 + len(own))
    count, most = len(given), settings.get("maximum_iterations")

    def enter(flat: Sequence[Any]) -> None:
        leaves = iter(flat)
        _set(carried, nest.map_structure(lambda x: x if x is None else next(leaves), before))

    def goes_on(*flat: Any) -> Any:
        enter(flat)
        verdict = as_test(test(*flat[count + 1 :]), "The loop's condition")
        return verdict if most is None else verdict & (flat[count] < most)

    def step(*flat: Any) -> list[Any]:
        enter(flat)
        following, results = body(*flat[count + 1 :]) or (), []
        for place, old in zip(carried, before, strict=True):
            try:
                nest.assert_same_structure(old, place.get(), check_types=False)
            except (TypeError, ValueError) as error:
                message = f"{_called(place)} must keep its structure through a loop. {error}"
                raise TypeError(message) from None
            pairs = zip(nest.flatten(old), nest.flatten(place.get()), strict=True)
            results += [new for leaf, new in pairs if leaf is not None]
        return [*results, flat[count] + 1, *following]

    specs = list(map(loops.invariant, start, invariants))
    labels += ["The loop's counter"] * (1 + len(own))
    results = loops.loop(goes_on, step, start, specs, labels, "while")
    for place in places:
        if place not in carried:
            with contextlib.suppress(AttributeError, LookupError, NameError):
                place.set(UNSET)
    enter(results)
    if late := [p.label for p in missing if p.needed_after and p.label != jumps.RESULT]:
        message = f"The loop must iterate at least once, to initialize {', '.join(late)}"
        checks.Assert(results[count] > 0, [message])


def while_(test: Block, body: Block, places: Callable[[], list[Name]], options: Any) -> None:
    with (
        FunctionGraph("probe", inline=True).as_default()
        if state.graph
        else contextlib.nullcontext()
    ):
        verdict = test()
    while not is_staged(verdict):
        if not verdict:
            return
        body()
        verdict = test()
    _staged_loop(test, body, places(), options)


def _both(first: Any, test: Block) -> Any:
    other = test()
    return first if other is True else first & other


def _over_iterator(
    iterator: Any, test: Block, body: Block, places: list[Name], options: Any
) -> None:
    def step(_: Tensor) -> list[Any]:
        optional = iterator.get_next_as_optional()
        has_value = optional.has_value()
        _staged_if(has_value, (lambda: body(optional.get_value()), lambda: None), places)
        return [has_value]

    def probe() -> None:
        body(iterator.get_next())

    _staged_loop(lambda more: _both(more, test), step, places, options, [True], probe)


def _over_rows(rows: Any, test: Block, body: Block, places: list[Name], options: Any) -> None:
    row: Block
    is_within: Block
    if getattr(getattr(rows, "op", None), "type", "") == "Range" and rows.dtype.is_integer:
        first, end, stride = rows.op.inputs  # It need not be made, however long it is.
        row, is_within = (
            lambda at: at,
            lambda at: (at < end) & (stride > 0) | (at > end) & (stride < 0),
        )
    else:
        count = (
            rows.nrows(dtypes.int32) if isinstance(rows, RaggedTensor) else shapes.shape(rows)[0]
        )
        first, stride, row, is_within = 0, 1, lambda at: rows[at], lambda at: at < count

    def step(at: Tensor) -> list[Any]:
        body(row(at))
        return [at + stride]

    _staged_loop(lambda at: _both(is_within(at), test), step, places, options, [first])


def for_(
    items: Any, test: Block, body: Block, places: Callable[[], list[Name]], options: Any
) -> None:
    if state.graph is not None and hasattr(items, "_graph_iterator"):
        return _over_iterator(items._graph_iterator(), test, body, places(), options)
    if is_staged(items) or (state.graph is not None and isinstance(items, RaggedTensor)):
        return _over_rows(loops.as_variable(items), test, body, places(), options)
    for item in items:
        body(item)
        if is_staged(goes_on := test()):
            raise NotImplementedError(
                "A `for` over Python values cannot `break` or `return` on a tensor. Loop over a "
                "tensor, such as tf.range(n), instead."
            )
        if not goes_on:
            break
