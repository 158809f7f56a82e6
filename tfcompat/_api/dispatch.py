"""Sends a call with a ragged or sparse argument to the form of the function that takes one."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from tfcompat._values.ragged_value import RaggedTensorValue
from tfcompat._values.specs import RAGGED, CompositeTensor

Function = TypeVar("Function", bound=Callable[..., Any])
_COMPOSITES = (CompositeTensor, RaggedTensorValue)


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
    """`RAGGED["NAME"]` and `RAGGED["sparse_NAME"]`, where they exist, get the same arguments."""
    name = function.__name__

    @functools.wraps(function)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        if (found := _composite((*args, *kwargs.values()))) is None:
            return function(*args, **kwargs)
        key = f"sparse_{name}" if hasattr(found, "dense_shape") else name
        return RAGGED.get(key, function)(*args, **kwargs)

    return dispatch  # type: ignore[return-value]
