"""TensorFlow 1's functions that assign, list and initialize variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tfcompat._api.array import indexing
from tfcompat._api.control import checks
from tfcompat._api.state.variables import Variable, VariableV1
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant
from tfcompat._graph.context import building, state
from tfcompat._graph.graph import Graph, GraphKeys, get_default_graph
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import name_scope_v1


def assign(
    ref: Variable,
    value: Any,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """Give a variable a new value: without `validate_shape`, a reference variable any shape."""
    if validate_shape is False and not ref._is_resource:
        return apply("Assign", ref, value, validate_shape=False, use_locking=use_locking, name=name)
    return ref.assign(value, bool(use_locking), name)


def assign_add(
    ref: Variable, value: Any, use_locking: bool | None = None, name: str | None = None
) -> Any:
    """Add to a variable's value."""
    return ref.assign_add(value, bool(use_locking), name)


def assign_sub(
    ref: Variable, value: Any, use_locking: bool | None = None, name: str | None = None
) -> Any:
    """Subtract from a variable's value."""
    return ref.assign_sub(value, bool(use_locking), name)


def _scattering(op_type: str, locks: bool = False) -> Callable[..., Any]:
    def scatter(
        ref: Variable,
        indices: Any,
        updates: Any,
        use_locking: bool = locks,
        name: str | None = None,
    ) -> Any:
        """Change some rows or places of a variable. Updates never overlap, locked or not."""
        return ref._scatter(op_type, indices, updates, name)

    return scatter


scatter_update = _scattering("ScatterUpdate", locks=True)
scatter_nd_update = _scattering("ScatterNdUpdate", locks=True)
scatter_add, scatter_sub = map(_scattering, ("ScatterAdd", "ScatterSub"))
scatter_mul, scatter_div = map(_scattering, ("ScatterMul", "ScatterDiv"))
scatter_min, scatter_max = map(_scattering, ("ScatterMin", "ScatterMax"))
scatter_nd_add, scatter_nd_sub = map(_scattering, ("ScatterNdAdd", "ScatterNdSub"))


def is_variable_initialized(variable: Variable) -> Any:
    """Return whether it has a value, as a tensor."""
    return variable.is_initialized()


def report_uninitialized_variables(
    var_list: Iterable[Variable] | None = None, name: str = "report_uninitialized_variables"
) -> Any:
    """Return the names of those that have no value, by default among all of the graph's."""
    listed = global_variables() + local_variables() if var_list is None else list(var_list)
    with name_scope_v1(name):
        names = constant([each.name.rpartition(":")[0] for each in listed], "string")
        lacking = [~each.is_initialized() for each in listed]
        return indexing.boolean_mask(names, lacking) if listed else names


def global_variables(scope: str | None = None) -> list[Variable]:
    """Return the default graph's variables: those that a checkpoint holds."""
    return get_default_graph().get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Variable]:
    """Return the default graph's variables that are not saved."""
    return get_default_graph().get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Variable]:
    """Return the default graph's variables that are marked trainable."""
    return get_default_graph().get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def get_global_step(graph: Graph | None = None) -> Variable | None:
    """Return the variable that numbers a graph's checkpoints, if it has one."""
    steps = (graph or get_default_graph()).get_collection(GraphKeys.GLOBAL_STEP)
    return steps[0] if steps else None


def get_or_create_global_step(graph: Graph | None = None) -> Variable:
    """The same, but add it to the graph if need be, as an int64 that starts at 0."""
    if (step := get_global_step(graph)) is not None:
        return step
    with building(graph or state.graph), name_scope_v1(""):
        step = VariableV1(0, trainable=False, name="global_step", dtype="int64")
    (graph or get_default_graph()).add_to_collection(GraphKeys.GLOBAL_STEP, step)
    return step


def variables_initializer(var_list: Iterable[Variable], name: str = "init") -> Operation | None:
    """Return an op that gives variables their initial values."""
    return checks.group([variable.initializer for variable in var_list], name=name)


def global_variables_initializer() -> Operation | None:
    """Return an op that gives all global variables their initial values."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation | None:
    """Return an op that gives all local variables their initial values."""
    return variables_initializer(local_variables())


def tables_initializer(name: str = "init_all_tables") -> Operation | None:
    """Return an op that runs the default graph's table initializers."""
    return checks.group(get_default_graph().get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)
