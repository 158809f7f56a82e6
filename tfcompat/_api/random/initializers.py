"""Objects that give a variable a random first value, from its shape and dtype."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any

from tfcompat._api.array import creation
from tfcompat._api.random import distributions, stateless
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

_TRUNCATED_DEVIATION = 0.87962566103423978
"""The standard deviation of a standard normal distribution that is cut at two."""


def _floating(dtype: Any) -> Any:
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"Argument `dtype` is expected to be floating point. Received: {dtype}.")
    return dtypes.as_dtype(dtype)


class _Configured:
    """An initializer whose attributes are the arguments that it was made with."""

    def get_config(self) -> dict[str, Any]:
        return {key: getattr(value, "name", value) for key, value in vars(self).items()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        return cls(**config)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_parameters" in state:  # As release 0.1 pickled it.
            values = *state["_parameters"], state["seed"], state["dtype"]
            state = dict(zip(inspect.signature(type(self)).parameters, values, strict=False))
        vars(self).update(state)


class random_normal_initializer(_Configured):
    """Initializes a variable from a normal distribution. With a seed, every call gives the same."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        parameters = self.mean, self.stddev, _floating(dtype)
        if self.seed is None:
            return distributions.normal(shape, *parameters)
        return stateless.stateless_normal(shape, [self.seed, 0], *parameters)


class random_uniform_initializer(_Configured):
    """Initializes a variable from [minval, maxval). With a seed, every call gives the same."""

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Any:
        if self.seed is None:
            return distributions.uniform(shape, self.minval, self.maxval, dtype)
        return stateless.stateless_uniform(shape, [self.seed, 0], self.minval, self.maxval, dtype)


class random_uniform_initializer_v1(_Configured):
    """Initializes a variable as `tf.random.uniform` draws."""

    def __init__(
        self, minval: Any = 0.0, maxval: Any = None, seed: Any = None, dtype: Any = dtypes.float32
    ) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        return distributions.uniform(
            shape, self.minval, self.maxval, dtype or self.dtype, self.seed
        )


class random_normal_initializer_v1(_Configured):
    """Initializes a variable as `tf.random.normal` draws."""

    _draw: Callable[..., Tensor] = staticmethod(distributions.normal)

    def __init__(
        self, mean: Any = 0.0, stddev: Any = 1.0, seed: Any = None, dtype: Any = dtypes.float32
    ) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, _floating(dtype)

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return self._draw(shape, self.mean, self.stddev, dtype or self.dtype, self.seed)


class truncated_normal_initializer(random_normal_initializer_v1):
    """Initializes a variable as `tf.random.truncated_normal` draws."""

    _draw = staticmethod(distributions.truncated_normal)


class variance_scaling_initializer(_Configured):
    """Initializes weights with the variance `scale` over their number of inputs or outputs."""

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: Any = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        self.scale, self.mode, self.distribution = scale, mode, str(distribution).lower()
        self.seed, self.dtype = seed, _floating(dtype)
        if scale <= 0 or mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(
                "Expected a positive `scale`, and the `mode` 'fan_in', 'fan_out' or 'fan_avg', "
                f"but got {scale} and {mode!r}."
            )
        if self.distribution not in ("uniform", "normal", "truncated_normal", "untruncated_normal"):
            raise ValueError(
                "Argument `distribution` should be 'uniform', 'truncated_normal' or "
                f"'untruncated_normal'. Received: {distribution!r}"
            )

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        dims = [int(size) for size in shape] or [1]
        fan_in, fan_out = (size * math.prod(dims[:-2]) for size in (dims * 2)[-2:])
        fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
        variance, rest = self.scale / max(fans[self.mode], 1), (dtype or self.dtype, self.seed)
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return distributions.uniform(shape, -limit, limit, *rest)
        if self.distribution == "untruncated_normal":
            return distributions.normal(shape, 0.0, math.sqrt(variance), *rest)
        deviation = math.sqrt(variance) / _TRUNCATED_DEVIATION
        return distributions.truncated_normal(shape, 0.0, deviation, *rest)


class glorot_uniform_initializer(variance_scaling_initializer):
    """Uniform weights, whose variance is 2 over their numbers of inputs and outputs."""

    _distribution = "uniform"

    def __init__(self, seed: Any = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", self._distribution, seed, dtype)

    def get_config(self) -> dict[str, Any]:
        return {"seed": self.seed, "dtype": self.dtype.name}


class glorot_normal_initializer(glorot_uniform_initializer):
    """Truncated normal weights, whose variance is 2 over their numbers of inputs and outputs."""

    _distribution = "truncated_normal"


def default_initializer(shape: list[int], dtype: Any) -> Any:
    """Glorot's uniform distribution for floats, and otherwise zeros."""
    return (glorot_uniform_initializer() if dtype.is_floating else creation.zeros)(shape, dtype)
