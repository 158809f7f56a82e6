"""Samplers that draw until they accept: gamma, Poisson, binomial and cut normal.

`distributions` says what a sampler is.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._ops.random import philox
from tfcompat._ops.random.distributions import RESERVED, Source, Type, sizes
from tfcompat._ops.random.philox import Streams
from tfcompat.plugin import Array

_DOUBLE = np.dtype(np.float64)
_PIECE = 1 << 16
_MOST_ROUNDS = 1000


class _Lanes:
    """A stream for each number that is sought. A block gives two floats, used last first."""

    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self._used = np.zeros(len(streams), np.uint64)
        self._spare = np.full((2, len(streams)), np.nan)

    def draw(self, lanes: Array, normal: bool = False) -> Array:
        spare = self._spare[int(normal)]
        drawn: Array = spare[lanes]
        is_empty = np.isnan(drawn)
        empty = lanes[is_empty]
        words = philox.words(philox.skipped(self._streams[empty], self._used[empty]), 4)
        self._used[empty] += np.uint64(1)
        spare[lanes] = np.nan
        convert = philox.to_normal if normal else philox.to_uniform
        spare[empty], drawn[is_empty] = convert(words, _DOUBLE).T
        return drawn


def _until_accepted(attempt: Callable[[Array], Array], wanted: Array) -> None:
    """Call `attempt` with the lanes that are still open. It returns which of them it settled."""
    lanes = np.flatnonzero(wanted)
    for _ in range(_MOST_ROUNDS):
        if not len(lanes):
            return
        lanes = lanes[~attempt(lanes)]
    raise ValueError("The parameters give no sample that fits the dtype")


def _sample(
    streams: Streams, dtype: Type, dims: list[int], method: Callable[..., Array], *parameters: Array
) -> Array:
    """Run `method(streams, places, *parameters)` with a lane for each number of the result.

    The parameters have the result's last axes. Places are counted with those axes first.
    """
    kinds, count = parameters[0].size, math.prod(dims)
    flat = [parameter.ravel() for parameter in parameters]
    drawn = np.empty(len(streams) * count, dtype)
    for start in range(0, len(drawn), _PIECE):
        rows, at = np.divmod(np.arange(start, min(start + _PIECE, len(drawn))), count)
        sample, kind = np.divmod(at, kinds)
        places = kind * (count // kinds) + sample
        drawn[start : start + _PIECE] = method(streams[rows], places, *(p[kind] for p in flat))
    return drawn.reshape(len(streams), *dims)


def _ending_with(shape: Array, dtype: Type, parameter: Array) -> list[int]:
    dims = sizes(shape, dtype)
    if tuple(dims[max(len(dims) - parameter.ndim, 0) :]) != parameter.shape:
        raise ValueError(
            f"Shape passed in must end with broadcasted shape: {dims}, {[*parameter.shape]}"
        )
    return dims


def _gamma(streams: Streams, places: Array, alpha: Array) -> Array:
    """Marsaglia and Tsang's method."""
    source, alpha = _Lanes(philox.skipped(streams, places * RESERVED)), alpha.astype(_DOUBLE)
    found = np.where(alpha == np.inf, np.inf, np.nan)
    ones = np.flatnonzero(alpha == 1)
    found[ones] = -np.log1p(-source.draw(ones))
    shifted = alpha + np.where(alpha < 1, 2 / 3, -1 / 3)

    def attempt(lanes: Array) -> Array:
        x = source.draw(lanes, normal=True)
        v = 1 + 1 / 3 / np.sqrt(shifted[lanes]) * x
        done: Array = v > 0
        lanes, x, v = lanes[done], x[done], v[done] ** 3
        u, d = source.draw(lanes), shifted[lanes]
        found[lanes] = d * v
        done[done.copy()] = (u < 1 - 0.0331 * x**4) | (
            np.log(u) < x * x / 2 + d * (1 - v + np.log(v))
        )
        return done

    _until_accepted(attempt, (alpha != 1) & (shifted > 0) & (alpha < np.inf))
    small = np.flatnonzero(alpha < 1)
    found[small] *= source.draw(small) ** (1 / alpha[small])
    return found


def whole_gamma(source: Source, dtype: Type, shape: Array, alpha: Array) -> Array:
    """`shape` includes that of `alpha`."""
    dims = _ending_with(shape, dtype, alpha)
    return _sample(source(math.prod(dims) * RESERVED), dtype, dims, _gamma, alpha)


