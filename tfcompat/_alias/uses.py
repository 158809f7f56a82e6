"""Finds the TensorFlow names in a syntax tree, through imports, assignments and scopes."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfcompat._alias import TARGETS

ROOTS = {**TARGETS, "tfcompat": "tfcompat"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Use(NamedTuple):
    tree: int
    line: int
    names: tuple[str, ...]
    """The dotted names that it may stand for: several if a variable is bound more than once."""


class _Scope:
    def __init__(self, parent: _Scope | None = None, *, is_class: bool = False) -> None:
        self.parent, self.is_class = parent, is_class
        self.bound: dict[str, list[str]] = {}
        """Each variable, and the TensorFlow names among its values."""
        self.outer: set[str] = set()
        """The variables that are declared global or nonlocal."""
        self.stars: list[str] = []

    def bind(self, variable: str, names: Sequence[str] = ()) -> None:
        if variable in self.outer and self.parent:
            self.parent.bind(variable, names)
        else:
            self.bound[variable] = list(dict.fromkeys([*self.bound.get(variable, ()), *names]))

    def find(self, variable: str) -> list[str]:
        if variable in self.bound:
            return self.bound[variable]
        if self.parent:
            return self.parent.find(variable)
        if variable.startswith("_") or hasattr(builtins, variable):
            return []
        known = all(map(_is_tensorflow, self.stars))
        return [f"{module}.{variable}" for module in self.stars if known]

    def child(self, node: ast.AST) -> _Scope:
        # The variables of a class are not visible in its methods.
        parent = self.parent if self.is_class else self
        return _Scope(parent, is_class=isinstance(node, ast.ClassDef))


def _is_tensorflow(name: str) -> bool:
    return name.partition(".")[0] in ROOTS


def _chain(node: ast.AST) -> tuple[ast.AST, list[str]]:
    """Split `a.b.c` into `a` and the attributes."""
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return node, attributes[::-1]


def _names(node: ast.AST, scope: _Scope) -> list[str]:
    """What an expression may stand for."""
    start, attributes = _chain(node)
    match start:
        case ast.Name(id=variable):
            found = scope.find(variable)
        case ast.Call(
            func=ast.Attribute(attr="import_module" | "importorskip")
            | ast.Name(id="import_module"),
            args=[ast.Constant(value=str(module))],
        ) if _is_tensorflow(module):
            found = [module]
        case _:
            found = []
    return [".".join([name, *attributes]) for name in found]


def _walk(tree: ast.AST, top: _Scope) -> Iterator[tuple[ast.AST, _Scope]]:
    """Every node in the order of the source, but not the inner links of a chain of attributes."""
    stack = [(tree, top)]
    while stack:
        node, scope = stack.pop()
        yield node, scope
        children = list(ast.iter_child_nodes(node))
        inside: Sequence[ast.AST] = ()
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            start = _chain(node)[0]
            children = [] if isinstance(start, ast.Name) else [start]
        elif isinstance(node, _COMPREHENSIONS):
            children, inside = [], children
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            inside = node.body if isinstance(node.body, list) else [node.body]
            children = [child for child in children if not isinstance(child, ast.stmt)]
            children = [child for child in children if child is not node.body]
        if inside:
            inner = scope.child(node)
            if isinstance(node, _FUNCTIONS):
                for parameter in ast.iter_child_nodes(node.args):
                    if isinstance(parameter, ast.arg):
                        inner.bind(parameter.arg)
            stack += [(child, inner) for child in reversed(inside)]
        stack += [(child, scope) for child in reversed(children)]


def _imports(node: ast.Import | ast.ImportFrom, scope: _Scope) -> Iterator[tuple[int, str]]:
    """Bind what a statement imports, and yield the line and name of what is TensorFlow's."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            name, root = alias.name, alias.name.partition(".")[0]
            variable, value = (alias.asname, name) if alias.asname else (root, root)
        else:
            module = "." * node.level + (node.module or "")
            name = value = module if alias.name == "*" else f"{module}.{alias.name}"
            variable = alias.asname or alias.name
        if variable == "*":
            scope.stars.append(value)
        else:
            scope.bind(variable, [value] if _is_tensorflow(value) else [])
        if _is_tensorflow(name):
            yield alias.lineno, name


def find_uses(trees: Sequence[ast.AST]) -> list[Use]:
    """The uses of TensorFlow in trees that share their globals, as a notebook's cells do."""
    top, uses = _Scope(), []
    reads: list[tuple[int, ast.expr, _Scope]] = []
    assignments: list[tuple[str, ast.expr, _Scope]] = []
    for index, tree in enumerate(trees):
        for node, scope in _walk(tree, top):
            match node:
                case ast.Import() | ast.ImportFrom():
                    uses += [Use(index, line, (name,)) for line, name in _imports(node, scope)]
                case ast.Global() | ast.Nonlocal():
                    scope.outer.update(node.names)
                case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()) | ast.Call():
                    reads.append((index, node, scope))
                case (
                    ast.Name(id=variable)
                    | ast.FunctionDef(name=variable)
                    | ast.AsyncFunctionDef(name=variable)
                    | ast.ClassDef(name=variable)
                    | ast.ExceptHandler(name=str(variable))
                    | ast.MatchAs(name=str(variable))
                ):
                    scope.bind(variable)
                case (
                    ast.Assign(targets=[ast.Name(id=variable), *_], value=value)
                    | ast.AnnAssign(target=ast.Name(id=variable), value=ast.expr() as value)
                ):
                    assignments.append((variable, value, scope))
    # Globals first: a function runs after the lines below it. The cut keeps `x = x.y` linear.
    for variable, value, scope in sorted(assignments, key=lambda each: each[2] is not top):
        scope.bind(variable, _names(value, scope)[:4])
    for index, node, scope in reads:
        if names := _names(node, scope):
            uses.append(Use(index, node.lineno, tuple(names)))
    return sorted(set(uses))
