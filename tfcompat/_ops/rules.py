"""Pieces that shape rules and computations share."""

from __future__ import annotations

import itertools
from typing import Any

from tfcompat._graph.inference import small_value
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def same(first: Tensor, *others: Any) -> TensorShape:
    """The output has the first input's shape."""
    return first.shape


def scalar(*inputs: Any) -> TensorShape:
    return SCALAR


def broadcast(*inputs: Tensor) -> TensorShape:
    """The output has the shape that the inputs broadcast to."""
    if not all(tensor.shape for tensor in inputs):
        return UNKNOWN
    dims = []
    for sizes in itertools.zip_longest(*(t.shape.as_list()[::-1] for t in inputs), fillvalue=1):
        known = set(sizes) - {1, None}
        if len(known) > 1:
            raise ValueError(f"Dimensions must be equal, but are {' and '.join(map(str, known))}")
        dims.append(known.pop() if known else None if None in sizes else 1)
    return TensorShape(dims[::-1])


def axis_in(axis: Any, rank: int) -> int:
    """An axis that may count from the end, as one that counts from the start."""
    index = int(axis.item() if hasattr(axis, "item") else axis)
    if not -rank <= index < rank:
        raise ValueError(f"The axis {index} is out of the range [{-rank}, {rank})")
    return index % rank


def static_ints(tensor: Tensor) -> list[int] | None:
    """The elements of an integer tensor, if all are known while building the graph."""
    value = small_value(tensor)
    return None if value is None else value.ravel().tolist()


def one(array: Array, name: str) -> Any:
    """The value of an input that must be a scalar."""
    if array.ndim:
        raise ValueError(f"Expected `{name}` to be a scalar, got shape: {list(array.shape)}")
    return array.item()
