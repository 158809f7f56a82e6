"""tf.compat.v1.wrap_function: a TensorFlow 1 graph as a function, and parts of it as others."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tfcompat._api.control.concrete import ConcreteFunction, captures_of
from tfcompat._graph import resources, tracing
from tfcompat._graph.function import Function
from tfcompat._graph.graph import Graph
from tfcompat._graph.operation import Operation
from tfcompat._values import nest
from tfcompat._values.specs import CompositeTensor, TensorSpec, components_of, spec_of


def _signature(names: Sequence[str]) -> inspect.Signature:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Signature([inspect.Parameter(name, kind) for name in names])


def _names(values: Sequence[Any]) -> list[str]:
    """An argument may be passed by its node's name, if that is a name in Python too."""
    names = [getattr(getattr(each, "op", None), "name", "") for each in values]
    usable = (name.isidentifier() and names.count(name) == 1 for name in names)
    return [
        name if ok else f"arg_{i}" for i, (name, ok) in enumerate(zip(names, usable, strict=True))
    ]


def pruned(graph: Graph, store: resources.Store, feeds: Any, fetches: Any, name: str) -> Any:
    """The function from `feeds` to `fetches`, nests of a graph's elements or their names."""

    def element(each: Any) -> Any:
        return each if isinstance(each, CompositeTensor) else graph.as_graph_element(each)

    given = list(map(element, nest.flatten(feeds)))
    if any(isinstance(each, Operation) for each in given):
        raise ValueError("Each of `feeds` must be a tensor, such as 'x:0', not an operation.")
    wanted = nest.map_structure(element, fetches)
    targets = [each for each in nest.flatten(wanted) if isinstance(each, Operation)]
    results = nest.map_structure(lambda x: None if isinstance(x, Operation) else x, wanted)
    inputs: list[Any] = [part for each in given for part in components_of(each)]
    outputs = [part for part in nest.flatten(results, expand_composites=True) if part is not None]
    function = Function(graph, name, inputs, outputs, targets, store=store)
    names = _names(given)
    specs = [
        spec_of(each)
        if isinstance(each, CompositeTensor)
        else TensorSpec(each.shape, each.dtype.base_dtype)
        for each in given
    ]
    arguments = dict(zip(names, specs, strict=True))
    return WrappedFunction(function, _signature(names), arguments, results, captures_of(function))


class WrappedFunction(ConcreteFunction):
    def prune(
        self, feeds: Any, fetches: Any, name: str | None = None, input_signature: None = None
    ) -> Any:
        """Return the function from `feeds` to `fetches`, which shares this one's variables."""
        if input_signature is not None:
            raise NotImplementedError("tfcompat's prune takes its signature from `feeds`.")
        assert self._function.store is not None
        return pruned(self.graph, self._function.store, feeds, fetches, name or "pruned")


def wrap_function(fn: Callable[..., Any], signature: Sequence[Any], name: str | None = None) -> Any:
    """Trace `fn` once, as TensorFlow 1 code: only the ops that its results need are run."""
    graph = tracing.FunctionGraph(name or "wrapped_function")
    graph.examples, graph.ordered = {}, False
    values = [nest.map_structure(graph.parameter, spec) for spec in signature]
    with graph.as_default():
        returned = fn(*values)
        results = nest.map_structure(tracing.as_result, returned)
    targets = [each for each in nest.flatten(returned) if isinstance(each, Operation)]
    outputs = [part for part in nest.flatten(results, expand_composites=True) if part is not None]
    function = Function(
        graph, graph.name, graph.parameters, outputs, targets, store=resources.Store()
    )
    names = _names(values)
    arguments = dict(zip(names, signature, strict=True))
    return WrappedFunction(function, _signature(names), arguments, results, captures_of(function))
