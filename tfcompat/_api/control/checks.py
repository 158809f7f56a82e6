"""Ops without outputs, which order and check others."""

from __future__ import annotations

from typing import Any

from tfcompat._api.math import elementwise, reductions
from tfcompat._graph.apply import perform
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


def assert_equal(
    x: Any,
    y: Any,
    message: str | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Fail with InvalidArgumentError, showing both, unless `x` and `y` are equal throughout."""
    return assert_equal_v1(x, y, None, summarize, message, name)


def assert_equal_v1(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation | None:
    """Like `tf.debugging.assert_equal`, but it can show other `data`."""
    with name_scope_v1(name, "assert_equal", [x, y]):
        shown = ["Condition x == y did not hold:", x, y] if data is None else list(data)
        condition = reductions.reduce_all(elementwise.equal(x, y))
        return Assert(condition, [message, *shown] if message else shown, summarize)
