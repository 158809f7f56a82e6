"""Runs regions through jax.jit.

XLA compiles for fixed shapes. So where a shape follows from the values in an array, a region is
cut in two, and the second piece is compiled for each such shape that it meets.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from tfcompat.plugin import Node, Region, Value
from tfcompat_device import _xla
from tfcompat_device._rules import MEASURES, RULES, is_blank, need

_TYPES = ("float32", "int32", "int64", "bool", "uint8", "variant")
_SMALL = 16  # Shapes, axes and paddings have no more elements.


def _bodies(node: Node) -> list[Region]:
    return [attr for attr in node.attrs.values() if isinstance(attr, Region)]


def _is_small(value: Value) -> bool:
    return value.shape is not None and None not in value.shape and np.prod(value.shape) <= _SMALL  # type: ignore[arg-type, return-value]


def _static_inputs(node: Node) -> set[Value]:
    """Those that must be known while tracing."""
    if node.op in RULES:
        return {node.inputs[place] for place in RULES[node.op].static}
    return {value for body in _bodies(node) for value in _static_sources(body.nodes)}


def _static_sources(nodes: Sequence[Node]) -> set[Value]:
    """The values from outside `nodes` that their shapes follow from."""
    needed = set[Value]()
    for node in reversed(nodes):
        if not needed.isdisjoint(node.outputs) and node.op not in MEASURES:
            needed.update(node.inputs)
        needed = needed.difference(node.outputs) | _static_inputs(node)
    return {value for value in needed if value.constant is None}


def takes(node: Node) -> bool:
    if not all(value.dtype in _TYPES for value in node.inputs + node.outputs):
        return False
    if node.op in ("If", "While"):
        return all(
            all(map(takes, body.nodes))
            and len(list(_pieces(body.nodes))) <= 1
            and _static_sources(body.nodes).isdisjoint(body.inputs)
            for body in _bodies(node)
        )
    return node.op in RULES and all(node.attrs[k] in v for k, v in RULES[node.op].only.items())


def _pieces(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    """Runs of nodes in which all shapes follow from those of the inputs, and from small inputs."""
    piece: list[Node] = []
    made, traced = set[Value](), set[Value]()
    for node in nodes:
        if not traced.isdisjoint(_static_inputs(node)):
            yield piece
            piece, made, traced = [], set(), set()
        piece.append(node)
        outside = (v for v in node.inputs if v not in made and v.constant is None)
        known = traced.isdisjoint(node.inputs) and all(map(_is_small, outside))
        whole = all(value.dtype != "float32" for value in node.inputs + node.outputs)
        if node.op not in MEASURES and not (known and whole and node.op in RULES):
            traced.update(node.outputs)
        made.update(node.outputs)
    yield piece


class _Trace:
    """Computes nodes. `sound` says whether all indices and divisors have been as they must."""

    def __init__(self, values: dict[Value, Any]) -> None:
        self.values, self.sound = values, jnp.array(True)

    def check(self, condition: Any) -> None:
        self.sound &= condition.all()

    def get(self, value: Value) -> Any:
        if value in self.values or value.constant is None:
            return self.values[value]
        return value.constant.astype(value.dtype, copy=False)

    def run(self, nodes: Sequence[Node], outputs: Sequence[Value]) -> list[Any]:
        for node in nodes:
            results = self._results(node, list(map(self.get, node.inputs)))
            results = results if isinstance(results, list | tuple) else [results]
            for value, result in zip(node.outputs, results, strict=True):
                result = result if isinstance(result, jax.Array) else np.asarray(result)
                self.values[value] = (
                    result if value.dtype == "variant" else result.astype(value.dtype)
                )
        return list(map(self.get, outputs))

    def _results(self, node: Node, inputs: list[Any]) -> Any:
        if node.op == "While":
            return self._while(inputs, node.attrs["cond"], node.attrs["body"])
        if node.op == "If":
            need(inputs[0].dtype == bool and not inputs[0].ndim)
            branches = (
                functools.partial(self._call, node.attrs[f"{side}_branch"])
                for side in ("then", "else")
            )
            results, sound = jax.lax.cond(inputs[0], *branches)
            self.check(sound)
            return results
        pairs = zip(inputs, node.inputs, strict=True)
        need(all(x.size or v.constant is not None or v.dtype == "variant" for x, v in pairs))
        rule = RULES[node.op]
        known = {**node.attrs, "attrs": node.attrs, "op": node.op, "check": self.check}
        module = jnp if any(isinstance(each, jax.Array) for each in inputs) else np
        return rule.compute(module, *inputs, **{name: known[name] for name in rule.keywords})

    def _call(self, body: Region, arguments: Sequence[Any] = ()) -> tuple[list[Any], Any]:
        inner = _Trace({**self.values, **dict(zip(body.inputs, arguments, strict=True))})
        return inner.run(body.nodes, body.outputs), inner.sound

    def _while(self, inputs: list[Any], cond: Region, body: Region) -> Any:
        def goes_on(state: Any) -> Any:
            return self._call(cond, state[0])[0][0].reshape(()).astype(bool) & state[1]

        start = inputs[: len(body.inputs)]
        later = jax.eval_shape(lambda values: self._call(body, values)[0], start)
        start = [
            jnp.zeros(then.shape, then.dtype) if value.dtype == "variant" and is_blank(now) else now
            for value, now, then in zip(body.inputs, start, later, strict=True)
        ]
        first = start, jnp.array(True)
        results, sound = jax.lax.while_loop(
            goes_on, lambda state: self._call(body, state[0]), first
        )
        self.check(sound)
        return results


def _walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for body in _bodies(node):
            yield from _walk(body.nodes)


class _Piece:
    def __init__(self, nodes: list[Node], wanted: set[Value]) -> None:
        made = [value for node in nodes for value in node.outputs]
        self.nodes, self.outputs = nodes, [value for value in made if value in wanted]
        self.static = list(_static_sources(nodes))
        given = {value for node in nodes for value in node.inputs if value.constant is None}
        constants = {v for node in _walk(nodes) for v in node.inputs if v.constant is not None}
        self.weights = [v for v in constants if v.dtype == "float32" and not _is_small(v)]
        self.traced = [*given.difference(made, self.static), *self.weights]
        self.run = jax.jit(self._run, static_argnums=0)

    def _run(self, static: tuple[Any, ...], arrays: list[Any]) -> tuple[list[Any], Any]:
        trace = _Trace(dict(zip(self.traced, arrays, strict=True)))
        for value, (shape, items) in zip(self.static, static, strict=True):
            trace.values[value] = np.array(items, value.dtype).reshape(shape)
        return trace.run(self.nodes, self.outputs), trace.sound


class Compiled:
    """A region, with its weights on the device."""

    def __init__(self, region: Region) -> None:
        self._region, self._pieces, wanted = region, list[_Piece](), set(region.outputs)
        for nodes in reversed(list(_pieces(region.nodes))):
            self._pieces.insert(0, _Piece(nodes, wanted))
            wanted.update(value for node in nodes for value in node.inputs)
        weights = {value for piece in self._pieces for value in piece.weights}
        self._weights = {value: _xla.put(np.asarray(value.constant)) for value in weights}

    def __call__(self, *arrays: Any) -> list[Any] | None:
        values = self._weights | dict(zip(self._region.inputs, arrays, strict=True))
        with _xla.enable_x64(True), jax.default_matmul_precision("highest"):
            for piece in self._pieces:
                static = [np.asarray(values[value]) for value in piece.static]
                key = tuple((array.shape, tuple(array.ravel().tolist())) for array in static)
                try:
                    results, sound = piece.run(key, [values[value] for value in piece.traced])
                except (ValueError, TypeError, IndexError, ZeroDivisionError):
                    return None
                # Within a caller's own jax.jit nothing is known yet, and no error can be raised.
                if not isinstance(sound, jax.core.Tracer) and not sound:
                    return None
                values.update(zip(piece.outputs, results, strict=True))
        return [values[value] for value in self._region.outputs]
