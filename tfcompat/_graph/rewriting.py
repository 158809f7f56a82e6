"""AutoGraph's first half: rewrites a function so that its control flow and calls go through `ag__`.

The blocks of `if`, `for` and `while` become nested functions. Every node keeps its place in the
user's file, so tracebacks and debuggers show the user's own lines.
"""

from __future__ import annotations

import ast
import itertools
import threading
from types import CodeType
from typing import Any

from tfcompat._graph import jumps, liveness, sources
from tfcompat._graph.jumps import own_nodes, parsed

RUNTIME = "ag__"
_UNSPLITTABLE = (ast.Yield, ast.YieldFrom, ast.Await)
_parsing = threading.RLock()  # In Python 3.11, two threads in `ast.parse` can make it fail.


def _runtime(name: str, like: ast.AST, *arguments: Any) -> Any:
    call = parsed(f"{RUNTIME}.{name}()", like).value
    call.args = [each if isinstance(each, ast.AST) else ast.Constant(each) for each in arguments]
    return call


def _later(expression: ast.expr) -> Any:
    """A lambda that computes `expression`."""
    function = parsed("lambda: None", expression).value
    function.body = expression
    return function


def _loaded(target: Any) -> Any:
    return parsed(ast.unparse(target), target).value


def _binds(*nodes: ast.AST) -> bool:
    """Whether an expression assigns, which it could not from inside a lambda."""
    return any(isinstance(each, ast.NamedExpr) for node in nodes for each in ast.walk(node))


def _loop_options(body: list[ast.stmt]) -> Any:
    """Take a leading call of `set_loop_options` out of a loop's body."""
    for index, first in enumerate(body[:2]):  # A flag may stand before it.
        call = getattr(first, "value", None)
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("set_loop_options"):
            body[index] = parsed("pass", first)
            return _later(call)
    return None


