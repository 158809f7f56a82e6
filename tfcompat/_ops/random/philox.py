"""Streams of random bits, and the numbers that TensorFlow makes of them.

Philox turns a 128-bit counter and a 64-bit key into a block of four 32-bit words. A stream is a
key and a first counter. `Streams` holds many, so that all of a batch's elements draw at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

Streams: TypeAlias = Array
"""A uint64 matrix, with a row for each stream: the counter's low and high half, and the key."""

_HALF = 2**64
_SCRAMBLING_KEY = 0x02461E293EC8F720


def stream(key: int, counter: int) -> Streams:
    return np.array([[counter % _HALF, counter // _HALF % _HALF, key % _HALF]], np.uint64)


def seeded(seed: int, seed2: int) -> Streams:
    """The stream of a stateful op or a dataset that has these seeds."""
    return stream(seed, seed2 % _HALF * _HALF)


def scrambled(seeds: Array) -> Streams:
    """The streams of stateless ops, from a matrix with two integers for each."""
    streams = np.empty((len(seeds), 3), np.uint64)
    streams[:, :2], streams[:, 2] = seeds, _SCRAMBLING_KEY
    mixed = words(streams, 4).view(np.uint64)
    streams[:, 0], streams[:, 1], streams[:, 2] = 0, mixed[:, 1], mixed[:, 0]
    return streams


def skipped(streams: Streams, blocks: Array) -> Streams:
    """The streams, each so many blocks further on. One stream serves any number of `blocks`."""
    low = streams[:, 0] + blocks.astype(np.uint64, copy=False)
    moved = np.empty((len(low), 3), np.uint64)
    moved[:, 0], moved[:, 1] = low, streams[:, 1] + (low < streams[:, 0])
    moved[:, 2] = streams[:, 2]
    return moved


def words(streams: Streams, count: int) -> Array:
    """The first `count` words of each stream, as a new uint32 matrix."""
    drawn: Array = kernels().philox(streams, -(-count // 4))
    return drawn[:, :count]


def each_word(streams: Streams) -> Iterator[int]:
    """The words of one stream, without end."""
    blocks = 4
    while True:
        yield from words(streams, 4 * blocks)[0].tolist()
        streams = skipped(streams, np.array([blocks]))
        blocks = min(4 * blocks, 1024)


def words_for(dtype: np.dtype[Any]) -> int:
    """How many words one number takes."""
    return 2 if dtype.itemsize == 8 else 1


def to_uniform(drawn: Array, dtype: np.dtype[Any]) -> Array:
    """Floats in [0, 1), whose mantissas are the low bits of the words along the last axis."""
    if dtype.itemsize == 8:
        return np.asarray(((drawn[..., ::2] & 0xFFFFF) * 2.0**32 + drawn[..., 1::2]) * 2.0**-52)
    bits = 23 if dtype.itemsize == 4 else 10 if dtype == np.float16 else 7
    mantissas = drawn & np.uint32(2**bits - 1)
    if bits < 23:
        mantissas <<= np.uint32(23 - bits)
    mantissas |= np.float32(1).view(np.uint32)
    floats: Array = mantissas.view(np.float32)
    floats -= np.float32(1)
    return floats.astype(dtype, copy=False)


def to_normal(drawn: Array, dtype: np.dtype[Any]) -> Array:
    """Box and Muller's transform of whole blocks: float64 for that `dtype`, or else float32."""
    real = np.dtype(np.float64 if dtype.itemsize == 8 else np.float32)
    pairs = to_uniform(drawn, real)
    radius = np.sqrt(real.type(-2) * np.log(np.maximum(pairs[..., ::2], real.type(1e-7))))
    angle = (pairs[..., 1::2].astype(np.float64) * (2 * np.pi)).astype(real, copy=False)
    pairs[..., ::2], pairs[..., 1::2] = np.sin(angle) * radius, np.cos(angle) * radius
    return pairs
