"""Functions that factor, invert and solve matrices. Leading axes are a batch."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfcompat._api.array import creation, indexing, joining, shapes, sizes
from tfcompat._api.control import assertions
from tfcompat._api.control.loops import while_loop
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions, matrices, sorting
from tfcompat._api.math.elementwise import cast, maximum
from tfcompat._api.math.products import matmul
from tfcompat._api.math.reductions import reduce_max, reduce_sum
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class LogMatrixDeterminant(NamedTuple):
    sign: Tensor
    log_abs_determinant: Tensor


class Lu(NamedTuple):
    lu: Tensor
    p: Tensor


class Qr(NamedTuple):
    q: Tensor
    r: Tensor


def cholesky(input: Any, name: str | None = None) -> Tensor:
    """Return the lower triangular L whose product with its adjoint is the input."""
    return apply("Cholesky", input, name=name)


def det(input: Any, name: str | None = None) -> Tensor:
    """Return the determinants."""
    return apply("MatrixDeterminant", input, name=name)


def slogdet(input: Any, name: str | None = None) -> LogMatrixDeterminant:
    """Return the signs of the determinants, and the logarithms of their sizes."""
    return LogMatrixDeterminant(*apply_all("LogMatrixDeterminant", input, name=name))


def logdet(matrix: Any, name: str | None = None) -> Tensor:
    """Return the logarithms of the determinants of positive definite matrices."""
    return slogdet(matrix, name).log_abs_determinant


def inv(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Return the inverses, or those of the adjoints."""
    return apply("MatrixInverse", input, adjoint=adjoint, name=name)


def expm(input: Any, name: str | None = None) -> Any:
    """Return the matrix exponentials."""
    with name_scope_v1(name, "matrix_exponential", [input]):
        x = convert_to_tensor(input, name="input")
        if not (x.dtype.is_floating or x.dtype.is_complex):
            raise ValueError(f"Expected a matrix of floats, not of {x.dtype.name}.")
        wide = cast(x, dtypes.complex128 if x.dtype.is_complex else dtypes.float64)
        # Halve it until the series converges quickly, and then square the result as often.
        norms = maximum(reduce_max(reduce_sum(ops.abs(wide), -1, True), -2, True), 1)
        halvings = indexing.where(ops.is_finite(norms), ops.ceil(ops.log(norms) / np.log(2)), 0)
        small = wide * cast(0.5**halvings, wide.dtype)
        result = identity = matrices.eye(sizes.size_at(x, -1), dtype=wide.dtype)
        for k in range(18, 0, -1):
            result = identity + matmul(small, result) / k
        _, result = while_loop(
            lambda left, _: reduce_max(left) > 0,
            lambda left, power: (left - 1, indexing.where(left > 0, power @ power, power)),
            (halvings, result),
            (halvings.shape, x.shape),
        )
        return cast(result, x.dtype)


def logm(input: Any, name: str | None = None) -> Tensor:
    """Return the principal matrix logarithms of complex matrices."""
    return apply("MatrixLogarithm", input, name=name)


def sqrtm(input: Any, name: str | None = None) -> Tensor:
    """Return the principal matrix square roots."""
    return apply("MatrixSquareRoot", input, name=name)


def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> Qr:
    """Factor into an orthonormal matrix and an upper triangular one."""
    return Qr(*apply_all("Qr", input, full_matrices=full_matrices, name=name))


def lu(input: Any, output_idx_type: Any = dtypes.int32, name: str | None = None) -> Lu:
    """Factor the rows in the order `p` into two triangles, which come packed in one matrix."""
    return Lu(*apply_all("Lu", input, output_idx_type=output_idx_type, name=name))


def svd(
    tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None
) -> Any:
    """Return the singular values, largest first, and the left and right vectors as columns."""
    s, u, v = apply_all(
        "Svd", tensor, compute_uv=compute_uv, full_matrices=full_matrices, name=name
    )
    return (functions.real(s), u, v) if compute_uv else functions.real(s)


def _eig(tensor: Any, compute_v: bool, name: str | None) -> list[Tensor]:
    x = convert_to_tensor(tensor)
    if x.dtype.real_dtype not in (dtypes.float32, dtypes.float64):
        raise ValueError(f"Expected float32, float64 or complex numbers, not {x.dtype.name}.")
    out = f"complex{16 * x.dtype.real_dtype.size}"
    return apply_all("Eig", x, Tout=out, compute_v=compute_v, name=name)


def eig(tensor: Any, name: str | None = None) -> tuple[Tensor, ...]:
    """Return the complex eigenvalues, in no set order, and the eigenvectors as columns."""
    return tuple(_eig(tensor, True, name))


