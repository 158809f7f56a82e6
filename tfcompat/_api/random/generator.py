"""Random numbers whose state is a variable, which a checkpoint can hold."""

from __future__ import annotations

import contextlib
import functools
import os
from typing import Any

import numpy as np

from tfcompat._api.array import joining, shapes
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._api.random import distributions, stateless
from tfcompat._api.random.distributions import shape_tensor
from tfcompat._api.random.stateless import Algorithm, algorithm_number
from tfcompat._api.state.variables import Variable
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state as context
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._graph.tracing import eagerly
from tfcompat._values import dtypes, nest
from tfcompat._values.tensor import Tensor

_global: Generator | None = None


def _state_size(alg: Any) -> int:
    return 2 if Algorithm(int(alg)) is Algorithm.THREEFRY else 3


def _as_state(words: Any) -> Any:
    """Integers of 64 bits, signed or not, as int64."""

    def signed(word: Any) -> Any:
        return np.int64(word - 2**64 * (word >= 2**63)) if isinstance(word, int) else word

    return cast(nest.map_structure(signed, words), dtypes.int64)


def _from_key_counter(key: Any, counter: Any, alg: Any) -> Tensor:
    key, counter = _as_state(key), _as_state(counter)
    counter.shape.assert_is_compatible_with([_state_size(alg) - 1])
    key.shape.assert_is_compatible_with([])
    return joining.concat([counter, key[None]], 0)


def create_rng_state(seed: Any, alg: Any) -> Tensor:
    """Make a generator's state from an integer of any size, or from a vector of them."""
    size = _state_size(algorithm_number(alg))
    if isinstance(seed, int):
        seed = [seed >> 64 * word & 2**64 - 1 for word in range(size)]
    words = shapes.reshape(_as_state(seed), [-1])[:size]
    state = joining.concat([np.zeros(size, np.int64), words], 0)[-size:]
    return shapes.reshape(state, [size])


