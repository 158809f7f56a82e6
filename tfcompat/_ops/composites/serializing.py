"""Sparse and ragged tensors packed into strings or variants, so that dense ops can move them."""

from __future__ import annotations

import dataclasses
import itertools
import re
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.composites import coordinates
from tfcompat._ops.strings.strings import vector
from tfcompat._values import codec, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


@dataclasses.dataclass(frozen=True, eq=False)
class Packed:
    """What a variant holds: a dense tensor, or with row splits a ragged one."""

    values: Array
    splits: tuple[Array, ...] = ()


def _unpacked(item: Any, dtype: DType) -> Packed:
    if isinstance(item, bytes):
        return Packed(np.asarray(codec.parse(item, dtype)))
    if not isinstance(item, Packed) or item.values.dtype != dtype._numpy:
        raise ValueError(f"The variant does not hold a tensor of {dtype.name}")
    return item


def _string_content(values: Array) -> bytes:
    """A TensorProto whose `tensor_content` has the strings' lengths as varints, and then them."""
    lengths = _protos.Int64List(value=map(len, values)).SerializeToString()
    varints = re.sub(rb"(?s)\A.[\x80-\xff]*.", b"", lengths)  # without the field's tag and size
    return bytes(
        _protos.TensorProto(
            dtype=dtypes.string.as_datatype_enum,
            tensor_shape=TensorShape(values.shape).as_proto(),
            tensor_content=varints + b"".join(values),
        ).SerializeToString()
    )


def _pack_sparse(parts: Any, dtype: DType, out_type: DType) -> list[Any]:
    if out_type is dtypes.variant:
        return list(map(Packed, parts))
    indices, values, shape = parts
    content = _string_content(values) if dtype is dtypes.string else codec.serialize(values, dtype)
    return [codec.serialize(indices, dtypes.int64), content, codec.serialize(shape, dtypes.int64)]


@op("SerializeSparse", shape=lambda *parts: [3])
def _serialize(indices: Array, values: Array, shape: Array, *, T: DType, out_type: DType) -> Array:
    coordinates.check_parts(indices, values, shape, bounds=False)
    return vector(_pack_sparse((indices, values, shape), T, out_type))


@op("SerializeManySparse", shape=lambda *parts: [None, 3])
def _serialize_many(
    indices: Array, values: Array, shape: Array, *, T: DType, out_type: DType
) -> Array:
    coordinates.check_parts(indices, values, shape)
    coordinates.check_order(indices)
    if len(shape) < 2:
        raise ValueError(f"The rank of the input should be over 1, not {len(shape)}")
    rules.check_growth([shape[0], 3, 8], indices, "Serializing empty rows")
    bounds = np.searchsorted(indices[:, 0], np.arange(shape[0] + 1)).tolist()
    pieces = ((indices[a:b, 1:], values[a:b], shape[1:]) for a, b in itertools.pairwise(bounds))
    return vector(x for piece in pieces for x in _pack_sparse(piece, T, out_type)).reshape(-1, 3)


@op("DeserializeSparse", "DeserializeManySparse", shape=lambda serialized: coordinates.shapes())
def _deserialize(serialized: Array, *, dtype: DType) -> Any:
    if serialized.shape[-1:] != (3,) or not serialized.size:
        raise ValueError(f"Expected one or more rows of 3, not the shape {list(serialized.shape)}")
    kinds = dtypes.int64, dtype, dtypes.int64
    parts = [
        [_unpacked(item, kind).values for item, kind in zip(row, kinds, strict=True)]
        for row in serialized.reshape(-1, 3)
    ]
    for indices, values, shape in parts:
        coordinates.check_parts(indices, values, shape, bounds=False)
    if serialized.ndim == 1:
        return parts[0]
    indices, values, shapes = zip(*parts, strict=True)  # type: ignore[assignment]
    if len(set(map(len, shapes))) > 1:
        raise ValueError("The sparse tensors differ in rank")
    outer, owner = serialized.shape[:-1], np.repeat(np.arange(len(parts)), list(map(len, values)))
    joined = np.column_stack([*np.unravel_index(owner, outer), np.concatenate(indices)])
    return joined, np.concatenate(values), np.array([*outer, *np.max(shapes, axis=0)], np.int64)


def _variant_shape(splits: list[Tensor], values: Tensor, *, batched_input: bool) -> Any:
    count = (splits[0] if splits else values).shape[0]
    return [count and count - bool(splits)] if batched_input else []


def _row(values: Array, splits: list[Array], start: int, stop: int) -> Packed:
    own = []
    for level in splits:
        own.append(level[start : stop + 1] - level[start])
        start, stop = level[start], level[stop]
    return Packed(values[start:stop], tuple(own))


@op("RaggedTensorToVariant", shape=_variant_shape, ignores=("Tsplits",))
def _to_variant(splits: list[Array], values: Array, *, batched_input: bool) -> Any:
    if not batched_input:
        return Packed(values, tuple(splits))
    if not splits:
        return vector(Packed(values[at, ...]) for at in range(len(np.atleast_1d(values))))
    rows.check_nested_splits(splits, values)
    bounds = itertools.pairwise(splits[0].tolist())
    return vector(_row(values, splits[1:], start, stop) for start, stop in bounds)


def _ragged_shapes(encoded: Tensor, *, output_ragged_rank: int) -> Any:
    return [[None]] * output_ragged_rank, None


@op("RaggedTensorFromVariant", shape=_ragged_shapes)
def _from_variant(
    encoded: Array,
    *,
    input_ragged_rank: int,
    output_ragged_rank: int,
    Tvalues: DType,
    Tsplits: DType,
) -> tuple[list[Array], Array]:
    depth = output_ragged_rank - encoded.ndim
    stacks = not output_ragged_rank and encoded.ndim == 1  # Its rows make a dense tensor.
    if (depth < 0 and not stacks) or input_ragged_rank not in (-1, max(depth, 0)):
        raise ValueError(
            f"output_ragged_rank, {output_ragged_rank}, must be input_ragged_rank plus the rank "
            f"of the variant, {encoded.ndim}"
        )
    parts = [_unpacked(item, Tvalues) for item in encoded.flat]
    if any(len(part.splits) != max(depth, 0) for part in parts):
        raise ValueError(f"The variant does not hold tensors of the ragged rank {max(depth, 0)}")
    if not encoded.ndim:
        return [level.astype(Tsplits._numpy) for level in parts[0].splits], parts[0].values
    pieces = [part.values for part in parts]
    if stacks:
        return [], np.stack(pieces) if pieces else np.zeros(0, Tvalues._numpy)
    counts = itertools.accumulate(encoded.shape[:-1], int.__mul__)
    lengths: list[Any] = [[size] * n for n, size in zip(counts, encoded.shape[1:], strict=True)]
    lengths.append([len(p.splits[0]) - 1 if depth else len(np.atleast_1d(p.values)) for p in parts])
    lengths += [
        np.concatenate([[], *(np.diff(p.splits[at]) for p in parts)]) for at in range(depth)
    ]
    values = np.concatenate(pieces) if pieces else np.zeros(0, Tvalues._numpy)
    return [rows.splits_of(np.array(n, np.int64), Tsplits._numpy) for n in lengths], values
