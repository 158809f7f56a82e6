"""Activation functions, and the losses and scores that end a classifier."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.nn.windows import widened
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _activation(op_type: str, function: Callable[[Array], Any]) -> None:
    @op(op_type, shape=rules.same, batch=batched.elementwise)
    def compute(features: Array) -> Array:
        return np.asarray(function(widened(features))).astype(features.dtype, copy=False)


_activation("Relu", lambda x: np.maximum(x, 0))
_activation("Relu6", lambda x: np.clip(x, 0, 6))
_activation("Elu", lambda x: np.where(x < 0, np.expm1(x), x))
_activation("Selu", lambda x: _SELU_SCALE * np.where(x < 0, _SELU_ALPHA * np.expm1(x), x))
_activation("Softplus", lambda x: np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))))
_activation("Softsign", lambda x: x / (np.abs(x) + 1))


@op("LeakyRelu", shape=rules.same, batch=batched.elementwise)
def _leaky_relu(features: Array, *, alpha: float) -> Array:
    return np.where(features > 0, features, features * features.dtype.type(np.float32(alpha)))


def _shifted(logits: Array) -> Any:
    if not logits.ndim:
        raise ValueError("logits must have >= 1 dimension, got []")
    return widened(logits) - widened(logits).max(-1, keepdims=True, initial=-np.inf)


def _by_rows(call: Call, logits: Any) -> Outputs:
    return batched.first_varies(call, logits) if getattr(logits, "ndim", 0) > 1 else None


@op("Softmax", shape=rules.same, batch=_by_rows)
def _softmax(logits: Array) -> Any:
    powers = np.exp(_shifted(logits))
    return (powers / powers.sum(-1, keepdims=True)).astype(logits.dtype, copy=False)


@op("LogSoftmax", shape=rules.same, batch=_by_rows)
def _log_softmax(logits: Array) -> Any:
    shifted = _shifted(logits)
    return (shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))).astype(
        logits.dtype, copy=False
    )


def _entropy_shape(features: Tensor, labels: Tensor) -> Any:
    shape = rules.broadcast(features, labels).with_rank(2)
    return shape[:1], shape


@op("SoftmaxCrossEntropyWithLogits", shape=_entropy_shape)
def _cross_entropy(features: Array, labels: Array) -> tuple[Array, Array]:
    features, labels = np.broadcast_arrays(features, labels)
    if features.ndim != 2:
        raise ValueError("logits and labels must be either 2-dimensional, or broadcasted to be")
    loss = (labels * -_log_softmax(widened(features))).sum(-1)
    return loss.astype(features.dtype), _softmax(features) - labels


def _check_rows(scores: Array, labels: Array) -> None:
    if scores.ndim != 2 or labels.shape != scores.shape[:1]:
        raise ValueError(
            f"Expected a matrix and a label for each of its rows, but got the shapes "
            f"{list(scores.shape)} and {list(labels.shape)}"
        )


def _rows_shape(scores: Tensor, labels: Tensor, *k: Tensor) -> Any:
    return scores.shape.with_rank(2)[:1].merge_with(labels.shape)


@op(
    "SparseSoftmaxCrossEntropyWithLogits",
    shape=lambda scores, labels: (_rows_shape(scores, labels), scores.shape.with_rank(2)),
)
def _sparse_cross_entropy(features: Array, labels: Array) -> tuple[Array, Array]:
    _check_rows(features, labels)
    if (wrong := labels[(labels < 0) | (labels >= features.shape[1])]).size:
        raise ValueError(
            f"Received a label value of {wrong[0]} which is outside the valid range of "
            f"[0, {features.shape[1]})"
        )
    places, gradient = (np.arange(len(labels)), labels), _softmax(features)
    gradient[places] -= 1
    return -_log_softmax(features)[places], gradient


@op("InTopK", shape=_rows_shape)
def _in_top_k(predictions: Array, targets: Array, *, k: int) -> Any:
    _check_rows(predictions, targets)
    known = (targets >= 0) & (targets < predictions.shape[1]) & np.isfinite(predictions).all(1)
    rows = np.flatnonzero(known)
    known[rows] = (predictions[rows] > predictions[rows, targets[rows], None]).sum(1) < k
    return known


@op("InTopKV2", shape=_rows_shape)
def _in_top_k_v2(predictions: Array, targets: Array, k: Array) -> Any:
    return _in_top_k(predictions, targets, k=rules.one(k, "k"))


@op("L2Loss", shape=rules.scalar)
def _l2_loss(t: Array) -> Array:
    return np.asarray(np.square(widened(t)).sum() / 2, t.dtype)
