"""Products of matrices and tensors."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.rules import widened
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_HINTS = ["grad_a", "grad_b", "grad_x", "grad_y", "a_is_sparse", "b_is_sparse"]


_ONE_THREAD = 1 << 18  # OpenBLAS shares out a product of more multiplications than this.


def _product_shape(x: TensorShape, y: TensorShape, turn_x: bool, turn_y: bool) -> Any:
    rows, inner = list(x.with_rank_at_least(2)[-2:] or [None] * 2)[:: -1 if turn_x else 1]
    other, columns = list(y.with_rank_at_least(2)[-2:] or [None] * 2)[:: -1 if turn_y else 1]
    if len({inner, other} - {None}) > 1:
        raise ValueError(f"Dimensions must be equal, but are {inner} and {other}")
    return rules.broadcast_shapes(x[:-2], y[:-2]).concatenate([rows, columns])


def _times(a: Array, b: Array) -> Array:
    """`a @ b`. A small one goes in bands, since waking BLAS's threads would cost more than it."""
    rows, band = a.shape[-2], _ONE_THREAD // max(b.shape[-2] * b.shape[-1], 1)
    if not 8 <= band < rows <= 64 * band:
        return np.asarray(a @ b)
    return np.concatenate([a[..., at : at + band, :] @ b for at in range(0, rows, band)], axis=-2)


def _product(x: Array, y: Array, turn_x: bool, turn_y: bool, own_axes: int = 0) -> Array:
    """The first `own_axes` axes are those of a batch of elements."""
    if min(x.ndim, y.ndim) < own_axes + 2 or x.shape[-1 - turn_x] != y.shape[-2 + turn_y]:
        raise ValueError(f"Matrix size-incompatible: {list(x.shape)} and {list(y.shape)}")
    a = widened(x).swapaxes(-1, -2) if turn_x else widened(x)
    b = widened(y).swapaxes(-1, -2) if turn_y else widened(y)
    if b.ndim == own_axes + 2 < a.ndim:  # One large product is quicker than many small ones.
        rows = a.reshape(*a.shape[:own_axes], math.prod(a.shape[own_axes:-1]), a.shape[-1])
        result = _times(rows, b).reshape(*a.shape[:-1], b.shape[-1])
    else:
        rank = max(a.ndim, b.ndim)
        result = _times(_of_rank(a, rank, own_axes), _of_rank(b, rank, own_axes))
    return np.asarray(result, x.dtype)


def _of_rank(array: Array, rank: int, at: int) -> Array:
    return array.reshape(*array.shape[:at], *[1] * (rank - array.ndim), *array.shape[at:])


def _matmul_shape(a: Tensor, b: Tensor, *, transpose_a: bool, transpose_b: bool) -> Any:
    return _product_shape(a.shape.with_rank(2), b.shape.with_rank(2), transpose_a, transpose_b)


