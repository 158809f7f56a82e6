"""Whether tfcompat has a dotted name, in which "()" stands for the result of a call."""

from __future__ import annotations

import functools
import importlib
import inspect
from typing import Any

from tfcompat import _stubs
from tfcompat._alias.uses import CALL, ROOTS
from tfcompat._values.tensor import Tensor

_ABSENT, _UNKNOWN = object(), object()


def _attribute(owner: Any, name: str) -> Any:
    if not (inspect.ismodule(owner) or inspect.isclass(owner)):
        return _UNKNOWN
    try:
        return getattr(owner, name)
    except ImportError:  # It is there, and needs an extra.
        return _UNKNOWN
    except AttributeError:
        if name.startswith("_") or not hasattr(owner, "__path__"):
            return _ABSENT
    try:
        return importlib.import_module(f"{owner.__name__}.{name}")
    except ModuleNotFoundError:
        return _ABSENT


def _member(cls: type, name: str) -> Any:
    """An attribute of an instance, which may be of a subclass, and may be set by a method."""
    family = [cls]
    for each in family:
        family += type.__subclasses__(each)
    for each in family:
        if hasattr(each, name):
            return getattr(each, name)
    methods = [value for each in family for base in each.__mro__ for value in vars(base).values()]
    named = any(name in each.__code__.co_names for each in methods if inspect.isfunction(each))
    named |= any(name in inspect.get_annotations(base) for base in cls.__mro__)
    dynamic = any(hasattr(each, "__getattr__") for each in family)
    return _UNKNOWN if named or dynamic or name.startswith("_") else _ABSENT


def _result(function: Any) -> Any:
    """The class of what a call returns, where that is one of ours and is declared."""
    if inspect.isfunction(function):
        declared = function.__annotations__.get("return")
        function = function.__globals__.get(declared) if isinstance(declared, str) else declared
    ours = inspect.isclass(function) and function.__module__.startswith("tfcompat")
    # What is declared a Tensor is often a sparse or a ragged one.
    return (
        function
        if ours and function is not Tensor and not hasattr(function, "DESCRIPTOR")
        else _UNKNOWN
    )


@functools.cache
def is_missing(name: str, called: bool = False) -> bool:
    """What is missing before a call counts only where that call is. `called` is such a place."""
    root, *parts = name.split(".")
    value: Any = importlib.import_module(ROOTS[root])
    is_instance = False
    for index, part in enumerate(parts):
        if inspect.isclass(value) and issubclass(value, _stubs.Stub):
            return called and parts[index:] == [CALL]
        if part == CALL:
            value = _UNKNOWN if is_instance else _result(value)
        else:
            value = _member(value, part) if is_instance else _attribute(value, part)
        member, is_instance = is_instance, part == CALL
        if value is _UNKNOWN:
            return False
        # Some functions exist only to say that they are not supported.
        names = value.__code__.co_names if inspect.isfunction(value) and not member else ()
        if value is _ABSENT or names == ("NotImplementedError",):
            return CALL not in parts[index:]
    return False
