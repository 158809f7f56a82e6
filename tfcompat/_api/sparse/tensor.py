"""SparseTensor, and the ops between it and dense tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tfcompat._api.array import creation, indexing, shapes
from tfcompat._api.math import elementwise
from tfcompat._graph import context
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import partial_value, value_as_shape
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.array.shapes import reshaped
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
        result = SparseTensor(self._indices, new_values, self._dense_shape)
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
        if len(operands) > 1:
            raise NotImplementedError(
                "A sparse tensor cannot be combined here; use .values or tf.sparse.to_dense."
            )
        return self.with_values(function(self._values))

    def _beside_values(self, dense: Any) -> Tensor:
        """The elements of `dense`, broadcast to this shape, at this tensor's coordinates."""
        spread = apply("BroadcastTo", convert_to_tensor(dense, self.dtype), self._dense_shape)
        return indexing.gather_nd(spread, self._indices)

    def __mul__(self, other: Any) -> SparseTensor:
        return self.with_values(self._values * self._beside_values(other))

    def __truediv__(self, other: Any) -> SparseTensor:
        return self.with_values(self._values / self._beside_values(other))

    def __repr__(self) -> str:
        return (
            f"SparseTensor(indices={self._indices!s}, values={self._values!s}, "
            f"dense_shape={self._dense_shape!s})"
        )


def _as_sparse(value: Any) -> SparseTensor:
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)


class SparseTensorSpec(TypeSpec):
    """The shape and dtype of a sparse tensor."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(shape, dtype)

    @classmethod
    def from_value(cls, value: Any) -> SparseTensorSpec:
        return _as_sparse(value)._type_spec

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


def to_dense(
    sp_input: Any, default_value: Any = None, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """Return the dense form of a sparse tensor. The gaps are zeros, or `default_value`."""
    sparse = _as_sparse(sp_input)
    default = creation.zero_of(sparse.dtype) if default_value is None else default_value
    parts = sparse.indices, sparse.dense_shape, sparse.values, default
    dense = apply("SparseToDense", *parts, validate_indices=validate_indices, name=name)
    dense.set_shape(sparse.shape)
    return dense


def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """TensorFlow 1's `to_dense`, which takes the parts. One value may serve all the indices."""
    parts = sparse_indices, output_shape, sparse_values, default_value
    return apply("SparseToDense", *parts, validate_indices=validate_indices, name=name)


def to_indicator(sp_input: Any, vocab_size: Any, name: str | None = None) -> Tensor:
    """Return bools whose last axis is true at each of the ids that are the sparse values."""
    sparse = _as_sparse(sp_input)
    ids = shapes.expand_dims(elementwise.cast(sparse.values, dtypes.int64), 1)
    size = elementwise.cast([vocab_size], dtypes.int64)
    indices = apply("ConcatV2", [sparse.indices[:, :-1], ids], 1)
    shape = apply("ConcatV2", [sparse.dense_shape[:-1], size], 0)
    return sparse_to_dense(indices, shape, True, False, False, name)


def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    """Return the sparse form of a dense tensor, without its zeros or empty strings."""
    with name_scope_v1(name, "dense_to_sparse", [tensor]):
        tensor = convert_to_tensor(tensor)
        indices = indexing.where(elementwise.not_equal(tensor, creation.zero_of(tensor.dtype)))
        values = indexing.gather_nd(tensor, indices)
        return SparseTensor(indices, values, shapes.shape(tensor, dtypes.int64))


def reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    """Sort a sparse tensor's elements into row-major order."""
    sparse = _as_sparse(sp_input)
    indices, values = apply_all("SparseReorder", *sparse._components, name=name)
    return sparse._type_spec._from_components([indices, values, sparse.dense_shape])


def reshape(sp_input: Any, shape: Any, name: str | None = None) -> SparseTensor:
    """Give a sparse tensor another dense shape. One size may be -1, to be worked out."""
    sparse = _as_sparse(sp_input)
    shape = elementwise.cast(shape, dtypes.int64)
    indices, sizes = apply_all(
        "SparseReshape", sparse.indices, sparse.dense_shape, shape, name=name
    )
    result = SparseTensor(indices, sparse.values, sizes)
    if (known := partial_value(shape)) is not None:
        result.set_shape(reshaped(sparse.shape._dims, known.tolist()))
    return result
