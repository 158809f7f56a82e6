"""The ops whose arguments TensorFlow 1 named or ordered otherwise."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import creation, indexing, joining, shapes
from tfcompat._api.math import elementwise, reductions
from tfcompat._graph.apply import apply
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def either(name: str, value: Any, old_name: str, old_value: Any) -> Any:
    """The value of an argument that has a new name and an old one."""
    if value is not None and old_value is not None:
        raise ValueError(f"Cannot specify both {old_name!r} and {name!r}.")
    return old_value if value is None else value


def _reduction(reduce: reductions.Reduction) -> Callable[..., Tensor]:
    def function(
        input_tensor: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = either("axis", axis, "reduction_indices", reduction_indices)
        return reduce(
            input_tensor, axis, either("keepdims", keepdims, "keep_dims", keep_dims), name
        )

    function.__doc__ = reduce.__doc__
    return function


def _arg(find: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        input: Any,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = dtypes.int64,
    ) -> Tensor:
        return find(input, either("axis", axis, "dimension", dimension), output_type, name)

    function.__doc__ = find.__doc__
    return function


reduce_all = _reduction(reductions.reduce_all)
reduce_any = _reduction(reductions.reduce_any)
reduce_max = _reduction(reductions.reduce_max)
reduce_mean = _reduction(reductions.reduce_mean)
reduce_min = _reduction(reductions.reduce_min)
reduce_prod = _reduction(reductions.reduce_prod)
reduce_sum = _reduction(reductions.reduce_sum)
argmax = _arg(reductions.argmax)
argmin = _arg(reductions.argmin)


def boolean_mask(
    tensor: Any, mask: Any, name: str = "boolean_mask", axis: int | None = None
) -> Tensor:
    return indexing.boolean_mask(tensor, mask, axis, name)


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    return shapes.expand_dims(input, either("axis", axis, "dim", dim), name)


def gather(
    params: Any,
    indices: Any,
    validate_indices: None = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    return indexing.gather(params, indices, validate_indices, axis, batch_dims, name)


def gather_nd(
    params: Any,
    indices: Any,
    name: str | None = None,
    batch_dims: int = 0,
    bad_indices_policy: str = "",
) -> Tensor:
    return indexing.gather_nd(params, indices, batch_dims, name, bad_indices_policy)


def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    return shapes.squeeze(input, either("axis", axis, "squeeze_dims", squeeze_dims), name)


def transpose(a: Any, perm: Any = None, name: str = "transpose", conjugate: bool = False) -> Tensor:
    return joining.transpose(a, perm, conjugate, name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Any = 0,
) -> Tensor:
    return joining.pad(tensor, paddings, mode, constant_values, name)


# `optimize` chooses between two graphs that give the same value.
def zeros_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Any:
    return creation.zeros_like(tensor, dtype, name)


def ones_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Any:
    return creation.ones_like(tensor, dtype, name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Like `tf.where`, but nothing is broadcast, and a vector `condition` chooses whole rows."""
    if x is None or y is None:
        return indexing.where(condition, x, y, name)
    return apply("Select", condition, x, y, name=name)


def to_float(x: Any, name: str = "ToFloat") -> Any:
    return elementwise.cast(x, dtypes.float32, name)


def to_int32(x: Any, name: str = "ToInt32") -> Any:
    return elementwise.cast(x, dtypes.int32, name)


def to_int64(x: Any, name: str = "ToInt64") -> Any:
    return elementwise.cast(x, dtypes.int64, name)
