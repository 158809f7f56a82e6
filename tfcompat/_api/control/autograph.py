"""AutoGraph's second half: decides what to convert, and is the `ag__` that converted code calls."""

from __future__ import annotations

import builtins
import contextlib
import enum
import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from tfcompat._api.array import creation, joining, shapes
from tfcompat._api.control import checks
from tfcompat._api.control.staging import UNSET, as_test, if_else, is_staged
from tfcompat._api.control.staging import Name as Name
from tfcompat._api.control.staging import Part as Part
from tfcompat._api.control.staging import for_ as for_
from tfcompat._api.control.staging import if_ as if_
from tfcompat._api.control.staging import while_ as while_
from tfcompat._api.control.tensor_array import TensorArray
from tfcompat._api.math import sorting
from tfcompat._graph import rewriting
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

# Packages whose code never branches on a symbolic tensor. The standard library is left alone too.
_LEFT_ALONE = {"absl", "attr", "etils", "google", "jax", "matplotlib", "numpy", "pandas", "PIL"}
_LEFT_ALONE |= {"scipy", "tensorflow_datasets", "tfcompat", "torch", "wrapt"}
_RUNTIME = types.CellType(sys.modules[__name__])


@functools.lru_cache(maxsize=4096)
def _converted_code(code: types.CodeType, file: str, module: str, name: str) -> Any:
    return rewriting.rewritten(code, vars(sys.modules.get(module, builtins)), name)


def _is_left_alone(function: types.FunctionType) -> bool:
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    if package in _LEFT_ALONE or rewriting.RUNTIME in function.__code__.co_freevars:
        return True
    home = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in sys.stdlib_module_names and home.startswith(sys.base_prefix)


