"""Ops without outputs, which order and check others."""

from __future__ import annotations

from typing import Any

from tfcompat._graph.apply import apply, perform
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import nest


def no_op(name: str | None = None) -> Operation | None:
    """Return an op that does nothing; when eager, None."""
    return perform("NoOp", name=name)


def group(*inputs: Any, **kwargs: str) -> Operation | None:
    """Return an op that is done when all `inputs` are; when eager, None. The keyword is `name`."""
    name = kwargs.pop("name", None)
    if kwargs:
        raise ValueError(f"Unknown keyword arguments: {', '.join(kwargs)}.")
    if state.graph is None:
        return None
    with state.graph.control_dependencies(nest.flatten(inputs, expand_composites=True)):
        return no_op(name or "group_deps")


def Assert(
    condition: Any, data: Any, summarize: int | None = None, name: str | None = None
) -> Operation | None:
    """Fail with InvalidArgumentError, showing `data`, unless `condition` is true."""
    data = data if isinstance(data, list | tuple) else [data]
    return perform("Assert", condition, data, summarize=summarize, name=name)


def tuple_of(tensors: Any, control_inputs: Any = None, name: str | None = None) -> Any:
    """Return the tensors, each ready only when all are, and `control_inputs` have run."""
    if any(map(nest.is_nested, tensors)):
        raise TypeError("`tensors` must be a flat list of tensors.")
    if state.graph is None:
        return tensors
    with name_scope_v1(name, "tuple", tensors):
        items = [
            x if x is None or isinstance(x, Operation) else convert_to_tensor(x) for x in tensors
        ]
        gate = group([each for each in items if each is not None], control_inputs or [])
        with state.graph.control_dependencies([gate]):
            return [
                x if x is None else group(x) if isinstance(x, Operation) else apply("Identity", x)
                for x in items
            ]