def eigvals(tensor: Any, name: str | None = None) -> Tensor:
    """Return the complex eigenvalues, in no set order."""
    return _eig(tensor, False, name)[0]


def eigh(tensor: Any, name: str | None = None) -> tuple[Tensor, ...]:
    """Like `eig` for self-adjoint matrices, by their lower triangles. The values rise."""
    return tuple(apply_all("SelfAdjointEigV2", tensor, compute_v=True, name=name))


def eigvalsh(tensor: Any, name: str | None = None) -> Tensor:
    """Return the eigenvalues of self-adjoint matrices, in rising order."""
    return apply_all("SelfAdjointEigV2", tensor, compute_v=False, name=name)[0]


def eigh_tridiagonal(
    alpha: Any,
    beta: Any,
    eigvals_only: bool = True,
    select: str = "a",
    select_range: Any = None,
    tol: Any = None,
    name: str | None = None,
) -> Any:
    """`eigh` of a diagonal and the band beside it: all, by index ("i") or by value ("v").

    The values are as exact as their dtype allows, which meets any `tol`.
    """
    if select not in ("a", "i", "v"):
        raise ValueError(f"`select` must be 'a', 'i' or 'v', not {select!r}.")
    if select != "a" and select_range[0] > select_range[1]:
        raise invalid(f"Got an empty `select_range`: {select_range}.")
    with name_scope_v1(name, "eigh_tridiagonal", [alpha, beta]):
        diagonal, band = convert_to_tensor(alpha), convert_to_tensor(beta)
        diagonal.shape.assert_has_rank(1)
        lower: Any = matrices.diag(diagonal) + matrices.diag(functions.conj(band), k=-1)
        values, vectors = eigh(lower)
        values = functions.real(values)
        if select == "i":
            chosen = slice(select_range[0], select_range[1] + 1)
            values, vectors = values[chosen], vectors[:, chosen]
        elif select == "v":
            inside = (values > select_range[0]) & (values <= select_range[1])
            values, vectors = values[inside], indexing.boolean_mask(vectors, inside, 1)
        return values if eigvals_only else (values, vectors)


def solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Return x such that `matrix @ x` is `rhs`."""
    return apply("MatrixSolve", matrix, rhs, adjoint=adjoint, name=name)


def triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """Like `solve`, with only the lower or the upper triangle of `matrix`."""
    return apply("MatrixTriangularSolve", matrix, rhs, lower=lower, adjoint=adjoint, name=name)


def banded_triangular_solve(
    bands: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """Like `triangular_solve`, given the diagonals as `diag_part` aligns them with LEFT_RIGHT."""
    return apply("BandedTriangularSolve", bands, rhs, lower=lower, adjoint=adjoint, name=name)


def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    """Like `solve`, given the `cholesky` factor."""
    with name_scope_v1(name, "cholesky_solve", [chol, rhs]):
        return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True)


def lstsq(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """Solve by least squares. Without `fast`, any rank will do, and nothing is regularized."""
    ridge = cast(convert_to_tensor(l2_regularizer, dtype_hint=dtypes.float64), dtypes.float64)
    return apply("MatrixSolveLs", matrix, rhs, ridge, fast=fast, name=name)


def _checked(value: Any, validate_args: bool) -> Tensor:
    matrix = convert_to_tensor(value, dtype_hint=dtypes.float32)
    matrix.shape.with_rank_at_least(2)
    if not validate_args:
        return matrix
    with control_dependencies([assertions.assert_rank_at_least(matrix, 2)]):
        return apply("Identity", matrix)


def _rounding(matrix: Tensor) -> Any:
    """The share of the largest singular value that rounding may amount to."""
    if not matrix.dtype.is_floating:
        raise TypeError(f"Expected a matrix of floats, not of {matrix.dtype.name}.")
    longer = maximum(sizes.size_at(matrix, -2), sizes.size_at(matrix, -1))
    return cast(longer, matrix.dtype) * np.finfo(matrix.dtype._numpy).eps


def matrix_rank(
    a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """Count the singular values above `tol`, which by default allows for rounding."""
    with name_scope_v1(name, "matrix_rank", [a]):
        share = _rounding(a := _checked(a, validate_args))
        values = svd(a, compute_uv=False)
        tol = share * reduce_max(values, -1, True) if tol is None else tol
        return reduce_sum(cast(values > tol, dtypes.int32), -1)


def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """Return the pseudo-inverses. Singular values up to `rcond` times the largest count as 0."""
    with name_scope_v1(name, "pinv", [a]):
        share = _rounding(a := _checked(convert_to_tensor(a), validate_args))
        values, left, right = svd(a)
        cutoff = reduce_max(values, -1) * (10 * share if rcond is None else rcond)
        kept = indexing.where(values > cutoff[..., None], values, np.inf)
        return matmul(right / kept[..., None, :], left, adjoint_b=True)


def _lower(lower_upper: Tensor) -> Tensor:
    ones = creation.ones_like(lower_upper[..., 0])
    return matrices.set_diag(matrices.band_part(lower_upper, -1, 0), ones)


def _reordered(rows: Tensor, order: Any) -> Tensor:
    """The rows of each matrix in the given order. The batches are broadcast."""
    zeros = creation.zeros_like(cast(order, rows.dtype))
    rows = rows + zeros[..., None]
    order = order + creation.zeros_like(rows[..., 0], order.dtype)
    stack = shapes.reshape(rows, [-1, sizes.size_at(rows, -2), sizes.size_at(rows, -1)])
    picked = indexing.gather(stack, shapes.reshape(order, shapes.shape(stack)[:2]), batch_dims=1)
    return shapes.reshape(picked, shapes.shape(rows))


def lu_solve(
    lower_upper: Any, perm: Any, rhs: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """Like `solve`, given the results of `lu`."""
    with name_scope_v1(name, "lu_solve", [lower_upper, perm, rhs]):
        packed = _checked(lower_upper, validate_args)
        rhs = _reordered(convert_to_tensor(rhs, dtype_hint=packed.dtype), convert_to_tensor(perm))
        return triangular_solve(packed, triangular_solve(_lower(packed), rhs), lower=False)


def lu_matrix_inverse(
    lower_upper: Any, perm: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """Like `inv`, given the results of `lu`."""
    packed = _checked(lower_upper, validate_args)
    identity = matrices.eye(sizes.size_at(packed, -1), dtype=packed.dtype)
    return lu_solve(packed, perm, identity, name=name or "lu_matrix_inverse")


def lu_reconstruct(
    lower_upper: Any, perm: Any, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The inverse of `lu`."""
    with name_scope_v1(name, "lu_reconstruct", [lower_upper, perm]):
        packed = _checked(lower_upper, validate_args)
        product = matmul(_lower(packed), matrices.band_part(packed, 0, -1))
        return _reordered(product, sorting.argsort(perm))


