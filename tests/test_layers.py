"""Imports point down the layers that docs/architecture.md draws."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PUBLIC = "(public)"
LAYERS = [
    {"_cli", "__main__"},
    {PUBLIC, "_v1"},
    {"_data", "_serving", "_lite", "_scripts", "_alias"},
    {"_records", "_models"},
    {"_ops", "_runtime"},
    {"_graph", "_files"},
    {"_values"},
    {"_protos"},
    {"backends", "limits", "_namespace"},
    {"plugin", "errors", "version"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def part_of(name):
    """The entry of LAYERS for a name in the package. A new private one must be given its place."""
    return name if name in DEPTH or (name.startswith("_") and name[1] != "_") else PUBLIC


def imported(source):
    """The first name after "tfcompat" in each import, wherever it stands."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        for name in names:
            package, *rest = name.split(".")
            if package == "tfcompat":
                yield part_of(rest[0]) if rest else PUBLIC


def upward(part, source):
    return sorted({other for other in imported(source) if DEPTH[other] < DEPTH[part]})


def test_the_core_imports_downward():
    faults = {}
    for path in (ROOT / "tfcompat").rglob("*.py"):
        part = part_of(path.relative_to(ROOT).parts[1].removesuffix(".py"))
        if found := upward(part, path.read_text(encoding="utf-8")):
            faults[str(path.relative_to(ROOT))] = found
    assert not faults


@pytest.mark.parametrize("name", ["c", "numpy", "device", "example"])
def test_a_backend_imports_only_the_contract(name):
    paths = (ROOT / "plugins" / name / f"tfcompat_{name}").rglob("*.py")
    assert {x for path in paths for x in imported(path.read_text(encoding="utf-8"))} == {"plugin"}


def test_an_upward_import_is_found():
    source = "def f():\n    from tfcompat._ops import shapes\n    from tfcompat import io, errors"
    assert upward("_values", source) == [PUBLIC, "_ops"]
