"""Ops that join, split, repeat and reorder whole tensors."""

from __future__ import annotations

import functools
import itertools
import operator
from typing import Any

import numpy as np

from tfcompat._graph import batches
from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rows, rules
from tfcompat._ops.array.creation import filled
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import UNKNOWN, TensorShape, unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array


def _pack_shape(values: list[Tensor], *, axis: int) -> Any:
    shape = functools.reduce(TensorShape.merge_with, (tensor.shape for tensor in values))
    if not shape:
        return UNKNOWN
    axis = rules.axis_in(axis, len(shape) + 1)
    return [*shape[:axis], len(values), *shape[axis:]]


def _pack_batch(*values: Array, axis: int) -> Array:
    return np.stack(values, axis + (axis >= 0))


@op("Pack", shape=_pack_shape, batch=batched.leading(_pack_batch, 1 << 20), moves_only=True)
def _pack(values: list[Array], *, axis: int) -> Array:
    if axis in (0, -1) and not any(each.ndim for each in values):  # Five times as quick.
        return batches.stack(values) if values[0].dtype == object else np.array(values)
    return np.stack(values, axis)


def _unpack_shape(value: Tensor, *, num: int, axis: int) -> list[Any]:
    if not value.shape:
        return [UNKNOWN] * num
    axis = rules.axis_in(axis, len(value.shape))
    return [value.shape[:axis] + value.shape[axis + 1 :]] * num


def _unpack_batch(value: Array, *, num: int, axis: int) -> list[Array]:
    return _unpack(value, num=num, axis=axis + (axis >= 0))


@op("Unpack", shape=_unpack_shape, batch=batched.leading(_unpack_batch))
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


def _concat_batch(*inputs: Array) -> Array:
    return _concat(list(inputs[:-1]), batched.shifted(inputs[-1], inputs[0].ndim))


def _concat_rule(call: Call, *inputs: Any) -> Outputs:
    *parts, axis = inputs
    first = next((part[0] for part in parts if isinstance(part, list)), None)
    if first is not None and isinstance(axis, Same) and axis.array.tolist() in (0, -first.ndim):
        return rows.concatenated(call, parts)
    return batched.leading(_concat_batch, -1)(call, *inputs)


@op("ConcatV2", shape=_concat_shape, batch=_concat_rule, moves_only=True)
def _concat(values: list[Array], axis: Array) -> Array:
    return np.concatenate(values, rules.one(axis, "axis"))


op("Concat", shape=lambda axis, values: _concat_shape(values, axis), moves_only=True)(
    lambda axis, values: _concat(values, axis)
)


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


def _split_batch(value: Array, sizes: Array, axis: Array, *, num_split: int) -> list[Array]:
    return _split_v(value, sizes, batched.shifted(axis, value.ndim), num_split=num_split)


@op("SplitV", batch=batched.leading(_split_batch), shape=_split_v_shape)
def _split_v(value: Array, sizes: Array, axis: Array, *, num_split: int) -> list[Array]:
    if sizes.shape != (num_split,):
        raise ValueError(f"Expected {num_split} sizes, got shape {list(sizes.shape)}")
    index = rules.axis_in(axis, value.ndim)
    ends = itertools.accumulate(_split_sizes(value.shape[index], sizes.tolist()), initial=0)
    return [value[(*[slice(None)] * index, slice(*pair))] for pair in itertools.pairwise(ends)]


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


@op("Tile", shape=_tile_shape, batch=batched.leading(lambda x, counts: np.tile(x, [1, *counts])))
def _tile(input: Array, multiples: Array) -> Array:
    if multiples.shape != (input.ndim,):
        raise ValueError(
            f"Expected {input.ndim} multiples, one for each dimension, got {multiples}"
        )
    counts = multiples.tolist()
    if min(counts, default=0) < 0 or any(
        n != 1 != size for n, size in zip(counts, input.shape, strict=True)
    ):
        return np.tile(input, counts)
    tiled = np.empty(list(map(operator.mul, counts, input.shape)), input.dtype)
    tiled[...] = input
    return tiled


def _transpose_shape(x: Tensor, perm: Tensor) -> Any:
    axes = rules.static_ints(perm)
    if axes is None:
        return x.shape if x.shape.rank in (0, 1) else unknown_shape(x.shape.rank or perm.shape[0])
    return [x.shape.with_rank(len(axes))[axis] for axis in axes]


def _transpose_batch(x: Array, perm: Array) -> Array:
    return x.transpose(0, *batched.shifted(perm, x.ndim))


@op("Transpose", shape=_transpose_shape, batch=batched.leading(_transpose_batch))
def _transpose(x: Array, perm: Array) -> Array:
    return x.transpose(rules.vector(perm, "perm"))


op("ConjugateTranspose", shape=_transpose_shape)(lambda x, perm: _transpose(x, perm).conj())


def _reverse_batch(tensor: Array, axis: Array) -> Array:
    return _reverse(tensor, batched.shifted(axis, tensor.ndim))


