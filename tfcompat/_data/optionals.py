"""tf.experimental.Optional: an element, or nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfcompat._data import structure
from tfcompat._graph.apply import apply, apply_all
from tfcompat._models import structured
from tfcompat._values import dtypes
from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec
from tfcompat._values.tensor import Tensor


class Optional(CompositeTensor):
    """An element, or nothing."""

    def __init__(self, element_spec: Any, handle: Tensor) -> None:
        self.element_spec, self._handle = element_spec, handle

    @staticmethod
    def from_value(value: Any) -> Optional:
        spec, parts = structure.take_apart(value)
        return Optional(spec, apply("OptionalFromValue", parts))

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        return Optional(element_spec, apply("OptionalNone"))

    def has_value(self, name: str | None = None) -> Tensor:
        return apply("OptionalHasValue", self._handle, name=name)

    def get_value(self, name: str | None = None) -> Any:
        parts = structure.part_specs(self.element_spec)
        tensors = apply_all(
            "OptionalGetValue",
            self._handle,
            output_types=[part.dtype for part in parts],
            output_shapes=[part.shape for part in parts],
            name=name,
        )
        return structure.put_together(self.element_spec, tensors)

    @property
    def _type_spec(self) -> TypeSpec:
        return OptionalSpec(self.element_spec)

    @property
    def _components(self) -> list[Tensor]:
        return [self._handle]


class OptionalSpec(TypeSpec):
    """The spec of an Optional."""

    def __init__(self, element_spec: Any) -> None:
        super().__init__((), dtypes.variant)
        self.element_spec = element_spec

    @staticmethod
    def from_value(value: Optional) -> OptionalSpec:
        return OptionalSpec(value.element_spec)

    @property
    def value_type(self) -> type:
        return Optional

    def _serialize(self) -> tuple[Any, ...]:
        return (self.element_spec,)

    def _widened(self, other: Any) -> TypeSpec | None:
        merged = structure.merged(self.element_spec, other.element_spec)
        return None if merged is None else OptionalSpec(merged)

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [TensorSpec((), dtypes.variant)]

    def _from_components(self, components: Sequence[Tensor]) -> Optional:
        return Optional(self.element_spec, components[0])


structured.SPECS[OptionalSpec] = 7, "OptionalSpec"
