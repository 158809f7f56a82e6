"""Runs each case on the backend that TFCOMPAT_BACKEND names, or else on every available one.

A case gets a kernel from the `kernel` fixture. The report files it under the first kernel that
it asks for, or its `operation` mark, and under its `element` or `dtype` parameter.
"""

import functools
import os

import pytest

from tfcompat import backends
from tfcompat.backends import _discovery, _selection
from tfcompat.backends._kernels import Kernels
from tfcompat_conformance._witness import Witness

NOT_PROVIDED = "not provided"
_WITNESSES = pytest.StashKey[dict]()
_ENOUGH = pytest.StashKey[object]()
_load = functools.cache(_discovery.load)


@functools.cache
def _backend_names():
    if chosen := os.environ.get("TFCOMPAT_BACKEND", "").strip():
        return [chosen]
    return [info.name for info in backends.installed() if info.problem is None]


def pytest_configure(config):
    config.addinivalue_line("markers", "operation(name): the row of the report for this case")
    config.addinivalue_line("markers", "core: a case that uses no backend; added automatically")
    config.addinivalue_line("markers", "slow: takes seconds, and is the same on every Python")


def pytest_itemcollected(item):
    if "backend" not in item.fixturenames:
        item.add_marker("core")
    if mark := item.get_closest_marker("operation"):
        item.user_properties.append(("operation", mark.args[0]))


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", _backend_names())


@pytest.fixture
def kernel(request, backend):
    """`kernel("tfcompat_NAME")` is the backend's own kernel, with positional arguments.

    The case is skipped as not provided unless the backend itself answers each kernel asked for.
    """
    node = request.node
    witnesses = node.stash[_WITNESSES] = {}
    parameters = node.callspec.params
    dtype = parameters.get("element", parameters.get("dtype"))
    node.user_properties.append(("backend", backend))
    if dtype is not None:
        node.user_properties.append(("dtype", getattr(dtype, "name", str(dtype))))

    def get(hook):
        if "operation" not in dict(node.user_properties):
            node.user_properties.append(("operation", hook.removeprefix("tfcompat_")))
        if hook not in _discovery.KERNELS:
            raise LookupError(f"The plugin contract has no kernel {hook}.")
        if hook not in _load(backend).hooks:
            pytest.skip(NOT_PROVIDED)
        return witnesses.setdefault(hook, Witness(_load(backend), hook))

    return get


@pytest.fixture
def select(kernel, backend):
    """`select("tfcompat_NAME", ...)` runs the public API on the backend, watching those kernels."""
    kernels = Kernels(_load(backend))

    def watch(*hooks):
        for hook in hooks:
            setattr(kernels, hook.removeprefix("tfcompat_"), kernel(hook))

    token = _selection._selected.set(kernels)
    yield watch
    _selection._selected.reset(token)


@pytest.fixture
def select_all(request, select, backend):
    """Runs the public API on the backend, which provides the case if it answers any call.

    The ops' own kernels count as the numpy backend's.
    """
    _selection.kernels().is_engine = False  # test_engines.py runs the same cases on those.
    if backend != "numpy":
        hooks = (_discovery.KERNELS - _discovery.ENGINE_HOOKS) & _load(backend).hooks.keys()
        if not hooks:
            pytest.skip(NOT_PROVIDED)
        select(*hooks)
        request.node.stash[_ENOUGH] = any


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    enough = item.stash.get(_ENOUGH, all)
    if not enough(witness.answered for witness in item.stash.get(_WITNESSES, {}).values()):
        pytest.skip(NOT_PROVIDED)
