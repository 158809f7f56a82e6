"""Rewrites a program into the plainer one that an engine is offered.

Variables that it only reads become constants, what follows from those is folded, shapes are
worked out anew, and TensorFlow 1's TensorArrays become lists.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph import inference, lowering
from tfcompat._graph.lowering import constant
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.program import Node, Program, Value, is_pure, new_node, prune
from tfcompat._graph.registry import Cell
from tfcompat._values import arrays, dtypes
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat._values.tensor import EagerTensor
from tfcompat.plugin import Array

_READS = ("ReadVariableOp", "ResourceGather")
_MONOTONIC: dict[str, Any] = {"Add": np.add, "AddV2": np.add, "Mul": np.multiply}
_MONOTONIC |= {"Floor": np.floor, "GreaterEqual": np.greater_equal}
_MOST_GUESSING_DEPTH = 3  # Each loop's body is rewritten a few times, so nesting multiplies.


def _cell(value: Value) -> Cell | None:
    held = value.array[()] if value.array is not None and value.array.dtype == object else None
    return held if isinstance(held, Cell) else None


def only_read(program: Program) -> dict[Cell, Array]:
    """The variables that the program reads and cannot change, and their present values."""
    read, other = {}, list(program.outputs)
    for node in program.walk():
        unnamed = any(v.dtype is dtypes.resource and v.array is None for v in node.inputs)
        if "PyFunc" in node.type or (unnamed and node.definition and node.definition.effects):
            return {}
        if node.type in _READS and (cell := _cell(node.inputs[0])):
            read[cell] = cell.value
        else:
            other += [*node.inputs, *(value for body in node.bodies for value in body.outputs)]
    changed = set(map(_cell, other))
    return {cell: x for cell, x in read.items() if cell not in changed and type(x) is np.ndarray}


def _integers(numbers: Any) -> Value:
    return constant(dtypes.int32, np.array(numbers, np.int32))


def _common(one: TensorShape, other: TensorShape) -> TensorShape:
    return one.most_specific_compatible_shape(other)


def _both(stated: TensorShape, found: TensorShape) -> TensorShape:
    return stated.merge_with(found) if stated.is_compatible_with(found) else stated


def _filler(value: Value, like: Value) -> Value:
    """What a branch of TensorFlow 1's gives for a dead value, in the form of the live one."""
    if value.array is None or value.shape or not like.dtype.is_numpy_compatible:
        return value
    sizes = [1 if size is None else size for size in like.shape or ()]
    return Value(like.dtype, like.shape, np.broadcast_to(arrays.zeros((), like.dtype), sizes))


def _likeness(node: Node) -> Hashable:
    """What nodes that compute the same have in common, besides their attrs."""

    def key(value: Value) -> Hashable:
        if value.array is None or value.array.size > 8 or not value.dtype.is_numpy_compatible:
            return value
        items = tuple(value.array.flat) if value.dtype is dtypes.string else value.array.tobytes()
        return value.dtype.name, value.array.shape, items

    return node.type, *map(key, node.inputs)


def _tells_more(new: Value, old: Value) -> bool:
    """Whether a shape rule could make more of it."""
    return new is not old and (new.dtype.is_integer or not _is_same(new.shape, old.shape))


