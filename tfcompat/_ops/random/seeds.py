"""Where a stateful random op's stream starts, and how far it has come.

An op has two seeds, which follow from its own and the global one. Each run reserves a range of its
stream's counters. A node keeps its place in `cell.value`, a tuple that is replaced at each run.
Eager calls keep theirs here: one for all calls of an op with the same seeds and dtypes.
"""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Hashable
from typing import Any

import numpy as np

from tfcompat._graph import workers
from tfcompat._graph.context import State, state
from tfcompat._graph.registry import Cell
from tfcompat._ops.random import philox
from tfcompat._ops.random.philox import Streams

_DEFAULT_SEED = 87654321
_MOST = 2**31 - 1
_MOST_PLACES = 1 << 16

Place = tuple[int, int, "bytes | None"]
"""A stream's key, its next counter and, if it is unseeded, the token of the process it is for."""


_lock = threading.Lock()
_op_seeds: Any = None
_last_op_seed: int | None = None
_seeded_in_worker = False
_counts: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
_eager_places: dict[Hashable, Place] = {}
_token = os.urandom(8)
_parents: set[bytes] = set()


def _forked() -> None:
    """A child does not repeat the unseeded numbers of its parent, or of its siblings."""
    global _lock, _token
    _parents.add(_token)
    _lock, _token = threading.Lock(), os.urandom(8)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)


def set_seed(seed: Any) -> None:
    """Make the random ops and shuffles that follow repeatable: in a graph, that graph's."""
    global _op_seeds, _seeded_in_worker
    if state.graph is not None:
        state.graph.seed = seed
        return
    import random

    State.seed = None if seed is None else int(seed)
    State.seedings += 1
    _op_seeds = random.Random(State.seed)
    _seeded_in_worker = workers.info() is not None
    _eager_places.clear()


def get_seed(op_seed: Any) -> tuple[Any, Any]:
    """Return the two seeds of an op that was given `op_seed`: (None, None) if it is unseeded."""
    global _last_op_seed
    graph = state.graph
    shared = State.seed if graph is None else graph.seed
    if shared is None:
        return (None, None) if op_seed is None else (_DEFAULT_SEED, op_seed % _MOST)
    if op_seed is None and graph is None:
        op_seed = _op_seeds.randint(0, _MOST)
        _last_op_seed = op_seed
    elif op_seed is None:
        op_seed = _counts.get(graph, 0)
        _counts[graph] = op_seed + 1
    first, second = shared % _MOST, op_seed % _MOST
    is_zero = isinstance(second, int | np.integer) and first == second == 0
    return (0, _MOST) if is_zero else (first, second)


def attrs(op_seed: Any) -> dict[str, Any]:
    """The seed attrs of an op that was given `op_seed`."""
    seed, seed2 = get_seed(op_seed)
    return {"seed": seed, "seed2": seed2}


def start(seed: int, seed2: int) -> Place:
    owner = None if seed or seed2 else _token
    if not (seed or seed2):
        seed, seed2 = divmod(int.from_bytes(os.urandom(16), "little"), 2**64)
    return seed % 2**64, seed2 % 2**64 << 64, owner


class Source:
    """The stream of one node, or with `eager` of all eager calls for which that is equal."""

    def __init__(
        self, cell: Cell, seed: int, seed2: int, rows: int = 1, eager: Hashable = None
    ) -> None:
        self._cell, self._seeds, self._rows, self._eager = cell, (seed, seed2), rows, eager

    def _salted(self) -> tuple[int, int]:
        """In a DataLoader's worker, an eager call keeps a seed that the user's code chose there."""
        inherited = self._seeds[1] == _last_op_seed and not _seeded_in_worker
        if self._eager and any(self._seeds) and not inherited:
            return self._seeds
        return workers.salted(*self._seeds)

    def __call__(self, blocks: int) -> Streams:
        """Reserve so many blocks for each row, and return where each row's begin."""
        kind = (self._eager, *self._seeds)
        with _lock:
            place = _eager_places.get(kind) if self._eager else self._cell.value
            if place is None or place[2] in _parents:
                place = start(*self._salted())
            key, counter, owner = place
            after = key, counter + blocks * self._rows, owner
            if not self._eager:
                self._cell.value = after
            # A seed that was drawn for one call all but never comes again, so not all are kept.
            elif self._seeds[1] != _last_op_seed or len(_eager_places) < _MOST_PLACES:
                _eager_places[kind] = after
        first = philox.stream(key, counter)
        return first if self._rows == 1 else philox.skipped(first, np.arange(self._rows) * blocks)