@op("ReverseV2", shape=rules.same, batch=batched.leading(_reverse_batch))
def _reverse(tensor: Array, axis: Array) -> Array:
    flipped = np.flip(tensor, tuple(rules.vector(axis, "axis"))) if tensor.ndim else tensor
    # NumPy would read a view of mirrored pixels one pixel at a time, in every op that follows.
    is_mirrored = flipped.ndim > 1 and flipped.strides[-2] < 0 and flipped.shape[-1] < 16
    is_worth_it = is_mirrored and flipped.size > 1024 and not flipped.dtype.hasobject
    return np.asarray(kernels().copy(flipped)) if is_worth_it else flipped


op("Reverse", shape=rules.same)(lambda tensor, dims: _reverse(tensor, np.flatnonzero(dims)))


def _sequences_shape(input: Tensor, lengths: Tensor, *, batch_dim: int) -> Any:
    if not input.shape:
        return UNKNOWN
    count = input.shape[batch_dim : batch_dim + 1].merge_with(lengths.shape)
    return input.shape[:batch_dim] + count + input.shape[batch_dim + 1 :]


@op("ReverseSequence", shape=_sequences_shape)
def _reverse_sequence(input: Array, lengths: Array, *, seq_dim: int, batch_dim: int) -> Array:
    if min(seq_dim, batch_dim) < 0:
        raise ValueError(f"The axes must not be negative, but are {seq_dim} and {batch_dim}")
    rows = np.moveaxis(input, (batch_dim, seq_dim), (0, 1))
    if lengths.shape != rows.shape[:1]:
        raise ValueError(f"Expected {len(rows)} lengths, got the shape {list(lengths.shape)}")
    rules.check_indices(lengths, rows.shape[1] + 1, "seq_lengths")
    steps, ends = np.arange(rows.shape[1]), lengths[:, None]
    turned = rows[np.arange(len(rows))[:, None], np.where(steps < ends, ends - 1 - steps, steps)]
    return np.moveaxis(turned, (0, 1), (batch_dim, seq_dim))


def _roll_batch(input: Array, shift: Array, axis: Array) -> Array:
    return _roll(input, shift, batched.shifted(axis, input.ndim))


@op("Roll", shape=rules.same, batch=batched.leading(_roll_batch))
def _roll(input: Array, shift: Array, axis: Array) -> Array:
    if not input.ndim or shift.ndim > 1 or shift.shape != axis.shape:
        raise ValueError(f"Cannot roll the shape {list(input.shape)} by {shift} along {axis}")
    return np.roll(input, shift.ravel().tolist(), axis.ravel().tolist()) if axis.size else input


def _pad_shape(input: Tensor, paddings: Tensor, *value: Tensor) -> Any:
    widths = partial_value(paddings)
    if widths is None:
        return unknown_shape(input.shape.rank)
    rows = zip(input.shape.with_rank(len(widths)), widths.tolist(), strict=True)
    return [None if None in (size, *pair) else size + sum(pair) for size, pair in rows]


def _padded_sizes(input: Array, paddings: Array) -> list[int]:
    if paddings.shape != (input.ndim, 2) or (paddings < 0).any():
        raise ValueError(f"`paddings` must be {input.ndim} pairs of sizes, got {paddings.tolist()}")
    sizes = [size + sum(pair) for size, pair in zip(input.shape, paddings.tolist(), strict=True)]
    rules.check_growth(sizes, input, "Padding")
    return sizes


def _pad_batch(call: Call, *inputs: Any) -> Outputs:
    def compute(input: Array, paddings: Array, *value: Array) -> list[Array]:
        return call.run(input, np.concatenate([[[0, 0]], paddings]), *value)

    return batched.leading(compute)(call, *inputs)


@op("PadV2", shape=_pad_shape, batch=_pad_batch)
def _pad(input: Array, paddings: Array, value: Array) -> Array:
    padded = filled(np.array(_padded_sizes(input, paddings), np.int64), value)
    starts = zip(paddings[:, 0].tolist(), input.shape, strict=True)
    padded[tuple(slice(start, start + size) for start, size in starts)] = input[()]
    return padded


@op("Pad", shape=_pad_shape, batch=_pad_batch)
def _pad_with_zeros(input: Array, paddings: Array, *, T: DType) -> Array:
    return _pad(input, paddings, arrays.zeros((), T))


@op("MirrorPad", shape=_pad_shape, batch=_pad_batch, only={"mode": [b"REFLECT", b"SYMMETRIC"]})
def _mirror_pad(input: Array, paddings: Array, *, mode: bytes) -> Array:
    _padded_sizes(input, paddings)
    if (paddings.max(axis=1) > np.subtract(input.shape, mode == b"REFLECT")).any():
        raise ValueError(f"The paddings {paddings.tolist()} exceed the shape {list(input.shape)}")
    return (
        np.pad(input, paddings, "reflect" if mode == b"REFLECT" else "symmetric")
        if input.ndim
        else input
    )
