"""Hash buckets and fingerprints."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

MURMUR_KEY = (0xDECAFCAFFE, 0)
"""The seed of TensorFlow's `Hash64`."""


def hashed(strings: Array, method: str = "farm", key: Sequence[int] = (0, 0)) -> Array:
    """The uint64 hash of each string."""
    if len(key) != 2:
        raise ValueError(f"The key must have 2 elements, not {len(key)}")
    words = key[0] % 2**64, key[1] % 2**64
    hashes: Array = kernels().hash_strings(strings.ravel().tolist(), method, words)
    return hashes.reshape(strings.shape)


def chained(first: Array, second: Array) -> Array:
    """One fingerprint for each pair of uint64 fingerprints: TensorFlow's `FingerprintCat64`."""
    factor, shift = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)
    spread = second * factor
    mixed = (first ^ factor ^ (spread ^ spread >> shift) * factor) * factor
    mixed = (mixed ^ mixed >> shift) * factor
    result: Array = mixed ^ mixed >> shift
    return result


def _buckets(hashes: Array, count: int) -> Array:
    if count < 1:
        raise ValueError(f"num_buckets must be at least 1, not {count}")
    divisor = np.uint64(count)  # NumPy divides by a scalar far quicker than it takes remainders.
    return np.asarray(hashes - hashes // divisor * divisor).view(np.int64)


@op("StringToHashBucketFast", shape=rules.same, batch=batched.elementwise)
def _fast(input: Array, *, num_buckets: int) -> Array:
    return _buckets(hashed(input), num_buckets)


@op("StringToHashBucketStrong", shape=rules.same, batch=batched.elementwise)
def _strong(input: Array, *, num_buckets: int, key: list[int]) -> Array:
    return _buckets(hashed(input, "sip", key), num_buckets)


@op("StringToHashBucket", shape=rules.same, batch=batched.elementwise)
def _old(input: Array, *, num_buckets: int) -> Array:
    return _buckets(hashed(input, "murmur", MURMUR_KEY), num_buckets)


def _fingerprint_shape(data: Tensor, method: Tensor) -> Any:
    method.shape.assert_has_rank(0)
    return [data.shape.with_rank_at_least(1)[0], 8]


@op("Fingerprint", shape=_fingerprint_shape)
def _fingerprint(data: Array, method: Array) -> Array:
    if (name := rules.one(method, "method")) != b"farmhash64":
        raise ValueError(f"Unsupported method {name!r}; the only one is farmhash64")
    if not data.ndim:
        raise ValueError("`data` should have at least one dimension")
    limits._check_fill("Fingerprinting", [len(data), 8], data.nbytes, 1)
    table = data.reshape(len(data), math.prod(data.shape[1:]))
    if data.dtype == object:
        table = hashed(table)
    if data.dtype != object or table.shape[1] != 1:
        table = hashed(np.fromiter(map(np.ndarray.tobytes, table), object, len(table)))
    return table.view(np.uint8).reshape(len(data), 8)