def _matmul_batch(a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    return _product(a, b, transpose_a, transpose_b, 1)


@op("MatMul", shape=_matmul_shape, batch=batched.leading(_matmul_batch, 2), ignores=_HINTS)
def _matmul(a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError(f"Expected two matrices, got shapes {list(a.shape)} and {list(b.shape)}")
    return _product(a, b, transpose_a, transpose_b)


@op("SparseMatMul", shape=_matmul_shape, ignores=_HINTS)
def _mixed_matmul(a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    return _matmul(widened(a), widened(b), transpose_a=transpose_a, transpose_b=transpose_b)


def _stacks_shape(x: Tensor, y: Tensor, *, adj_x: bool, adj_y: bool) -> Any:
    return _product_shape(x.shape, y.shape, adj_x, adj_y)


def _adjoint_product(x: Array, y: Array, adj_x: bool, adj_y: bool, own_axes: int) -> Array:
    if x.dtype.kind == "c":
        x, y = x.conj() if adj_x else x, y.conj() if adj_y else y
    return _product(x, y, adj_x, adj_y, own_axes)


@op(
    "BatchMatMul",
    "BatchMatMulV2",
    shape=_stacks_shape,
    batch=batched.leading(lambda x, y, *, adj_x, adj_y: _adjoint_product(x, y, adj_x, adj_y, 1), 2),
    ignores=_HINTS,
)
def _stacks(x: Array, y: Array, *, adj_x: bool, adj_y: bool) -> Array:
    return _adjoint_product(x, y, adj_x, adj_y, 0)


@op("BatchMatMulV3", shape=_stacks_shape, ignores=_HINTS)
def _typed_stacks(x: Array, y: Array, *, Tout: DType, adj_x: bool, adj_y: bool) -> Array:
    x, y = (each.astype(Tout._numpy, copy=False) for each in (x, y))
    return _stacks(x, y, adj_x=adj_x, adj_y=adj_y)


@functools.lru_cache(maxsize=256)
def _labels(equation: bytes, ranks: tuple[int, ...]) -> list[list[int]]:
    """The axes of each input and of the output. Letters are positive, and an ellipsis negative."""
    inputs, arrow, output = equation.replace(b"...", b".").replace(b" ", b"").partition(b"->")
    terms = [*inputs.split(b","), output]
    valid = all(re.fullmatch(rb"[a-zA-Z]*\.?[a-zA-Z]*", term) for term in terms)
    if not (arrow and valid and len(terms) == len(ranks) + 1 <= 3):
        raise ValueError(f"{equation.decode()!r} is no equation for {len(ranks)} inputs")
    spares = [rank - len(term) + (b"." in term) for term, rank in zip(terms, ranks, strict=False)]
    labels = []
    for term, spare in zip(terms, [*spares, max(spares)], strict=True):
        if spare < 0 or (spare and b"." not in term):
            raise ValueError(f"{equation.decode()!r} does not fit inputs of the ranks {ranks}")
        before, _, after = term.partition(b".")
        labels.append([*before, *range(-spare, 0), *after])
    if len({*labels[-1]} & {x for each in labels[:-1] for x in each}) < len(labels[-1]):
        raise ValueError(f"Each output label of {equation.decode()!r} must be one of the inputs'")
    return labels


def _sizes(labels: list[list[int]], shapes: Sequence[Any]) -> dict[int, Any]:
    found: dict[int, set[Any]] = {}
    for own, shape in zip(labels, shapes, strict=False):
        for label, size in zip(own, shape, strict=True):
            found.setdefault(label, set()).add(size)
    sizes = {}
    for label, seen in found.items():
        known = seen - ({None, 1} if label < 0 else {None})
        if len(known) > 1:
            raise ValueError(f"Dimensions with one label must be equal, but are {sorted(known)}")
        sizes[label] = known.pop() if known else None if None in seen else 1
    return sizes


def _einsum_shape(inputs: list[Tensor], *, equation: bytes) -> Any:
    terms = re.split(b",|->", equation)
    shapes = [
        each.shape if b"." in term else each.shape.with_rank(len(term))
        for each, term in zip(inputs, terms, strict=False)
    ]
    if not all(shapes):
        return None if b"." in terms[-1] else [None] * len(terms[-1])
    labels = _labels(equation, tuple(map(len, shapes)))
    sizes = _sizes(labels, shapes)
    return [sizes[label] for label in labels[-1]]


def _arranged(array: Array, own: list[int], wanted: list[int]) -> Array:
    """Transpose to the `wanted` labels, taking diagonals and summing over the others."""
    if len(own) == len(wanted):
        return array.transpose([own.index(label) for label in wanted])
    return np.asarray(np.einsum(array, list(map(own.index, own)), list(map(own.index, wanted))))


def _contract(inputs: Sequence[Array], labels: list[list[int]]) -> Array:
    _sizes(labels, [each.shape for each in inputs])
    if len(inputs) == 1:
        return _arranged(widened(inputs[0]), *labels).astype(inputs[0].dtype, copy=False)
    left, right, output = labels
    shared = [label for label in output if label in left and label in right]
    rows, columns = ([x for x in output if x in own and x not in shared] for own in (left, right))
    summed = [label for label in dict.fromkeys(left) if label in right and label not in output]
    a = _arranged(widened(inputs[0]), left, shared + rows + summed)
    b = _arranged(widened(inputs[1]), right, shared + summed + columns)
    at = len(shared)
    heights, widths = a.shape[at : at + len(rows)], b.shape[at + len(summed) :]
    depth = math.prod(b.shape[at : at + len(summed)])
    a = a.reshape(*a.shape[:at], math.prod(heights), depth)
    product = a @ b.reshape(*b.shape[:at], depth, math.prod(widths))
    product = product.reshape(product.shape[:at] + heights + widths)
    return _arranged(product, shared + rows + columns, output).astype(inputs[0].dtype, copy=False)


def _einsum_batch(*inputs: Array, equation: bytes) -> Array:
    labels = _labels(equation, tuple(each.ndim - 1 for each in inputs))
    return _contract(inputs, [[0, *own] for own in labels])


@op("Einsum", shape=_einsum_shape, batch=batched.leading(_einsum_batch, 2))
def _einsum(inputs: list[Array], *, equation: bytes) -> Array:
    return _contract(inputs, _labels(equation, tuple(each.ndim for each in inputs)))


@op("Cross", shape=lambda a, b: a.shape.merge_with(b.shape), batch=batched.leading(varying=2))
def _cross(a: Array, b: Array) -> Array:
    if a.shape != b.shape or a.shape[-1:] != (3,):
        raise ValueError(f"Expected one shape that ends in 3, not {a.shape} and {b.shape}")
    return np.cross(a, b)
