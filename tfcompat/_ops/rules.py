"""Pieces that shape rules and computations share."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from tfcompat import limits
from tfcompat._graph.inference import small_value
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Kind = TypeVar("Kind")


def same(first: Tensor, *others: Any) -> TensorShape:
    """The output has the first input's shape."""
    return first.shape


def scalar(*inputs: Any) -> TensorShape:
    return SCALAR


def broadcast(*inputs: Tensor) -> TensorShape:
    """The output has the shape that the inputs broadcast to."""
    return broadcast_shapes(*(tensor.shape for tensor in inputs))


def broadcast_shapes(*shapes: TensorShape) -> TensorShape:
    if not all(shapes):
        return UNKNOWN
    dims = []
    for sizes in itertools.zip_longest(*(shape.as_list()[::-1] for shape in shapes), fillvalue=1):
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


def static_int(tensor: Tensor) -> int | None:
    """The value of an integer scalar, if it is known while building the graph."""
    known = static_ints(tensor)
    return known[0] if known else None


def vector(array: Array, name: str) -> list[Any]:
    """The elements of an input that must be a vector."""
    if array.ndim != 1:
        raise ValueError(f"Expected `{name}` to be a vector, got shape: {list(array.shape)}")
    items: list[Any] = array.tolist()
    return items


def widened(array: Array) -> Array:
    """Floats narrower than 32 bits are computed as float32."""
    return array.astype(np.float32) if array.itemsize < 4 and array.dtype.kind in "fV" else array


def picked_by(array: Array, key: Sequence[Any]) -> Array:
    """`array[key]`, as an array even if it is one element."""
    picked: Array = array[tuple(key) if any(item is ... for item in key) else (*key, ...)]
    return picked


def check_indices(indices: Array, size: Any, name: str = "indices") -> None:
    """`size` is a number, or a list with one for each column."""
    if isinstance(size, int):
        few = indices.size <= 24  # Python looks through so many before NumPy has started.
        flat = indices.ravel()  # `argmin` and `argmax` start sooner than `min` and `max`.
        ends = flat.tolist() if few else (flat[flat.argmin()], flat[flat.argmax()])
        if not ends or 0 <= min(ends) <= max(ends) < size:
            return
    outside = (indices < 0) | (indices >= np.int64(size))
    if outside.any():
        where = np.argwhere(outside)[0].tolist()
        raise ValueError(f"{name}{where} = {indices[tuple(where)]} is not in [0, {size})")


def check_growth(shape: Sequence[Any], like: Array, action: str = "Filling the result") -> None:
    """Refuse a result of `shape` that passes the limits. It is made from `like`."""
    if min(shape, default=0) < 0:
        raise ValueError(f"The sizes {list(map(int, shape))} must not be negative")
    limits._check_fill(action, shape, like.nbytes, like.itemsize)


def held(array: Array, kind: type[Kind]) -> Kind:
    """What a variant or a resource's handle holds, which must be of the class `kind`."""
    if array.ndim or not isinstance(value := array[()], kind):
        raise ValueError(f"Expected a scalar that holds a {kind.__name__}")
    return value
