"""Specs describe values without holding them; composites are values made of several tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor, TensorLike
from tfcompat.plugin import Array


class TypeSpec:
    """The dtype and shape of a dense, sparse or ragged tensor."""

    def __init__(self, shape: Any, dtype: Any) -> None:
        self._shape = TensorShape(shape)
        self._dtype = dtypes.as_dtype(dtype)

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def value_type(self) -> type:
        raise NotImplementedError

    def _serialize(self) -> tuple[Any, ...]:
        """The constructor's arguments."""
        return self._shape, self._dtype

    @property
    def _component_specs(self) -> list[TensorSpec]:
        """The specs of the dense tensors that make such a value, in TensorFlow's order."""
        raise NotImplementedError

    def _from_components(self, components: Sequence[Tensor]) -> Any:
        raise NotImplementedError

    def _from_arrays(self, components: Sequence[Array]) -> Any:
        """The NumPy form of such a value, as `Session.run` returns it."""
        raise NotImplementedError

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        other = spec_or_value if isinstance(spec_or_value, TypeSpec) else spec_of(spec_or_value)
        return (
            type(other) is type(self)
            and self._shape.is_compatible_with(other._shape)
            and self._serialize()[1:] == other._serialize()[1:]
        )

    def is_subtype_of(self, other: TypeSpec) -> bool:
        """Whether every value that fits this spec fits `other`."""
        return (
            type(other) is type(self)
            and self.is_compatible_with(other)
            and self._shape.is_subtype_of(other._shape)
            and len({getattr(spec, "name", None) for spec in (self, other)} - {None}) < 2
        )

    def most_specific_common_supertype(self, others: Sequence[TypeSpec]) -> TypeSpec | None:
        """The narrowest spec that holds the values of this and all `others`, if there is one."""
        spec: TypeSpec | None = self
        for other in others:
            spec = spec._widened(other) if spec and type(other) is type(self) else None
        return spec

    def _widened(self, other: Any) -> TypeSpec | None:
        if self._serialize()[1:] != other._serialize()[1:]:
            return None
        shape = self._shape.most_specific_compatible_shape(other._shape)
        return type(self)(shape, *self._serialize()[1:])

    def _with_shape(self, shape: TensorShape) -> TypeSpec:
        return type(self)(shape, *self._serialize()[1:])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._serialize() == other._serialize()

    def __hash__(self) -> int:
        return hash(self._serialize())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._serialize()!r}"


class TensorSpec(TypeSpec):
    """The shape, dtype and optional name of a dense tensor."""

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        super().__init__(shape, dtype)
        self._name = name

    def _batch(self, batch_size: int | None) -> TensorSpec:
        return TensorSpec(TensorShape([batch_size]).concatenate(self._shape), self._dtype)

    def _unbatch(self) -> TensorSpec:
        return TensorSpec(self._shape[1:], self._dtype)

    @classmethod
    def from_spec(cls, spec: TensorSpec, name: str | None = None) -> TensorSpec:
        return cls(spec.shape, spec.dtype, name or spec.name)

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> TensorSpec:
        if not isinstance(tensor, Tensor):
            raise ValueError(f"`tensor` should be a tf.Tensor, but got {type(tensor).__name__}.")
        if hasattr(tensor, "op"):
            name = name or tensor.op.name
        return cls(tensor.shape, tensor.dtype, name)

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def value_type(self) -> type:
        return Tensor

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        other = spec_or_tensor
        return (
            (isinstance(other, TensorSpec) or not isinstance(other, TypeSpec | CompositeTensor))
            and self._dtype.is_compatible_with(other.dtype)
            and self._shape.is_compatible_with(other.shape)
        )

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self._name

    def _widened(self, other: Any) -> TypeSpec | None:
        shape = self._shape.most_specific_compatible_shape(other._shape)
        name = self._name if self._name == other._name else None
        dtype = self._dtype.base_dtype
        return TensorSpec(shape, dtype, name) if dtype is other._dtype.base_dtype else None

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [self]

    def _from_components(self, components: Sequence[Tensor]) -> Tensor:
        return components[0]

    def _from_arrays(self, components: Sequence[Array]) -> Any:
        return components[0] if components[0].ndim else components[0][()]

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self._shape}, dtype={self._dtype!r}, name={self._name!r})"


class CompositeTensor:
    """A value made of several dense tensors."""

    @property
    def _type_spec(self) -> TypeSpec:
        raise NotImplementedError

    @property
    def _components(self) -> list[Tensor]:
        """The dense tensors, in the order of `TypeSpec._component_specs`."""
        raise NotImplementedError

    def _split_feed(self, value: Any) -> list[Any]:
        """The parts of a value that is fed for this tensor, one for each component."""
        raise NotImplementedError

    def _map_values(self, function: Callable[..., Any], operands: Sequence[Any]) -> Any:
        """Apply an elementwise function to `operands`, of which this is one."""
        raise NotImplementedError


def spec_of(value: Tensor | CompositeTensor) -> TypeSpec:
    if isinstance(value, CompositeTensor):
        return value._type_spec
    return TensorSpec(value.shape, value.dtype)


def components_of(value: Tensor | CompositeTensor) -> list[Tensor]:
    return value._components if isinstance(value, CompositeTensor) else [value]


def assemble(specs: Sequence[TypeSpec], components: Iterable[Tensor]) -> list[Any]:
    """One value for each spec, from all their dense parts."""
    parts = iter(components)
    return [spec._from_components([next(parts) for _ in spec._component_specs]) for spec in specs]


def is_tensor(x: Any) -> bool:
    """Whether `x` is a dense, sparse or ragged tensor, or a variable."""
    return isinstance(x, Tensor | TensorLike) or (
        isinstance(x, CompositeTensor) and hasattr(x, "shape")
    )
