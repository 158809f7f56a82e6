"""Arithmetic on sparse tensors, and on the rows of a dense one that sparse indices pick."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.composites import coordinates
from tfcompat._ops.math.segments import fold_into
from tfcompat._values.shape import UNKNOWN
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _aligned(*parts: Array) -> tuple[Array, Array, Array]:
    """The indices that either of two tensors has, both tensors' values there, and who has it."""
    first, second = parts[:3], parts[3:]
    coordinates.check_parts(first[0], first[1], first[2], bounds=False)
    coordinates.check_parts(second[0], second[1], second[2], bounds=False)
    if first[2].tolist() != second[2].tolist():
        raise ValueError(f"The shapes {first[2].tolist()} and {second[2].tolist()} do not match")
    indices, group = coordinates.grouped(np.concatenate([first[0], second[0]]))
    values = np.zeros((2, len(indices)), first[1].dtype)
    fold_into(values[0], np.add, group[: len(first[1])], first[1])
    fold_into(values[1], np.add, group[len(first[1]) :], second[1])
    return indices, values, np.bincount(group, minlength=len(indices)) > 1


@op("SparseAdd", shape=lambda i, v, shape, *rest: coordinates.shapes(shape.shape[0]))
def _add(*inputs: Array) -> tuple[Array, Array, Array]:
    indices, (first, second), shared = _aligned(*inputs[:6])
    if not inputs[2].size:
        raise ValueError("The tensors must not be scalars")
    total = first + second
    kept = ~shared | (np.abs(total) >= rules.one(inputs[6], "thresh"))
    return indices[kept], total[kept], inputs[2]


def _define_extreme(op_type: str, choose: np.ufunc) -> None:
    @op(op_type, shape=lambda *parts: ([None, None], [None]))
    def compute(*parts: Array) -> tuple[Array, Array]:
        indices, values, _ = _aligned(*parts)
        return indices, choose(*values)


_define_extreme("SparseSparseMaximum", np.maximum)
_define_extreme("SparseSparseMinimum", np.minimum)


@op("SparseTensorDenseAdd", shape=lambda indices, values, shape, dense: dense.shape)
def _add_dense(indices: Array, values: Array, shape: Array, dense: Array) -> Array:
    coordinates.check_parts(indices, values, shape)
    if tuple(shape.tolist()) != dense.shape:
        raise ValueError(f"The shapes {shape.tolist()} and {list(dense.shape)} do not match")
    total = dense.copy()
    np.add.at(total, tuple(indices.T), values)
    return total


def _divide(x: Array, y: Array) -> Any:
    if x.dtype.kind not in "iu":
        return x / y
    if not y.all():
        raise ValueError("Integer division by zero")
    return (x - np.fmod(x, y)) // y


def _define_cwise(op_type: str, combine: Any) -> None:
    @op(op_type, shape=lambda indices, values, shape, dense: [indices.shape[0]])
    def compute(indices: Array, values: Array, shape: Array, dense: Array) -> Any:
        coordinates.check_parts(indices, values, shape)
        extra = len(shape) - dense.ndim
        if extra < 0 or any(
            n not in (1, m) for n, m in zip(dense.shape, shape[extra:], strict=True)
        ):
            raise ValueError(f"Cannot broadcast the dense {dense.shape} to {shape.tolist()}")
        picks = indices[:, extra:] * (np.array(dense.shape) != 1)
        return combine(values, dense[tuple(picks.T)])


_define_cwise("SparseDenseCwiseAdd", np.add)
_define_cwise("SparseDenseCwiseMul", np.multiply)
_define_cwise("SparseDenseCwiseDiv", _divide)


def _folded(combine: np.ufunc, values: Array, group: Array, count: int) -> Array:
    start = np.zeros(count, values.dtype)
    if combine is np.maximum:
        start[group] = values
    return fold_into(start, combine, group, values)


def _reduced_shape(i: Tensor, v: Tensor, shape: Tensor, axes: Tensor, *, keep_dims: bool) -> Any:
    sizes, known = value_as_shape(shape), rules.static_ints(axes)
    if not sizes or known is None:
        return UNKNOWN
    gone = {rules.axis_in(axis, len(sizes)) for axis in known}
    return [1 if at in gone else n for at, n in enumerate(sizes) if keep_dims or at not in gone]


def _define_reduction(op_type: str, combine: np.ufunc) -> None:
    @op(f"{op_type}Sparse", shape=lambda *inputs: coordinates.shapes())
    def sparse(
        indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool
    ) -> tuple[Array, Array, Array]:
        coordinates.check_parts(indices, values, shape)
        kept = np.ones(len(shape), bool)
        kept[[rules.axis_in(axis, len(shape)) for axis in axes.ravel().tolist()]] = False
        places, group = coordinates.grouped(indices * kept if keep_dims else indices[:, kept])
        sizes = np.where(kept, shape, 1) if keep_dims else shape[kept]
        return places, _folded(combine, values, group, len(places)), sizes

    @op(op_type, shape=_reduced_shape)
    def dense(indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool) -> Any:
        places, results, sizes = sparse(indices, values, shape, axes, keep_dims=keep_dims)
        rules.check_growth(sizes.tolist(), values)
        result = np.zeros([1, *sizes.tolist()], values.dtype)
        result[(np.zeros(len(places), int), *places.T)] = results
        return result[0, ...]


