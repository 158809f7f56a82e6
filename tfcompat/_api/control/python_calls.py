"""The ops that call Python: tf.py_function and tf.numpy_function."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.operation import Operation
from tfcompat._graph.tracing import call_python
from tfcompat._values import arrays, conversion, dtypes, nest
from tfcompat._values.specs import (
    CompositeTensor,
    TensorSpec,
    TypeSpec,
    assemble,
    components_of,
    is_tensor,
    spec_of,
)
from tfcompat._values.tensor import EagerTensor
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
        return assemble(self.inputs, map(EagerTensor, given, types))

    def _parts(self, spec: TypeSpec, value: Any) -> list[Array]:
        if not self.takes_tensors:
            given = np.array(value, object if isinstance(value, str | bytes) else None)
            value = EagerTensor(*conversion.eager_array(given))
        elif not is_tensor(value) or isinstance(spec, TensorSpec):
            value = convert_to_tensor(value, spec.dtype)
        if not spec.is_compatible_with(value):
            raise TypeError(f"The function returned {spec_of(value)}, but Tout says {spec}.")
        return [np.asarray(part) for part in components_of(value)]


def _apply(
    func: Any, inp: Any, Tout: Any, name: str | None, takes_tensors: bool, stateful: bool = True
) -> Any:
    if Tout is None:
        raise TypeError("Missing required argument: 'Tout'")
    if func is None:
        if inp is not None:
            raise TypeError("Don't set the `inp` argument when decorating a function.")
        return lambda func: _apply(func, None, Tout, name, takes_tensors, stateful)
    if not callable(func):
        raise ValueError(f"Expected func to be callable, not {func!r}.")
    if inp is None:

        @functools.wraps(func)
        def decorated(*args: Any) -> Any:
            return _apply(func, args, Tout, name, takes_tensors, stateful)

        return decorated
    if not isinstance(inp, list | tuple):
        raise TypeError(f"`inp` must be a list of tensors, not {inp!r}.")
    several = isinstance(Tout, list | tuple)
    outputs = [
        each if isinstance(each, TypeSpec) else TensorSpec(None, dtypes.as_dtype(each))
        for each in (Tout if several else [Tout])
    ]
    if not takes_tensors and state.graph is None:  # As in TensorFlow, Tout is not checked then.
        results = func(*(np.array(value) for value in inp))
        return nest.map_structure(
            lambda leaf: convert_to_tensor(leaf) if conversion.is_plain(leaf) else leaf,
            list(results) if isinstance(results, tuple) else results,
        )
    values = [
        each if takes_tensors and isinstance(each, CompositeTensor) else convert_to_tensor(each)
        for each in inp
    ]
    call = _Call(func, list(map(spec_of, values)), outputs, takes_tensors)
    parts = [part for spec in outputs for part in spec._component_specs]
    inputs = [part for value in values for part in components_of(value)]
    tensors = call_python(call, inputs, [part.dtype for part in parts], name, stateful)
    if isinstance(tensors, Operation):
        return tensors
    for tensor, part in zip(tensors, parts, strict=True):
        tensor.set_shape(part.shape)
    results = assemble(outputs, tensors)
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
    return _apply(func, inp, Tout, name, takes_tensors=False, stateful=stateful)


def py_func(func: Any, inp: Any, Tout: Any, stateful: bool = True, name: str | None = None) -> Any:
    """TensorFlow 1's name for `tf.numpy_function`."""
    return _apply(func, inp, Tout, name, takes_tensors=False, stateful=stateful)
