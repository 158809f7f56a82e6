"""An iterator's place in its dataset, as bytes from which another process can go on.

They are a line that has the version, a line of JSON, and then the bytes that the JSON points into.
Readers, blocks, arrays and the datasets that functions built are entries of one flat list. Nothing
in them is code: a node is a number in the order of `inspecting.Contents`.
"""

from __future__ import annotations

import json
from types import SimpleNamespace
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._data import inspecting
from tfcompat._data.blocks import Block
from tfcompat._data.caching import Cache
from tfcompat._data.combining import Rows
from tfcompat._data.nodes import Node
from tfcompat._data.runs import SAVED, Reader, Run
from tfcompat._data.shuffling import Seed
from tfcompat._data.tracing import Function
from tfcompat._graph import program, workers
from tfcompat._graph.registry import Cell
from tfcompat._graph.workers import Salt
from tfcompat._models import structured
from tfcompat._ops.random import seeds as random_seeds
from tfcompat._protos import StructuredValue
from tfcompat._values import codec, dtypes

_MARK = b"tfcompat iterator "
_VERSION = 1


def _refusal(message: str) -> errors.OpError:
    return errors.FailedPreconditionError(None, None, message)


class Layout:
    """What a pipeline's saved places refer to."""

    def __init__(self, last: Node) -> None:
        contents = inspecting.Contents(last)
        self.index, self.nodes = contents.index, list(contents.index)
        self.digest = contents.digest(with_state=False).hex()
        parts = (part for node in self.nodes for part in node.parts)
        self.seeds = list(dict.fromkeys(part for part in parts if isinstance(part, Seed)))
        self.caches = [node for node in self.nodes if isinstance(node, Cache)]
        steps = (step for node in self.nodes for step in contents.steps(node))
        self.cells = {(*step.calls, step.op): _is_unseeded(step) for step in steps}
        """The keys of all ops' state, and which are random ops without a seed."""


