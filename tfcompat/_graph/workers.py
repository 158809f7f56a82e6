"""How random numbers follow the seed of a PyTorch DataLoader, in its workers."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple


def info() -> Any:
    """What PyTorch says of the worker that this process is; None if it is none."""
    ask = getattr(sys.modules.get("torch.utils.data"), "get_worker_info", None)
    return ask and ask()


def mixed(*parts: int | str) -> int:
    """One number that depends on all of these, and is the same in every process."""
    import hashlib

    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


class Salt(NamedTuple):
    """What a worker adds to the seeds in one part of a pipeline."""

    base: int
    """The loader's seed. Its workers share it, and persistent ones keep it."""
    epoch: int
    """How many passes over this dataset came before, in this worker."""
    turn: int
    """The same, for all the datasets that have these steps: one may be built for each epoch."""
    worker: int
    """The worker's id and one; 0 where all workers must draw the same numbers."""
    place: int
    """Tells a pipeline's steps, and their passes, apart."""
    whole: bool
    """Whether the user's code may be splitting the elements by their position."""
    shared: bool = False
    """Whether processes outside this loader must draw the same numbers for a seed."""

    def of_unseeded(self) -> int:
        return mixed(self.place, self.turn, self.worker)

    def of_seeded(self) -> int:
        """The same for every step, so that two with one seed stay in step; 0 changes nothing."""
        if self.shared:
            return self.epoch and mixed(self.epoch)
        return mixed(self.base, self.epoch, self.worker)


current: ContextVar[tuple[Salt, Iterator[int]] | None] = ContextVar("tfcompat_salt", default=None)
"""The salt of the pipeline that is running, and a count of its ops that have no seed."""
_outside = itertools.count()


def salted(seed: int, seed2: int) -> tuple[int, int]:
    """The seeds that a random op starts from. Both 0 stands for none."""
    if (found := current.get()) is None:
        if (worker := info()) is None:
            return seed, seed2
        if not (seed or seed2):
            return mixed(worker.seed), next(_outside)
        # The workers of an iterable dataset may count on a seed to agree on their parts.
        iterable = isinstance(worker.dataset, sys.modules["torch.utils.data"].IterableDataset)
        return seed, seed2 if iterable else seed2 ^ mixed(worker.seed)
    salt, count = found
    if seed or seed2:
        return seed, seed2 ^ salt.of_seeded()
    return salt.of_unseeded(), next(count) + 1
