"""Lists the TensorFlow names that source files use and tfcompat lacks. It runs none of them."""

from __future__ import annotations

import ast
import collections
import functools
import json
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tfcompat._alias import modules
from tfcompat._alias.modules import Module
from tfcompat._alias.offered import is_missing
from tfcompat._alias.uses import ANY, CALL, ROOTS, Use, find_uses, is_tensorflow

# The cell magics whose body is Python.
_PYTHON_CELL = re.compile(r"\s*(?!\s|%%)|\s*%%(time|timeit|capture|prun)\b")
_MAGIC_LINE = re.compile(
    r"""
    ^([ \t]*) (?:[\w, ]+=[ \t]*)? [%!?](?!=) (?:.*\\\n)* .*  # %magic, !command, x = !command
    | ^[\w.]+\?+$  # name?
    | \A(?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv)[ ]+[^=\n].*\n*\Z  # alone, a magic needs no %
    """,
    re.MULTILINE | re.VERBOSE,
)


_MENTION = re.compile(rb"%s|import.*\btf\b" % "|".join(ROOTS).encode())


class Finding(NamedTuple):
    """A missing name, the `error` that kept some source from being checked, or else a `note`."""

    path: str
    cell: int | None
    line: int | None
    name: str | None = None
    error: str | None = None
    note: str | None = None


def installed(name: str) -> list[str]:
    """The sources, less the tests, of a module or a distribution that is installed here."""
    import importlib.metadata

    def plain(text: str) -> str:
        return re.sub("[-_.]+", "_", text).lower()

    names = [name]
    if not modules.find(name, modules.search_path()):
        owners = importlib.metadata.packages_distributions()
        names = [top for top in owners if plain(name) in map(plain, owners[top])]
    found = [module.path for each in names if (module := modules.find(each, modules.search_path()))]
    if not found:
        raise ValueError(f"{name} is no file, folder or installed package.")
    files = source_files(path.removesuffix(f"{os.sep}__init__.py") for path in found)
    tests = re.compile(r"(^|/)(tests?/|test_|conftest)|_test\.py$")
    start = os.path.dirname(found[0])
    return [
        f
        for f in files
        if _is_source(f) and not tests.search(Path(os.path.relpath(f, start)).as_posix())
    ]


def source_files(paths: Iterable[str]) -> Iterator[str]:
    """Each file, and the sources in each folder, except in hidden ones and environments."""

    def refuse(error: OSError) -> None:
        raise error

    for path in paths:
        if not os.path.isdir(path):
            yield path
            continue
        for folder, folders, names in os.walk(path, onerror=refuse):
            folders[:] = sorted(name for name in folders if not _is_skipped(Path(folder, name)))
            yield from (os.path.join(folder, name) for name in sorted(names) if _is_source(name))


def _is_source(name: str) -> bool:
    """Not macOS's resource forks, nor Emacs's locks."""
    return name.endswith((".py", ".ipynb")) and not name.startswith(("._", ".#"))


def _is_skipped(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return is_environment or folder.name.startswith(".") or folder.name == "site-packages"


def _cells(content: bytes) -> dict[int | None, str | bytes]:
    """A notebook's Python cells, by their place among all its cells."""
    try:
        cells = enumerate(json.loads(content)["cells"], 1)
        code = {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "code"}
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"not a notebook of format 4 ({error})") from None
    return {number: source for number, source in code.items() if _PYTHON_CELL.match(source)}


def _blank_magic(match: re.Match[str]) -> str:
    return f"{match[1] or ''}pass" + "\n" * match[0].count("\n")


def _parse(source: str | bytes) -> ast.AST:
    """Parse a file's bytes as Python would, or a cell's text as IPython would."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source)
        except SyntaxError:
            if isinstance(source, bytes):
                raise
            timed = re.sub(
                r"^([ \t]*)%time(it)? +(?!-)", r"\1", textwrap.dedent(source), flags=re.M
            )
            return ast.parse(_MAGIC_LINE.sub(_blank_magic, timed))


@functools.cache
def _globals(module: Module) -> dict[str, list[str]]:
    """The imported names that a module's variables stand for, if TensorFlow may be among them."""
    try:
        content = modules.source(module)
        return find_uses([_parse(content)])[1] if _MENTION.search(content) else {}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}


def _meant(name: str, module: Module) -> str:
    """A name as TensorFlow's, where other modules only pass that on."""
    for _ in range(8):  # They may import each other.
        parts = (name := module.absolute(name)).split(".")
        if is_tensorflow(name) or parts[0] in sys.stdlib_module_names:
            break
        owners = (
            modules.find(".".join(parts[:end]), module.search) for end in range(1, len(parts))
        )
        for end, owner in enumerate(owners, 1):
            known = _globals(owner) if owner else {}
            length = 2 if ".".join(parts[end : end + 2]) in known else 1
            values = known.get(".".join(parts[end : end + length]), [])
            if owner and values and owner.absolute(values[0]) != ".".join(parts[: end + 1]):
                name, module = ".".join([values[0], *parts[end + length :]]), owner
                break
        else:
            break
    return name


