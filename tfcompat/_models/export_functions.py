"""Functions as a SavedModel holds them: their Python signatures, and its serving signatures."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._api.control.concrete import ConcreteFunction, captures_of
from tfcompat._graph import tracing
from tfcompat._models import structured
from tfcompat._models.loaded_functions import Signature
from tfcompat._values import nest
from tfcompat._values.specs import TensorSpec, TypeSpec, components_of, spec_of

_Parameter = inspect.Parameter


def is_function(value: Any) -> bool:
    return isinstance(value, ConcreteFunction) or hasattr(value, "_list_all_concrete_functions")


def _can_encode(value: Any) -> bool:
    try:
        structured.encode(value)
    except (TypeError, ValueError):
        return False
    return True


def write_spec(proto: _protos.FunctionSpec, function: Any) -> None:
    """A default that cannot be stored becomes None: no trace that is stored has it."""
    if isinstance(function, ConcreteFunction):
        signature = function._signature
    else:
        signature = inspect.signature(getattr(function, "python_function", function))
    parameters = signature.parameters.values()

    def names(*kinds: Any) -> list[str]:
        return [each.name for each in parameters if each.kind in kinds]

    defaults = {
        each.name: each.default if _can_encode(each.default) else None
        for each in parameters
        if each.default is not each.empty
    }
    positional = names(_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
    keywords = names(_Parameter.KEYWORD_ONLY)
    spec = inspect.FullArgSpec(
        positional,
        next(iter(names(_Parameter.VAR_POSITIONAL)), None),
        next(iter(names(_Parameter.VAR_KEYWORD)), None),
        tuple(defaults[name] for name in positional if name in defaults) or None,
        keywords,
        {name: defaults[name] for name in keywords if name in defaults} or None,
        {},
    )
    structured.write(proto.fullargspec, spec)
    structured.write(proto.input_signature, getattr(function, "input_signature", None))


def write_structures(proto: _protos.SavedConcreteFunction, concrete: ConcreteFunction) -> None:
    structured.write(proto.canonicalized_input_signature, concrete.structured_input_signature)
    structured.write(proto.output_signature, concrete._described(lambda spec: spec))


def _retraced(
    title: str, call: Callable[..., Any], signature: inspect.Signature, arguments: dict[str, Any]
) -> ConcreteFunction:
    """Trace `call`, which takes each parameter's value in the order of `arguments`."""
    function, results = tracing.trace(call, list(arguments.values()), tracing.FunctionGraph(title))
    return ConcreteFunction(function, signature, arguments, results, captures_of(function))


def storable(concrete: ConcreteFunction) -> ConcreteFunction | None:
    """A trace whose inputs are in the order that loaders expect, and that captures only resources
    and assets. None if it depends on a Python object."""
    args, kwargs = concrete.structured_input_signature
    if not _can_encode((args, kwargs)):
        return None
    if type(concrete) is ConcreteFunction and list(kwargs) == sorted(kwargs):
        return concrete
    anything = inspect.signature(lambda *args, **kwargs: None)
    both, title = {"args": args, "kwargs": kwargs}, concrete._function.title
    return _retraced(title, lambda args, kwargs: concrete(*args, **kwargs), anything, both)


def keywords(concrete: ConcreteFunction) -> list[str]:
    """A name for each dense input: that of its spec or its parameter, numbered if it is taken."""
    if isinstance(concrete, Signature):
        return list(concrete._inputs)
    names: list[str] = []
    for name, specs in concrete._arguments.items():
        kind = concrete._signature.parameters[name].kind
        if kind is _Parameter.VAR_POSITIONAL:
            groups = [(f"{name}_{index}", each) for index, each in enumerate(specs)]
        else:
            groups = sorted(specs.items()) if kind is _Parameter.VAR_KEYWORD else [(name, specs)]
        for usual, group in groups:
            for spec in (each for each in nest.flatten(group) if isinstance(each, TypeSpec)):
                own = getattr(spec, "name", None)
                base = own if own and own != name else usual
                free = (f"{base}_{n}" if n else base for n in itertools.count())
                for _ in spec._component_specs:
                    names.append(next(each for each in free if each not in names))
    return names


def _named_outputs(key: str, results: Any) -> dict[str, Any]:
    if hasattr(results, "_asdict"):
        results = results._asdict()
    elif not isinstance(results, Mapping):
        items = results if isinstance(results, list | tuple) else [results]
        results = {f"output_{index}": each for index, each in enumerate(items)}
    for name, value in results.items():
        if not isinstance(name, str) or value is None or nest.is_nested(value):
            raise ValueError(
                f"The signature {key!r} has {value!r} under the key {name!r}. A signature must "
                "return a tensor, a sequence of tensors, or a dict from strings to tensors."
            )
    return dict(results)


def _concrete(function: Any) -> ConcreteFunction | None:
    if isinstance(function, ConcreteFunction):
        return function
    if getattr(function, "input_signature", None) is None:
        return None
    found: ConcreteFunction = function.get_concrete_function()
    return found


def serving_signature(key: str, function: Any) -> ConcreteFunction:
    """A function that takes dense tensors by name, and returns a dict."""
    concrete = _concrete(function)
    if concrete is None:
        raise ValueError(
            f"The signature {key!r} must be a concrete function, or a tf.function with an "
            f"input_signature, not {function!r}."
        )
    names = keywords(concrete)
    specs = dict(zip(names, map(spec_of, concrete._function.parameters), strict=True))
    arguments = {n: TensorSpec(specs[n].shape, specs[n].dtype, n) for n in sorted(specs)}

    def call(given: dict[str, Any]) -> dict[str, Any]:
        parts = [part for name in names for part in components_of(given[name])]
        return _named_outputs(key, concrete._call_flat(parts))

    # An input's name need not be an identifier.
    signature = inspect.Signature([_Parameter("kwargs", _Parameter.VAR_KEYWORD)])
    return _retraced(f"signature_wrapper_{key}", call, signature, {"kwargs": arguments})


def default_signature(children: Mapping[str, Any]) -> Any:
    """The only one of the root's functions that can be a signature, if there is just one."""
    if "_default_save_signature" in children:
        return children["_default_save_signature"]
    fit = []
    for concrete in filter(None, map(_concrete, filter(is_function, children.values()))):
        try:
            _named_outputs("", concrete.structured_outputs)
        except ValueError:
            continue
        fit.append(concrete)
    return fit[0] if len(fit) == 1 else None
