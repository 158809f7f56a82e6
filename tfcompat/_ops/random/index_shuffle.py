"""A permutation that is never stored: Simon's block cipher, repeated until it lands in range."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import batched
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_LEAST_BITS = 16


def _encrypt(values: Array, seed: tuple[int, ...], bits: int, rounds: int) -> Array:
    width = bits // 2
    mask = 2**width - 1

    def turned(word: Any, left: int) -> Any:
        return (word << left | word >> width - left) & mask

    keys = [word & mask for word in seed]
    for step in range(rounds - 3):
        mixed = turned(keys[-1], width - 3) ^ turned(keys[-1], width - 4)
        bit = (0x7369F885192C0EF5 & mask) >> step & 1
        keys.append(0xFFFFFFFC & mask ^ bit ^ keys[-3] ^ mixed)
    left, right = values >> width & mask, values & mask
    for key in keys:
        left, right = right, left ^ turned(right, 1) & turned(right, 8) ^ turned(right, 2) ^ key
    return np.asarray(left << width | right)


@functools.lru_cache(maxsize=16)
def _table(seed: tuple[int, ...], most: int, rounds: int) -> Array:
    """For the smallest block, where a walk to a result in range may take thousands of steps."""
    table = _encrypt(np.arange(2**_LEAST_BITS, dtype=np.int32), seed, _LEAST_BITS, rounds)
    while (table[: most + 1] > most).any():  # Each turn doubles the steps taken.
        table = np.where(table > most, table[table], table)
    return table[: most + 1].copy()


def _permute(indices: Array, seed: tuple[int, ...], most: int, rounds: int) -> Array:
    bits = math.ceil(math.log2(max(most, 1)))
    if bits <= _LEAST_BITS:
        return np.asarray(_table(seed, most, rounds)[indices.astype(np.intp) % 2**_LEAST_BITS])
    indices, outside = indices.astype(np.uint64), np.arange(len(indices))
    while len(outside):
        indices[outside] = _encrypt(indices[outside], seed, bits + bits % 2, rounds)
        outside = outside[indices[outside] > np.uint64(most)]
    return indices


def _shape(index: Tensor, seed: Tensor, max_index: Tensor) -> Any:
    shapes = [
        index.shape.with_rank_at_most(1),
        seed.shape.with_rank_at_most(2)[:-1],
        max_index.shape.with_rank_at_most(1),
    ]
    vectors = [shape for shape in shapes if shape.rank]
    if vectors:
        return functools.reduce(lambda one, other: one.merge_with(other), vectors)
    return [] if all(shape.rank == 0 for shape in shapes) else None


def _batch(call: Call, index: Any, *others: Any) -> Outputs:
    shared = batched.shared_by(index, others)
    if shared is None or shared[0].ndim != 1 or shared[1].ndim or index.ndim != 1:
        return None
    return call.run(index, *shared)


@op("RandomIndexShuffle", shape=_shape, batch=_batch)
def _index_shuffle(index: Array, seed: Array, max_index: Array, *, rounds: int) -> Array:
    if not 4 <= rounds <= 1000 or rounds % 2:
        raise ValueError(f"rounds must be an even integer between 4 and 1000, but got {rounds}")
    lengths = {index.shape, seed.shape[:-1], max_index.shape} - {()}
    if seed.shape[-1:] != (3,) or len(lengths) > 1 or any(len(each) > 1 for each in lengths):
        raise ValueError(
            "Expected scalars or vectors of one length, with three seeds for each, but got the "
            f"shapes {[*index.shape]}, {[*seed.shape]} and {[*max_index.shape]}"
        )
    if (index < 0).any() or (index > max_index).any():
        raise ValueError(f"max_index must be >= index >= 0, but they are {max_index} and {index}")
    shape = lengths.pop() if lengths else ()
    indices = np.broadcast_to(index, shape).ravel()
    if seed.ndim == 1 and not max_index.ndim:
        found = _permute(indices, tuple(seed.tolist()), max_index.item(), rounds)
    else:
        seeds, bounds = np.broadcast_to(seed, (*shape, 3)), np.broadcast_to(max_index, shape)
        rows = zip(indices[:, None], seeds.tolist(), bounds.tolist(), strict=True)
        found = np.array([_permute(one, tuple(key), most, rounds) for one, key, most in rows])
    return found.astype(index.dtype).reshape(shape)
