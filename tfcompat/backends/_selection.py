"""Which backend is in use: in this context, or else in this process."""

from __future__ import annotations

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator
from contextvars import ContextVar

from tfcompat.backends import _discovery
from tfcompat.backends._kernels import Kernels

_selected: ContextVar[Kernels | None] = ContextVar("tfcompat_backend", default=None)
_default: Kernels | None = None


@functools.cache
def _named(name: str) -> Kernels:
    return Kernels(_discovery.load(name))


@functools.cache
def host_backend() -> str:
    """The fastest bundled backend that runs on the CPU."""
    found = _discovery.load_bundled("c")
    if not isinstance(found, str):
        return "c"
    warnings.warn(
        f"tfcompat is using its slower numpy backend. {found} "
        "Set TFCOMPAT_BACKEND=numpy to silence this warning.",
        RuntimeWarning,
        stacklevel=2,
    )
    return "numpy"


def _choose_default() -> Kernels:
    global _default
    _default = _named(os.environ.get("TFCOMPAT_BACKEND", "").strip() or host_backend())
    return _default


def kernels() -> Kernels:
    """The kernels to call now."""
    return _selected.get() or _default or _choose_default()


def current() -> str:
    """Return the name of the backend in use."""
    return kernels().plugin.name


def set_default(name: str | None) -> None:
    """Select a backend for the whole process. None goes back to TFCOMPAT_BACKEND, or else "c"."""
    global _default
    _default = None if name is None else _named(name)


@contextlib.contextmanager
def use(name: str) -> Iterator[None]:
    """Select a backend in this thread or asyncio task, until the block ends."""
    token = _selected.set(_named(name))
    try:
        yield
    finally:
        _selected.reset(token)
