"""make_tensor_proto and make_ndarray: between values and TensorProto messages."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcompat import _protos, errors, limits
from tfcompat._values import arrays, codec, conversion, dtypes, nested_lists
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import EagerTensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array, Rejected

# For each typed field: its name, and the NumPy type of its numbers.
_FIELDS = {
    5: ("float_val", "f4"),
    6: ("double_val", "f8"),
    7: ("int_val", "i4"),
    8: ("string_val", "O"),
    9: ("scomplex_val", "f4"),
    10: ("int64_val", "i8"),
    11: ("bool_val", "?"),
    12: ("dcomplex_val", "f8"),
    13: ("half_val", "i4"),
    16: ("uint32_val", "u4"),
    17: ("uint64_val", "u8"),
    18: ("float8_val", "u1"),
}
_NEVER_CONTENT = frozenset(
    ["bool", "uint16", "complex64", "complex128", "int4", "uint4", "int2", "uint2"]
)
# Arrays that make_tensor_proto encodes exactly as SerializeTensor does, given two elements.
_DIRECT = {
    np.dtype(name): dtypes.as_dtype(name)
    for name in [
        "float16",
        "float32",
        "float64",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "uint32",
        "uint64",
    ]
} | {np.dtype(object): dtypes.string}
_FEW = 256  # From so many values on, their wire form is quicker than a Python object for each.
_MAX_PROTO_BYTES = 2**31 - 1024  # Protobuf stops at 2 GiB, and the shape needs room too.


class Stored(NamedTuple):
    """A tensor as a TensorProto stores it: `values` may be too few, and then the last repeats."""

    values: Array
    dtype: DType
    shape: tuple[int, ...]

    def to_array(self) -> Array:
        return fill(self.values.reshape(-1), self.dtype, self.shape)

    def to_proto(self) -> _protos.TensorProto:
        values, dtype, shape = self
        if values.nbytes > _MAX_PROTO_BYTES:
            raise ValueError("Cannot create a tensor proto whose content is larger than 2GB.")
        if values.size == math.prod(shape) > 1 and dtype.name not in _NEVER_CONTENT:
            return _protos.TensorProto.FromString(codec.serialize(values.reshape(shape), dtype))
        proto = _protos.TensorProto(dtype=dtype._enum)
        TensorShape(shape)._write(proto.tensor_shape)
        _write_typed(proto, np.ascontiguousarray(values).reshape(-1), dtype)
        return proto


def _varints(numbers: Array) -> bytes:
    """Integers as protobuf packs them: seven bits to a byte, and negative ones as 64 bits."""
    wide: Any = numbers.astype(
        np.uint64 if numbers.itemsize > 4 or numbers.min() < 0 else np.uint32
    )
    width = max(-(-int(wide.max()).bit_length() // 7), 1)
    groups, used = np.empty((len(wide), width), np.uint8), np.ones((len(wide), width), bool)
    for place in range(width):
        groups[:, place] = wide & wide.dtype.type(0x7F)
        wide >>= wide.dtype.type(7)
        if place + 1 < width:
            used[:, place + 1] = more = wide != 0
            groups[:, place] |= more.view(np.uint8) << 7
    packed: bytes = groups[used].tobytes()
    return packed


def _write_typed(proto: _protos.TensorProto, values: Array, dtype: DType) -> None:
    name, code = _FIELDS[dtype._field]
    if name == "float8_val":
        proto.float8_val = values.tobytes()
        return
    if name == "half_val":
        values = values.view(np.uint16)
    elif dtype.is_complex:
        values = values.view(code)
    values = values.astype(code, copy=False)
    if len(values) < _FEW or code == "O":
        getattr(proto, name).extend(values.tolist())
        return
    packed = values.tobytes() if code in ("f4", "f8", "?") else _varints(values)
    key = np.array([dtype._field << 3 | 2, len(packed)])
    proto.MergeFromString(_varints(key) + packed)


def _read_typed(proto: _protos.TensorProto, dtype: DType) -> Array:
    name, code = _FIELDS[dtype._field]
    field: Sequence[Any] = getattr(proto, name)
    if name == "float8_val":
        return np.frombuffer(proto.float8_val, dtype._numpy).copy()
    if hasattr(field, "__array__"):  # Recent protobufs copy in bulk.
        values = np.array(field, code)
    elif len(field) >= _FEW and code != "O":
        vector = copy.copy(proto)
        vector.ClearField("tensor_shape")
        vector.tensor_shape.dim.add(size=len(field) // (2 if dtype.is_complex else 1))
        return np.array(codec.parse(vector.SerializeToString(), dtype))
    else:
        values = np.fromiter(field[:], code, len(field))
    if name == "half_val":
        return values.astype(np.uint16).view(dtype._numpy)
    if dtype.is_complex:
        return values[: len(values) // 2 * 2].view(dtype._numpy)
    return values.astype(dtype._numpy, copy=False)


def fill(values: Array, dtype: DType, shape: Sequence[int]) -> Array:
    """Give a vector a shape, repeating its last value if it is too short."""
    missing = math.prod(shape) - len(values)
    if not missing:
        return values.reshape(shape)
    if missing < 0:
        raise ValueError(f"The tensor has {len(values)} values, too many for shape {list(shape)}.")
    last = values[-1:] if len(values) else arrays.zeros(1, dtype)
    gained = missing * (dtype.size or len(last[0]) + 8)
    if gained > limits.get().fill_bytes:
        raise ValueError(codec.over_fill_limit(tuple(shape), gained))
    array = np.empty(len(values) + missing, values.dtype)
    array[: len(values)], array[len(values) :] = values, last
    return array.reshape(shape)


def store(values: Any, dtype: Any, shape: Any, verify_shape: bool, allow_broadcast: bool) -> Stored:
    """Check and convert the arguments of `make_tensor_proto`."""
    if allow_broadcast and verify_shape:
        raise ValueError("allow_broadcast and verify_shape are not both allowed.")
    dtype = dtypes.as_dtype(dtype).base_dtype if dtype is not None and dtype != 0 else None
    if isinstance(values, EagerTensor) and values.dtype.is_quantized:
        dtype = dtype or values.dtype
    array, dtype = conversion.proto_array(values, dtype)
    if shape is None:
        return Stored(array, dtype, array.shape)
    try:
        dims = tuple([int(size) for size in shape])
    except TypeError:
        raise TypeError(f"`shape` must be a list of known sizes, not {shape!r}.") from None
    if dims and min(dims) < 0:
        raise ValueError(f"Dimension {min(dims)} must be >= 0")
    count = math.prod(dims)
    if count == 0 and not hasattr(values, "__array__"):
        return Stored(array.reshape(-1)[:0], dtype, dims)
    if (verify_shape and array.shape != dims) or (
        allow_broadcast and array.shape not in ((), (1,)) and array.size != count
    ):
        raise TypeError(f"Expected Tensor's shape: {dims}, but got {array.shape}.")
    if array.size > count and not allow_broadcast:
        raise ValueError(
            f"Too many elements provided. Takes at most {count}, but got {array.size}."
        )
    return Stored(array if count else array.reshape(-1)[:0], dtype, dims)


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> _protos.TensorProto:
    """Return a TensorProto for a scalar, a nested list, an array or an eager tensor.

    With `shape`, there may be fewer values than it needs: readers repeat the last.

    >>> make_tensor_proto(1.5, shape=[2, 2]).float_val[:]
    [1.5]
    """
    plain = dtype is None and shape is None and not (verify_shape or allow_broadcast)
    if plain and type(values) is list:
        values = nested_lists.pack(values)
    if plain and type(values) is np.ndarray and values.size > 1:
        direct = _DIRECT.get(values.dtype)
        if direct and values.nbytes <= _MAX_PROTO_BYTES and values.ndim <= limits._current.rank:
            try:
                serialized = kernels().serialize_tensor(values, direct._element)
            except Rejected:
                pass  # There is text among the bytes.
            else:
                return _protos.TensorProto.FromString(serialized)
    if hasattr(values, "tensor_content"):
        return values  # type: ignore[no-any-return]
    return store(values, dtype, shape, verify_shape, allow_broadcast).to_proto()


def _string_content(proto: _protos.TensorProto) -> Array:
    try:
        return np.asarray(codec.parse(proto.SerializeToString(), dtypes.string))
    except errors.InvalidArgumentError as error:
        raise ValueError(error.message) from None


class _NotAProto(TypeError, AttributeError):
    """TensorFlow raises AttributeError, and programs catch that to tell a tensor from a proto."""


def make_ndarray(tensor: _protos.TensorProto) -> Array:
    """Return a TensorProto's value as a writable array of the caller's own.

    >>> make_ndarray(make_tensor_proto([[1, 2]])).tolist()
    [[1, 2]]
    """
    try:
        enum, content = tensor.dtype, tensor.tensor_content
    except AttributeError:
        raise _NotAProto(
            f"make_ndarray takes a TensorProto, not {type(tensor).__name__}. For a tensor, call "
            ".numpy(); for bytes, tf.io.parse_tensor."
        ) from None
    dtype = dtypes._BY_ENUM.get(enum) or dtypes.as_dtype(enum)
    shape = [dim.size for dim in tensor.tensor_shape.dim[:]]
    if shape and (min(shape) < 0 or len(shape) > limits._current.rank):
        raise ValueError(codec.bad_shape(tuple(shape)))
    if dtype._kind == "O":
        raise TypeError(f"A {dtype.name} tensor has no NumPy form.")
    if not content:
        array = fill(_read_typed(tensor, dtype), dtype, shape)
    elif not dtype._size:
        array = _string_content(tensor)
    elif len(content) != math.prod(shape) * dtype._size:
        raise ValueError(codec.wrong_content_size(dtype, tuple(shape), len(content)))
    else:
        array = arrays.copy(np.ndarray(shape, dtype._numpy, content))
    return array.view(dtype.as_numpy_dtype) if dtype._kind == "q" else array
