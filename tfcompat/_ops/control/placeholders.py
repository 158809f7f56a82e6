"""Placeholders: the inputs of a graph."""

from __future__ import annotations

from tfcompat._graph.registry import op
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


@op("Placeholder", shape=lambda *, shape: shape)
def _placeholder(*, dtype: DType, shape: TensorShape) -> Array:
    raise ValueError(f"You must feed a value of dtype {dtype.name} and shape {shape} for it")


def _default_shape(input: Tensor, *, shape: TensorShape) -> TensorShape:
    input.shape.assert_is_compatible_with(shape)
    return shape


# Stateful, so that its default is never taken for a constant.
@op("PlaceholderWithDefault", shape=_default_shape, stateful=True, ignores=("shape",))
def _placeholder_with_default(input: Array) -> Array:
    return input
