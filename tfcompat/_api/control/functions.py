"""tf.function, which runs its Python code at every call, and traces it when asked."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._api.array.shapes import identity
from tfcompat._graph.apply import eager_value
from tfcompat._graph.constants import convert_to_tensor, type_spec_from_value
from tfcompat._graph.context import state
from tfcompat._graph.executor import Plan
from tfcompat._graph.tracing import Subgraph
from tfcompat._values import conversion, nest
from tfcompat._values.specs import TensorSpec, TypeSpec, is_tensor, spec_of
from tfcompat._values.tensor import EagerTensor, TensorLike


def _bound(spec: TypeSpec, value: Any) -> Any:
    try:
        tensor = (
            value
            if is_tensor(value) or isinstance(value, TypeSpec)
            else convert_to_tensor(value, spec.dtype)
        )
    except (TypeError, ValueError) as error:
        raise TypeError(f"An argument does not fit the input_signature's {spec}: {error}") from None
    if not spec.is_compatible_with(tensor):
        found = tensor if isinstance(tensor, TypeSpec) else spec_of(tensor)
        raise TypeError(f"Expected {spec} by the input_signature, but got {found}.")
    return tensor


def _fit(specs: Any, value: Any) -> Any:
    """`value` as the tensors that a part of an input_signature describes."""
    if isinstance(specs, TypeSpec):
        return _bound(specs, value)
    if not nest.is_nested(value) or len(value) != len(specs):
        raise TypeError(f"Expected a structure like the input_signature's {specs}, not {value!r}.")
    if isinstance(specs, dict):
        if set(specs) != set(value):
            raise TypeError(f"Expected the keys {sorted(specs)}, but got {sorted(value)}.")
        return {key: _fit(specs[key], item) for key, item in value.items()}
    return nest._rebuild(value, list(map(_fit, specs, value)))


def _convert_leaves(value: Any, wanted: Callable[[Any], bool]) -> Any:
    if not any(map(wanted, nest.flatten(value))):
        return value
    return nest.map_structure(lambda leaf: convert_to_tensor(leaf) if wanted(leaf) else leaf, value)


def _is_numpy(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic)


def _becomes_tensor(result: Any) -> bool:
    return conversion.is_plain(result) or isinstance(result, TensorLike)


class Function:
    """A function that takes and returns tensors. Its Python code runs at every call."""

    def __init__(self, python_function: Callable[..., Any], input_signature: Any) -> None:
        if input_signature is not None and not (
            isinstance(input_signature, list | tuple)
            and all(isinstance(spec, TypeSpec) for spec in nest.flatten(input_signature))
        ):
            raise TypeError(
                f"input_signature must be a list or tuple of TensorSpecs, not {input_signature!r}."
            )
        functools.update_wrapper(self, python_function, updated=())
        self.python_function = python_function
        self.input_signature = None if input_signature is None else tuple(input_signature)

    def __get__(self, instance: Any, owner: Any = None) -> Function:
        if instance is None:
            return self
        return Function(types.MethodType(self.python_function, instance), self.input_signature)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.input_signature is not None:
            import inspect

            given = inspect.signature(self.python_function).bind(*args, **kwargs)
            given.apply_defaults()
            count = len(self.input_signature)
            args = (*_fit(self.input_signature, given.args[:count]), *given.args[count:])
            kwargs = given.kwargs
        args, kwargs = _convert_leaves((args, kwargs), _is_numpy)
        effects = state.effects
        try:
            return _convert_leaves(self.python_function(*args, **kwargs), _becomes_tensor)
        except RuntimeError as error:
            if not hasattr(error, "needs_graph") or state.effects != effects:
                raise
        specs = self.input_signature or ()
        traced = TracedFunction(self.python_function, (*specs, *args[len(specs) :]), kwargs)
        return traced._run_graph(args, kwargs)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> TracedFunction:
        """Trace the function for tensors or specs; without any, for its `input_signature`."""
        if self.input_signature is not None:
            list(map(_fit, self.input_signature, args))  # Any that are given must fit it.
            args, kwargs = self.input_signature, {}
        return TracedFunction(self.python_function, args, kwargs)


class TracedFunction:
    """A function's graph for some specs. Calling it checks the arguments, and runs the Python."""

    def __init__(self, python_function: Callable[..., Any], args: Any, kwargs: Any) -> None:
        import inspect

        self._function, self._signature = python_function, inspect.signature(python_function)
        self._specs = self._signature.bind(*args, **kwargs)
        self.graph = Subgraph()
        self.inputs: list[Any] = []
        traced = self._signature.bind(*args, **kwargs)
        for name, value in traced.arguments.items():
            specs = nest.map_structure(functools.partial(_spec_for, name), value)
            self._specs.arguments[name] = specs
            traced.arguments[name] = nest.map_structure(self._input, specs)
        self.structured_input_signature = self._specs.args, self._specs.kwargs
        with self.graph.as_default():
            results = python_function(*traced.args, **traced.kwargs)
            results = nest.map_structure(lambda x: x if x is None else identity(x), results)
        self.structured_outputs = results
        self.outputs = [x for x in nest.flatten(results, expand_composites=True) if x is not None]

    def _input(self, spec: Any) -> Any:
        if not isinstance(spec, TypeSpec):
            return spec
        parts = self.graph.placeholders(spec, getattr(spec, "name", "args"))
        self.inputs += parts
        with self.graph.as_default():
            return spec._from_components(parts)

    def _run_graph(self, args: Any, kwargs: Any) -> Any:
        """Compute the results from the trace, for arguments like those that it was made with."""
        leaves = nest.flatten(list(self._signature.bind(*args, **kwargs).arguments.values()))
        parts = nest.flatten(list(filter(is_tensor, leaves)), expand_composites=True)
        effects = self.graph.effects()
        plan = Plan(self.inputs, [*effects, *self.outputs], {})
        arrays = iter(plan(*[eager_value(convert_to_tensor(x)) for x in parts])[len(effects) :])
        return nest.map_structure(
            lambda output: None if output is None else EagerTensor(next(arrays), output.dtype),
            self.structured_outputs,
            expand_composites=True,
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        given = self._signature.bind_partial(*args, **kwargs)
        for name, specs in self._specs.arguments.items():
            if all(isinstance(spec, TypeSpec) for spec in nest.flatten(specs)):
                given.arguments[name] = _fit(specs, given.arguments.get(name))
            elif any(isinstance(spec, TypeSpec) for spec in nest.flatten(specs)):
                raise NotImplementedError(f"{name!r} mixes tensors with Python values.")
            elif given.arguments.setdefault(name, specs) != specs:
                raise TypeError(f"The function was traced with {name}={specs!r}.")
        return Function(self._function, None)(*given.args, **given.kwargs)


def _spec_for(name: str, value: Any) -> Any:
    """The spec of a tensor or an array, named after its parameter. Anything else stays."""
    if is_tensor(value) or _is_numpy(value):
        value = type_spec_from_value(value)
    return (
        TensorSpec.from_spec(value, value.name or name) if isinstance(value, TensorSpec) else value
    )


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_implements: None = None,
    experimental_autograph_options: Any = None,
    experimental_attributes: None = None,
    experimental_relax_shapes: bool | None = None,
    experimental_compile: bool | None = None,
    experimental_follow_type_hints: bool | None = None,
) -> Any:
    """Make a function convert its arguments and results to tensors, and check `input_signature`.

    Nothing is compiled, so the options that tune compilation have no effect.
    """
    if experimental_implements or experimental_attributes:
        raise NotImplementedError("tfcompat's tf.function keeps no graph to attach attributes to.")
    if func is None:
        return functools.partial(Function, input_signature=input_signature)
    return Function(func, input_signature)
