"""Finds the uses of imported names in a syntax tree, through imports, assignments and scopes."""

from __future__ import annotations

import ast
import builtins
import collections
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfcompat._alias import TARGETS

ROOTS = {**TARGETS, "tfcompat": "tfcompat"}
CALL = "()"
"""As a part of a dotted name, the result of calling what comes before it."""
ANY = "*"
"""As the last part, an attribute whose name is computed."""
_LOADER = re.compile("import|lazy", re.IGNORECASE)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Use(NamedTuple):
    tree: int
    line: int
    names: tuple[str, ...]
    """The dotted names that it may stand for: several if a variable is bound more than once."""
    called: bool = False
    certain: bool = False
    """Whether it is evaluated whenever its module is imported."""


class _Scope:
    def __init__(self, parent: _Scope | None = None, node: ast.AST | None = None) -> None:
        self.parent, self.node = parent, node
        self.is_lazy: bool = isinstance(node, _FUNCTIONS) or bool(parent and parent.is_lazy)
        self.bound: dict[str, list[str]] = {}
        """Each variable, and the imported names among its values."""
        self.unknown: collections.Counter[str] = collections.Counter()
        """How many of a variable's values are something else."""
        self.outer: set[str] = set()
        """The variables that are declared global or nonlocal."""
        self.stars: list[str] = []

    def bind(self, variable: str, names: Sequence[str] = (), unknown: int = 0) -> None:
        if variable in self.outer and self.parent:
            self.parent.bind(variable, names, unknown)
        else:
            self.bound[variable] = list(dict.fromkeys([*self.bound.get(variable, ()), *names]))
            self.unknown[variable] += unknown

    def find(self, variable: str) -> list[str]:
        if variable in self.bound:
            known = self.unknown[variable] <= 0  # Else a method may be another object's.
            return [name for name in self.bound[variable] if known or CALL not in name]
        if self.parent:
            return self.parent.find(variable)
        if variable.startswith("_") or not variable.isidentifier() or hasattr(builtins, variable):
            return []
        known = all(map(is_tensorflow, self.stars))
        return [f"{module}.{variable}" for module in self.stars if known]

    def child(self, node: ast.AST) -> _Scope:
        # The variables of a class are not visible in its methods.
        return _Scope(self.parent if isinstance(self.node, ast.ClassDef) else self, node)


def is_tensorflow(name: str) -> bool:
    return name.partition(".")[0] in ROOTS


def _loaded(call: ast.Call) -> str | None:
    """The module that a call such as `import_module` or `LazyLoader` names."""
    function = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    texts = [str(each.value) for each in given if isinstance(each, ast.Constant)]
    found = [text for text in texts if is_tensorflow(text) and re.fullmatch(r"[\w.]+", text)]
    return found[-1] if found and _LOADER.search(str(function)) else None


def _chain(node: ast.AST) -> tuple[ast.AST | str, list[str]]:
    """Split `a.b().c` into `a`, or the module that it loads, and the rest."""
    parts: list[str] = []
    while True:
        match node:
            case ast.Attribute():
                part, node = node.attr, node.value
            case ast.Call(func=ast.Name(id="getattr"), args=[owner, name, *default]):
                if isinstance(name, ast.Constant) and default:  # It expects that it may be missing.
                    return node, []
                part, node = str(name.value) if isinstance(name, ast.Constant) else ANY, owner
            case ast.Call():
                if module := _loaded(node):
                    return module, parts[::-1]
                part, node = CALL, node.func
            case _:
                return node, parts[::-1]
        parts.append(part)


def _names(node: ast.AST, scope: _Scope) -> list[str]:
    """What an expression may stand for."""
    start, parts = _chain(node)
    found = [start] if isinstance(start, str) else []
    if isinstance(start, ast.Name):
        # `self.tf` and `get_tf()` are variables of their own.
        if parts and (found := scope.find(f"{start.id}.{parts[0]}")):
            parts = parts[1:]
        else:
            found = scope.find(start.id)
    return [".".join([name, *parts]) for name in found]


