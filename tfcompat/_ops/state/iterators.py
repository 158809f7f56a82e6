"""The handle of an iterator in a graph. `_data` reads and starts it through Python calls."""

from __future__ import annotations

from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules


@op(
    "IteratorV2",
    shape=rules.scalar,
    ignores=("container", "shared_name", "output_types", "output_shapes"),
)
def _handle(*, cell: Cell) -> Cell:
    return cell
