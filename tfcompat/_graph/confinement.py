"""A model is data: the ops that came from a file may not write files, or read any they like.

A SavedModel's may read whole files in its directory. Those of any other imported graph may also
read, and save variables, at a path that the caller gives them. Ops built in this process are free.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from tfcompat import errors
from tfcompat._graph import registry
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.program import Node
from tfcompat.plugin import Array

READS = {"ReadFile": [0], "InitializeTableFromTextFile": [1], "InitializeTableFromTextFileV2": [1]}
_SAVES = ("Save", "SaveSlices", "SaveV2", "Restore", "RestoreSlice", "RestoreV2", "MatchingFiles")
PATHS = {**READS, **dict.fromkeys(_SAVES, (0,)), "MergeV2Checkpoints": (0, 1), "WriteFile": (0,)}
"""The ops that touch files, and which of their inputs are paths."""


class Home(NamedTuple):
    """The directory that some ops came from."""

    check: Callable[[bytes], None]
    """Raises ValueError for a path that leads out of it."""
    is_saved_model: bool


def _is_callers(tensor: SymbolicTensor, fed: Collection[int]) -> bool:
    while id(tensor) not in fed and tensor.op.type in ("Identity", "PlaceholderWithDefault"):
        tensor = tensor.op._inputs[0]
    return id(tensor) in fed or tensor.op._source is None


def confine(node: Node, fed: Collection[int]) -> None:
    """Restrict a node of `PATHS`. `fed` has the ids of the tensors that the caller gives."""
    op, places = node.op, PATHS[node.type]
    if op._source is None or node.definition is None:
        return
    homes = (each._home or each.graph._home for each in (op, *reversed(node.calls)))
    home = next(filter(None, homes), None)
    may_be_told = op.type != "WriteFile" and not (home and home.is_saved_model)
    if may_be_told and all(_is_callers(op._inputs[place], fed) for place in places):
        return

    def run(*inputs: Array) -> list[Array]:
        try:
            if home is None or op.type not in READS:
                raise ValueError(f"It may not run {op.type}.")
            for path in inputs[places[0]].flat:
                home.check(path)
        except ValueError as error:
            way = " Feed the op its path, if you trust it." * may_be_told
            message = f"A model writes no files, and reads only in its own directory. {error}{way}"
            raise errors.PermissionDeniedError(None, op, message) from None
        settings = registry.settings(node.signature, node.attrs, op)
        return registry.bind(node.signature, settings)(*inputs)

    node.run, node.definition = run, node.definition._replace(batch=None)
