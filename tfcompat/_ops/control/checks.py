"""Ops without outputs, which order and check others."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values import text
from tfcompat.plugin import Array


@op("NoOp")
def _no_op() -> None:
    return None


def _assert_batch(call: Call, condition: Any, *data: Any) -> Outputs:
    holds = condition.array if isinstance(condition, Same) else condition
    scalars = isinstance(holds, np.ndarray) and holds.ndim == (holds is condition)
    return [] if scalars and holds.all() else None


@op("Assert", batch=_assert_batch, effects=True)
def _assert(condition: Array, data: list[Array], *, summarize: int) -> None:
    if not condition.item():
        shown = (each.ravel()[: summarize if summarize >= 0 else None].tolist() for each in data)
        details = " ".join(f"[{' '.join(map(text.as_str_any, each))}]" for each in shown)
        raise ValueError(f"assertion failed: {details}")


@op("CheckNumerics", "CheckNumericsV2", shape=rules.same, batch=batched.elementwise)
def _check_numerics(tensor: Array, *, message: bytes) -> Array:
    if not np.isfinite(tensor).all():
        found = [
            name for name, test in [("Inf", np.isinf), ("NaN", np.isnan)] if test(tensor).any()
        ]
        raise ValueError(f"{text.as_str_any(message)} : Tensor had {' and '.join(found)} values")
    return tensor
