from types import SimpleNamespace

import pytest

from tfcompat import backends
from tfcompat.backends import _discovery, _kernels, _selection
from tfcompat.plugin import Backend, hookimpl


@pytest.fixture(autouse=True)
def fresh_selection(monkeypatch):
    monkeypatch.delenv("TFCOMPAT_BACKEND", raising=False)
    monkeypatch.setattr(_discovery, "_registered", {})
    monkeypatch.setattr(_kernels, "_in_use", dict(_kernels._in_use))
    monkeypatch.setattr(_selection, "_default", None)
    yield
    _selection._named.cache_clear()
    backends.set_threads(0)


@pytest.fixture
def register():
    """`register(name, **hooks)` makes a backend of those hook implementations."""

    def make(name, array_type=None, **hooks):
        describe = hookimpl(lambda: Backend(1, array_type=array_type))
        backends.register(name, SimpleNamespace(tfcompat_backend=describe, **hooks))

    return make
