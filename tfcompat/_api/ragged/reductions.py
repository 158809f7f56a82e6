"""Reductions of ragged tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._api.array import creation, shapes
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.apply import apply
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.specs import RAGGED


def _of_rows(kind: str, ragged: RaggedTensor, **attrs: Any) -> Any:
    """Reduce each row of a ragged tensor whose values are dense."""
    values = ragged.values
    if kind in ("All", "Any"):
        numbers = ragged.with_values(cast(values, dtypes.int32))
        return cast(_of_rows("Prod" if kind == "All" else "Sum", numbers), dtypes.bool)
    return apply(f"UnsortedSegment{kind}", values, ragged.value_rowids(), ragged.nrows(), **attrs)


def _along(kind: str, dense: Callable[..., Any], value: Any, axis: int, **attrs: Any) -> Any:
    if not isinstance(value, RaggedTensor):
        return dense(value, axis)
    if axis > 1:
        return value.with_values(_along(kind, dense, value.values, axis - 1, **attrs))
    if axis == 0 or isinstance(value.values, RaggedTensor):
        raise NotImplementedError(
            "tfcompat reduces a ragged tensor along its last ragged axis or a later one, or along "
            "all; use to_tensor() first."
        )
    return _of_rows(kind, value, **attrs)


def _reduce(
    kind: str,
    dense: Callable[..., Any],
    ragged: RaggedTensor,
    axis: Any,
    keepdims: bool,
    name: str | None,
    **attrs: Any,
) -> Any:
    """`dense` is the same reduction for dense tensors, and `kind` names its segment op."""
    with name_scope_v1(name, "RaggedReduce", ragged._components):
        if kind == "Mean":  # Unlike a dense mean, it makes floats of integers.
            total = reductions.reduce_sum(ragged, axis, keepdims)
            return total / reductions.reduce_sum(creation.ones_like(ragged), axis, keepdims)
        if axis is None:
            result = dense(ragged.flat_values)
            return shapes.reshape(result, [1] * len(ragged.shape)) if keepdims else result
        axes = sorted(rules.axis_in(each, len(ragged.shape)) for each in np.ravel(axis))
        result = ragged
        for each in reversed(axes):
            result = _along(kind, dense, result, each, **attrs)
        for each in axes if keepdims else ():
            result = shapes.expand_dims(result, each)
        return result


def _form(kind: str) -> Callable[..., Any]:
    dense = getattr(reductions, f"reduce_{kind.lower()}")
    return lambda input_tensor, axis=None, keepdims=False, name=None: _reduce(
        kind, dense, input_tensor, axis, keepdims, name
    )


RAGGED.update(
    {
        f"reduce_{kind.lower()}": _form(kind)
        for kind in ["Sum", "Prod", "Mean", "Max", "Min", "All", "Any"]
    },
    reduce=_reduce,
)
