"""The signatures and functions of a loaded model."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfcompat import _protos
from tfcompat._api.control.concrete import ConcreteFunction, fit, literal_key
from tfcompat._api.control.functions import PolymorphicFunction
from tfcompat._graph.function import Function
from tfcompat._models import structured
from tfcompat._values import nest
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat._values.tensor import EagerTensor, Tensor

_Parameter = inspect.Parameter
_ANY_ARGUMENTS = inspect.signature(lambda *args, **kwargs: None)


def signature_of(proto: _protos.FunctionSpec) -> inspect.Signature:
    """The parameters of the Python function that was saved."""
    if not proto.HasField("fullargspec"):
        return _ANY_ARGUMENTS
    spec = structured.decode(proto.fullargspec)
    names, defaults = spec.args[proto.is_method :], spec.defaults or ()
    given = dict(zip(names[::-1], defaults[::-1], strict=False), **spec.kwonlydefaults or {})
    kinds = [
        (names, _Parameter.POSITIONAL_OR_KEYWORD),
        ([spec.varargs] if spec.varargs else [], _Parameter.VAR_POSITIONAL),
        (spec.kwonlyargs or [], _Parameter.KEYWORD_ONLY),
        ([spec.varkw] if spec.varkw else [], _Parameter.VAR_KEYWORD),
    ]
    return inspect.Signature(
        [
            _Parameter(name, kind, default=given.get(name, _Parameter.empty))
            for group, kind in kinds
            for name in group
        ]
    )


class LoadedFunction(ConcreteFunction):
    """One trace, as a model stores it. `specs` are its positional and its keyword arguments."""

    def __init__(
        self,
        function: Function,
        signature: inspect.Signature,
        specs: tuple[Sequence[Any], Mapping[str, Any]],
        results: Any,
        captured: Sequence[Callable[[], Tensor]] = (),
        variables: Sequence[Any] = (),
    ) -> None:
        try:
            arguments = signature.bind_partial(*specs[0], **specs[1]).arguments
        except TypeError:
            signature, arguments = _ANY_ARGUMENTS, {"args": tuple(specs[0]), "kwargs": specs[1]}
        super().__init__(function, signature, arguments, results, captured)
        self._specs, self._variables = specs, tuple(variables)

    @property
    def variables(self) -> tuple[Any, ...]:
        return self._variables

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return tuple(self._specs[0]), dict(self._specs[1])

    def _parts(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        """Its inputs are in the order of its specs, flattened."""
        bound = self._signature.bind_partial(*args, **kwargs)
        for name, value in bound.arguments.items():
            default = self._signature.parameters[name].default
            if name not in self._arguments and literal_key(value) != literal_key(default):
                raise TypeError(f"It was traced without the argument {name!r}")
        given = inspect.BoundArguments(self._signature, bound.arguments)
        for name, specs in self._arguments.items():
            if name not in given.arguments:
                given.arguments[name] = self._missing(name, specs)
        (positional, named), extra = self._specs, given.kwargs
        by_name = {**given.arguments, **extra}
        if len(given.args) < len(positional) or not by_name.keys() >= named.keys():
            raise TypeError("Some arguments are missing")
        if len(given.args) > len(positional) and "args" in self._arguments:
            raise TypeError(f"It takes {len(positional)} arguments by position")
        if unknown := extra.keys() - named.keys() - self._signature.parameters.keys():
            raise TypeError(f"It has no arguments {sorted(unknown)}")
        return fit(
            [list(positional), named],
            [given.args[: len(positional)], {name: by_name[name] for name in named}],
        )

    def _missing(self, name: str, specs: Any) -> Any:
        """What stands for an argument that was left out."""
        if not any(isinstance(leaf, TypeSpec) for leaf in nest.flatten(specs)):
            return specs
        if (default := self._signature.parameters[name].default) is _Parameter.empty:
            raise TypeError(f"The argument {name!r} is missing")
        return default


class Signature(LoadedFunction):
    """A function that takes each of its dense inputs by a keyword, which may be any text."""

    def __init__(
        self,
        function: Function,
        keywords: Sequence[str],
        positional: int,
        defaults: Mapping[str, Any],
        signature: inspect.Signature,
        specs: tuple[Sequence[Any], Mapping[str, Any]],
        *others: Any,
    ) -> None:
        super().__init__(function, signature, specs, *others)
        leaves = [leaf for leaf in nest.flatten(specs) if isinstance(leaf, TypeSpec)]
        parts = [part for leaf in leaves for part in leaf._component_specs]
        self._inputs: dict[str, TensorSpec] = dict(zip(keywords, parts, strict=True))
        self._positional, self._defaults = positional, defaults
        self._is_flat = not specs[0] and list(self._inputs) == sorted(specs[1])

    def _parts(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        given = dict(zip(self._inputs, args, strict=False), **kwargs) if args else kwargs
        fits = len(args) <= self._positional and len(given) == len(args) + len(kwargs)
        if self._defaults:
            given = {**self._defaults, **given}
        if fits and given.keys() == self._inputs.keys():
            try:
                return [self._part(key, given[key]) for key in self._inputs]
            except TypeError:
                if self._is_flat:
                    raise
        if not self._is_flat:
            return super()._parts(args, kwargs)
        got = sorted(kwargs) + [f"{len(args)} by position"] * bool(args)
        raise TypeError(f"It takes the inputs {list(self._inputs)} as keywords, but got {got}")

    def _part(self, key: str, value: Any) -> Tensor:
        spec = self._inputs[key]
        is_eager = type(value) is EagerTensor and value._dtype is spec.dtype
        if is_eager and spec.shape.is_compatible_with(value._array.shape):
            return value  # type: ignore[no-any-return]
        try:
            return fit(spec, value)[0]
        except TypeError as error:
            raise TypeError(f"The input {key!r} does not fit: {error}") from None

    def pretty_printed_signature(self, verbose: bool = True) -> str:
        if not self._is_flat:
            return super().pretty_printed_signature(verbose)
        outputs = self._described(lambda spec: spec)
        if not verbose:
            return f"(*, {', '.join(f'{k}: {v}' for k, v in self._inputs.items())}) -> {outputs}"
        inputs = (f"\n  {key} (KEYWORD_ONLY): {spec}" for key, spec in self._inputs.items())
        return f"Input Parameters:{''.join(inputs)}\nOutput Type:\n  {outputs}"


def _looseness(function: LoadedFunction) -> tuple[int, int]:
    """Of the traces that fit a call, the one that leaves least open serves it."""
    leaves = [leaf for leaf in nest.flatten(function._specs) if isinstance(leaf, TypeSpec)]
    shapes = [part.shape for leaf in leaves for part in leaf._component_specs]
    return len(leaves), sum(shape.as_list().count(None) if shape else 100 for shape in shapes)


class RestoredFunction(PolymorphicFunction):
    """A saved tf.function. It has the traces that were saved, and can make no others."""

    def __init__(
        self, proto: _protos.SavedFunction, read: Callable[[str, inspect.Signature], LoadedFunction]
    ) -> None:
        self._proto, self._read = proto, read

    def __get__(self, instance: Any, owner: Any = None) -> RestoredFunction:
        return self

    def __reduce__(self) -> Any:
        raise TypeError("A loaded model cannot be pickled. Pass its path, and load it there.")

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        return signature_of(self._proto.function_spec)

    @property
    def _signature(self) -> inspect.Signature:
        return self.__signature__

    @functools.cached_property
    def input_signature(self) -> Any:  # type: ignore[override]
        spec = self._proto.function_spec
        return structured.decode(spec.input_signature) if spec.HasField("input_signature") else None

    @functools.cached_property
    def concrete_functions(self) -> list[LoadedFunction]:
        return [self._read(name, self.__signature__) for name in self._proto.concrete_functions]

    @functools.cached_property
    def _tightest_first(self) -> list[LoadedFunction]:
        return sorted(self.concrete_functions, key=_looseness)

    def _list_all_concrete_functions(self) -> list[ConcreteFunction]:
        return list(self.concrete_functions)

    def experimental_get_tracing_count(self) -> int:
        return 0

    def _serving(self, args: Any, kwargs: Any) -> tuple[LoadedFunction, list[Tensor]]:
        bound = self.__signature__.bind(*args, **kwargs)
        bound.apply_defaults()
        options = []
        for each in self._tightest_first:
            try:
                return each, each._parts(bound.args, bound.kwargs)
            except TypeError as error:
                options.append(f"\n\n{each.pretty_printed_signature(False)}\n  {error}")
        failure = TypeError if self.input_signature is not None else ValueError
        raise failure(
            "Could not find matching concrete function to call loaded from the SavedModel. It "
            f"was saved with {len(options)}:{''.join(options)}"
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        function, parts = self._serving(args, kwargs)
        return function._call_flat(parts)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """Return a trace for tensors or specs; without any, for the `input_signature`."""

        @functools.wraps(self.__call__, ("__doc__",), ())
        def restored_function_body(*args: Any, **kwargs: Any) -> Any:
            return self(*args, **kwargs)

        restored_function_body.__signature__ = self.__signature__  # type: ignore[attr-defined]
        traced = PolymorphicFunction(restored_function_body, self.input_signature, converts=False)
        return traced.get_concrete_function(*args, **kwargs)


class Unusable:
    """Stands for a function that tfcompat cannot read, so that the rest of its model loads."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        raise self._error
