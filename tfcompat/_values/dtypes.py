"""DType: TensorFlow's element types, and their NumPy counterparts."""

from __future__ import annotations

import builtins
import functools
from typing import Any

import numpy as np

from tfcompat.plugin import ElementType

_REF = 100  # A reference dtype's number is its base's plus this.

_BY_ENUM: dict[int, DType] = {}
_BY_NAME: dict[str, DType] = {}
_BY_NUMPY: dict[np.dtype[Any], DType] = {}  # those met so far that a kernel can take as they are


class DType:
    """The type of a tensor's elements. There is one object for each type."""

    _enum: int
    _name: str
    _kind: str  # NumPy's letters, with q for quantized, S for string and O for handles
    _size: int
    _field: int

    def __new__(cls, type_enum: int, handle_data: None = None) -> DType:
        if handle_data is not None:
            raise NotImplementedError("tfcompat's dtypes carry no handle_data.")
        return as_dtype(type_enum)

    @property
    def name(self) -> str:
        return self._name

    @property
    def as_datatype_enum(self) -> int:
        return self._enum

    @property
    def size(self) -> int:
        """Bytes for one element; 0 for strings and handles."""
        return self._size

    @property
    def base_dtype(self) -> DType:
        return _BY_ENUM[self._enum % _REF]

    @property
    def real_dtype(self) -> DType:
        return _BY_NAME[f"float{self._size * 4}"] if self.is_complex else self

    @property
    def _is_ref_dtype(self) -> builtins.bool:
        return self._enum > _REF

    @property
    def _as_ref(self) -> DType:
        return _BY_ENUM[self._enum % _REF + _REF]

    @property
    def is_bool(self) -> builtins.bool:
        return self._kind == "b"

    @property
    def is_integer(self) -> builtins.bool:
        return self._kind in "iu"

    @property
    def is_unsigned(self) -> builtins.bool:
        return self._kind == "u"

    @property
    def is_floating(self) -> builtins.bool:
        return self._kind == "f"

    @property
    def is_complex(self) -> builtins.bool:
        return self._kind == "c"

    @property
    def is_quantized(self) -> builtins.bool:
        return self._kind == "q"

    @property
    def is_numeric(self) -> builtins.bool:
        return self._kind in "iufcq" and self._enum % _REF < float8_e5m2._enum

    @property
    def is_numpy_compatible(self) -> builtins.bool:
        return self._kind != "O"

    @functools.cached_property
    def _numpy(self) -> np.dtype[Any]:
        """The dtype of the arrays that hold such tensors."""
        name = self.base_dtype.name
        if self._kind in "SO":
            return np.dtype(object)
        if self.base_dtype in _ML_DTYPES:
            import ml_dtypes

            scalar: type[np.generic] = getattr(ml_dtypes, name)
            return np.dtype(scalar)
        return np.dtype(name.removeprefix("q"))

    @functools.cached_property
    def _element(self) -> ElementType:
        base = self.base_dtype
        return ElementType(base._enum, self._numpy, self._field, base._name)

    @property
    def as_numpy_dtype(self) -> Any:
        if not self.is_numpy_compatible:
            raise KeyError(f"{self.name} has no NumPy dtype.")
        if self.is_quantized:
            return np.dtype([(self.base_dtype.name, self._numpy)])
        return object if self._kind == "S" else self._numpy.type

    def _range(self) -> Any:
        if self._kind not in "iuf":
            raise TypeError(f"Cannot find the minimum or maximum value of {self.name}.")
        if self.base_dtype in _ML_DTYPES:
            import ml_dtypes

            return (ml_dtypes.finfo if self.is_floating else ml_dtypes.iinfo)(self._numpy)
        return np.finfo(self._numpy) if self.is_floating else np.iinfo(self._numpy)

    @property
    def min(self) -> Any:
        return self._range().min

    @property
    def max(self) -> Any:
        return self._range().max

    @property
    def limits(self) -> tuple[Any, Any]:
        """The range of an image's intensities in this type."""
        if self.base_dtype in (float32, float64, bool):
            return 0, True if self.is_bool else 1
        if self.is_integer and self.is_numeric:
            return 0, self.max
        raise ValueError(f"{self.name} has no defined limits.")

    def is_compatible_with(self, other: Any) -> builtins.bool:
        """Whether `other` is this type, or a reference to it."""
        other = as_dtype(other)
        return self is other or self is other.base_dtype

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return self is other or self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self._enum

    def __int__(self) -> int:
        return self._enum

    def __reduce__(self) -> tuple[Any, ...]:
        return DType, (self._enum,)

    def __repr__(self) -> str:
        return f"tf.{self._name}"

    def __str__(self) -> str:
        return f"<dtype: {self._name!r}>"


