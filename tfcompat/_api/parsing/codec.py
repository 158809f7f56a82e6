"""ParseTensor and SerializeTensor."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph import attrs
from tfcompat._graph.apply import apply, eager_value
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._values import codec, conversion, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import BytesTensor, DeviceTensor, EagerTensor, Tensor, wrap
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Rejected

_ndarray, _new = np.ndarray, object.__new__


def ParseTensor(*, serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """Decode a serialized TensorProto. `out_type` must be its dtype: nothing is converted.

    >>> ParseTensor(serialized=bytes.fromhex("0803120022042a000000"), out_type="int32")
    <tf.Tensor: shape=(), dtype=int32, numpy=42>
    """
    if state.graph is not None:
        return apply("ParseTensor", serialized, out_type=out_type, name=name)
    if type(out_type) is not DType or out_type._enum > dtypes._REF:
        out_type = attrs.check("out_type", "type", out_type)
    if type(serialized) is not bytes:
        tensor = convert_to_tensor(serialized, None if isinstance(serialized, Tensor) else "string")
        if tensor.dtype is not dtypes.string or eager_value(tensor).ndim:
            return apply("ParseTensor", tensor, out_type=out_type)  # It words the error.
        serialized = tensor.numpy()
    if not out_type._size:
        return wrap(codec.parse(serialized, out_type), out_type)
    try:  # `codec.parse` and `wrap`, inlined: two calls are a fifth of a small parse.
        array = kernels().parse_tensor(serialized, out_type._element, limits._current)
    except Rejected as rejected:
        raise codec.explain(rejected, serialized, out_type) from None
    return (
        EagerTensor(array, out_type) if type(array) is _ndarray else DeviceTensor(array, out_type)
    )


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """Decode what `serialize_tensor` wrote. `out_type` must be the tensor's dtype."""
    return ParseTensor(serialized=serialized, out_type=out_type, name=name)


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """Encode a tensor as a TensorProto, and return the bytes as a scalar string tensor.

    >>> serialize_tensor(42).numpy().hex()
    '0803120022042a000000'
    """
    if state.graph is not None:
        return apply("SerializeTensor", tensor, name=name)
    if type(tensor) is _ndarray:  # Read the caller's array where it is.
        dtype = dtypes._BY_NUMPY.get(tensor.dtype)
        if dtype is None and tensor.dtype.kind == "O":
            dtype = dtypes.string
        if dtype is not None:
            try:
                result = _new(BytesTensor)  # A call to `__init__` is a sixth of a small tensor.
                result._bytes = kernels().serialize_tensor(tensor, dtype._element)
                return result
            except Rejected:
                pass  # Not all its strings are bytes.
        return BytesTensor(codec.serialize(*conversion.eager_array(tensor)))
    tensor = convert_to_tensor(tensor)
    array = tensor._array if isinstance(tensor, EagerTensor) else eager_value(tensor)
    return BytesTensor(codec.serialize(array, tensor.dtype))


def SerializeTensor(*, tensor: Any, name: str | None = None) -> Tensor:
    """Encode a tensor as a TensorProto: the inverse of `ParseTensor`."""
    return serialize_tensor(tensor, name)
