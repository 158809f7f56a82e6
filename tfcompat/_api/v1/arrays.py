"""The functions that move elements, as TensorFlow 1 spelled them."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import blocks, creation, indexing, joining, shapes
from tfcompat._api.control import checks
from tfcompat._api.dispatch import forms
from tfcompat._api.v1.arguments import either, respelled
from tfcompat._graph.apply import apply
from tfcompat._values.tensor import Tensor

boolean_mask = respelled(indexing.boolean_mask, "tensor, mask, name=..., axis=None")
expand_dims = respelled(shapes.expand_dims, "input, axis=None, name=None, dim=None", dim="axis")
gather = respelled(
    indexing.gather, "params, indices, validate_indices=None, name=None, axis=None, batch_dims=0"
)
gather_nd = respelled(
    indexing.gather_nd, "params, indices, name=None, batch_dims=0, bad_indices_policy=''"
)
squeeze = respelled(
    shapes.squeeze, "input, axis=None, name=None, squeeze_dims=None", squeeze_dims="axis"
)
transpose = respelled(joining.transpose, "a, perm=None, name=..., conjugate=False")
pad = respelled(joining.pad, "tensor, paddings, mode=..., name=None, constant_values=0")
shape = respelled(shapes.shape, "input, name=None, out_type=None")
size = respelled(shapes.size, "input, name=None, out_type=None")
zeros_like = respelled(
    creation.zeros_like,
    "tensor, dtype=None, name=None, optimize=True",
    tensor="input",
    optimize=None,
)
ones_like = respelled(
    creation.ones_like,
    "tensor, dtype=None, name=None, optimize=True",
    tensor="input",
    optimize=None,
)
reverse_sequence = respelled(
    joining.reverse_sequence,
    "input, seq_lengths, seq_axis=None, batch_axis=None, name=None, seq_dim=None, batch_dim=None",
    seq_dim="seq_axis",
    batch_dim="batch_axis",
)
space_to_depth = respelled(blocks.space_to_depth, "input, block_size, name=None, data_format=...")
depth_to_space = respelled(blocks.depth_to_space, "input, block_size, name=None, data_format=...")
tuple_of = respelled(checks.tuple_of, "tensors, name=None, control_inputs=None")


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Like `tf.where`, but nothing is broadcast, and a vector `condition` chooses whole rows."""
    if x is None or y is None:
        return indexing.where(condition, x, y, name)
    if any(hasattr(each, "row_splits") for each in (condition, x, y)):
        chosen: Tensor = forms().RAGGED["where_v1"](condition, x, y)
        return chosen
    return apply("Select", condition, x, y, name=name)


def space_to_batch(
    input: Any,
    paddings: Any,
    block_size: Any = None,
    name: str | None = None,
    block_shape: Any = None,
) -> Tensor:
    """`tf.space_to_batch` for images, with a square block."""
    size = either("block_size", block_size, "block_shape", block_shape)
    return apply("SpaceToBatch", input, paddings, block_size=size, name=name)


def batch_to_space(
    input: Any, crops: Any, block_size: Any, name: str | None = None, block_shape: Any = None
) -> Tensor:
    """The inverse of `space_to_batch`."""
    size = either("block_size", block_size, "block_shape", block_shape)
    return apply("BatchToSpace", input, crops, block_size=size, name=name)