_define_reduction("SparseReduceSum", np.add)
_define_reduction("SparseReduceMax", np.maximum)


@op("SparseSoftmax", shape=lambda indices, values, shape: values.shape)
def _softmax(indices: Array, values: Array, shape: Array) -> Any:
    coordinates.check_parts(indices, values, shape, bounds=False)
    if len(shape) < 2:
        raise ValueError(f"The input should have a rank of 2 or more, not {len(shape)}")
    order = coordinates.row_major(indices)
    rows, group = coordinates.grouped(indices[order, :-1])
    logits = rules.widened(values[order])
    powers = np.exp(logits - _folded(np.maximum, logits, group, len(rows))[group])
    return (powers / _folded(np.add, powers, group, len(rows))[group]).astype(values.dtype)


def _product_shape(
    i: Tensor, v: Tensor, shape: Tensor, dense: Tensor, *, adjoint_a: bool, adjoint_b: bool
) -> Any:
    rows, inner = value_as_shape(shape).with_rank(2).as_list()[:: -1 if adjoint_a else 1]
    other, columns = dense.shape.with_rank(2).as_list()[:: -1 if adjoint_b else 1]
    if None not in (inner, other) and inner != other:
        raise ValueError(f"Dimensions must be equal, but are {inner} and {other}")
    return [rows, columns]


_PIECE_ELEMENTS = 1 << 18


def _summed_rows(data: Array, picks: Array, ids: Array, count: int, weights: Any = None) -> Array:
    """Add `data[picks]` to the rows `ids` of zeros, a piece at a time, to bound the memory."""
    rules.check_growth([count, *data.shape[1:]], data)
    is_plain = weights is None and data.ndim == 2 and data.dtype == np.float32
    if is_plain and 64 < len(picks) > count * len(data) // 8:
        times = np.bincount(ids.astype(np.intp) * len(data) + picks, minlength=count * len(data))
        is_used = np.zeros(len(data), bool)
        is_used[picks] = True
        used = is_used.nonzero()[0]
        times = times.reshape(count, len(data)).take(used, 1).astype(data.dtype)
        product: Array = times @ data.take(used, 0)
        if np.isfinite(product).all():  # Or else an infinity has been counted 0 times.
            return product
    if count == 1 and weights is None and len(picks) <= 64 and data.dtype == np.float32:
        return np.asarray(np.add.reduce(data[picks], 0, keepdims=True))
    total = rules.widened(np.zeros((count, *data.shape[1:]), data.dtype))
    step = max(_PIECE_ELEMENTS * len(data) // max(data.size, 1), 1)
    for start in range(0, len(picks), step):
        piece = slice(start, start + step)
        rows = rules.widened(data[picks[piece]])
        fold_into(total, np.add, ids[piece], rows if weights is None else rows * weights[piece])
    return total


@op("SparseTensorDenseMatMul", shape=_product_shape)
def _matmul(
    indices: Array, values: Array, shape: Array, dense: Array, *, adjoint_a: bool, adjoint_b: bool
) -> Array:
    coordinates.check_parts(indices, values, shape)
    if len(shape) != 2 or dense.ndim != 2:
        raise ValueError("Both tensors must be matrices")
    dense = dense.T.conj() if adjoint_b else dense
    if adjoint_a:
        indices, values, shape = indices[:, ::-1], values.conj(), shape[::-1]
    if shape[1] != len(dense):
        raise ValueError(f"The inner dimensions do not match: {shape[1]} and {len(dense)}")
    weights = rules.widened(values)[:, None]
    total = _summed_rows(dense, indices[:, 1], indices[:, 0], int(shape[0]), weights)
    return total.astype(dense.dtype, copy=False)


def _segments_shape(data: Tensor, indices: Tensor, ids: Tensor, *count: Tensor) -> Any:
    indices.shape.with_rank(1).assert_is_compatible_with(ids.shape)
    rows = rules.static_int(count[0]) if count else None
    return [rows, *data.shape.with_rank_at_least(1)[1:]] if data.shape else UNKNOWN


def _define_segments(name: str, divisor: Any) -> None:
    op_types = f"SparseSegment{name}", f"SparseSegment{name}WithNumSegments"

    @op(*op_types, shape=_segments_shape, ignores=("sparse_gradient",))
    def compute(data: Array, indices: Array, ids: Array, *given: Array) -> Array:
        if not data.ndim or ids.ndim != 1 or ids.shape != indices.shape:
            raise ValueError("`indices` and `segment_ids` must be vectors of one length")
        if np.count_nonzero(ids[1:] < ids[:-1]):
            raise ValueError("The segment ids are not increasing")
        first, last = (int(ids[0]), int(ids[-1])) if len(ids) else (0, -1)
        count = rules.one(given[0], "num_segments") if given else max(last, -1) + 1
        if first < 0 or last >= count:
            rules.check_indices(ids, count, "segment_ids")
        rules.check_indices(indices, len(data))
        total = _summed_rows(data, indices, ids, count)
        if divisor:
            starts = ids.searchsorted(np.arange(count + 1))
            sizes = np.maximum(starts[1:] - starts[:-1], 1).astype(total.dtype)
            total /= divisor(sizes).reshape(count, *[1] * (data.ndim - 1))
        return total.astype(data.dtype, copy=False)


_define_segments("Sum", None)
_define_segments("Mean", np.positive)
_define_segments("SqrtN", np.sqrt)
