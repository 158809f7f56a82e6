"""Feature crosses: in each row, every choice of one value from each column, joined or hashed."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.composites import coordinates
from tfcompat._ops.strings import hashes
from tfcompat._ops.strings.strings import each, vector
from tfcompat._values.dtypes import DType
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

Column = tuple[Array, Array]
"""Values, and their row splits."""


def _sparse_columns(indices: list[Array], values: list[Array], shapes: list[Array]) -> list[Column]:
    columns = []
    for places, items, shape in zip(indices, values, shapes, strict=True):
        coordinates.check_parts(places, items, shape, bounds=False)
        if len(shape) != 2 or np.count_nonzero(places[1:, 0] < places[:-1, 0]):
            raise ValueError("A sparse input must be a matrix, with its rows in order")
        rules.check_growth(shape[:1].tolist(), places, "Crossing empty rows")
        columns.append((items, places[:, 0].searchsorted(np.arange(shape[0] + 1))))
    return columns


def _dense_columns(inputs: list[Array]) -> list[Column]:
    if any(dense.ndim != 2 for dense in inputs):
        raise ValueError("A dense input must be a matrix")
    rules.check_growth([max(map(len, inputs), default=0)], np.zeros(0), "Crossing empty rows")
    return [(dense.ravel(), np.arange(len(dense) + 1) * dense.shape[1]) for dense in inputs]


def _choices(columns: list[Column]) -> tuple[list[Array], Array]:
    """Which value of each column each cross takes, and the crosses' row splits."""
    if len({len(splits) for _, splits in columns}) > 1:
        raise ValueError("All inputs must have the same number of rows")
    if not columns:
        return [], np.zeros(1, np.int64)
    lengths = [splits[1:] - splits[:-1] for _, splits in columns]
    counts = np.multiply.reduce(lengths, 0, float)  # Floats cannot wrap round.
    total = np.add.reduce(counts)
    limits._check_gain("Crossing", int(min(total, 2**63)) * 8 * (len(columns) + 2))
    splits = rows.splits_of(counts.astype(np.int64))
    row, rest = rows.places(splits)
    picks = []
    for (_, starts), length in zip(columns[::-1], lengths[::-1], strict=True):
        rest, place = np.divmod(rest, length[row])
        picks.append(starts[row] + place)
    return picks[::-1], splits


def _joined(columns: list[Column], separator: bytes) -> Column:
    picks, splits = _choices(columns)
    texts = [v if v.dtype == object else each(b"%d".__mod__, v) for v, _ in columns]
    chosen = [text[pick].tolist() for text, pick in zip(texts, picks, strict=True)]
    size = sum(sum(map(len, part)) + len(part) * len(separator) for part in chosen)
    limits._check_gain("Crossing", size)
    return vector(map(separator.join, zip(*chosen, strict=True))), splits


def _hashed(columns: list[Column], buckets: int, key: int | None) -> Column:
    """Strings stand for their fingerprints, and numbers for themselves."""
    picks, splits = _choices(columns)
    codes = [hashes.hashed(v) if v.dtype == object else v.astype(np.uint64) for v, _ in columns]
    chosen = [code[pick] for code, pick in zip(codes, picks, strict=True)]
    start = [] if key is None and chosen else [np.full(splits[-1], (key or 0) % 2**64, np.uint64)]
    mixed = functools.reduce(hashes.chained, start + chosen)
    return (mixed % np.uint64(buckets if buckets > 0 else 2**63 - 1)).view(np.int64), splits


def _as_sparse(values: Array, splits: Array) -> tuple[Array, Array, Array]:
    counts = (splits[1:] - splits[:-1]).astype(np.int64, copy=False)
    shape = np.array([len(counts), np.maximum.reduce(counts, initial=0)], np.int64)
    return kernels().sparse_indices(counts), values, shape


def _crossed(columns: list[Column], hashed: bool, buckets: int, key: int, dtype: DType) -> Column:
    if dtype.name != ("int64" if hashed else "string") or buckets < 0:
        raise ValueError("Hashed crosses are int64, others strings; num_buckets is not negative")
    return _hashed(columns, buckets, key) if hashed else _joined(columns, b"_X_")


def _shapes(*inputs: Any) -> Any:
    return coordinates.shapes(2)


@op("SparseCross", shape=_shapes, ignores=("internal_type",))
def _cross(
    indices: list[Array],
    values: list[Array],
    shapes: list[Array],
    dense: list[Array],
    *,
    hashed_output: bool,
    num_buckets: int,
    hash_key: int,
    out_type: DType,
) -> Any:
    columns = _sparse_columns(indices, values, shapes) + _dense_columns(dense)
    return _as_sparse(*_crossed(columns, hashed_output, num_buckets, hash_key, out_type))


@op("SparseCrossV2", shape=_shapes)
def _cross_text(
    indices: list[Array], values: list[Array], shapes: list[Array], dense: list[Array], sep: Array
) -> Any:
    columns = _sparse_columns(indices, values, shapes) + _dense_columns(dense)
    return _as_sparse(*_joined(columns, rules.one(sep, "sep")))


@op("SparseCrossHashed", shape=_shapes)
def _cross_salted(
    indices: list[Array],
    values: list[Array],
    shapes: list[Array],
    dense: list[Array],
    num_buckets: Array,
    strong_hash: Array,
    salt: Array,
) -> Any:
    strong, key = rules.one(strong_hash, "strong_hash"), rules.vector(salt, "salt")
    columns = _sparse_columns(indices, values, shapes) + _dense_columns(dense)
    for at, (items, splits) in enumerate(columns):
        if items.dtype != object and (strong or at < len(values)):  # By their low four bytes.
            items = each(lambda number: (number % 2**32).to_bytes(4, "little"), items)
        columns[at] = hashes.hashed(items, "sip", key) if strong else items, splits
    return _as_sparse(*_hashed(columns, rules.one(num_buckets, "num_buckets"), None))


def _ragged_shapes(*inputs: Any, input_order: bytes) -> Any:
    counts = [s.shape[0] for s in inputs[1]] + [d.shape[0] and d.shape[0] + 1 for d in inputs[5]]
    return [None], [next(filter(None, counts), None)]


@op("RaggedCross", shape=_ragged_shapes)
def _ragged_cross(
    ragged_values: list[Array],
    ragged_splits: list[Array],
    indices: list[Array],
    values: list[Array],
    shapes: list[Array],
    dense: list[Array],
    *,
    input_order: bytes,
    hashed_output: bool,
    num_buckets: int,
    hash_key: int,
    out_values_type: DType,
    out_row_splits_type: DType,
) -> Column:
    ragged = list(zip(ragged_values, ragged_splits, strict=True))
    for items, splits in ragged:
        rows.check_splits(splits, items)
        rules.vector(items[:0], "ragged_values")
    kinds = {"R": ragged, "S": _sparse_columns(indices, values, shapes), "D": _dense_columns(dense)}
    order = input_order.decode()
    if sorted(order) != sorted("".join(kind * len(found) for kind, found in kinds.items())):
        raise ValueError(f"input_order, {order!r}, does not match the inputs")
    columns = [kinds[kind].pop(0) for kind in order]
    items, splits = _crossed(columns, hashed_output, num_buckets, hash_key, out_values_type)
    return items, splits.astype(out_row_splits_type._numpy)
