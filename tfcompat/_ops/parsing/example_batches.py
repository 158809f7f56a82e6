"""The batch rules of the Example parsers: one parse of all elements, cut into each one's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph import registry
from tfcompat._graph.batches import Call, Counting, Outputs
from tfcompat._ops import batched
from tfcompat._values import dtypes
from tfcompat._values.ragged_value import split_rows
from tfcompat.plugin import Array


def _by_argument(call: Call, outputs: list[Array]) -> Callable[[int], list[list[Array]]]:
    """A function that takes the next so many of the op's output lists."""
    flat = iter(outputs)
    sizes = (len(argument.dtypes(call.attrs)) for argument in call.signature.outputs)
    return lambda count: [[next(flat) for _ in range(next(sizes))] for _ in range(count)]


def _features(length: int, lists: list[list[Array]]) -> list[list[Any]]:
    """The six lists of a batch of parsed Examples, as those of each."""
    indices, values, _, dense, ragged, splits = lists
    bounds = [np.searchsorted(each[:, 0], np.arange(length + 1)) for each in indices]
    return [
        [
            Counting(split_rows(each[:, 1:].copy(), at))
            for each, at in zip(indices, bounds, strict=True)
        ],
        list(map(split_rows, values, bounds)),
        [np.diff(at).astype(np.int64)[:, None] for at in bounds],
        dense,
        list(map(split_rows, ragged, splits)),
        [np.stack([np.zeros_like(each[1:]), np.diff(each)], axis=1) for each in splits],
    ]


def _unpadded(padded: Array, lengths: Array) -> list[Array]:
    return [row[:length] for row, length in zip(padded, lengths.tolist(), strict=True)]


def parse_example(call: Call, serialized: Any, *others: Any) -> Outputs:
    shared = batched.shared_by(serialized, others)
    if shared is None or serialized.ndim != 1 or shared[0].size:
        return None
    lists = _features(call.length, _by_argument(call, call.run(serialized, *shared))(6))
    attrs = call.attrs
    for index, shape in enumerate(attrs["dense_shapes"]):
        if not shape.is_fully_defined():  # It is padded. Parsed as ragged, it shows its lengths.
            stride = shape[1:].num_elements()
            if not stride:
                return None
            ragged = dict.fromkeys(("Tdense", "sparse_types", "dense_shapes"), ()) | {
                "ragged_value_types": [attrs["Tdense"][index]],
                "ragged_split_types": [dtypes.int64],
            }
            parse = registry.bind(call.signature, {**attrs, **ragged, "num_sparse": 0})
            nothing, key = shared[0], shared[2].reshape(-1)[index : index + 1]
            splits = parse(serialized, nothing, nothing, nothing, key)[1]
            lists[3][index] = _unpadded(lists[3][index], np.diff(splits) // stride)
    return [column for each in lists for column in each]


def parse_sequence_example(call: Call, serialized: Any, *others: Any) -> Outputs:
    shared, attrs = batched.shared_by(serialized, others), call.attrs
    if shared is None or serialized.ndim != 1 or shared[0].size:
        return None
    if attrs["feature_list_sparse_types"] or attrs["feature_list_ragged_value_types"]:
        return None
    take = _by_argument(call, call.run(serialized, *shared))
    context = _features(call.length, take(6))
    *_, dense, lengths = take(5)
    return [*(c for each in context for c in each), *map(_unpadded, dense, lengths), *lengths]
