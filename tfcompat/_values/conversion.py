"""Turns Python and NumPy values into arrays of a DType.

TensorFlow has two sets of rules: one for eager tensors, and one for `make_tensor_proto` and the
constants of a graph. They agree on arrays and differ on Python values.
"""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._values import arrays, dtypes, nested_lists
from tfcompat._values.dtypes import DType
from tfcompat._values.nested_lists import Leaves, kind_of
from tfcompat._values.specs import CompositeTensor
from tfcompat.plugin import Array

Converted = tuple[Array, DType]

# The kinds of Python value that each kind of dtype takes.
_ACCEPTS = {"b": "b", "i": "bi", "u": "bi", "q": "bi", "f": "bif", "c": "bifc", "S": "S", "O": ""}
_MIXED = "Can't convert Python sequence with mixed types to Tensor."


def _unsupported(value: Any, types: set[type]) -> str:
    names = ", ".join(sorted(cls.__name__ for cls in types))
    return f"Attempt to convert a value ({reprlib.repr(value)}) that holds {names} to a Tensor."


def _not_dense(value: CompositeTensor) -> str:
    convert = ".to_tensor()" if hasattr(value, "to_tensor") else "tf.sparse.to_dense"
    return f"Expected a dense tensor, but got a {type(value).__name__}; {convert} makes one."


def _from_array(value: Any, dtype: DType | None, error: type[Exception]) -> Converted:
    """Arrays keep their dtype, or are cast without complaint. The result may be `value` itself."""
    array = np.asarray(value)
    found = dtypes.from_numpy(array.dtype)
    if found is None:
        raise error(f"TensorFlow has no dtype for the NumPy dtype {array.dtype}.")
    if array.ndim > limits.get().rank:
        raise ValueError(f"The rank {array.ndim} is over " + limits._describe("rank"))
    dtype = dtype or found
    if dtype is dtypes.string:
        items = array.ravel().tolist()
        types = nested_lists.types_in(items)
        if found is not dtypes.string or set(map(kind_of, types)) - {"S"}:
            raise error(
                _unsupported(value, types) + " It must hold strings, or have a numeric dtype."
            )
        if types != {bytes} or array.dtype != object:
            array = nested_lists.encode_strings(items, types).reshape(array.shape)
        return array, dtype
    if not dtype.is_numpy_compatible:
        raise TypeError(f"Cannot convert an array to a tensor of dtype {dtype.name}.")
    if array.dtype.names:
        array = array[array.dtype.names[0]]
    return arrays.cast(array, dtype), dtype


def _integers(leaves: Leaves, unsigned: bool) -> Array | None:
    """Integers in the first of int32, int64 and, if allowed, uint64 that holds them all."""
    if leaves.items and isinstance(leaves.items[0], np.ndarray):
        array = leaves.numbers()
        if array.dtype.kind not in "biu":
            array = leaves.numbers(object)
        low, high = (int(array.min()), int(array.max())) if array.size else (0, 0)
        fits = (
            t for t in "iqQ"[: 2 + unsigned] if np.iinfo(t).min <= low <= high <= np.iinfo(t).max
        )
        return next((array.astype(code) for code in fits), None)
    if np.bool_ in leaves.types:
        leaves = leaves._replace(items=list(map(int, leaves.items)))
    packed = (leaves.integers(code) for code in "iqQ"[: 2 + unsigned])
    return next((array for array in packed if array is not None), None)


def _as(leaves: Leaves, dtype: DType) -> Converted:
    """Convert leaves whose kinds `dtype` accepts."""
    if dtype is dtypes.string:
        return leaves.strings(), dtype
    if dtype._kind in "iuq":
        array = _integers(leaves, unsigned=dtype is dtypes.uint64)
        if array is None:
            raise ValueError("Can't convert Python sequence with out-of-range integer to Tensor.")
    else:
        array = leaves.numbers({"b": np.bool_, "f": np.float64, "c": np.complex128}[dtype._kind])
    return arrays.cast(array, dtype), dtype


def _typed(array: Array) -> Converted:
    dtype = dtypes.as_dtype(array.dtype)
    return array.view(dtype._numpy), dtype


def is_array(value: Any) -> bool:
    if isinstance(value, bytes):  # NumPy would drop the trailing NULs of an np.bytes_.
        return False
    return hasattr(value, "__array__") or hasattr(value, "__array_interface__")


def is_plain(value: Any) -> bool:
    """Whether `value` is a Python scalar, or NumPy's."""
    return isinstance(value, int | float | complex | str | bytes | np.ndarray | np.generic)


