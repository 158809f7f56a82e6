"""The ops that call a function, or Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._graph.function import CALLS, Function
from tfcompat._graph.registry import op
from tfcompat._graph.tracing import eagerly
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array


def _result_shapes(args: Any, *, f: Any, Tout: list[DType]) -> Any:
    return [tensor.shape for tensor in f.outputs] if isinstance(f, Function) else [None] * len(Tout)


# In a graph these are inlined.
@op(*CALLS, shape=_result_shapes, ignores=("Tout", "config", "config_proto", "executor_type"))
def _call(args: list[Array], *, f: Callable[..., Any]) -> Any:
    return f(*args)


@op("PyFunc", effects=True, ignores=("token", "Tout"))
@op("PyFuncStateless", ignores=("token", "Tout"))
def _python(input: list[Array], *, node: Any) -> Any:
    if node is None or node._held is None:
        raise ValueError("Its Python function is not in this process: a GraphDef cannot hold one")
    with eagerly():
        return node._held.value(*input)
