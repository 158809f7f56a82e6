"""Variants that hold some tensors, or nothing."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.shape import TensorShape
from tfcompat.plugin import Array


class Held(NamedTuple):
    parts: list[Array] | None


@op("OptionalFromValue", shape=rules.scalar)
def _from_value(components: list[Array]) -> Held:
    return Held(components)


@op("OptionalNone", shape=rules.scalar)
def _none() -> Held:
    return Held(None)


@op("OptionalHasValue", shape=rules.scalar)
def _has_value(optional: Array) -> Array:
    return np.array(rules.held(optional, Held).parts is not None)


@op(
    "OptionalGetValue",
    shape=lambda optional, *, output_shapes: output_shapes,
    ignores=("output_types",),
)
def _get_value(optional: Array, *, output_shapes: list[TensorShape]) -> Any:
    if (parts := rules.held(optional, Held).parts) is None:
        raise ValueError("The given optional does not have a value")
    for part, shape in zip(parts, output_shapes, strict=True):
        shape.assert_is_compatible_with(part.shape)
    return parts
