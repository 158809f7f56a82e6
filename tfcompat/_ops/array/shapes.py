"""Ops that read, check or change a tensor's shape, and leave its elements in their order."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.inference import partial_value, value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


@op(
    "Identity",
    "StopGradient",
    "Snapshot",
    "DeepCopy",
    "GuaranteeConst",
    "PreventGradient",
    shape=rules.same,
    batch=batched.elementwise,
    moves_only=True,
    ignores=["message"],
)
def _identity(input: Array) -> Array:
    return input


@op(
    "IdentityN",
    shape=lambda input: [tensor.shape for tensor in input],
    batch=lambda call, *inputs: list(inputs),
)
def _identity_n(input: list[Array]) -> list[Array]:
    return input


@op("Shape", shape=lambda input: [input.shape.rank], batch=batched.measured)
def _shape(input: Array, *, out_type: DType) -> Array:
    return np.array(input.shape, out_type._numpy)


@op("ShapeN", shape=lambda input: [[each.shape.rank] for each in input])
def _shapes(input: list[Array], *, out_type: DType) -> list[Array]:
    return [_shape(each, out_type=out_type) for each in input]


def _broadcast_length(*shapes: Tensor) -> Any:
    lengths = [each.shape.with_rank(1)[0] for each in shapes]
    return [None if None in lengths else max(lengths)]


@op("BroadcastArgs", shape=_broadcast_length)
def _broadcast_args(s0: Array, s1: Array) -> Array:
    shapes = TensorShape(rules.vector(s0, "s0")), TensorShape(rules.vector(s1, "s1"))
    return np.array(rules.broadcast_shapes(*shapes).as_list(), s0.dtype)


@op("BroadcastGradientArgs", shape=lambda s0, s1: ([None], [None]))
def _broadcast_axes(s0: Array, s1: Array) -> list[Array]:
    """For each of two shapes that differ, the axes along which it has the size 1."""
    rank = len(_broadcast_args(s0, s1))
    both = [np.pad(each, (rank - len(each), 0), constant_values=1) for each in (s0, s1)]
    differ = not np.array_equal(s0, s1)
    return [np.flatnonzero((each == 1) & differ).astype(s0.dtype) for each in both]


@op("Size", shape=rules.scalar, batch=batched.measured)
def _size(input: Array, *, out_type: DType) -> Array:
    return np.array(input.size, out_type._numpy)


@op("Rank", shape=rules.scalar, batch=batched.measured)
def _rank(input: Array) -> Array:
    return np.array(input.ndim, np.int32)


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


@functools.lru_cache(256)
def _worked_out(dims: tuple[int, ...], *sizes: int) -> list[int]:
    return reshaped(dims, list(sizes))


def _reshape_shape(tensor: Tensor, shape: Tensor) -> Any:
    sizes = partial_value(shape)
    if sizes is None:
        return value_as_shape(shape)
    wanted = sizes.ravel().tolist()
    if wanted.count(None) == 1 and not {-1, 0} & {*wanted}:  # The other sizes decide it.
        wanted = [-1 if size is None else size for size in wanted]
    return reshaped(tensor.shape._dims, wanted)


@op("Reshape", shape=_reshape_shape, batch=batched.reshaped, moves_only=True)
def _reshape(tensor: Array, shape: Array) -> Array:
    if shape.ndim > 1:
        raise ValueError(f"`shape` must be a vector, but has shape {list(shape.shape)}")
    return tensor.reshape(_worked_out(tensor.shape, *shape.ravel().tolist()))


def _expand_dims_shape(input: Tensor, dim: Tensor) -> Any:
    axes = rules.static_ints(dim)
    if not input.shape or axes is None:
        return unknown_shape(len(input.shape) + 1 if input.shape else None)
    dims = input.shape.as_list()
    dims.insert(rules.axis_in(axes[0], len(dims) + 1), 1)
    return dims


@op("ExpandDims", shape=_expand_dims_shape, batch=batched.reshaped, moves_only=True)
def _expand_dims(input: Array, dim: Array) -> Array:
    axis = rules.axis_in(dim, input.ndim + 1)
    return input.reshape(*input.shape[:axis], 1, *input.shape[axis:])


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


@op(
    "EnsureShape",
    shape=lambda input, *, shape: input.shape.merge_with(shape),
    batch=batched.reshaped,
)
def _ensure_shape(input: Array, *, shape: TensorShape) -> Array:
    if not shape.is_compatible_with(input.shape):
        raise ValueError(f"Shape of tensor {input.shape} is not compatible with expected {shape}")
    return input
