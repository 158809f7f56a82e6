"""Activations, softmax and dropout."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Callable
from typing import Any, Protocol

from tfcompat._api.array import indexing, joining, shapes, sizes
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import functions
from tfcompat._api.math.elementwise import cast, on_values
from tfcompat._api.random import distributions, stateless
from tfcompat._graph.apply import apply, apply_all, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops.random import seeds
from tfcompat._values import dtypes
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import Tensor


class Activation(Protocol):
    def __call__(self, features: Any, name: str | None = None) -> Any: ...


def _activation(op_type: str) -> Activation:
    def function(features: Any, name: str | None = None) -> Any:
        return on_values(lambda x: apply(op_type, x, name=name), features)

    function.__name__ = function.__qualname__ = op_type.lower()
    function.__doc__ = f"Apply TensorFlow's {op_type} to each element."
    return function


elu = _activation("Elu")
relu = _activation("Relu")
relu6 = _activation("Relu6")
selu = _activation("Selu")
softplus = _activation("Softplus")
softsign = _activation("Softsign")


def leaky_relu(features: Any, alpha: Any = 0.2, name: str | None = None) -> Any:
    """Scale the negative elements by `alpha`. Integers become float32."""

    def activate(values: Any) -> Tensor:
        x = convert_to_tensor(values, name="features")
        x = cast(x, dtypes.float32) if x.dtype.is_integer else x
        return apply("LeakyRelu", x, alpha=float(alpha), name=name)

    return on_values(activate, features)


def crelu(features: Any, axis: Any = -1, name: str | None = None) -> Any:
    """Join the `relu` of the features and of their negatives along an axis."""
    with name_scope_v1(name, "CRelu", [features]):
        x = convert_to_tensor(features, name="features")
        return relu(joining.concat([x, -x], axis))


def gelu(features: Any, approximate: bool = False, name: str | None = None) -> Any:
    """Scale each element by the normal distribution's share below it, or by a tanh near that."""

    def activate(values: Any) -> Any:
        x = convert_to_tensor(values, name="features")
        if not x.dtype.is_floating:
            raise ValueError(f"`features` must be floats, not {x.dtype.name}.")
        if not approximate:
            return 0.5 * x * functions.erfc(-x * cast(math.sqrt(0.5), x.dtype))
        cubic = x + cast(0.044715, x.dtype) * x * x * x
        return 0.5 * x * (1 + functions.tanh(math.sqrt(2 / math.pi) * cubic))

    with name_scope_v1(name, "Gelu", [features]):
        return on_values(activate, features)


def silu(features: Any, beta: Any = 1.0) -> Any:
    """Return `features * sigmoid(beta * features)`."""

    def activate(values: Any) -> Any:
        x = convert_to_tensor(values, name="features")
        return x * functions.sigmoid(cast(beta, x.dtype) * x)

    return on_values(activate, features)


def _along(op_type: str, value: Any, axis: Any, name: str | None, **attrs: Any) -> list[Tensor]:
    """Apply an op that works along the last axis."""
    x, axis = convert_to_tensor(value), sizes.known(-1 if axis is None else axis)
    if (
        isinstance(axis, int)
        and x.shape
        and axis != -1
        and not -len(x.shape) <= axis < len(x.shape)
    ):
        raise invalid(f"The axis {axis} is out of range for the shape {x.shape}.")
    results = apply_all(op_type, sizes.with_axis_last(x, axis), name=name, **attrs)
    results = [sizes.with_axis_last(each, axis) for each in results]
    for each in results:
        each.set_shape(x.shape)
    return results


@dispatching
def softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Return the exponentials over their sum along an axis, by default the last."""
    return _along("Softmax", logits, axis, name)[0]


def log_softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Return the logarithm of `softmax`."""
    return _along("LogSoftmax", logits, axis, name)[0]


def isotonic_regression(
    inputs: Any, decreasing: bool = True, axis: Any = -1
) -> tuple[Tensor, Tensor]:
    """Return the nearest monotonic values along an axis, and the number of each run of them."""
    x = convert_to_tensor(inputs)
    narrow = x.dtype in (dtypes.int8, dtypes.int16)
    out = x.dtype if x.dtype.is_floating else dtypes.float32 if narrow else dtypes.float64
    fit, runs = _along("IsotonicRegression", x if decreasing else -x, axis, None, output_dtype=out)
    return fit if decreasing else -fit, runs


def general_dropout(
    x: Any,
    rate: Any,
    uniform_sampler: Callable[..., Any],
    noise_shape: Any = None,
    name: str | None = None,
) -> Tensor:
    """Like `dropout`, with numbers from `uniform_sampler(shape=..., dtype=...)`."""
    with name_scope_v1(name, "dropout", [x]):
        x = convert_to_tensor(x, name="x")
        if not (is_tensor(rate) or (isinstance(rate, numbers.Real) and 0 <= float(rate) < 1)):
            raise ValueError(f"`rate` must be a scalar tensor or a float in [0, 1), not {rate!r}.")
        if not x.dtype.is_floating:
            raise ValueError(f"`x` must be floats, since it is scaled, not {x.dtype.name}.")
        if is_tensor(rate):
            convert_to_tensor(rate, x.dtype.base_dtype).shape.assert_has_rank(0)
        elif not rate:
            return convert_to_tensor(x)
        scaled = x / (1 - rate) if is_tensor(rate) else x * (1 / (1 - rate))
        if isinstance(noise_shape, list | tuple):
            sizes_ = enumerate(noise_shape)
            noise_shape = [sizes.size_at(x, at) if size is None else size for at, size in sizes_]
        shape = shapes.shape(x) if noise_shape is None else noise_shape
        kept = indexing.where(uniform_sampler(shape=shape, dtype=x.dtype) >= rate, scaled, 0)
        kept.set_shape(x.shape)
        return kept


@dispatching
def dropout(
    x: Any, rate: Any, noise_shape: Any = None, seed: Any = None, name: str | None = None
) -> Tensor:
    """Zero a random share `rate` of the elements, and scale the others up to keep the mean."""
    if isinstance(rate, numbers.Real) and not rate:
        seeds.get_seed(seed)  # Later ops get the seeds that they would at any other rate.
    sampler = functools.partial(distributions.uniform, seed=seed)
    return general_dropout(x, rate, sampler, noise_shape, name)


@dispatching
def stateless_dropout(
    x: Any,
    rate: Any,
    seed: Any,
    rng_alg: Any = None,
    noise_shape: Any = None,
    name: str | None = None,
) -> Tensor:
    """Like `dropout`, but `seed` alone decides which elements are dropped."""
    alg = "auto_select" if rng_alg is None else rng_alg
    sampler = functools.partial(stateless.stateless_uniform, seed=seed, alg=alg)
    return general_dropout(x, rate, sampler, noise_shape, name or "stateless_dropout")
