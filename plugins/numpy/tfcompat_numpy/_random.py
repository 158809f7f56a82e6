"""Philox 4x32 with ten rounds, the counter-based generator of Salmon et al. (SC 2011)."""

from __future__ import annotations

import numpy as np

from tfcompat.plugin import Array

_PIECE = 8192  # The blocks that are made at a time, so that the rounds stay in the cache.
_FEW = 12  # Up to this many blocks, Python's integers are faster than arrays.


def _rounds(low: Array, high: Array, key: Array) -> tuple[Array, ...]:
    """The four words of each block. It takes integers, or arrays of uint64."""
    mask = 0xFFFFFFFF
    a, b, c, d, key0, key1 = low & mask, low >> 32, high & mask, high >> 32, key & mask, key >> 32
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = second >> 32 ^ b ^ key0, second & mask, first >> 32 ^ d ^ key1, first & mask
        key0, key1 = key0 + 0x9E3779B9 & mask, key1 + 0xBB67AE85 & mask
    return a, b, c, d


def philox(streams: Array, count: int) -> Array:
    words = np.empty((len(streams) * count, 4), np.uint32)
    if 0 < len(words) <= _FEW:
        words[:] = [
            _rounds((low + step) % 2**64, (high + (low + step >> 64)) % 2**64, key)
            for low, high, key in streams.tolist()
            for step in range(count)
        ]
    else:
        for start in range(0, len(words), _PIECE):
            rows, steps = np.divmod(np.arange(start, min(start + _PIECE, len(words))), count)
            first, high, key = streams[rows].T
            low = first + steps.astype(np.uint64)
            words[start : start + _PIECE].T[:] = _rounds(low, high + (low < first), key)
    return words.reshape(len(streams), 4 * count)


def permute(words: Array) -> Array:
    order = list(range(len(words) + 1))
    for here, step in enumerate((words % np.arange(len(order), 1, -1)).tolist()):
        order[here], order[here + step] = order[here + step], order[here]
    return np.array(order, np.int64)
