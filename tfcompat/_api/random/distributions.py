"""Random numbers, from NumPy's generator: seeds repeat, but not TensorFlow's own numbers."""

from __future__ import annotations

import itertools
from typing import Any

from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

_MOST = 2**31 - 1

_seed: int | None = None
_op_seeds = itertools.count(1)


def set_seed(seed: int | None) -> None:
    """Make the random ops and shuffles that follow repeatable: in a graph, that graph's."""
    global _seed, _op_seeds
    _op_seeds = itertools.count(1)
    if state.graph is None:
        _seed = seed
    else:
        state.graph.seed = seed


def global_seed() -> int | None:
    """The seed of the default graph, or else of the process."""
    return _seed if state.graph is None or state.graph.seed is None else state.graph.seed


def _seeds(seed: int | None) -> dict[str, Any]:
    """An op's two seed attrs. Both 0 means unseeded."""
    shared = global_seed()
    if seed is None and shared is None:
        return {}
    # An eager op is new at each call, so the calls are counted to tell them apart.
    count = next(_op_seeds) if seed is None or state.graph is None else 0
    return {"seed": int(shared or 0) % _MOST + 1, "seed2": int(seed or 0) % _MOST + (count << 31)}


def uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draw from the range [minval, maxval). For floats, `maxval` is 1 by default."""
    dtype = dtypes.as_dtype(dtype)
    if maxval is None and dtype.is_integer:
        raise ValueError(f"Must specify maxval for the integer dtype {dtype.name}.")
    with name_scope_v1(name, "random_uniform", [shape, minval, maxval]) as scope:
        low = convert_to_tensor(minval, dtype, name="min")
        high = convert_to_tensor(1 if maxval is None else maxval, dtype, name="max")
        if dtype.is_integer:
            return apply("RandomUniformInt", shape, low, high, name=scope, **_seeds(seed))
        unit = apply("RandomUniform", shape, dtype=dtype, **_seeds(seed))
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
    with name_scope_v1(name, "random_normal", [shape, mean, stddev]) as scope:
        unit = apply("RandomStandardNormal", shape, dtype=dtype, **_seeds(seed))
        return apply("AddV2", unit * stddev, mean, name=scope)


def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw from the part of a normal distribution that is within two standard deviations."""
    with name_scope_v1(name, "truncated_normal", [shape, mean, stddev]) as scope:
        unit = apply("TruncatedNormal", shape, dtype=dtype, **_seeds(seed))
        return apply("AddV2", unit * stddev, mean, name=scope)


def shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Put a tensor's rows in a random order."""
    return apply("RandomShuffle", value, name=name, **_seeds(seed))
