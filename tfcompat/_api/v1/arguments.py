"""Gives a function the arguments that TensorFlow 1 named or ordered otherwise."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Callable
from typing import Any


def either(name: str, value: Any, old_name: str, old_value: Any) -> Any:
    """The value of an argument that has a new name and an old one."""
    if value is not None and old_value is not None:
        raise ValueError(f"Cannot specify both {old_name!r} and {name!r}.")
    return old_value if value is None else value


def respelled(
    function: Callable[..., Any], parameters: str, **meanings: str | None
) -> Callable[..., Any]:
    """`function` under another signature, in which a default of `...` is its own.

    `meanings` has its names for the parameters that it lacks, or None where one changes no result.
    """
    own, kind = inspect.signature(function).parameters, inspect.Parameter.POSITIONAL_OR_KEYWORD
    listed = []
    for name, _, text in (each.partition("=") for each in parameters.split(", ")):
        default = ast.literal_eval(text) if text else inspect.Parameter.empty
        default = own[name].default if default is ... else default
        listed.append(inspect.Parameter(name, kind, default=default))
    signature = inspect.Signature(listed)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given: dict[str, Any] = {}
        for name, value in bound.arguments.items():
            if target := meanings.get(name, name):
                given[target] = either(target, value, name, given.get(target))
        needed = (name for name, each in own.items() if each.default is each.empty)
        return function(**dict.fromkeys(needed) | {k: v for k, v in given.items() if v is not None})

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call
