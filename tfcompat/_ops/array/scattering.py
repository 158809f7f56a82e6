"""Ops that put elements at given indices: the inverses of gathering."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfcompat._graph.inference import small_value, value_as_shape
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.math.segments import fold_into
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

POLICIES = {"bad_indices_policy": [b"", b"DEFAULT", b"ERROR", b"IGNORE"]}


def scatter(
    result: Array, combine: np.ufunc | None, indices: Array, updates: Array, policy: bytes = b""
) -> Array:
    """Change the C-ordered `result` at the coordinates that are the rows of `indices`."""
    indices = indices[:, None] if indices.ndim == 1 else indices
    depth = indices.shape[-1] if indices.ndim else -1
    outer, inner = result.shape[:depth], result.shape[depth:]
    if not indices.size and not updates.size:
        return result
    if not 0 <= depth <= result.ndim or updates.shape != indices.shape[:-1] + inner:
        raise ValueError(
            f"Updates of shape {list(updates.shape)} do not fit indices of shape "
            f"{list(indices.shape)} into the shape {list(result.shape)}"
        )
    count = math.prod(indices.shape[:-1])
    rows, updates = indices.reshape(count, depth).astype(np.int64), updates.reshape(count, *inner)
    if policy == b"IGNORE":
        kept = ((rows >= 0) & (rows < outer)).all(1)
        rows, updates = rows[kept], updates[kept]
    rules.check_indices(rows, list(outer))
    places = rows @ np.array([math.prod(outer[axis + 1 :]) for axis in range(depth)], np.int64)
    flat = result.reshape(math.prod(outer), *inner)
    if combine is None:
        flat[places] = updates
    else:
        fold_into(flat, combine, places, updates)
    return result


def _rows(indices: Array) -> Array:
    if indices.ndim < 2 and indices.size:
        raise ValueError(
            f"`indices` must have a row for each update, not the shape {indices.shape}"
        )
    return indices


@op("ScatterNd", shape=lambda indices, updates, shape: value_as_shape(shape), only=POLICIES)
def _scatter_nd(
    indices: Array, updates: Array, shape: Array, *, T: DType, bad_indices_policy: bytes
) -> Array:
    rules.check_growth(sizes := rules.vector(shape, "shape"), updates, "Scattering")
    return scatter(arrays.zeros(sizes, T), np.add, _rows(indices), updates, bad_indices_policy)


def _define(kind: str, combine: np.ufunc | None) -> None:
    @op(f"TensorScatter{kind}", shape=rules.same, only=POLICIES)
    def compute(
        tensor: Array, indices: Array, updates: Array, *, bad_indices_policy: bytes
    ) -> Array:
        updates = -updates if kind == "Sub" else updates
        return scatter(tensor.copy(), combine, _rows(indices), updates, bad_indices_policy)


_define("Update", None)
_define("Add", np.add)
_define("Sub", np.add)
_define("Max", np.maximum)
_define("Min", np.minimum)


def _rest(data: Tensor, indices: Tensor) -> TensorShape:
    return data.shape[len(indices.shape) :] if indices.shape else TensorShape(None)


def _check_prefix(data: Array, indices: Array) -> None:
    if data.shape[: indices.ndim] != indices.shape:
        raise ValueError(f"The shape {data.shape} must start with the indices' {indices.shape}")


def _partition_shapes(data: Tensor, partitions: Tensor, *, num_partitions: int) -> Any:
    return [TensorShape([None]) + _rest(data, partitions)] * num_partitions


@op("DynamicPartition", shape=_partition_shapes)
def _partition(data: Array, partitions: Array, *, num_partitions: int) -> list[Array]:
    _check_prefix(data, partitions)
    rules.check_indices(partitions, num_partitions, "partitions")
    rows = data.reshape(partitions.size, *data.shape[partitions.ndim :])
    ends = np.bincount(partitions.ravel(), minlength=num_partitions).cumsum()
    return np.split(rows[np.argsort(partitions, None, "stable")], ends[:-1])


def _stitched_shape(indices: list[Tensor], data: list[Tensor]) -> Any:
    known, rest = list(map(small_value, indices)), TensorShape(None)
    for pair in zip(data, indices, strict=True):
        rest = rest.merge_with(_rest(*pair))
    lasts = [int(each.max(initial=-1)) for each in known if each is not None]
    return TensorShape([max(lasts) + 1 if len(lasts) == len(known) else None]) + rest


@op("DynamicStitch", "ParallelDynamicStitch", shape=_stitched_shape)
def _stitch(indices: list[Array], data: list[Array], *, T: DType) -> Array:
    count = max(int(each.max(initial=-1)) for each in indices) + 1
    inner = data[0].shape[indices[0].ndim :]
    rules.check_growth([count, *inner], max(data, key=np.size), "Stitching")
    merged = arrays.zeros((count, *inner), T)
    for places, rows in zip(indices, data, strict=True):
        if rows.shape != places.shape + inner:
            raise ValueError(f"Expected data of the shape {places.shape + inner}, not {rows.shape}")
        rules.check_indices(places, count)
        merged[places.ravel()] = rows.reshape(places.size, *inner)
    return merged


def _on_rows(op_type: str, combine: np.ufunc | None) -> None:
    """Decoders keep their caches with these. Here the input stays as it is."""

    @op(op_type, shape=rules.same)
    def compute(x: Array, i: Array, v: Array) -> Array:
        if not x.ndim or i.ndim != 1:
            raise ValueError(f"Expected rows and a vector, not the shapes {x.shape} and {i.shape}")
        return scatter(x.copy(), combine, i[:, None] % max(len(x), 1), v)


_on_rows("InplaceUpdate", None)
_on_rows("InplaceAdd", np.add)
_on_rows("InplaceSub", np.subtract)
