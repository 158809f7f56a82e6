"""Means and variances, and normalizing by them."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, indexing, shapes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions
from tfcompat._api.math.elementwise import cast
from tfcompat._api.math.reductions import reduce_mean, reduce_prod, reduce_sum
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _widened(x: Tensor) -> Any:
    return cast(x, dtypes.float32) if x.dtype is dtypes.float16 else x


def moments(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance along `axes`. No `shift` could make them more exact."""
    with name_scope_v1(name, "moments", [x]):
        wide = _widened(x := convert_to_tensor(x))
        mean = reduce_mean(wide, axes, True)
        offsets = wide - mean
        drift = ops.square(reduce_mean(offsets, axes, keepdims))  # what rounding did to the mean
        variance = ops.maximum(reduce_mean(ops.square(offsets), axes, keepdims) - drift, 0)
        return cast(reduce_sum(mean, axes, keepdims), x.dtype), cast(variance, x.dtype)


def weighted_moments(
    x: Any, axes: Any, frequency_weights: Any, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Like `moments`, with a weight for each element."""
    with name_scope_v1(name, "weighted_moments", [x, frequency_weights]):
        wide = _widened(x := convert_to_tensor(x))
        weights = cast(frequency_weights, wide.dtype) + creation.zeros_like(wide)

        def mean_of(values: Any, keep: bool) -> Any:
            total, weight = (reduce_sum(each, axes, keep) for each in (weights * values, weights))
            return functions.divide_no_nan(total, weight)

        mean = mean_of(wide, True)
        variance = mean_of(functions.squared_difference(wide, mean), keepdims)
        return cast(reduce_sum(mean, axes, keepdims), x.dtype), cast(variance, x.dtype)


def sufficient_statistics(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Any, ...]:
    """Return the count, the sums of `x - shift` and of its squares along `axes`, and `shift`."""
    with name_scope_v1(name, "sufficient_statistics", [x, shift]):
        x, axes = convert_to_tensor(x, name="x"), sorted(set(axes))
        count = reduce_prod(indexing.gather(shapes.shape(x), axes % shapes.rank(x)))
        shift = None if shift is None else convert_to_tensor(shift, name="shift")
        offsets = x if shift is None else x - shift
        sums = (reduce_sum(each, axes, keepdims) for each in (offsets, ops.square(offsets)))
        return cast(count, x.dtype), *sums, shift


def normalize_moments(
    counts: Any, mean_ss: Any, variance_ss: Any, shift: Any, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance, from the results of `sufficient_statistics`."""
    with name_scope_v1(name, "normalize", [counts, mean_ss, variance_ss]):
        share = functions.reciprocal(counts)
        offset = share * mean_ss
        return offset if shift is None else offset + shift, share * variance_ss - offset * offset


def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: str | None = None,
) -> Any:
    """Return `scale * (x - mean) / sqrt(variance + variance_epsilon) + offset`."""
    with name_scope_v1(name, "batchnorm", [x, mean, variance]):
        x, factor = convert_to_tensor(x), functions.rsqrt(ops.add(variance, variance_epsilon))
        factor = factor if scale is None else factor * scale
        rest = -(factor * mean) if offset is None else offset - factor * mean
        return x * cast(factor, x.dtype) + cast(rest, x.dtype)


def batch_norm_with_global_normalization(
    input: Any,
    mean: Any,
    variance: Any,
    beta: Any,
    gamma: Any,
    variance_epsilon: Any,
    scale_after_normalization: bool,
    name: str | None = None,
) -> Any:
    """`batch_normalization` under its older name."""
    scale = gamma if scale_after_normalization else None
    return batch_normalization(input, mean, variance, beta, scale, variance_epsilon, name)


def fused_batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    mean: Any = None,
    variance: Any = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
    exponential_avg_factor: float = 1.0,
) -> tuple[Tensor, ...]:
    """Normalize each channel, and return the result with the running mean and variance."""
    if (not is_training or exponential_avg_factor != 1) and (mean is None or variance is None):
        raise ValueError("Both `mean` and `variance` are needed, unless they are to be computed.")
    running: Any = ([] if each is None else each for each in (mean, variance))
    options: dict[str, Any] = {"epsilon": epsilon, "exponential_avg_factor": exponential_avg_factor}
    options |= {"data_format": data_format, "is_training": is_training, "name": name}
    return tuple(apply_all("FusedBatchNormV3", x, scale, offset, *running, **options)[:3])


def local_response_normalization(
    input: Any,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divide by `(bias + alpha * s) ** beta`, where s sums the squares of the nearby channels."""
    options = {"depth_radius": depth_radius, "bias": bias, "alpha": alpha, "beta": beta}
    return apply("LRN", input, name=name, **options)


def bias_add(
    value: Any, bias: Any, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Add a vector along the channels: the last axis, or the second if the format starts "NC"."""
    form = data_format or "NHWC"
    if not (form.startswith("NC") or (form.startswith("N") and form.endswith("C"))):
        raise ValueError(f"`data_format` must be of the form N...C or NC..., not {data_format!r}.")
    return apply(
        "BiasAdd", value, bias, data_format="NCHW" if form[1] == "C" else "NHWC", name=name
    )
