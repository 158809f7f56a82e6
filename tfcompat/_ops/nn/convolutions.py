"""Convolutions: plain, grouped, depthwise and transposed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph import registry
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops.nn import windows
from tfcompat._ops.nn.windows import Window
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Ints = Sequence[int]

_ONLY = {"padding": windows.PADDINGS, "data_format": windows.FORMATS}
# Windows are copied out for a matrix product in pieces of about this size.
_PIECE_BYTES = 4 << 20


def _products(slid: Array, weights: Array, result: Array) -> None:
    """Fill `result` with each window times `weights`, which is [groups, inputs, outputs]."""
    groups, size, _ = weights.shape
    if result.ndim > 1 and len(slid) == 1:
        _products(slid[0], weights, result[0])
    elif result.ndim > 1 and slid.nbytes > _PIECE_BYTES:
        step = max(len(slid) * _PIECE_BYTES // slid.nbytes, 1)
        for start in range(0, len(slid), step):
            _products(slid[start : start + step], weights, result[start : start + step])
    elif groups == 1:
        rows = np.ascontiguousarray(slid).reshape(-1, size)
        np.matmul(rows, weights[0], out=result.reshape(len(rows), -1))
    else:
        by_group = np.moveaxis(slid.reshape(*slid.shape[:-1], groups, -1), -2, 0)
        product = by_group.reshape(groups, -1, size) @ weights
        result[...] = product.transpose(1, 0, 2).reshape(result.shape)


def _groups(channels: int, depth: int, outputs: int) -> int:
    if not depth or not channels or channels % depth or outputs % (channels // depth):
        raise ValueError(
            f"The input's depth, {channels}, must be a multiple of the filter's, {depth}, and the "
            f"output's depth, {outputs}, a multiple of their ratio"
        )
    return channels // depth


def _convolve(array: Array, filter: Array, window: Window) -> Array:
    """With the channels last. A filter is [*window, channels of one group, outputs]."""
    slid, weights = window.slide(windows.widened(array)), windows.widened(filter)
    depth, outputs = filter.shape[-2:]
    groups = _groups(array.shape[-1], depth, outputs)
    result = np.zeros((*slid.shape[: array.ndim - 1], outputs), weights.dtype)
    if depth == 1 and groups == outputs > 1:
        for place in np.ndindex(*window.sizes):
            result += slid[(..., *place, slice(None))] * weights[place]
    elif result.size:
        _products(slid, weights.reshape(-1, groups, outputs // groups).transpose(1, 0, 2), result)
    return result.astype(array.dtype, copy=False)


def _spread(array: Array, filter: Array, window: Window, shape: Ints) -> Array:
    """The transpose of `_convolve`, for an input of `shape`."""
    depth, outputs = filter.shape[-2:]
    if len(shape) != filter.ndim or min(shape) < 0:
        raise ValueError(f"`input_sizes` must be {filter.ndim} sizes, not {list(shape)}")
    groups, lengths = _groups(shape[-1], depth, outputs), shape[1:-1]
    wanted = (shape[0], *window.counts(lengths), outputs)
    if array.shape != wanted:
        raise ValueError(
            f"Size of out_backprop doesn't match computed: {list(array.shape)}, not {list(wanted)}"
        )
    pads, weights = window.pads(lengths), windows.widened(filter)
    full = [length + sum(ends) for length, ends in zip(lengths, pads, strict=True)]
    limits._check_fill("Spreading", [shape[0], *full, shape[-1]], array.nbytes, weights.itemsize)
    result = np.zeros((shape[0], *full, shape[-1]), weights.dtype)
    rows = windows.widened(array).reshape(-1, groups, outputs // groups).transpose(1, 0, 2)
    for place in np.ndindex(*window.sizes):
        product = rows @ weights[place].reshape(depth, groups, -1).transpose(1, 2, 0)
        steps = zip(place, window.dilations, window.strides, wanted[1:], strict=False)
        reached = [slice(at * gap, at * gap + n * stride, stride) for at, gap, stride, n in steps]
        result[(slice(None), *reached)] += product.transpose(1, 0, 2).reshape(
            *wanted[:-1], shape[-1]
        )
    inside = [slice(ends[0], ends[0] + length) for ends, length in zip(pads, lengths, strict=True)]
    return result[(slice(None), *inside)].astype(array.dtype, copy=False)


def _grouped(filter: Array) -> Array:
    """A depthwise filter as that of a convolution with a group for each channel."""
    return filter.reshape(*filter.shape[:-2], 1, math.prod(filter.shape[-2:]))


def _shape(input: Any, filter: Tensor, rank: int, data_format: bytes, *attrs: Any) -> Any:
    strides, padding, dilations, explicit = attrs
    batch, *lengths, channels = windows.dims(input, rank, data_format)
    *sizes, depth, outputs = windows.dims(filter, rank)
    if channels is not None and depth is not None and outputs is not None:
        _groups(channels, depth, outputs * channels)
    window = Window.of(sizes, strides, padding, data_format, dilations, explicit)
    return [batch, *window.counts(lengths), outputs]


def _conv_2d_shape(
    input: Tensor,
    filter: Tensor,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
) -> Any:
    shape = _shape(input, filter, 4, data_format, strides, padding, dilations, explicit_paddings)
    return windows.items_back(shape, data_format)


@op(
    "Conv2D",
    shape=_conv_2d_shape,
    batch=windows.merged_batch,
    only=_ONLY,
    ignores=["use_cudnn_on_gpu"],
)
def _conv_2d(
    input: Array,
    filter: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
) -> Array:
    if input.ndim != filter.ndim:
        raise ValueError(
            f"The input {list(input.shape)} and filter {list(filter.shape)} differ in rank"
        )
    window = Window.of(
        filter.shape[:-2], strides, padding, data_format, dilations, explicit_paddings
    )
    result = _convolve(windows.to_last(input, data_format), filter, window)
    return windows.from_last(result, data_format)


def _conv_3d_shape(
    input: Tensor,
    filter: Tensor,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
) -> Any:
    shape = _shape(input, filter, 5, data_format, strides, padding, dilations, ())
    return windows.items_back(shape, data_format)


@op("Conv3D", shape=_conv_3d_shape, batch=windows.merged_batch, only=_ONLY)
def _conv_3d(
    input: Array,
    filter: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
) -> Array:
    window = Window.of(filter.shape[:-2], strides, padding, data_format, dilations)
    result = _convolve(windows.to_last(input, data_format), filter, window)
    return windows.from_last(result, data_format)


def _conv_shape(
    input: Tensor,
    filter: Tensor,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
    batch_dims: int,
) -> Any:
    if not (rank := filter.shape.rank or (input.shape and len(input.shape) + 1 - batch_dims)):
        return UNKNOWN
    dims = input.shape.with_rank(rank + batch_dims - 1).as_list()
    one = TensorSpec([None, *dims[batch_dims:]])
    shape = _shape(one, filter, rank, data_format, strides, padding, dilations, explicit_paddings)
    return dims[:batch_dims] + windows.items_back(shape, data_format)[1:]


@op("Conv", shape=_conv_shape, only=_ONLY)
def _conv(
    input: Array,
    filter: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
    batch_dims: int,
    groups: int,
) -> Array:
    window = Window.of(
        filter.shape[:-2], strides, padding, data_format, dilations, explicit_paddings
    )
    batch = input.shape[:batch_dims]
    array = windows.to_last(input.reshape(math.prod(batch), *input.shape[batch_dims:]), data_format)
    if groups not in (1, _groups(array.shape[-1], *filter.shape[-2:])):
        raise ValueError(f"The shapes of the input and the filter do not make {groups} groups")
    result = windows.from_last(_convolve(array, filter, window), data_format)
    return result.reshape(*batch, *result.shape[1:])


def _depthwise_shape(
    input: Tensor,
    filter: Tensor,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
) -> Any:
    shape = _shape(input, filter, 4, data_format, strides, padding, dilations, explicit_paddings)
    channels = windows.dims(filter, 4)[2]
    return windows.items_back(
        [*shape[:-1], channels and shape[-1] and channels * shape[-1]], data_format
    )


@op("DepthwiseConv2dNative", shape=_depthwise_shape, batch=windows.merged_batch, only=_ONLY)
def _depthwise(
    input: Array,
    filter: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
) -> Array:
    window = Window.of(
        filter.shape[:-2], strides, padding, data_format, dilations, explicit_paddings
    )
    array = windows.to_last(input, data_format)
    if array.shape[-1] != filter.shape[-2]:
        raise ValueError(
            f"input and filter must have the same depth: {array.shape[-1]} vs {filter.shape[-2]}"
        )
    array = np.repeat(array, filter.shape[-1], -1) if filter.shape[-1] != 1 else array
    return windows.from_last(_convolve(array, _grouped(filter), window), data_format)


def _transposed_shape(
    sizes: Tensor, filter: Tensor, gradient: Tensor, *, data_format: bytes
) -> Any:
    shape, rank = value_as_shape(sizes), 5 if b"D" in data_format else 4
    if shape.rank != 2:
        return shape.with_rank(rank)
    given = [windows.dims(gradient, 4, data_format)[0], *shape, windows.dims(filter, 4)[2]]
    return windows.items_back(given, data_format)


def _transposed(sizes: Ints, filter: Array, array: Array, data_format: bytes, *attrs: Any) -> Array:
    strides, padding, dilations, explicit = attrs
    window = Window.of(filter.shape[:-2], strides, padding, data_format, dilations, explicit)
    if len(sizes) == 2:
        shape = [len(array), *sizes, filter.shape[-2]]
    else:
        shape = windows.items_last(sizes, data_format)
    result = _spread(windows.to_last(array, data_format), filter, window, shape)
    return windows.from_last(result, data_format)


@op("Conv2DBackpropInput", shape=_transposed_shape, only=_ONLY, ignores=["use_cudnn_on_gpu"])
def _transposed_2d(
    sizes: Array,
    filter: Array,
    array: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
) -> Array:
    attrs = strides, padding, dilations, explicit_paddings
    return _transposed(sizes.ravel().tolist(), filter, array, data_format, *attrs)


@op("Conv3DBackpropInputV2", shape=_transposed_shape, only=_ONLY)
def _transposed_3d(
    sizes: Array,
    filter: Array,
    array: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
) -> Array:
    attrs = strides, padding, dilations, ()
    return _transposed(sizes.ravel().tolist(), filter, array, data_format, *attrs)


@op("DepthwiseConv2dNativeBackpropInput", shape=_transposed_shape, only=_ONLY)
def _transposed_depthwise(
    sizes: Array,
    filter: Array,
    array: Array,
    *,
    strides: Ints,
    padding: bytes,
    data_format: bytes,
    dilations: Ints,
    explicit_paddings: Ints,
) -> Array:
    attrs = strides, padding, dilations, explicit_paddings
    return _transposed(sizes.ravel().tolist(), _grouped(filter), array, data_format, *attrs)


# TensorFlow 1's optimize_for_inference makes these two.
_MIRRORED = {"padding": (b"SAME", b"VALID"), "mode": (b"REFLECT", b"SYMMETRIC")}


def _mirrored_shape(input: Tensor, *others: Tensor) -> Any:
    return windows.dims(input, 4)[0], None, None, windows.dims(others[-1], 4)[3]


@op("FusedPadConv2D", shape=_mirrored_shape, only=_MIRRORED)
def _padded(
    input: Array, paddings: Array, filter: Array, *, mode: bytes, strides: Ints, padding: bytes
) -> Array:
    window = Window.of(filter.shape[:-2], strides, padding)
    return _convolve(
        registry.definition_of("MirrorPad").compute(input, paddings, mode=mode), filter, window
    )


@op("FusedResizeAndPadConv2D", shape=_mirrored_shape, only=_MIRRORED)
def _resized(
    input: Array,
    size: Array,
    *others: Array,
    resize_align_corners: bool,
    mode: bytes,
    strides: Ints,
    padding: bytes,
) -> Array:
    resize = registry.definition_of("ResizeBilinear").compute
    images = resize(input, size, align_corners=resize_align_corners, half_pixel_centers=False)
    return _padded(images.astype(input.dtype), *others, mode=mode, strides=strides, padding=padding)
