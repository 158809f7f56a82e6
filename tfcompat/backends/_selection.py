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
_default_is_chosen = False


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
    global _default, _default_is_chosen
    name = os.environ.get("TFCOMPAT_BACKEND", "").strip()
    _default, _default_is_chosen = _named(name or host_backend()), bool(name)
    return _default


def kernels() -> Kernels:
    """The kernels to call now."""
    return _selected.get() or _default or _choose_default()


def is_chosen() -> bool:
    """Whether the user has selected the backend in use."""
    return kernels() is _selected.get() or _default_is_chosen


def engine(for_model: bool) -> Kernels | None:
    """The backend to offer regions to: the selected one, or else for a model onnx, if it loads."""
    if is_chosen():
        return kernels() if kernels().is_engine else None
    usable = for_model and not isinstance(_discovery.load_bundled("onnx"), str)
    return _named("onnx") if usable else None


def current() -> str:
    """Return the name of the backend in use."""
    return kernels().plugin.name


def set_default(name: str | None) -> None:
    """Select a backend for the whole process. None goes back to TFCOMPAT_BACKEND, or else "c"."""
    global _default, _default_is_chosen
    _default, _default_is_chosen = None if name is None else _named(name), name is not None


@contextlib.contextmanager
def use(name: str) -> Iterator[None]:
    """Select a backend in this thread or asyncio task, until the block ends."""
    token = _selected.set(_named(name))
    try:
        yield
    finally:
        _selected.reset(token)


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
