"""Ops that shift and scale each channel."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.nn import windows
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_ONLY = {"data_format": windows.FORMATS}


def _check_channels(array: Array, *vectors: Array) -> None:
    for vector in vectors:
        if vector.shape != array.shape[-1:]:
            raise ValueError(
                f"Must provide a vector with one value for each of the {array.shape[-1]} "
                f"channels, not the shape {list(vector.shape)}"
            )


def _bias_shape(value: Tensor, bias: Tensor, *, data_format: bytes) -> Any:
    if not value.shape:
        return UNKNOWN
    dims = windows.items_last(value.shape.with_rank_at_least(2).as_list(), data_format)
    dims[-1:] = bias.shape.merge_with(dims[-1:]).as_list()
    return windows.items_back(dims, data_format)


def _bias_batch(call: Call, value: Any, bias: Any) -> Outputs:
    if windows.is_first(call.attrs["data_format"]) or getattr(value, "ndim", 0) < 3:
        return None
    return batched.first_varies(call, value, bias)


@op("BiasAdd", shape=_bias_shape, batch=_bias_batch, only=_ONLY)
def _bias_add(value: Array, bias: Array, *, data_format: bytes) -> Array:
    if value.ndim < 2:
        raise ValueError(f"Input tensor must be at least 2D: {list(value.shape)}")
    array = windows.to_last(value, data_format)
    _check_channels(array, bias)
    return windows.from_last(array + bias, data_format)


@op("BiasAddV1", shape=lambda value, bias: _bias_shape(value, bias, data_format=b"NHWC"))
def _bias_add_v1(value: Array, bias: Array) -> Array:
    return _bias_add(value, bias, data_format=b"NHWC")


def _norm_shape(x: Tensor, scale: Tensor, *others: Tensor, data_format: bytes) -> Any:
    return x.shape.with_rank(5 if b"D" in data_format else 4), *[scale.shape.with_rank(1)] * 4


def _norm_v3_shape(*inputs: Tensor, data_format: bytes) -> Any:
    return *_norm_shape(*inputs, data_format=data_format), UNKNOWN


@op("FusedBatchNorm", "FusedBatchNormV2", shape=_norm_shape, only=_ONLY)
def _batch_norm(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: bytes,
    is_training: bool,
) -> tuple[Array, ...]:
    if x.ndim not in (4, 5):
        raise ValueError(f"input must be 4 or 5-dimensional: {list(x.shape)}")
    array, kept = windows.to_last(windows.widened(x), data_format), (mean, variance)
    _check_channels(array, scale, offset)
    if not is_training or exponential_avg_factor != 1:
        _check_channels(array, mean, variance)
    if is_training:
        rows = array.reshape(-1, len(scale))
        count = len(rows)
        mean = (rows.sum(0, np.float64) / count).astype(scale.dtype)
        variance = (np.square(rows - mean).sum(0, np.float64) / count).astype(scale.dtype)
        seen, share = (mean, variance * (count / max(count - 1, 1))), exponential_avg_factor
        if share != 1:
            seen = (1 - share) * kept[0] + share * seen[0], (1 - share) * kept[1] + share * seen[1]
        kept = seen
    y = array - mean
    y *= scale / np.sqrt(variance + np.float32(epsilon))
    y += offset
    return windows.from_last(y.astype(x.dtype, copy=False), data_format), *kept, mean, variance


@op("FusedBatchNormV3", shape=_norm_v3_shape, only=_ONLY)
def _batch_norm_v3(
    *inputs: Array,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: bytes,
    is_training: bool,
) -> tuple[Array, ...]:
    results = _batch_norm(
        *inputs,
        epsilon=epsilon,
        exponential_avg_factor=exponential_avg_factor,
        data_format=data_format,
        is_training=is_training,
    )
    return *results, np.zeros((), np.float32)


@op("BatchNormWithGlobalNormalization", shape=rules.same, batch=windows.merged_batch)
def _global_norm(
    t: Array,
    m: Array,
    v: Array,
    beta: Array,
    gamma: Array,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> Any:
    _check_channels(t, m, v, beta, gamma)
    factor = (gamma if scale_after_normalization else 1) / np.sqrt(v + variance_epsilon)
    return (t - m) * factor + beta


@op("LRN", shape=lambda input: input.shape.with_rank(4), batch=windows.merged_batch)
def _local_response(
    input: Array, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> Any:
    if input.ndim != 4 or depth_radius < 0:
        raise ValueError(
            f"Expected 4 dimensions and a radius from 0 up: {list(input.shape)}, {depth_radius}"
        )
    squares = np.square(windows.widened(input))
    total = squares.copy()
    for shift in range(1, min(depth_radius + 1, input.shape[-1])):
        total[..., shift:] += squares[..., :-shift]
        total[..., :-shift] += squares[..., shift:]
    return (input * (bias + alpha * total) ** -beta).astype(input.dtype, copy=False)