def _three_diagonals(diagonals: Any, form: str) -> Tensor:
    """The upper, main and lower diagonals, as the rows of one matrix."""
    if form == "matrix":
        matrix = convert_to_tensor(diagonals)
        matrix.shape[-1:].assert_is_compatible_with(matrix.shape[-2:-1])
        return matrices.diag_part(matrix, k=(-1, 1), align="LEFT_RIGHT")
    if form == "compact":
        packed = convert_to_tensor(diagonals)
        packed.shape.with_rank_at_least(2)[-2:-1].assert_is_compatible_with([3])
        return packed
    if form != "sequence" or not isinstance(diagonals, list | tuple) or len(diagonals) != 3:
        raise ValueError("Expected the format 'compact' or 'matrix', or a 'sequence' of three.")
    upper, main, lower = map(convert_to_tensor, diagonals)
    if main.shape[-1] and upper.shape[-1] == main.shape[-1] - 1:
        upper = sizes.padded(upper, -1, 1)
    if main.shape[-1] and lower.shape[-1] == main.shape[-1] - 1:
        lower = sizes.padded(lower[..., ::-1], -1, 1)[..., ::-1]
    main.shape.merge_with(upper.shape).merge_with(lower.shape)
    return joining.stack([upper, main, lower], -2)


def tridiagonal_solve(
    diagonals: Any,
    rhs: Any,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
    perturb_singular: bool = False,
) -> Tensor:
    """Like `solve`, for matrices with three diagonals. `rhs` may be vectors."""
    packed, rhs = _three_diagonals(diagonals, diagonals_format), convert_to_tensor(rhs)
    vectors = bool(packed.shape and rhs.shape) and len(rhs.shape) == len(packed.shape) - 1
    rhs = functions.conj(rhs) if conjugate_rhs else rhs
    rhs = rhs[..., None] if vectors else matrices.matrix_transpose(rhs) if transpose_rhs else rhs
    (packed.shape[:-2] + packed.shape[-1:]).assert_is_compatible_with(rhs.shape[:-1])
    options = {"partial_pivoting": partial_pivoting, "perturb_singular": perturb_singular}
    solved = apply("TridiagonalSolve", packed, rhs, name=name, **options)
    return shapes.squeeze(solved, -1) if vectors else solved


def tridiagonal_matmul(
    diagonals: Any, rhs: Any, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """Like `matmul`, for matrices with three diagonals."""
    rows = joining.split(_three_diagonals(diagonals, diagonals_format), 3, -2)
    return apply("TridiagonalMatMul", *rows, rhs, name=name)
