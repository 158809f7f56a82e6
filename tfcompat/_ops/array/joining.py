"""Ops that join, split, repeat and reorder whole tensors."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.array import creation
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _pack_shape(values: list[Tensor], *, axis: int) -> Any:
    shape = functools.reduce(TensorShape.merge_with, (tensor.shape for tensor in values))
    if not shape:
        return UNKNOWN
    axis = rules.axis_in(axis, len(shape) + 1)
    return [*shape[:axis], len(values), *shape[axis:]]


@op("Pack", shape=_pack_shape, batch=batched.moved, moves_only=True)
def _pack(values: list[Array], *, axis: int) -> Array:
    return np.stack(values, axis)


def _unpack_shape(value: Tensor, *, num: int, axis: int) -> list[Any]:
    if not value.shape:
        return [UNKNOWN] * num
    axis = rules.axis_in(axis, len(value.shape))
    return [value.shape[:axis] + value.shape[axis + 1 :]] * num


@op("Unpack", shape=_unpack_shape, batch=batched.moved)
def _unpack(value: Array, *, num: int, axis: int) -> list[Array]:
    value = np.moveaxis(value, axis, 0)
    if len(value) != num:
        raise ValueError(f"Axis {axis} must have size {num}, but has {len(value)}")
    return [value[index, ...] for index in range(num)]


def _concat_shape(values: list[Tensor], axis: Tensor) -> Any:
    rank = next((len(tensor.shape) for tensor in values if tensor.shape), None)
    known = rules.static_ints(axis)
    if rank is None or known is None:
        return unknown_shape(rank)
    index = rules.axis_in(known[0], rank)
    dims = [tensor.shape.with_rank(rank).as_list() for tensor in values]
    sizes = [each.pop(index) for each in dims]
    rest = functools.reduce(TensorShape.merge_with, dims, UNKNOWN)
    return [*rest[:index], None if None in sizes else sum(sizes), *rest[index:]]


@op("ConcatV2", shape=_concat_shape, batch=batched.moved, moves_only=True)
def _concat(values: list[Array], axis: Array) -> Array:
    return np.concatenate(values, rules.one(axis, "axis"))


def _split_sizes(total: int | None, sizes: list[Any]) -> list[Any]:
    if total is None or None in sizes:
        return [None if size == -1 else size for size in sizes]
    rest = total - sum(size for size in sizes if size != -1)
    result = [rest if size == -1 else size for size in sizes]
    if sizes.count(-1) > 1 or min(result) < 0 or sum(result) != total:
        raise ValueError(f"Cannot split a dimension of size {total} into {sizes}")
    return result


def _even_sizes(total: int | None, count: int) -> list[Any]:
    if count < 1 or (total or 0) % count:
        raise ValueError(f"Cannot split a dimension of size {total} into {count} equal parts")
    return [None if total is None else total // count] * count


def _pieces_shape(value: Tensor, axis: Tensor, count: int, sizes: list[Any] | None) -> list[Any]:
    known = rules.static_ints(axis)
    if not value.shape or known is None:
        return [unknown_shape(value.shape.rank)] * count
    index = rules.axis_in(known[0], len(value.shape))
    total = value.shape[index]
    sizes = _even_sizes(total, count) if sizes is None else _split_sizes(total, sizes)
    return [[*value.shape[:index], size, *value.shape[index + 1 :]] for size in sizes]


def _split_v_shape(value: Tensor, sizes: Tensor, axis: Tensor, *, num_split: int) -> list[Any]:
    known = partial_value(sizes)
    listed = [None] * num_split if known is None else known.tolist()
    return _pieces_shape(value, axis, num_split, listed)


@op("SplitV", batch=batched.moved, shape=_split_v_shape)
def _split_v(value: Array, sizes: Array, axis: Array, *, num_split: int) -> list[Array]:
    if sizes.shape != (num_split,):
        raise ValueError(f"Expected {num_split} sizes, got shape {list(sizes.shape)}")
    index = rules.axis_in(axis, value.ndim)
    return np.split(value, np.cumsum(_split_sizes(value.shape[index], sizes.tolist()))[:-1], index)


@op(
    "Split",
    batch=batched.moved,
    shape=lambda axis, value, *, num_split: _pieces_shape(value, axis, num_split, None),
)
def _split(axis: Array, value: Array, *, num_split: int) -> list[Array]:
    sizes = _even_sizes(value.shape[rules.axis_in(axis, value.ndim)], num_split)
    return _split_v(value, np.array(sizes), axis, num_split=num_split)


def _tile_shape(input: Tensor, multiples: Tensor) -> Any:
    counts = partial_value(multiples)
    if counts is None:
        return unknown_shape(input.shape.rank)
    pairs = zip(input.shape.with_rank(counts.size), counts.ravel(), strict=True)
    return [None if size is None or count is None else size * count for size, count in pairs]


@op("Tile", shape=_tile_shape, batch=batched.moved)
def _tile(input: Array, multiples: Array) -> Array:
    if multiples.shape != (input.ndim,):
        raise ValueError(
            f"Expected {input.ndim} multiples, one for each dimension, got {multiples}"
        )
    return np.tile(input, multiples.tolist())


def _transpose_shape(x: Tensor, perm: Tensor) -> Any:
    axes = rules.static_ints(perm)
    if axes is None:
        return unknown_shape(x.shape.rank)
    return [x.shape.with_rank(len(axes))[axis] for axis in axes]


@op("Transpose", shape=_transpose_shape, batch=batched.moved)
def _transpose(x: Array, perm: Array) -> Array:
    return x.transpose(perm.tolist())


@op("ReverseV2", shape=rules.same, batch=batched.moved)
def _reverse(tensor: Array, axis: Array) -> Array:
    return np.flip(tensor, tuple(axis.ravel().tolist()))


def _pad_shape(input: Tensor, paddings: Tensor, *value: Tensor) -> Any:
    widths = partial_value(paddings)
    if widths is None:
        return unknown_shape(input.shape.rank)
    rows = zip(input.shape.with_rank(len(widths)), widths.tolist(), strict=True)
    return [None if None in (size, *pair) else size + sum(pair) for size, pair in rows]


@op("PadV2", shape=_pad_shape)
def _pad(input: Array, paddings: Array, value: Array) -> Array:
    if paddings.shape != (input.ndim, 2) or (paddings < 0).any():
        raise ValueError(f"`paddings` must be {input.ndim} pairs of sizes, got {paddings.tolist()}")
    padded = creation.filled(paddings.sum(axis=1) + input.shape, value)
    starts = zip(paddings[:, 0].tolist(), input.shape, strict=True)
    padded[tuple(slice(start, start + size) for start, size in starts)] = input[()]
    return padded


@op("MirrorPad", shape=_pad_shape)
def _mirror_pad(input: Array, paddings: Array, *, mode: bytes) -> Array:
    if (paddings.max(axis=1) > np.subtract(input.shape, mode == b"REFLECT")).any():
        raise ValueError(f"The paddings {paddings.tolist()} exceed the shape {list(input.shape)}")
    return np.pad(input, paddings, "reflect" if mode == b"REFLECT" else "symmetric")
