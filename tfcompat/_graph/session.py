"""Session: runs a graph with feeds, and holds the values of its variables."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._graph import executor, lowering, resources
from tfcompat._graph.context import state
from tfcompat._graph.function import Function
from tfcompat._graph.graph import Graph, get_default_graph
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.running import Runner
from tfcompat._values import arrays, conversion, dtypes, nest
from tfcompat._values.specs import CompositeTensor
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array

_MOST_PLANS = 64


def _feed_array(tensor: SymbolicTensor, value: Any) -> Array:
    dtype = tensor.dtype.base_dtype
    if isinstance(value, Tensor):
        if not (isinstance(value, EagerTensor) and dtype is value.dtype is dtypes.variant):
            raise TypeError(
                f"The value fed for {tensor.name} cannot be a tf.Tensor. Feed a Python scalar, a "
                "string, a list or a NumPy array."
            )
        return value._array
    if isinstance(value, int) and dtype.is_integer and not dtype.min <= value <= dtype.max:
        raise TypeError(f"The value {value} fed for {tensor.name} does not fit {dtype.name}.")
    array = conversion.feed_array(value, dtype)
    if not tensor.shape.is_compatible_with(array.shape):
        raise ValueError(
            f"Cannot feed value of shape {array.shape} for Tensor {tensor.name}, which has shape "
            f"{tensor.shape}"
        )
    return arrays.aligned(array)


def _export(element: Any, values: Iterator[Array]) -> Any:
    if isinstance(element, Operation):
        return None
    value = next(values)
    if element.dtype is dtypes.variant:
        return EagerTensor(value, dtypes.variant)
    if element.dtype.is_quantized:
        value = value.view(element.dtype.as_numpy_dtype)
    return arrays.export(value)


class Session:
    """Runs the ops of a graph that tfcompat implements, in this process.

    `config` is accepted because its settings tune TensorFlow's runtime and change no result.
    """

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        if target:
            raise NotImplementedError(f"tfcompat runs graphs in this process, not on {target!r}.")
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"`graph` must be a tf.Graph, not {type(graph).__name__}.")
        if config is not None and type(config).__name__ != "ConfigProto":
            raise TypeError(f"`config` must be a ConfigProto, not {type(config).__name__}.")
        self._graph = graph or get_default_graph()
        self._store = resources.Store()
        self._cells: executor.Cells = {}
        self._plans: dict[tuple[tuple[int, ...], tuple[int, ...]], Runner] = {}
        self._closed = False
        self._blocks = contextlib.ExitStack()

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def graph_def(self) -> _protos.GraphDef:
        return self._graph.as_graph_def(add_shapes=False)

    def _feeds(self, feed_dict: Mapping[Any, Any]) -> Iterator[tuple[SymbolicTensor, Array]]:
        for key, value in feed_dict.items():
            if isinstance(key, CompositeTensor):
                yield from self._feeds(
                    dict(zip(key._components, key._split_feed(value), strict=True))
                )
            elif isinstance(key, tuple):
                yield from self._feeds(dict(zip(key, value, strict=True)))
            else:
                try:
                    tensor = self._graph.as_graph_element(key, allow_operation=False)
                except (KeyError, TypeError, ValueError) as error:
                    message = f"Cannot interpret feed_dict key as Tensor: {error.args[0]}"
                    raise TypeError(message) from None
                yield tensor, _feed_array(tensor, value)

    def _fetch(self, fetch: Any) -> list[Any]:
        if isinstance(fetch, CompositeTensor):
            return [self._graph.as_graph_element(part) for part in fetch._components]
        try:
            return [self._graph.as_graph_element(fetch)]
        except TypeError:
            raise TypeError(
                f"Cannot fetch {fetch!r}: expected a graph's tensor or operation, or its name."
            ) from None
        except (KeyError, ValueError) as error:
            raise ValueError(f"Cannot fetch {fetch!r}: {error.args[0]}") from None

    def run(
        self, fetches: Any, feed_dict: Any = None, options: None = None, run_metadata: None = None
    ) -> Any:
        """Compute `fetches`, any nest of tensors, operations and names, and return them likewise.

        A tensor gives NumPy values of the caller's own, and an operation None.
        """
        if options is not None or run_metadata is not None:
            raise NotImplementedError("tfcompat's Session.run takes no options or run_metadata.")
        if self._closed:
            raise RuntimeError("Attempted to use a closed Session.")
        if not self._graph.version:
            raise RuntimeError(
                "The Session graph is empty. Build ops inside `with tf.Graph().as_default():`, or "
                "call tf.compat.v1.disable_eager_execution() first."
            )
        leaves = nest.flatten(fetches)
        groups = [self._fetch(leaf) for leaf in leaves]
        elements = [element for each in groups for element in each]
        feeds = dict(self._feeds(feed_dict or {}))
        key = tuple(map(id, feeds)), tuple(map(id, elements))
        plan = self._plans.get(key)
        if plan is None:
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            outputs = [each for each in elements if not isinstance(each, Operation)]
            targets = [each for each in elements if isinstance(each, Operation)]
            function = Function(self._graph, "run", list(feeds), outputs, targets)
            plan = Runner(lowering.lower(function, store=self._store), self._cells)
            self._plans[key] = plan
        values = iter(map(np.asarray, plan(*feeds.values())))
        results = []
        for leaf, each in zip(leaves, groups, strict=True):
            parts = [_export(element, values) for element in each]
            composite = isinstance(leaf, CompositeTensor)
            results.append(leaf._type_spec._from_arrays(parts) if composite else parts[0])
        return nest.pack_sequence_as(fetches, results)

    def make_callable(
        self, fetches: Any, feed_list: list[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """Return a function that runs `fetches`, with its arguments fed for `feed_list`."""
        if accept_options:
            raise NotImplementedError("tfcompat's Session.run takes no options or run_metadata.")
        return lambda *values: self.run(fetches, dict(zip(feed_list or (), values, strict=True)))

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Session]:
        """Make this the session of `Tensor.eval` and `Operation.run`."""
        outer, state.session = state.session, self
        try:
            yield self
        finally:
            state.session = outer

    def close(self) -> None:
        """Free the values of the variables."""
        self._closed = True
        self._store.clear()
        self._cells.clear()
        self._plans.clear()

    def __enter__(self) -> Session:
        self._blocks.enter_context(self._graph.as_default())
        return self._blocks.enter_context(self.as_default())

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._blocks.close()


class InteractiveSession(Session):
    """A session that is the default one until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        if graph is not None:
            self._blocks.enter_context(graph.as_default())
        self._blocks.enter_context(self.as_default())

    def close(self) -> None:
        super().close()
        self._blocks.close()
