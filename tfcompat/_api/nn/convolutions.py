"""Convolutions. A filter's axes are its spatial ones, and its input and output channels."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._api.array import shapes, sizes
from tfcompat._api.nn.windows import slide, with_space_to_batch
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _convolve(
    rank: int,
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str | None,
    dilations: Any,
    name: str | None,
) -> Tensor:
    op_type, x = "Conv3D" if rank == 3 else "Conv2D", convert_to_tensor(input, name="input")
    outer = (x.shape.rank or 0) - rank - 1
    batch = [sizes.size_at(x, axis) for axis in range(outer)] if outer > 1 else []
    inputs = [sizes.respliced(x, 0, outer, [-1]) if batch else x, filters]
    result = slide(
        op_type, inputs, rank, padding, data_format, name, strides=strides, dilations=dilations
    )
    return sizes.respliced(result, 0, 1, batch) if batch else result


def _transposed(
    rank: int,
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any,
    data_format: str | None,
    dilations: Any,
    name: str | None,
) -> Tensor:
    op_type = "Conv3DBackpropInputV2" if rank == 3 else "Conv2DBackpropInput"
    inputs = [convert_to_tensor(output_shape, dtypes.int32), filters, input]
    return slide(
        op_type, inputs, rank, padding, data_format, name, strides=strides, dilations=dilations
    )


def conv1d(
    input: Any,
    filters: Any,
    stride: Any,
    padding: Any,
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slide filters over sequences."""
    return _convolve(1, input, filters, stride, padding, data_format, dilations, name)


def conv2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slide filters over images."""
    return _convolve(2, input, filters, strides, padding, data_format, dilations, name)


def conv3d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slide filters over volumes."""
    return _convolve(3, input, filters, strides, padding, data_format, dilations, name)


def conv1d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv1d`, from its result's shape back to `output_shape`."""
    return _transposed(
        1, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv2d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv2d`, from its result's shape back to `output_shape`."""
    return _transposed(
        2, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv3d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv3d`, from its result's shape back to `output_shape`."""
    return _transposed(
        3, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def convolution(
    input: Any,
    filters: Any,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`conv1d`, `conv2d` or `conv3d`, as the rank of `filters` says."""
    x = convert_to_tensor(input, name="input")
    filters = convert_to_tensor(filters, dtype_hint=x.dtype, name="filters")
    if not (filters.shape or x.shape):
        raise ValueError("The rank of `input` or of `filters` must be known.")
    rank = len(filters.shape or x.shape) - 2
    if all(each is not None and np.max(each) > 1 for each in (strides, dilations)):
        raise ValueError(
            f"`strides` and `dilations` cannot both be over 1: {strides}, {dilations}."
        )
    return _convolve(
        rank, x, filters, strides, padding, data_format, dilations, name or "convolution"
    )


def conv_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of `convolution`."""
    count = convert_to_tensor(output_shape).shape.with_rank(1)[0]
    if count is None:
        raise ValueError("The length of `output_shape` must be known.")
    return _transposed(
        count - 2, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def atrous_conv2d(
    value: Any, filters: Any, rate: Any, padding: Any, name: str | None = None
) -> Tensor:
    """`conv2d` with the dilation `rate`."""
    return conv2d(value, filters, 1, padding, dilations=rate, name=name)


def atrous_conv2d_transpose(
    value: Any, filters: Any, output_shape: Any, rate: Any, padding: Any, name: str | None = None
) -> Tensor:
    """`conv2d_transpose` with the dilation `rate`."""
    if rate < 1:
        raise ValueError(f"`rate` must be at least 1, not {rate}.")
    filters = convert_to_tensor(filters, dtype_hint=convert_to_tensor(value).dtype)
    for axis in 0, 1:  # TensorFlow's op takes no dilations on a CPU, so the filter gets the gaps.
        length = sizes.size_at(filters, axis) * rate
        spread = sizes.padded(shapes.expand_dims(filters, axis + 1), axis + 1, rate - 1)
        filters = sizes.respliced(spread, axis, axis + 2, [length])
        filters = filters[(*[slice(None)] * axis, slice(length - rate + 1))]
    return conv2d_transpose(value, filters, output_shape, 1, padding, name=name)


def depthwise_conv2d_native(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """TensorFlow's op DepthwiseConv2dNative."""
    return slide(
        "DepthwiseConv2dNative",
        [input, filter],
        2,
        padding,
        data_format,
        name,
        strides=strides,
        dilations=dilations,
    )


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Any:
    """Slide each channel's own filters over it."""
    with name_scope_v1(name, "depthwise", [input, filter]) as scope:
        x = convert_to_tensor(input, name="tensor_in")
        filter = convert_to_tensor(filter, dtype_hint=x.dtype, name="filter_in")

        def convolve(x: Tensor, rank: int, padding: Any) -> Tensor:
            return depthwise_conv2d_native(
                x, filter, strides, padding, data_format or "NHWC", name=scope
            )

        rates, window = [1, 1] if dilations is None else dilations, shapes.shape(filter)
        return with_space_to_batch(x, rates, padding, convolve, window, None, data_format)


def depthwise_conv2d_backprop_input(
    input_sizes: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The transpose of `depthwise_conv2d`."""
    op_type, inputs = "DepthwiseConv2dNativeBackpropInput", [input_sizes, filter, out_backprop]
    return slide(
        op_type, inputs, 2, padding, data_format, name, strides=strides, dilations=dilations
    )


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`depthwise_conv2d`, and then a `conv2d` of single pixels that mixes the channels."""
    with name_scope_v1(name, "separable_conv2d", [input]) as scope:
        x = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
        mix = convert_to_tensor(pointwise_filter, dtype_hint=x.dtype)
        mix.shape.assert_is_compatible_with([1, 1, None, None])
        return conv2d(x, mix, 1, "VALID", data_format or "NHWC", name=scope)


def conv(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    explicit_paddings: Any = [],  # noqa: B006
    data_format: str = "CHANNELS_LAST",
    dilations: Any = [],  # noqa: B006
    batch_dims: int = 1,
    groups: int = 1,
    name: str | None = None,
) -> Tensor:
    """Convolve along two or three axes. `strides` has an entry for every axis."""
    window = {"strides": strides, "padding": padding, "explicit_paddings": explicit_paddings}
    options = {"data_format": data_format, "batch_dims": batch_dims, "groups": groups}
    return apply("Conv", input, filter, dilations=dilations, name=name, **window, **options)
