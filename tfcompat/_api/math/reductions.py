"""Ops that sum up along axes."""

from __future__ import annotations

from typing import Any, Protocol

from tfcompat._api.array import creation, shapes
from tfcompat._api.dispatch import dispatching
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes
from tfcompat._values.shape import SCALAR
from tfcompat._values.tensor import Tensor


class Reduction(Protocol):
    def __call__(
        self, input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
    ) -> Tensor: ...


def every_axis(tensor: Tensor) -> Any:
    return list(range(len(tensor.shape))) if tensor.shape else creation.range(shapes.rank(tensor))


def _reduction(name: str, op_type: str) -> Reduction:
    def function(
        input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
    ) -> Tensor:
        tensor = convert_to_tensor(input_tensor)
        axes = every_axis(tensor) if axis is None else axis
        result = apply(op_type, tensor, axes, keep_dims=bool(keepdims), name=name)
        if axis is None and not keepdims:
            result.set_shape(SCALAR)
        return result

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Reduce along `axis`, or along all, with TensorFlow's {op_type}."
    return dispatching(function)


reduce_sum = _reduction("reduce_sum", "Sum")
reduce_prod = _reduction("reduce_prod", "Prod")
reduce_mean = _reduction("reduce_mean", "Mean")
reduce_max = _reduction("reduce_max", "Max")
reduce_min = _reduction("reduce_min", "Min")
reduce_all = _reduction("reduce_all", "All")
reduce_euclidean_norm = _reduction("reduce_euclidean_norm", "EuclideanNorm")
reduce_any = _reduction("reduce_any", "Any")


def argmax(
    input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """Return the index of the first largest element along an axis, by default axis 0."""
    return apply("ArgMax", input, 0 if axis is None else axis, output_type=output_type, name=name)


def argmin(
    input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """Return the index of the first smallest element along an axis, by default axis 0."""
    return apply("ArgMin", input, 0 if axis is None else axis, output_type=output_type, name=name)


@dispatching
def cumsum(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Return the running totals along an axis."""
    return apply("Cumsum", x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumprod(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Return the running products along an axis."""
    return apply("Cumprod", x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumulative_logsumexp(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Return log(cumsum(exp(x))) along an axis, without overflow."""
    return apply("CumulativeLogsumexp", x, axis, exclusive=exclusive, reverse=reverse, name=name)
