"""The functions with which `sample_from_datasets` and `rejection_resample` draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._api.array import creation, expansion, indexing, shapes
from tfcompat._api.math import elementwise, reductions
from tfcompat._api.random import distributions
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


def _acceptance(initial: Any, target: Any) -> tuple[Any, Any]:
    """The chance that each class is kept, and the share of elements that are kept regardless."""
    ratio = target / (initial + np.finfo(np.float32).tiny)
    least, most = reductions.reduce_min(ratio), reductions.reduce_max(ratio)
    return (ratio - least) / (most - least), least


def _estimates(classes: Any, target: Tensor) -> Any:
    """For each element, the classes' shares up to the end of its run of 32."""
    count = shapes.size(target)

    def update(seen: Any, some: Tensor) -> Any:
        seen += reductions.reduce_sum(expansion.one_hot(some, count, dtype=dtypes.int64), 0)
        shares = elementwise.cast(seen / reductions.reduce_sum(seen), dtypes.float32)
        return seen, expansion.broadcast_to(shares, [32, count])

    return classes.batch(32).scan(creation.fill([count], np.int64(10)), update).unbatch()


def resample(dataset: Any, class_func: Any, target: Any, initial: Any, seed: int | None) -> Any:
    """Mixes the elements as they are with those that pass a draw, as TensorFlow does."""
    cls, target = type(dataset), elementwise.cast(target, dtypes.float32)
    if initial is None:
        chances = _estimates(dataset.map(class_func), target).map(lambda x: _acceptance(x, target))
        kept = None
    else:
        both = _acceptance(elementwise.cast(initial, dtypes.float32), target)
        chances, kept = cls.from_tensors(both).repeat(), array_of(both[1])

    def labelled(*parts: Any) -> Any:
        return class_func(*parts), parts[0] if len(parts) == 1 else parts

    def passes(chance: Any, pair: Any) -> Any:
        return distributions.uniform([], seed=seed) < indexing.gather(chance[0], pair[0])

    pairs = dataset.map(labelled)
    if isinstance(kept, np.ndarray) and kept == 1:
        return pairs
    passed = cls.zip(chances, pairs).filter(passes).map(lambda _, pair: pair)
    if isinstance(kept, np.ndarray) and kept == 0:
        return passed
    weights = chances.map(lambda _, kept: (kept, 1 - kept))
    return cls.sample_from_datasets([pairs, passed], weights, seed, stop_on_empty_dataset=True)
