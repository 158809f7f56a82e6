"""Random numbers that follow from their `seed`, two integers, and from nothing else."""

from __future__ import annotations

import enum
import functools
from typing import Any

from tfcompat._api.random import distributions
from tfcompat._api.random.distributions import FLOATS, INTEGERS, Draw, checked_dtype, shape_tensor
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor

_UNSIGNED = (dtypes.uint32, dtypes.uint64)
_THIRD_SEED = 498247692


class Algorithm(enum.Enum):
    """What makes the random bits. As in TensorFlow without XLA, only Philox runs."""

    PHILOX = 1
    THREEFRY = 2
    AUTO_SELECT = 3


def algorithm_number(alg: Any) -> Any:
    if isinstance(alg, int | Tensor):
        return alg
    if isinstance(alg, str):
        wanted = alg.strip().upper().replace("-", "").replace("_", "")
        alg = next((each for each in Algorithm if each.name.replace("_", "") == wanted), alg)
        if isinstance(alg, str):
            raise ValueError(
                f"Argument `alg` got unsupported value {alg!r}. Supported values are 'philox', "
                "'threefry' and 'auto_select'."
            )
    if not isinstance(alg, Algorithm):
        raise TypeError(f"Can't convert argument `alg` (of value {alg!r}) to int.")
    return alg.value


def _keyed(seed: Any, alg: Any) -> Any:
    """A function like `apply`, which puts a key, a counter and the algorithm after the shape."""
    number = algorithm_number(Algorithm.AUTO_SELECT if alg is None else alg)
    if isinstance(number, int):
        Algorithm(number)

    def draw(op_type: str, first: Any, *others: Any, **attrs: Any) -> Tensor:
        pair = convert_to_tensor(seed, name="seed")
        if pair.dtype in _UNSIGNED:
            pair = apply("Cast", pair, DstT=dtypes.int64)
        key, counter = apply_all("StatelessRandomGetKeyCounter", pair)
        return apply(op_type, first, key, counter, number, *others, **attrs)

    return draw


def scaled_uniform(
    draw: Draw, shape: Tensor, minval: Any, maxval: Any, dtype: DType, scope: str
) -> Tensor:
    """`draw` is as `_keyed` returns it. Integers without bounds take their whole range."""
    if dtype.is_integer and (minval is None) != (maxval is None):
        raise ValueError(
            f"For the integer dtype {dtype.name}, `minval` and `maxval` must be both None or not "
            f"None. Got `minval`={minval} and `maxval`={maxval}."
        )
    if dtype.is_integer and minval is None:
        return draw("StatelessRandomUniformFullIntV2", shape, dtype=dtype, name=scope)
    low = convert_to_tensor(minval, dtype, name="min")
    high = convert_to_tensor(1 if maxval is None else maxval, dtype, name="max")
    if dtype.is_integer:
        return draw("StatelessRandomUniformIntV2", shape, low, high, name=scope)
    unit = draw("StatelessRandomUniformV2", shape, dtype=dtype)
    return apply("AddV2", unit * (high - low), low, name=scope)


def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Any:
    """Draw from [minval, maxval). Integers take their whole range if both bounds are None."""
    dtype = checked_dtype(dtype, FLOATS + INTEGERS + _UNSIGNED)
    if dtype in _UNSIGNED and minval is not None and maxval is not None:
        raise ValueError(f"The dtype {dtype.name} takes no bounds. Use a signed integer dtype.")
    with name_scope_v1(name, "stateless_random_uniform", [shape, seed, minval, maxval]) as scope:
        return scaled_uniform(_keyed(seed, alg), shape_tensor(shape), minval, maxval, dtype, scope)


