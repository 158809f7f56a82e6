"""Gives tensors Python's operators."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from tfcompat import errors
from tfcompat._api.array import indexing, joining
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import products
from tfcompat._graph.apply import apply
from tfcompat._graph.context import state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values.tensor import OPERATORS

_NO_SCOPE = contextlib.nullcontext()


def _binary(
    name: str, function: ops.Binary, on_bools: ops.Binary | None = None
) -> Callable[..., Any]:
    def dense(x: Any, y: Any) -> Any:
        with name_scope_v1(name, values=[x, y]) if state.graph else _NO_SCOPE as scope:
            x, y = ops.alike(x, y)
            return (on_bools if on_bools and x.dtype.is_bool else function)(x, y, scope)

    return lambda x, y: ops.on_values(dense, x, y)


def _equality(op_type: str, unlike: bool) -> Callable[..., Any]:
    def dense(x: Any, y: Any) -> Any:
        return apply(op_type, x, y, incompatible_shape_error=False)

    def compare(x: Any, y: Any) -> Any:
        try:
            return unlike if y is None else ops.on_values(dense, x, y)
        except (errors.InvalidArgumentError, ValueError):
            if hasattr(x, "row_splits") or hasattr(y, "row_splits"):
                return unlike  # Their rows do not broadcast.
            raise

    return compare


OPERATORS.update(
    {
        "add": _binary("add", ops.add),
        "sub": _binary("sub", ops.subtract),
        "mul": _binary("mul", ops.multiply),
        "truediv": ops.truediv,
        "floordiv": _binary("floordiv", ops.floordiv),
        "mod": _binary("mod", ops.floormod),
        "pow": _binary("pow", ops.pow),
        "and": _binary("and", ops.bitwise_and, ops.logical_and),
        "or": _binary("or", ops.bitwise_or, ops.logical_or),
        "xor": _binary("xor", ops.bitwise_xor, ops.not_equal),
        "matmul": lambda x, y: products.matmul(x, y, name="matmul"),
        "lt": ops.less,
        "le": ops.less_equal,
        "gt": ops.greater,
        "ge": ops.greater_equal,
        "eq": _equality("Equal", False),
        "ne": _equality("NotEqual", True),
        "neg": ops.negative,
        "abs": ops.abs,
        "round": ops.round,
        "invert": lambda x: (ops.logical_not if x.dtype.is_bool else ops.invert)(x),
        "getitem": indexing.getitem,
        "pack": joining.pack_nested,
    }
)