def _converted(function: types.FunctionType) -> types.FunctionType:
    old = function.__code__
    module = str(function.__globals__.get("__name__"))
    name = getattr(old, "co_qualname", function.__qualname__)
    if (code := _converted_code(old, old.co_filename, module, name)) is None:
        return function
    cells = dict(zip(old.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells.get(free, _RUNTIME) for free in code.co_freevars)
    new = types.FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    new.__kwdefaults__ = function.__kwdefaults__
    return new


def convert(function: Any) -> Any:
    """What to call in place of `function`, so that it can branch and loop on symbolic tensors."""
    if state.graph is None or not state.converting:
        return function
    if isinstance(function, types.FunctionType):
        return function if _is_left_alone(function) else _converted(function)
    if isinstance(function, types.MethodType):
        return types.MethodType(convert(function.__func__), function.__self__)
    if isinstance(function, functools.partial):
        return functools.partial(convert(function.func), *function.args, **function.keywords)
    if isinstance(function, type | types.BuiltinFunctionType):
        name = function.__name__
        if name in _STAGED and getattr(builtins, name) is function:
            return functools.partial(_builtin, function)
        return function
    method = next((vars(c)["__call__"] for c in type(function).__mro__ if "__call__" in vars(c)), 0)
    if isinstance(method, types.FunctionType):
        return types.MethodType(convert(method), function)
    return function


@contextlib.contextmanager
def converting(enabled: bool) -> Iterator[None]:
    before, state.converting = state.converting, enabled
    try:
        yield
    finally:
        state.converting = before


def do_not_convert(func: Any = None) -> Any:
    """A decorator that keeps AutoGraph from converting a function, and all that it calls."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def unconverted(*args: Any, **kwargs: Any) -> Any:
        with converting(False):
            return func(*args, **kwargs)

    return unconverted


def set_loop_options(
    parallel_iterations: Any = UNSET,
    swap_memory: Any = UNSET,
    maximum_iterations: Any = UNSET,
    shape_invariants: Any = UNSET,
) -> Any:
    """As the first statement in a loop, gives it the options of `tf.while_loop`.

    `shape_invariants` is a list of pairs, each a variable and its shape.
    """
    given = {"maximum_iterations": maximum_iterations, "shape_invariants": shape_invariants}
    return {key: value for key, value in given.items() if value is not UNSET}


class Feature(enum.Enum):
    """TensorFlow's optional conversions. tfcompat has one way to convert, with `assert`."""

    ALL = "ALL"
    ASSERT_STATEMENTS = "ASSERT_STATEMENTS"
    AUTO_CONTROL_DEPS = "AUTO_CONTROL_DEPS"
    BUILTIN_FUNCTIONS = "BUILTIN_FUNCTIONS"
    EQUALITY_OPERATORS = "EQUALITY_OPERATORS"
    LISTS = "LISTS"
    NAME_SCOPES = "NAME_SCOPES"


def check_features(features: Any) -> None:
    """Refuse those that would change what a function does."""
    wanted = features if isinstance(features, list | tuple | set) else [features]
    if refused := {Feature.ALL, Feature.BUILTIN_FUNCTIONS, Feature.LISTS}.intersection(wanted):
        names = ", ".join(sorted(feature.name for feature in refused))
        raise NotImplementedError(f"tfcompat's AutoGraph does not have the feature {names}.")


def to_graph(
    entity: Any, recursive: bool = True, experimental_optional_features: Any = None
) -> Any:
    """Return a function that is converted even where AutoGraph is turned off."""
    check_features(experimental_optional_features)

    @functools.wraps(entity)
    def converted(*args: Any, **kwargs: Any) -> Any:
        with converting(True):
            function = convert(entity)
        with converting(recursive):
            return function(*args, **kwargs)

    return converted


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Bound what AutoGraph logs. tfcompat's is silent at every level."""


# Expressions


def result(value: Any) -> Any:
    return None if value is UNSET else value


def not_(value: Any) -> Any:
    return apply("LogicalNot", value) if is_staged(value) else not value


def none_of(*flags: Any) -> Any:
    if any(flag is True for flag in flags):
        return False
    tensors = [flag for flag in flags if flag is not False]
    return not_(functools.reduce(lambda a, b: a | b, tensors)) if tensors else True


def and_(first: Any, *others: Callable[[], Any]) -> Any:
    if others and is_staged(first):
        return if_else(first, lambda: and_(others[0](), *others[1:]), lambda: first)
    return and_(others[0](), *others[1:]) if others and first else first


def or_(first: Any, *others: Callable[[], Any]) -> Any:
    if others and is_staged(first):
        return if_else(first, lambda: first, lambda: or_(others[0](), *others[1:]))
    return or_(others[0](), *others[1:]) if others and not first else first


def chain(left: Any, compare: Callable[..., Any], right: Callable[[], Any], *rest: Any) -> Any:
    """`a < b < c`"""
    verdict = compare(left, middle := right())
    return and_(verdict, lambda: chain(middle, *rest)) if rest else verdict


def assert_(test: Any, message: Callable[[], Any] | None) -> None:
    if is_staged(test):
        checks.Assert(as_test(test), [message() if message else "assert"])
    elif not test:
        raise AssertionError(*([message()] if message else []))


# Built-in functions


def _len(value: Any) -> Any:
    if isinstance(value, TensorArray):
        return value.size()
    if not is_staged(value):
        return value._graph_length()
    if value.shape.rank == 0:
        raise ValueError("len() needs a tensor that has rows, not a scalar.")
    return shapes.shape(value)[0] if value.shape[0] is None else int(value.shape[0])


def _number(dtype: dtypes.DType, value: Any) -> Tensor:
    if convert_to_tensor(value).dtype is dtypes.string:
        return apply("StringToNumber", value, out_type=dtype)
    return apply("Cast", value, DstT=dtype)


def _extreme(op_type: str, *values: Any) -> Tensor:
    rows = convert_to_tensor(values[0]) if len(values) == 1 else joining.stack(list(values))
    if rows.shape.rank not in (1, None):
        raise ValueError(f"{op_type.lower()}() takes scalars or a vector, not shape {rows.shape}.")
    return apply(op_type, rows, 0)


def _sorted(values: Any, key: Any = None, reverse: bool = False) -> Any:
    if key is not None:
        raise NotImplementedError("sorted() of a symbolic tensor takes no key; use tf.argsort.")
    return sorting.sort(values, direction="DESCENDING" if reverse else "ASCENDING")


_ON_TENSORS: dict[str, Callable[..., Any]] = {
    "float": functools.partial(_number, dtypes.float32),
    "int": functools.partial(_number, dtypes.int32),
    "len": _len,
    "max": functools.partial(_extreme, "Max"),
    "min": functools.partial(_extreme, "Min"),
    "range": creation.range,
    "sorted": _sorted,
}
_ON_DATASETS: dict[str, Callable[..., Any]] = {
    "all": lambda items: items.reduce(True, lambda so_far, item: so_far & item),
    "any": lambda items: items.reduce(False, lambda so_far, item: so_far | item),
    "enumerate": lambda items, start=0: items.enumerate(start),
    "filter": lambda predicate, items: items.filter(predicate),
    "len": _len,
    "map": lambda f, *items: (items[0].zip(items) if items[1:] else items[0]).map(f),
    "zip": lambda *items, strict=False: items[0].zip(items),
}
_STAGED = {*_ON_TENSORS, *_ON_DATASETS, "next"}


def _builtin(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    name = function.__name__
    if name in _ON_TENSORS and any(is_staged(x) or isinstance(x, TensorArray) for x in args):
        return _ON_TENSORS[name](*args, **kwargs)
    if name in _ON_DATASETS and args and hasattr(args[-1], "_graph_length"):
        return _ON_DATASETS[name](*args, **kwargs)
    if name == "next" and len(args) == 2 and hasattr(args[0], "_graph_iterator"):
        optional = args[0].get_next_as_optional()
        return if_else(optional.has_value(), optional.get_value, lambda: args[1])
    if name in ("map", "filter") and args:
        args = (convert(args[0]), *args[1:])
    return function(*args, **kwargs)
