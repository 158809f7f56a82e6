"""Ops that read labels from the scores of a model trained with CTC."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.registry import op
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_NEVER = -math.inf


def _rows(inputs: Array, lengths: Array) -> list[Array]:
    """Each sequence's scores, as [steps, classes]."""
    if inputs.ndim != 3 or lengths.shape != inputs.shape[1:2] or not inputs[:, :1].size:
        raise ValueError(
            f"Expected scores of shape [time, batch, classes] and a length for each sequence, "
            f"but got the shapes {list(inputs.shape)} and {list(lengths.shape)}"
        )
    if lengths.max() > len(inputs):
        message = f"sequence_length must be at most {len(inputs)}, not {lengths.max()}"
        raise errors.FailedPreconditionError(None, None, message)
    return [inputs[: max(length, 0), row] for row, length in enumerate(lengths.tolist())]


def _sparse(rows: Sequence[Sequence[int]]) -> tuple[Array, Array, Array]:
    places = [(row, column) for row, labels in enumerate(rows) for column in range(len(labels))]
    return (
        np.array(places, np.int64).reshape(-1, 2),
        np.fromiter(itertools.chain(*rows), np.int64),
        np.array([len(rows), max(map(len, rows))], np.int64),
    )


def _merged(labels: Sequence[int], merge: bool) -> Sequence[int]:
    return [label for label, _ in itertools.groupby(labels)] if merge else labels


def _scores_shape(inputs: Tensor, lengths: Tensor, paths: int) -> Any:
    return inputs.shape.with_rank(3)[1:2].merge_with(lengths.shape).concatenate([paths])


@op("CTCGreedyDecoder", shape=lambda x, n: ([None, 2], [None], [2], _scores_shape(x, n, 1)))
def _greedy(inputs: Array, lengths: Array, *, merge_repeated: bool, blank_index: int) -> Any:
    rows = _rows(inputs, lengths)
    blank = range(inputs.shape[2])[blank_index]
    best = [_merged(row.argmax(1).tolist(), merge_repeated) for row in rows]
    costs = np.array([[-row.max(1).sum()] for row in rows], inputs.dtype)
    return *_sparse([[label for label in labels if label != blank] for labels in best]), costs


class _Prefix:
    """Labels so far, and the log probabilities of paths that spell them."""

    def __init__(self, parent: _Prefix | None, label: int) -> None:
        self.parent, self.label = parent, label
        self.children: dict[int, _Prefix] = {}
        # Of all such paths, those that end in a blank, and those that end in the label.
        self.total = self.in_blank = self.in_label = _NEVER
        self.before = (_NEVER, _NEVER)

    def __lt__(self, other: _Prefix) -> bool:
        return self.total < other.total

    def leading_to(self, label: int) -> float:
        """One step ago, of the paths that `label` would extend. A repeat needs a blank first."""
        return self.before[label == self.label]

    def labels(self) -> list[int]:
        labels, prefix = [], self
        while prefix.parent:
            labels.append(prefix.label)
            prefix = prefix.parent
        return labels[::-1]


def _step(beam: list[_Prefix], scores: list[float], width: int) -> list[_Prefix]:
    """The best prefixes after one more step, best first."""
    for prefix in beam:
        prefix.before = prefix.total, prefix.in_blank
    for prefix in beam:
        if parent := prefix.parent:
            entering = parent.leading_to(prefix.label) if parent.total > _NEVER else _NEVER
            prefix.in_label = np.logaddexp(prefix.in_label, entering) + scores[prefix.label]
        prefix.in_blank = prefix.before[0] + scores[-1]
        prefix.total = np.logaddexp(prefix.in_blank, prefix.in_label)
    kept = sorted(beam)
    for prefix in beam:
        if prefix.before[0] <= (kept[0].total if len(kept) == width else _NEVER):
            continue
        for label, score in enumerate(scores[:-1]):
            child, total = prefix.children.get(label), score + prefix.leading_to(label)
            if child and child.total > _NEVER:
                continue
            if total > (kept[0].total if len(kept) == width else _NEVER):
                if len(kept) == width:
                    heapq.heappop(kept).total = _NEVER
                child = prefix.children[label] = child or _Prefix(prefix, label)
                child.total, child.in_label, child.in_blank = total, total, _NEVER
                heapq.heappush(kept, child)
            elif child:
                child.before = _NEVER, _NEVER
    return sorted(kept, reverse=True)


def _beam_shape(inputs: Tensor, lengths: Tensor, *, top_paths: int) -> Any:
    sparse = [[shape] * top_paths for shape in ([None, 2], [None], [2])]
    return *sparse, _scores_shape(inputs, lengths, top_paths)


@op("CTCBeamSearchDecoder", shape=_beam_shape)
def _beam_search(
    inputs: Array, lengths: Array, *, beam_width: int, top_paths: int, merge_repeated: bool
) -> Any:
    beams = []
    for row in _rows(inputs, lengths):
        beam = [_Prefix(None, -1)]
        beam[0].total = beam[0].in_blank = 0
        for scores in (row - np.logaddexp.reduce(row, 1, keepdims=True)).tolist():
            beam = _step(beam, scores, beam_width)
        if len(beam) < top_paths:
            raise ValueError(f"Less leaves in the beam search than requested: {len(beam)}")
        beams.append(beam[:top_paths])
    paths = [
        _sparse([_merged(prefix.labels(), merge_repeated) for prefix in path])
        for path in zip(*beams, strict=True)
    ]
    totals = np.array([[prefix.total for prefix in beam] for beam in beams], inputs.dtype)
    return *map(list, zip(*paths, strict=True)), totals
