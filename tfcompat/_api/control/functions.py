"""tf.function, which traces a Python function once for each kind of arguments."""

from __future__ import annotations

import functools
import inspect
import threading
import types
import weakref
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from tfcompat._api.control import autograph
from tfcompat._api.control.autograph import check_features
from tfcompat._api.control.concrete import ConcreteFunction, captures_of, fit, literal_key
from tfcompat._graph import tracing
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._values import nest
from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec, components_of, spec_of
from tfcompat._values.tensor import EagerTensor, Tensor

_MOST_KEYS = 1024
_run_eagerly = False


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Make every `tf.function` run its Python code at each call, as when debugging it."""
    global _run_eagerly
    _run_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    """Return what `run_functions_eagerly` has set."""
    return _run_eagerly


def inside_function() -> bool:
    """Whether a function is being traced."""
    return state.graph is not None and bool(state.graph.building_function)


def _is_array(value: Any) -> bool:
    """Whether it is NumPy's, or another library's, and so becomes a tensor."""
    return hasattr(type(value), "__array__") and not (
        isinstance(value, np.str_ | Tensor | CompositeTensor) or hasattr(value, "_read")
    )


def _key(value: Any, parts: list[Tensor]) -> Any:
    """What a trace for `value` depends on. Its dense tensors are added to `parts`."""
    if type(value) is EagerTensor:
        parts.append(value)
        return value._dtype._enum, value._array.shape
    if (children := nest._children(value, False)) is not None:
        names = tuple(sorted(value)) if hasattr(value, "keys") else None
        return type(value), names, *[_key(child, parts) for child in children]
    if _is_array(value):
        value = convert_to_tensor(value)
    if isinstance(value, Tensor | CompositeTensor):
        parts += components_of(value)
        return repr(spec_of(value))
    return literal_key(value)


def _spec(name: str, value: Any) -> Any:
    """The spec of a tensor or an array, named after its parameter. Anything else stays."""
    if _is_array(value):
        with tracing.eagerly():
            value = convert_to_tensor(value)
    if isinstance(value, Tensor | CompositeTensor):
        value = spec_of(value)
    if isinstance(value, TensorSpec):
        return TensorSpec(value.shape, value.dtype.base_dtype, value.name or name)
    return value


def _widened(one: Any, other: Any) -> Any:
    """Arguments of which two are both cases, or None."""
    try:
        nest.assert_same_structure(one, other)
    except (TypeError, ValueError):
        return None
    leaves = []
    for ours, theirs in zip(nest.flatten(one), nest.flatten(other), strict=True):
        if isinstance(ours, TensorSpec) and isinstance(theirs, TensorSpec):
            theirs = TensorSpec.from_spec(theirs, ours.name)
        if isinstance(ours, TypeSpec):
            if (ours := ours.most_specific_common_supertype([theirs])) is None:
                return None
        elif literal_key(ours) != literal_key(theirs):
            return None
        leaves.append(ours)
    return nest.pack_sequence_as(one, leaves)


def _covers(wide: Any, narrow: Any) -> bool:
    both = _widened(wide, narrow)
    pairs = zip(nest.flatten(both), nest.flatten(wide), strict=False)
    return both is not None and all(a == b for a, b in pairs if isinstance(a, TypeSpec))


class _Traces:
    """What a function, or a method of one object, has traced."""

    def __init__(self) -> None:
        self.functions: list[tuple[Any, ConcreteFunction]] = []  # each with the tf.Graph it is in
        self.by_key: dict[Hashable, ConcreteFunction] = {}
        self.count = 0
        self.lock = threading.RLock()


class PolymorphicFunction:
    """What `tf.function` returns."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Any = None,
        converts: bool = True,
        relaxes: bool = False,
    ) -> None:
        if not callable(python_function):
            raise TypeError(f"{python_function!r} is not a callable object.")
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
        self._converts, self._relaxes = converts, relaxes
        self._traces = _Traces()
        self._of_instances: dict[int, _Traces] = {}

    def __get__(self, instance: Any, owner: Any = None) -> PolymorphicFunction:
        if instance is None:
            return self
        if id(instance) not in self._of_instances:
            weakref.finalize(instance, self._of_instances.pop, id(instance), None)
        method = object.__new__(PolymorphicFunction)
        bound = types.MethodType(self.python_function, instance)
        traces = self._of_instances.setdefault(id(instance), _Traces())
        vars(method).update(vars(self), python_function=bound, __wrapped__=bound, _traces=traces)
        return method

    def __reduce__(self) -> Any:
        module = inspect.getmodule(self.python_function)
        if getattr(module, getattr(self, "__qualname__", ""), None) is self:
            return self.__qualname__
        options = self.input_signature, self._converts, self._relaxes
        return type(self), (self.python_function, *options)

    def _bound(self, args: Any, kwargs: Any) -> tuple[inspect.Signature, dict[str, Any]]:
        signature = inspect.signature(self.python_function)
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return signature, bound.arguments

    def _trace(self, signature: inspect.Signature, specs: Any, examples: Any) -> ConcreteFunction:
        """With `examples`, the tensors of a call, it may make variables."""
        graph = tracing.FunctionGraph(getattr(self, "__name__", "function"))

        def call(*values: Any) -> Any:
            if examples is not None:
                graph.examples = dict(zip(map(id, graph.parameters), examples, strict=False))
            bound = inspect.BoundArguments(signature, dict(zip(specs, values, strict=True)))
            with autograph.converting(self._converts):
                return autograph.convert(self.python_function)(*bound.args, **bound.kwargs)

        function, results = tracing.trace(call, list(specs.values()), graph)
        graph.examples = None
        self._traces.count += 1
        if graph.made_variables:  # Whatever made them must not run at every call.
            return self._trace(signature, specs, None)
        captured = captures_of(function)
        vars(graph).update(
            inputs=function.inputs, outputs=function.outputs, structured_outputs=results
        )
        return ConcreteFunction(function, signature, specs, results, captured)

    def _concrete(self, args: Any, kwargs: Any, examples: Any, exactly: bool) -> ConcreteFunction:
        """The trace that serves these arguments, which is made if there is none."""
        if self.input_signature is not None:
            args, kwargs = self.input_signature, {}
        signature, arguments = self._bound(args, kwargs)
        specs = {
            k: nest.map_structure(functools.partial(_spec, k), v) for k, v in arguments.items()
        }
        with tracing.init_scope():
            home = state.graph
        with self._traces.lock:
            known = [each for graph, each in self._traces.functions if graph is home]
            found = [each for each in known if _covers(each._arguments, specs)]
            if exactly:
                found = [each for each in found if _covers(specs, each._arguments)]
            for each in found:
                if all(_covers(other._arguments, each._arguments) for other in found):
                    return each
            if found:
                return found[0]
            for each in known if self._relaxes else ():
                specs = _widened(specs, each._arguments) or specs
            concrete = self._trace(signature, specs, None if self._traces.count else examples)
            self._traces.functions.append((home, concrete))
            self._traces.by_key.clear()
            return concrete

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _run_eagerly:
            return self.python_function(*args, **kwargs)
        parts: list[Any] = []
        key: Any = tuple([_key(each, parts) for each in args])
        if kwargs:
            key = key, _key(kwargs, parts)
        by_key = self._traces.by_key if state.graph is None else {}
        if (concrete := by_key.get(key)) is not None:
            return concrete._call_flat(parts)
        if self.input_signature is not None:
            given = inspect.BoundArguments(*self._bound(args, kwargs)).args
            try:
                fitted = fit(self.input_signature, given[: len(self.input_signature)])
            except TypeError as error:
                raise TypeError(f"An argument does not fit the input_signature: {error}.") from None
        else:
            fitted = []
            _key(list(self._bound(args, kwargs)[1].values()), fitted)
        concrete = self._concrete(args, kwargs, fitted, exactly=False)
        if self.input_signature is not None:
            fitted = concrete._parts(args, kwargs)
        if _same_order(parts, fitted):
            if len(by_key) >= _MOST_KEYS:
                by_key.clear()
            by_key[key] = concrete
        return concrete._call_flat(fitted)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """Return the trace for tensors or specs; without any, for the `input_signature`."""
        if self.input_signature is not None and (args or kwargs):
            given = inspect.BoundArguments(*self._bound(args, kwargs)).args
            specs = nest.map_structure(functools.partial(_spec, ""), given)
            pairs = zip(nest.flatten(self.input_signature), nest.flatten(specs), strict=False)
            if not all(not isinstance(b, TypeSpec) or a.is_compatible_with(b) for a, b in pairs):
                raise TypeError(f"{given} does not fit the input_signature {self.input_signature}.")
        examples: list[Any] = []
        if not any(isinstance(each, TypeSpec) for each in nest.flatten((args, kwargs))):
            _key(list(self._bound(args, kwargs)[1].values()) if args or kwargs else [], examples)
        return self._concrete(args, kwargs, examples, exactly=True)

    def _list_all_concrete_functions(self) -> list[ConcreteFunction]:
        if self.input_signature is not None:
            self.get_concrete_function()
        return [each for _, each in self._traces.functions]

    def experimental_get_tracing_count(self) -> int:
        """Return how often the Python function has been traced."""
        return self._traces.count

    def pretty_printed_concrete_signatures(self, verbose: bool = True) -> str:
        traces = self._list_all_concrete_functions()
        return "\n\n".join(each.pretty_printed_signature(verbose) for each in traces)


def _same_order(parts: list[Any], fitted: list[Any]) -> bool:
    """Whether a call's tensors are all that its trace takes, in the order in which it does."""
    if len(parts) != len(fitted) or len(set(map(id, parts))) != len(parts):
        return False
    return all(a is b for a, b in zip(parts, fitted, strict=True))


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
    """Trace a function into a graph, once for each kind of arguments, and run that at each call.

    `jit_compile` asks for speed and changes no result: the selected backend decides what compiles.
    """
    if experimental_implements or experimental_attributes:
        raise NotImplementedError("tfcompat's tf.function attaches no attributes to its graph.")
    check_features(experimental_autograph_options)
    relaxes = bool(reduce_retracing or experimental_relax_shapes)
    make = functools.partial(
        PolymorphicFunction, input_signature=input_signature, converts=autograph, relaxes=relaxes
    )
    return make if func is None else make(func)
