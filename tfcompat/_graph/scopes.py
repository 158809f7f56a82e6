"""The `with` blocks that name, order and place ops, in a graph or eagerly."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from tfcompat._graph.context import state
from tfcompat._graph.graph import canonical_device, get_default_graph
from tfcompat.backends import _discovery, _selection

_places_softly = True


@contextlib.contextmanager
def name_scope_v1(
    name: str | None, default_name: str | None = None, values: Iterable[Any] | None = None
) -> Iterator[str]:
    """Prefix the names of new ops with `name`, or else `default_name`, in the graph of `values`."""
    name = default_name if name is None else name
    graph = state.graph
    if graph is None:
        outer = state.eager_scope
        state.eager_scope = (name if name.endswith("/") else f"{outer}{name}/") if name else ""
        try:
            yield state.eager_scope
        finally:
            state.eager_scope = outer
        return
    if not graph.building_function:
        graph = next((value.graph for value in values or () if hasattr(value, "graph")), graph)
    with graph.as_default(), graph.name_scope(name) as scope:
        yield scope


def name_scope(name: str) -> contextlib.AbstractContextManager[str]:
    """Prefix the names of new ops with `name`."""
    if not isinstance(name, str):
        raise ValueError(f"The name of a name_scope must be a string, not {name!r}.")
    return name_scope_v1(name)


def control_dependencies(
    control_inputs: Iterable[Any] | None,
) -> contextlib.AbstractContextManager[None]:
    """Make new ops run after `control_inputs`. Eager ops have run already."""
    if state.graph is None:
        return contextlib.nullcontext()
    return get_default_graph().control_dependencies(control_inputs)


def set_soft_device_placement(enabled: bool) -> None:
    """Choose whether "/GPU:0" means the CPU when there is no device backend, or is an error."""
    global _places_softly
    _places_softly = enabled


def get_soft_device_placement() -> bool:
    """Return what `set_soft_device_placement` was last given; at first, True."""
    return _places_softly


def device_v1(device_name_or_function: str | None) -> contextlib.AbstractContextManager[None]:
    """`tf.device`, with TensorFlow 1's name for its argument."""
    if callable(device_name_or_function):
        raise NotImplementedError("tfcompat has no device functions; give a name such as /CPU:0.")
    return device(device_name_or_function)


def device(device_name: str | None) -> contextlib.AbstractContextManager[None]:
    """Run eager ops on "/CPU:0", or on "/GPU:0", which selects the device backend.

    In a graph, the name is recorded in new ops.
    """
    if state.graph is not None:
        return get_default_graph().device(device_name)
    kind, _, index = canonical_device(device_name or "").partition("device:")[2].partition(":")
    problem = _discovery.load_bundled("device") if kind == "GPU" and _places_softly else None
    if isinstance(problem, str):
        message = f"As in TensorFlow without a GPU, {device_name} runs on the CPU. {problem}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        return contextlib.nullcontext()
    if kind not in ("", "CPU", "GPU") or index not in ("", "0", "*"):
        raise NotImplementedError(f"tfcompat has the devices /CPU:0 and /GPU:0, not {device_name}.")
    if kind == "GPU":
        return _selection.use("device")
    if kind == "CPU" and _selection.kernels().plugin.backend.array_type is not None:
        return _selection.use(_selection.host_backend())
    return contextlib.nullcontext()


def get_current_name_scope() -> str:
    """Return the prefix that `name_scope` blocks have set, without its last slash."""
    return (state.eager_scope if state.graph is None else state.graph.get_name_scope()).rstrip("/")
