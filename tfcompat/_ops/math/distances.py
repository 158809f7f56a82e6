"""The edit distance between sequences."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _sequences(indices: Array, values: Array, shape: Array) -> dict[tuple[int, ...], list[Any]]:
    if shape.size < 2 or indices.shape != (values.size, shape.size):
        raise ValueError(f"Expected a sparse tensor of at least rank 2, not of the shape {shape}")
    rules.check_indices(indices[:, :-1], shape[:-1].tolist())
    found: dict[tuple[int, ...], list[Any]] = {}
    for index, value in zip(indices[:, :-1].tolist(), rules.vector(values, "values"), strict=True):
        found.setdefault(tuple(index), []).append(value)
    return found


def _distance(first: list[Any], second: Array) -> int:
    row = steps = np.arange(len(second) + 1)
    for done, item in enumerate(first, 1):
        without_insertions = np.minimum(
            row[1:] + 1, row[:-1] + (second != np.array([item], second.dtype))
        )
        row = np.minimum.accumulate(np.append(done, without_insertions) - steps) + steps
    return int(row[-1])


def _shape(*parts: Tensor) -> Any:
    first, second = value_as_shape(parts[2]), value_as_shape(parts[5])
    if not (first and second):
        return None
    return [
        None if None in pair else max(pair) for pair in zip(first[:-1], second[:-1], strict=True)
    ]


@op("EditDistance", shape=_shape)
def _edit_distance(*parts: Array, normalize: bool) -> Array:
    guesses, truths = _sequences(*parts[:3]), _sequences(*parts[3:])
    shape = np.maximum(parts[2], parts[5])[:-1]
    rules.check_growth(shape.tolist(), parts[0])
    result = np.zeros(shape, np.float32)
    for key in guesses.keys() | truths.keys():
        truth = np.array(truths.get(key, []), parts[4].dtype)
        result[key] = _distance(guesses.get(key, []), truth) / np.float32(
            len(truth) if normalize else 1
        )
    return result