def gamma(source: Source, dtype: Type, shape: Array, alpha: Array) -> Array:
    return whole_gamma(source, dtype, np.array(sizes(shape, dtype, *alpha.shape), int), alpha)


def _log_factorial(k: Array) -> Array:
    return np.array([math.lgamma(each + 1) if each >= 0 else np.nan for each in k.tolist()])


def _poisson(streams: Streams, places: Array, rate: Array, most: float) -> Array:
    """Knuth's product of uniform numbers for small rates, and Hörmann's PTRS for the others."""
    source, rate = _Lanes(philox.skipped(streams, places * RESERVED)), rate.astype(_DOUBLE)
    found, product = np.where(rate < 10, -1, rate), np.ones(len(rate))

    def multiply(lanes: Array) -> Array:
        product[lanes] *= source.draw(lanes)
        found[lanes] += 1
        return np.asarray(product[lanes] <= np.exp(-rate[lanes]))

    def transform(lanes: Array) -> Array:
        mean, u, v = rate[lanes], source.draw(lanes) - 0.5, source.draw(lanes)
        b, margin = 0.931 + 2.53 * np.sqrt(mean), 0.5 - abs(u)
        a = -0.059 + 0.02483 * b
        found[lanes] = k = np.floor((2 * a / margin + b) * u + mean + 0.43)
        done: Array = (margin >= 0.07) & (v <= 0.9277 - 3.6224 / (b - 2))
        close = ~done & (k >= 0) & np.isfinite(k) & ((margin >= 0.013) | (v <= margin))
        height = np.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b))
        done[close] = height[close] <= (k * np.log(mean) - mean)[close] - _log_factorial(k[close])
        return np.asarray(done & (k <= most))

    _until_accepted(multiply, rate < 10)
    _until_accepted(transform, (rate >= 10) & (rate < np.inf))
    return found


def whole_poisson(source: Source, dtype: Type, shape: Array, rate: Array) -> Array:
    """`shape` includes that of `rate`."""
    dims = _ending_with(shape, dtype, rate)
    most = float(np.finfo(dtype).max if dtype.kind == "f" else np.iinfo(dtype).max)
    streams = source(math.prod(dims) * RESERVED)
    drawn = _sample(streams, dtype, dims, lambda *lanes: _poisson(*lanes, most=most), rate)  # type: ignore[misc]
    if dtype.kind == "i":
        drawn[..., rate == np.inf] = np.iinfo(dtype).max
    return drawn


def poisson(source: Source, dtype: Type, shape: Array, rate: Array) -> Array:
    return whole_poisson(source, dtype, np.array(sizes(shape, dtype, *rate.shape), int), rate)


def _stirling_tail(k: Array) -> Array:
    """What Stirling's formula for log(k!) leaves out."""
    n = k + 1
    tail: Array = (1 / 12 - (1 / 360 - 1 / 1260 / (n * n)) / (n * n)) / n
    small = (k >= 0) & (k <= 9)
    n = np.floor(n[small])
    tail[small] = _log_factorial(n - 1) - (n - 0.5) * np.log(n) + n - math.log(2 * math.pi) / 2
    return tail


