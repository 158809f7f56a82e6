"""Ops that spread values out: broadcasts, repeats, one-hot rows and masks."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, indexing, shapes
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, maximum
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Repeat a tensor along its axes of size 1, and new leading ones, to fill `shape`."""
    return apply("BroadcastTo", input, shape, name=name)


def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Repeat each slice along an axis, or each element of the flattened input."""
    with name_scope_v1(name, "Repeat", [input, repeats]):
        tensor = shapes.reshape(input, [-1]) if axis is None else convert_to_tensor(input)
        counts = broadcast_to(cast(repeats, dtypes.int64), [shapes.shape(tensor)[axis or 0]])
        copies = RaggedTensor.from_row_lengths(
            creation.range(reductions.reduce_sum(counts)), counts
        )
        return indexing.gather(tensor, copies.value_rowids(), axis=axis or 0)


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Any:
    """Turn each index into `depth` elements, of which only that one is `on_value`."""
    with name_scope_v1(name, "one_hot", [indices, depth]) as scope:
        on, off = (
            None if value is None else convert_to_tensor(value, dtype_hint=dtype)
            for value in (on_value, off_value)
        )
        found = {value.dtype for value in (on, off) if value is not None}
        found |= {dtypes.as_dtype(dtype)} if dtype is not None else set()
        if len(found) > 1:
            raise TypeError(f"on_value, off_value and dtype must agree, but are of {found}.")
        dtype = found.pop() if found else dtypes.float32
        on = convert_to_tensor(1, dtype) if on is None else on
        off = convert_to_tensor(0, dtype) if off is None else off
        if isinstance(indices, RaggedTensor):
            if axis not in (None, -1):
                raise NotImplementedError("tfcompat adds a ragged tensor's one-hot axis last.")
            return indices.with_flat_values(one_hot(indices.flat_values, depth, on, off))
        return apply("OneHot", indices, depth, on, off, axis=axis, name=scope)


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool, name: str | None = None
) -> Any:
    """Turn each length into `maxlen` elements, of which that many at the start are true."""
    with name_scope_v1(name, "SequenceMask", [lengths, maxlen]):
        if maxlen is None:
            maxlen = maximum(reductions.reduce_max(lengths), 0)
        columns = creation.range(maxlen)
        return cast(columns < cast(shapes.expand_dims(lengths, -1), columns.dtype), dtype)
