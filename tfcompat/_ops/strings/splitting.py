"""Ops that split a vector of strings into a sparse matrix."""

from __future__ import annotations

import itertools
import re
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.strings.strings import vector
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

_BYTES = vector(bytes([code]) for code in range(256))


def _shapes(input: Tensor, separator: Tensor) -> Any:
    input.shape.assert_has_rank(1)
    separator.shape.assert_has_rank(0)
    return [None, 2], [None], [2]


def _strings(input: Array) -> list[bytes]:
    if input.ndim != 1:
        raise ValueError(f"The input must be a vector, not of the shape {list(input.shape)}")
    strings: list[bytes] = input.tolist()
    return strings


def _sparse(parts: list[list[bytes]]) -> tuple[Array, Array, Array]:
    counts = list(map(len, parts))
    return _counted(vector(itertools.chain.from_iterable(parts), sum(counts)), counts)


def _counted(values: Array, counts: list[int]) -> tuple[Array, Array, Array]:
    shape = np.array([len(counts), max(counts, default=0)], np.int64)
    return kernels().sparse_indices(np.array(counts, np.int64)), values, shape


def _batch(call: Call, input: Any, separator: Any) -> Outputs:
    flat = rows.joined(input, call.length) if isinstance(separator, Same) else None
    if flat is None or flat[0].ndim != 1:
        return None
    strings, bounds = flat
    indices, values, _ = call.run(strings, separator.array)
    counts = np.bincount(indices[:, 0], minlength=len(strings))
    splits = rows.splits_of(counts)[bounds]
    element, place = rows.places(bounds)
    indices[:, 0] = np.repeat(place, counts)
    shapes = np.zeros((call.length, 2), np.int64)
    shapes[:, 0] = np.diff(bounds)
    np.maximum.at(shapes[:, 1], element, counts)
    return [rows.Rows(indices, splits), rows.Rows(values, splits), shapes]


@op("StringSplitV2", shape=_shapes, batch=_batch)
def _split(input: Array, sep: Array, *, maxsplit: int) -> tuple[Array, Array, Array]:
    mark, strings = rules.one(sep, "sep") or None, _strings(input)
    parts = [data.split(mark, maxsplit) if maxsplit else [data] for data in strings]
    if mark is None and maxsplit > 0:  # What follows the last cut counts, even if it is nothing.
        parts = [[*row, b""] if len(row) == maxsplit else row for row in parts]
    return _sparse(parts)


@op("StringSplit", shape=_shapes, batch=_batch)
def _split_at_any(
    input: Array, delimiter: Array, *, skip_empty: bool
) -> tuple[Array, Array, Array]:
    marks, strings = rules.one(delimiter, "delimiter"), _strings(input)
    if not marks:
        values = _BYTES[np.frombuffer(b"".join(strings), np.uint8)]
        return _counted(values, list(map(len, strings)))
    if skip_empty and len(marks) == 1:
        return _sparse([list(filter(None, data.split(marks))) for data in strings])
    if skip_empty:
        return _sparse(list(map(re.compile(b"[^%s]+" % re.escape(marks)).findall, strings)))
    cut = re.compile(b"[%s]" % re.escape(marks)).split
    return _sparse([cut(data) if data else [] for data in strings])
