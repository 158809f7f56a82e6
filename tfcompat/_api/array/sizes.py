"""Sizes and axes for functions made of several ops: numbers where known, and else tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfcompat import limits
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import static_value
from tfcompat._ops import rules
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def known(value: Any) -> Any:
    """An integer scalar as a Python int if its value is known, and else as an int32 tensor."""
    if type(value) is int:
        return value
    tensor = convert_to_tensor(value)
    tensor.shape.assert_has_rank(0)
    if not tensor.dtype.is_integer:
        raise TypeError(f"Expected an integer, not {value!r}.")
    if (constant := static_value(tensor)) is not None:
        return int(constant)
    tensor = tensor if tensor.shape else apply("Reshape", tensor, [])
    return tensor if tensor.dtype is dtypes.int32 else apply("Cast", tensor, DstT=dtypes.int32)


def at_least(value: Any, least: int = 0) -> Any:
    return max(value, least) if isinstance(value, int) else apply("Maximum", value, least)


def rank_of(tensor: Tensor) -> Any:
    return len(tensor.shape) if tensor.shape else apply("Rank", tensor)


def size_at(tensor: Tensor, axis: Any) -> Any:
    size = tensor.shape[axis] if isinstance(axis, int) else None
    return apply("Shape", tensor)[axis] if size is None else int(size)


def respliced(tensor: Tensor, start: Any, stop: Any, sizes: Sequence[Any]) -> Tensor:
    """Reshape, with `sizes` in place of the sizes from `start` to `stop`."""
    if tensor.shape and not any(isinstance(each, Tensor) for each in (start, stop)):
        axes = range(len(tensor.shape))
        before, after = axes[:start], () if stop is None else axes[stop:]
        shape = [
            *(size_at(tensor, a) for a in before),
            *sizes,
            *(size_at(tensor, a) for a in after),
        ]
        return apply("Reshape", tensor, convert_to_tensor(shape, dtypes.int32))
    own = apply("Shape", tensor)
    parts = [
        own[:start],
        convert_to_tensor(sizes, dtypes.int32),
        own[:0] if stop is None else own[stop:],
    ]
    return apply("Reshape", tensor, apply("ConcatV2", parts, 0))


def with_axis_last(tensor: Tensor, axis: Any, name: str | None = None) -> Tensor:
    """Swap an axis with the last one. A second call swaps them back."""
    axis, rank = known(axis), rank_of(tensor)
    if isinstance(axis, int) and axis == -1:
        return tensor
    if isinstance(axis, int) and isinstance(rank, int):
        order, axis = list(range(rank)), rules.axis_in(axis, rank)
        order[axis], order[-1] = order[-1], order[axis]
        return tensor if axis == rank - 1 else apply("Transpose", tensor, order, name=name)
    axes = apply("Range", 0, rank, 1)
    pair = convert_to_tensor([axes[axis], rank - 1])
    swapped = apply("TensorScatterUpdate", axes, pair[:, None], pair[::-1])
    return apply("Transpose", tensor, swapped, name=name)


def padded(tensor: Tensor, axis: Any, count: Any, value: Any = 0) -> Tensor:
    """Add `count` elements at the end of an axis."""
    rank = rank_of(tensor)
    if isinstance(count, int) and not count:
        return tensor
    if isinstance(axis, int) and isinstance(rank, int):
        widths: Any = [[0, count if each == axis % rank else 0] for each in range(rank)]
    else:
        widths = apply("OneHot", axis % rank, rank, 1, 0)[:, None] * [0, count]
    return apply("PadV2", tensor, widths, convert_to_tensor(value, tensor.dtype.base_dtype))


def fitted(tensor: Tensor, axis: int, size: Any) -> Tensor:
    """Cut an axis, which counts from the end, to `size`, or pad it with zeros."""
    own = size_at(tensor, axis)
    if isinstance(own, int) and isinstance(size, int) and own <= size:
        return padded(tensor, axis, size - own)
    cut: Tensor = padded(tensor, axis, at_least(size - own))[
        (..., slice(size), *[slice(None)] * ~axis)
    ]
    if cut.shape and isinstance(size, int):
        cut.set_shape([None] * (len(cut.shape) + axis) + [size] + [None] * ~axis)
    return cut


def check_growth(action: str, shape: Sequence[Any], like: Tensor) -> None:
    """Refuse a result that is made from `like`, if its shape is known to pass the limits."""
    if all(isinstance(size, int) for size in shape):
        width = like.dtype.size or 8
        try:
            limits._check_fill(action, shape, (like.shape.num_elements() or 0) * width, width)
        except ValueError as error:
            raise invalid(str(error)) from None
