"""Tensor, and its eager forms: on the host, on a device, or one string."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tfcompat._values import arrays, dlpack, dtypes
from tfcompat._values.arrays import LARGE_BYTES
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat.plugin import Array, DeviceArray


class _Operators(dict[str, Callable[..., Any]]):
    fill: Callable[[], object]

    def __missing__(self, name: str) -> Any:
        self.fill()
        return self.get(name)


OPERATORS = _Operators()
"""Python's operators by name. They are ops, so `_api.operators` fills this in, at first need."""


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, *other: OPERATORS[name](self, *other)


def _binary(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _forward(name), lambda self, other: OPERATORS[name](other, self)


class Operand:
    """Something that Python's operators turn into ops."""

    __slots__ = ()
    __array_priority__ = 100  # `array + tensor` gives a tensor.

    __add__, __radd__ = _binary("add")
    __sub__, __rsub__ = _binary("sub")
    __mul__, __rmul__ = _binary("mul")
    __truediv__, __rtruediv__ = _binary("truediv")
    __floordiv__, __rfloordiv__ = _binary("floordiv")
    __mod__, __rmod__ = _binary("mod")
    __pow__, __rpow__ = _binary("pow")
    __matmul__, __rmatmul__ = _binary("matmul")
    __and__, __rand__ = _binary("and")
    __or__, __ror__ = _binary("or")
    __xor__, __rxor__ = _binary("xor")
    __lt__, __le__ = _forward("lt"), _forward("le")
    __gt__, __ge__ = _forward("gt"), _forward("ge")
    __neg__, __abs__, __invert__ = _forward("neg"), _forward("abs"), _forward("invert")

    def __round__(self) -> Any:
        return OPERATORS["round"](self)

    def __getitem__(self, key: Any) -> Any:
        return OPERATORS["getitem"](self, key)


class Reference:
    """A hashable stand-in for a tensor or a variable."""

    def __init__(self, wrapped: Any) -> None:
        self._wrapped = wrapped

    def deref(self) -> Any:
        return self._wrapped

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self._wrapped is other._wrapped

    def __hash__(self) -> int:
        return id(self._wrapped)


class Tensor(Operand):
    """An immutable array. It has a value when eager, and only a name in a graph."""

    __slots__ = ("__weakref__", "_dtype")
    _dtype: DType

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        raise NotImplementedError

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def ndim(self) -> int | None:
        return self.shape.rank

    def set_shape(self, shape: Any) -> None:
        """State the shape. Raises ValueError if it contradicts what is known."""
        if not self.shape.is_compatible_with(shape):
            raise ValueError(
                f"Tensor's shape {self.shape} is not compatible with supplied shape {shape}."
            )

    def numpy(self) -> Any:
        """Return the value: a writable array of the caller's own, a NumPy scalar or bytes."""
        raise NotImplementedError

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        raise NotImplementedError("eval is not supported on an eager tensor; use .numpy().")

    def _only_in_graphs(self, attribute: str) -> AttributeError:
        return AttributeError(f"Tensor.{attribute} is undefined when eager execution is enabled.")

    @property
    def name(self) -> str:
        raise self._only_in_graphs("name")

    @property
    def op(self) -> Any:
        raise self._only_in_graphs("op")

    @property
    def graph(self) -> Any:
        raise self._only_in_graphs("graph")

    def ref(self) -> Reference:
        """Return a hashable reference, for use in sets and as a dict's key."""
        return Reference(self)

    def __eq__(self, other: object) -> Any:
        return OPERATORS["eq"](self, other)

    def __ne__(self, other: object) -> Any:
        return OPERATORS["ne"](self, other)

    def __hash__(self) -> int:
        raise TypeError("Tensor is unhashable. Instead, use tensor.ref() as the key.")

    if TYPE_CHECKING:

        def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array: ...
        def __iter__(self) -> Iterator[Tensor]: ...
        def __len__(self) -> int: ...
        def __index__(self) -> int: ...


class EagerTensor(Tensor):
    """A tensor with a value. It takes `array` over: nobody may write to it afterwards."""

    __slots__ = ("_array",)

    def __init__(self, array: Array, dtype: DType) -> None:
        self._array = array
        self._dtype = dtype

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._array.shape)

    @property
    def device(self) -> str:
        return "/job:localhost/replica:0/task:0/device:CPU:0"

    def numpy(self) -> Any:
        array = self._array
        if not array.ndim:
            return array[()]
        return array.copy() if array.nbytes < LARGE_BYTES else arrays.copy(array)

    def _numpy(self) -> Any:
        """Private in TensorFlow too, but JAX input pipelines call it to spare a copy."""
        return np.asarray(self) if self._array.ndim else self.numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        array = self._array
        if dtype is not None and array.dtype != dtype:
            if copy is False:
                raise ValueError(f"Converting {self._dtype.name} to {dtype} needs a copy.")
            return array.astype(dtype)
        if copy:
            return arrays.copy(array)
        if not array.flags.aligned:
            array = self._array = arrays.copy(array)
        view = array.view()
        view.flags.writeable = False
        return view

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return dlpack.export(self._array, self._dtype, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.HOST

    def __len__(self) -> int:
        if not self.shape.rank:
            raise TypeError("Scalar tensor has no `len()`")
        return int(self.shape[0])

    def __iter__(self) -> Iterator[EagerTensor]:
        array = self._array
        if not array.ndim:
            raise TypeError("Cannot iterate over a scalar tensor.")
        return (EagerTensor(array[index, ...], self._dtype) for index in range(len(array)))

    def __bool__(self) -> bool:
        return bool(self._array)

    def __int__(self) -> int:
        return int(self._array[()])

    def __float__(self) -> float:
        return float(self._array[()])

    def __complex__(self) -> complex:
        return complex(self._array[()])

    def __index__(self) -> int:
        return operator.index(self._array[()])

    def __copy__(self) -> EagerTensor:
        return self

    def __deepcopy__(self, memo: Any) -> EagerTensor:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return EagerTensor, (self._array, self._dtype)

    def __format__(self, format_spec: str) -> str:
        return format(self._array[()], format_spec)

    def __str__(self) -> str:
        return f"tf.Tensor({self._text(str)}, shape={self.shape}, dtype={self._dtype.name})"

    def __repr__(self) -> str:
        label = "numpy" if self._dtype.is_numpy_compatible else "value"
        text = self._text(repr if self._array.ndim else str)
        return f"<tf.Tensor: shape={self.shape}, dtype={self._dtype.name}, {label}={text}>"

    def _text(self, render: Callable[[object], str]) -> str:
        text = render(self._array[()])
        return "\n" + text if "\n" in text else text


class BytesTensor(EagerTensor):
    """A scalar string. Records and serialized tensors are many, and rarely need an array."""

    __slots__ = ("_bytes",)
    _dtype = dtypes.string

    def __init__(self, value: bytes) -> None:
        self._bytes = value

    @property
    def _array(self) -> Array:  # type: ignore[override]
        return arrays.box(self._bytes)

    def numpy(self) -> bytes:
        return self._bytes


class DeviceTensor(EagerTensor):
    """A tensor that a backend keeps on its device. Reading the value fetches it to the host."""

    __slots__ = ("_resident",)

    def __init__(self, resident: DeviceArray, dtype: DType) -> None:
        self._resident = resident
        self._dtype = dtype

    @property
    def _array(self) -> Array:  # type: ignore[override]
        return arrays.aligned(np.asarray(self._resident))

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._resident.shape)

    @property
    def device(self) -> str:
        return "/job:localhost/replica:0/task:0/device:GPU:0"

    def __dlpack__(self, **options: Any) -> Any:
        return self._resident.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._resident.__dlpack_device__()

    def __jax_array__(self) -> Any:
        """Lets `jax.numpy.asarray` take it as it is, which within `jax.jit` is the only way."""
        return self._resident


def wrap(array: Array | DeviceArray, dtype: DType) -> EagerTensor:
    """The tensor for what a kernel returned."""
    if isinstance(array, np.ndarray):
        return EagerTensor(array, dtype)
    return DeviceTensor(array, dtype)


class TensorLike(Operand):
    """Stands for a tensor that is read when needed, as a variable does."""

    @property
    def dtype(self) -> DType:
        raise NotImplementedError

    def _read(self) -> Tensor:
        raise NotImplementedError
