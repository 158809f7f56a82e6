"""The random ops: each is a sampler, and a way to come by its streams.

A stateful op reserves them from its node's stream, and a generator's from a variable. A stateless
op is given a seed, or a key and a counter. All draw for a whole batch at once.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.inference import value_as_shape
from tfcompat._graph.registry import Cell, op
from tfcompat._ops import rules
from tfcompat._ops.random import distributions, philox, rejection, seeds
from tfcompat._ops.random.distributions import Source
from tfcompat._ops.random.philox import Streams
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Sampler = Callable[..., Array]
PHILOX, THREEFRY, AUTO_SELECT = 1, 2, 3

_moving = threading.Lock()


def _given(shape: Tensor, *others: Tensor) -> Any:
    shape.shape.assert_has_rank(1)
    return value_as_shape(shape)


def _given_with_bounds(shape: Tensor, *others: Tensor) -> Any:
    for bound in others[-2:]:
        bound.shape.assert_has_rank(0)
    return _given(shape)


def _given_first(shape: Tensor, parameter: Tensor) -> Any:
    return _given(shape).concatenate(parameter.shape)


def _samples(logits: Tensor, num_samples: Tensor, *seed: Tensor) -> Any:
    num_samples.shape.assert_has_rank(0)
    return [logits.shape.with_rank(2)[0], value_as_shape(num_samples).with_rank(1)[0]]


def _at_once(call: Call, sampler: Sampler, source: Source, inputs: Sequence[Any]) -> Outputs:
    """A batch's draws, if its elements differ only in their streams, or in integer bounds."""
    dtype = call.signature.outputs[0].dtypes(call.attrs)[0]._numpy
    if all(type(each) is Same for each in inputs):
        return [sampler(source, dtype, *[each.array for each in inputs])]
    if sampler is distributions.integers and type(inputs[0]) is Same:
        bounds = [each.array[None] if type(each) is Same else each for each in inputs[1:]]
        if all(type(bound) is np.ndarray and bound.ndim == 1 for bound in bounds):
            return [distributions.integers_between(source, dtype, inputs[0].array, *bounds)]
    return None


def _checked(rule: Callable[..., Outputs]) -> Callable[..., Outputs]:
    """Leave bad input, which is found before anything is drawn, for the kernel to report."""

    def batch(call: Call, *inputs: Any) -> Outputs:
        try:
            return rule(call, *inputs)
        except ValueError:
            return None

    return batch


def node_source(kind: Any, cell: Cell, node: Any, seed: int, seed2: int) -> Source:
    """A stateful kernel's source. Eager calls of one `kind` share a stream."""
    return seeds.Source(cell, seed, seed2, eager=kind if node is None else None)


def _stateful(op_type: str, sampler: Sampler, shape: Any, typed_by: str = "dtype") -> None:
    """`typed_by` names the attr, or else the last input, that gives the result's dtype."""

    def draw(inputs: Sequence[Array], dtype: Any, *state: Any) -> Array:
        kind = op_type, dtype, *[each.dtype for each in inputs]
        return sampler(node_source(kind, *state), dtype, *inputs)[0, ...]

    def by_dtype(*inputs: Array, dtype: DType, cell: Cell, node: Any, seed: int, seed2: int) -> Any:
        return draw(inputs, dtype._numpy, cell, node, seed, seed2)

    def by_output_dtype(
        *inputs: Array, output_dtype: DType, cell: Cell, node: Any, seed: int, seed2: int
    ) -> Array:
        return draw(inputs, output_dtype._numpy, cell, node, seed, seed2)

    def by_last_input(*inputs: Array, cell: Cell, node: Any, seed: int, seed2: int) -> Array:
        return draw(inputs, inputs[-1].dtype, cell, node, seed, seed2)

    def batch(call: Call, *inputs: Any) -> Outputs:
        attrs = call.attrs
        source = seeds.Source(attrs["cell"], attrs["seed"], attrs["seed2"], call.length)
        return _at_once(call, sampler, source, inputs)

    kernels: dict[Any, Any] = {"dtype": by_dtype, "output_dtype": by_output_dtype}
    op(op_type, shape=shape, batch=_checked(batch))(kernels.get(typed_by, by_last_input))


_stateful("RandomUniform", distributions.uniform, _given)
_stateful("RandomUniformInt", distributions.integers, _given_with_bounds, "maxval")
_stateful("RandomStandardNormal", distributions.normal, _given)
_stateful("TruncatedNormal", distributions.truncated_normal, _given)
_stateful("RandomShuffle", distributions.shuffled, rules.same, "value")
_stateful("Multinomial", distributions.categorical, _samples, "output_dtype")
_stateful("RandomGamma", rejection.gamma, _given_first, "alpha")
_stateful("RandomPoissonV2", rejection.poisson, _given_first)


def from_seeds(seed: Array) -> Streams:
    """A stream for each row of seeds."""
    if seed.shape[1:] != (2,):
        raise ValueError(f"seed must have shape [2], not {[*seed.shape[1:]]}")
    return philox.scrambled(seed)


def _check_algorithm(alg: Array) -> None:
    if alg.ndim != 1:
        raise ValueError(f"algorithm must be of shape [], not {[*alg.shape[1:]]}")
    for number in set(alg.tolist()) - {PHILOX, AUTO_SELECT}:
        if number != THREEFRY:
            raise ValueError(f"Unsupported algorithm id: {number}")
        raise errors.UnimplementedError(
            None, None, "The ThreeFry algorithm is only supported under XLA. Use alg='philox'."
        )


