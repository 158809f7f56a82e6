"""Resolves the hooks, once for each selected backend, into a table of plain functions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from tfcompat.backends import _discovery
from tfcompat.backends._discovery import Plugin
from tfcompat.plugin import Hooks, hookimpl

Kernel = Callable[..., Any]

_SPAN_FORMS = {
    "tfcompat_split_records": "tfcompat_find_records",
    "tfcompat_parse_examples": "tfcompat_parse_example_spans",
}

_threads = 0
_in_use: dict[str, Plugin] = {}


def get_threads() -> int:
    """Return the most threads that one call may use. 0 leaves the choice to the backend."""
    return _threads


def set_threads(count: int) -> None:
    """Let one call use at most `count` threads. 0 leaves the choice to the backend."""
    global _threads
    if not isinstance(count, int) or not 0 <= count < 2**31:
        raise ValueError(f"The number of threads must be an int from 0 up, not {count!r}.")
    _threads = count
    for plugin in list(_in_use.values()):
        _tell_threads(plugin)


def _tell_threads(plugin: Plugin) -> None:
    for hook in plugin.hooks.get("tfcompat_set_threads", ()):
        hook.function(*[_threads for _ in hook.argnames])


def _enlist(plugin: Plugin) -> Plugin:
    if plugin.name not in _in_use:
        _in_use[plugin.name] = plugin
        _tell_threads(plugin)
    return plugin


def _parameters(hook: str) -> tuple[str, ...]:
    code = getattr(Hooks, hook).__code__
    names: tuple[str, ...] = code.co_varnames[1 : code.co_argcount]
    return names


def _through_pluggy(hook: str, plugin: Plugin, fallback: Kernel) -> Kernel:
    # pluggy reads a hook's argument names from what it wraps.
    last = functools.wraps(getattr(Hooks(), hook))(lambda *args: fallback(*args))
    manager = _discovery.new_manager()
    manager.register(plugin.implementation, plugin.name)
    manager.register(SimpleNamespace(**{hook: hookimpl(last, trylast=True)}), "(fallback)")
    caller, names = getattr(manager.hook, hook), _parameters(hook)
    return lambda *args: caller(**dict(zip(names, args, strict=True)))


def _on_host(kernel: Kernel, array_type: type) -> Kernel:
    return lambda *args: kernel(*[np.asarray(a) if isinstance(a, array_type) else a for a in args])


def bind(hook: str, plugin: Plugin, fallback: Kernel) -> Kernel:
    """One function that asks `plugin`, and `fallback` for what it lacks or declines."""
    if plugin.backend.array_type is not None:
        fallback = _on_host(fallback, plugin.backend.array_type)
    if hook not in plugin.hooks:
        return fallback
    implementation, *more = plugin.hooks[hook]
    if more or implementation.wrapper or implementation.hookwrapper:
        return _through_pluggy(hook, plugin, fallback)
    function = implementation.function
    picks = [_parameters(hook).index(name) for name in implementation.argnames]

    def kernel(*args: Any) -> Any:
        result = function(*[args[index] for index in picks])
        return fallback(*args) if result is None else result

    return kernel


def _bundled_kernel(hook: str, names: tuple[str, ...]) -> Kernel:
    """The first of these backends' kernels. They take every argument, and never decline."""
    for name in names:
        found = _discovery.load_bundled(name)
        if isinstance(found, Plugin) and hook in found.hooks:
            return _enlist(found).hooks[hook][0].function
    raise _discovery.BackendError(f"No bundled backend has {hook}; reinstall tfcompat.")


class Kernels:
    """The kernels of one backend, and the bundled ones behind it.

    The hook `tfcompat_NAME` is the attribute `NAME`, and takes its arguments by position.
    """

    def __init__(self, plugin: Plugin) -> None:
        self.plugin = _enlist(plugin)
        # Spans must not lead records past a kernel that the backend does have.
        self.takes_spans = all(
            plain not in plugin.hooks or spanned in plugin.hooks
            for plain, spanned in _SPAN_FORMS.items()
        )
        self.is_engine = plugin.hooks.keys() >= _discovery.ENGINE_HOOKS

    def _resolve(self, hook: str) -> Kernel:
        if hook in _discovery.ENGINE_HOOKS:
            return bind(hook, self.plugin, lambda declined: None)
        if self.plugin.name == "numpy":
            return _bundled_kernel(hook, ("numpy",))
        host = _bundled_kernel(hook, ("c", "numpy"))
        return host if self.plugin.name == "c" else bind(hook, self.plugin, host)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Kernel: ...


def _add_kernel(hook: str) -> None:
    name = hook.removeprefix("tfcompat_")
    resolved = functools.cached_property(lambda self: self._resolve(hook))
    resolved.__set_name__(Kernels, name)
    setattr(Kernels, name, resolved)


for _hook in _discovery.KERNELS:
    _add_kernel(_hook)
