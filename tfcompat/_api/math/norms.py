"""Norms, and scaling to them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from typing import Any

from tfcompat._api.array import shapes, sizes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions
from tfcompat._api.math.elementwise import cast
from tfcompat._api.math.reductions import reduce_max, reduce_sum
from tfcompat._api.v1.arguments import either
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values.tensor import Tensor


def _squares(x: Tensor) -> Any:
    return functions.real(x * functions.conj(x))


def _matrix_norm(x: Tensor, ord: Any, axes: Sequence[int]) -> Any:
    if ord == 2:
        rank = sizes.rank_of(x)
        pair = convert_to_tensor(axes) % rank
        others = apply_all("ListDiff", apply("Range", 0, rank, 1), pair)[0]
        order = apply("ConcatV2", [others, pair], 0)
        values = apply_all("Svd", apply("Transpose", x, order), compute_uv=False)[0]
        largest = reduce_max(ops.abs(values), -1)[..., None, None]
        result = apply("Transpose", largest, apply("InvertPermutation", order))
        result.set_shape(reduce_sum(x, axes, True).shape)
        return result
    if ord not in (1, math.inf):
        raise ValueError(f"A matrix's `ord` is 'euclidean', 'fro', 1, 2 or np.inf, not {ord!r}.")
    summed, other = axes if ord == 1 else axes[::-1]
    return reduce_max(reduce_sum(ops.abs(x), summed, True), other, True)


def _vector_norm(x: Tensor, ord: Any, axis: int | None) -> Any:
    if not isinstance(ord, numbers.Real) or ord <= 0:
        raise ValueError(f"A vector's `ord` is 'euclidean' or a positive number, not {ord!r}.")
    if ord in (1, math.inf):
        return (reduce_sum if ord == 1 else reduce_max)(ops.abs(x), axis, True)
    return reduce_sum(ops.abs(x) ** ord, axis, True) ** (1 / float(ord))


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Return the norm of all elements, of the vectors along one axis, or of matrices along two."""
    axes = list(axis) if isinstance(axis, list | tuple) else [axis]
    matrices = len(axes) == 2 == len({each for each in axes if isinstance(each, int)})
    if not (matrices or axis is None or isinstance(axis, int)):
        raise ValueError(f"`axis` must be None, an integer or two different ones, not {axis!r}.")
    with name_scope_v1(name, "norm", [tensor]):
        x = convert_to_tensor(tensor)
        if ord in ("euclidean", "fro" if matrices else 2):
            result = cast(ops.sqrt(reduce_sum(_squares(x), axis, True)), x.dtype)
        elif matrices:
            result = _matrix_norm(x, ord, axes)
            result = cast(result, x.dtype) if ord == 2 else result
        else:
            result = _vector_norm(x, ord, axis)
        return result if keepdims else shapes.squeeze(result, axis)


def normalize(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return a tensor divided by its `norm`, and that norm."""
    with name_scope_v1(name, "normalize", [tensor]):
        x = convert_to_tensor(tensor)
        size = cast(norm(x, ord, axis, True), x.dtype)
        return x / size, size


def l2_normalize(
    x: Any, axis: Any = None, epsilon: Any = 1e-12, name: str | None = None, dim: Any = None
) -> Any:
    """Divide by the Euclidean norm along `axis`, whose square counts as at least `epsilon`."""
    with name_scope_v1(name, "l2_normalize", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        total = reduce_sum(_squares(x), either("axis", axis, "dim", dim), True)
        return ops.multiply(x, cast(functions.rsqrt(ops.maximum(total, epsilon)), x.dtype), scope)


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """Scale down what has a greater Euclidean norm along `axes` than `clip_norm`."""
    with name_scope_v1(name, "clip_by_norm", [t, clip_norm]) as scope:
        x = convert_to_tensor(t, name="t")
        most = ops.maximum(cast(convert_to_tensor(clip_norm, dtype_hint=x.dtype), x.dtype), 0)
        size = ops.sqrt(reduce_sum(x * x, axes, True))
        clipped = apply("SelectV2", size <= most, x, x * most / size, name=scope)
        x.shape.assert_is_compatible_with(clipped.shape)
        return clipped


def clip_by_average_norm(t: Any, clip_norm: Any, name: str | None = None) -> Tensor:
    """Like `clip_by_norm`, for the norm divided by the number of elements."""
    x = convert_to_tensor(t, name="t")
    return clip_by_norm(x, clip_norm * cast(shapes.size(x), x.dtype), name=name)


def global_norm(t_list: Any, name: str | None = None) -> Any:
    """Return the Euclidean norm of the elements of all tensors. A None is passed over."""
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"`t_list` must be a sequence of tensors, not {type(t_list).__name__}.")
    with name_scope_v1(name, "global_norm", t_list):
        halves = [apply("L2Loss", tensor) for tensor in t_list if tensor is not None]
        return ops.sqrt(reduce_sum(halves) * 2)


def clip_by_global_norm(
    t_list: Any, clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Any]:
    """Scale tensors down together if their `global_norm` passes `clip_norm`, and return it too."""
    size = global_norm(t_list, name) if use_norm is None else convert_to_tensor(use_norm)
    with name_scope_v1(name, "clip_by_global_norm", t_list):
        most = cast(convert_to_tensor(clip_norm, dtype_hint=size.dtype), size.dtype)
        scale = ops.minimum(most / size, 1) + (size - size)  # An infinite norm gives NaN.
        tensors = (each if each is None else convert_to_tensor(each) for each in t_list)
        return [each if each is None else each * cast(scale, each.dtype) for each in tensors], size
