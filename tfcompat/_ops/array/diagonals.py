"""Ops that read and write the diagonals of matrices. Leading axes are a batch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.array.creation import filled
from tfcompat._values.shape import unknown_shape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_ALIGNMENTS = {"align": [b"LEFT_RIGHT", b"RIGHT_LEFT", b"LEFT_LEFT", b"RIGHT_RIGHT"]}
_MAIN, _ANY = np.zeros((), np.int32), np.full((), -1, np.int32)


def _band(k: list[int]) -> tuple[int, int]:
    if not 1 <= len(k) <= 2 or k[0] > k[-1]:
        raise ValueError(f"`k` must be one diagonal, or the lowest and the highest; got {k}")
    return k[0], k[-1]


def _packed_sizes(k: list[int], rows: Any, columns: Any) -> list[Any]:
    """The shape that one matrix's diagonals are packed in."""
    low, high = _band(k)
    count = [high - low + 1] * (high > low)
    if rows is None or columns is None:
        return [*count, None]
    if (low and low <= -rows) or (high and high >= columns):
        raise ValueError(f"A matrix of shape {[rows, columns]} lacks the diagonals {k}")
    return [*count, min(rows + min(high, 0), columns - max(low, 0))]


def _places(shape: tuple[int, ...], k: list[int], align: bytes) -> Iterator[tuple[Any, Any]]:
    """For each diagonal, its index in matrices of `shape`, and in their packed diagonals."""
    (low, high), (rows, columns) = _band(k), shape[-2:]
    longest = _packed_sizes(k, rows, columns)[-1]
    for offset in range(low, high + 1):
        steps = np.arange(min(rows + min(offset, 0), columns - max(offset, 0)))
        start = longest - len(steps) if align.split(b"_")[offset < 0] == b"RIGHT" else 0
        packed = [high - offset] * (high > low)
        within = slice(start, start + len(steps))
        yield (..., steps - min(offset, 0), steps + max(offset, 0)), (..., *packed, within)


def _check_matrix(input: Array) -> None:
    if input.ndim < 2:
        raise ValueError(f"Expected at least a matrix, got the shape {list(input.shape)}")


def _part_shape(input: Tensor, k: Tensor | None = None, padding: Tensor | None = None) -> Any:
    known = [0] if k is None else rules.static_ints(k)
    if known is None or not input.shape.with_rank_at_least(2):
        return None
    return [*input.shape[:-2], *_packed_sizes(known, *input.shape[-2:])]


@op("MatrixDiagPartV3", shape=_part_shape, batch=batched.leading(), only=_ALIGNMENTS)
def _part(input: Array, k: Array, padding: Array, *, align: bytes) -> Array:
    _check_matrix(input)
    band = k.ravel().tolist()
    packed = filled(np.array([*input.shape[:-2], *_packed_sizes(band, *input.shape[-2:])]), padding)
    for source, target in _places(input.shape, band, align):
        packed[target] = input[source]
    return packed


def _written(matrices: Array, diagonal: Array, band: list[int], align: bytes) -> Array:
    wanted = (*matrices.shape[:-2], *_packed_sizes(band, *matrices.shape[-2:]))
    if diagonal.shape != wanted:
        raise ValueError(f"Expected diagonals of the shape {wanted}, not {diagonal.shape}")
    for target, source in _places(matrices.shape, band, align):
        matrices[target] = diagonal[source]
    return matrices


def _set_shape(input: Tensor, diagonal: Tensor, k: Tensor | None = None) -> Any:
    if diagonal.shape and (k is None or rules.static_ints(k) == [0]):
        return input.shape.merge_with([*diagonal.shape[:-1], None, None])
    return input.shape


@op("MatrixSetDiagV3", shape=_set_shape, batch=batched.leading(varying=2), only=_ALIGNMENTS)
def _set(input: Array, diagonal: Array, k: Array, *, align: bytes) -> Array:
    _check_matrix(input)
    return _written(input.copy(), diagonal, k.ravel().tolist(), align)


