"""Ops that read, check or change a tensor's shape, and leave its elements in their order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import batched, rules
from tfcompat._values import dtypes, nest
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.specs import RAGGED, CompositeTensor
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


@op(
    "Identity",
    "StopGradient",
    "Snapshot",
    shape=rules.same,
    batch=batched.elementwise,
    moves_only=True,
)
def _identity(input: Array) -> Array:
    return input


@op("IdentityN", shape=lambda input: [tensor.shape for tensor in input])
def _identity_n(input: list[Array]) -> list[Array]:
    return input


def identity(input: Any, name: str | None = None) -> Any:
    """Return a tensor with the same value: in a graph, a way to give it a name."""
    if isinstance(input, CompositeTensor):
        return nest.map_structure(identity, input, expand_composites=True)
    return apply("Identity", input, name=name)


@op("Shape", shape=lambda input: [input.shape.rank], batch=batched.measured)
def _shape(input: Array, *, out_type: DType) -> Array:
    return np.array(input.shape, out_type._numpy)


@op("Size", shape=rules.scalar, batch=batched.measured)
def _size(input: Array, *, out_type: DType) -> Array:
    return np.array(input.size, out_type._numpy)


@op("Rank", shape=rules.scalar, batch=batched.measured)
def _rank(input: Array) -> Array:
    return np.array(input.ndim, np.int32)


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


def reshaped(dims: Sequence[Any] | None, sizes: list[Any]) -> list[Any]:
    """`sizes` with its -1 worked out, if a tensor of shape `dims` can take that shape."""
    if sizes.count(-1) > 1 or any(size is not None and size < -1 for size in sizes):
        raise ValueError(f"The shape {sizes} may hold one -1, and no other negative size")
    if dims is None or None in dims or None in sizes:
        return [None if size == -1 else size for size in sizes]
    count, given = math.prod(dims), math.prod(size for size in sizes if size != -1)
    # Beside a size of 0, the other sizes decide: (0, 2, 3) to (0, -1) gives (0, 6).
    kept = count if given else math.prod(filter(None, dims))
    inferred = kept // math.prod(size for size in sizes if size > 0)
    if count != (given * inferred if -1 in sizes else given):
        raise ValueError(f"Cannot reshape a tensor with {count} elements to shape {sizes}")
    return [inferred if size == -1 else size for size in sizes]


def _reshape_shape(tensor: Tensor, shape: Tensor) -> Any:
    sizes = partial_value(shape)
    return UNKNOWN if sizes is None else reshaped(tensor.shape._dims, sizes.ravel().tolist())


@op("Reshape", shape=_reshape_shape, batch=batched.reshaped, moves_only=True)
def _reshape(tensor: Array, shape: Array) -> Array:
    if shape.ndim > 1:
        raise ValueError(f"`shape` must be a vector, but has shape {list(shape.shape)}")
    return tensor.reshape(reshaped(tensor.shape, shape.ravel().tolist()))


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """Give the same elements another shape. One size may be -1, to be worked out."""
    if hasattr(tensor, "row_splits"):
        tensor = tensor.flat_values
    return apply("Reshape", tensor, shape, name=name)


def _expand_dims_shape(input: Tensor, dim: Tensor) -> Any:
    axes = rules.static_ints(dim)
    if not input.shape or axes is None:
        return unknown_shape(len(input.shape) + 1 if input.shape else None)
    dims = input.shape.as_list()
    dims.insert(rules.axis_in(axes[0], len(dims) + 1), 1)
    return dims


@op("ExpandDims", shape=_expand_dims_shape, batch=batched.reshaped, moves_only=True)
def _expand_dims(input: Array, dim: Array) -> Array:
    return np.expand_dims(input, rules.axis_in(dim, input.ndim + 1))


def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """Insert a dimension of size 1."""
    if hasattr(input, "row_splits"):
        return RAGGED["expand_dims"](input, axis)
    return apply("ExpandDims", input, axis, name=name)


def _squeezed(dims: Sequence[Any], axes: list[int]) -> list[Any] | None:
    if not axes:
        return None if None in dims else [size for size in dims if size != 1]
    axes = [rules.axis_in(axis, len(dims)) for axis in axes]
    for axis in axes:
        if dims[axis] not in (1, None):
            raise ValueError(f"Can not squeeze dim[{axis}], expected a size of 1, got {dims[axis]}")
    return [size for axis, size in enumerate(dims) if axis not in axes]


def _squeeze_shape(input: Tensor, *, squeeze_dims: list[int]) -> Any:
    return _squeezed(input.shape.as_list(), squeeze_dims) if input.shape else UNKNOWN


@op("Squeeze", shape=_squeeze_shape, batch=batched.reshaped, moves_only=True)
def _squeeze(input: Array, *, squeeze_dims: list[int]) -> Array:
    return input.reshape(_squeezed(input.shape, squeeze_dims) or ())


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Remove dimensions of size 1: those in `axis`, or all."""
    axes = axis if axis is None or isinstance(axis, list | tuple) else [axis]
    return apply("Squeeze", input, squeeze_dims=axes, name=name)


@op(
    "EnsureShape",
    shape=lambda input, *, shape: input.shape.merge_with(shape),
    batch=batched.reshaped,
)
def _ensure_shape(input: Array, *, shape: TensorShape) -> Array:
    if not shape.is_compatible_with(input.shape):
        raise ValueError(f"Shape of tensor {input.shape} is not compatible with expected {shape}")
    return input


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """Check a tensor's shape when it is computed, and make it known in a graph."""
    return apply("EnsureShape", convert_to_tensor(x), shape=TensorShape(shape), name=name)
