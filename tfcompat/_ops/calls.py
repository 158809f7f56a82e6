"""The ops that call a function of an imported graph's library."""

from __future__ import annotations

from typing import Any

from tfcompat import errors
from tfcompat._graph.executor import Plan
from tfcompat._graph.library import CALLS, body_of
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import define
from tfcompat.plugin import Array


@define(*CALLS, stateful=True)
def _call(args: list[Array], *, node: Operation | None, memo: dict[str, Any]) -> list[Array]:
    if node is None:
        raise errors.UnimplementedError(None, None, "Only an imported graph has functions to call.")
    if "plan" not in memo:
        body = body_of(node)
        memo["plan"] = Plan(body.inputs, [*body.outputs, *body.effects], {})
    results: list[Array] = memo["plan"](*args)
    return results[: len(node.outputs)]