def eager_array(value: Any, dtype: DType | None = None) -> Converted:
    """Convert as an eager `tf.constant` does. The result may share an array's memory."""
    if isinstance(value, CompositeTensor):
        raise ValueError(_not_dense(value))
    if is_array(value):
        return _from_array(value, dtype, ValueError)
    leaves = nested_lists.take_apart(value)
    kinds = leaves.kinds
    if "?" in kinds:
        raise ValueError(_unsupported(value, {cls for cls in leaves.types if kind_of(cls) == "?"}))
    if len(kinds) > 1 and kinds & {"S", "c"}:
        raise ValueError(_MIXED)
    if dtype is not None:
        if not kinds <= set(_ACCEPTS[dtype._kind]) or not dtype.is_numpy_compatible:
            raise TypeError(
                f"Cannot convert {reprlib.repr(value)} to EagerTensor of dtype {dtype.name}"
            )
        return _as(leaves, dtype)
    first = leaves.first or float
    if kind_of(first) == "b" and len(kinds) > 1:
        raise ValueError(_MIXED)
    if kind_of(first) == "i" and "f" not in kinds:
        integers = _integers(leaves, unsigned=False)
        if integers is None:
            raise ValueError("Can't convert Python sequence with out-of-range integer to Tensor.")
        return _typed(integers)
    if kind_of(first) == "f" and issubclass(first, np.generic):
        return _as(leaves, dtypes.as_dtype(first))
    plain = {"b": dtypes.bool, "c": dtypes.complex128, "S": dtypes.string}.get(kind_of(first))
    if plain is not None:
        return _as(leaves, plain)
    wide = leaves.numbers(np.float64)
    narrow = arrays.cast(wide, dtypes.float32)
    if np.isinf(narrow).any() and (np.isinf(narrow) != np.isinf(wide)).any():
        raise ValueError("Can't convert a value too large for float32; pass dtype=tf.float64.")
    return narrow, dtypes.float32


def proto_array(value: Any, dtype: DType | None = None) -> Converted:
    """Convert as `make_tensor_proto` does. The result may share an array's memory."""
    if value is None:
        raise ValueError("None values not supported.")
    if isinstance(value, CompositeTensor):
        raise TypeError(_not_dense(value))
    if is_array(value):
        return _from_array(value, dtype, TypeError)
    leaves = nested_lists.take_apart(bytes(value) if isinstance(value, bytearray) else value)
    kinds = leaves.kinds
    if "?" in kinds or (len(kinds) > 1 and "S" in kinds):
        raise TypeError(_unsupported(value, leaves.types))
    if dtype is not None:
        if not kinds <= set(_ACCEPTS[dtype._kind]) or not dtype.is_numpy_compatible:
            names = ", ".join(sorted(cls.__name__ for cls in leaves.types))
            raise TypeError(f"Expected {dtype.name}, but got {reprlib.repr(value)} of {names}.")
        if dtype.is_quantized and leaves.items:
            leaves = _quantized_leaves(value, leaves, dtype)
        return _as(leaves, dtype)
    if kinds == {"S"}:
        return _as(leaves, dtypes.string)
    integers = _integers(leaves, unsigned=False) if leaves.types == {int} else None
    array = leaves.numbers() if integers is None else integers
    if array.dtype == object:
        raise TypeError(f"Cannot convert {reprlib.repr(value)}: an integer is out of range.")
    if array.dtype == np.float64:
        array = arrays.cast(array, dtypes.float32)
    elif array.dtype == np.int64 and np.array_equal(narrow := array.astype(np.int32), array):
        array = narrow
    return _typed(array)


def _quantized_leaves(value: Any, leaves: Leaves, dtype: DType) -> Leaves:
    """Quantized values are written as 1-tuples, like the records of a structured array."""
    innermost = value
    for _ in leaves.shape[:-1]:
        innermost = innermost[0]
    if leaves.shape[-1:] != (1,) or not isinstance(innermost, tuple):
        raise TypeError(f"Expected {dtype.name} values as 1-tuples, such as [(3,)], or an array.")
    return leaves._replace(shape=leaves.shape[:-1])


def feed_array(value: Any, dtype: DType) -> Array:
    """Convert as `Session.run` converts a feed: by NumPy's rules, which cast without complaint."""
    if not is_array(value):
        leaves = nested_lists.take_apart(value)
        value = leaves.strings() if leaves.kinds == {"S"} else leaves.numbers(dtype._numpy)
    return _from_array(value, dtype, ValueError)[0]
