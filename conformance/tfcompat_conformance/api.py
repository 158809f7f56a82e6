"""Walks tfcompat's public names, and writes signatures in a form that can be compared."""

from __future__ import annotations

import contextlib
import enum
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import tfcompat
from tfcompat import _ops
from tfcompat._graph import registry
from tfcompat_conformance import recordings

SNAPSHOT = "signatures.tsv"
V1 = "tf.compat.v1"
UNKNOWN = "(?)"
# The first two repeat `tf`; the others are our own, and `ray` loads only with its extra.
# The `*_pb2` modules, left out too, are compared by their schemas.
_NOT_WALKED = {"tf.compat.v2", f"{V1}.compat", "tf.plugin", "tf.data.ray"}
# Its classes exist only to be mentioned.
_NOT_WALKED |= {"tf.keras"}
# These are absl's, and change with its version.
_NOT_WALKED |= {"tf.flags", "tf.app.flags", "tf.python.platform.flags"}


class Entry(NamedTuple):
    """What TensorFlow has under one of our names."""

    origin: str
    """One of "tf", "v1" if only `tf.compat.v1` has it, or "ours"."""
    form: str
    """A signature, "value", or "module N" for a module with N public names."""


def without_v1(path: str) -> str:
    return path.replace(V1, "tf", 1)


def read_snapshot() -> dict[str, Entry]:
    """A name under `tf.compat.v1` is listed only if it differs from the one under `tf`."""
    rows = (line.split("\t") for line in recordings.read_lines(SNAPSHOT))
    return {path: Entry(origin, form) for path, origin, form in rows}


def _attribute(owner: Any, name: str) -> Any:
    """TensorFlow's abstract classes, such as Tensor, leave some members to their subclasses."""
    owners = [owner]
    for each in owners:
        if hasattr(each, name):
            return getattr(each, name)
        owners += type.__subclasses__(each) if inspect.isclass(each) else []
    raise AttributeError(name)


def resolve(root: ModuleType, path: str) -> Any:
    """What `path` names in `root`. Raises AttributeError if it names nothing."""
    value: Any = root
    for index, name in enumerate(parts := path.split(".")[1:], 1):
        try:
            value = _attribute(value, name)
        except AttributeError as missing:  # TensorFlow hides tensorflow.python and the like.
            try:
                value = importlib.import_module(".".join([root.__name__, *parts[:index]]))
            except ImportError:
                raise missing from None
    return value


def _module_names(module: ModuleType, path: str) -> set[str]:
    defined = [
        name
        for name, value in vars(module).items()
        if name.isupper() or getattr(value, "__module__", None) == module.__name__
    ]
    names = {*vars(module).get("__all__", defined)} - {"TYPE_CHECKING"}
    names |= {found.name for found in pkgutil.iter_modules(vars(module).get("__path__", []))}
    if module is tfcompat:
        names |= {*importlib.import_module("tfcompat._v1").__all__}
    elif module is tfcompat.raw_ops:
        names |= _ops.modules().keys() | registry.DEFINITIONS.keys()
    elif path.startswith(V1):  # It borrows what it lacks.
        with contextlib.suppress(AttributeError):
            names |= _module_names(resolve(tfcompat, without_v1(path)), without_v1(path))
    return names


def _members(cls: type) -> set[str]:
    ours = [base for base in cls.__mro__ if base.__module__.startswith("tfcompat")]
    return set() if hasattr(cls, "DESCRIPTOR") else {name for base in ours for name in vars(base)}


def _only_refuses(value: Any) -> bool:
    """Whether `value` takes anything, to say that it is not supported. That is no coverage."""
    names = value.__code__.co_names if inspect.isfunction(value) else ()
    return names == ("NotImplementedError",) and form(value) == UNKNOWN


def walk(value: Any = tfcompat, path: str = "tf") -> Iterator[tuple[str, Any]]:
    """Every public name from `path` down, with what it names."""
    yield path, value
    names: set[str] = set()
    if inspect.ismodule(value) and value.__name__.startswith("tfcompat"):
        names = _module_names(value, path)
    elif inspect.isclass(value):
        names = _members(value)
    for name in sorted(names):
        child = f"{path}.{name}"
        if name.startswith("_") or "_pb2" in name or {child, without_v1(child)} & _NOT_WALKED:
            continue
        if inspect.ismodule(value) and not hasattr(value, name):
            with contextlib.suppress(ModuleNotFoundError):  # Whatever has been imported so far.
                importlib.import_module(f"{value.__name__}.{name}")
        if hasattr(value, name) and not _only_refuses(getattr(value, name)):
            yield from walk(getattr(value, name), child)


def _default(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return _default(value.value)
    if type(value) is float and value.is_integer():
        return repr(int(value))
    if hasattr(value, "as_datatype_enum"):
        return f"tf.{value.name}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_default, value))}]"
    return repr(value) if type(value) in (type(None), bool, int, float, str, bytes) else "..."


def form(value: Any, *, method: bool = False, keywords_only: bool = False) -> str:
    """The names, kinds and defaults of a callable's parameters, or else what `value` is."""
    if inspect.ismodule(value):
        return "module"
    if hasattr(value, "DESCRIPTOR") or not (inspect.isclass(value) or inspect.isroutine(value)):
        return "value"
    function: Any = value
    if inspect.isclass(value):
        function = value.__new__ if value.__init__ is object.__init__ else value.__init__
    if inspect.ismethoddescriptor(function) and not callable(function):  # a cached property
        return "value"
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return UNKNOWN
    if parameters and (method or inspect.isclass(value) or parameters[0].name == "self"):
        parameters = parameters[parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL :]
    parts = ["*"] if keywords_only else []
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            parts.append("*args" if each.kind is each.VAR_POSITIONAL else "**kwargs")
        else:
            default = "" if each.default is each.empty else f"={_default(each.default)}"
            parts.append(each.name + default)
    return UNKNOWN if parts == ["*args", "**kwargs"] else f"({', '.join(parts)})"


def our_form(offered: dict[str, Any], path: str) -> str:
    parent, _, name = path.rpartition(".")
    owner = offered.get(parent)
    method = inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, name))
    return form(offered[path], method=method)


def agrees(ours: str, theirs: str) -> bool:
    """Whether we have TensorFlow's signature, with at most some optional keywords after it."""
    if theirs == UNKNOWN:  # It is written in C++, or takes anything.
        return True
    if not (ours.startswith("(") and theirs.startswith("(")):
        return ours == theirs.partition(" ")[0]
    got, wanted = ([part for part in each[1:-1].split(", ") if part] for each in (ours, theirs))
    extra = got[len(wanted) :]
    optional = all("=" in part or part.startswith("*") for part in extra)
    return got[: len(wanted)] == wanted and optional


def mismatches(snapshot: dict[str, Entry]) -> dict[str, str]:
    """The TensorFlow names whose signature here is not the recorded one, or that are gone."""
    offered, found = dict(walk()), {}
    for path in sorted(offered.keys() | snapshot.keys()):
        entry = snapshot.get(path) or snapshot.get(without_v1(path))
        if entry is None or entry.origin == "ours":
            continue
        ours = our_form(offered, path) if path in offered else "nothing"
        if not agrees(ours, entry.form) or ours == "nothing":
            found[path] = f"{path}: got {ours}, wanted {entry.form}"
    return {path: text for path, text in found.items() if not _repeats(path, found, snapshot)}


def _repeats(path: str, found: dict[str, str], snapshot: dict[str, Entry]) -> bool:
    return path not in snapshot and without_v1(path) in found
