"""ParseTensor and SerializeTensor."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._graph.apply import eager_value
from tfcompat._graph.batches import SMALL_BYTES, Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values import arrays, codec, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import wrap
from tfcompat.plugin import Array


def _parse_tensor_batch(call: Call, serialized: Any) -> Outputs:
    """Tensors of one dtype and shape, as SerializeTensor writes them, differ only at their end."""
    dtype = call.attrs["out_type"]
    plain = dtype is not dtypes.bool and dtype._numpy.kind in "iufc"  # Any bytes are a value.
    if not plain or isinstance(serialized, list) or serialized.ndim != 1:
        return None
    strings = serialized.tolist()
    length = len(strings[0])
    if length > SMALL_BYTES or np.count_nonzero(arrays.string_lengths(serialized) != length):
        return None
    (first,) = call.run(serialized[0, ...])
    header = length - first.nbytes
    if not first.size or codec.serialize(first, dtype) != strings[0]:
        return None
    rows = np.frombuffer(b"".join(strings), np.uint8).reshape(call.length, length)
    if rows[:, :header].tobytes() != strings[0][:header] * call.length:
        return None
    return [rows[:, header:].copy().view(first.dtype).reshape(call.length, *first.shape)]


@op("ParseTensor", batch=_parse_tensor_batch)
def _parse(serialized: Array, *, out_type: DType) -> Any:
    if serialized.ndim:
        raise ValueError(
            f"Expected `serialized` to be a scalar, got shape: {list(serialized.shape)}. Parse "
            "each string by itself, for instance with Dataset.map before Dataset.batch."
        )
    array = codec.parse(serialized.item(), out_type)
    return (
        array
        if isinstance(array, np.ndarray) and array.flags.aligned
        else eager_value(wrap(array, out_type))
    )


@op("SerializeTensor", shape=rules.scalar)
def _serialize(tensor: Array, *, T: DType) -> bytes:
    return codec.serialize(tensor, T)
