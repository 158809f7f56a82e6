"""The functions with which `sample_from_datasets` and `rejection_resample` draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._data.nodes import array_of
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def logits_of(*weights: Any) -> Tensor:
    return apply("Log", apply("Reshape", convert_to_tensor(list(weights)), [1, -1]))


def with_weight(datasets: Sequence[Any], weights: Any) -> tuple[Sequence[Any], Any]:
    """The datasets that can be drawn, and their logits."""
    if weights is None:
        return datasets, np.ones((1, len(datasets)), np.float32)
    tensor = convert_to_tensor(weights, dtype_hint=dtypes.float32)
    if not tensor.shape.is_compatible_with([len(datasets)]):
        raise ValueError(f"Expected a weight for each of {len(datasets)} datasets, not {weights}.")
    if not isinstance(known := array_of(tensor), np.ndarray):
        return datasets, logits_of(tensor)
    if not (known >= 0).all():
        raise ValueError(f"The weights must not be negative: {known}.")
    if not known.any():
        return [datasets[0].take(0)], None
    known = known.astype(np.float64 if tensor.dtype is dtypes.float64 else np.float32)
    return [datasets[at] for at in np.flatnonzero(known).tolist()], np.log(known[known > 0])[None]


def choice(logits: Any, key: Tensor) -> Tensor:
    drawn = apply("StatelessMultinomial", logits, 1, key, output_dtype=dtypes.int64)
    return apply("Reshape", drawn, np.zeros(0, np.int32))