def stateless_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Draw from a normal distribution."""
    draw = functools.partial(_keyed(seed, alg), "StatelessRandomNormalV2")
    return distributions.scaled_normal(
        draw, shape, mean, stddev, dtype, name, "stateless_random_normal"
    )


def stateless_truncated_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """Draw from the part of a normal distribution that is within two standard deviations."""
    draw = functools.partial(_keyed(seed, alg), "StatelessTruncatedNormalV2")
    return distributions.scaled_normal(
        draw, shape, mean, stddev, dtype, name, "stateless_truncated_normal"
    )


def stateless_parameterized_truncated_normal(
    shape: Any,
    seed: Any,
    means: Any = 0.0,
    stddevs: Any = 1.0,
    minvals: Any = -2.0,
    maxvals: Any = 2.0,
    name: str | None = None,
) -> Tensor:
    """Draw from normal distributions within bounds. `shape` ends with that of the parameters."""
    parameters = means, stddevs, minvals, maxvals
    with name_scope_v1(name, "stateless_parameterized_truncated_normal", [shape, *parameters]):
        return apply(
            "StatelessParameterizedTruncatedNormal", shape_tensor(shape), seed, *parameters
        )


def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """Draw `num_samples` classes for each row of `logits`, unnormalized log-probabilities."""
    dtype = checked_dtype(dtype or dtypes.int64, INTEGERS)
    with name_scope_v1(name, "stateless_categorical", [logits, seed]):
        return apply("StatelessMultinomial", logits, num_samples, seed, output_dtype=dtype)


def stateless_multinomial(
    logits: Any,
    num_samples: Any,
    seed: Any,
    output_dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """TensorFlow 1's `stateless_categorical`."""
    name = name or "stateless_multinomial"
    return stateless_categorical(logits, num_samples, seed, output_dtype, name)


def stateless_gamma(
    shape: Any,
    seed: Any,
    alpha: Any,
    beta: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Draw from gamma distributions. `shape` ends with that of the parameters."""
    with name_scope_v1(name, "stateless_random_gamma", [shape, seed, alpha, beta]):
        draw = functools.partial(_keyed(seed, None), "StatelessRandomGammaV3", shape_tensor(shape))
        return distributions.scaled_gamma(draw, alpha, beta, dtype)


def stateless_poisson(
    shape: Any, seed: Any, lam: Any, dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Draw from Poisson distributions. `shape` ends with that of `lam`."""
    with name_scope_v1(name, "stateless_random_poisson", [shape, seed, lam]):
        return apply("StatelessRandomPoisson", shape_tensor(shape), seed, lam, dtype=dtype)


def stateless_binomial(
    shape: Any,
    seed: Any,
    counts: Any,
    probs: Any,
    output_dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Draw from binomial distributions. `shape` ends with that of the parameters."""
    with name_scope_v1(name, "stateless_random_binomial", [shape, seed, counts, probs]):
        probs = convert_to_tensor(probs, dtype_hint=dtypes.float32, name="probs")
        counts = convert_to_tensor(counts, dtype_hint=probs.dtype, name="counts")
        inputs = shape_tensor(shape), seed, counts, probs
        return apply("StatelessRandomBinomial", *inputs, dtype=output_dtype)


def stateless_shuffle(
    value: Any, seed: Any, alg: Any = "auto_select", name: str | None = None
) -> Any:
    """Put a tensor's rows in a random order."""
    with name_scope_v1(name, "stateless_shuffle", [value, seed]):
        return _keyed(seed, alg)("StatelessShuffle", value)


def split(seed: Any, num: Any = 2, alg: Any = "auto_select") -> Any:
    """Make `num` new seeds from one, as the rows of a matrix."""
    seed = convert_to_tensor(seed)
    return stateless_uniform([num, 2], seed, None, None, seed.dtype, alg=alg)


def fold_in(seed: Any, data: Any, alg: Any = "auto_select") -> Tensor:
    """Make a new seed from one and an integer, such as an element's index."""
    data = convert_to_tensor(data)
    return apply("Pack", [stateless_uniform([], seed, None, None, data.dtype, alg=alg), data])


def index_shuffle(index: Any, seed: Any, max_index: Any) -> Tensor:
    """Where `index` lands in a random permutation of 0 to `max_index`, which is never stored."""
    seed = convert_to_tensor(seed)
    paddings = [[1, 0]] + [[0, 0]] * ((seed.shape.rank or 1) - 1)
    return apply(
        "RandomIndexShuffle", index, apply("PadV2", seed, paddings, _THIRD_SEED), max_index
    )


def random_index_shuffle(
    index: Any, seed: Any, max_index: Any, rounds: int = 4, name: str | None = None
) -> Tensor:
    """The op behind `index_shuffle`, which takes seeds of three numbers."""
    return apply("RandomIndexShuffle", index, seed, max_index, rounds=rounds, name=name)
