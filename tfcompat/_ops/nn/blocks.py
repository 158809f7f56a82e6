"""Ops that move blocks of an image into its depth or its batch, and back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.nn import windows
from tfcompat._values.shape import unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_ONLY = {"data_format": (b"NHWC", b"NCHW")}


def _divided(size: int | None, by: int) -> Any:
    if by < 1 or (size is not None and size % by):
        raise ValueError(f"Dimension size must be evenly divisible by {by} but is {size}")
    return size and size // by


def _times(size: int | None, by: int) -> Any:
    return size and size * by


def _to_depth_shape(input: Tensor, *, block_size: int, data_format: bytes) -> Any:
    batch, *lengths, depth = windows.dims(input, 4, data_format)
    shape = [batch, *(_divided(n, block_size) for n in lengths), _times(depth, block_size**2)]
    return windows.items_back(shape, data_format)


@op("SpaceToDepth", shape=_to_depth_shape, batch=windows.merged_batch, only=_ONLY)
def _space_to_depth(input: Array, *, block_size: int, data_format: bytes) -> Array:
    array = windows.to_last(input, data_format)
    batch, height, width, depth = array.shape
    height, width = _divided(height, block_size), _divided(width, block_size)
    array = array.reshape(batch, height, block_size, width, block_size, depth).swapaxes(2, 3)
    return windows.from_last(
        array.reshape(batch, height, width, depth * block_size**2), data_format
    )


def _from_depth_shape(input: Tensor, *, block_size: int, data_format: bytes) -> Any:
    batch, *lengths, depth = windows.dims(input, 4, data_format)
    shape = [batch, *(_times(n, block_size) for n in lengths), _divided(depth, block_size**2)]
    return windows.items_back(shape, data_format)


@op("DepthToSpace", shape=_from_depth_shape, batch=windows.merged_batch, only=_ONLY)
def _depth_to_space(input: Array, *, block_size: int, data_format: bytes) -> Array:
    array = windows.to_last(input, data_format)
    batch, height, width, depth = array.shape
    depth = _divided(depth, block_size**2)
    array = array.reshape(batch, height, width, block_size, block_size, depth).swapaxes(2, 3)
    array = array.reshape(batch, height * block_size, width * block_size, depth)
    return windows.from_last(array, data_format)


def _batched_sizes(shape: Sequence[Any], block: list[int], ends: list[int], to_batch: bool) -> Any:
    """The output's shape. `ends` are the paddings or crops, flat."""
    if len(shape) <= len(block) or len(ends) != 2 * len(block) or min(ends, default=0) < 0:
        raise ValueError(
            f"For the shape {list(shape)} and blocks of {block}, the paddings or crops must be a "
            f"pair of sizes for each block, not {ends}"
        )
    lengths = []
    for length, size, before, after in zip(shape[1:], block, ends[::2], ends[1::2], strict=False):
        if length is not None and to_batch:
            length = _divided(length + before + after, size)
        elif length is not None and (length := length * size - before - after) < 0:
            raise ValueError(f"The crops {ends} leave a negative size")
        lengths.append(length)
    batch = (_times if to_batch else _divided)(shape[0], math.prod(block))
    return [batch, *lengths, *shape[len(block) + 1 :]]


def _batched_shape(input: Tensor, block: Any, ends: Tensor, to_batch: bool) -> Any:
    """`block` is a tensor, or the size of a square."""
    given = input.shape.with_rank(4) if isinstance(block, int) else input.shape
    block = [block] * 2 if isinstance(block, int) else rules.static_ints(block)
    if not given or block is None:
        return unknown_shape(given.rank)
    shape, known = given.as_list(), rules.static_ints(ends)
    if known is None:
        shape[1 : len(block) + 1], known = [None] * len(block), [0, 0] * len(block)
    return _batched_sizes(shape, block, known, to_batch)


def _to_batch(input: Array, block: list[int], paddings: Array) -> Array:
    count = len(block)
    shape = _batched_sizes(input.shape, block, paddings.ravel().tolist(), to_batch=True)
    array = windows.padded(input, paddings.reshape(-1, 2).tolist())
    pairs = [size for pair in zip(shape[1:], block, strict=False) for size in pair]
    array = array.reshape(len(input), *pairs, math.prod(shape[count + 1 :]))
    inner, outer = range(2, 2 * count + 1, 2), range(1, 2 * count, 2)
    return array.transpose(*inner, 0, *outer, -1).reshape(shape)


def _from_batch(input: Array, block: list[int], crops: Array) -> Array:
    count, ends = len(block), crops.ravel().tolist()
    shape = _batched_sizes(input.shape, block, ends, to_batch=False)
    whole = _batched_sizes(input.shape, block, [0] * len(ends), to_batch=False)
    array = input.reshape(
        *block, shape[0], *input.shape[1 : count + 1], math.prod(shape[count + 1 :])
    )
    pairs = [axis for index in range(count) for axis in (count + 1 + index, index)]
    kept = [slice(start, start + n) for start, n in zip(ends[::2], shape[1:], strict=False)]
    return array.transpose(count, *pairs, -1).reshape(whole)[(slice(None), *kept)]


@op(
    "SpaceToBatchND",
    shape=lambda x, block, ends: _batched_shape(x, block, ends, True),
)
def _space_to_batch_nd(input: Array, block_shape: Array, paddings: Array) -> Array:
    return _to_batch(input, block_shape.ravel().tolist(), paddings)


@op(
    "BatchToSpaceND",
    shape=lambda x, block, ends: _batched_shape(x, block, ends, False),
)
def _batch_to_space_nd(input: Array, block_shape: Array, crops: Array) -> Array:
    return _from_batch(input, block_shape.ravel().tolist(), crops)


@op(
    "SpaceToBatch",
    shape=lambda x, ends, *, block_size: _batched_shape(x, block_size, ends, True),
)
def _space_to_batch(input: Array, paddings: Array, *, block_size: int) -> Array:
    return _to_batch(input, [block_size] * 2, paddings)


@op(
    "BatchToSpace",
    shape=lambda x, ends, *, block_size: _batched_shape(x, block_size, ends, False),
)
def _batch_to_space(input: Array, crops: Array, *, block_size: int) -> Array:
    return _from_batch(input, [block_size] * 2, crops)
