"""tf.TensorArray: a list of tensors that a loop can fill."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._api.array import shapes
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.inference import static_value
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec
from tfcompat._values.tensor import EagerTensor, Tensor


def _sizes(shape: TensorShape) -> Any:
    return np.array([-1 if size is None else size for size in shape] if shape else -1, np.int32)


class TensorArray(CompositeTensor):
    """Each write returns the array to go on with. When eager, that is the same object."""

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: None = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if handle is not None:
            raise NotImplementedError("tfcompat's TensorArray has no handle; pass its `flow`.")
        if (size is None) == (flow is None):
            raise ValueError("A TensorArray needs either `size` or `flow`.")
        self._dtype, self._infer_shape = dtypes.as_dtype(dtype).base_dtype, infer_shape
        self._dynamic_size = bool(dynamic_size)
        self._element_shape = [TensorShape(element_shape)]  # All versions learn it together.
        self._size = None if size is None else static_value(convert_to_tensor(size))
        self._cleared: set[int] | None = None if clear_after_read is False else set()
        if flow is None:
            sizes = _sizes(self.element_shape)
            flow = apply("TensorListReserve", sizes, size, element_dtype=self._dtype, name=name)
        self._flow = flow

    @property
    def flow(self) -> Tensor:
        return self._flow

    @property
    def handle(self) -> None:
        return None

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def element_shape(self) -> TensorShape:
        return self._element_shape[0]

    @property
    def dynamic_size(self) -> bool:
        return self._dynamic_size

    def _with(self, flow: Tensor) -> TensorArray:
        version = self if state.graph is None else copy.copy(self)
        version._flow = flow
        return version

    def _element(self, value: Any, rows: bool = False) -> Tensor:
        """`value` as one element, or as rows that are each one."""
        tensor = convert_to_tensor(value, dtype_hint=self._dtype)
        if tensor.dtype.base_dtype is not self._dtype:
            message = f"The TensorArray holds {self._dtype.name}, not {tensor.dtype.name}."
            raise ValueError(message) if state.graph else invalid(message)
        self._learn(tensor.shape[1:] if rows else tensor.shape)
        return tensor

    def _learn(self, shape: TensorShape) -> None:
        if not self.element_shape.is_compatible_with(shape):
            raise ValueError(
                f"Inconsistent shapes: saw {shape} but expected {self.element_shape}. For elements "
                "of several shapes, pass infer_shape=False."
            )
        if self._infer_shape:
            self._element_shape[0] = self.element_shape.merge_with(shape)

    def _eager_index(self, index: Any, action: str) -> int:
        place, size = int(index), int(self.size())
        if place < 0 or (place >= size and not (action == "write" and self._dynamic_size)):
            message = f"Tried to {action} at index {place}, but the array's size is {size}."
            raise errors.OutOfRangeError(None, None, message)
        return place

    def _get(self, op_type: str, *inputs: Any, **attrs: Any) -> Tensor:
        sizes = _sizes(self.element_shape)
        return apply(op_type, self._flow, *inputs, sizes, element_dtype=self._dtype, **attrs)

    def identity(self) -> TensorArray:
        return self._with(shapes.identity(self._flow))

    def size(self, name: str | None = None) -> Tensor:
        if self._size is not None and not self._dynamic_size:
            return convert_to_tensor(self._size, name=name)
        return apply("TensorListLength", self._flow, name=name)

    def read(self, index: Any, name: str | None = None) -> Tensor:
        if state.graph is None:
            index = self._eager_index(index, "read")
            if self._cleared is not None:
                if index in self._cleared:
                    raise invalid(
                        f"Could not read index {index} twice, because it was cleared after a "
                        "previous read. Pass clear_after_read=False."
                    )
                self._cleared.add(index)
        return self._get("TensorListGetItem", index, name=name)

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        if state.graph is None:
            index = self._eager_index(index, "write")
            self._cleared = self._cleared and self._cleared - {index}
        options: Any = {"resize_if_index_out_of_bounds": self._dynamic_size, "name": name}
        item = self._element(value)
        return self._with(apply("TensorListSetItem", self._flow, index, item, **options))

    def stack(self, name: str | None = None) -> Tensor:
        count = -1 if self._size is None or self._dynamic_size else int(self._size)
        return self._get("TensorListStack", num_elements=count, name=name)

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        return self._get("TensorListGather", indices, name=name)

    def concat(self, name: str | None = None) -> Tensor:
        sizes = _sizes(TensorShape([None]) + self.element_shape[1:])
        inputs = self._flow, sizes, np.zeros(0, np.int64)
        return apply_all("TensorListConcatV2", *inputs, element_dtype=self._dtype, name=name)[0]

    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        rows = self._element(value, rows=True)
        if (
            isinstance(rows, EagerTensor)
            and not self._dynamic_size
            and len(rows) > int(self.size())
        ):
            raise ValueError(f"Cannot unstack {len(rows)} rows into {int(self.size())} places.")
        version = self._with(apply("TensorListFromTensor", rows, _sizes(rows.shape[1:]), name=name))
        version._size = None if rows.shape[0] is None else np.array(rows.shape[0], np.int32)
        return version

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        inputs = self._flow, self._element(value, rows=True), indices
        return self._with(apply("TensorListScatterIntoExistingList", *inputs, name=name))

    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        value = convert_to_tensor(value, self._dtype)
        lengths = apply("Cast", lengths, DstT=dtypes.int64)
        known = static_value(lengths)
        if known is not None and len(set(known.ravel().tolist())) == 1:
            self._learn(TensorShape([known.flat[0]]) + value.shape[1:])
        sizes = _sizes(self.element_shape)
        return self._with(apply("TensorListSplit", value, sizes, lengths, name=name))

    def close(self, name: str | None = None) -> Any:
        return apply_all("NoOp", name=name) or None

    def mark_used(self) -> None:
        """Do nothing: tfcompat does not warn of an array that is dropped."""

    @property
    def _type_spec(self) -> TypeSpec:
        spec = TensorArraySpec(
            self.element_shape, self._dtype, self._dynamic_size, self._infer_shape
        )
        spec._size = self._size
        return spec

    @property
    def _components(self) -> list[Tensor]:
        return [self._flow]


class TensorArraySpec(TypeSpec):
    """The dtype and shape of a TensorArray's elements."""

    _size: Any = None

    def __init__(
        self,
        element_shape: Any = None,
        dtype: Any = dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        super().__init__(element_shape, dtype)
        self._dynamic_size, self._infer_shape = dynamic_size, infer_shape

    @staticmethod
    def from_value(value: TensorArray) -> TypeSpec:
        return value._type_spec

    @property
    def value_type(self) -> type:
        return TensorArray

    def is_compatible_with(self, other: Any) -> bool:
        return super().is_compatible_with(other)

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self._dynamic_size, self._infer_shape

    def _widened(self, other: Any) -> TypeSpec | None:
        """What one branch or iteration has learnt of the elements' shape holds for the others."""
        spec: Any = super()._widened(other)
        if spec and self._infer_shape and self._shape.is_compatible_with(other._shape):
            spec._shape = self._shape.merge_with(other._shape)
        if spec and self._size == other._size:
            spec._size = self._size
        return spec  # type: ignore[no-any-return]

    def _with_shape(self, shape: TensorShape) -> TypeSpec:
        return self  # A loop's shape invariant for it describes only its flow.

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [TensorSpec((), dtypes.variant)]

    def _from_components(self, components: Sequence[Tensor]) -> TensorArray:
        array = TensorArray(
            self._dtype,
            dynamic_size=self._dynamic_size,
            flow=components[0],
            infer_shape=self._infer_shape,
            element_shape=self._shape,
        )
        array._size = self._size
        return array