class _Rewriter:
    def __init__(self, frozen: dict[Cell, Array]) -> None:
        self.frozen, self.folder = frozen, lowering.Folder()
        self.values: dict[Value, Value] = {}
        self.partly_known: dict[Value, Array | None] = {}
        self.elements: dict[Value, TensorShape] = {}
        """For a list whose elements all have one shape, what is known of that."""
        self.noise: dict[Value, tuple[Value, Array]] = {}
        """For random numbers, their shape and the two ends of their range."""
        self.arrays: dict[Value, Any] = {}
        """For a TensorArray's handle, the attrs that it was made with."""
        self.nodes: list[Node] = []
        self.added: dict[Hashable, Node] = {}
        self.sources: dict[Value, Node] = {}
        self.depth = 0

    def value(self, old: Value) -> Value:
        return self.values.get(old, old)

    def program(self, old: Program, parameters: Sequence[Value] = ()) -> Program:
        outer = self.nodes, self.added
        self.nodes, self.added = [], {}
        self.values.update(zip(old.parameters, parameters, strict=True))
        for node in old.nodes:
            self.add(node)
        nodes, (self.nodes, self.added) = self.nodes, outer
        return Program(list(parameters), nodes, list(map(self.value, old.outputs)))

    def add(self, old: Node) -> None:
        inputs = list(map(self.value, old.inputs))
        if old.bodies:
            results = self.compound(old, inputs[: len(inputs) - len(old.bodies[0].captures)])
        elif old.type in _READS and (cell := _cell(inputs[0])) in self.frozen:
            results = self.read(old, self.frozen[cell], inputs[1:])
        elif old.type.startswith("TensorArray"):
            results = self.tensor_array(old, inputs)
        else:
            results = self.plain(old, inputs)
        self.values.update(zip(old.outputs, results, strict=True))

    def plain(self, old: Node, inputs: list[Value], news: bool = False) -> list[Value]:
        if old.type.startswith("SparseSegment") and (direct := self.looked_up(*inputs[:2])):
            inputs = [*direct, *inputs[2:]]
        outputs = [Value(value.dtype, value.shape) for value in old.outputs]
        node = dataclasses.replace(old, inputs=inputs, outputs=outputs)
        if folded := self.folder.fold(node) or self.repeated(node) or self.unchanged(node):
            return folded
        news = news or any(map(_tells_more, inputs, old.inputs))
        handles = any(
            value.dtype is dtypes.resource or value.dtype._is_ref_dtype for value in inputs
        )
        if outputs and not handles and (news or outputs[0].dtype in (dtypes.int32, dtypes.int64)):
            self.infer(node)
            if folded := self.folder.fold(node):
                return folded
        known = self.partly_known.get(outputs[0]) if len(outputs) == 1 else None
        if known is not None and None not in known.ravel().tolist():
            return [constant(outputs[0].dtype, known.astype(outputs[0].dtype._numpy))]
        if filled := self.follow_noise(node):
            return filled
        self.follow_elements(node)
        self.nodes.append(node)
        if is_pure(node):
            self.added[_likeness(node)] = node
            self.sources.update(dict.fromkeys(outputs, node))
        return outputs

    def looked_up(self, rows: Value, places: Value) -> list[Value] | None:
        """The table and ids of a sparse embedding, which finds the distinct ids only to train."""
        gather, unique = self.sources.get(rows), self.sources.get(places)
        if not (gather and unique) or (gather.type, unique.type) != ("GatherV2", "Unique"):
            return None
        table, ids, axis = gather.inputs
        is_plain = (
            axis.array is not None and not axis.array.any() and not gather.attrs["batch_dims"]
        )
        return [table, unique.inputs[0]] if is_plain and [ids, places] == unique.outputs else None

    def unchanged(self, node: Node) -> list[Value] | None:
        """The input of a product with ones, such as what dropout leaves when it keeps all."""
        if node.type not in ("Mul", "RealDiv") or node.outputs[0].dtype is not dtypes.float32:
            return None
        x, factor = node.inputs
        if (fill := self.sources.get(factor)) and fill.type == "Fill":
            shape = self.sources.get(fill.inputs[0])
            factor = (
                fill.inputs[1] if shape and (shape.type, shape.inputs) == ("Shape", [x]) else factor
            )
        return (
            [x]
            if factor.array is not None and factor.array.shape == () and factor.array == 1
            else None
        )

    def repeated(self, node: Node) -> list[Value] | None:
        """The outputs of an earlier node that computes the same. Feature columns have many."""
        same = self.added.get(_likeness(node))
        if same and not node.kept and dict(same.attrs) == dict(node.attrs):
            return same.outputs
        return None

    def infer(self, node: Node) -> None:
        """Shape rules take tensors, so they are given stand-ins."""
        op = Operation(node.op.graph, node.op.name, node.signature, (), node.attrs)

        def stand_in(value: Value) -> Any:
            if value.array is not None:
                return EagerTensor(value.array, value.dtype)
            tensor = SymbolicTensor(op, 0, value.dtype)
            tensor._shape, tensor._folded = value.shape, self.partly_known.get(value)
            return tensor

        op._inputs = list(map(stand_in, node.inputs))
        try:
            inference.infer(op)
        except ValueError:  # Its kernel must say so if it ever runs, so it is kept from engines.
            node.definition = node.definition and node.definition._replace(stateful=True)
            return
        for value, tensor in zip(node.outputs, op.outputs, strict=True):
            value.shape, self.partly_known[value] = _both(value.shape, tensor.shape), tensor._folded

    def follow_noise(self, node: Node) -> list[Value] | None:
        """Dropout that keeps everything draws numbers that cannot matter. This finds its mask."""
        if node.type == "RandomUniform" and not (node.attrs["seed"] or node.attrs["seed2"]):
            if node.outputs[0].dtype is dtypes.float32:
                self.noise[node.outputs[0]] = node.inputs[0], np.array([0, 1 - 2**-23], np.float32)
        elif node.type in _MONOTONIC and len(drawn := self.noise.keys() & node.inputs) == 1:
            shape, ends = self.noise[source := drawn.pop()]
            given = [ends if value is source else value.array for value in node.inputs]
            if any(x is None or (x is not ends and x.ndim) for x in given):
                return None
            low, high = ends = _MONOTONIC[node.type](*given)
            if low == high:
                dtype = node.outputs[0].dtype
                inputs = [shape, constant(dtype, np.array(low))]
                return self.instead(node, "Fill", inputs, T=dtype, index_type=shape.dtype)
            if node.type != "GreaterEqual":
                self.noise[node.outputs[0]] = shape, ends
        return None

    def follow_elements(self, node: Node) -> None:
        if node.type == "TensorListFromTensor":
            self.elements[node.outputs[0]] = node.inputs[0].shape[1:]
        elif node.type == "TensorListScatterIntoExistingList":
            if self.elements.get(node.inputs[0], UNKNOWN) is None:
                self.elements[node.outputs[0]] = node.inputs[1].shape[1:]
        elif node.type == "TensorListReserve":
            self.elements[node.outputs[0]] = None  # type: ignore[assignment]
        elif node.type == "TensorListGetItem" and (shape := self.elements.get(node.inputs[0])):
            node.outputs[0].shape = _both(node.outputs[0].shape, shape)

    def instead(self, old: Node, op_type: str, inputs: list[Value], /, **attrs: Any) -> list[Value]:
        """Add another op for the last output of `old`."""
        node = new_node(op_type, inputs, old.outputs[-1:], old.op, **attrs)
        return self.plain(node, inputs, news=True)

    def read(self, old: Node, array: Array, indices: list[Value]) -> list[Value]:
        dtype = old.outputs[0].dtype
        if array.dtype != dtype._numpy:
            return self.plain(old, [self.value(old.inputs[0]), *indices])
        if not indices:
            return [constant(dtype, array)]
        axis = old.attrs["batch_dims"]
        attrs = {"Tparams": dtype, "Tindices": indices[0].dtype, "Taxis": dtypes.int32}
        inputs = [constant(dtype, array), indices[0], _integers(axis)]
        return self.instead(old, "GatherV2", inputs, batch_dims=axis, **attrs)

    def tensor_array(self, old: Node, inputs: list[Value]) -> list[Value]:
        kind, (handle, *others) = old.type.removeprefix("TensorArray"), inputs
        made = old.attrs if kind == "V3" else self.arrays.get(handle)
        if made is None or kind not in (
            "V3",
            "SizeV3",
            "ReadV3",
            "GatherV3",
            "WriteV3",
            "ScatterV3",
        ):
            return self.plain(old, inputs)
        stated, attrs = made["element_shape"], {"element_dtype": made["dtype"]}
        shape = _integers([-1 if size is None else size for size in stated] if stated else -1)
        if kind == "V3":
            new = Value(dtypes.resource, SCALAR, np.array(made["dynamic_size"]))
            self.arrays[new], attrs["shape_type"] = made, dtypes.int32
            return [new, *self.instead(old, "TensorListReserve", [shape, handle], **attrs)]
        flow = others.pop()
        if kind == "SizeV3":
            return self.instead(old, "TensorListLength", [flow])
        if kind == "WriteV3":
            attrs["resize_if_index_out_of_bounds"] = made["dynamic_size"]
            return self.instead(old, "TensorListSetItem", [flow, *others], **attrs)
        if kind == "ScatterV3":
            operands = [flow, *others[::-1]]
            return self.instead(old, "TensorListScatterIntoExistingList", operands, **attrs)
        op_type = "TensorListGetItem" if kind == "ReadV3" else "TensorListGather"
        return self.instead(old, op_type, [flow, *others, shape], **attrs)

    def compound(self, old: Node, operands: list[Value]) -> list[Value]:
        attrs, shapes = dict(old.attrs), [value.shape for value in old.outputs]
        if old.type == "If" and (test := operands[0].array) is not None:
            taken = self.program(attrs["then_branch" if lowering.is_true(test) else "else_branch"])
            self.nodes += taken.nodes
            return taken.outputs
        if old.type == "While":
            attrs["cond"], attrs["body"] = self.loop(attrs["cond"], attrs["body"], operands)
            shapes = [value.shape for value in attrs["body"].parameters]
        elif old.type == "MapDefun":
            attrs["f"] = self.program(attrs["f"], attrs["f"].parameters)
        elif old.type == "Case":
            attrs["branches"] = list(map(self.program, old.bodies))
        else:
            names = "then_branch", "else_branch"
            attrs.update({name: self.program(attrs[name]) for name in names})
            then, otherwise = (attrs[name].outputs for name in names)
            then[:], otherwise[:] = map(_filler, then, otherwise), map(_filler, otherwise, then)
            found = (_common(x.shape, y.shape) for x, y in zip(then, otherwise, strict=True))
            shapes = list(map(_both, shapes, found))
        outputs = [Value(x.dtype, shape) for x, shape in zip(old.outputs, shapes, strict=True)]
        node = new_node(old.type, operands, outputs, old.op, **attrs)
        node.kept = node.kept or (old.kept and not is_pure(node))
        self.nodes.append(node)
        return outputs

    def loop(self, cond: Program, body: Program, start: list[Value]) -> tuple[Program, Program]:
        """Guess that each variable keeps its first shape, and widen the guess until it holds."""
        stated = [value.shape for value in body.parameters]
        guess = [_both(x, y.shape) for x, y in zip(stated, start, strict=True)]

        def rewritten(old: Program, shapes: list[TensorShape]) -> Program:
            fresh = [Value(x.dtype, shape) for x, shape in zip(start, shapes, strict=True)]
            return self.program(old, fresh)

        self.depth += 1
        for _ in range(3 if self.depth <= _MOST_GUESSING_DEPTH else 0):
            new = rewritten(body, guess)
            wider = [
                _both(given, _common(shape, value.shape))
                for given, shape, value in zip(stated, guess, new.outputs, strict=True)
            ]
            if all(map(_is_same, wider, guess)):
                break
            guess = wider
        else:
            new, guess = rewritten(body, stated), stated
        test = rewritten(cond, guess)
        self.depth -= 1
        return test, new


def _is_same(one: TensorShape, other: TensorShape) -> bool:
    return one._dims == other._dims


def specialized(program: Program, inputs: list[Value], frozen: dict[Cell, Array]) -> Program:
    """The same computation, for inputs like these and while `frozen` keep those values."""
    whole = Program(program.inputs, program.nodes, program.outputs)
    return prune(_Rewriter(frozen).program(whole, inputs))
