"""Counts, spreads and histograms."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, joining, shapes, sizes
from tfcompat._api.control import assertions
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions
from tfcompat._api.math.elementwise import cast
from tfcompat._api.math.reductions import reduce_all, reduce_max, reduce_mean, reduce_sum
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


@dispatching
def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Return the mean squared distance from the mean, along `axis` or along all."""
    with name_scope_v1(name, "reduce_variance", [input_tensor]):
        x = convert_to_tensor(input_tensor)
        if x.dtype.is_integer:
            raise TypeError(f"Input must be either real or complex, not {x.dtype.name}; cast it.")
        squares = functions.squared_difference(x, reduce_mean(x, axis, True))
        return reduce_mean(functions.real(squares), axis, keepdims)


@dispatching
def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Any:
    """Return the square root of `reduce_variance`."""
    with name_scope_v1(name, "reduce_std", [input_tensor]):
        return ops.sqrt(reduce_variance(input_tensor, axis, keepdims))


def reduce_logsumexp(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Any:
    """Return log(sum(exp(x))) along `axis` or along all, without overflow."""
    with name_scope_v1(name, "ReduceLogSumExp", [input_tensor]) as scope:
        top = reduce_max(input_tensor, axis, True)
        top = apply("SelectV2", ops.is_finite(top), top, 0)
        total = ops.log(reduce_sum(ops.exp(input_tensor - top), axis, keepdims))
        return ops.add(total, reduce_max(top, axis, keepdims), scope)


def count_nonzero(
    input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Any:
    """Count the elements that are not 0, False or an empty string."""
    with name_scope_v1(name, "count_nonzero", [input]):
        x = convert_to_tensor(input, name="input")
        set_ = cast(ops.not_equal(x, creation.zero_of(x.dtype)), dtypes.int64)
        return cast(reduce_sum(set_, axis, bool(keepdims)), dtype)


def zero_fraction(value: Any, name: str | None = None) -> Any:
    """Return the share of the elements that are 0, as a float32."""
    with name_scope_v1(name, "zero_fraction", [value]):
        count = shapes.size(value, dtypes.int64)
        return cast(count - count_nonzero(value), dtypes.float32) / cast(count, dtypes.float32)


def is_non_decreasing(x: Any, name: str | None = None) -> Tensor:
    """Whether no element, in row-major order, is less than the one before."""
    with name_scope_v1(name, "is_non_decreasing", [x]):
        flat = shapes.reshape(x, [-1])
        return reduce_all(flat[:-1] <= flat[1:])


def is_strictly_increasing(x: Any, name: str | None = None) -> Tensor:
    """Whether each element, in row-major order, is greater than the one before."""
    with name_scope_v1(name, "is_strictly_increasing", [x]):
        flat = shapes.reshape(x, [-1])
        return reduce_all(flat[:-1] < flat[1:])


def bin_count(values: Tensor, minlength: Any, maxlength: Any) -> Tensor:
    """How many bins `bincount` makes."""
    least, most = (x if x is None else sizes.known(x) for x in (minlength, maxlength))
    if isinstance(least, int) and isinstance(most, int):
        if most < least:
            raise ValueError(f"`maxlength`, {most}, must be at least `minlength`, {least}.")
        if most == least:
            return convert_to_tensor(most, values.dtype)
    top = ops.maximum(reduce_max(values), -1)
    top = top if most is None else ops.minimum(top, cast(most, values.dtype) - 1)
    count: Tensor = top + 1 if least is None else ops.maximum(top + 1, cast(least, values.dtype))
    return count


@dispatching
def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """Count each integer, or add up its weights: over all, or with `axis=-1` in each row."""
    if weights is not None and binary_output:
        raise ValueError("`binary_output` and `weights` are mutually exclusive.")
    if axis not in (None, 0, -1):
        raise ValueError(f"`axis` must be 0 or -1, not {axis!r}.")
    with name_scope_v1(name, "bincount", [arr, weights]):
        values = convert_to_tensor(arr, name="arr")
        values = values if values.dtype.is_integer else cast(values, dtypes.int32)
        weights = convert_to_tensor([], dtype or values.dtype) if weights is None else weights
        if not axis:
            values, weights = shapes.reshape(values, [-1]), shapes.reshape(weights, [-1])
        count = bin_count(values, minlength, maxlength)
        return apply("DenseBincount", values, count, weights, binary_output=binary_output)


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    weights: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Count the pairs: a row for each true class, and a column for each predicted one."""
    with name_scope_v1(name, "confusion_matrix", [labels, predictions]):
        vectors = [cast(each, dtypes.int64) for each in (labels, predictions)]
        columns = [shapes.reshape(each, [sizes.size_at(each, 0), 1]) for each in vectors]
        pairs = joining.concat(columns, 1)
        count = reduce_max(pairs) + 1 if num_classes is None else cast(num_classes, dtypes.int64)
        counted = (
            creation.ones_like(pairs[:, 0], dtype) if weights is None else cast(weights, dtype)
        )
        counted.shape.assert_is_compatible_with(pairs.shape[:1])
        return apply("ScatterNd", pairs, counted, joining.stack([count, count]))


def histogram_fixed_width(
    values: Any,
    value_range: Any,
    nbins: Any = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Count the values in each of `nbins` equal bins. Those outside count for the nearest."""
    return apply("HistogramFixedWidth", values, value_range, nbins, dtype=dtype, name=name)


def histogram_fixed_width_bins(
    values: Any,
    value_range: Any,
    nbins: Any = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Any:
    """Return each value's bin. As in TensorFlow, that is an int32 whatever `dtype` is."""
    with name_scope_v1(name, "histogram_fixed_width_bins", [values, value_range]):
        x, ends = convert_to_tensor(values), convert_to_tensor(value_range)
        with control_dependencies([assertions.assert_positive(nbins, "nbins must be positive")]):
            shares = (x - ends[0]) / (ends[1] - ends[0])
        count = cast(nbins, shares.dtype)
        return cast(ops.clip_by_value(ops.floor(count * shares), 0, count - 1), dtypes.int32)


def edit_distance(
    hypothesis: Any, truth: Any, normalize: bool = True, name: str = "edit_distance"
) -> Tensor:
    """Return the Levenshtein distances between the last-axis sequences of two sparse tensors."""
    if not all(hasattr(each, "dense_shape") for each in (hypothesis, truth)):
        raise TypeError("`hypothesis` and `truth` must be SparseTensors.")
    parts = [part for x in (hypothesis, truth) for part in (x.indices, x.values, x.dense_shape)]
    return apply("EditDistance", *parts, normalize=normalize, name=name)
