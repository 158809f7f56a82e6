"""Resolves the hooks, once for each selected backend, into a table of plain functions."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from tfcompat.backends import _discovery
from tfcompat.backends._discovery import Plugin
from tfcompat.plugin import Hooks

Kernel = Callable[..., Any]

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
    if hook := plugin.hooks.get("tfcompat_set_threads"):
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


def _through_pluggy(hook: str, plugins: list[Plugin]) -> Kernel:
    manager = _discovery.new_manager()
    for plugin in reversed(plugins):  # The last to register is called first.
        manager.register(plugin.implementation, plugin.name)
    caller, names = getattr(manager.hook, hook), _parameters(hook)
    return lambda *args: caller(**dict(zip(names, args, strict=True)))


def _resolve(hook: str, plugins: Iterator[Plugin]) -> Kernel:
    """One function that asks each of `plugins` in turn, until one does not decline."""
    plugin = next(plugin for plugin in plugins if hook in plugin.hooks)
    implementation = plugin.hooks[hook]
    if implementation.wrapper or implementation.hookwrapper:
        return _through_pluggy(hook, [plugin, *plugins])
    function = implementation.function
    if plugin.name in ("c", "numpy"):  # These take every argument, and never decline.
        return function
    picks = [_parameters(hook).index(name) for name in implementation.argnames]
    fallback = _resolve(hook, plugins)

    def kernel(*args: Any) -> Any:
        result = function(*[args[index] for index in picks])
        return fallback(*args) if result is None else result

    return kernel


class Kernels:
    """The kernels of one backend, and the bundled ones behind it.

    The hook `tfcompat_NAME` is the attribute `NAME`, and takes its arguments by position.
    """

    def __init__(self, plugin: Plugin) -> None:
        self.plugin = _enlist(plugin)

    def _plugins(self) -> Iterator[Plugin]:
        yield self.plugin
        for name in {"numpy": (), "c": ("numpy",)}.get(self.plugin.name, ("c", "numpy")):
            found = _discovery.load_bundled(name)
            if isinstance(found, Plugin):
                yield _enlist(found)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Kernel: ...


def _add_kernel(hook: str) -> None:
    name = hook.removeprefix("tfcompat_")
    resolved = functools.cached_property(lambda self: _resolve(hook, self._plugins()))
    resolved.__set_name__(Kernels, name)
    setattr(Kernels, name, resolved)


for _hook in vars(Hooks):
    if _hook.startswith("tfcompat_") and _hook not in _discovery.NOT_KERNELS:
        _add_kernel(_hook)
