"""get_variable and variable_scope: TensorFlow 1's way to name and share variables."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from tfcompat._api.random.initializers import default_initializer
from tfcompat._api.state.variables import Variable, VariableV1, refuse_options
from tfcompat._graph.context import building, state
from tfcompat._graph.graph import Graph, get_default_graph
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._graph.tracing import home_graph
from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape

AUTO_REUSE = "AUTO_REUSE"


@dataclasses.dataclass(eq=False)
class VariableScope:
    """A prefix for `get_variable`, and its defaults."""

    name: str = ""
    reuse: Any = False
    initializer: Any = None
    dtype: Any = dtypes.float32
    use_resource: bool | None = None
    original_name_scope: str = ""

    def reuse_variables(self) -> None:
        """Make `get_variable` find variables, rather than create them, until the block ends."""
        self.reuse = True


class _Scopes(threading.local):
    """One thread's variable scopes in one graph."""

    def __init__(self) -> None:
        self.current = VariableScope()
        self.opened: dict[str, set[str]] = {}
        """For each scope that is open, the names of those that have been opened inside it."""


_scopes: weakref.WeakKeyDictionary[Graph, _Scopes] = weakref.WeakKeyDictionary()
_stores: weakref.WeakKeyDictionary[Graph, weakref.WeakValueDictionary[str, Variable]]
_stores = weakref.WeakKeyDictionary()


def _home() -> Graph:
    """The default graph, or the one that it is a branch or a loop of."""
    return home_graph() or get_default_graph()


def _scopes_of_graph() -> _Scopes:
    return _scopes.setdefault(_home(), _Scopes())


def stored_variables() -> dict[str, Variable]:
    """Those that `get_variable` has made in the default graph, by name."""
    return dict(_stores.get(_home(), {}))


def get_variable_scope() -> VariableScope:
    """Return the innermost variable scope."""
    return _scopes_of_graph().current


@contextlib.contextmanager
def variable_scope(
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    values: Any = None,
    initializer: Any = None,
    regularizer: None = None,
    caching_device: None = None,
    partitioner: None = None,
    custom_getter: None = None,
    reuse: Any = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: None = None,
    auxiliary_name_scope: bool = True,
) -> Iterator[VariableScope]:
    """Prefix the names that `get_variable` gives, and say whether it reuses or creates."""
    refuse_options(
        regularizer=regularizer,
        caching_device=caching_device,
        partitioner=partitioner,
        custom_getter=custom_getter,
        constraint=constraint,
    )
    if name_or_scope is None and default_name is None:
        raise TypeError("If default_name is None then name_or_scope is required.")
    scopes = _scopes_of_graph()
    outer = scopes.current
    if isinstance(name_or_scope, VariableScope):
        base, name = name_or_scope, name_or_scope.name
        label = name.rpartition("/")[2]
    else:
        base, label = outer, name_or_scope or default_name or ""
        own, taken = label, scopes.opened.setdefault(outer.name, set())
        if name_or_scope is None:
            numbered = (f"{label}_{number}" for number in itertools.count(1))
            own = next(each for each in itertools.chain([label], numbered) if each not in taken)
        taken.add(own)
        name = "/".join(filter(None, [outer.name, own]))
    named = auxiliary_name_scope and label
    with name_scope_v1(label, values=values) if named else contextlib.nullcontext("") as prefix:
        scopes.current = VariableScope(
            name,
            reuse or base.reuse,
            base.initializer if initializer is None else initializer,
            dtype or base.dtype,
            base.use_resource if use_resource is None else use_resource,
            prefix if base is outer else base.original_name_scope,
        )
        try:
            yield scopes.current
        finally:
            scopes.current = outer
            if name != outer.name:  # When it is opened again, default names start afresh.
                scopes.opened.pop(name, None)


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: None = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: None = None,
    partitioner: None = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: None = None,
    constraint: None = None,
    synchronization: int = 0,
    aggregation: int = 0,
) -> Variable:
    """Create the variable `name` in the current variable scope, or return it if that reuses."""
    refuse_options(regularizer=regularizer, partitioner=partitioner, custom_getter=custom_getter)
    scope = get_variable_scope()
    name = f"{scope.name}/{name}" if scope.name else name
    graph = state.graph and _home()
    store: Any = _stores.setdefault(graph, weakref.WeakValueDictionary()) if graph else {}
    if name in store:
        found: Variable = store[name]
        if not scope.reuse:
            raise ValueError(f"Variable {name} already exists. Did you mean reuse=True?")
        found.shape.assert_is_compatible_with(shape)
        if dtype is not None and not dtypes.as_dtype(dtype).is_compatible_with(found.dtype):
            raise ValueError(f"Variable {name} has dtype {found.dtype.name}, not {dtype!r}.")
        return found
    if scope.reuse is True and state.graph:
        raise ValueError(f"Variable {name} does not exist. Did you mean reuse=AUTO_REUSE?")
    initializer = scope.initializer if initializer is None else initializer
    if initializer is None or callable(initializer):
        if not TensorShape(shape).is_fully_defined():
            raise ValueError(f"The shape of a new variable ({name}) must be fully defined.")
        make = (
            initializer() if isinstance(initializer, type) else initializer or default_initializer
        )
        dims, dtype = TensorShape(shape).as_list(), dtypes.as_dtype(dtype or scope.dtype)
        initializer = lambda: make(dims, dtype=dtype)  # noqa: E731
    elif shape is not None:
        raise ValueError("If initializer is a constant, do not specify shape.")
    with building(graph), name_scope_v1(""):
        variable = store[name] = VariableV1(
            *(initializer, trainable, collections, validate_shape, caching_device, name),
            dtype=dtype,
            constraint=constraint,
            use_resource=scope.use_resource if use_resource is None else use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
        )
    return variable
