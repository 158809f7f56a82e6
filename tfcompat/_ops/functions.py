"""tf.function, and the ops that call Python: tf.py_function and tf.numpy_function."""

from __future__ import annotations

import dataclasses
import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.constants import convert_to_tensor, type_spec_from_value
from tfcompat._graph.context import state
from tfcompat._graph.operation import Operation
from tfcompat._graph.tracing import FunctionGraph, call_python
from tfcompat._ops.shapes import identity
from tfcompat._values import arrays, conversion, dtypes, nest
from tfcompat._values.specs import TensorSpec, TypeSpec, components_of, is_tensor, spec_of
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.plugin import Array

_TRANSLATIONS: dict[Any, Callable[..., errors.OpError]] = {
    (ValueError, TypeError): errors.InvalidArgumentError,
    StopIteration: errors.OutOfRangeError,
    MemoryError: errors.ResourceExhaustedError,
    NotImplementedError: errors.UnimplementedError,
}


def as_op_error(error: Exception) -> errors.OpError:
    """The error of an op whose Python code raised `error`, which stays its cause."""
    if isinstance(error, errors.OpError):
        return error
    found = (cls for base, cls in _TRANSLATIONS.items() if isinstance(error, base))
    translated = next(found, errors.UnknownError)(None, None, f"{type(error).__name__}: {error}")
    translated.__cause__ = error
    return translated


def _bound(spec: TypeSpec, value: Any) -> Any:
    try:
        tensor = value if is_tensor(value) else convert_to_tensor(value, spec.dtype)
    except (TypeError, ValueError) as error:
        raise TypeError(f"An argument does not fit the input_signature's {spec}: {error}") from None
    if not spec.is_compatible_with(tensor):
        raise TypeError(f"Expected {spec} by the input_signature, but got {spec_of(tensor)}.")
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


def _is_plain(value: Any) -> bool:
    return isinstance(value, int | float | complex | str | bytes) or _is_numpy(value)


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
        return _convert_leaves(self.python_function(*args, **kwargs), _is_plain)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> TracedFunction:
        """Trace the function for tensors or specs; without any, for its `input_signature`."""
        if self.input_signature is not None:
            args, kwargs = self.input_signature, {}
        return TracedFunction(self.python_function, args, kwargs)


class TracedFunction:
    """A function's graph for some specs. Calling it checks the arguments, and runs the Python."""

    def __init__(self, python_function: Callable[..., Any], args: Any, kwargs: Any) -> None:
        import inspect

        self._function, self._signature = python_function, inspect.signature(python_function)
        self._specs = self._signature.bind(*args, **kwargs)
        self.graph = FunctionGraph()
        self.inputs: list[Tensor] = []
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


def pack(specs: list[TypeSpec], parts: Any) -> list[Any]:
    """One value for each spec, from all their dense parts."""
    parts = iter(parts)
    return [spec._from_components([next(parts) for _ in spec._component_specs]) for spec in specs]


@dataclasses.dataclass
class _Call:
    """A user's function, as a function from arrays to arrays."""

    function: Callable[..., Any]
    inputs: list[TypeSpec]
    outputs: list[TypeSpec]
    takes_tensors: bool

    def __call__(self, *given: Array) -> list[Array]:
        try:
            results = self.function(*self._arguments(given))
            if not self.outputs:
                return []
            results = results if isinstance(results, list | tuple) else [results]
            if len(results) != len(self.outputs):
                raise ValueError(
                    f"The function returned {len(results)} values, but Tout has "
                    f"{len(self.outputs)}. A list counts as several values; an array as one."
                )
            return [
                part
                for pair in zip(self.outputs, results, strict=True)
                for part in self._parts(*pair)
            ]
        except Exception as error:
            raise as_op_error(error) from error

    def _arguments(self, given: tuple[Array, ...]) -> list[Any]:
        if not self.takes_tensors:
            return list(map(arrays.export, given))
        types = (part.dtype for spec in self.inputs for part in spec._component_specs)
        return pack(self.inputs, map(EagerTensor, given, types))

    def _parts(self, spec: TypeSpec, value: Any) -> list[Array]:
        if not self.takes_tensors:
            given = np.array(value, object if isinstance(value, str | bytes) else None)
            value = EagerTensor(*conversion.eager_array(given))
        elif not is_tensor(value) or isinstance(spec, TensorSpec):
            value = convert_to_tensor(value, spec.dtype)
        if not spec.is_compatible_with(value):
            raise TypeError(f"The function returned {spec_of(value)}, but Tout says {spec}.")
        return [np.asarray(part) for part in components_of(value)]


def _apply(func: Any, inp: Any, Tout: Any, name: str | None, takes_tensors: bool) -> Any:
    if Tout is None:
        raise TypeError("Missing required argument: 'Tout'")
    if func is None:
        if inp is not None:
            raise TypeError("Don't set the `inp` argument when decorating a function.")
        return lambda func: _apply(func, None, Tout, name, takes_tensors)
    if not callable(func):
        raise ValueError(f"Expected func to be callable, not {func!r}.")
    if inp is None:

        @functools.wraps(func)
        def decorated(*args: Any) -> Any:
            return _apply(func, args, Tout, name, takes_tensors)

        return decorated
    if not isinstance(inp, list | tuple):
        raise TypeError(f"`inp` must be a list of tensors, not {inp!r}.")
    several = isinstance(Tout, list | tuple)
    outputs = [
        each if isinstance(each, TypeSpec) else TensorSpec(None, dtypes.as_dtype(each))
        for each in (Tout if several else [Tout])
    ]
    values = [
        each if takes_tensors and hasattr(each, "_components") else convert_to_tensor(each)
        for each in inp
    ]
    if not takes_tensors and state.graph is None:  # As in TensorFlow, Tout is not checked then.
        results = func(*(np.array(value) for value in values))
        return _convert_leaves(list(results) if isinstance(results, tuple) else results, _is_plain)
    call = _Call(func, list(map(spec_of, values)), outputs, takes_tensors)
    parts = [part for spec in outputs for part in spec._component_specs]
    inputs = [part for value in values for part in components_of(value)]
    tensors = call_python(call, inputs, [part.dtype for part in parts], name)
    if isinstance(tensors, Operation):
        return tensors
    for tensor, part in zip(tensors, parts, strict=True):
        tensor.set_shape(part.shape)
    results = pack(outputs, tensors)
    return results if several else results[0]


def py_function(
    func: Any = None, inp: Any = None, Tout: Any = None, name: str | None = None
) -> Any:
    """Call `func` on the eager values of `inp`, as an op. Without `inp`, it is a decorator."""
    return _apply(func, inp, Tout, name, takes_tensors=True)


def numpy_function(
    func: Any = None,
    inp: Any = None,
    Tout: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Call `func` on the NumPy values of `inp`, as an op. Without `inp`, it is a decorator."""
    return _apply(func, inp, Tout, name, takes_tensors=False)


def py_func(func: Any, inp: Any, Tout: Any, stateful: bool = True, name: str | None = None) -> Any:
    """TensorFlow 1's name for `tf.numpy_function`."""
    return _apply(func, inp, Tout, name, takes_tensors=False)
