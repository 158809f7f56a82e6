"""The ops between sparse and dense tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.batches import Call, Counting, Outputs, Same
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops.array import shapes
from tfcompat._ops.array.creation import filled
from tfcompat.plugin import Array


def _positions(indices: Array, shape: Array) -> Array:
    """The place of each row of `indices` in C order."""
    outside = ((indices < 0) | (indices >= shape)).any(axis=1)
    if outside.any():
        row = int(outside.argmax())
        raise ValueError(
            f"indices[{row}] = {indices[row].tolist()} is out of bounds of {shape.tolist()}"
        )
    strides = np.append(np.cumprod(shape[:0:-1], dtype=np.int64)[::-1], 1)[: len(shape)]
    positions: Array = indices @ strides
    return positions


def _to_dense_batch(call: Call, indices: Any, shape: Any, values: Any, default: Any) -> Outputs:
    whole = (
        isinstance(indices, Counting)
        and isinstance(default, Same)
        and not default.array.ndim
        and len({id(tensor.op) for tensor in call.attrs["node"].inputs[:3]}) == 1
        and not isinstance(values, Same)
        and shape.tolist() == [[len(each)] for each in values] == [[len(i)] for i in indices]
    )
    return [values] if whole else None


@op(
    "SparseToDense",
    shape=lambda indices, shape, values, default: value_as_shape(shape),
    batch=_to_dense_batch,
)
def _to_dense(
    indices: Array, shape: Array, values: Array, default: Array, *, validate_indices: bool
) -> Array:
    indices = indices if indices.ndim == 2 else indices.reshape(-1, 1)
    positions = _positions(indices, shape)
    if validate_indices and (steps := np.diff(positions) <= 0).any():
        row = int(steps.argmax()) + 1
        raise ValueError(
            f"indices[{row}] = {indices[row].tolist()} is repeated or out of order; "
            "tf.sparse.reorder sorts them"
        )
    limits._check_fill("Filling the sparse tensor", shape.tolist(), values.nbytes, values.itemsize)
    dense = filled(shape, default)
    dense.reshape(-1)[positions] = values
    return dense


@op("SparseReorder", shape=lambda indices, values, shape: (indices.shape, values.shape))
def _reorder(indices: Array, values: Array, shape: Array) -> tuple[Array, Array]:
    order = np.lexsort(indices.T[::-1])
    return indices[order], values[order]


@op(
    "SparseReshape",
    shape=lambda indices, shape, new: ([indices.shape[0], new.shape[0]], new.shape),
)
def _reshape(indices: Array, shape: Array, new: Array) -> tuple[Array, Array]:
    sizes = shapes.reshaped(shape.tolist(), new.tolist())
    places = np.unravel_index(_positions(indices, shape), sizes)
    return np.stack(places, 1).astype(np.int64), np.array(sizes, np.int64)
