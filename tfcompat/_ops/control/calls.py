"""The ops that call a function of a graph's library."""

from __future__ import annotations

from typing import Any

from tfcompat import errors
from tfcompat._graph.executor import Plan
from tfcompat._graph.library import BRANCHES, CALLS, LOOPS, body_of
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import op
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat.plugin import Array


def _run(node: Operation | None, attr: str, args: list[Array], memo: dict[str, Any]) -> list[Array]:
    if node is None:
        raise errors.UnimplementedError(None, None, "Only a graph has functions to call.")
    count = 1 if attr == "cond" else len(node.outputs)
    if attr not in memo:
        body = body_of(node, attr)
        if (len(body.inputs), len(body.outputs)) != (len(args), count):
            raise ValueError("Its function has another number of inputs or outputs.")
        memo[attr] = Plan(body.inputs, [*body.outputs, *body.effects], {})
    results: list[Array] = memo[attr](*args)
    return results[:count]


@op(*CALLS, stateful=True)
def _call(args: list[Array], *, node: Operation | None, memo: dict[str, Any]) -> list[Array]:
    return _run(node, "f", args, memo)


def _is_true(value: Array) -> bool:
    return bool(value.size if value.ndim else value.item())


def _if_shapes(*inputs: Any, Tout: list[DType], output_shapes: list[TensorShape]) -> Any:
    return output_shapes if len(output_shapes) == len(Tout) else [None] * len(Tout)


@op(*BRANCHES, shape=_if_shapes, stateful=True)
def _if(
    cond: Array, input: list[Array], *, node: Operation | None, memo: dict[str, Any]
) -> list[Array]:
    return _run(node, "then_branch" if _is_true(cond) else "else_branch", input, memo)


@op(*LOOPS, stateful=True)
def _while(input: list[Array], *, node: Operation | None, memo: dict[str, Any]) -> list[Array]:
    while _is_true(_run(node, "cond", input, memo)[0]):
        input = _run(node, "body", input, memo)
    return input
