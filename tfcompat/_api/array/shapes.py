"""Ops that read, check or change a tensor's shape, and leave its elements in their order."""

from __future__ import annotations

from typing import Any

from tfcompat._api.dispatch import dispatching
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._ops import rules
from tfcompat._values import dtypes, nest
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import CompositeTensor
from tfcompat._values.tensor import Tensor


def identity(input: Any, name: str | None = None) -> Any:
    """Return a tensor with the same value: in a graph, a way to give it a name."""
    if isinstance(input, CompositeTensor):
        return nest.map_structure(identity, input, expand_composites=True)
    return apply("Identity", input, name=name)


@dispatching
def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """Return the shape as a vector, int32 by default."""
    out_type = dtypes.as_dtype(out_type or dtypes.int32)
    if hasattr(input, "dense_shape"):
        return apply("Cast", input.dense_shape, DstT=out_type, name=name)
    return apply("Shape", input, out_type=out_type, name=name)


@dispatching
def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """Return the number of elements."""
    if hasattr(input, "dense_shape"):
        count = apply("Prod", input.dense_shape, [0])
        return apply("Cast", count, DstT=dtypes.as_dtype(out_type or dtypes.int32), name=name)
    return apply("Size", input, out_type=out_type, name=name)


@dispatching
def rank(input: Any, name: str | None = None) -> Tensor:
    """Return the number of dimensions."""
    if hasattr(input, "dense_shape"):
        return size(input.dense_shape, name=name or "Rank")
    return apply("Rank", input, name=name)


@dispatching
def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """Give the same elements another shape. One size may be -1, to be worked out."""
    return apply("Reshape", tensor, shape, name=name)


@dispatching
def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """Insert a dimension of size 1."""
    return apply("ExpandDims", input, axis, name=name)


@dispatching
def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Remove dimensions of size 1: those in `axis`, or all."""
    axes = axis if axis is None or isinstance(axis, list | tuple) else [axis]
    if any(isinstance(each, Tensor) for each in axes or ()):
        raise TypeError(f"`axis` must be an integer or a list of them, not a tensor: {axis!r}.")
    return apply("Squeeze", input, squeeze_dims=axes, name=name)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """Check a tensor's shape when it is computed, and make it known in a graph."""
    return apply("EnsureShape", convert_to_tensor(x), shape=TensorShape(shape), name=name)


def identity_n(input: Any, name: str | None = None) -> list[Tensor]:
    """Like `identity`, for a list of tensors."""
    return apply_all("IdentityN", input, name=name)


def stop_gradient(input: Any, name: str | None = None) -> Any:
    """Like `identity`. In an exported graph, TensorFlow differentiates no further."""
    if isinstance(input, CompositeTensor):
        return nest.map_structure(stop_gradient, input, expand_composites=True)
    return apply("StopGradient", input, name=name)


def guarantee_const(input: Any, name: str | None = None) -> Tensor:
    """Like `identity`. In an exported graph, TensorFlow takes it for a constant."""
    return apply("GuaranteeConst", input, name=name)


def is_symbolic_tensor(tensor: Any) -> bool:
    """Whether `tensor` belongs to a graph, and so has no value."""
    return isinstance(tensor, SymbolicTensor)


def shape_n(input: Any, out_type: Any = dtypes.int32, name: str | None = None) -> list[Tensor]:
    """Return the shape of each of a list of tensors."""
    return apply_all("ShapeN", input, out_type=out_type, name=name)


@dispatching
def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> Tensor:
    """Return the shape that two shapes, given as vectors, broadcast to."""
    return apply("BroadcastArgs", shape_x, shape_y)


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    """Return the TensorShape that two broadcast to."""
    return rules.broadcast_shapes(TensorShape(shape_x), TensorShape(shape_y))
