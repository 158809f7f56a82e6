"""Rules for branches, loops and the lists that loops read and write.

A list is one tensor, with its elements along the first axis.
"""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfcompat.plugin import Node, Region, Value
from tfcompat_onnx._arrays import indices, size_along
from tfcompat_onnx._graph import INTS, TYPES, Declined, Graph, need, rule


class _List(NamedTuple):
    tensor: str | None
    """None until something is written, which gives the elements their shape."""
    length: str
    dtype: str


def _list(g: Graph, value: Value) -> _List:
    found = g.names.get(value, _List(g.fresh(), g.fresh(), "float32") if g.trial else None)
    if not isinstance(found, _List):
        raise Declined
    return found


def _tensor(g: Graph, value: Value) -> str:
    need(tensor := _list(g, value).tensor)
    return str(tensor)


def _holding(g: Graph, tensor: Any, dtype: str) -> _List:
    need(dtype in TYPES)
    return _List(g.name(tensor), size_along(g, tensor, 0), dtype)


def _written(g: Graph, items: _List, places: str, rows: Any, grows: bool) -> _List:
    """With the vector `places`, which has no repeats, set to `rows`."""
    length, tensor = items.length, items.tensor
    if grows:
        length = g("Max", length, g("Add", g("ReduceMax", places, keepdims=0), 1))
    if tensor is None:
        shape = g("Concat", g("Unsqueeze", length, [0]), g("Shape", rows, start=1), axis=0)
        tensor = g("Expand", g.cast(0, items.dtype), shape)
    elif grows:
        pads = g("Mul", g("Sub", length, items.length), [0, 1])
        tensor = g("Pad", tensor, pads, "", [0])
    return _List(g("ScatterND", tensor, g("Unsqueeze", places, [1]), rows), length, items.dtype)


@rule("TensorListReserve")
def _reserve(g: Graph, shape: Value, count: Value, *, element_dtype: str) -> _List:
    need(element_dtype in TYPES)
    return _List(None, g.longs(count), element_dtype)


@rule("TensorListFromTensor")
def _from_tensor(g: Graph, tensor: Value, shape: Value) -> _List:
    return _holding(g, tensor, tensor.dtype)


@rule("TensorListLength")
def _length(g: Graph, items: Value) -> str:
    return g.narrowed(_list(g, items).length, "int32")


@rule("TensorListGetItem", "TensorListGather")
def _get(g: Graph, items: Value, places: Value, shape: Value) -> str:
    return g("Gather", _tensor(g, items), indices(g, places))


@rule("TensorListStack")
def _stack(g: Graph, items: Value, shape: Value) -> str:
    return _tensor(g, items)


@rule("TensorListSetItem")
def _set(
    g: Graph, items: Value, place: Value, item: Value, *, resize_if_index_out_of_bounds: bool
) -> _List:
    places, rows = g("Reshape", indices(g, place), [1]), g("Unsqueeze", item, [0])
    return _written(g, _list(g, items), places, rows, resize_if_index_out_of_bounds)


@rule("TensorListScatterIntoExistingList")
def _scatter(g: Graph, items: Value, rows: Value, places: Value) -> _List:
    """Only at 0, 1, 2 and so on, as TensorFlow 1 unstacks a tensor."""
    given = _list(g, items)
    need(g.trial or given.tensor is None)
    count = size_along(g, rows, 0)
    in_order = g("Equal", g.longs(places), g("Range", 0, count, 1))
    shape = g.checked(g("Shape", rows), in_order, g("LessOrEqual", given.length, count))
    return _List(g("Reshape", rows, shape, allowzero=1), count, given.dtype)


def _truth(g: Graph, value: Value) -> str:
    need(value.dtype == "bool" and not value.shape)
    return g.name(value) if value.shape == () else g("Squeeze", value)


def _branch(g: Graph, branch: Region, like: Sequence[Value]) -> Graph:
    inner = Graph(g)
    inner.translate(branch.nodes, branch.outputs)
    for value, wanted in zip(branch.outputs, like, strict=True):
        inner.add_output(value, wanted.dtype)
    return inner


@rule("If")
def _if(g: Graph, test: Value, *others: Value, then_branch: Region, else_branch: Region) -> Any:
    outputs = g.node.outputs
    need(outputs)
    then, otherwise = _branch(g, then_branch, outputs), _branch(g, else_branch, outputs)
    return g.several(len(outputs), "If", _truth(g, test), then_branch=then, else_branch=otherwise)


