"""Transposes, diagonals and bands of matrices. Leading axes are a batch."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, joining, sizes
from tfcompat._api.math import functions, reductions
from tfcompat._api.math.elementwise import minimum
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def matrix_transpose(a: Any, name: str = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swap the last two axes."""
    with name_scope_v1(name, values=[a]):
        a = convert_to_tensor(a, name="a")
        a.shape.with_rank_at_least(2)
        return sizes.with_axis_last(
            functions.conj(a) if conjugate and a.dtype.is_complex else a, -2
        )


def adjoint(matrix: Any, name: str | None = None) -> Tensor:
    """Swap the last two axes, and conjugate."""
    return matrix_transpose(matrix, name or "adjoint", conjugate=True)


def _padding(like: Tensor, value: Any) -> Any:
    return creation.zero_of(like.dtype) if type(value) is int and not value else value


def diag(
    diagonal: Any,
    name: str = "diag",
    k: Any = 0,
    num_rows: Any = -1,
    num_cols: Any = -1,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Make matrices from their diagonal `k`, or from the diagonals `k[0]` to `k[1]`."""
    diagonal = convert_to_tensor(diagonal, name="diagonal")
    inputs = diagonal, k, num_rows, num_cols, _padding(diagonal, padding_value)
    return apply("MatrixDiagV3", *inputs, align=align, name=name)


def diag_part(
    input: Any,
    name: str = "diag_part",
    k: Any = 0,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Return the diagonal `k`, or those from `k[1]` down to `k[0]`, padded as `align` says."""
    input = convert_to_tensor(input, name="input")
    padding = _padding(input, padding_value)
    return apply("MatrixDiagPartV3", input, k, padding, align=align, name=name)


def set_diag(
    input: Any, diagonal: Any, name: str = "set_diag", k: Any = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    """Return the matrices with other diagonals, given as `diag_part` returns them."""
    return apply("MatrixSetDiagV3", input, diagonal, k, align=align, name=name)


def tensor_diag(diagonal: Any, name: str | None = None) -> Tensor:
    """Return a tensor of twice the rank, with `diagonal` where its two halves of indices agree."""
    return apply("Diag", diagonal, name=name)


def tensor_diag_part(input: Any, name: str | None = None) -> Tensor:
    """The inverse of `tensor_diag`."""
    return apply("DiagPart", input, name=name)


def band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    """Zero all but so many diagonals below and above the main one. A negative count keeps all."""
    return apply("MatrixBandPart", input, num_lower, num_upper, name=name)


def trace(x: Any, name: str | None = None) -> Tensor:
    """Sum the main diagonal."""
    with name_scope_v1(name, "Trace", [x]) as scope:
        return reductions.reduce_sum(diag_part(x), -1, name=scope)


def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Return identity matrices."""
    with name_scope_v1(name, "eye", [num_rows, num_columns, batch_shape]):
        rows = sizes.known(num_rows)
        columns = rows if num_columns is None else sizes.known(num_columns)
        batch = convert_to_tensor([] if batch_shape is None else batch_shape, dtypes.int32)
        shape = joining.concat([batch, [minimum(rows, columns)]], 0)
        ones = apply("BroadcastTo", creation.ones([], dtype), shape)  # The limits come first.
        return diag(ones, num_rows=rows, num_cols=columns)
