"""Sends a call with a ragged or sparse argument to the form of the function that takes one."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from tfcompat._values.ragged_value import RaggedTensorValue
from tfcompat._values.specs import CompositeTensor

Function = TypeVar("Function", bound=Callable[..., Any])


class CompositeShape:
    """The base of what `tf.shape` gives for a ragged tensor."""


_COMPOSITES = (CompositeTensor, RaggedTensorValue, CompositeShape)
_signature = functools.cache(inspect.signature)


@functools.cache
def forms() -> Any:
    """`_api.ragged.forms`, which is built on the dense functions, and loads at first need."""
    return importlib.import_module("tfcompat._api.ragged.forms")


def _composite(values: Iterable[Any]) -> Any:
    for value in values:
        if isinstance(value, _COMPOSITES):
            return value
        if isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):
            for item in value:
                if isinstance(item, _COMPOSITES):
                    return item
    return None


def dispatching(function: Function) -> Function:
    """The form has the function's name, and gets all its arguments but `name`, by position."""

    @functools.wraps(function)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        found = _composite((*args, *kwargs.values()))
        form = None if found is None else forms().find(function.__name__, found)
        if form is None:
            return function(*args, **kwargs)
        bound = _signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        return forms().call(form, bound.arguments)

    return dispatch  # type: ignore[return-value]