def _matrix_sizes(dims: list[Any], k: list[int], rows: Any, columns: Any) -> list[Any]:
    low, high = _band(k)
    if len(dims) < 1 + (high > low):
        raise ValueError(f"The shape {dims} cannot hold the diagonals {k}")
    batch = dims[: -1 - (high > low)]
    if dims[-1] is None or None in (rows, columns):
        return [*batch, *(None if size == -1 else size for size in (rows, columns))]
    least = [dims[-1] - min(high, 0), dims[-1] + max(low, 0)]
    if rows == columns == -1:
        return [*batch, max(least), max(least)]
    return [*batch, least[0] if rows == -1 else rows, least[1] if columns == -1 else columns]


def _matrix_shape(diagonal: Tensor, *others: Tensor) -> Any:
    band = rules.static_ints(others[0]) if others else [0]
    if band is None or not diagonal.shape:
        return None
    sizes = map(rules.static_int, others[1:3]) if others else (-1, -1)
    return _matrix_sizes(diagonal.shape.as_list(), band, *sizes)


@op("MatrixDiagV3", shape=_matrix_shape, batch=batched.leading(), only=_ALIGNMENTS)
def _matrix(
    diagonal: Array, k: Array, rows: Array, columns: Array, padding: Array, *, align: bytes
) -> Array:
    band, sizes = k.ravel().tolist(), (rules.one(rows, "num_rows"), rules.one(columns, "num_cols"))
    shape = _matrix_sizes(list(diagonal.shape), band, *sizes)
    rules.check_growth(shape, diagonal, "Padding the diagonals")
    return _written(filled(np.array(shape), padding), diagonal, band, align)


def _zero(like: Array) -> Array:
    return np.zeros((), like.dtype)


op("MatrixDiagPartV2", shape=_part_shape)(lambda *inputs: _part(*inputs, align=b"LEFT_LEFT"))
op("MatrixSetDiagV2", shape=_set_shape)(lambda *inputs: _set(*inputs, align=b"LEFT_LEFT"))
op("MatrixDiagV2", shape=_matrix_shape)(lambda *inputs: _matrix(*inputs, align=b"LEFT_LEFT"))
op("MatrixDiagPart", shape=_part_shape)(lambda x: _part(x, _MAIN, _zero(x), align=b"LEFT_LEFT"))
op("MatrixSetDiag", shape=_set_shape)(lambda x, y: _set(x, y, _MAIN, align=b"LEFT_LEFT"))


@op("MatrixDiag", shape=_matrix_shape)
def _square(diagonal: Array) -> Array:
    return _matrix(diagonal, _MAIN, _ANY, _ANY, _zero(diagonal), align=b"LEFT_LEFT")


@op("Diag", shape=lambda diagonal: diagonal.shape + diagonal.shape)
def _tensor(diagonal: Array) -> Array:
    if not diagonal.ndim:
        raise ValueError("The diagonal must have at least rank 1")
    return _square(diagonal.ravel()).reshape(diagonal.shape * 2)


def _half_shape(input: Tensor) -> Any:
    half = (input.shape.rank or 0) // 2
    return input.shape[:half].merge_with(input.shape[half:]) if input.shape else unknown_shape()


@op("DiagPart", shape=_half_shape)
def _tensor_part(input: Array) -> Array:
    half = input.shape[: input.ndim // 2]
    if not half or input.shape != half * 2:
        raise ValueError(f"The two halves of the shape {list(input.shape)} must be equal")
    return input.reshape([math.prod(half)] * 2).diagonal().reshape(half)


@op("MatrixBandPart", shape=rules.same, batch=batched.leading())
def _band_part(input: Array, num_lower: Array, num_upper: Array) -> Array:
    _check_matrix(input)
    lower, upper = rules.one(num_lower, "num_lower"), rules.one(num_upper, "num_upper")
    rows, columns = input.shape[-2:]
    if lower > rows or upper > columns:
        raise ValueError(f"A matrix of shape {[rows, columns]} lacks {lower} or {upper} diagonals")
    row, column = np.arange(rows)[:, None], np.arange(columns)
    kept = column <= row + (columns if upper < 0 else upper)
    if lower >= 0:
        kept &= column >= row - lower
    return np.where(kept, input, b"" if input.dtype.hasobject else _zero(input)).astype(
        input.dtype, copy=False
    )
