"""Imports point down the layers that docs/architecture.md draws, and form no circles."""

import ast
import functools
import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PUBLIC = "(public)"
LAYERS = [
    {"_cli", "__main__"},
    {PUBLIC, "_v1", "__internal__", "_later", "_v1_later"},
    {"_data", "_serving", "_lite", "_scripts", "_alias"},
    {"_records", "_models"},
    {"_runtime"},
    {"_api"},
    {"_ops"},
    {"_graph", "_files"},
    {"_values"},
    {"_protos"},
    {"backends", "limits", "_namespace", "_stubs"},
    {"plugin", "errors", "version"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def part_of(name):
    """The entry of LAYERS for a name in the package. A new private one must be given its place."""
    return name if name in DEPTH or (name.startswith("_") and name[1] != "_") else PUBLIC


@functools.cache
def imported_names(source):
    """The dotted name of each thing that is imported, wherever the import stands."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def imported(source):
    """The first name after "tfcompat" in each import."""
    for package, *rest in (name.split(".") for name in imported_names(source)):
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


@pytest.mark.parametrize("name", ["c", "numpy", "device", "onnx", "example"])
def test_a_backend_imports_only_the_contract(name):
    paths = (ROOT / "plugins" / name / f"tfcompat_{name}").rglob("*.py")
    assert {x for path in paths for x in imported(path.read_text(encoding="utf-8"))} == {"plugin"}


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def circle(sources):
    """Modules that import each other in a circle, if any do. Imports for type checkers count."""
    graph = {}
    for module, source in sources.items():
        names = {n if n in sources else n.rpartition(".")[0] for n in imported_names(source)}
        graph[module] = (names & sources.keys()) - {module}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def private_sources():
    """The facades are left out: they name each other for type checkers, and hold no code."""
    paths = [path for folder in ("tfcompat", "plugins") for path in (ROOT / folder).rglob("*.py")]
    sources = {module_name(path): path.read_text(encoding="utf-8") for path in paths}
    return {
        re.sub(r"^plugins\.\w+\.", "", name): source
        for name, source in sources.items()
        if name.startswith("plugins") or ("." in name and part_of(name.split(".")[1]) != PUBLIC)
    }


def test_no_modules_import_each_other_in_a_circle():
    sources = private_sources()
    assert not circle(sources)


def test_a_circle_is_found():
    sources = {"p.a": "from p import b", "p.b": "def f():\n    from p.c import x", "p.c": ""}
    assert not circle(sources)
    assert set(circle({**sources, "p.c": "import p.a"})) == sources.keys()


def test_an_upward_import_is_found():
    source = "def f():\n    from tfcompat._ops import shapes\n    from tfcompat import io, errors"
    assert upward("_values", source) == [PUBLIC, "_ops"]
