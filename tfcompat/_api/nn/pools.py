"""Pools: the mean or the extreme of each window."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfcompat._api.nn.windows import for_each_axis, slide, with_space_to_batch
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class MaxPoolWithArgmax(NamedTuple):
    output: Tensor
    argmax: Tensor


def _pool(
    kind: str,
    rank: int | None,
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    x = convert_to_tensor(input, name="input")
    rank = rank or len(x.shape or data_format or x.shape) - 2
    op_type = f"{kind}Pool3D" if rank == 3 else f"{kind}Pool"
    return slide(op_type, [x], rank, padding, data_format, name, ksize=ksize, strides=strides)


def avg_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of sequences, images or volumes."""
    return _pool("Avg", None, input, ksize, strides, padding, data_format, name)


def avg_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of sequences."""
    return _pool("Avg", 1, input, ksize, strides, padding, data_format, name)


def avg_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of images."""
    return _pool("Avg", 2, input, ksize, strides, padding, data_format, name)


def avg_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of volumes."""
    return _pool("Avg", 3, input, ksize, strides, padding, data_format, name)


def max_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Return the largest element of each window of sequences, images or volumes."""
    return _pool("Max", None, input, ksize, strides, padding, data_format, name)


def max_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """Return the largest element of each window of sequences."""
    return _pool("Max", 1, input, ksize, strides, padding, data_format, name)


def max_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """Return the largest element of each window of images."""
    return _pool("Max", 2, input, ksize, strides, padding, data_format, name)


def max_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Return the largest element of each window of volumes."""
    return _pool("Max", 3, input, ksize, strides, padding, data_format, name)


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Any:
    """`avg_pool` or `max_pool`, as `pooling_type` says, with windows that may have gaps."""
    rank = len(window_shape)
    steps, rates = ([1] * rank if each is None else list(each) for each in (strides, dilations))
    if pooling_type not in ("AVG", "MAX") or not rank == len(steps) == len(rates):
        raise ValueError(f"Cannot pool by {pooling_type!r} over {window_shape}, {steps} apart.")
    if np.greater(steps, window_shape).any() or (
        max(rates) > 1 and (max(steps) > 1 or padding == "SAME")
    ):
        raise ValueError(
            "Strides must be within the window, and dilations need strides of 1 and VALID."
        )

    def reduce(x: Tensor, rank: int, padding: Any) -> Tensor:
        return _pool(pooling_type.title(), rank, x, window_shape, steps, padding, data_format, None)

    with name_scope_v1(name, f"{pooling_type.lower()}_pool", [input]):
        x = convert_to_tensor(input, name="input")
        x.shape.assert_has_rank(rank + 2)
        return with_space_to_batch(x, rates, padding, reduce, window_shape, None, data_format)


def _check_format(data_format: str) -> None:
    if data_format != "NHWC":
        raise ValueError(f"As in TensorFlow, `data_format` must be 'NHWC', not {data_format!r}.")


def max_pool_with_argmax(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    output_dtype: Any = dtypes.int64,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> MaxPoolWithArgmax:
    """Like `max_pool2d`, and return where each element is in its flattened image, or batch."""
    _check_format(data_format)
    options: dict[str, Any] = {"ksize": for_each_axis(ksize, 2, False, "ksize"), "padding": padding}
    options |= {"strides": for_each_axis(strides, 2, False, "strides"), "Targmax": output_dtype}
    options |= {"include_batch_in_index": include_batch_in_index, "name": name}
    return MaxPoolWithArgmax(*apply_all("MaxPoolWithArgmax", input, **options))


def dilation2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: str,
    data_format: str,
    dilations: Any,
    name: str | None = None,
) -> Tensor:
    """Return the largest sum of a pixel and the filter, in each window and channel."""
    _check_format(data_format)
    options = {"strides": strides, "rates": dilations, "padding": padding}
    return apply("Dilation2D", input, filters, name=name, **options)


def erosion2d(
    value: Any,
    filters: Any,
    strides: Any,
    padding: str,
    data_format: str,
    dilations: Any,
    name: str | None = None,
) -> Tensor:
    """Return the least difference of a pixel and the mirrored filter, for each window."""
    with name_scope_v1(name, "erosion2d", [value, filters]) as scope:
        x, mirrored = apply("Neg", value), apply("ReverseV2", filters, [0, 1])
        return apply(
            "Neg", dilation2d(x, mirrored, strides, padding, data_format, dilations), name=scope
        )
