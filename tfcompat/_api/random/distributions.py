"""Random numbers that follow from the global seed, an op's own, and how often the op has run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.random import seeds
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor

Draw = Callable[..., Tensor]
"""Applies a random op to a shape and further inputs. It adds whatever gives the op its stream."""

INTEGERS = (dtypes.int32, dtypes.int64)
FLOATS = (dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.float64)


def checked_dtype(dtype: Any, accepted: tuple[DType, ...]) -> DType:
    found = dtypes.as_dtype(dtype)
    if found not in accepted:
        names = ", ".join(each.name for each in accepted)
        raise ValueError(f"Argument `dtype` got invalid value {found.name}. Accepted: {names}.")
    return found


def shape_tensor(shape: Any) -> Tensor:
    is_empty = isinstance(shape, list | tuple) and not shape
    return convert_to_tensor(shape, dtypes.int32 if is_empty else None, name="shape")


def scaled_normal(
    draw: Draw, shape: Any, mean: Any, stddev: Any, dtype: Any, name: str | None, default_name: str
) -> Tensor:
    with name_scope_v1(name, default_name, [shape, mean, stddev]) as scope:
        shape = shape_tensor(shape)
        mean = convert_to_tensor(mean, dtype, name="mean")
        stddev = convert_to_tensor(stddev, dtype, name="stddev")
        return apply("AddV2", draw(shape, dtype=dtype) * stddev, mean, name=scope)


def scaled_gamma(draw: Draw, alpha: Any, beta: Any, dtype: Any) -> Tensor:
    alpha = convert_to_tensor(alpha, dtype, name="alpha")
    beta = convert_to_tensor(1 if beta is None else beta, dtype, name="beta")
    drawn = draw(alpha + apply("ZerosLike", beta))
    return apply("Maximum", np.finfo(alpha.dtype._numpy).tiny, drawn / beta)


def _seeded(op_type: str, seed: Any) -> Draw:
    return lambda *inputs, **attrs: apply(op_type, *inputs, **attrs, **seeds.attrs(seed))


def uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draw from the range [minval, maxval). For floats, `maxval` is 1 by default."""
    dtype = checked_dtype(dtype, FLOATS + INTEGERS)
    if maxval is None and dtype.is_integer:
        raise ValueError(f"Must specify maxval for the integer dtype {dtype.name}.")
    maxval = 1 if maxval is None else maxval
    from_zero = type(minval) is int and minval == 0
    with name_scope_v1(name, "random_uniform", [shape, minval, maxval]) as scope:
        shape = shape_tensor(shape)
        if from_zero and type(maxval) is int and maxval == 1 and not dtype.is_integer:
            return apply("RandomUniform", shape, dtype=dtype, **seeds.attrs(seed))
        low = convert_to_tensor(minval, dtype, name="min")
        high = convert_to_tensor(maxval, dtype, name="max")
        if dtype.is_integer:
            return apply("RandomUniformInt", shape, low, high, name=scope, **seeds.attrs(seed))
        unit = apply("RandomUniform", shape, dtype=dtype, **seeds.attrs(seed))
        if from_zero:
            return apply("Mul", unit, high)
        return apply("AddV2", unit * (high - low), low, name=scope)


def normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw from a normal distribution."""
    draw = _seeded("RandomStandardNormal", seed)
    return scaled_normal(draw, shape, mean, stddev, dtype, name, "random_normal")


def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw from the part of a normal distribution that is within two standard deviations."""
    draw = _seeded("TruncatedNormal", seed)
    return scaled_normal(draw, shape, mean, stddev, dtype, name, "truncated_normal")


def shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Put a tensor's rows in a random order."""
    return apply("RandomShuffle", value, name=name, **seeds.attrs(seed))


def categorical(
    logits: Any,
    num_samples: Any,
    dtype: Any = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `num_samples` classes for each row of `logits`, unnormalized log-probabilities."""
    dtype = checked_dtype(dtype or dtypes.int64, INTEGERS)
    with name_scope_v1(name, "categorical", [logits]):
        return apply("Multinomial", logits, num_samples, output_dtype=dtype, **seeds.attrs(seed))


def multinomial(
    logits: Any,
    num_samples: Any,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: Any = None,
) -> Tensor:
    """TensorFlow 1's `categorical`."""
    return categorical(logits, num_samples, output_dtype, seed, name or "multinomial")


def gamma(
    shape: Any,
    alpha: Any,
    beta: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `shape` numbers from each gamma distribution. The parameters' axes come last."""
    with name_scope_v1(name, "random_gamma", [shape, alpha, beta]):
        shape = convert_to_tensor(shape, dtypes.int32, name="shape")
        draw = _seeded("RandomGamma", seed)
        return scaled_gamma(lambda alphas: draw(shape, alphas), alpha, beta, dtype)


def poisson(
    shape: Any,
    lam: Any,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `shape` numbers from each Poisson distribution. The axes of `lam` come last."""
    with name_scope_v1(name, "random_poisson", [lam, shape]):
        shape = convert_to_tensor(shape, dtypes.int32, name="shape")
        return apply("RandomPoissonV2", shape, lam, dtype=dtype, **seeds.attrs(seed))


def poisson_v1(
    lam: Any,
    shape: Any,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`tf.random.poisson`, with its first two arguments the other way round."""
    return poisson(shape, lam, dtype, seed, name)
