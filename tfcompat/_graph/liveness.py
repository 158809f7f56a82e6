"""Which names a function's branches and loops assign, and which of these are read later.

The function must have no jumps: see `jumps`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from tfcompat._graph.jumps import blocks_of, own_nodes

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def assigned(nodes: list[Any]) -> set[str]:
    """The names that `nodes` bind in their own scope."""
    names: set[Any] = set()
    inner: set[int] = set()
    for node in own_nodes(nodes):
        if isinstance(node, ast.comprehension):
            inner.update(map(id, ast.walk(node.target)))
        elif isinstance(node, ast.Name):
            names.add(None if isinstance(node.ctx, ast.Load) or id(node) in inner else node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.MatchMapping):
            names.add(node.rest)
        else:  # a function, a class, `except ... as` or a pattern
            names.add(getattr(node, "name", None))
    return {name for name in names if isinstance(name, str)}


def reads(node: ast.AST) -> Iterator[str]:
    """The names that a node reads from the scope that it is in, at once or later."""
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
        yield node.id
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield node.target.id
    own: set[str] = set()
    if isinstance(node, _COMPREHENSIONS):
        own = assigned([each.target for each in node.generators])
        yield from reads(node.generators[0].iter)
    elif isinstance(node, ast.Lambda | ast.FunctionDef):
        own = parameters(node) | assigned(node.body if isinstance(node.body, list) else [])
        own -= declared(node, ast.Nonlocal)
        yield from reads(node.args)
    for child in ast.iter_child_nodes(node):
        yield from (name for name in reads(child) if name not in own)


def parameters(function: ast.Lambda | ast.FunctionDef) -> set[str]:
    return {each.arg for each in ast.iter_child_nodes(function.args) if isinstance(each, ast.arg)}


def declared(function: ast.Lambda | ast.FunctionDef, kind: Any) -> set[str]:
    """The names in a function's `global` or `nonlocal` statements."""
    body = function.body if isinstance(function.body, list) else []
    return {name for node in own_nodes(body) if type(node) is kind for name in node.names}


def _all_reads(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for node in nodes for name in reads(node)}


def mark(block: list[ast.stmt], live: set[str]) -> set[str]:
    """Give each `if` and loop the names that are `live_before` and `live_after` it.

    `live` has those that are read after the block. Returns those that are read from its start.
    """
    for node in reversed(block):
        after = live
        if isinstance(node, ast.If):
            live = {*reads(node.test)} | mark(node.body, after) | mark(node.orelse, after)
        elif isinstance(node, ast.For | ast.While):
            own = assigned([node.target]) if isinstance(node, ast.For) else set()
            test = reads(node.test) if isinstance(node, ast.While) else ()
            live = after | {*test, *vars(node)["stops"]} | (mark(node.body, set()) - own)
            mark(node.body, live)
            vars(node)["carried"] = live
            live = live | ({*reads(node.iter)} if isinstance(node, ast.For) else set())
        elif isinstance(node, ast.With):
            live = (mark(node.body, after) - assigned(node.items)) | _all_reads(node.items)
        elif inner := blocks_of(node):  # Any part of a `try` or a `match` may follow any other.
            later = after.union(*(mark(each, set()) for each in inner[1:]))
            heads = (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.stmt))
            live = later.union(*(mark(each, later) for each in inner), _all_reads(heads))
        else:
            live = (after - assigned([node])) | {*reads(node)}
        vars(node).update(live_before=live, live_after=after)
    return live
