"""Ops that join, split, repeat and reorder whole tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._api.array import creation, shapes
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import elementwise
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import executing_eagerly, state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import rules
from tfcompat._values import nest
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor, TensorLike


def pack_nested(values: Any, dtype: DType | None, name: str | None) -> Tensor:
    """One tensor from nested lists that have tensors in them."""
    leaves = nest.flatten(values)
    found = next(x.dtype for x in leaves if isinstance(x, Tensor | TensorLike)).base_dtype
    dtype = dtype or found
    if dtype is not found:  # Unlike a tensor by itself, those in a list are cast.
        values = nest.map_structure(
            lambda x: elementwise.cast(x, dtype) if isinstance(x, Tensor | TensorLike) else x,
            values,
        )
    with name_scope_v1(name, "packed", leaves) as scope:
        parts = [
            item if isinstance(item, Tensor) else convert_to_tensor(item, dtype, name=str(index))
            for index, item in enumerate(values)
        ]
        if state.graph is not None and any(part.shape.rank == 0 for part in parts):
            # All are scalars then, and a shape that is packed from scalars can be partly known.
            parts = [x if x.shape else apply("EnsureShape", x, shape=[]) for x in parts]
        return convert_to_tensor(apply("Pack", parts, name=scope), dtype)


@dispatching
def stack(values: Any, axis: int = 0, name: str = "stack") -> Tensor:
    """Join tensors of one shape along a new axis."""
    if isinstance(values, Tensor):
        if axis:
            raise TypeError("`values` must be a sequence of tensors, not one tensor.")
        return convert_to_tensor(values, name=name)
    if axis == 0 and not any(isinstance(item, Tensor | TensorLike) for item in values):
        return convert_to_tensor(values, name=name)
    if axis and (rank := convert_to_tensor(values[0]).shape.rank) is not None:
        rules.axis_in(axis, rank + 1)
    return apply("Pack", list(values), axis=axis, name=name)


def unstack(
    value: Any, num: int | None = None, axis: int = 0, name: str = "unstack"
) -> list[Tensor]:
    """Take a tensor apart along an axis: the inverse of `stack`."""
    if num is None:
        value = convert_to_tensor(value)
        num = value.shape[rules.axis_in(axis, len(value.shape))] if value.shape else None
        if num is None:
            raise ValueError(f"Cannot infer argument `num` from shape {value.shape}")
    return apply_all("Unpack", value, num=num, axis=axis, name=name)


@dispatching
def concat(values: Any, axis: Any, name: str = "concat") -> Tensor:
    """Join tensors along an axis that they have."""
    values = values if isinstance(values, list | tuple) else [values]
    if len(values) == 1:
        return apply("Identity", values[0], name=name)
    return apply("ConcatV2", values, axis, name=name)


@dispatching
def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str = "split"
) -> list[Tensor]:
    """Cut a tensor along an axis, into equal parts or into parts of the given sizes."""
    if isinstance(num_or_size_splits, int | np.integer):
        return apply_all("Split", axis, value, num_split=num_or_size_splits, name=name)
    sizes = convert_to_tensor(num_or_size_splits)
    num = sizes.shape.with_rank(1)[0] if num is None else num
    if num is None:
        raise ValueError(f"Cannot infer argument `num` from shape {sizes.shape}")
    return apply_all("SplitV", value, sizes, axis, num_split=num, name=name)


@dispatching
def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """Repeat a tensor `multiples[i]` times along each axis i."""
    return apply("Tile", input, multiples, name=name)


def transpose(a: Any, perm: Any = None, conjugate: bool = False, name: str = "transpose") -> Tensor:
    """Reorder the axes; by default, reverse them."""
    with name_scope_v1(name, "transpose", [a]) as scope:
        a = convert_to_tensor(a, name="a")
        if perm is None and a.shape:
            perm = np.arange(len(a.shape) - 1, -1, -1, dtype=np.int32)
        elif perm is None:
            perm = creation.range(shapes.rank(a) - 1, -1, -1)
        return apply(
            "ConjugateTranspose" if conjugate and a.dtype.is_complex else "Transpose",
            a,
            perm,
            name=scope,
        )


@dispatching
def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """Reverse the order of the elements along each axis in the list `axis`."""
    return apply("ReverseV2", tensor, axis, name=name)


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Reverse the first `seq_lengths[i]` steps of each sequence i."""
    axes = {"seq_dim": seq_axis, "batch_dim": batch_axis}
    return apply("ReverseSequence", input, seq_lengths, name=name, **axes)


def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    """Shift elements along axes. Those that leave at one end come back at the other."""
    return apply("Roll", input, shift, axis, name=name)


def parallel_stack(values: Any, name: str = "parallel_stack") -> Tensor:
    """`stack` along axis 0. As in TensorFlow, it is for graphs only."""
    if executing_eagerly():
        raise RuntimeError("tf.parallel_stack() is not compatible with eager execution.")
    return stack(values, name=name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    constant_values: Any = 0,
    name: str | None = None,
) -> Tensor:
    """Add `paddings[i]` elements before and after each axis i."""
    if mode.upper() in ("REFLECT", "SYMMETRIC"):
        return apply("MirrorPad", tensor, paddings, mode=mode.upper(), name=name)
    if mode.upper() != "CONSTANT":
        raise ValueError(f"`mode` must be CONSTANT, REFLECT or SYMMETRIC, not {mode!r}.")
    tensor = convert_to_tensor(tensor)
    if type(constant_values) in (int, float) and constant_values == 0:
        return apply("Pad", tensor, paddings, name=name)
    return apply("PadV2", tensor, paddings, constant_values, name=name)
