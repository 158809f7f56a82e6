"""Lists the TensorFlow names that source files use and tfcompat lacks. It runs none of them."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import json
import os
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tfcompat._alias.uses import ROOTS, find_uses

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


class Finding(NamedTuple):
    """A name that is missing, or else the `error` that kept some source from being checked."""

    path: str
    cell: int | None
    line: int | None
    name: str | None = None
    error: str | None = None


@functools.cache
def is_offered(name: str) -> bool:
    """Whether tfcompat has a dotted name. What follows a value, as in FLAGS.size, is not judged."""
    root, *parts = name.split(".")
    value: Any = importlib.import_module(ROOTS[root])
    for part in parts:
        if not (inspect.ismodule(value) or inspect.isclass(value)):
            break
        try:
            value = getattr(value, part)
        except AttributeError:
            if part.startswith("_") or not hasattr(value, "__path__"):
                return False
            try:
                value = importlib.import_module(f"{value.__name__}.{part}")
            except ModuleNotFoundError:
                return False
        except ImportError:  # It is there, and needs an extra.
            break
    # Some functions exist only to say that they are not supported.
    return not (inspect.isfunction(value) and value.__code__.co_names == ("NotImplementedError",))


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


def check_file(path: str) -> list[Finding]:
    """What is missing in a Python file or a notebook, in the order of its lines."""
    try:
        content = Path(path).read_bytes()
        sources = _cells(content) if path.endswith(".ipynb") else {None: content}
    except (OSError, ValueError) as error:
        return [Finding(path, None, None, error=getattr(error, "strerror", None) or str(error))]
    findings, trees = [], {}
    for cell, source in sources.items():
        try:
            trees[cell] = _parse(source)
        except SyntaxError as error:
            findings.append(Finding(path, cell, error.lineno, error=error.msg))
        except (ValueError, RecursionError, MemoryError) as error:
            findings.append(Finding(path, cell, None, error=str(error) or "nested too deeply"))
    if any(root.encode() in content for root in ROOTS):
        cells = list(trees)
        for use in find_uses(list(trees.values())):
            if not any(map(is_offered, use.names)):
                findings.append(Finding(path, cells[use.tree], use.line, use.names[0]))
    return sorted(findings, key=lambda finding: (finding.cell or 0, finding.line or 0))