def _walk(tree: ast.AST, top: _Scope) -> Iterator[tuple[ast.AST, _Scope]]:
    """Every node in the order of the source, but not the inner links of a chain of attributes."""
    stack = [(tree, top)]
    while stack:
        node, scope = stack.pop()
        yield node, scope
        children = list(ast.iter_child_nodes(node))
        inside: Sequence[ast.AST] = ()
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            start: ast.AST = node
            while isinstance(start, ast.Attribute):
                start = start.value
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
                        declared = parameter.annotation and _names(parameter.annotation, scope)
                        instances = [f"{name}.{CALL}" for name in declared or ()]
                        inner.bind(parameter.arg, instances, unknown=not instances)
            stack += [(child, inner) for child in reversed(inside)]
        stack += [(child, scope) for child in reversed(children)]


def _imports(node: ast.Import | ast.ImportFrom, scope: _Scope) -> Iterator[tuple[int, str]]:
    """Bind what a statement imports, and yield the line and name of each."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            name, root = alias.name, alias.name.partition(".")[0]
            variable, value = (alias.asname, name) if alias.asname else (root, root)
        else:
            module = "." * node.level + (node.module or "")
            joint = "." * bool(node.module)
            name = value = module if alias.name == "*" else f"{module}{joint}{alias.name}"
            variable = alias.asname or alias.name
        if variable == "*":
            scope.stars.append(value)
        else:
            scope.bind(variable, [value])
        yield alias.lineno, name


def _uncertain(tree: ast.AST) -> set[int]:
    """The lines that importing a module may pass over."""
    body = getattr(tree, "body", [])
    skipped = [each for each in body if isinstance(each, ast.If | ast.Try | ast.With)]
    if any(isinstance(each, ast.ImportFrom) and each.module == "__future__" for each in body):
        fields = (
            getattr(n, key, None) for n in ast.walk(tree) for key in ("annotation", "returns")
        )
        skipped += filter(None, fields)
    return {line for each in skipped for line in range(each.lineno, (each.end_lineno or 0) + 1)}


def find_uses(trees: Sequence[ast.AST]) -> tuple[list[Use], dict[str, list[str]]]:
    """The uses of imported names, and the values of the globals, of a module or a notebook."""
    top, uses = _Scope(), []
    reads: list[tuple[int, ast.expr, _Scope]] = []
    assignments: list[tuple[str, _Scope, ast.expr, _Scope]] = []
    uncertain = list(map(_uncertain, trees))

    def use(index: int, line: int, names: list[str], scope: _Scope, called: bool = False) -> None:
        certain = not scope.is_lazy and line not in uncertain[index]
        uses.append(Use(index, line, tuple(names), called, certain))

    for index, tree in enumerate(trees):
        for node, scope in _walk(tree, top):
            match node:
                case ast.Import() | ast.ImportFrom():
                    for line, name in _imports(node, scope):
                        use(index, line, [name], scope)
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
                    scope.bind(variable, unknown=1)
                case ast.Attribute(value=ast.Name(id="self")):
                    top.bind(f"self.{node.attr}", unknown=1)
                case (
                    ast.Assign(targets=[ast.Name(id=variable), *_], value=value)
                    | ast.AnnAssign(target=ast.Name(id=variable), value=ast.expr() as value)
                ):
                    assignments.append((variable, scope, value, scope))
                case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr=name)]):
                    assignments.append((f"self.{name}", top, node.value, scope))
                case ast.Return(value=ast.expr() as value) if scope.parent:
                    variable = f"{getattr(scope.node, 'name', '')}.{CALL}"
                    scope.parent.bind(variable, unknown=1)
                    assignments.append((variable, scope.parent, value, scope))
    # Globals first: a function runs after the lines below it. The cut keeps `x = x.y` linear.
    for variable, owner, value, scope in sorted(assignments, key=lambda a: a[1] is not top):
        unknown = owner.unknown.pop(variable, 0)  # `x = x.map(f)` reads what came before it.
        names = sorted(_names(value, scope), key=len)[:2]
        owner.bind(variable, names, unknown - bool(names))
    for index, node, scope in reads:
        if names := _names(node, scope):
            use(index, node.lineno, names, scope, isinstance(node, ast.Call))
    return sorted(set(uses)), top.bound