def _finding(use: Use, module: Module, cell: int | None) -> Finding | None:
    names = [_meant(name, module) for name in use.names]
    ours = list(filter(is_tensorflow, names))
    if not ours or any(CALL in name for name in names if name not in ours):
        return None
    shown = ours[0].replace(f".{CALL}", CALL)
    if ANY in shown:
        note = f"{shown}: the name is computed" if shown.endswith(ANY) and use.called else None
        return Finding(module.path, cell, use.line, note=note) if note else None
    if all(is_missing(name, use.called) for name in ours):
        return Finding(module.path, cell, use.line, shown)
    return None


def _check_module(module: Module) -> tuple[dict[Finding, bool], str]:
    """What is wrong in a file or a notebook, each with whether importing meets it; and the code."""
    path = module.path
    try:
        content = Path(path).read_bytes()
        sources = _cells(content) if path.endswith(".ipynb") else {None: content}
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        return {Finding(path, None, None, error=cause): False}, ""
    findings, trees = {}, {}
    for cell, source in sources.items():
        try:
            trees[cell] = _parse(source)
        except SyntaxError as error:
            findings[Finding(path, cell, error.lineno, error=error.msg)] = False
        except (ValueError, RecursionError, MemoryError) as error:
            findings[Finding(path, cell, None, error=str(error) or "nested too deeply")] = False
    cells, lines = list(trees), []
    for use in find_uses(list(trees.values()))[0]:
        if finding := _finding(use, module, cells[use.tree]):
            findings[finding] = use.certain
    for tree in trees.values():
        found = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
        lines += [" " * node.col_offset + ast.unparse(node) for node in found]
    order = sorted(findings, key=lambda finding: (finding.cell or 0, finding.line or 0))
    return {finding: findings[finding] for finding in order}, "\n".join(lines)


def _is_followed(name: str) -> bool:
    top = name.partition(".")[0]
    return (
        top.isidentifier()
        and top not in (*ROOTS, "__main__")
        and top not in sys.stdlib_module_names
    )


def _check_dependencies(imported: list[tuple[Module, bool]]) -> Iterator[Finding]:
    """A name that importing needs is missing. Any other may never be reached, and is a note."""
    reached: dict[str, tuple[Module, bool]] = {}
    while imported:
        module, certain = imported.pop()
        if module.path in reached and reached[module.path][1] >= certain:
            continue
        reached[module.path], package = (module, certain), module.name.partition(".")[0]
        for name, always in set(modules.imports(module, modules.source(module).decode("latin-1"))):
            wanted = _is_followed(name) and (always or name.startswith(f"{package}."))
            if wanted and (found := modules.find(name, module.search)):
                imported.append((found, certain and always))
    possible: dict[str, set[str]] = collections.defaultdict(set)
    for module, certain in sorted(reached.values()):
        if _MENTION.search(modules.source(module)):
            for finding, at_import in _check_module(module)[0].items():
                if certain and at_import and finding.name:
                    yield finding
                elif finding.name:
                    possible[module.name.partition(".")[0]].add(finding.name)
    for package, names in possible.items():
        note = f"this dependency has code that uses missing names, such as {min(names)}"
        yield Finding(package, None, None, note=f"{note}; `tfcompat check {package}` lists them")


def check(files: Iterable[str]) -> tuple[list[Finding], int]:
    """What is wrong in these files and in what they import, and how many were checked in full."""
    modules.find.cache_clear()
    _globals.cache_clear()
    pending = list(map(modules.at, files))
    seen = {os.path.realpath(module.path) for module in pending}
    findings: list[Finding] = []
    dependencies: list[tuple[Module, bool]] = []
    absent: set[str] = set()
    for module in pending:
        found, code = _check_module(module)
        findings += found
        for name, always in modules.imports(module, code):
            if not _is_followed(name):
                continue
            other = modules.find(name, module.search)
            if other is None and "." not in name and name not in absent:
                absent.add(name)
                note = f"it imports {name}, which is not installed"
                findings.append(Finding(module.path, None, None, note=note))
            elif other is None or (real := os.path.realpath(other.path)) in seen:
                continue
            elif other.is_installed:
                dependencies.append((other, always))
            elif real.endswith(".py"):
                seen.add(real)
                pending.append(other)
    others = _check_dependencies(dependencies)
    return findings + [f for f in others if not (f.name and os.path.realpath(f.path) in seen)], len(
        pending
    )
