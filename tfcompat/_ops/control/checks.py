"""Ops without outputs, which order and check others."""

from __future__ import annotations

from tfcompat._graph.registry import op
from tfcompat._values import text
from tfcompat.plugin import Array


@op("NoOp")
def _no_op() -> None:
    return None


@op("Assert", stateful=True)
def _assert(condition: Array, data: list[Array], *, summarize: int) -> None:
    if not condition.item():
        shown = (each.ravel()[: summarize if summarize >= 0 else None].tolist() for each in data)
        details = " ".join(f"[{' '.join(map(text.as_str_any, each))}]" for each in shown)
        raise ValueError(f"assertion failed: {details}")
