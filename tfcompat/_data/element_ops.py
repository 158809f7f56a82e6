"""Ops that read a dataset: now, or when their graph runs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tfcompat import errors
from tfcompat._data import structure
from tfcompat._data.blocks import Row
from tfcompat._data.nodes import Node
from tfcompat._data.optionals import Optional
from tfcompat._graph.context import state
from tfcompat._graph.tracing import call_python
from tfcompat._ops.control.optionals import Held
from tfcompat._values import arrays, dtypes
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def end_of_sequence() -> errors.OpError:
    return errors.OutOfRangeError(None, None, "End of sequence")


def bound(node: Node, captured: Sequence[Array]) -> Node:
    return node.bind(dict(zip(map(id, node.captures), captured, strict=True)))


def with_node(node: Node, function: Callable[[Node], Row], *captured: Array) -> Row:
    return function(bound(node, captured))


def element_op(
    spec: Any,
    function: Any,
    inputs: Sequence[Tensor],
    name: str | None = None,
    stateful: bool = True,
) -> Any:
    """The element of `spec` that a function of arrays returns: now, or when the graph runs."""
    parts = structure.part_specs(spec)
    tensors = call_python(function, inputs, [part.dtype for part in parts], name, stateful)
    assert isinstance(tensors, list)
    if state.graph is not None:
        for tensor, part in zip(tensors, parts, strict=True):
            tensor.set_shape(part.shape)
    return structure.put_together(spec, tensors)


def from_node(spec: Any, function: Callable[[Node], Row], node: Node, stateful: bool = True) -> Any:
    """What a function makes of a whole dataset: now, or when the graph runs."""
    return element_op(
        spec, functools.partial(with_node, node, function), node.captures, None, stateful
    )


def _or_nothing(function: Callable[..., Row], *inputs: Array) -> Row:
    try:
        return [arrays.box(Held(list(function(*inputs))))]
    except errors.OutOfRangeError:
        return [arrays.box(Held(None))]


def optional_op(spec: Any, function: Any, inputs: Sequence[Tensor]) -> Optional:
    """Like `element_op`, but an Optional, which is empty if the function is out of elements."""
    attempt, variant = functools.partial(_or_nothing, function), TensorSpec((), dtypes.variant)
    return Optional(spec, element_op(variant, attempt, inputs, "IteratorGetNextAsOptional"))
