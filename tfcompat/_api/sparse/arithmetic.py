"""Arithmetic on sparse tensors, and on the rows of a dense one that indices pick."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import creation, indexing, joining, shapes
from tfcompat._api.math import reductions
from tfcompat._api.sparse.tensor import SparseTensor, as_sparse, dense_or_sparse
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import value_as_shape
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def add(a: Any, b: Any, threshold: Any = 0) -> Any:
    """Add two sparse tensors, leaving out sums smaller than `threshold`; or one to a dense one."""
    sparse = [hasattr(each, "dense_shape") for each in (a, b)]
    if not any(sparse):
        raise TypeError("At least one input should be a SparseTensor; for two dense use tf.add.")
    if not all(sparse):
        a, b = (a, b) if sparse[0] else (b, a)
        return apply("SparseTensorDenseAdd", *as_sparse(a)._components, b)
    a, b = as_sparse(a), as_sparse(b)
    least = convert_to_tensor(threshold, a.dtype.real_dtype, name="threshold")
    result = SparseTensor(*apply_all("SparseAdd", *a._components, *b._components, least))
    result.set_shape(a.shape.merge_with(b.shape))
    return result


def maximum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    """Return the larger of each two elements, where a gap counts as zero."""
    parts = *as_sparse(sp_a)._components, *as_sparse(sp_b)._components
    return as_sparse(sp_a)._with_elements(*apply_all("SparseSparseMaximum", *parts, name=name))


def minimum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    """Return the smaller of each two elements, where a gap counts as zero."""
    parts = *as_sparse(sp_a)._components, *as_sparse(sp_b)._components
    return as_sparse(sp_a)._with_elements(*apply_all("SparseSparseMinimum", *parts, name=name))


def _reduction(kind: str) -> Callable[..., Any]:
    def function(
        sp_input: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        output_is_sparse: bool = False,
        name: str | None = None,
    ) -> Any:
        sparse = as_sparse(sp_input)
        axes = creation.range(shapes.size(sparse.dense_shape)) if axis is None else axis
        op_type = f"SparseReduce{kind}Sparse" if output_is_sparse else f"SparseReduce{kind}"
        parts = apply_all(op_type, *sparse._components, axes, keep_dims=bool(keepdims), name=name)
        return SparseTensor(*parts) if output_is_sparse else parts[0]

    function.__name__ = function.__qualname__ = f"reduce_{kind.lower()}"
    function.__doc__ = f"Return the {kind} of the elements along `axis`, or 0 where there are none."
    return function


reduce_sum, reduce_max = _reduction("Sum"), _reduction("Max")


def softmax(sp_input: Any, name: str | None = None) -> SparseTensor:
    """Apply softmax to the elements of each innermost row. Gaps take no part."""
    sparse = as_sparse(sp_input)
    return sparse.with_values(apply("SparseSoftmax", *sparse._components, name=name))


def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """Multiply two matrices, of which one is sparse. The result is dense."""
    if hasattr(b, "dense_shape"):
        flags = not adjoint_b, not adjoint_a
        return joining.transpose(sparse_dense_matmul(b, convert_to_tensor(sp_a), *flags, name))
    parts = *as_sparse(sp_a)._components, dense_or_sparse(b, name="b")
    return apply(
        "SparseTensorDenseMatMul", *parts, adjoint_a=adjoint_a, adjoint_b=adjoint_b, name=name
    )


def sampled_addmm(
    indices: Any,
    values: Any,
    dense_shape: Any,
    mat1: Any,
    mat2: Any,
    beta: Any = 1.0,
    alpha: Any = 1.0,
    output_type: Any = dtypes.float32,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the parts of `alpha * (mat1 @ mat2) + beta * values`, at the given indices only."""
    indices, shape = convert_to_tensor(indices), convert_to_tensor(dense_shape, dtypes.int32)
    values, left, right = (convert_to_tensor(x, output_type) for x in (values, mat1, mat2))
    value_as_shape(shape).assert_is_compatible_with([left.shape[-2], right.shape[-1]])
    batch = len(left.shape) - 2
    columns = joining.transpose(right, [*range(batch), batch + 1, batch])
    rows = indexing.gather_nd(left, indices[..., :-1], batch)
    picks = joining.concat([indices[..., :-2], indices[..., -1:]], -1)
    dots = reductions.reduce_sum(rows * indexing.gather_nd(columns, picks, batch), -1)
    return indices, dots * alpha + values * beta, shape


def _by_segment(kind: str, name: str, what: str) -> Callable[..., Tensor]:
    def function(
        data: Any,
        indices: Any,
        segment_ids: Any,
        num_segments: Any = None,
        name: str | None = None,
        sparse_gradient: bool = False,
    ) -> Tensor:
        count = () if num_segments is None else (num_segments,)
        op_type = f"SparseSegment{kind}" + "WithNumSegments" * len(count)
        inputs = data, indices, segment_ids, *count
        return apply(op_type, *inputs, sparse_gradient=sparse_gradient, name=name)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Return {what} of the rows `data[indices]` with each of the sorted ids."
    return function


segment_sum = _by_segment("Sum", "segment_sum", "the sum")
segment_mean = _by_segment("Mean", "segment_mean", "the mean")
segment_sqrt_n = _by_segment("SqrtN", "segment_sqrt_n", "the sum, over the root of their number,")
