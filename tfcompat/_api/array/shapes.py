"""Ops that read, check or change a tensor's shape, and leave its elements in their order."""

from __future__ import annotations

from typing import Any

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes, nest
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import RAGGED, CompositeTensor
from tfcompat._values.tensor import Tensor


def identity(input: Any, name: str | None = None) -> Any:
    """Return a tensor with the same value: in a graph, a way to give it a name."""
    if isinstance(input, CompositeTensor):
        return nest.map_structure(identity, input, expand_composites=True)
    return apply("Identity", input, name=name)


def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """Return the shape as a vector, int32 by default. A ragged tensor's can only be indexed."""
    out_type = dtypes.as_dtype(out_type or dtypes.int32)
    if hasattr(input, "row_splits"):
        return RAGGED["shape"](input, out_type)
    if hasattr(input, "dense_shape"):
        return apply("Cast", input.dense_shape, DstT=out_type, name=name)
    return apply("Shape", input, out_type=out_type, name=name)


def shape_v1(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Like `tf.shape`, with TensorFlow 1's order of arguments."""
    return shape(input, out_type, name)


def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """Return the number of elements."""
    if hasattr(input, "dense_shape"):
        count = apply("Prod", input.dense_shape, [0])
        return apply("Cast", count, DstT=dtypes.as_dtype(out_type or dtypes.int32), name=name)
    return apply("Size", getattr(input, "flat_values", input), out_type=out_type, name=name)


def size_v1(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Like `tf.size`, with TensorFlow 1's order of arguments."""
    return size(input, out_type, name)


def rank(input: Any, name: str | None = None) -> Tensor:
    """Return the number of dimensions."""
    if isinstance(input, CompositeTensor):
        with name_scope_v1(name, "Rank"):
            if hasattr(input, "dense_shape"):
                return size(input.dense_shape)
            return constant(input._type_spec.shape.rank, dtypes.int32)
    return apply("Rank", input, name=name)


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """Give the same elements another shape. One size may be -1, to be worked out."""
    if hasattr(tensor, "row_splits"):
        tensor = tensor.flat_values
    return apply("Reshape", tensor, shape, name=name)


def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """Insert a dimension of size 1."""
    if hasattr(input, "row_splits"):
        return RAGGED["expand_dims"](input, axis)
    return apply("ExpandDims", input, axis, name=name)


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Remove dimensions of size 1: those in `axis`, or all."""
    axes = axis if axis is None or isinstance(axis, list | tuple) else [axis]
    return apply("Squeeze", input, squeeze_dims=axes, name=name)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """Check a tensor's shape when it is computed, and make it known in a graph."""
    return apply("EnsureShape", convert_to_tensor(x), shape=TensorShape(shape), name=name)
