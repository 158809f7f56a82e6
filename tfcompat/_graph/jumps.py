"""Rewrites `return`, `break` and `continue` as flags, so that every block runs to its end."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

RETURNED = "ag__flag_returned"
RESULT = "ag__result"
FLAG = "ag__flag_"
"""What the names of all flags start with."""
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def parsed(source: str, like: ast.AST) -> Any:
    """A statement that counts as standing on the line of `like`."""
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, like)
        if hasattr(node, "lineno"):
            vars(node).update(end_lineno=node.lineno, end_col_offset=vars(node)["col_offset"])
    return statement


def own_nodes(nodes: list[Any]) -> Iterator[Any]:
    """All nodes under `nodes`, but for what is inside nested functions and classes."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def blocks_of(statement: Any) -> list[list[ast.stmt]]:
    """The lists of statements that a compound statement holds."""
    if isinstance(statement, _SCOPES):
        return []
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    own = (getattr(statement, name, None) for name in ("body", "orelse", "finalbody"))
    return [*(block for block in own if block), *(clause.body for clause in clauses)]


def _always_leaves(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_leaves(last.body) and _always_leaves(last.orelse)
    if isinstance(last, ast.While):
        return isinstance(last.test, ast.Constant) and bool(last.test.value)
    if isinstance(last, ast.With | ast.Try):
        return all(
            map(_always_leaves, [last.body, *(h.body for h in getattr(last, "handlers", ()))])
        )
    return isinstance(last, ast.Return | ast.Raise)


def _unless(flags: set[str], block: list[ast.stmt]) -> list[ast.stmt]:
    for flag in sorted(flags) if block else ():
        # Saying that the flag is raised makes it Python's True, where it may be a tensor.
        guard = parsed(f"if ag__.none_of({flag}): pass\nelse: {flag} = True", block[0])
        guard.body, block = block, [guard]
    return block


class _Flags:
    def __init__(self, returns: bool) -> None:
        self.returns, self.numbers = returns, itertools.count()

    def block(self, statements: list[ast.stmt], loop: str) -> set[str]:
        """Rewrite `statements` in place. Returns the flags that they may raise."""
        for index, statement in enumerate(statements):
            rewritten, raised = self.statement(statement, loop)
            if raised or len(rewritten) > 1:
                rest = statements[index + 1 :]
                later = self.block(rest, loop)
                statements[index:] = [*rewritten, *_unless(raised, rest)]
                return raised | later
        return set()

    def statement(self, node: Any, loop: str) -> tuple[list[ast.stmt], set[str]]:
        if isinstance(node, ast.Return) and self.returns:
            result = parsed(f"{RESULT} = None", node)
            result.value = node.value or result.value
            return [result, parsed(f"{RETURNED} = True", node)], {RETURNED}
        if isinstance(node, ast.Break | ast.Continue):
            flag = f"{loop}_{type(node).__name__}"
            return [parsed(f"{flag} = True", node)], {flag}
        if isinstance(node, ast.For | ast.While):
            return self.loop(node, loop)
        flags = [self.block(block, loop) for block in blocks_of(node)]
        if isinstance(node, ast.Try):
            node.orelse = _unless(flags[0], node.orelse)
        return [node], set().union(*flags)

    def loop(self, node: ast.For | ast.While, outer: str) -> tuple[list[ast.stmt], set[str]]:
        name = f"{FLAG}{next(self.numbers)}"
        raised, before = self.block(node.body, name), []
        if f"{name}_Continue" in raised:
            node.body.insert(0, parsed(f"{name}_Continue = False", node))
        if f"{name}_Break" in raised:
            before.append(parsed(f"{name}_Break = False", node))
        stops = raised - {f"{name}_Continue"}
        vars(node)["stops"] = sorted(stops)
        otherwise, node.orelse = node.orelse, []
        later = self.block(otherwise, outer)
        return [*before, node, *_unless(stops, otherwise)], (raised & {RETURNED}) | later


def remove_jumps(function: ast.FunctionDef) -> None:
    """Each loop gets `stops`, the flags that end it."""
    body = function.body
    returns = any(isinstance(each, ast.Return) and each not in body for each in own_nodes(body))
    if returns and not _always_leaves(body):
        body.append(parsed("return None", body[-1]))
    _Flags(returns).block(body, "")
    if returns:
        body[:0] = (
            parsed(f"{RETURNED} = False", function),
            parsed(f"{RESULT} = ag__.UNSET", function),
        )
        body.append(parsed(f"return ag__.result({RESULT})", function))
