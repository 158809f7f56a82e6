"""Finds backends by name, loads them, and checks them against the contract."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import NamedTuple

import pluggy

from tfcompat.plugin import CONTRACT_VERSION, Backend, Hooks

# These have entry points too. Knowing them spares start-up a scan of every distribution.
BUNDLED = {name: f"tfcompat_{name}" for name in ("c", "numpy", "device", "onnx")}
ENGINE_HOOKS = frozenset({"tfcompat_takes_node", "tfcompat_compile_region"})
KERNELS = frozenset(name for name in vars(Hooks) if name.startswith("tfcompat_")) - {
    "tfcompat_backend",
    "tfcompat_set_threads",
}

_registered: dict[str, object] = {}


class BackendError(ValueError):
    """The backend that was asked for is unknown, or cannot run here."""


class Plugin(NamedTuple):
    """A backend that loaded, and keeps the contract."""

    name: str
    backend: Backend
    implementation: object
    hooks: dict[str, list[pluggy.HookImpl]]


class Candidate(NamedTuple):
    """A claim to a backend's name."""

    name: str
    distribution: str
    load: Callable[[], object]
    problem: str | None = None


class BackendInfo(NamedTuple):
    """What is known of one installed backend."""

    name: str
    distribution: str
    """The name and version of the distribution that provides it."""
    summary: str
    kernels: tuple[str, ...]
    """The hooks that it implements itself."""
    problem: str | None
    """Why it is unavailable, or None."""


def new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("tfcompat")
    manager.add_hookspecs(Hooks)
    return manager


def _check(name: str, implementation: object) -> Plugin:
    manager = new_manager()
    manager.register(implementation, name)
    backend = manager.hook.tfcompat_backend()
    if not isinstance(backend, Backend):
        raise TypeError("it has no tfcompat_backend hook that returns a tfcompat.plugin.Backend")
    if backend.contract != CONTRACT_VERSION:
        raise TypeError(
            f"it was written for plugin contract {backend.contract}, and this tfcompat has "
            f"contract {CONTRACT_VERSION}; upgrade the older of the two"
        )
    manager.check_pending()
    callers = manager.get_hookcallers(implementation) or []
    hooks = {caller.name: caller.get_hookimpls() for caller in callers if caller.has_spec()}
    return Plugin(name, backend, implementation, hooks)


def _bundled(name: str, distribution: str = "tfcompat") -> Candidate:
    return Candidate(name, distribution, lambda: importlib.import_module(BUNDLED[name]))


def _in_process(name: str) -> Candidate:
    return Candidate(name, "(registered in this process)", lambda: _registered[name])


def _scan() -> list[Candidate]:
    from importlib import metadata

    found = {name: _bundled(name) for name in BUNDLED}
    found.update({name: _in_process(name) for name in _registered})
    rivals: dict[str, list[Candidate]] = {}
    for point in metadata.entry_points(group="tfcompat"):
        distribution = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
        if BUNDLED.get(point.name) == point.value:
            found[point.name] = _bundled(point.name, distribution)
        else:
            rivals.setdefault(point.name, []).append(
                Candidate(point.name, distribution, point.load)
            )
    candidates = list(found.values())
    for name, claims in sorted(rivals.items()):
        owners = [claim.distribution for claim in claims]
        if name in found:
            owners.insert(0, found[name].distribution)
        problem = f"its name is taken twice, by {' and '.join(owners)}; uninstall one of them"
        candidates += [c._replace(problem=problem if len(owners) > 1 else None) for c in claims]
    return candidates


def _try(candidate: Candidate) -> Plugin | str:
    """The loaded plugin, or the reason why there is none."""
    if candidate.problem:
        return candidate.problem
    try:
        return _check(candidate.name, candidate.load())
    except (Exception, SystemExit) as error:  # One broken plugin must not take the others down.
        return f"{type(error).__name__}: {error}"


@functools.cache
def load_bundled(name: str) -> Plugin | str:
    """The bundled backend `name`, or the reason why it is unavailable."""
    return _try(_bundled(name))


def load(name: str) -> Plugin:
    """The backend `name`. Raises BackendError rather than return another."""
    if name in BUNDLED:
        found: Plugin | str | None = load_bundled(name)
    elif name in _registered:
        found = _try(_in_process(name))
    else:
        found = next((_try(c) for c in _scan() if c.name == name), None)
    if isinstance(found, Plugin):
        return found
    others = ", ".join(sorted({c.name for c in _scan() if not c.problem} - {name}))
    if found is None:
        raise BackendError(
            f"Unknown backend {name!r}; installed: {others}. "
            "Select one of these, or install the package that provides it."
        )
    raise BackendError(
        f"The backend {name!r} is unavailable: {found.rstrip('.')}. Also installed: {others}."
    )


def installed() -> list[BackendInfo]:
    """Load every installed backend, and describe each, those that fail included."""
    result = []
    for candidate in _scan():
        found = _try(candidate)
        if isinstance(found, str):
            result.append(BackendInfo(candidate.name, candidate.distribution, "", (), found))
        else:
            kernels = tuple(sorted(found.hooks.keys() & KERNELS))
            summary = found.backend.summary
            result.append(BackendInfo(found.name, candidate.distribution, summary, kernels, None))
    return result


def register(name: str, implementation: object) -> None:
    """Make an object with `@hookimpl` functions selectable as `name`, without installing it."""
    if any(candidate.name == name for candidate in _scan()):
        raise BackendError(f"The backend name {name!r} is taken; choose another.")
    found = _try(Candidate(name, "", lambda: implementation))
    if isinstance(found, str):
        raise BackendError(f"The backend {name!r} cannot be registered: {found}")
    _registered[name] = implementation
