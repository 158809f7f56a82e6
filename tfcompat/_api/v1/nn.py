"""`tf.nn`, as TensorFlow 1 spelled it."""

from __future__ import annotations

from typing import Any

from tfcompat._api.math import products
from tfcompat._api.nn import activations, convolutions, embeddings, normalization, pools, scores
from tfcompat._api.v1.arguments import either, respelled
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values.tensor import Tensor

avg_pool = respelled(
    pools.avg_pool2d,
    "value, ksize, strides, padding, data_format=..., name=None, input=None",
    value="input",
)
max_pool = respelled(
    pools.max_pool2d,
    "value, ksize, strides, padding, data_format=..., name=None, input=None",
    value="input",
)
batch_norm_with_global_normalization = respelled(
    normalization.batch_norm_with_global_normalization,
    "t=None, m=None, v=None, beta=None, gamma=None, variance_epsilon=None, "
    "scale_after_normalization=None, name=None, input=None, mean=None, variance=None",
    t="input",
    m="mean",
    v="variance",
)
conv1d = respelled(
    convolutions.conv1d,
    "value=None, filters=None, stride=None, padding=None, use_cudnn_on_gpu=None, "
    "data_format=None, name=None, input=None, dilations=None",
    value="input",
    use_cudnn_on_gpu=None,
)
conv2d = respelled(
    convolutions.conv2d,
    "input, filter=None, strides=None, padding=None, use_cudnn_on_gpu=True, data_format=..., "
    "dilations=[1,1,1,1], name=None, filters=None",
    filter="filters",
    use_cudnn_on_gpu=None,
)
conv2d_backprop_input = respelled(
    convolutions.conv2d_transpose,
    "input_sizes, filter=None, out_backprop=None, strides=None, padding=None, "
    "use_cudnn_on_gpu=True, data_format=..., dilations=[1,1,1,1], name=None, filters=None",
    input_sizes="output_shape",
    out_backprop="input",
    filter="filters",
    use_cudnn_on_gpu=None,
)
conv2d_transpose = respelled(
    convolutions.conv2d_transpose,
    "value=None, filter=None, output_shape=None, strides=None, padding=..., data_format=..., "
    "name=None, input=None, filters=None, dilations=None",
    value="input",
    filter="filters",
)
conv3d = respelled(
    convolutions.conv3d,
    "input, filter=None, strides=None, padding=None, data_format=..., dilations=[1,1,1,1,1], "
    "name=None, filters=None",
    filter="filters",
)
conv3d_transpose = respelled(
    convolutions.conv3d_transpose,
    "value, filter=None, output_shape=None, strides=None, padding=..., data_format=..., "
    "name=None, input=None, filters=None, dilations=None",
    value="input",
    filter="filters",
)
convolution = respelled(
    convolutions.convolution,
    "input, filter, padding, strides=None, dilation_rate=None, name=None, data_format=None, "
    "filters=None, dilations=None",
    filter="filters",
    dilation_rate="dilations",
)
crelu = respelled(activations.crelu, "features, name=None, axis=-1")
depthwise_conv2d = respelled(
    convolutions.depthwise_conv2d,
    "input, filter, strides, padding, rate=None, name=None, data_format=None, dilations=None",
    rate="dilations",
)
separable_conv2d = respelled(
    convolutions.separable_conv2d,
    "input, depthwise_filter, pointwise_filter, strides, padding, rate=None, name=None, "
    "data_format=None, dilations=None",
    rate="dilations",
)
in_top_k = respelled(scores.in_top_k, "predictions, targets, k, name=None")
softmax = respelled(activations.softmax, "logits, axis=None, name=None, dim=None", dim="axis")
log_softmax = respelled(
    activations.log_softmax, "logits, axis=None, name=None, dim=None", dim="axis"
)
max_pool_with_argmax = respelled(
    pools.max_pool_with_argmax,
    "input, ksize, strides, padding, data_format=..., Targmax=None, name=None, "
    "output_dtype=None, include_batch_in_index=False",
    Targmax="output_dtype",
)
moments = respelled(
    normalization.moments,
    "x, axes, shift=None, name=None, keep_dims=None, keepdims=None",
    keep_dims="keepdims",
)
pool = respelled(
    pools.pool,
    "input, window_shape, pooling_type, padding, dilation_rate=None, strides=None, name=None, "
    "data_format=None, dilations=None",
    dilation_rate="dilations",
)
softmax_cross_entropy_with_logits_v2 = respelled(
    scores.softmax_cross_entropy_with_logits,
    "labels, logits, axis=None, name=None, dim=None",
    dim="axis",
)
sparse_softmax_cross_entropy_with_logits = respelled(
    scores.sparse_softmax_cross_entropy_with_logits, "labels=None, logits=None, name=None"
)
sufficient_statistics = respelled(
    normalization.sufficient_statistics,
    "x, axes, shift=None, keep_dims=None, name=None, keepdims=None",
    keep_dims="keepdims",
)
weighted_cross_entropy_with_logits = respelled(
    scores.weighted_cross_entropy_with_logits,
    "labels=None, logits=None, pos_weight=None, name=None, targets=None",
    targets="labels",
)
weighted_moments = respelled(
    normalization.weighted_moments,
    "x, axes, frequency_weights, name=None, keep_dims=None, keepdims=None",
    keep_dims="keepdims",
)


def softmax_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, dim: int = -1, name: str | None = None, axis: Any = None
) -> Any:
    return scores.softmax_cross_entropy_with_logits(
        labels, logits, dim if axis is None else axis, name
    )


def dilation2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    filters, rates = (
        either("filters", filters, "filter", filter),
        either("dilations", dilations, "rates", rates),
    )
    return pools.dilation2d(input, filters, strides, padding, "NHWC", rates, name)


def erosion2d(
    value: Any, kernel: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    return pools.erosion2d(value, kernel, strides, padding, "NHWC", rates, name)


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: Any = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    rate = either("rate", rate, "keep_prob", None if keep_prob is None else 1.0 - keep_prob)
    return activations.dropout(x, rate, noise_shape, seed, name)


def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Any:
    """Like `tf.nn.embedding_lookup`, with a choice of how the shards share the ids."""
    with name_scope_v1(name, "embedding_lookup", [ids]):
        return embeddings.look_up(params, ids, partition_strategy, max_norm)


def xw_plus_b(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """Return `x @ weights + biases`."""
    return normalization.bias_add(products.matmul(x, weights), biases, name=name or "xw_plus_b")


def relu_layer(x: Any, weights: Any, biases: Any, name: str | None = None) -> Any:
    """Return `relu(x @ weights + biases)`."""
    return activations.relu(xw_plus_b(x, weights, biases), name or "relu_layer")
