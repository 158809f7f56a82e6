"""Scores of predictions against labels, and decoders of CTC's scores."""

from __future__ import annotations

import math
from typing import Any

from tfcompat._api.array import creation, expansion, indexing, joining, shapes, sizes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math.elementwise import cast
from tfcompat._api.math.reductions import reduce_max, reduce_sum
from tfcompat._api.nn import activations
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _paired(labels: Any, logits: Any) -> tuple[Any, Any]:
    if labels is None or logits is None:
        raise ValueError("Both `labels` and `logits` must be provided.")
    labels, logits = convert_to_tensor(labels), convert_to_tensor(logits)
    if not labels.shape.is_compatible_with(logits.shape):
        raise ValueError(f"Expected one shape, not {labels.shape} and {logits.shape}.")
    return labels, logits


def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """Return half the sum of the squares."""
    return apply("L2Loss", t, name=name)


def in_top_k(targets: Any, predictions: Any, k: Any, name: str | None = None) -> Tensor:
    """Whether each row's target class is among its `k` best. Ties all count."""
    return apply("InTopKV2", predictions, targets, k, name=name)


def sigmoid_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, name: str | None = None
) -> Any:
    """Return the cross entropy of each yes-or-no prediction."""

    def score(labels: Any, logits: Any) -> Any:
        z, x = _paired(labels, logits)
        return ops.maximum(x, 0) - x * z + ops.log1p(ops.exp(-ops.abs(x)))

    with name_scope_v1(name, "logistic_loss", [logits, labels]):
        return ops.on_values(score, labels, logits)


def weighted_cross_entropy_with_logits(
    labels: Any, logits: Any, pos_weight: Any, name: str | None = None
) -> Any:
    """Like `sigmoid_cross_entropy_with_logits`, with a weight on the positive labels."""
    with name_scope_v1(name, "logistic_loss", [logits, labels]):
        z, x = _paired(labels, logits)
        missed = ops.log1p(ops.exp(-ops.abs(x))) + ops.maximum(-x, 0)
        return (1 - z) * x + (1 + (convert_to_tensor(pos_weight, x.dtype) - 1) * z) * missed


def log_poisson_loss(
    targets: Any, log_input: Any, compute_full_loss: bool = False, name: str | None = None
) -> Any:
    """Return the negative log-likelihood of counts. The full loss adds Stirling's log(z!)."""
    with name_scope_v1(name, "log_poisson_loss", [log_input, targets]):
        z, x = _paired(targets, log_input)
        loss = ops.exp(x) - x * z
        if not compute_full_loss:
            return loss
        stirling = z * ops.log(z) - z + 0.5 * ops.log(2 * math.pi * z)
        return loss + indexing.where((z >= 0) & (z <= 1), 0, stirling)


def _widened(logits: Tensor) -> Any:
    return (
        cast(logits, dtypes.float32)
        if logits.dtype.is_floating and logits.dtype.size < 4
        else logits
    )


def softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, axis: Any = -1, name: str | None = None
) -> Any:
    """Return the cross entropy between `labels` and the softmax of `logits` along an axis."""
    with name_scope_v1(name, "softmax_cross_entropy_with_logits", [logits, labels]):
        logits = convert_to_tensor(logits, name="logits")
        logs = activations.log_softmax(_widened(logits), axis)
        return cast(reduce_sum(cast(labels, logs.dtype) * -logs, axis), logits.dtype)


def sparse_softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, name: str | None = None
) -> Any:
    """Like `softmax_cross_entropy_with_logits` along the last axis, with a class for a label."""
    with name_scope_v1(name, "SparseSoftmaxCrossEntropyWithLogits", [labels, logits]):
        labels, logits = convert_to_tensor(labels), convert_to_tensor(logits)
        shape = labels.shape.merge_with(logits.shape.with_rank_at_least(1)[:-1])
        rows = shapes.reshape(_widened(logits), [-1, sizes.size_at(logits, -1)])
        flat = shapes.reshape(labels, [-1])
        losses = apply_all("SparseSoftmaxCrossEntropyWithLogits", rows, flat)[0]
        losses = shapes.reshape(losses, shapes.shape(labels))
        losses.set_shape(shape)
        return cast(losses, logits.dtype)


def collapse_repeated(labels: Any, seq_length: Any, name: str | None = None) -> tuple[Any, Any]:
    """Merge each row's runs of one label. Return the rows, padded with 0, and their lengths."""
    with name_scope_v1(name, "collapse_repeated_labels", [labels, seq_length]):
        rows: Any = convert_to_tensor(labels, name="labels")
        lengths = convert_to_tensor(seq_length, name="seq_length")
        starts = [creation.ones_like(rows[:, :1], dtypes.bool), rows[:, 1:] != rows[:, :-1]]
        kept = joining.concat(starts, 1) & expansion.sequence_mask(lengths, reduce_max(lengths))
        counts = reduce_sum(cast(kept, dtypes.int32), 1)
        places = expansion.sequence_mask(counts)
        size = shapes.shape(places, dtypes.int64)
        merged = apply("ScatterNd", indexing.where(places), indexing.boolean_mask(rows, kept), size)
        return merged, cast(counts, lengths.dtype)


def ctc_greedy_decoder(
    inputs: Any, sequence_length: Any, merge_repeated: bool = True, blank_index: int | None = None
) -> tuple[list[SparseTensor], Tensor]:
    """Return the best class of each step without the blanks, and their negated total scores."""
    options: dict[str, Any] = {"merge_repeated": merge_repeated, "blank_index": blank_index}
    *parts, scores = apply_all("CTCGreedyDecoder", inputs, sequence_length, **options)
    return [SparseTensor(*parts)], scores


def ctc_beam_search_decoder_v1(
    inputs: Any,
    sequence_length: Any,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
) -> tuple[list[SparseTensor], Tensor]:
    """Like `tf.nn.ctc_beam_search_decoder`, but by default it also merges repeated labels."""
    options: dict[str, Any] = {
        "beam_width": beam_width,
        "top_paths": top_paths,
        "merge_repeated": merge_repeated,
    }
    *parts, scores = apply_all("CTCBeamSearchDecoder", inputs, sequence_length, **options)
    return [SparseTensor(*parts[path::top_paths]) for path in range(top_paths)], scores


def ctc_beam_search_decoder(
    inputs: Any, sequence_length: Any, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[SparseTensor], Tensor]:
    """Return the likeliest sequences, and their log-probabilities. The last class is the blank."""
    return ctc_beam_search_decoder_v1(inputs, sequence_length, beam_width, top_paths, False)
