"""ConcreteFunction: a graph with a Python signature, whether it was traced or loaded."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfcompat import _protos
from tfcompat._graph import executor, lowering, tracing
from tfcompat._graph.apply import eager_value, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.function import Function
from tfcompat._graph.graph import Graph
from tfcompat._graph.program import Program
from tfcompat._graph.running import Runner
from tfcompat._values import arrays, nest
from tfcompat._values.specs import (
    CompositeTensor,
    TensorSpec,
    TypeSpec,
    assemble,
    components_of,
    spec_of,
)
from tfcompat._values.tensor import DeviceTensor, EagerTensor, Tensor, TensorLike, wrap


def literal_key(value: Any) -> Any:
    """What tells one Python argument from another."""
    if isinstance(value, float):
        return float, value.hex()
    if isinstance(value, TypeSpec) or hasattr(value, "_read"):
        return type(value), id(value)
    try:
        hash(value)
    except TypeError:
        return type(value), id(value)
    return type(value), value


def _value(tensor: Tensor) -> Any:
    return tensor._resident if isinstance(tensor, DeviceTensor) else eager_value(tensor)


def _fitted(spec: TypeSpec, value: Any) -> list[Tensor]:
    if not isinstance(value, CompositeTensor | EagerTensor):
        try:
            value = convert_to_tensor(value, spec.dtype)
        except (TypeError, ValueError) as error:
            raise TypeError(f"expected {spec}: {error}") from None
    if not spec.is_compatible_with(value):
        raise TypeError(f"expected {spec}, but got {spec_of(value)}")
    return components_of(value)


def fit(specs: Any, value: Any) -> list[Tensor]:
    """The dense tensors of `value`, which must be as the nest of specs and Python values says."""
    if isinstance(specs, TypeSpec):
        return _fitted(specs, value)
    wanted, given = nest._children(specs, False), nest._children(value, False)
    if wanted is None:
        if literal_key(specs) != literal_key(value):
            raise TypeError(f"it was traced with {specs!r}, but got {value!r}")
        return []
    keys = [sorted(each) if isinstance(each, Mapping) else None for each in (specs, value)]
    if given is None or len(given) != len(wanted) or keys[0] != keys[1]:
        raise TypeError(f"expected a structure like {specs}, but got {value!r}")
    return [part for pair in zip(wanted, given, strict=True) for part in fit(*pair)]


class ConcreteFunction:
    """One trace of a function.

    `arguments` has, by parameter, the nest of specs and Python values that it was traced for, and
    `results` a tensor, composite, spec or None for each result. Each of `captured` gives what is
    passed for one of the function's captures.
    """

    def __init__(
        self,
        function: Function,
        signature: inspect.Signature,
        arguments: Mapping[str, Any],
        results: Any,
        captured: Sequence[Callable[[], Tensor]] = (),
    ) -> None:
        self._function, self._signature, self._arguments = function, signature, dict(arguments)
        self._captured = list(captured)
        self.structured_outputs = results
        self._leaves = [
            each if each is None or isinstance(each, TypeSpec) else spec_of(each)
            for each in nest.flatten(results)
        ]
        self._types = [tensor.dtype.base_dtype for tensor in function.outputs]
        self._is_single = not nest.is_nested(results) and isinstance(self._leaves[0], TensorSpec)
        self._cells: executor.Cells = {}
        self._seedings = state.seedings

    @property
    def graph(self) -> Graph:
        return self._function.graph

    @property
    def name(self) -> bytes:
        return self._function.name.encode()

    @property
    def function_def(self) -> _protos.FunctionDef:
        return self._function.definition

    @property
    def inputs(self) -> list[Any]:
        return self._function.inputs

    @property
    def outputs(self) -> list[Any]:
        return list(self._function.outputs)

    @property
    def captured_inputs(self) -> list[Tensor]:
        with tracing.init_scope():
            return [each() for each in self._captured]

    @property
    def variables(self) -> tuple[Any, ...]:
        return getattr(self.graph, "variables", ())

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(each for each in self.variables if each.trainable)

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        bound = inspect.BoundArguments(self._signature, self._arguments)
        return bound.args, bound.kwargs

    def _described(self, describe: Callable[[Any], Any]) -> Any:
        leaves = [each and describe(each) for each in self._leaves]
        return nest.pack_sequence_as(self.structured_outputs, leaves)

    @property
    def output_dtypes(self) -> Any:
        return self._described(lambda spec: spec.dtype)

    @property
    def output_shapes(self) -> Any:
        return self._described(lambda spec: spec.shape)

    def _lowered(self) -> Program:
        captured = [eager_value(each()) for each in self._captured]
        return lowering.lower(self._function, captured=captured)

    @functools.cached_property
    def _runner(self) -> Runner:
        return Runner(self._lowered(), self._cells)

    def _in_graph(self, parts: list[Tensor]) -> Any:
        getattr(tracing.home_graph(), "_variables", {}).update((id(v), v) for v in self.variables)
        op = tracing.call_op(
            "StatefulPartitionedCall" if self._function.stateful else "PartitionedCall",
            [*parts, *(each() for each in self._captured)],
            Tout=self._types,
            f=self._function,
        )
        return self._packed(op.outputs) if op.outputs or op.graph.building_function else op

    @functools.cached_property
    def _places(self) -> dict[str, int] | None:
        """Where each result is, if they are a plain dict of tensors, as a signature's are."""
        outputs = self.structured_outputs
        if type(outputs) is not dict or any(map(nest.is_nested, outputs.values())):
            return None
        is_dense = all(isinstance(leaf, TensorSpec) for leaf in self._leaves)
        return nest.pack_sequence_as(outputs, [*range(len(outputs))]) if is_dense else None

    def _packed(self, parts: Sequence[Tensor]) -> Any:
        if (places := self._places) is not None:
            return {key: parts[place] for key, place in places.items()}
        values = iter(assemble([spec for spec in self._leaves if spec], parts))
        return self._described(lambda _: next(values))

    def _call_flat(self, parts: list[Any]) -> Any:
        """Call it on the dense tensors of its arguments."""
        if state.graph is not None:
            return self._in_graph(parts)
        if state.called is not None:
            state.called[self._function] = None
        given = [arrays.aligned(x._array) if type(x) is EagerTensor else _value(x) for x in parts]
        if self._seedings != state.seedings:
            self._seedings = state.seedings
            for cell in list(self._cells.values()):
                cell.value = None
        results = self._runner(*given)
        if self._is_single:
            return wrap(results[0], self._types[0])
        return self._packed(list(map(wrap, results, self._types)))

    def _parts(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        """Raises TypeError unless the arguments fit. Python values may be left out."""
        given = self._signature.bind_partial(*args, **kwargs).arguments
        parts = []
        for name, specs in self._arguments.items():
            try:
                if name in given:
                    parts += fit(specs, given[name])
                elif any(isinstance(leaf, TypeSpec) for leaf in nest.flatten(specs)):
                    if (default := self._signature.parameters[name].default) is inspect._empty:
                        raise TypeError("it is missing")
                    parts += fit(specs, default)
            except TypeError as error:
                raise TypeError(f"The argument {name!r} does not fit: {error}") from None
        return parts

    def _flat_parts(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor] | None:
        """A trace also takes just its dense tensors, in order or by the names of its inputs."""
        inputs = self._function.parameters
        names = [tensor.op.name for tensor in inputs[len(args) :]]
        if not self.graph.building_function or len(args) > len(inputs) or kwargs.keys() != {*names}:
            return None
        given = [*args, *map(kwargs.get, names)]
        if not all(isinstance(each, Tensor | TensorLike) for each in given):
            return None
        parts = list(map(convert_to_tensor, given))
        for part, wanted in zip(parts, inputs, strict=True):
            if part.dtype is not wanted.dtype:
                found = f"{wanted.dtype.name}, not {part.dtype.name}"
                raise invalid(f"The input {wanted.op.name!r} must be {found}, in\n{self}")
        return parts

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            parts = self._parts(args, kwargs)
        except TypeError as error:
            if (flat := self._flat_parts(args, kwargs)) is None:
                raise TypeError(f"{error}. The function is\n{self}") from None
            parts = flat
        return self._call_flat(parts)

    def pretty_printed_signature(self, verbose: bool = True) -> str:
        def shown(leaf: Any) -> Any:
            return TensorSpec(leaf.shape, leaf.dtype) if isinstance(leaf, TensorSpec) else leaf

        kinds = {name: each.kind.name for name, each in self._signature.parameters.items()}
        specs = {name: nest.map_structure(shown, each) for name, each in self._arguments.items()}
        outputs = self._described(shown)
        if not verbose:
            return f"({', '.join(f'{name}: {each}' for name, each in specs.items())}) -> {outputs}"
        inputs = (f"\n  {name} ({kinds[name]}): {each}" for name, each in specs.items())
        return f"Input Parameters:{''.join(inputs)}\nOutput Type:\n  {outputs}"

    def __str__(self) -> str:
        return f"ConcreteFunction {self.pretty_printed_signature()}"

    def __repr__(self) -> str:
        return f"<ConcreteFunction {self.pretty_printed_signature(verbose=False)}>"


def captures_of(function: Function) -> list[Callable[[], Tensor]]:
    """Make the eager resources that a trace uses captures of it. Returns what gives them all."""
    captured: list[Any] = [functools.partial(convert_to_tensor, x) for x in function.captures]
    for handle, stand_in in getattr(function.graph, "handles", {}).values():
        function.captures.append(stand_in)
        op = stand_in.op
        captured.append(functools.partial(tracing.capture, handle, op.type, **op._attrs))
    return captured
