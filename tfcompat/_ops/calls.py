"""The ops that call a function of an imported graph's library."""

from __future__ import annotations

from typing import Any

from tfcompat import errors
from tfcompat._graph.executor import Plan
from tfcompat._graph.library import BRANCHES, CALLS, body_of
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import define
from tfcompat.plugin import Array


def _run(node: Operation | None, attr: str, args: list[Array], memo: dict[str, Any]) -> list[Array]:
    if node is None:
        raise errors.UnimplementedError(None, None, "Only an imported graph has functions to call.")
    if attr not in memo:
        body = body_of(node, attr)
        if (len(body.inputs), len(body.outputs)) != (len(args), len(node.outputs)):
            raise ValueError("Its function has another number of inputs or outputs.")
        memo[attr] = Plan(body.inputs, [*body.outputs, *body.effects], {})
    results: list[Array] = memo[attr](*args)
    return results[: len(node.outputs)]


@define(*CALLS, stateful=True)
def _call(args: list[Array], *, node: Operation | None, memo: dict[str, Any]) -> list[Array]:
    return _run(node, "f", args, memo)


@define(*BRANCHES, stateful=True)
def _if(
    cond: Array, input: list[Array], *, node: Operation | None, memo: dict[str, Any]
) -> list[Array]:
    chosen = cond.size if cond.ndim else cond.item()
    return _run(node, "then_branch" if chosen else "else_branch", input, memo)