def _varying(g: Graph, function: Region) -> list[Node]:
    """The nodes that depend on a loop's variables. The others are added before the loop."""
    varies, nodes = set(function.inputs), collections.defaultdict(list)
    for node in function.nodes:
        nodes[inside := not varies.isdisjoint(node.inputs)].append(node)
        varies.update(node.outputs if inside else ())
    g.translate(nodes[False], [value for node in nodes[True] for value in node.inputs])
    return nodes[True]


class _Loop:
    """A While. Its variables are counters, lists that it only writes, and carried values."""

    def __init__(self, g: Graph, start: Sequence[Value], cond: Region, body: Region) -> None:
        self.g, self.start, self.cond, self.body = g, start, cond, body
        self.tests, self.steps = _varying(g, cond), _varying(g, body)
        self.sources = {value: node for node in self.tests + self.steps for value in node.outputs}
        self.uses = collections.Counter([*cond.outputs, *body.outputs])
        self.uses.update(value for node in self.tests + self.steps for value in node.inputs)
        self.counters = [place for place in range(len(start)) if self._counts(place)]
        self.writes = {place: node for place in range(len(start)) if (node := self._write(place))}
        self.carried = [i for i in range(len(start)) if i not in (*self.counters, *self.writes)]

    def _counts(self, place: int) -> bool:
        node, own = self.sources.get(self.body.outputs[place]), self.body.inputs[place]
        if not node or node.op not in ("Add", "AddV2") or node.inputs[0] is not own:
            return False
        step = node.inputs[1].constant
        return (
            own.dtype in INTS
            and self.start[place].shape == ()
            and step is not None
            and step.tolist() == 1
        )

    def _write(self, place: int) -> Node | None:
        """The one use of a list, if it sets an element at a counter or at a constant index."""
        before, after = self.body.inputs[place], self.body.outputs[place]
        node = self.sources.get(after)
        if not node or node.op != "TensorListSetItem" or node.inputs[0] is not before:
            return None
        index, counters = node.inputs[1], [self.body.inputs[i] for i in self.counters]
        uses = self.uses[before], self.uses[after], self.uses[self.cond.inputs[place]]
        return (
            node
            if uses == (1, 1, 0) and (index in counters or index.constant is not None)
            else None
        )

    def _kept_as(self, write: Node) -> int | None:
        """For a write that replaces the last, the variable that ends as the same value, if any."""
        _, index, item = write.inputs
        same = (place for place in self.carried if self.body.outputs[place] is item)
        return None if index.constant is None else next(same, None)

    def _trips(self, test: Value) -> str | None:
        """How often the loop runs, if its test only compares counters with fixed limits."""
        g, node = self.g, self.sources.get(test)
        if node and node.op == "LogicalAnd":
            first, second = map(self._trips, node.inputs)
            return first and second and g("Min", first, second)
        if not node or node.op != "Less" or node.inputs[0] not in self.cond.inputs:
            return None
        place, limit = self.cond.inputs.index(node.inputs[0]), node.inputs[1]
        if place not in self.counters or limit in self.sources or limit in self.cond.inputs:
            return None
        return g("Max", g("Sub", g("Squeeze", g.longs(limit)), g.longs(self.start[place])), 0)

    def _count(self, g: Graph, place: int, steps: str) -> str:
        """A counter after so many steps."""
        start = self.start[place]
        if start.constant is None or start.constant < 0:
            return g.narrowed(g("Add", steps, g.longs(start)), start.dtype)
        total = g("Add", steps, g.longs(start)) if start.constant else steps
        g.nonnegative.add(total)
        return g.narrowed(total, start.dtype)

    def _test(self, g: Graph, variables: Sequence[Any]) -> str:
        g.names.update(zip(self.cond.inputs, variables, strict=True))
        g.translate(self.tests, self.cond.outputs)
        return _truth(g, self.cond.outputs[0])

    def _step(self, inner: Graph) -> None:
        """Adds the body. A product of a list's element with weights is done for all at once."""
        g, wholes = self.g, dict[Value, tuple[str, Value]]()
        inner.uses.update([*self.body.outputs, *(v for node in self.steps for v in node.inputs)])
        for node in self.steps:
            first, *others = node.inputs
            if node.op == "TensorListGetItem" and first not in (*self.sources, *self.body.inputs):
                wholes[node.outputs[0]] = _tensor(g, first), others[0]
            elif first in wholes and _is_rowwise(node):
                whole, index = wholes[first]
                whole = g("MatMul" if node.op == "MatMul" else "Add", whole, *others)
                wholes[node.outputs[0]] = whole, index
                g.names[node.outputs[0]] = inner("Gather", whole, indices(inner, index))
                continue
            if node not in self.writes.values():
                inner.add(node)

    def translate(self) -> list[Any]:
        g, inner, body = self.g, Graph(self.g), self.body
        trips = self._trips(self.cond.outputs[0])
        going = "" if trips else self._test(g, [_any(g, value) for value in self.start])
        step, goes_on = inner.add_input("int64", ()), inner.add_input("bool", ())
        types = {
            i: getattr(_any(g, self.start[i]), "dtype", self.start[i].dtype) for i in self.carried
        }

        def variable(g: Graph, place: int, name: str) -> Any:
            return _holding(g, name, types[place]) if self.start[place].dtype == "variant" else name

        for place, value in enumerate(body.inputs):
            if place in self.counters:
                g.names[value] = self._count(inner, place, step)
            elif place in self.carried:
                shape = None if value.dtype == "variant" else value.shape
                g.names[value] = variable(inner, place, inner.add_input(types[place], shape))
        self._step(inner)
        if not trips:
            after = [
                None if i in self.writes else _any(inner, v) for i, v in enumerate(body.outputs)
            ]
            goes_on = self._test(inner, after)
        inner.add_output(goes_on, "bool")
        for place in self.carried:
            inner.add_output(_plain(inner, body.outputs[place]), types[place])
        for node in self.writes.values():
            if self._kept_as(node) is None:
                inner.add_output(node.inputs[2], node.inputs[2].dtype)
        if not trips:
            inner.add_output(step, "int64")
        need(len(inner.outputs) > 1)
        # After no step at all, the shape of what was to be written is not known.
        most = g.checked(trips, g("Greater", trips, 0)) if trips and self.writes else trips or ""
        going = g.checked(going, going) if going and self.writes else going
        start = [_plain(g, self.start[place]) for place in self.carried]
        made = list(g.several(len(inner.outputs) - 1, "Loop", most, going, *start, body=inner))
        trips = trips or g("Size", made.pop())
        results: dict[int, Any] = {place: self._count(g, place, trips) for place in self.counters}
        results |= {place: variable(g, place, made.pop(0)) for place in self.carried}
        for place, node in self.writes.items():
            last = self._kept_as(node)
            rows = made.pop(0) if last is None else g("Unsqueeze", results[last], [0])
            results[place] = self._collected(place, rows, trips)
        return [results[place] for place in range(len(self.start))]

    def _collected(self, place: int, rows: str, trips: str) -> _List:
        g, node = self.g, self.writes[place]
        if (index := node.inputs[1]).constant is not None:
            places, rows = g("Reshape", indices(g, index), [1]), g("Gather", rows, [-1])
        else:
            first = indices(g, self.start[self.body.inputs.index(index)])
            places = g("Range", first, g("Add", first, trips), 1)
        grows = node.attrs["resize_if_index_out_of_bounds"]
        return _written(g, _list(g, self.start[place]), places, rows, grows)


def _is_rowwise(node: Node) -> bool:
    if node.op not in ("MatMul", "BiasAdd") or node.inputs[1].constant is None:
        return False
    if node.op == "MatMul" and node.inputs[1].constant.shape[-1] > 16 * len(
        node.inputs[1].constant
    ):
        return False  # The products of all steps would take too much memory, to save too little.
    turned = node.attrs.get("transpose_a") or node.attrs.get("transpose_b")
    return node.attrs["T"] == "float32" and not turned and node.attrs.get("data_format") != "NCHW"


def _any(g: Graph, value: Value) -> Any:
    return _list(g, value) if value.dtype == "variant" else g.name(value)


def _plain(g: Graph, value: Value) -> str:
    return _tensor(g, value) if value.dtype == "variant" else g.name(value)


@rule("While")
def _while(g: Graph, *inputs: Value, cond: Region, body: Region) -> Any:
    return _Loop(g, inputs[: len(body.inputs)], cond, body).translate()