def _is_unseeded(step: program.Node) -> bool:
    return step.attrs.get("seed") == step.attrs.get("seed2") == 0


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.entries, self.data = layout, list[Any](), bytearray()
        self._numbers: dict[int, int] = {}
        self._pending: list[Any] = []

    def write(self, value: Any) -> Any:
        """JSON for a value. It holds that, and whatever it refers to, in the entries."""
        written = self._value(value)
        while len(self.entries) < len(self._pending):
            self.entries.append(self._entry(self._pending[len(self.entries)]))
        return written

    def _value(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return list(map(self._value, value))
        if isinstance(value, bytes):
            self.data += value
            return {"bytes": [len(self.data) - len(value), len(self.data)]}
        if isinstance(value, tuple):
            return {"tuple": self._value(list(value))}
        if isinstance(value, dict):
            return {"dict": self._value([list(item) for item in value.items()])}
        if isinstance(value, np.generic):
            return {"scalar": self._entry(np.asarray(value))[1:]}
        if isinstance(value, Node) and value in self.layout.index:
            return {"node": self.layout.index[value]}
        if self._numbers.setdefault(id(value), len(self._pending)) == len(self._pending):
            self._pending.append(value)
        return {"entry": self._numbers[id(value)]}

    def _entry(self, value: Any) -> list[Any]:
        kind, *fields = self._fields(value)
        return [kind, *map(self._value, fields)]

    def _fields(self, value: Any) -> list[Any]:
        match value:
            case np.ndarray() if value.dtype == object:
                return ["objects", list(value.shape), value.ravel().tolist()]
            case np.ndarray():
                dtype = dtypes.as_dtype(value.dtype)
                return ["array", dtype.name, codec.serialize(value, dtype)]
            case Block():
                return ["block", value.count, list(value.columns)]
            case errors.OpError():
                return ["error", value.error_code, str(value)]
            case Seed():
                return ["seed", value.pair, value.given, value.renewed, value.passes]
            case Function():
                return ["function", value._captured]
            case Rows():
                return ["rows", structured.encode(value.spec).SerializeToString(), value.block]
            case Node() if value.origin in self.layout.index:
                template, bound = value.origin.arguments(), value.arguments()
                return [
                    "bound",
                    value.origin,
                    {k: v for k, v in bound.items() if v is not template[k]},
                ]
            case Reader():
                run, node = value.run, value.node
                assert isinstance(node, Node)
                if not run.ended and (cause := node.why_not_resumable(run)):
                    raise _refusal(f"This iterator's place cannot be saved: {cause}.")
                saved, ahead = run.saved and vars(run.saved), value.settle()
                return ["reader", node, run.salt, run.opened, run.ended, saved, run.readers, ahead]
        raise _refusal(f"This iterator's place cannot be saved: it holds a {type(value).__name__}.")


def _place(cell: Cell) -> Any:
    """A random op's third item only tells a forked child to start over."""
    return (*cell.value[:2], None) if isinstance(cell.value, tuple) else cell.value


def save(layout: Layout, reader: Reader) -> bytes:
    writer = _Writer(layout)
    root = writer.write(reader)  # First, since it brings the threads to rest.
    for key, is_unseeded in layout.cells.items():
        if is_unseeded:  # One that has not run yet must draw the same in both processes.
            cell = reader.run.cells.setdefault((), {}).setdefault(key, Cell(key[-1].name))
            cell.value = cell.value or random_seeds.start(*workers.salted(0, 0))
    places = {
        branch: [_place(cells[key]) if key in cells else None for key in layout.cells]
        for branch, cells in reader.run.cells.items()
    }
    seeds = [[None if seed.captures else seed.pair, seed.passes] for seed in layout.seeds]
    rest = writer.write([places, seeds, [cache.kept for cache in layout.caches]])
    head = json.dumps([layout.digest, root, rest, writer.entries], separators=(",", ":"))
    return b"%s%d\n%s\n%s" % (_MARK, _VERSION, head.encode(), writer.data)


class _Loader:
    def __init__(self, layout: Layout, entries: list[Any], data: bytes) -> None:
        self.layout, self._entries, self._data = layout, entries, data
        self._made: dict[int, Any] = {}

    def value(self, stored: Any) -> Any:
        match stored:
            case list():
                return list(map(self.value, stored))
            case {"bytes": [start, stop]}:
                return self._data[start:stop]
            case {"tuple": items}:
                return tuple(self.value(items))
            case {"dict": items}:
                return dict(self.value(items))
            case {"scalar": fields}:
                return self._made_of("array", *self.value(fields))[()]
            case {"node": int(index)}:
                return self.layout.nodes[index]
            case {"entry": int(number)}:
                if number not in self._made:
                    self._made[number] = self._made_of(*self.value(self._entries[number]))
                return self._made[number]
        return stored

    def _made_of(self, *entry: Any) -> Any:
        match entry:
            case "objects", shape, items:
                return np.fromiter(items, object, len(items)).reshape(shape)
            case "array", name, data:
                return np.asarray(codec.parse(data, dtypes.as_dtype(name)))
            case "block", count, columns:
                return Block(count, columns)
            case "error", code, message:
                classes = errors._CodedError.__subclasses__()
                return next(cls for cls in classes if cls._code == code)(None, None, message)
            case "seed", pair, given, renewed, passes:
                return Seed(pair, given, renewed, passes=passes)
            case "function", captured:
                return SimpleNamespace(captured=captured)
            case "rows", spec, block:
                return Rows(structured.decode(StructuredValue.FromString(spec)), block)
            case "bound", template, changed:
                given = template.arguments()
                for name, value in changed.items():
                    if isinstance(value, SimpleNamespace):
                        value = given[name]._copy(_captured=value.captured, _captures=[])
                    given[name] = value
                return template.bound_to(given)
        raise ValueError(f"it has an entry of the kind {entry[0]!r}")

    def readers(self, root: Any, top: Run) -> Reader:
        """The tree of readers, from the top down, as it may be thousands deep."""
        pending, left = [(top, 0, root)], len(self._entries)
        while pending and (left := left - 1) >= 0:
            outer, slot, stored = pending.pop()
            _, *fields, inputs, ahead = self._entries[stored["entry"]]
            node, salt, opened, ended, saved = self.value(fields)
            run = Run(salt and Salt(*salt), outer, slot)
            run.opened, run.ended = opened, ended
            run.saved = None if saved is None else SimpleNamespace(**saved)
            outer.readers[slot] = Reader(node, run, self.value(ahead))
            pending += [(run, at, each) for at, each in inputs["dict"]]
        return top.readers[0]


def restore(layout: Layout, stored: bytes, top: Run) -> Reader:
    mark, _, rest = stored.partition(b"\n")
    if not mark.startswith(_MARK):
        raise errors.UnimplementedError(
            None, None, "tfcompat did not save this iterator, and cannot read TensorFlow's."
        )
    if mark != b"%s%d" % (_MARK, _VERSION):
        message = f"This is a {mark[:40].decode(errors='replace')}; version {_VERSION} is readable."
        raise errors.UnimplementedError(None, None, message)
    head, _, data = rest.partition(b"\n")
    try:
        digest, root, shared, entries = json.loads(head)
        if digest != layout.digest:
            raise _refusal(
                "The iterator was saved from another pipeline: a step, an argument, a function or "
                "a file's name has changed. Restore the checkpoint without it to start over."
            )
        loader = _Loader(layout, entries, data)
        places, seeds, kept = loader.value(shared)
        for branch, values in places.items():
            pairs = zip(layout.cells, values, strict=True)
            top.cells[branch] = {key: Cell("", at) for key, at in pairs if at is not None}
        top.memo[SAVED] = True
        reader = loader.readers(root, top)
    except (ValueError, TypeError, LookupError, StopIteration, RecursionError) as error:
        raise errors.DataLossError(None, None, f"A saved iterator is damaged: {error}") from None
    for seed, (pair, passes) in zip(layout.seeds, seeds, strict=True):
        seed.pair, seed.passes = pair or seed.pair, passes
    for cache, blocks in zip(layout.caches, kept, strict=True):
        cache.kept = blocks
    return reader
