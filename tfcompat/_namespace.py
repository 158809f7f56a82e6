"""Makes public modules load their parts on first use, and answer to more than one name."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

OUT_OF_SCOPE = (
    "If TensorFlow has it, it is outside tfcompat's scope: tfcompat reads data, logs and runs "
    "models, and trains none"  # Python may go on with ". Did you mean".
)
STAND_INS = os.path.join(os.path.dirname(__file__), "_alias", "stand_ins")
"""The folder that is on `sys.path` while `tensorflow` is to resolve to tfcompat."""


def deferred(path: str) -> dict[str, tuple[str, str]]:
    """What a stub imports, which type checkers see too: each name's module, and its name there."""
    with open(path, encoding="utf-8") as file:
        statements = re.findall(r"^from (\S+) import (\([^)]*|.*)", file.read(), re.MULTILINE)
    return {
        alias or name: (source, name)
        for source, names in statements
        for name, alias in re.findall(r"(\w+)(?: as (\w+))?", names)
    }


def install(
    name: str,
    *,
    messages: bool = False,
    later: str = "",
    fallback: Callable[[str], Any] | None = None,
) -> None:
    """Give the module `name` attributes that it has not imported.

    Those are the imports of the stub `later` beside it; its sub-modules; with `messages`, the rest
    of its `__all__`, which are protobuf classes; and whatever `fallback` finds. Any other name
    raises an AttributeError that says why.
    """
    module, homes = sys.modules[name], {}
    if later:
        homes = deferred(os.path.join(os.path.dirname(str(module.__file__)), later))
        module.__all__.extend(homes)

    def find(attribute: str) -> Any:
        if attribute in homes:
            source, own_name = homes[attribute]
            return getattr(importlib.import_module(source), own_name)
        if messages and attribute in module.__all__:
            return getattr(importlib.import_module("tfcompat._protos"), attribute)
        if PathFinder.find_spec(f"{name}.{attribute}", vars(module).get("__path__", [])):
            return importlib.import_module(f"{name}.{attribute}")
        found = fallback(attribute) if fallback else None
        if found is None and attribute[0].isupper():
            return importlib.import_module("tfcompat._stubs").find(name, attribute)
        return found

    def submodules() -> list[str]:
        import pkgutil

        found = pkgutil.iter_modules(vars(module).get("__path__", []))
        return [entry.name for entry in found if not entry.name.startswith("_")]

    def __getattr__(attribute: str) -> Any:
        if attribute.startswith("_") and attribute != "__internal__":
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        found = find(attribute)
        if found is None:
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}. {OUT_OF_SCOPE}")
        setattr(module, attribute, found)
        return found

    def __dir__() -> list[str]:
        return sorted({*vars(module), *vars(module).get("__all__", ()), *submodules()})

    vars(module).update(__getattr__=__getattr__, __dir__=__dir__)


def borrow(source: str) -> Callable[[str], Any]:
    """A `fallback` that finds the attributes of the module `source`."""
    return lambda attribute: getattr(importlib.import_module(source), attribute, None)


def made_by(source: str, function: str) -> Callable[[str], Any]:
    """A `fallback` that asks a function of the module `source`."""
    return lambda attribute: getattr(importlib.import_module(source), function)(attribute)


def view(name: str, fallback: Callable[[str], Any] | None = None) -> None:
    """Make a module that has no file, inside one that is imported already."""
    module = importlib.util.module_from_spec(ModuleSpec(name, None, is_package=True))
    parent, _, last = name.rpartition(".")
    sys.modules[name] = vars(sys.modules[parent])[last] = module
    install(name, fallback=fallback)


def internal(part: str) -> Callable[[str], Any]:
    """A `fallback` for one of TensorFlow's own modules, whose names `tf.compat.v1.PART` exports.

    There, a name that ends in `_v2` is TensorFlow 2's.
    """

    def find(attribute: str) -> Any:
        plain = attribute.removesuffix("_v2")
        root = importlib.import_module("tfcompat.compat.v1" if plain == attribute else "tfcompat")
        return getattr(getattr(root, part) if part else root, plain, getattr(root, plain, None))

    return find


def views(package: str, parts: dict[str, str]) -> None:
    """Make `internal` modules. For each part of the API, `parts` lists their names."""
    for part, names in parts.items():
        for name in names.split():
            view(f"{package}.{name}", internal(part))


def extend(name: str, base: str, later: str = "") -> None:
    """Make the package `name` offer every attribute and sub-module of `base` that it lacks."""
    install(name, later=later, fallback=borrow(base))
    sys.meta_path.append(Alias(name, base))


class Alias:
    """An import finder that makes `alias[.x]` the very module `target[.x]`."""

    def __init__(self, alias: str, target: str) -> None:
        self.alias, self.target = alias, target

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.alias and not name.startswith(self.alias + "."):
            return None
        real = self.target + name.removeprefix(self.alias)
        if real not in sys.modules and importlib.util.find_spec(real) is None:
            return None
        return ModuleSpec(name, self, loader_state=real)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, stand_in: ModuleType) -> None:
        assert stand_in.__spec__ is not None
        real = importlib.import_module(stand_in.__spec__.loader_state)
        sys.modules[stand_in.__name__] = real
        # A thread that has waited for this import is handed the stand-in.
        vars(stand_in)["__getattr__"] = lambda attribute: getattr(real, attribute)
