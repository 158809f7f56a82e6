"""Matrix products of ragged tensors. Each matrix is rectangular; their sizes may differ."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, indexing, shapes
from tfcompat._api.math import products
from tfcompat._api.math.elementwise import equal, maximum
from tfcompat._api.ragged import levels, partitions
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.apply import apply
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor


def _padded(batch: Any, flipped: bool, dtype: DType) -> tuple[Tensor, Tensor, Tensor]:
    """A batch of matrices as a dense one, and each one's rows and columns as it is multiplied."""
    matrices = levels.as_rows(batch, dtype)
    rows, owners = matrices.row_lengths(), matrices.value_rowids()
    if isinstance(matrices.values, RaggedTensor):
        widths = matrices.values.row_lengths()
        columns = maximum(apply("UnsortedSegmentMax", widths, owners, matrices.nrows()), 0)
        even = equal(widths, indexing.gather(columns, owners))
        rows = partitions.asserting(even, "A matrix may not be ragged; its rows number", rows)
    else:
        columns = creation.zeros_like(rows) + shapes.shape(matrices.values, dtype)[1]
    dense = batch.to_tensor() if isinstance(batch, RaggedTensor) else batch
    return (dense, columns, rows) if flipped else (dense, rows, columns)


def _of_batches(a: Any, b: Any, dtype: DType, *options: Any) -> RaggedTensor:
    flip_a, flip_b = options[0] or options[2], options[1] or options[3]
    (left, rows, inner), (right, other, columns) = (
        _padded(a, flip_a, dtype),
        _padded(b, flip_b, dtype),
    )
    rows = partitions.asserting(partitions.same(inner, other), "Inner sizes differ for rows", rows)
    product = products.matmul(left, right, *options)
    result = RaggedTensor.from_tensor(product, rows, row_splits_dtype=dtype)
    if isinstance(b, RaggedTensor) and (b.ragged_rank == 2 or flip_b):
        widths = indexing.gather(columns, result.value_rowids())
        result = result.with_values(
            RaggedTensor.from_tensor(result.values, widths, None, 1, None, dtype)
        )
    known = [a.shape[0], a.shape[2 if flip_a else 1], b.shape[1 if flip_b else 2]]
    result._stated = TensorShape(known)
    return result


def matmul(a: Any, b: Any, *options: Any) -> Any:
    """`options` are those of the dense function, from `transpose_a` on."""
    (a, b), dtype = levels.matched([a, b])
    if not isinstance(a, RaggedTensor) and not isinstance(b, RaggedTensor):
        return products.matmul(a, b, *options)
    rank = levels.rank_of(a)
    if a.dtype is not b.dtype or rank != levels.rank_of(b):
        raise ValueError("`a` and `b` must have the same dtype and the same rank.")
    if rank == 2:
        product = _of_batches(shapes.expand_dims(a, 0), shapes.expand_dims(b, 0), dtype, *options)
        dense = product.values.to_tensor() if product.ragged_rank > 1 else product.values
        dense.set_shape(product.shape[1:])
        return dense
    if rank == 3:
        return _of_batches(a, b, dtype, *options)
    a, b = levels.as_rows(a, dtype), levels.as_rows(b, dtype)
    return levels.checked_alike(a, [b]).with_values(matmul(a.values, b.values, *options))
