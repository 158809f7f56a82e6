"""SparseTensor: some elements of a tensor, and where they are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tfcompat._api.math import elementwise
from tfcompat._graph import context
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


class SparseTensorValue(NamedTuple):
    """A sparse tensor as NumPy arrays."""

    indices: Any
    values: Any
    dense_shape: Any


class SparseTensor(CompositeTensor):
    """The elements `values` at the coordinates `indices`, in a tensor of shape `dense_shape`."""

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        if isinstance(indices, Tensor) and indices.dtype.base_dtype is not dtypes.int64:
            raise TypeError(f"`indices` must be of int64, not {indices.dtype.name}.")
        with name_scope_v1("SparseTensor", values=[indices, values, dense_shape]):
            self._indices = convert_to_tensor(indices, dtypes.int64, name="indices")
            self._values = convert_to_tensor(values, name="values")
            self._dense_shape = convert_to_tensor(dense_shape, dtypes.int64, name="dense_shape")
        count, rank = self._indices.shape.with_rank(2)
        if not (
            self._values.shape.is_compatible_with([count])
            and self._dense_shape.shape.is_compatible_with([rank])
        ):
            raise ValueError(
                "A sparse tensor needs indices, values and dense_shape of shapes (N, rank), (N,) "
                f"and (rank,), not {self._indices.shape}, {self._values.shape} and "
                f"{self._dense_shape.shape}."
            )
        self._shape = value_as_shape(self._dense_shape)

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        value = sparse_tensor_value
        if not isinstance(value, SparseTensor | SparseTensorValue):
            raise TypeError(f"Expected a SparseTensor or a SparseTensorValue, not {value!r}.")
        return cls(value.indices, value.values, value.dense_shape)

    @property
    def indices(self) -> Tensor:
        return self._indices

    @property
    def values(self) -> Tensor:
        return self._values

    @property
    def dense_shape(self) -> Tensor:
        return self._dense_shape

    @property
    def dtype(self) -> DType:
        return self._values.dtype

    @property
    def shape(self) -> TensorShape:
        return self._shape

    def get_shape(self) -> TensorShape:
        return self._shape

    def set_shape(self, shape: Any) -> None:
        self._shape = self._shape.merge_with(shape)

    @property
    def op(self) -> Any:
        return self._values.op

    @property
    def graph(self) -> Any:
        return self._indices.graph

    def with_values(self, new_values: Any) -> SparseTensor:
        """Return a sparse tensor with other values at the same coordinates."""
        return self._with_elements(self._indices, new_values)

    def _with_elements(self, indices: Any, values: Any) -> SparseTensor:
        result = SparseTensor(indices, values, self._dense_shape)
        result.set_shape(self._shape)
        return result

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        return context.session_for(self.graph, session).run(self, feed_dict)

    @property
    def _type_spec(self) -> SparseTensorSpec:
        return SparseTensorSpec(self._shape, self.dtype)

    @property
    def _components(self) -> list[Tensor]:
        return [self._indices, self._values, self._dense_shape]

    def _split_feed(self, value: Any) -> list[Any]:
        return list(value)

    def _map_values(self, function: Callable[..., Any], operands: Sequence[Any]) -> SparseTensor:
        raise ValueError(
            "This function takes no sparse tensor. Use tf.sparse.map_values to apply it to the "
            "values alone, or tf.sparse.to_dense."
        )

    def __mul__(self, other: Any) -> SparseTensor:
        dense = convert_to_tensor(other, self.dtype, name="y")
        return self.with_values(apply("SparseDenseCwiseMul", *self._components, dense))

    def __truediv__(self, other: Any) -> SparseTensor:
        values, dense = self._values, convert_to_tensor(other, self.dtype, name="y")
        if self.dtype.is_integer:
            dtype = dtypes.float32 if self.dtype.size < 4 else dtypes.float64
            values, dense = elementwise.cast(values, dtype), elementwise.cast(dense, dtype)
        parts = self._indices, values, self._dense_shape, dense
        return self.with_values(apply("SparseDenseCwiseDiv", *parts))

    def __repr__(self) -> str:
        return (
            f"SparseTensor(indices={self._indices!s}, values={self._values!s}, "
            f"dense_shape={self._dense_shape!s})"
        )


def as_sparse(value: Any) -> SparseTensor:
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)


def dense_or_sparse(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return a sparse tensor for a sparse value, and a dense one for any other."""
    if not isinstance(value, SparseTensor | SparseTensorValue):
        return convert_to_tensor(value, dtype, name=name)
    sparse = as_sparse(value)
    if dtype is not None and not dtypes.as_dtype(dtype).is_compatible_with(sparse.dtype):
        raise RuntimeError(f"Expected a sparse tensor of {dtype!r}, not of {sparse.dtype!r}.")
    return sparse


class SparseTensorSpec(TypeSpec):
    """The shape and dtype of a sparse tensor."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(shape, dtype)

    @classmethod
    def from_value(cls, value: Any) -> SparseTensorSpec:
        return as_sparse(value)._type_spec

    @property
    def value_type(self) -> type:
        return SparseTensor

    @property
    def _component_specs(self) -> list[TensorSpec]:
        rank = self._shape.rank
        return [
            TensorSpec([None, rank], dtypes.int64),
            TensorSpec([None], self._dtype),
            TensorSpec([rank], dtypes.int64),
        ]

    def _from_components(self, components: Sequence[Tensor]) -> SparseTensor:
        result = SparseTensor(*components)
        result.set_shape(self._shape)
        return result

    def _from_arrays(self, components: Sequence[Array]) -> SparseTensorValue:
        return SparseTensorValue(*components)