def _define(enum: int, name: str, kind: str, size: int, field: int, alias: str = "") -> DType:
    for offset, suffix in (0, ""), (_REF, "_ref"):
        dtype = object.__new__(DType)
        dtype._enum, dtype._name = enum + offset, name + suffix
        dtype._kind, dtype._size, dtype._field = kind, size, field
        _BY_ENUM[dtype._enum] = _BY_NAME[dtype._name] = _BY_NAME[(alias or name) + suffix] = dtype
    return _BY_ENUM[enum]


# Number, name, kind, size, and the TensorProto field for typed values.
float32 = _define(1, "float32", "f", 4, 5, alias="float")
float64 = _define(2, "float64", "f", 8, 6, alias="double")
int32 = _define(3, "int32", "i", 4, 7)
uint8 = _define(4, "uint8", "u", 1, 7)
int16 = _define(5, "int16", "i", 2, 7)
int8 = _define(6, "int8", "i", 1, 7)
string = _define(7, "string", "S", 0, 8)
complex64 = _define(8, "complex64", "c", 8, 9)
int64 = _define(9, "int64", "i", 8, 10)
bool = _define(10, "bool", "b", 1, 11)
qint8 = _define(11, "qint8", "q", 1, 7)
quint8 = _define(12, "quint8", "q", 1, 7)
qint32 = _define(13, "qint32", "q", 4, 7)
bfloat16 = _define(14, "bfloat16", "f", 2, 13)
qint16 = _define(15, "qint16", "q", 2, 7)
quint16 = _define(16, "quint16", "q", 2, 7)
uint16 = _define(17, "uint16", "u", 2, 7)
complex128 = _define(18, "complex128", "c", 16, 12)
float16 = _define(19, "float16", "f", 2, 13, alias="half")
resource = _define(20, "resource", "O", 0, 14)
variant = _define(21, "variant", "O", 0, 15)
uint32 = _define(22, "uint32", "u", 4, 16)
uint64 = _define(23, "uint64", "u", 8, 17)
float8_e5m2 = _define(24, "float8_e5m2", "f", 1, 18)
float8_e4m3fn = _define(25, "float8_e4m3fn", "f", 1, 18)
float8_e4m3fnuz = _define(26, "float8_e4m3fnuz", "f", 1, 18)
float8_e4m3b11fnuz = _define(27, "float8_e4m3b11fnuz", "f", 1, 18)
float8_e5m2fnuz = _define(28, "float8_e5m2fnuz", "f", 1, 18)
int4 = _define(29, "int4", "i", 1, 7)
uint4 = _define(30, "uint4", "u", 1, 7)
int2 = _define(31, "int2", "i", 1, 7)
uint2 = _define(32, "uint2", "u", 1, 7)
float4_e2m1fn = _define(33, "float4_e2m1fn", "f", 1, 18)
half, double = float16, float64

QUANTIZED_DTYPES = frozenset(dtype for dtype in _BY_ENUM.values() if dtype.is_quantized)
_BY_PYTHON: dict[type, DType] = {float: float32, builtins.bool: bool, object: string}
_ML_DTYPES = frozenset([bfloat16, *(_BY_ENUM[enum] for enum in range(24, 34))])


def from_numpy(dtype: np.dtype[Any]) -> DType | None:
    """The DType of an array with that NumPy dtype, if there is one."""
    found = _BY_NUMPY.get(dtype)
    if found is not None:
        return found
    if dtype.kind in "OSUT":
        return string
    if dtype.names:
        found = _BY_NAME.get(dtype.names[0])
        return found if found and found.is_quantized and found.size == dtype.itemsize else None
    found = _BY_NAME.get(dtype.name)
    if found is not None and dtype.isnative:
        _BY_NUMPY[dtype] = found
    return found


def as_dtype(type_value: Any) -> DType:
    """Convert a DType, a `DataType` number, a name or a NumPy type to a DType."""
    found = None
    if isinstance(type_value, DType):
        return type_value
    if isinstance(type_value, str):
        found = _BY_NAME.get(type_value)
    elif isinstance(type_value, int | np.integer):
        found = _BY_ENUM.get(int(type_value))
    elif isinstance(type_value, type):
        found = _BY_PYTHON.get(type_value)
        if issubclass(type_value, np.generic):
            found = from_numpy(np.dtype(type_value))
    elif isinstance(dtype := getattr(type_value, "dtype", type_value), np.dtype):
        found = from_numpy(dtype)
    if found is None:
        raise TypeError(
            f"Cannot convert the argument `type_value`: {type_value!r} to a TensorFlow DType."
        )
    return found
