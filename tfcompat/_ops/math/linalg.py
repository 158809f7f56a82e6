"""Ops that factor, invert and solve matrices. Leading axes are a batch."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.rules import widened
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_one, _two = batched.leading(), batched.leading(varying=2)


def _square_shape(input: Tensor) -> TensorShape:
    if not input.shape.with_rank_at_least(2):
        return input.shape
    side = input.shape[-1:].merge_with(input.shape[-2:-1])
    return input.shape[:-2] + side + side


def _matrices(input: Array) -> Array:
    if input.ndim < 2:
        raise ValueError(f"Expected at least a matrix, got the shape {list(input.shape)}")
    return widened(input)


def _squares(input: Array) -> Array:
    if input.shape[-1] != _matrices(input).shape[-2]:
        raise ValueError(f"Expected square matrices, got the shape {list(input.shape)}")
    return widened(input)


def _adjoint(matrix: Array, wanted: bool = True) -> Array:
    return matrix.conj().swapaxes(-1, -2) if wanted else matrix


def _like(input: Array, *results: Any) -> Any:
    typed = [np.asarray(result, input.dtype) for result in results]
    return typed if len(typed) > 1 else typed[0]


@op("Cholesky", shape=_square_shape, batch=_one)
def _cholesky(input: Array) -> Any:
    """A matrix that is not positive definite gives NaN."""
    try:
        return _like(input, np.linalg.cholesky(_squares(input)))
    except np.linalg.LinAlgError:
        if input.ndim > 2:
            return np.stack([_cholesky(each) for each in input])
        return np.tril(np.full_like(input, np.nan))


@op("MatrixInverse", shape=_square_shape, batch=_one)
def _inverse(input: Array, *, adjoint: bool) -> Any:
    return _like(input, np.linalg.inv(_adjoint(_squares(input), adjoint)))


@op("MatrixDeterminant", shape=lambda input: _square_shape(input)[:-2], batch=_one)
def _determinant(input: Array) -> Any:
    return _like(input, np.linalg.det(_squares(input)))


@op("LogMatrixDeterminant", shape=lambda input: [_square_shape(input)[:-2]] * 2, batch=_one)
def _log_determinant(input: Array) -> Any:
    return _like(input, *np.linalg.slogdet(_squares(input)))


def _solution_shape(matrix: Tensor, rhs: Tensor, *others: Tensor) -> Any:
    rows = matrix.shape.with_rank_at_least(2)[-1]
    known = rhs.shape.with_rank_at_least(2)[-2] if rows is None and not others else rows
    batches = matrix.shape[:-2], rhs.shape[:-2]
    batch = batches[0].merge_with(batches[1]) if others else rules.broadcast_shapes(*batches)
    return batch.concatenate([known, rhs.shape[-1]])


def _right_side(rhs: Array, rows: int, batch: tuple[int, ...] | None = None) -> Array:
    if _matrices(rhs).shape[-2] != rows or batch not in (None, rhs.shape[:-2]):
        raise ValueError(f"The right-hand side's shape {list(rhs.shape)} does not fit the matrix")
    return widened(rhs)


@op("MatrixSolve", shape=_solution_shape, batch=_two)
def _solve(matrix: Array, rhs: Array, *, adjoint: bool) -> Any:
    system = _adjoint(_squares(matrix), adjoint)
    return _like(rhs, np.linalg.solve(system, _right_side(rhs, len(system.T), system.shape[:-2])))


def _substitute(batch: tuple[int, ...], rhs: Array, row_of: Callable[[int], Array]) -> Array:
    """Solve a lower triangular system. `row_of(i)` is the end of row i, up to the diagonal."""
    solved = np.empty(np.broadcast_shapes(batch, rhs.shape[:-2]) + rhs.shape[-2:], rhs.dtype)
    for i in range(rhs.shape[-2]):
        row = row_of(i)[..., None, :]
        known = row[..., :-1] @ solved[..., i + 1 - row.shape[-1] : i, :]
        solved[..., i : i + 1, :] = (rhs[..., i : i + 1, :] - known) / row[..., -1:]
    return solved


@op("MatrixTriangularSolve", shape=_solution_shape)
def _triangular_solve(matrix: Array, rhs: Array, *, lower: bool, adjoint: bool) -> Any:
    step = 1 if lower != adjoint else -1  # Backwards, an upper triangle is a lower one.
    system = _adjoint(_squares(matrix), adjoint)[..., ::step, ::step]
    right = _right_side(rhs, system.shape[-1])[..., ::step, :]
    solved = _substitute(system.shape[:-2], right, lambda i: system[..., i, : i + 1])
    return _like(rhs, solved[..., ::step, :])


@op("BandedTriangularSolve", shape=_solution_shape)
def _banded_solve(matrix: Array, rhs: Array, *, lower: bool, adjoint: bool) -> Any:
    count, size = _matrices(matrix).shape[-2:]
    if not 0 < count <= size:
        raise ValueError(f"A matrix of side {size} cannot have {count} bands")
    step = 1 if lower != adjoint else -1
    bands = widened(matrix.conj() if adjoint else matrix)[..., :: 1 if lower else -1, ::step]

    def row_of(i: int) -> Array:
        offsets = np.arange(min(i, count - 1), -1, -1)
        return bands[..., offsets, i - offsets * adjoint]

    solved = _substitute(matrix.shape[:-2], _right_side(rhs, size)[..., ::step, :], row_of)
    return _like(rhs, solved[..., ::step, :])


@op("MatrixSolveLs", shape=_solution_shape, batch=_two)
def _least_squares(matrix: Array, rhs: Array, l2_regularizer: Array, *, fast: bool) -> Any:
    rows, columns = _matrices(matrix).shape[-2:]
    a, b = widened(matrix), _right_side(rhs, rows, matrix.shape[:-2])
    if not fast:
        return _like(rhs, np.linalg.pinv(a, min(rows, columns) * np.finfo(a.dtype).eps) @ b)
    ridge = rules.one(l2_regularizer, "l2_regularizer") * np.eye(min(rows, columns))
    if rows >= columns:
        return _like(rhs, np.linalg.solve(_adjoint(a) @ a + ridge, _adjoint(a) @ b))
    return _like(rhs, _adjoint(a) @ np.linalg.solve(a @ _adjoint(a) + ridge, b))


@op(
    "TridiagonalSolve",
    shape=lambda diagonals, rhs: rhs.shape,
    batch=_two,
    only={"perturb_singular": [False]},
)
def _tridiagonal_solve(diagonals: Array, rhs: Array, *, partial_pivoting: bool) -> Array:
    """A singular matrix gives NaN."""
    if _matrices(diagonals).shape[-2] != 3:
        raise ValueError(f"Expected 3 diagonals, got the shape {list(diagonals.shape)}")
    size, batch = diagonals.shape[-1], diagonals.shape[:-2]
    # Row i holds the equation's three factors, from its first that is not zero, and its right side.
    factors = diagonals[..., ::-1, :].swapaxes(-1, -2)
    rows = np.moveaxis(np.concatenate([factors, _right_side(rhs, size, batch)], -1), -2, 0)
    rows[-1:, ..., 2] = 0
    for i in range(size):
        if i:
            swap = partial_pivoting & (abs(rows[i, ..., :1]) > abs(rows[i - 1, ..., :1]))
            rows[i - 1 : i + 1] = np.where(swap, rows[[i, i - 1]], rows[[i - 1, i]])
            rows[i] -= rows[i, ..., :1] / rows[i - 1, ..., :1] * rows[i - 1]
        rows[i, ..., :2], rows[i, ..., 2] = rows[i, ..., 1:3].copy(), 0
    solved = np.zeros((size + 2, *batch, rhs.shape[-1]), rhs.dtype)
    for i, row in reversed(list(enumerate(rows))):
        known = row[..., 1:2] * solved[i + 1] + row[..., 2:3] * solved[i + 2]
        solved[i] = (row[..., 3:] - known) / row[..., :1]
    solved[:, (rows[..., 0] == 0).any(0)] = np.nan
    return np.moveaxis(solved[:size], 0, -2)


@op("TridiagonalMatMul", shape=lambda upper, main, lower, rhs: rhs.shape)
def _tridiagonal_matmul(upper: Array, main: Array, lower: Array, rhs: Array) -> Array:
    if {upper.shape, main.shape, lower.shape} != {(*rhs.shape[:-2], 1, rhs.shape[-2])}:
        raise ValueError(f"The diagonals do not fit the right-hand side's shape {list(rhs.shape)}")
    product: Array = main.swapaxes(-1, -2) * rhs
    product[..., :-1, :] += upper.swapaxes(-1, -2)[..., :-1, :] * rhs[..., 1:, :]
    product[..., 1:, :] += lower.swapaxes(-1, -2)[..., 1:, :] * rhs[..., :-1, :]
    return product


def _sides(input: Tensor) -> tuple[TensorShape, Any, Any, Any]:
    """The batch's shape, and the matrices' rows, columns, and the lesser of the two."""
    rows, columns = input.shape.with_rank_at_least(2)[-2], input.shape[-1]
    return input.shape[:-2], rows, columns, None if None in (rows, columns) else min(rows, columns)


def _factored(input: Array, full_matrices: bool) -> Array:
    side = max(_matrices(input).shape[-2:]) * full_matrices
    rules.check_growth([*input.shape[:-2], side, side], input, "Completing the basis")
    return widened(input)


def _qr_shapes(input: Tensor, *, full_matrices: bool) -> Any:
    batch, rows, columns, least = _sides(input)
    inner = rows if full_matrices else least
    return batch.concatenate([rows, inner]), batch.concatenate([inner, columns])


@op("Qr", shape=_qr_shapes, batch=_one)
def _qr(input: Array, *, full_matrices: bool) -> Any:
    completed = full_matrices and _matrices(input).shape[-2] > input.shape[-1]
    mode: Any = "complete" if completed else "reduced"
    return _like(input, *np.linalg.qr(_factored(input, completed), mode))


def _svd_shapes(input: Tensor, *, compute_uv: bool, full_matrices: bool) -> Any:
    batch, rows, columns, least = _sides(input)
    bases = [batch.concatenate([n, n if full_matrices else least]) for n in (rows, columns)]
    return [batch.concatenate([least]), *(bases if compute_uv else [None, None])]


@op("Svd", shape=_svd_shapes)
def _svd(input: Array, *, compute_uv: bool, full_matrices: bool) -> Any:
    if not compute_uv:
        return _like(input, np.linalg.svd(_matrices(input), compute_uv=False), 0, 0)
    u, s, v = np.linalg.svd(_factored(input, full_matrices), full_matrices)
    return _like(input, s, u, _adjoint(v))


def _eigen_shapes(input: Tensor, *, compute_v: bool) -> Any:
    return _square_shape(input)[:-1], _square_shape(input) if compute_v else None


@op("SelfAdjointEigV2", shape=_eigen_shapes)
def _eigh(input: Array, *, compute_v: bool) -> Any:
    matrix = _squares(input)
    return _like(input, *(np.linalg.eigh(matrix) if compute_v else (np.linalg.eigvalsh(matrix), 0)))


@op("Eig", shape=_eigen_shapes, ignores=["compute_v"])
def _eig(input: Array, *, Tout: DType) -> Any:
    values, vectors = np.linalg.eig(_squares(input))
    # TensorFlow sorts those of complex matrices, and leaves the others as its iteration finds them.
    order = np.argsort(abs(values) * (input.dtype.kind == "c"), kind="stable")
    values = np.take_along_axis(values, order, -1).astype(Tout._numpy)
    return _like(values, values, np.take_along_axis(vectors, order[..., None, :], -1))


@op("Lu", shape=lambda input: (_square_shape(input), _square_shape(input)[:-1]), batch=_one)
def _lu(input: Array, *, output_idx_type: DType) -> tuple[Array, Array]:
    size, count = _squares(input).shape[-1], math.prod(input.shape[:-2])
    lu, every = widened(input).reshape(count, size, size).copy(), np.arange(count)
    order = np.tile(np.arange(size, dtype=output_idx_type._numpy), (count, 1))
    for i in range(size):
        pivots = i + abs(lu[:, i:, i]).argmax(1)
        for rows in lu, order:
            rows[every, i], rows[every, pivots] = rows[every, pivots], rows[every, i]
        if not lu[:, i, i].all():
            raise ValueError("The input is not invertible")
        lu[:, i + 1 :, i] /= lu[:, i, i, None]
        lu[:, i + 1 :, i + 1 :] -= lu[:, i + 1 :, i, None] * lu[:, None, i, i + 1 :]
    return _like(input, lu.reshape(input.shape)), order.reshape(input.shape[:-1])


def _schur(input: Array) -> tuple[Array, Array]:
    """A unitary Q and an upper triangular T, such that the input is Q T Q*."""
    matrix = _squares(input).astype(np.complex128)
    basis = np.linalg.qr(np.linalg.eig(matrix)[1])[0]
    return basis, np.triu(_adjoint(basis) @ matrix @ basis)


def _triangular_root(triangle: Array) -> Array:
    root, size = np.zeros_like(triangle), triangle.shape[-1]
    index = np.arange(size)
    root[..., index, index] = main = np.sqrt(triangle[..., index, index])
    for offset in range(1, size):
        i, j = index[:-offset], index[offset:]
        known = np.einsum("...ik,...ki->...i", root[..., :-offset, :], root[..., offset:])
        root[..., i, j] = (triangle[..., i, j] - known) / (main[..., i] + main[..., j])
    return root


@op("MatrixSquareRoot", shape=_square_shape)
def _square_root(input: Array) -> Any:
    basis, triangle = _schur(input)
    root = basis @ _triangular_root(triangle) @ _adjoint(basis)
    if input.dtype.kind != "c":  # Without a real root, the result is NaN.
        unreal = abs(root.imag).sum((-2, -1)) > 1e-3 * abs(root).sum((-2, -1))
        root = np.where(unreal[..., None, None], np.nan, root.real)
    return _like(input, root)


def _norms(matrix: Array) -> Array:
    return np.asarray(abs(matrix).sum(-1, keepdims=True).max(-2, keepdims=True, initial=0))


@op("MatrixLogarithm", shape=_square_shape)
def _logarithm(input: Array) -> Any:
    """Take roots until the matrix is near the identity, where the series converges quickly."""
    basis, triangle = _schur(input)
    identity, roots = np.eye(input.shape[-1]), 0
    while roots < 64 and (_norms(triangle - identity) > 0.1).any():
        triangle, roots = _triangular_root(triangle), roots + 1
    series = np.zeros_like(triangle)
    for k in range(16, 0, -1):
        series = (triangle - identity) @ (identity / k - series)
    return _like(input, basis @ (series * 2.0**roots) @ _adjoint(basis))
