"""TensorFlow 1's `tf.nn`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.nn.convolutions import (
    depthwise_conv2d_backprop_input as depthwise_conv2d_native_backprop_input,
)
from tfcompat._api.nn.convolutions import depthwise_conv2d_native
from tfcompat._api.nn.embeddings import embedding_lookup_sparse_v1 as embedding_lookup_sparse
from tfcompat._api.nn.embeddings import (
    safe_embedding_lookup_sparse_v1 as safe_embedding_lookup_sparse,
)
from tfcompat._api.nn.normalization import fused_batch_norm
from tfcompat._api.nn.pools import avg_pool as avg_pool_v2
from tfcompat._api.nn.pools import max_pool as max_pool_v2
from tfcompat._api.nn.scores import ctc_beam_search_decoder as ctc_beam_search_decoder_v2
from tfcompat._api.nn.scores import ctc_beam_search_decoder_v1 as ctc_beam_search_decoder
from tfcompat._api.v1.arrays import depth_to_space, space_to_batch, space_to_depth
from tfcompat._api.v1.nn import (
    avg_pool,
    batch_norm_with_global_normalization,
    conv1d,
    conv2d,
    conv2d_backprop_input,
    conv2d_transpose,
    conv3d,
    conv3d_transpose,
    convolution,
    crelu,
    depthwise_conv2d,
    dilation2d,
    dropout,
    embedding_lookup,
    erosion2d,
    in_top_k,
    log_softmax,
    max_pool,
    max_pool_with_argmax,
    moments,
    pool,
    relu_layer,
    separable_conv2d,
    softmax,
    softmax_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2,
    sparse_softmax_cross_entropy_with_logits,
    sufficient_statistics,
    weighted_cross_entropy_with_logits,
    weighted_moments,
    xw_plus_b,
)
from tfcompat._api.v1.nn import avg_pool as avg_pool2d

__all__ = [
    "avg_pool",
    "avg_pool2d",
    "avg_pool_v2",
    "batch_norm_with_global_normalization",
    "conv1d",
    "conv2d",
    "conv2d_backprop_input",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "convolution",
    "crelu",
    "ctc_beam_search_decoder",
    "ctc_beam_search_decoder_v2",
    "depth_to_space",
    "depthwise_conv2d",
    "depthwise_conv2d_native",
    "depthwise_conv2d_native_backprop_input",
    "dilation2d",
    "dropout",
    "embedding_lookup",
    "embedding_lookup_sparse",
    "erosion2d",
    "fused_batch_norm",
    "in_top_k",
    "log_softmax",
    "max_pool",
    "max_pool_v2",
    "max_pool_with_argmax",
    "moments",
    "pool",
    "relu_layer",
    "safe_embedding_lookup_sparse",
    "separable_conv2d",
    "softmax",
    "softmax_cross_entropy_with_logits",
    "softmax_cross_entropy_with_logits_v2",
    "space_to_batch",
    "space_to_depth",
    "sparse_softmax_cross_entropy_with_logits",
    "sufficient_statistics",
    "weighted_cross_entropy_with_logits",
    "weighted_moments",
    "xw_plus_b",
]

if TYPE_CHECKING:
    from tfcompat.nn import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.nn")
