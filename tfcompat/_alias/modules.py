"""Finds modules' files, and the modules that they import, without importing any."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import NamedTuple

from tfcompat import _namespace

_IMPORT = re.compile(
    r"^([ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:[^\n\\;#]|\\\r?\n)+)", re.M
)


class Module(NamedTuple):
    path: str
    """Its file; for a namespace package, a folder."""
    name: str
    search: tuple[str, ...]
    """Where its imports are looked for."""

    @property
    def is_installed(self) -> bool:
        return not {"site-packages", "dist-packages"}.isdisjoint(Path(self.path).parts)

    def absolute(self, name: str) -> str:
        """What an import in this module means by a name that may start with dots."""
        rest = name.lstrip(".")
        if rest == name:
            return name
        own = self.name.split(".") + [""] * self.path.endswith("__init__.py")
        return ".".join([*own[: len(rest) - len(name)], rest]).strip(".") or name


def search_path() -> tuple[str, ...]:
    return tuple(each or "." for each in sys.path if each != _namespace.STAND_INS)


def at(path: str) -> Module:
    """A file as a module of the packages around it, or as a script."""
    file = Path(os.path.abspath(path))
    names, folder = [file.stem] * (file.stem != "__init__"), file.parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        names, folder = [folder.name, *names], folder.parent
    return Module(path, ".".join(names), (str(folder), *search_path(), "."))


@functools.cache
def find(name: str, search: tuple[str, ...]) -> Module | None:
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    stems = [os.path.join(folder, *name.split(".")) for folder in search]
    endings = [f"{os.sep}__init__.py", *all_suffixes()]
    files = (stem + ending for stem in stems for ending in endings)
    path = next(filter(os.path.isfile, files), None) or next(filter(os.path.isdir, stems), None)
    return Module(path, name, search) if path else None


def source(module: Module) -> bytes:
    """Empty if it is compiled, or cannot be read."""
    try:
        return Path(module.path).read_bytes() if module.path.endswith(".py") else b""
    except OSError:
        return b""


def imports(module: Module, text: str) -> Iterator[tuple[str, bool]]:
    """The names that some source may import, and whether it does so whenever it is imported.

    Parsing every file of a package such as PyTorch would take a minute, so this matches lines.
    """
    for indent, origin, names in _IMPORT.findall(text):
        for name in re.findall(r"([\w.]+|\*)(?:\s+as\s+\w+)?", re.sub("#.*", "", names)):
            full = module.absolute(f"{origin}{'.' * bool(origin.strip('.'))}{name}")
            parts = full.split(".")
            yield from ((".".join(parts[: end + 1]), not indent) for end in range(len(parts)))
