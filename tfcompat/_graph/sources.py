"""Finds the syntax of a function from its code, and compiles syntax to stand in for that code."""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import functools
import linecache
from collections.abc import Sequence
from types import CodeType
from typing import Any, TypeAlias

Definition: TypeAlias = ast.FunctionDef | ast.Lambda
_INVISIBLE = ("NOP", "PUSH_NULL", "PRECALL", "RESUME", "EXTENDED_ARG", "COPY_FREE_VARS")


@functools.lru_cache(maxsize=32)
def _definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    """A file's functions, by the name and the first line that their code has."""
    found: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found.setdefault((node.name, first), []).append(node)
    return found


def _steps(code: CodeType) -> list[Any]:
    """What code does, as far as that is the same wherever it was compiled."""
    steps: list[Any] = [code.co_varnames]
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            steps.append(_steps(step.argval))
        elif step.arg is None or "JUMP" in step.opname or step.opname == "FOR_ITER":
            steps += [] if step.opname in _INVISIBLE else [step.opname]
        elif step.opname not in _INVISIBLE and "<lambda>" not in str(step.argval):
            steps.append(repr(step.argval))
    return steps


def compile_like(node: Definition, code: CodeType, more_free: Sequence[str] = ()) -> CodeType:
    """The code of a function that sees the same free variables as `code`."""
    module: Any = ast.parse(f"def _({', '.join([*code.co_freevars, *more_free])}): pass")
    node = copy.copy(node)
    node.args = copy.copy(node.args)  # The defaults have been computed already.
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        node.name, node.decorator_list, node.returns = "ag__function", [], None
        vars(node).update(type_params=[])
    module.body[0].body = [node if isinstance(node, ast.stmt) else ast.Expr(node)]
    flags = code.co_flags & __future__.annotations.compiler_flag
    compiled: CodeType = compile(
        ast.fix_missing_locations(module), code.co_filename, "exec", flags, True
    )
    for name in "_", getattr(node, "name", "<lambda>"):
        inner = (each for each in compiled.co_consts if isinstance(each, CodeType))
        compiled = next(each for each in inner if each.co_name == name)
    return compiled.replace(co_name=code.co_name)


def syntax_of(code: CodeType, module_globals: dict[str, Any]) -> Definition | None:
    """A copy of the syntax that `code` was compiled from, if its source can be found."""
    try:
        source = "".join(linecache.getlines(code.co_filename, module_globals))
        found = _definitions(source).get((code.co_name, code.co_firstlineno), [])
        if len(found) > 1:  # lambdas on one line
            found = [each for each in found if _steps(compile_like(each, code)) == _steps(code)]
    except (SyntaxError, ValueError):
        return None
    return copy.deepcopy(found[0]) if found else None