def _from_keys(key: Array, counter: Array, alg: Array) -> Streams:
    _check_algorithm(alg)
    if key.shape[1:] != (1,) or counter.ndim != 2 or counter.shape[1] < 2:
        raise ValueError(
            "key must have shape [1] and counter at least 2 elements, but the shapes are "
            f"{[*key.shape[1:]]} and {[*counter.shape[1:]]}"
        )
    return np.concatenate([counter[:, :2], key], 1)


def _stateless(
    op_type: str, sampler: Sampler, shape: Any, where: slice, typed_by: str = "dtype"
) -> None:
    """`where` has the inputs that give the stream: a seed, or a key, a counter and an algorithm."""
    to_streams: Any = from_seeds if where.stop - where.start == 1 else _from_keys

    def checked_shape(*inputs: Tensor) -> Any:
        inputs[where.start].shape.assert_is_compatible_with([2 if to_streams is from_seeds else 1])
        return shape(*inputs)

    def draw(inputs: Sequence[Array], dtype: Any) -> Array:
        streams = to_streams(*[each[None] for each in inputs[where]])
        others = *inputs[: where.start], *inputs[where.stop :]
        return sampler(lambda blocks: streams, dtype, *others)[0, ...]

    def by_dtype(*inputs: Array, dtype: DType) -> Array:
        return draw(inputs, dtype._numpy)

    def by_output_dtype(*inputs: Array, output_dtype: DType) -> Array:
        return draw(inputs, output_dtype._numpy)

    def batch(call: Call, *inputs: Any) -> Outputs:
        if any(isinstance(each, list) for each in inputs[where]):
            return None
        columns = [
            np.broadcast_to(each.array, (call.length, *each.array.shape))
            if type(each) is Same
            else each
            for each in inputs[where]
        ]
        others = *inputs[: where.start], *inputs[where.stop :]
        return _at_once(call, sampler, lambda blocks: to_streams(*columns), others)

    kernels: dict[str, Any] = {"dtype": by_dtype, "output_dtype": by_output_dtype}
    kernel = kernels.get(typed_by, lambda *inputs: draw(inputs, inputs[0].dtype))
    op(op_type, shape=checked_shape, batch=_checked(batch))(kernel)


_SEED, _KEY = slice(1, 2), slice(1, 4)
for _name, _sampler, _shape in [
    ("StatelessRandomUniform", distributions.uniform, _given),
    ("StatelessRandomUniformInt", distributions.integers, _given_with_bounds),
    ("StatelessRandomUniformFullInt", distributions.full_integers, _given),
    ("StatelessRandomNormal", distributions.normal, _given),
    ("StatelessTruncatedNormal", distributions.truncated_normal, _given),
]:
    _stateless(_name, _sampler, _shape, _SEED)  # type: ignore[arg-type]
    _stateless(f"{_name}V2", _sampler, _shape, _KEY)  # type: ignore[arg-type]
_stateless("StatelessShuffle", distributions.shuffled, rules.same, _KEY, "value")
_stateless("StatelessMultinomial", distributions.categorical, _samples, slice(2, 3), "output_dtype")
_stateless("StatelessRandomGammaV2", rejection.whole_gamma, _given, _SEED)
_stateless("StatelessRandomGammaV3", rejection.whole_gamma, _given, _KEY)
_stateless("StatelessRandomPoisson", rejection.whole_poisson, _given, _SEED)
_stateless("StatelessParameterizedTruncatedNormal", rejection.cut_normal, _given, _SEED)
_stateless("StatelessRandomBinomial", rejection.binomial, _given, _SEED)


def _key_counter_shapes(seed: Tensor) -> Any:
    seed.shape.assert_is_compatible_with([2])
    return [1], [2]


@_checked
def _key_counter_batch(call: Call, seed: Any) -> Outputs:
    if isinstance(seed, list):
        return None
    streams = from_seeds(seed)
    return [streams[:, 2:], streams[:, :2]]


@op("StatelessRandomGetKeyCounter", shape=_key_counter_shapes, batch=_key_counter_batch)
def _key_counter(seed: Array) -> tuple[Array, Array]:
    (stream,) = from_seeds(seed[None])
    return stream[2:], stream[:2]


@op("StatelessRandomGetKeyCounterAlg", shape=lambda seed: (*_key_counter_shapes(seed), []))
def _key_counter_algorithm(seed: Array) -> tuple[Array, Array, Array]:
    return *_key_counter(seed), _algorithm()


@op("StatelessRandomGetAlg", shape=rules.scalar)
def _algorithm() -> Array:
    return np.array(PHILOX, np.int32)


def _reserve(resource: Array, alg: Array, blocks: int) -> Streams:
    """Move a generator's variable on by so many blocks, and return its stream from before."""
    _check_algorithm(alg[None])
    variable = resource.item()
    with _moving:
        state: Array = variable.read()
        if state.dtype != np.int64 or state.ndim != 1 or len(state) < 3:
            raise ValueError(f"The state of Philox is three int64s, not {state!r}")
        before = state[None, :3].astype(np.uint64)
        after = philox.skipped(before, np.array([blocks % 2**64], np.uint64))
        variable.value = np.concatenate([after[0].view(np.int64), state[3:]])
    return before


@op("RngReadAndSkip", shape=lambda *inputs: [3], effects=True)
@op("RngSkip", effects=True)
def _read_and_skip(resource: Array, alg: Array, delta: Array) -> Any:
    blocks = rules.one(delta, "delta") * distributions.RESERVED
    return _reserve(resource, alg, blocks)[0].view(np.int64)


@op("StatefulRandomBinomial", shape=lambda _, alg, *inputs: _given(*inputs), effects=True)
def _binomial(resource: Array, algorithm: Array, *inputs: Array, dtype: DType) -> Array:
    def source(blocks: int) -> Streams:
        return _reserve(resource, algorithm, blocks)

    return rejection.binomial(source, dtype._numpy, *inputs)[0, ...]
