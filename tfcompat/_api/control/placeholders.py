"""Placeholders: the dense, sparse and ragged inputs of a graph."""

from __future__ import annotations

from typing import Any

from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor


def _needs_graph(function: str) -> None:
    if executing_eagerly():
        raise RuntimeError(
            f"{function}() is not compatible with eager execution. Call it inside "
            "`with tf.Graph().as_default():`, or after tf.compat.v1.disable_eager_execution()."
        )


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """Add a tensor that must be fed."""
    _needs_graph("tf.placeholder")
    return apply("Placeholder", dtype=dtype, shape=shape, name=name)


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Add a tensor that is `input` unless it is fed."""
    return apply("PlaceholderWithDefault", input, shape=TensorShape(shape), name=name)


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """Add a sparse tensor that must be fed, as (indices, values, dense_shape)."""
    _needs_graph("tf.sparse_placeholder")

    def part(suffix: str) -> str | None:
        return None if name is None else f"{name}/{suffix}"

    if shape is None:
        sizes = dense_shape = placeholder(dtypes.int64, [None], part("shape"))
    else:
        if not isinstance(shape, Tensor):
            shape = [-1 if size is None else int(size) for size in shape]
        sizes = convert_to_tensor(shape, dtypes.int64, name=part("shape_default"))
        dense_shape = placeholder_with_default(sizes, sizes.shape, part("shape"))
    values = placeholder(dtype, [None], part("values"))
    indices = placeholder(dtypes.int64, [None, sizes.shape[0]], part("indices"))
    tensor = SparseTensor(indices, values, dense_shape)
    tensor.set_shape(value_as_shape(sizes))
    return tensor


def ragged_placeholder(
    dtype: Any, ragged_rank: int, value_shape: Any = None, name: str | None = None
) -> Any:
    """Add a ragged tensor that must be fed, as a RaggedTensorValue."""
    _needs_graph("tf.ragged.placeholder")
    if not ragged_rank:
        return placeholder(dtype, value_shape, name)
    with name_scope_v1(name, "RaggedPlaceholder"):
        result: Any = placeholder(dtype, [None] + TensorShape(value_shape), "flat_values")  # noqa: RUF005
        for level in reversed(range(ragged_rank)):
            splits = placeholder(dtypes.int64, [None], f"row_splits_{level}")
            result = RaggedTensor.from_row_splits(result, splits, validate=False)
        return result