class Generator:
    """A source of random numbers. Make one with a `from_` method."""

    def __init__(
        self, copy_from: Generator | None = None, state: Any = None, alg: Any = None
    ) -> None:
        if copy_from is not None and state is None and alg is None:
            state, alg = copy_from.state.read_value(), copy_from.algorithm
        elif copy_from is not None or state is None or alg is None:
            raise AssertionError("A Generator takes either `copy_from`, or `state` and `alg`.")
        self._alg = algorithm_number(alg)
        if not isinstance(state, Variable):
            with name_scope_v1("random_generator"):
                state = Variable(_as_state(state), False, name="StateVar")
        state.shape.assert_is_compatible_with([_state_size(self._alg)])
        self._state_var: Variable = state

    @classmethod
    def from_state(cls, state: Any, alg: Any) -> Generator:
        return cls(state=state, alg=alg)

    @classmethod
    def from_seed(cls, seed: Any, alg: Any = None) -> Generator:
        alg = Algorithm.PHILOX if alg is None else alg
        return cls(state=create_rng_state(seed, alg), alg=alg)

    @classmethod
    def from_non_deterministic_state(cls, alg: Any = None) -> Generator:
        return cls.from_seed(int.from_bytes(os.urandom(24), "little"), alg)

    @classmethod
    def from_key_counter(cls, key: Any, counter: Any, alg: Any) -> Generator:
        return cls(state=_from_key_counter(key, counter, algorithm_number(alg)), alg=alg)

    @property
    def state(self) -> Variable:
        """The variable that holds the counter, and then the key."""
        return self._state_var

    @property
    def algorithm(self) -> Any:
        return self._alg

    @property
    def key(self) -> Any:
        return self._state_var[-1]

    def _trackable_children(self, save_type: Any = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        return {"_state_var": self._state_var}

    def reset(self, state: Any) -> None:
        state = _as_state(state)
        state.shape.assert_is_compatible_with([_state_size(self._alg)])
        self._state_var.assign(state)

    def reset_from_seed(self, seed: Any) -> None:
        self.reset(create_rng_state(seed, self._alg))

    def reset_from_key_counter(self, key: Any, counter: Any) -> None:
        self.reset(_from_key_counter(key, counter, self._alg))

    def skip(self, delta: Any) -> Tensor:
        """Move on as if `delta` numbers were drawn, and return the state from before."""
        inputs = cast(self._alg, dtypes.int32), cast(delta, dtypes.uint64)
        return apply("RngReadAndSkip", self._state_var.handle, *inputs)

    def _draw(self, op_type: str, shape: Tensor, *others: Any, **attrs: Any) -> Tensor:
        state = cast(self.skip(reductions.reduce_prod(shape)), dtypes.uint64)
        return apply(op_type, shape, state[2:], state[:2], self._alg, *others, **attrs)

    def normal(
        self,
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """Draw from a normal distribution."""
        draw = functools.partial(self._draw, "StatelessRandomNormalV2")
        return distributions.scaled_normal(
            draw, shape, mean, stddev, dtype, name, "stateful_normal"
        )

    def truncated_normal(
        self,
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """Draw from the part of a normal distribution that is within two standard deviations."""
        draw = functools.partial(self._draw, "StatelessTruncatedNormalV2")
        return distributions.scaled_normal(
            draw, shape, mean, stddev, dtype, name, "truncated_normal"
        )

    def uniform(
        self,
        shape: Any,
        minval: Any = 0,
        maxval: Any = None,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        """Draw from [minval, maxval). Integers take their whole range if both bounds are None."""
        with name_scope_v1(name, "stateful_uniform", [shape, minval, maxval]) as scope:
            shape, dtype = shape_tensor(shape), dtypes.as_dtype(dtype)
            return stateless.scaled_uniform(self._draw, shape, minval, maxval, dtype, scope)

    def uniform_full_int(
        self, shape: Any, dtype: Any = dtypes.uint64, name: str | None = None
    ) -> Tensor:
        """Draw from the whole range of an integer dtype."""
        with name_scope_v1(name, "stateful_uniform_full_int", [shape]) as scope:
            op_type = "StatelessRandomUniformFullIntV2"
            return self._draw(op_type, shape_tensor(shape), dtype=dtype, name=scope)

    def binomial(
        self,
        shape: Any,
        counts: Any,
        probs: Any,
        dtype: Any = dtypes.int32,
        name: str | None = None,
    ) -> Tensor:
        """Draw from binomial distributions. `shape` ends with that of the parameters."""
        with name_scope_v1(name, "binomial", [shape, counts, probs]) as scope:
            parameters = convert_to_tensor(counts), convert_to_tensor(probs)
            inputs = self._state_var.handle, self._alg, shape_tensor(shape), *parameters
            return apply("StatefulRandomBinomial", *inputs, dtype=dtype, name=scope)

    def make_seeds(self, count: Any = 1) -> Tensor:
        """Make seeds for the stateless functions, as the columns of a matrix."""
        keys = self.uniform_full_int([count], dtypes.int64)
        return joining.stack([keys, apply("ZerosLike", keys)])

    def split(self, count: int = 1) -> list[Generator]:
        """Make independent generators."""
        keys = joining.unstack(self.uniform_full_int([count], dtypes.int64), count)
        return [Generator.from_key_counter(key, [0, 0], self._alg) for key in keys]


def get_global_generator() -> Generator:
    """Return the process's generator, which is at first one with a random state."""
    global _global
    if _global is None:
        in_function = context.graph is not None and context.graph.building_function
        with eagerly() if in_function else contextlib.nullcontext():
            _global = Generator.from_non_deterministic_state()
    return _global


def set_global_generator(generator: Generator) -> None:
    """Replace the process's generator. A function that is already traced keeps the old one."""
    global _global
    _global = generator