class _Rewriter(ast.NodeTransformer):
    """Rewrites the body of one function."""

    def __init__(self, function: sources.Definition, in_class: bool) -> None:
        self.function, self.in_class, self.numbers = function, in_class, itertools.count()
        self.globals = liveness.declared(function, ast.Global)
        self.outer = liveness.declared(function, ast.Nonlocal) | self.globals
        body = function.body if isinstance(function.body, list) else []
        nested = (x for x in own_nodes(body) if isinstance(x, ast.Lambda | ast.FunctionDef))
        self.closed_over = {name for each in nested for name in liveness.reads(each)}

    def rewrite(self) -> Any:
        function = self.function
        if isinstance(function, ast.Lambda):
            function.body = self.visit(function.body)
            return function
        if any(isinstance(each, _UNSPLITTABLE) for each in own_nodes(function.body)):
            return function
        docstring = function.body[:1] if ast.get_docstring(function) else []
        jumps.remove_jumps(function)
        liveness.mark(function.body, set())
        own = liveness.assigned(function.body) - liveness.parameters(function) - self.outer
        heads = [parsed(f"{name}: 0", function) for name in sorted(own)]  # Local, and unbound.
        heads += self.declarations(self.outer, function)
        function.body = [*docstring, *heads, *self.block(function.body)]
        return function

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        results = map(self.visit, statements)
        return [x for each in results for x in (each if isinstance(each, list) else [each])]

    def declarations(self, names: set[str], like: ast.AST) -> list[ast.stmt]:
        kinds = {"global": names & self.globals, "nonlocal": names - self.globals}
        return [parsed(f"{k} {', '.join(sorted(v))}", like) for k, v in kinds.items() if v]

    def define(self, like: ast.AST, statements: list[Any], parameter: str = "") -> tuple[Any, Any]:
        """A nested function that runs `statements` in this scope, and its name."""
        name = f"{RUNTIME}block_{next(self.numbers)}"
        function = parsed(f"def {name}({parameter}): pass", like)
        heads = self.declarations(liveness.assigned(statements), like)
        function.body = [*heads, *self.block(statements)] or function.body
        return function, parsed(name, like).value

    def state(self, node: Any, statements: list[Any], needed: set[str]) -> Any:
        """A lambda that lists the places that `statements` assign: see `autograph.Place`."""
        places = []
        for name in sorted(liveness.assigned(statements)):
            use = "later" if name in needed else "maybe" if name in self.closed_over else "never"
            use = "outside" if name in self.outer else use
            read = parsed(name, node).value
            places.append(_runtime("Name", node, name, use, name in node.live_after, _later(read)))
        parts = (x for x in own_nodes(statements) if isinstance(x, ast.Attribute | ast.Subscript))
        targets: dict[str, Any] = {ast.unparse(x): x for x in parts if isinstance(x.ctx, ast.Store)}
        for label, target in sorted(targets.items()):
            simple = not any(isinstance(x, ast.Call | ast.Slice) for x in ast.walk(target))
            if simple and set(liveness.reads(target)) <= node.live_before:
                is_item = isinstance(target, ast.Subscript)
                key = _loaded(target.slice) if is_item else ast.Constant(target.attr)
                pair = ast.copy_location(ast.Tuple([_loaded(target.value), key], ast.Load()), node)
                places.append(_runtime("Part", node, label, is_item, _later(pair)))
        return _later(ast.copy_location(ast.List(places, ast.Load()), node))

    def statement(self, name: str, node: ast.AST, *arguments: Any) -> ast.stmt:
        statement = parsed("None", node)
        statement.value = _runtime(name, node, *arguments)
        return statement  # type: ignore[no-any-return]

    def visit_If(self, node: Any) -> Any:
        state = self.state(node, node.body + node.orelse, node.live_after)
        body, body_name = self.define(node, node.body)
        orelse, orelse_name = self.define(node, node.orelse)
        test = self.visit(node.test)
        return [body, orelse, self.statement("if_", node, test, body_name, orelse_name, state)]

    def visit_While(self, node: Any) -> Any:
        options = _loop_options(node.body)
        state = self.state(node, node.body, node.carried)
        result = parsed(f"return {RUNTIME}.none_of({', '.join(node.stops)}) and None", node)
        if node.stops:
            result.value.values[1] = node.test
        else:
            result.value = node.test
        test, test_name = self.define(node, [result])
        body, body_name = self.define(node, node.body)
        return [test, body, self.statement("while_", node, test_name, body_name, state, options)]

    def visit_For(self, node: Any) -> Any:
        options = _loop_options(node.body)
        take = parsed(f"_ = {RUNTIME}item", node)
        take.targets = [node.target]
        state = self.state(node, [take, *node.body], node.carried)
        body, name = self.define(node, [take, *node.body], f"{RUNTIME}item")
        test = parsed(f"lambda: {RUNTIME}.none_of({', '.join(node.stops)})", node).value
        items = self.visit(node.iter)
        return [body, self.statement("for_", node, items, test, name, state, options)]

    def visit_Assert(self, node: ast.Assert) -> Any:
        if not __debug__ or (node.msg and _binds(node.msg)):
            return node
        message = node.msg and _later(self.visit(node.msg))
        return self.statement("assert_", node, self.visit(node.test), message)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return parsed("pass", node)
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_Global(self, node: ast.stmt) -> Any:
        return parsed("pass", node)  # Each function that needs it has it at its head.

    visit_Nonlocal = visit_Global

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        if _binds(*node.values[1:]):
            return self.generic_visit(node)
        first, *others = map(self.visit, node.values)
        name = "and_" if isinstance(node.op, ast.And) else "or_"
        return _runtime(name, node, first, *map(_later, others))

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if len(node.ops) == 1 or _binds(node):
            return node
        links: list[Any] = []
        for op, right in zip(node.ops, node.comparators, strict=True):
            compare = parsed("lambda a, b: a < b", node).value
            compare.body.ops = [op]
            links += compare, _later(right)
        return _runtime("chain", node, node.left, *links)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        return _runtime("not_", node, node.operand) if isinstance(node.op, ast.Not) else node

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        if _binds(node.body, node.orelse):
            return node
        return _runtime("if_else", node, node.test, _later(node.body), _later(node.orelse))

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        function = node.func
        first = [*self.function.args.posonlyargs, *self.function.args.args][:1]
        if isinstance(function, ast.Name) and function.id == "super" and not node.args:
            names = ["__class__", first[0].arg] if self.in_class and first else []
            node.args = [parsed(name, node).value for name in names]
        elif not (isinstance(function, ast.Attribute) and ast.unparse(function.value) == RUNTIME):
            node.func = _runtime("convert", function, function)
        return node

    def visit_FunctionDef(self, node: sources.Definition) -> Any:
        return _Rewriter(node, self.in_class).rewrite()

    visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.AST) -> Any:
        return node  # Its methods are converted when they are called.

    visit_AsyncFunctionDef = visit_ClassDef


def _mangle(function: ast.AST, qualified_name: str) -> None:
    """Spell private names as they are inside the class that the function is in."""
    scopes = qualified_name.split(".")
    classes = [a for a, b in itertools.pairwise(scopes) if "<locals>" not in (a, b)]
    for node in ast.walk(function) if classes else ():
        for field in "id", "attr":
            name = getattr(node, field, "")
            if name.startswith("__") and not name.endswith("__"):
                setattr(node, field, f"_{classes[-1].lstrip('_')}{name}")


def rewritten(code: CodeType, module_globals: dict[str, Any], name: str) -> CodeType | None:
    """The converted code of the function with that qualified name; None if it has no source."""
    with _parsing:
        if (function := sources.syntax_of(code, module_globals)) is None:
            return None
        _mangle(function, name)
        function = _Rewriter(function, "__class__" in code.co_freevars).rewrite()
        return sources.compile_like(function, code, [RUNTIME])