def _binomial(streams: Streams, places: Array, counts: Array, probs: Array) -> Array:
    """Sums of geometric numbers for small means, and Hörmann's BTRS for the others."""
    is_likely = probs > 0.5
    rarer = np.where(is_likely, 1 - probs, probs)
    is_large, is_open = counts * rarer >= 10, (counts > 0) & (rarer > 0) & (counts < np.inf)
    source = _Lanes(philox.skipped(streams, places * np.where(is_large, RESERVED, 42)))
    counts, rarer = counts.astype(_DOUBLE), rarer.astype(_DOUBLE)
    found, trials = np.where(np.isnan(rarer), np.nan, 0), np.zeros(len(counts))

    def add(lanes: Array) -> Array:
        trials[lanes] += np.ceil(np.log(source.draw(lanes)) / np.log1p(-rarer[lanes]))
        done: Array = trials[lanes] > counts[lanes]
        found[lanes] += ~done
        return done

    def transform(lanes: Array) -> Array:
        n, p, u, v = counts[lanes], rarer[lanes], source.draw(lanes) - 0.5, source.draw(lanes)
        deviation, margin = np.sqrt(n * p * (1 - p)), 0.5 - abs(u)
        b, odds, mode = 1.15 + 2.53 * deviation, p / (1 - p), np.floor((n + 1) * p)
        a = -0.0873 + 0.0248 * b + 0.01 * p
        found[lanes] = k = np.floor((2 * a / margin + b) * u + (n * p + 0.5))
        height = np.log(v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b))
        bound = (
            (mode + 0.5) * np.log((mode + 1) / (odds * (n - mode + 1)))
            + (n + 1) * np.log((n - mode + 1) / (n - k + 1))
            + (k + 0.5) * np.log(odds * (n - k + 1) / (k + 1))
            + (_stirling_tail(mode) + _stirling_tail(n - mode))
            - (_stirling_tail(k) + _stirling_tail(n - k))
        )
        inside = (margin >= 0.07) & (v <= 0.92 - 4.2 / b)
        return np.asarray(inside | ((k >= 0) & (k <= n) & (height <= bound)))

    _until_accepted(add, is_open & ~is_large)
    _until_accepted(transform, is_open & is_large)
    return np.where(counts <= 0, 0, np.where(is_likely, counts - found, found))


def binomial(source: Source, dtype: Type, shape: Array, counts: Array, probs: Array) -> Array:
    counts, probs = np.broadcast_arrays(counts, probs)
    dims = _ending_with(shape, dtype, counts)
    streams = source(50 * (math.prod(dims) + 3 * counts.size) * RESERVED)
    return _sample(streams, dtype, dims, _binomial, counts, probs)


def _proposals(words: Array, low: Any, high: Any) -> tuple[Array, Array]:
    """Robert's method: for each round, standard normal numbers, and which of them are accepted."""
    one, each = low.dtype.type(1), 4 // philox.words_for(low.dtype)
    if (low < -1.3 and high >= 0) or (high > 1.3 and low <= 0):
        z = philox.to_normal(words, low.dtype).astype(low.dtype).reshape(-1, each)
        return z, (z >= low) & (z <= high)
    units, root = philox.to_uniform(words, low.dtype), np.sqrt(low * low + 4 * one)
    if high - low < 2 * np.exp(one / 2 + low * (low - root) / 4) / (low + root):
        places, heights = units.reshape(-1, 2, each).swapaxes(0, 1)
        z = places * (high - low) + low
        return z, heights <= np.exp((max(low, 0 * one) ** 2 - z * z) / 2)
    rate, pairs = (low + root) / 2, units.reshape(-1, each)
    z = -np.log(pairs[:, ::2]) / rate + low
    return z, (pairs[:, 1::2] <= np.exp(-((rate - z) ** 2) / 2)) & (z < high)


def cut_normal(source: Source, dtype: Type, shape: Array, *parameters: Array) -> Array:
    """The parameters are means, deviations and both bounds. One stream serves them in turn."""
    means, *others = np.broadcast_arrays(*parameters)
    dims = _ending_with(shape, dtype, means)
    streams, count = source(0), math.prod(dims) // max(means.size, 1)
    drawn = np.empty((len(streams), count, means.size), dtype)
    for stream, columns in zip(streams[:, None], drawn.swapaxes(1, 2), strict=True):
        flat = (each.flat for each in (means, *others))
        for column, mean, deviation, low, high in zip(columns, *flat, strict=True):
            if not (deviation > 0 and low < high and np.isfinite([low, high]).any()):
                raise ValueError(f"Invalid parameters: stddev {deviation}, from {low} to {high}")
            if low == -np.inf or high < mean:
                low, high, deviation = high, low, -deviation
            while len(column):
                blocks = 2 * min(len(column) + _MOST_ROUNDS // 8, _PIECE)
                bounds = (low - mean) / deviation, (high - mean) / deviation
                z, accepted = _proposals(philox.words(stream, 4 * blocks), *bounds)
                rounds, places = (at[: len(column)] for at in accepted.nonzero())
                if not len(rounds):
                    raise ValueError(f"No sample with the mean {mean} lies from {low} to {high}")
                column[: len(rounds)] = z[rounds, places] * deviation + mean
                column = column[len(rounds) :]
                stream = philox.skipped(stream, (rounds[-1:] + 1) * (blocks // len(z)))
    return drawn.reshape(len(streams), *dims)
